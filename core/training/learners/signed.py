"""Logistic regression whose coefficients may not go against known directions, as chance can make them."""

import numpy as np
from scipy.optimize import Bounds, minimize

from ...clinical.values import Array
from ...model.scorers import to_probabilities
from ...stats.logistic import expit


class SignedLogistic:
    """scikit-learn's elastic-net objective, minimised within bounds.

    Each coefficient is a rising part less a falling part, both at least zero, which makes the L1 penalty smooth. A
    known direction holds the other part at zero.
    """

    def __init__(self, directions: Array, C: float, l1_ratio: float = 0.0) -> None:
        self.directions, self.C, self.l1_ratio = directions, C, l1_ratio

    def fit(self, x: Array, y: Array, sample_weight: Array | None = None) -> "SignedLogistic":
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        parts = np.hstack([x, -x]).astype(float)
        shares, strength = weights / weights.sum(), 1 / (self.C * weights.sum())

        def objective(guess: Array) -> tuple[float, Array]:
            intercept, sizes = guess[0], guess[1:]
            log_odds = intercept + parts @ sizes
            errors = shares * (expit(log_odds) - y)
            penalty = self.l1_ratio * sizes.sum() + (1 - self.l1_ratio) * sizes @ sizes / 2
            loss = shares @ (np.logaddexp(0, log_odds) - y * log_odds) + strength * penalty
            return loss, np.r_[errors.sum(), errors @ parts + strength * (self.l1_ratio + (1 - self.l1_ratio) * sizes)]

        allowed = np.r_[self.directions >= 0, self.directions <= 0]
        bounds = Bounds(np.r_[-np.inf, np.zeros(len(allowed))], np.r_[np.inf, np.where(allowed, np.inf, 0)])
        options = {"ftol": 1e-14, "gtol": 1e-8, "maxiter": 2000}
        best = minimize(objective, np.zeros(len(allowed) + 1), jac=True, bounds=bounds, options=options).x
        self.intercept_, self.coef_ = best[:1], np.subtract(*np.split(best[1:], 2))[None]
        return self

    def predict_proba(self, x: Array) -> Array:
        return to_probabilities(x @ self.coef_.T + self.intercept_)
