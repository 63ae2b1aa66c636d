"""Values as they were read from a form or a file, from which each calculator takes its own cohort."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..clinical.catalog import CATALOG, with_sources
from ..clinical.consistency import witnesses
from ..clinical.units import Units
from ..clinical.values import Values
from .cohort import Cohort, checked
from .notes import Note, Severity


@dataclass(frozen=True)
class Readings:
    values: Values
    notes: tuple[Note, ...]
    units: Units

    def cohort(self, wanted: Iterable[str]) -> Cohort:
        """A bad value refuses a row only if it is wanted. One that would merely check another is left out."""
        needed = with_sources(wanted)
        checking = witnesses(needed)
        keys = {name for key in (*needed, *checking) for name in (key, CATALOG[key].unit_key)}
        notes = (
            _set_aside(note) if note.variable in checking else note
            for note in self.notes
            if note.variable is None or note.variable in keys
        )
        values = Values({key: self.values[key] for key in self.values if key in keys}, self.values.rows)
        return checked(values, needed, notes, self.units)


def _set_aside(note: Note) -> Note:
    if note.severity < Severity.REFUSED:
        return note
    return replace(note, severity=Severity.WARNING, texts=tuple(f"{text} It was not used." for text in note.texts))
