"""A column of outcomes, and the rows that can be judged against it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ..clinical.values import Array
from ..errors import InputError, Remedy
from .cells import code_of, is_missing, quoted
from .columns import find_column
from .counting import REPEATED, repeats
from .patients import read_distinct
from .table import Table

_REPEATED_EVENT = f"{REPEATED} It has an event, which counts only if the first row has it too."
_OBVIOUS = {"0": 0, "no": 0, "n": 0, "false": 0, "1": 1, "yes": 1, "y": 1, "true": 1, "unchecked": 0, "checked": 1}


def outcome_values(table: Table, name: str) -> list[str]:
    return sorted({code_of(text) for text in table.column(find_column(table, name)).unique() if not is_missing(text)})


def is_obvious(found: Sequence[str]) -> bool:
    return set(found) <= _OBVIOUS.keys()


def could_be_grades(found: Iterable[str], cut: int) -> bool:
    """Whether a 1 could be either the event or a grade below it."""
    return cut > 1 and set(found) - {"0"} == {"1"}


def read_outcome(table: Table, name: str, event: str | None = None, levels: Sequence[str] = ("no", "yes")) -> Array:
    """Level numbers, NaN where blank. Two values need `event` unless they are 0/1, yes/no or true/false."""
    found = outcome_values(table, name)
    listed = ", ".join(map(quoted, found[:8])) + ("…" if len(found) > 8 else "")
    if len(levels) > 2:
        meaning = {word: number for number, level in enumerate(levels) for word in (level, str(number))}
        if not set(found) <= meaning.keys() or (found and all(map(str.isdecimal, found)) and "0" not in found):
            raise InputError(
                f'Column "{name}" holds {listed}. It must hold {", ".join(levels)}, or 0 to {len(levels) - 1}.'
            )
    elif is_obvious(found) and (event is None or code_of(event) in _OBVIOUS):
        positive = 1 if event is None else _OBVIOUS[code_of(event)]
        meaning = {word: int(number == positive) for word, number in _OBVIOUS.items()}
    elif len(found) > 2:
        raise InputError(f'Column "{name}" holds {len(found)} different values ({listed}). An outcome must have two.')
    elif event is None or code_of(event) not in found:
        raise InputError(f'Column "{name}" holds {listed}. Say which of them is the event.', Remedy("event", "VALUE"))
    else:
        meaning = {word: int(word == code_of(event)) for word in found}
    return read_distinct(table.column(find_column(table, name)), lambda text: meaning.get(code_of(text), np.nan))[0]


def usable_rows(rows: int, reasons: Mapping[str, Array]) -> tuple[Array, dict[str, int]]:
    """The rows that no reason removes, and how many each reason was the first to remove."""
    kept, counts = np.ones(rows, dtype=bool), Counter[str]()
    for reason, applies in reasons.items():
        counts[reason] = int((kept & applies).sum())
        kept &= ~applies
    if not kept.any():
        raise InputError("No row can be used. " + " ".join(f"{n:,}: {reason}" for reason, n in (+counts).items()))
    return kept, dict(+counts)


def events_once_each(
    table: Table, identifier: object, events: Array, reasons: Mapping[str, Array]
) -> tuple[Array, dict[str, int]]:
    """As `usable_rows`, with a blank outcome and a patient's later rows as reasons too."""
    reasons = {"The outcome is blank.": np.isnan(events), **reasons}
    later = repeats(table, identifier, usable_rows(len(events), reasons)[0])
    return usable_rows(len(events), {**reasons, REPEATED: later & (events == 0), _REPEATED_EVENT: later})
