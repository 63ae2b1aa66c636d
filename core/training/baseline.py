"""Summaries of a cohort: baseline tables and missingness."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..clinical.catalog import CATALOG
from ..clinical.values import Array, Values
from ..stats.groups import difference_p, standardised_difference

# A summary of fewer people than this could describe one of them.
_FEWEST = 5


def _summary(column: Array, suffix: str) -> dict[str, float]:
    lower, median, upper = np.quantile(column, (0.25, 0.5, 0.75))
    numbers = {
        "n": len(column),
        "mean": column.mean(),
        "sd": column.std(ddof=1),
        "q1": lower,
        "median": median,
        "q3": upper,
    }
    return {f"{name}_{suffix}": float(f"{value:.5g}") for name, value in numbers.items()}


def _compared(key: str, first: Array, second: Array) -> Iterator[dict[str, Any]]:
    variable = CATALOG[key]
    if min(len(first), len(second)) < _FEWEST or np.ptp(np.r_[first, second]) == 0:
        return
    test, p = difference_p(first, second, bool(variable.levels), variable.skewed)
    shown = range(len(variable.levels) == 2, len(variable.levels)) or [-1]
    for level in shown:
        a, b = (group if level < 0 else (group == level) * 1.0 for group in (first, second))
        difference = standardised_difference((a.mean(), b.mean()), (a.var(ddof=1), b.var(ddof=1)))
        yield {
            "variable": key,
            "level": level,
            **_summary(a, "a"),
            **_summary(b, "b"),
            "test": test,
            "p": p,
            "smd": difference,
        }


def baseline_table(comparisons: Mapping[str, tuple[Values, Values]], keys: Sequence[str]) -> pd.DataFrame:
    """One row for each number or level, comparing two groups (a and b), for each named comparison."""
    return pd.DataFrame(
        {"comparison": name} | row
        for name, groups in comparisons.items()
        for key in keys
        for row in _compared(key, *(group[key][group.known(key)] for group in groups))
    )


def missingness_table(values: Values, keys: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame({"variable": keys, "missing": np.isnan(values.matrix(keys)).mean(axis=0)})
