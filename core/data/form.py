"""A typed patient to a one-row cohort."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..clinical.catalog import CATALOG
from ..clinical.values import Values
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


def read_form(entries: Mapping[str, Entry], fields: Sequence[str]) -> Cohort:
    columns, notes = {}, []
    for key in fields:
        if key in entries:
            try:
                columns[key] = read_entry(key, entries[key])
            except InputError as error:
                notes.append(Note.where(np.array([True]), Severity.REFUSED, str(error), key))
    return checked(Values(columns, 1), fields, notes)


def entries_of(patient: Mapping[str, float | str]) -> dict[str, Entry]:
    """Entries from numbers in canonical units and the names of levels."""
    return {key: Entry(str(value), CATALOG[key].unit.name) for key, value in patient.items()}
