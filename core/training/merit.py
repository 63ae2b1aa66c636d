"""What a grid search maximises, from out-of-fold log odds."""

from collections.abc import Callable

from ..clinical.values import Array
from ..model.scorers import to_probabilities
from ..stats.classes import class_metrics, log_losses
from ..stats.thresholds import Confusion
from .recalibration import recalibrate

Merit = Callable[[Array, Array], float]


def recalibrated(truth: Array, log_odds: Array) -> Array:
    return to_probabilities(recalibrate(log_odds, truth).log_odds(log_odds))


def calibrated_fit(truth: Array, log_odds: Array) -> float:
    return -float(log_losses(truth, recalibrated(truth, log_odds)).mean())


def f1(truth: Array, log_odds: Array) -> float:
    """Of the event, at a raw probability of one half; with several levels, the macro average."""
    if log_odds.shape[1] == 1:
        return float(Confusion.at(truth == 1, log_odds[:, 0], 0).f1)
    return class_metrics(truth, to_probabilities(log_odds))["f1"]


def area_under_roc(truth: Array, log_odds: Array) -> float:
    return class_metrics(truth, to_probabilities(log_odds))["auroc"]


def accuracy_times_area(truth: Array, log_odds: Array) -> float:
    metrics = class_metrics(truth, to_probabilities(log_odds))
    return metrics["accuracy"] * metrics["auroc"]
