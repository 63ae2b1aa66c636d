"""Columns of outcomes and of predicted risks."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..clinical.values import Array
from ..clinical.variable import plain
from ..errors import InputError, Remedy
from .cells import code_of, is_missing, parse_number, quoted, split_value
from .matching import decimal_mark, find_column
from .patients import OVERFLOW, read_distinct
from .table import Table

_OBVIOUS = {"0": 0, "no": 0, "n": 0, "false": 0, "1": 1, "yes": 1, "y": 1, "true": 1}
# Scores this large that are not all percentages are not risks.
_LARGEST_PERCENT = 100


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


def _read_risk(table: Table, name: str, percent: bool | None, decimal: str | None) -> Array:
    name = find_column(table, name)
    column = table.column(name)

    def read(text: str) -> float:
        if is_missing(text):
            return np.nan
        sign, digits, rest = split_value(text)
        if sign or rest not in ("", "%"):
            raise InputError(f"{quoted(text)} is not a risk")
        return parse_number(digits, decimal or ("," if "," in digits else "."))

    risk, messages, fault = read_distinct(column, read, np.asarray, decimal_mark([column]))
    if messages:
        row = np.flatnonzero(fault >= 0)[0]
        raise InputError(f'Column "{name}", row {column.index[row]}: {messages[fault[row]]}. Correct or clear it.')
    about = plain(name + table.units[table.names.index(name)])
    in_percent = percent if percent is not None else "pct" in about or "percent" in about
    marked = column.str.contains("%").to_numpy(bool)
    # A spreadsheet shows 42% and stores 0.42.
    if percent is None and in_percent and (risk[~marked] > 0).any() and not (risk[~marked] > 1).any():
        raise InputError(
            f'Column "{name}" is headed as percent, but no value is above 1. Say whether its risks run from 0 to 100 '
            "or from 0 to 1.",
            Remedy("percent", True),
            Remedy("percent", False),
        )
    risk = np.where(in_percent | marked, risk / 100, risk)
    if len(outside := np.flatnonzero((risk < 0) | (risk > 1))):
        could_be = not in_percent and np.nanmin(risk) >= 0 and np.nanmax(risk) <= _LARGEST_PERCENT
        raise InputError(
            f'Column "{name}", row {column.index[outside[0]]}: {quoted(column.iloc[outside[0]])} is not a risk from 0 '
            "to 1." + (" If the column is in percent, say so." if could_be else ""),
            *[Remedy("percent", True)] * bool(could_be),
        )
    return risk


class RiskColumns(NamedTuple):
    truth: Array
    risks: dict[str, Array]
    left_out: dict[str, int]


def usable_rows(rows: int, reasons: Mapping[str, Array]) -> tuple[Array, dict[str, int]]:
    """The rows that no reason removes, and how many each reason was the first to remove."""
    kept, counts = np.ones(rows, dtype=bool), Counter[str]()
    for reason, applies in reasons.items():
        counts[reason] = int((kept & applies).sum())
        kept &= ~applies
    if not kept.any():
        raise InputError("No row can be used. " + " ".join(f"{n:,}: {reason}" for reason, n in (+counts).items()))
    return kept, dict(+counts)


def read_predictions(
    table: Table,
    outcome: str,
    risks: Sequence[str],
    event: str | None = None,
    percent: bool | None = None,
    decimal: str | None = None,
) -> RiskColumns:
    """Only rows with the outcome and every risk are kept, so that models are compared on the same patients."""
    truth = read_outcome(table, outcome, event)
    columns = {name: _read_risk(table, name, percent, decimal) for name in risks}
    reasons = {OVERFLOW: table.overflowing, "The outcome is blank.": np.isnan(truth)}
    kept, left_out = usable_rows(
        len(truth), reasons | {f"{name} is blank.": np.isnan(r) for name, r in columns.items()}
    )
    return RiskColumns(truth[kept] == 1, {name: risk[kept] for name, risk in columns.items()}, left_out)
