"""Logistic regression on a model's own output."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from ..clinical.values import Array
from ..model.scorers import Linear


def linear_of(fitted: Any) -> Linear:
    weights, intercept = fitted.coef_.T.astype(float), fitted.intercept_.astype(float)
    if len(intercept) == 1:
        return Linear(weights, intercept)
    return Linear(weights[:, 1:] - weights[:, :1], intercept[1:] - intercept[0])


def recalibrate(scores: Array, truth: Array, weights: Array | None = None) -> Linear:
    """Platt's method, multinomial for several levels. The slight penalty matters only under separation."""
    centre, spread = scores.mean(axis=0), np.maximum(scores.std(axis=0), 1e-9)
    fitted = LogisticRegression(C=10, max_iter=1000, tol=1e-6).fit((scores - centre) / spread, truth, weights)
    standard = linear_of(fitted)
    return Linear(standard.weights / spread[:, None], standard.intercept - (centre / spread) @ standard.weights)
