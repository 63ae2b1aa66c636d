"""Counting each patient once, and noticing a predictor that is the outcome under another name."""

import numpy as np

from ..clinical.values import Array
from ..errors import InputError, Remedy
from .cells import is_missing
from .columns import columns_called, find_column
from .table import Table

REPEATED = "A later row for the same patient."
_WHO = ("", "patient", "pt", "pat", "subject", "subj", "participant", "person", "record", "study", "case", "hospital")
_IDENTIFIERS = (
    *(f"{who} {what}" for who in _WHO for what in ("id", "identifier", "no", "number") if who or what[0] == "i"),
    *("patient", "subject", "participant", "mrn", "nhs number", "nhs no", "pid", "usubjid", "seqn", "idind"),
)
# With fewer of either outcome, a predictor can match it by chance.
_ENOUGH_OF_EACH = 20


def _later_rows(table: Table, name: str, usable: Array) -> Array:
    identifiers = table.column(name).str.strip()[usable]
    blank = [text for text in identifiers[identifiers.str.len() <= 8].unique() if is_missing(text)]
    later = np.zeros(len(usable), dtype=bool)
    later[usable] = identifiers.duplicated() & ~identifiers.isin(blank)
    return later


def repeated_identifier(table: Table) -> str | None:
    everyone = np.ones(len(table.cells), dtype=bool)
    return next(
        (name for name in columns_called(table, *_IDENTIFIERS) if _later_rows(table, name, everyone).any()), None
    )


def repeats(table: Table, identifier: object, usable: Array) -> Array:
    """Each patient's usable rows after the first. `identifier` is a column, "" for none, or None if nobody has said."""
    if identifier is None and (name := repeated_identifier(table)):
        raise InputError(
            f'Column "{name}" repeats, so a patient may have several rows. If it identifies the patient, say so, and '
            "each one's first usable row is taken. Otherwise say that no column does.",
            Remedy("id", name),
            Remedy("id", ""),
        )
    if identifier in (None, ""):
        return np.zeros(len(usable), dtype=bool)
    return _later_rows(table, find_column(table, identifier), usable)


def copies_outcome(predictor: Array, event: Array) -> bool:
    """Whether its value, or its being blank, gives away every outcome."""
    known = ~np.isnan(predictor)
    if min(event.sum(), (~event).sum()) < _ENOUGH_OF_EACH:
        return False
    if len(np.unique(known == event)) == 1:
        return True
    cases, others = predictor[known & event], predictor[known & ~event]
    return (
        min(len(cases), len(others)) >= _ENOUGH_OF_EACH and np.ptp(cases) == np.ptp(others) == 0 != cases[0] - others[0]
    )


def refuse_copy(name: str, predictor: Array, event: Array, *remedies: Remedy) -> None:
    if copies_outcome(predictor, event):
        raise InputError(f'Column "{name}" copies the outcome, so it cannot be a predictor. Leave it out.', *remedies)
