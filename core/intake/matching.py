"""Deciding how each column of a patient list is read, and asking where the file does not say."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ..clinical.catalog import CATALOG, with_sources
from ..clinical.consistency import witnesses
from ..clinical.variable import YES_NO, Variable, plain
from ..errors import InputError, Remedy
from .cells import BELOW_LIMIT, CellReader, code_of, is_missing
from .formats import as_text
from .headers import Meaning, assigned_meaning, patient_glossary
from .table import Table

# Fewer values than this say too little about a column's unit; they are judged one by one.
_ENOUGH_TO_JUDGE = 5


@dataclass(frozen=True)
class Answers:
    """What the user says about a file."""

    # Header to variable key; an empty key ignores the column.
    columns: Mapping[Any, str | None] = field(default_factory=dict)
    # Variable key to unit.
    units: Mapping[str, str] = field(default_factory=dict)
    # Variable key to the meaning of each code, such as {"sex": {1: "male", 2: "female"}}. Codes are compared as text.
    codes: Mapping[str, Mapping[Any, Any]] = field(default_factory=dict)
    decimal: str | None = None
    below_limit: str | None = None
    sheet: str | int | None = None

    def __post_init__(self) -> None:
        if unknown := {*filter(None, self.columns.values()), *self.units, *self.codes} - CATALOG.keys():
            raise InputError(
                f"There is no variable {', '.join(sorted(map(str, unknown)))}. `riskdesk variables` lists them."
            )
        if self.decimal not in (None, ".", ","):
            raise InputError('The decimal mark must be "." or ",".')
        if self.below_limit not in (None, *BELOW_LIMIT):
            raise InputError(f"A value such as <0.5 can be taken as: {', '.join(BELOW_LIMIT)}.")

    def without(self, outcome: str | None) -> "Answers":
        """An outcome column called, say, "cvd" must not also be read as the history at baseline."""
        return replace(self, columns={**self.columns, outcome: ""}) if outcome else self


@dataclass(frozen=True)
class Match:
    name: str
    reader: CellReader
    survey: str | None = None
    # Why the column cannot be read yet, and how to settle it.
    question: InputError | None = None


def find_column(table: Table, name: str) -> str:
    found = [
        other
        for other, header in zip(table.names, table.headers, strict=True)
        if plain(name) in (plain(other), plain(header))
    ]
    if len(found) > 1 and name in found and (name not in table.headers or table.headers.count(name) == 1):
        return name
    if len(found) == 1 or (found and all(table.column(other).equals(table.column(found[0])) for other in found)):
        return found[0]
    if found:
        raise InputError(f'Several columns are called "{name}". Rename one of them.')
    raise InputError(f'There is no column "{name}". The columns are: {", ".join(table.names[:40])}.')


def column_meant(table: Table, label: object) -> str:
    """The column that a user points at. A data frame's label need not be text."""
    name = str(label)
    return name if name in table.names else find_column(table, name)


def decimal_mark(columns: Iterable[pd.Series]) -> str | None:
    """The mark that the file's unambiguous numbers use, if they agree."""
    marks = set()
    for column in columns:
        texts = pd.Series(column.unique()[:5000]).str.strip()
        clear = texts[texts.str.fullmatch(r"-?(\d*[.,](\d{1,2}|\d{4,})|0[.,]\d+) ?%?")]
        marks |= {mark for mark in ".," if clear.str.contains(mark, regex=False).any()}
    return marks.pop() if len(marks) == 1 else None


