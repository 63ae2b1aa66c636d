"""Summaries of a cohort: baseline tables, case mix and missingness."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..bundle.tables import BaselineRow, CaseMixRow, Summary
from ..clinical.catalog import CATALOG
from ..clinical.values import Array, Values
from ..stats.disclosure import SMALLEST_GROUP, group_means, group_numbers, too_few
from ..stats.groups import difference_p, standardised_difference


def _summary(column: Array) -> Summary:
    # In a few people, a quartile is one person's value.
    group = group_numbers(column)
    quartiles = np.quantile(group_means(column, group)[group], (0.25, 0.5, 0.75))
    return Summary(len(column), *(float(f"{value:.5g}") for value in (column.mean(), column.std(ddof=1), *quartiles)))


def _parts(key: str, *groups: Array) -> list[int | None]:
    """The levels to describe, or None for a number. There are none if one to four of a group have some level."""
    levels = CATALOG[key].levels
    if not levels:
        return [None]
    if any(too_few(np.unique(group, return_counts=True)[1]) for group in groups):
        return []
    return list(range(len(levels) == 2, len(levels)))


def _part(column: Array, level: int | None) -> Array:
    return column if level is None else (column == level) * 1.0


def _compared(key: str, first: Array, second: Array) -> Iterator[BaselineRow]:
    variable, both = CATALOG[key], np.r_[first, second]
    if min(len(first), len(second)) < SMALLEST_GROUP or np.ptp(both) == 0:
        return
    test, p = difference_p(first, second, bool(variable.levels), variable.skewed)
    for level in _parts(key, first, second):
        a, b = _part(first, level), _part(second, level)
        difference = standardised_difference((a.mean(), b.mean()), (a.var(ddof=1), b.var(ddof=1)))
        yield BaselineRow(key, level, _summary(a), _summary(b), test, p, difference)


def baseline_table(first: Values, second: Values, keys: Sequence[str]) -> list[BaselineRow]:
    return [row for key in keys for row in _compared(key, *(group[key][group.known(key)] for group in (first, second)))]


def case_mix(values: Values, keys: Sequence[str]) -> list[CaseMixRow]:
    known = {key: values[key][values.known(key)] for key in keys}
    summaries = {(key, level): _summary(_part(known[key], level)) for key in keys for level in _parts(key, known[key])}
    return [CaseMixRow(*part, summary.mean, summary.sd) for part, summary in summaries.items()]


def missingness(values: Values, keys: Sequence[str]) -> dict[str, float]:
    return {key: float(np.isnan(values[key]).mean()) for key in keys}
