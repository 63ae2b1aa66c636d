"""What moves a model's predictions across a cohort, for groups of five or more people."""

import numpy as np

from ..clinical.values import Array
from ..record import Number, Record
from ..stats.disclosure import SMALLEST_GROUP, group_means


class Contributions(Record, frozen=True):
    """One variable's SHAP values, in percentage points."""

    # Over everyone who was explained.
    mean_size: float
    # Means of people with neighbouring values, in order of value. Those whose value is unknown are left out.
    value: list[float]
    shap: list[float]
    smooth: list[Number]

    @classmethod
    def of(cls, values: Array, shap: Array, smooth: Array, categorical: bool) -> "Contributions":
        order = np.lexsort((shap, values))[: np.isfinite(values).sum()]
        # A mean of two levels would be neither.
        runs = np.split(order, np.flatnonzero(np.diff(values[order])) + 1) if categorical else [order]
        means: tuple[list[float], ...] = [], [], []
        for rows in (run for run in runs if len(run) >= SMALLEST_GROUP):
            group = np.minimum(np.arange(len(rows)) // SMALLEST_GROUP, len(rows) // SMALLEST_GROUP - 1)
            for found, column, places in zip(means, (values, shap, smooth), (3, 2, 2), strict=True):
                found += group_means(column[rows], group).round(places).tolist()
        return cls(round(float(np.abs(shap).mean()), 3), *means)


def largest_first(variables: dict[str, Contributions]) -> dict[str, Contributions]:
    return dict(sorted(variables.items(), key=lambda item: -item[1].mean_size))


class Drivers(Record, frozen=True):
    # Contributions are to the risk of this level or worse.
    cut: int
    # Who was explained: "test" or "training", and a subgroup of them such as "Sex: male".
    role: str
    subgroup: str
    people: int
    # The largest first.
    variables: dict[str, Contributions]
