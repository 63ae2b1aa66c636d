"""The values that unknown inputs are tried at. Both designs are fixed, so a patient always gets the same result."""

from collections.abc import Sequence
from functools import cache
from statistics import NormalDist

import numpy as np

from ..clinical.values import Array

DRAWS = 50
_NODES = 5


@cache
def _normal_nodes() -> tuple[Array, Array]:
    nodes, weights = np.polynomial.hermite_e.hermegauss(_NODES)
    return nodes, weights / weights.sum()


@cache
def _normal_scores() -> Array:
    scores = np.array([NormalDist().inv_cdf((stratum + 0.5) / DRAWS) for stratum in range(DRAWS)])
    return scores / scores.std()


@cache
def _strata() -> Array:
    """A Latin hypercube with nearly uncorrelated columns (Iman and Conover, Commun Stat 1982;11:311)."""
    # The legacy generator's stream is frozen across NumPy releases.
    columns = np.random.RandomState(0).standard_normal((DRAWS, DRAWS - 1))
    for _ in range(20):
        strata = columns.argsort(axis=0).argsort(axis=0)
        scores = _normal_scores()[strata]
        unrelated, triangle = np.linalg.qr(scores)
        columns = unrelated * np.sign(triangle.diagonal())
    return strata


class Grid:
    """Every combination of answers, with Gauss-Hermite points for numbers, each weighted by its chance."""

    def __init__(self, rows: int, levels: Sequence[int]) -> None:
        self._choices = np.indices([count or _NODES for count in levels]).reshape(len(levels), -1)
        self.weights = np.ones((rows, self._choices.shape[1]))

    def normal(self, unknown: int) -> Array:
        nodes, weights = _normal_nodes()
        self.weights *= weights[self._choices[unknown]]
        return nodes[self._choices[unknown]]

    def yes_or_no(self, unknown: int, chance: Array) -> Array:
        self.weights *= np.where(self._choices[unknown], chance, 1 - chance)
        return self._choices[unknown]

    def level(self, unknown: int, shares: Array) -> Array:
        self.weights *= shares[self._choices[unknown]]
        return self._choices[unknown]


class Hypercube:
    """Equally likely draws, with one in each slice of every unknown's distribution."""

    def __init__(self, rows: int) -> None:
        self.weights = np.full((rows, DRAWS), 1 / DRAWS)

    def _slices(self, unknown: int) -> Array:
        return _strata()[:, unknown % (DRAWS - 1)]

    def normal(self, unknown: int) -> Array:
        return _normal_scores()[self._slices(unknown)]

    def yes_or_no(self, unknown: int, chance: Array) -> Array:
        # The one slice that straddles the chance takes a fraction, so that the risk moves smoothly with it.
        return np.clip(chance * DRAWS - self._slices(unknown), 0, 1)

    def level(self, unknown: int, shares: Array) -> Array:
        return np.searchsorted(shares.cumsum(), (self._slices(unknown) + 0.5) / DRAWS)


def smallest_design(rows: int, levels: Sequence[int]) -> Grid | Hypercube:
    """`levels` has each unknown's number of levels, or 0 for a number."""
    combinations = np.prod([count or _NODES for count in levels], dtype=float)
    return Grid(rows, levels) if combinations <= DRAWS else Hypercube(rows)
