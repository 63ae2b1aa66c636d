"""Scoring a list of patients."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..clinical.catalog import CATALOG, with_sources
from ..clinical.values import Array
from ..errors import InputError, Remedy
from ..intake.cohort import Cohort
from ..intake.matching import Match
from ..intake.notes import Note, Severity, joined, worst
from ..intake.patients import read_patients
from ..intake.table import Table
from .calculator import Calculator, Scores

_MAIN_DRIVERS = 3


def read_list(calculator: Calculator, table: Table, matches: Sequence[Match]) -> Cohort:
    cohort = read_patients(table, matches, calculator.inputs)
    if absent := absent_inputs(calculator, matches):
        raise InputError(
            f"The file has no column for: {'; '.join(map(calculator.needed_text, absent))}. Its columns are: "
            f"{', '.join(table.names[:40])}. Rename one, or say which it is.",
            Remedy("column", f"HEADER={absent[0]}"),
        )
    return cohort


def absent_inputs(calculator: Calculator, matches: Sequence[Match]) -> list[str]:
    matched = {match.reader.variable.key for match in matches}
    return [key for key in calculator.record.required if not _obtainable(key, matched)]


def survey_caution(matches: Sequence[Match]) -> str:
    surveys = sorted({match.survey for match in matches if match.survey})
    return (
        f" The column names from {' and '.join(surveys)} were not tried on the real files: check them."
        if surveys
        else ""
    )


def described(matches: Sequence[Match]) -> str:
    columns = (f'"{match.name}" as {match.reader.variable.key} {match.reader.unit.name}'.strip() for match in matches)
    return f"Read {'; '.join(columns)}.{survey_caution(matches)}"


def _obtainable(key: str, matched: set[str]) -> bool:
    derivation = CATALOG[key].derivation
    if key in matched or derivation is None:
        return key in matched
    if not derivation.asked:
        return bool(matched.intersection(with_sources(derivation.inputs)))
    return all(_obtainable(source, matched) for source in derivation.inputs)


def contributions(calculator: Calculator, scores: Scores) -> tuple[float, Array]:
    """The baseline risk, and each variable's contribution for each row. NaN where the row was refused."""
    variables = calculator.record.variables
    baseline, by_level = calculator.contributions(scores.values.matrix(variables)[scores.scored])
    result = np.full((scores.values.rows, len(variables)), np.nan)
    result[scores.scored] = calculator.risk(by_level)
    return float(calculator.risk(baseline)), result


def _explanation_columns(calculator: Calculator, scores: Scores) -> dict[str, Array]:
    baseline, shap = contributions(calculator, scores)
    names = [CATALOG[key].label for key in calculator.record.variables]
    top = np.argsort(-np.abs(shap), axis=1)[:, :_MAIN_DRIVERS]
    drivers = [
        "; ".join(f"{names[index]} {100 * change:+.1f}" for index, change in zip(indexes, changes, strict=True))
        if scored
        else ""
        for indexes, changes, scored in zip(
            top.tolist(), np.take_along_axis(shap, top, 1).tolist(), scores.scored, strict=True
        )
    ]
    each = {f"shap_{key}": column for key, column in zip(calculator.record.variables, shap.T, strict=True)}
    return {"drivers": np.array(drivers, dtype=object), "baseline": np.where(scores.scored, baseline, np.nan), **each}


def result_columns(calculator: Calculator, cohort: Cohort, explain: bool = False) -> pd.DataFrame:
    scores, levels, rows = calculator.score(cohort), calculator.record.levels, cohort.values.rows
    marks = {
        f"{calculator.stamp}: a teaching value, not a risk.": bool(calculator.stamp),
        "Locally recalibrated.": calculator.shift is not None,
    }
    notes = (
        *(Note.where(scores.scored, Severity.OK, text) for text, applies in marks.items() if applies),
        *scores.notes,
    )
    columns = {
        "risk": scores.risk,
        "status": np.array([severity.name.lower() for severity in Severity], dtype=object)[scores.severity],
        "notes": joined(notes, rows),
    }
    if len(levels) > 2:
        columns |= {f"p_{level}": column for level, column in zip(levels, scores.probabilities.T, strict=True)}
    if rule := calculator.study.rule:
        readable = worst(cohort.notes, rows) < Severity.REFUSED
        columns |= {name: np.where(readable, column, "") for name, column in rule.columns(cohort.values).items()}
    if explain:
        columns |= _explanation_columns(calculator, scores)
    # Long notes repeat from row to row, so they stay shared strings.
    return pd.DataFrame({name: pd.Series(column, dtype=column.dtype) for name, column in columns.items()})


def beside_input(original: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """The input's own columns, then the results. An input column that clashes with a result gets `_input`."""
    taken, names = {str(name).casefold() for name in (*original.columns, *results.columns)}, []
    for name in original.columns:
        if str(name).strip().casefold() in results.columns:
            while str(name).casefold() in taken or str(name).strip().casefold() in results.columns:
                name = f"{name}_input"
            taken.add(name.casefold())
        names.append(name)
    both = pd.concat([original.set_axis(names, axis=1).reset_index(drop=True), results], axis=1)
    return both.set_axis(original.index)


def as_written(table: Table) -> pd.DataFrame:
    """The file's own columns. A row of units joins the header, so that the output reads back the same."""
    names = [
        f"{header} ({unit})" if unit.strip() else header
        for header, unit in zip(table.headers, table.units, strict=True)
    ]
    return table.cells.set_axis(names, axis=1)
