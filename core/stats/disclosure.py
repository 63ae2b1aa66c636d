"""Coarsening figures, so that nothing stored describes fewer than five people."""

from typing import Any

import numpy as np

from .intervals import Array

SMALLEST_GROUP = 5
# A grid has at least this many steps between two limits.
_STEPS = 8


def too_few(counts: Any) -> bool:
    """Whether any count is of one to four people."""
    return bool(np.any(np.greater(counts, 0) & np.less(counts, SMALLEST_GROUP)))


def group_numbers(values: Array) -> Array:
    """For each value, its group of five or more neighbours, from the lowest. Equal values share a group."""
    _, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    groups, current, filled = [], 0, 0
    for count in counts.tolist():
        groups.append(current)
        filled += count
        if filled >= SMALLEST_GROUP:
            current, filled = current + 1, 0
    return np.minimum(groups, max(current - 1, 0))[position]


def group_means(values: Array, groups: Array) -> Array:
    return np.bincount(groups, values) / np.bincount(groups)


def inner_range(column: Array) -> Array:
    """The fifth lowest and the fifth highest value, which no outlier can move."""
    return np.sort(np.sort(column)[[SMALLEST_GROUP - 1, -SMALLEST_GROUP]])


def rounded_down(values: Array, figures: int) -> Array:
    """To so many significant figures. A risk stays on its side of every threshold that has no more of them."""
    scale = 10.0 ** (figures - 1 - np.floor(np.log10(np.maximum(values, 1e-12))))
    return np.floor(np.round(values * scale, 9)) / scale


def rounded_outward(limits: Array, skewed: bool) -> Array:
    """A low and a high limit on a coarse grid of round numbers: over a wide skewed range, one significant figure."""
    skewed = skewed and limits[1] > 10 * limits[0]
    sizes = np.maximum(np.abs(limits) if skewed else np.ptp(limits) / _STEPS, 1e-6)
    step = 10.0 ** np.floor(np.log10(sizes))
    if not skewed:
        step *= max(factor for factor in (1, 2, 5) if factor * step <= sizes * (1 + 1e-9))
    low, high = np.round(limits / step, 9)
    return np.round(np.array([np.floor(low), np.ceil(high)]) * step, 9)
