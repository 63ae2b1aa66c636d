"""A typed patient to a one-row cohort."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..clinical.catalog import CATALOG
from ..clinical.values import Values
from ..clinical.variable import number_text
from ..errors import InputError
from .cells import CellReader
from .cohort import Cohort, checked
from .notes import Note, Severity


class Entry(NamedTuple):
    """What was typed, with the unit it was typed in. Showing another unit never changes it, so nothing drifts."""

    text: str
    unit: str = ""


def read_entry(key: str, entry: Entry) -> float:
    variable = CATALOG[key]
    return CellReader(variable, variable.find_unit(entry.unit) or variable.unit)(entry.text)


def shown_text(key: str, entry: Entry, si: bool) -> str:
    """The entry in the unit on display. What cannot be read keeps its own unit, so that it is never reinterpreted."""
    variable = CATALOG[key]
    typed_in, shown_in = variable.find_unit(entry.unit) or variable.unit, variable.shown_unit(si)
    if typed_in == shown_in and not variable.levels:
        return entry.text
    try:
        value = read_entry(key, entry)
    except InputError:
        return f"{entry.text} {typed_in.name}".strip() if entry.text[-1:].isdigit() else entry.text
    if np.isnan(value):
        return ""
    return variable.text(value) if variable.levels else number_text(shown_in.from_canonical(value))


def read_form(entries: Mapping[str, Entry], fields: Sequence[str]) -> Cohort:
    columns, notes = {}, []
    for key in fields:
        if key in entries:
            try:
                columns[key] = read_entry(key, entries[key])
            except InputError as error:
                notes.append(Note.where(np.array([True]), Severity.REFUSED, str(error), key))
    return checked(Values(columns, 1), fields, notes)


def entries_of(patient: Mapping[str, object]) -> dict[str, Entry]:
    """Entries from numbers in canonical units and the names of levels."""
    if unknown := patient.keys() - CATALOG.keys():
        raise InputError(f"There is no variable {', '.join(sorted(map(str, unknown)))}.")
    return {key: Entry("" if value is None else str(value), CATALOG[key].unit.name) for key, value in patient.items()}
