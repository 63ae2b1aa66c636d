"""A patient list to a cohort. One bad cell refuses its own row and no other."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from ..clinical.catalog import CATALOG
from ..clinical.units import Units
from ..clinical.values import Array, Values
from ..clinical.variable import Unit
from ..errors import InputError
from .cells import CellReader
from .cohort import with_derived
from .form import Entry, form_readings
from .matching import Match
from .notes import Note, Severity, applying
from .readings import Readings
from .table import Table

OVERFLOW = "This row has more cells than the header, so its values may be under the wrong columns."


def read_distinct(
    column: pd.Series,
    read: Callable[[str], float],
    accept: Callable[[Array], Array] | None = None,
    decimal: str | None = None,
) -> tuple[Array, tuple[str, ...], Array]:
    """A column's values, the errors in it, and each row's error or -1. Each distinct text is read once.

    `accept` converts plain numbers in bulk, giving NaN for any that `read` should look at.
    """
    position, distinct = pd.factorize(column)
    values, fault = np.full(len(distinct), np.nan), np.full(len(distinct), -1, dtype=np.int32)
    messages: list[str] = []
    if accept:
        mark = "," if decimal == "," else r"\."
        simple = np.asarray(distinct.str.fullmatch(rf"[0-9]{{1,15}}({mark}[0-9]+)?"), dtype=bool)
        values[simple] = accept(distinct[simple].str.replace(",", ".").astype("float64[pyarrow]").to_numpy(float))
    remaining = np.flatnonzero(np.isnan(values))
    for index, text in zip(remaining, distinct[remaining].tolist(), strict=True):
        try:
            values[index] = read(text)
        except InputError as error:
            fault[index] = len(messages)
            messages.append(str(error))
    return values[position], tuple(messages), fault[position]


def _read_column(column: pd.Series, reader: CellReader) -> tuple[Array, list[Note]]:
    variable = reader.variable

    def accept(numbers: Array) -> Array:
        canonical = reader.unit.to_canonical(numbers)
        return np.where(variable.possible(canonical), canonical, np.nan)

    values, messages, fault = read_distinct(column, reader, None if variable.levels else accept, reader.decimal)
    notes = [Note(Severity.REFUSED, messages, fault, variable.key)]
    if variable.levels:
        return values, notes
    stated_rules = {
        r"\s*[<>≤≥].*": reader.below_limit
        and f"{variable.label} was given as a limit and read by the rule '{reader.below_limit}'.",
        r"\s*[1-9][0-9]{0,2}\.[0-9]{3}\s*": reader.decimal == ","
        and f"{variable.label}: the point was read as a thousands mark.",
        r"\s*[1-9][0-9]{0,2},[0-9]{3}\s*": reader.decimal == "."
        and f"{variable.label}: the comma was read as a thousands mark.",
    }
    for pattern, text in stated_rules.items():
        if text:
            notes.append(
                Note.where(
                    column.str.fullmatch(pattern).to_numpy(bool) & (fault < 0), Severity.WARNING, text, variable.key
                )
            )
    return values, notes


def _unit_positions(column: pd.Series, reader: CellReader) -> Array:
    usual = reader.variable.units.index(reader.unit)
    return read_distinct(column, reader.unit_position, lambda numbers: np.full(len(numbers), usual), reader.decimal)[0]


def list_readings(table: Table, matches: Sequence[Match]) -> Readings:
    if questions := [match.question for match in matches if match.question]:
        raise InputError(" ".join(map(str, questions)), *(remedy for one in questions for remedy in one.remedies))
    columns, notes = {}, [Note.where(table.overflowing, Severity.REFUSED, OVERFLOW)]
    for match in matches:
        variable, column = match.reader.variable, table.column(match.name)
        columns[variable.key], about = _read_column(column, match.reader)
        notes += about
        if variable.keeps_unit:
            columns[variable.unit_key] = _unit_positions(column, match.reader)
    units = Units(boxes={match.reader.variable.key: match.reader.unit.name for match in matches})
    return Readings(Values(columns, len(table.cells)), applying(notes), units)


def entries_of_row(table: Table, matches: Sequence[Match], row: int) -> dict[str, Entry]:
    """One row as a form that gives the same result. A cell that was refused is carried over as written."""
    entries = {}
    for match in matches:
        reader, text = match.reader, table.column(match.name).iloc[row]
        variable = reader.variable
        try:
            value = reader(text)
        except InputError:
            entries[variable.key] = Entry(text, reader.unit.name)
        else:
            unit = variable.units[int(reader.unit_position(text))] if variable.keeps_unit and value >= 0 else None
            entries |= _entry(variable.key, value, unit)
    # The form has no box for what only surveys record, so it gets what follows from that.
    from_surveys = [key for key, one in CATALOG.items() if one.derivation and not one.derivation.asked]
    values = with_derived(form_readings(entries).values, from_surveys)
    for key in from_surveys:
        entries |= _entry(key, values[key][0])
    return entries


def _entry(key: str, value: float, unit: Unit | None = None) -> dict[str, Entry]:
    variable, unit = CATALOG[key], unit or CATALOG[key].unit
    if np.isnan(value):
        return {}
    return {key: Entry(variable.text(value) if variable.levels else f"{unit.from_canonical(value):.10g}", unit.name)}
