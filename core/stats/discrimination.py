"""How well predictions rank cases above non-cases."""

from typing import NamedTuple

import numpy as np

from ..record import Number
from .intervals import Array, Estimate, p_value, ratio, wald


class Difference(NamedTuple):
    estimate: Estimate
    p: Number


def _placements(truth: Array, risk: Array) -> tuple[Array, Array]:
    """For each case, the share of non-cases ranked below it; and the reverse. A tie counts half."""
    position = np.unique(risk, return_inverse=True)[1]
    cases, others = (np.bincount(position[rows], minlength=position.max() + 1) for rows in (truth, ~truth))
    others_below = (others.cumsum() - others / 2) / others.sum()
    cases_above = 1 - (cases.cumsum() - cases / 2) / cases.sum()
    return others_below[position[truth]], cases_above[position[~truth]]


def _error(of_cases: Array, of_others: Array) -> float:
    if min(len(of_cases), len(of_others)) < 2:
        return np.nan
    return float(np.sqrt(of_cases.var(ddof=1) / len(of_cases) + of_others.var(ddof=1) / len(of_others)))


def has_both(truth: Array) -> bool:
    return bool(truth.any() and not truth.all())


def auc(truth: Array, risk: Array) -> Estimate:
    """Area under the ROC curve with DeLong's interval, clipped to 0-1 as in pROC."""
    if not has_both(truth):
        return Estimate(np.nan, np.nan, np.nan)
    of_cases, of_others = _placements(truth, risk)
    return Estimate(*np.clip(wald(of_cases.mean(), _error(of_cases, of_others)), 0, 1).tolist())


def auc_difference(truth: Array, first: Array, second: Array) -> Difference:
    """AUC of the first less that of the second, on the same patients: DeLong's paired test."""
    if not has_both(truth):
        return Difference(Estimate(np.nan, np.nan, np.nan), np.nan)
    of_cases, of_others = (a - b for a, b in zip(_placements(truth, first), _placements(truth, second), strict=True))
    value, error = float(of_cases.mean()), _error(of_cases, of_others)
    return Difference(wald(value, error), p_value(value, error))


def _flagged_from_the_top(truth: Array, risk: Array) -> tuple[Array, Array]:
    position = np.unique(-risk, return_inverse=True)[1]
    return np.bincount(position, truth).cumsum(), np.bincount(position, ~truth).cumsum()


def roc_curve(truth: Array, risk: Array) -> tuple[Array, Array]:
    """False-positive rate and sensitivity at every distinct risk."""
    tp, fp = _flagged_from_the_top(truth, risk)
    return np.r_[0, ratio(fp, fp[-1])], np.r_[0, ratio(tp, tp[-1])]


def precision_recall_curve(truth: Array, risk: Array) -> tuple[Array, Array, float]:
    """Sensitivity and PPV at every distinct risk, and the average precision (a step sum, not interpolated)."""
    tp, fp = _flagged_from_the_top(truth, risk)
    sensitivity, ppv = ratio(tp, tp[-1]), tp / (tp + fp)
    return sensitivity, ppv, float(np.diff(sensitivity, prepend=0) @ ppv)
