"""Logistic regression whose coefficients may not go against known directions."""

from typing import Any

import numpy as np

from ...clinical.values import Array


class SignedLogistic:
    """Among correlated inputs, chance can reverse a sign. Such a column is given no weight, and the rest refitted."""

    def __init__(self, estimator: Any, directions: Array) -> None:
        self.estimator, self.directions = estimator, directions

    def fit(self, x: Array, y: Array, sample_weight: Array | None = None) -> Any:
        used = np.ones(x.shape[1], dtype=x.dtype)
        while True:
            self.estimator.fit(x * used, y, sample_weight)
            self.estimator.coef_ *= used
            agreement = self.estimator.coef_[0] * self.directions
            if agreement.min() >= 0:
                return self.estimator
            used[agreement.argmin()] = 0