def match_columns(table: Table, wanted: Iterable[str], answers: Answers) -> list[Match]:
    """Also matches columns that only check a wanted one, if they can be read without a question."""
    glossary, needed = patient_glossary(table.headers), with_sources(wanted)
    readable = (*needed, *witnesses(needed))
    told = {column_meant(table, name): key or "" for name, key in answers.columns.items()}
    meanings = {}
    for name, header, unit in zip(table.names, table.headers, table.units, strict=True):
        meaning = glossary(header)
        if name in told:
            same = meaning and meaning.variable.key == told[name]
            meaning = meaning if same else assigned_meaning(CATALOG[told[name]], header) if told[name] else None
        elif meaning and meaning.variable.key in told.values():
            continue
        if meaning and meaning.variable.key in readable:
            meanings[name] = replace(meaning, unit=meaning.unit or (unit if plain(unit) else None))
    decimal = answers.decimal or decimal_mark(table.column(name) for name in meanings)
    matches: dict[str, Match] = {}
    for name, meaning in meanings.items():
        match = _match(table.column(name), name, meaning, replace(answers, decimal=decimal))
        first = matches.setdefault(meaning.variable.key, match)
        if first is not match and not (
            first.reader == match.reader and table.column(name).equals(table.column(first.name))
        ):
            question = InputError(
                f'Columns "{first.name}" and "{name}" both look like {meaning.variable.label}. Say which to use.',
                Remedy("column", f"{first.name}={meaning.variable.key}"),
            )
            matches[name] = replace(match, question=question)
    unclear = {match.reader.variable.key for match in matches.values() if match.question}.difference(needed)
    return [match for match in matches.values() if match.reader.variable.key not in unclear]


def _match(column: pd.Series, name: str, meaning: Meaning, answers: Answers) -> Match:
    variable = meaning.variable
    stated = None if variable.levels else answers.units.get(variable.key, meaning.unit)
    unit = variable.find_unit(stated) if stated else variable.unit
    codes = {
        code_of(as_text(code)): "" if level is None else code_of(as_text(level))
        for code, level in answers.codes.get(variable.key, meaning.codes).items()
    }
    reader = CellReader(variable, unit or variable.unit, codes, answers.decimal, answers.below_limit)
    question = None
    if unit is None:
        known = ", ".join(unit.name for unit in variable.units)
        question = InputError(
            f'Column "{name}" is in "{stated}", but {variable.label} can be in {known}. Give its unit.',
            Remedy("unit", f"{variable.key}=UNIT"),
        )
    elif variable.levels:
        question = _about_codes(column, name, variable, codes)
    elif not variable.levels and not stated:
        question = _about_unit(column, name, variable)
    return Match(name, reader, meaning.survey, question)


def _codes_are_clear(variable: Variable, found: list[str], codes: Mapping[str, str]) -> bool:
    """A code that is neither explained nor a level only refuses its row. The danger is in 0 and 1."""
    if variable.levels != YES_NO:
        return bool(codes) or not found or not all(code.lstrip("-").isdecimal() for code in found)
    if not codes:
        # 0 and 1 mean no and yes everywhere. Beside a 2, a 1 may mean either.
        return "2" not in found or ("1" not in found and len(found) > 1)
    taken = {
        variable.words.get(level, level == "yes") for level in codes.values() if level in (*variable.words, *YES_NO)
    }
    return not any(code in found and code not in codes and int(code) in taken for code in "01")


def _about_codes(column: pd.Series, name: str, variable: Variable, codes: Mapping[str, str]) -> InputError | None:
    found = sorted({code_of(text) for text in column.unique()[:1000] if not is_missing(text)})
    if _codes_are_clear(variable, found, codes):
        return None
    example = ",".join(f"{code}=..." for code in found[:3])
    return InputError(
        f'Column "{name}" is coded as {", ".join(found[:12])}. Say what each code means, out of '
        f"{', '.join(variable.levels)}.",
        Remedy("codes", f"{variable.key}:{example}"),
    )


def _about_unit(column: pd.Series, name: str, variable: Variable) -> InputError | None:
    sample = column.iloc[:: max(1, len(column) // 5000)].str.replace(",", ".")
    numbers = pd.to_numeric(sample, errors="coerce").dropna()
    if len(numbers) < _ENOUGH_TO_JUDGE:
        return None
    low, high = variable.usual or (variable.low, variable.high)
    median = float(np.median(numbers))
    fitting = [unit.name for unit in variable.units if low <= unit.to_canonical(median) <= high]
    if not fitting or variable.unit.name in fitting:
        return None
    return InputError(
        f'Column "{name}" has no unit, and its values fit {fitting[0]} better than {variable.unit.name}. '
        "Put the unit in the header, or give it.",
        Remedy("unit", f"{variable.key}={fitting[0]}"),
    )
