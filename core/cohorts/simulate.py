"""Invented cohorts from a paper's baseline table: a Gaussian copula within each outcome group."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import ndtr

from ..clinical.catalog import CATALOG
from ..clinical.values import Array, Values
from ..intake.cohort import Cohort, with_derived

# Turns standard normal draws into a variable's values.
Margin = Callable[[Array], Array]
_QUARTILE_Z = 0.6744897501960817


def normal(mean: float, sd: float) -> Margin:
    return lambda z: mean + sd * z


def lognormal(mean: float, sd: float) -> Margin:
    spread = np.log1p((sd / mean) ** 2)
    return lambda z: mean * np.exp(np.sqrt(spread) * z - spread / 2)


def quartiles(median: float, lower: float, upper: float) -> Margin:
    """Log-normal on each side of the median, through the printed quartiles."""
    return lambda z: median * np.where(z < 0, median / lower, upper / median) ** (z / _QUARTILE_Z)


def shares(*counts: float) -> Margin:
    """Levels 0, 1, ... in these proportions."""
    return lambda z: np.searchsorted(np.cumsum(counts)[:-1] / sum(counts), ndtr(z))


def percent(yes: float) -> Margin:
    return shares(100 - yes, yes)


def banded(edges: Sequence[float], counts: Sequence[float]) -> Margin:
    """A measurement printed only as counts in bands: even within each band."""
    return lambda z: np.interp(ndtr(z), np.cumsum([0, *counts]) / sum(counts), edges)


@dataclass(frozen=True)
class Recipe:
    # People in each outcome level, and each variable's margin in each level.
    sizes: tuple[int, ...]
    margins: Mapping[str, tuple[Margin, ...]]
    correlations: Mapping[tuple[str, str], float] = field(default_factory=dict)
    # Variables that the table lacks. They are made without sight of the outcome, so they have no effect of their own.
    assumed: Mapping[str, Callable[[Values, np.random.Generator], Array]] = field(default_factory=dict)
    derive: tuple[str, ...] = ()


def _possible(key: str, column: Array) -> Array:
    return np.clip(column, CATALOG[key].low, CATALOG[key].high)


def simulate(recipe: Recipe, seed: int) -> Cohort:
    random, keys = np.random.default_rng(seed), list(recipe.margins)
    correlation = np.eye(len(keys))
    for (first, second), value in recipe.correlations.items():
        correlation[keys.index(first), keys.index(second)] = correlation[keys.index(second), keys.index(first)] = value
    outcome = random.permutation(np.repeat(np.arange(len(recipe.sizes)), recipe.sizes))
    draws = random.standard_normal((len(outcome), len(keys))) @ np.linalg.cholesky(correlation).T
    values = Values(
        {
            key: _possible(key, np.choose(outcome, [margin(z) for margin in recipe.margins[key]]))
            for key, z in zip(keys, draws.T, strict=True)
        }
    )
    for key, make in recipe.assumed.items():
        values = values.replace({key: _possible(key, make(values, random))})
    return Cohort(with_derived(values, recipe.derive), outcome=outcome, flow=(("Simulated people", len(outcome)),))
