"""Whether predicted risks match observed rates."""

from typing import NamedTuple

import numpy as np

from .discrimination import has_both
from .intervals import Array, Estimate, Z, wald, wilson
from .logistic import expit, fit_logistic, logit

_UNDEFINED = Estimate(np.nan, np.nan, np.nan)


def brier(truth: Array, risk: Array) -> float:
    return float(np.mean((risk - truth) ** 2))


def brier_with_interval(truth: Array, risk: Array) -> Estimate:
    """The normal interval for a mean."""
    error = float(np.std((risk - truth) ** 2) / np.sqrt(max(len(truth) - 1, 1)))
    return Estimate(*np.clip(wald(brier(truth, risk), error), 0, 1).tolist())


def no_skill_brier(truth: Array) -> float:
    """The Brier score of giving everyone the event rate."""
    return float(truth.mean() * (1 - truth.mean()))


def calibration_slope(truth: Array, risk: Array) -> Estimate:
    """The coefficient of logit(risk). Below 1, the predictions are too extreme."""
    return fit_logistic(truth, logit(risk)).estimate(1) if has_both(truth) else _UNDEFINED


def calibration_intercept(truth: Array, risk: Array) -> Estimate:
    """The intercept with the slope fixed at 1. Below 0, the predictions are too high."""
    return fit_logistic(truth, offset=logit(risk)).estimate(0) if has_both(truth) else _UNDEFINED


class Curve(NamedTuple):
    predicted: Array
    observed: Array
    low: Array
    high: Array


def smooth_calibration(truth: Array, risk: Array) -> Curve:
    """Logistic regression on a restricted cubic spline of logit(risk), over the middle 98% of predictions.

    The knots are Harrell's; there are fewer when events or distinct predictions are few.
    """
    log_odds = logit(risk)
    grid = np.linspace(np.quantile(risk, 0.01), np.quantile(risk, 0.99), 60)
    plenty = min(truth.sum(), (~truth).sum()) >= 100
    knots = np.unique(np.quantile(log_odds, (0.05, 0.35, 0.65, 0.95) if plenty else (0.1, 0.5, 0.9)))
    fit = fit_logistic(truth, _spline(log_odds, knots))
    design = np.column_stack([np.ones(len(grid)), _spline(logit(grid), knots)])
    centre = design @ fit.coefficients
    half = Z * np.sqrt(np.einsum("ij,jk,ik->i", design, fit.covariance, design))
    return Curve(grid, expit(centre), expit(centre - half), expit(centre + half))


def _spline(x: Array, knots: Array) -> Array:
    def tail(knot: float) -> Array:
        return (np.maximum(x - knot, 0) ** 3 - np.maximum(x - knots[-1], 0) ** 3) / (knots[-1] - knot)

    return np.column_stack([x, *(tail(knot) - tail(knots[-2]) for knot in knots[:-2])])


def grouped_calibration(truth: Array, risk: Array, groups: int = 10) -> Curve:
    """Observed rates in groups of about equal size, with Wilson intervals. Tied risks stay together."""
    edges = np.quantile(risk, np.arange(1, groups) / groups)
    group = np.unique(np.searchsorted(edges, risk), return_inverse=True)[1]
    sizes = np.bincount(group)
    return Curve(np.bincount(group, risk) / sizes, *wilson(np.bincount(group, truth), sizes))


class Neighbours(NamedTuple):
    n: int
    events: int
    rate: Estimate
    predicted: float


def observed_near(truth: Array, risk: Array, patient: float) -> Neighbours | None:
    """The outcome in patients whose odds were within a factor of 1.5 of this one's. None if there are under 10."""
    near = np.abs(logit(risk) - logit(patient)) <= np.log(1.5)
    n, events = int(near.sum()), int(truth[near].sum())
    if n < 10:
        return None
    return Neighbours(n, events, Estimate(*map(float, wilson(events, n))), float(risk[near].mean()))
