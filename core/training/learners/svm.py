"""Support vector machines, and the stand-ins that are served for them because support vectors are patients."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.svm import SVC

from ...clinical.values import Array
from ...model.scorers import KernelMap, Linear, to_probabilities
from ..recalibration import recalibrate
from ..synthetic import copula_draws

_DRAWS = 4000
_MOST_STEPS = 300_000


class Svm:
    """Probabilities come from Platt scaling on the rows that it was fitted to."""

    def __init__(self, seed: int, C: float, gamma: float | None = None, degree: int | None = None) -> None:
        self.seed, self.C, self.gamma, self.degree = seed, C, gamma, degree

    def fit(self, x: Array, y: Array, sample_weight: Array | None = None) -> "Svm":
        self.x, self.width = x, self.gamma or 1 / (x.shape[1] * x.var())
        kernel: dict[str, Any] = {"kernel": "poly", "degree": self.degree} if self.degree else {"kernel": "rbf"}
        self.machine = SVC(C=self.C, gamma=self.width, decision_function_shape="ovo", max_iter=_MOST_STEPS, **kernel)
        self.machine.fit(x, y, sample_weight)
        self.platt = recalibrate(self._decisions(x), y, sample_weight)
        return self

    def _decisions(self, x: Array) -> Array:
        return self.machine.decision_function(x).reshape(len(x), -1)

    def _log_odds(self, x: Array) -> Array:
        return self.platt.log_odds(self._decisions(x))

    def predict_proba(self, x: Array) -> Array:
        return to_probabilities(self._log_odds(x))

    def stand_in(self) -> KernelMap:
        """Least squares of the machine's log odds on its kernel at the cluster centres of invented patients."""
        draws = copula_draws(self.x, np.isin(self.x, (0, 1)).min(axis=0), _DRAWS, self.seed)
        # Many columns need more centres. Far fewer centres than draws keeps each a mean of several.
        count = min(int(np.clip(30 * self.x.shape[1], 100, 600)), len(np.unique(draws, axis=0)))
        centres = (
            KMeans(count, init="random", n_init=1, max_iter=10, random_state=self.seed).fit(draws).cluster_centers_
        )
        blank = KernelMap(centres.astype(np.float32), self.width, self.degree, Linear(np.empty(0), np.empty(0)))
        points = np.vstack([draws, self.x])
        basis, target = blank.basis(points), self._log_odds(points)
        mean = basis.mean(axis=0)
        gram = (basis - mean).T @ (basis - mean)
        weights = np.linalg.solve(gram + 1e-9 * gram.trace() / count * np.eye(count), (basis - mean).T @ target)
        return replace(blank, output=Linear(weights, target.mean(axis=0) - mean @ weights))
