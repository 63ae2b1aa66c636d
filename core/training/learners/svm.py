"""A support vector machine on Nystroem's approximation of its kernel.

An exact one keeps its support vectors, which are patients. This one keeps invented landmarks, and is served as fitted.
"""

from typing import Any

import numpy as np
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from ...clinical.values import Array
from ...model.scorers import KernelMap, Linear
from ..recalibration import linear_of
from ..synthetic import copula_draws

_LANDMARKS = 200


class Svm:
    """Probabilities come from Platt scaling on the rows that it was fitted to."""

    def __init__(
        self, seed: int, C: float, gamma: float | None = None, degree: int | None = None, offset: float = 0.0
    ) -> None:
        self.seed, self.C, self.gamma, self.degree, self.offset = seed, C, gamma, degree, offset

    def fit(self, x: Array, y: Array, sample_weight: Array | None = None) -> "Svm":
        x = x.astype(float)
        kernel: dict[str, Any] = {"kernel": "poly", "degree": self.degree, "coef0": self.offset} if self.degree else {}
        landmarks = copula_draws(x, np.isin(x, (0, 1)).min(axis=0), _LANDMARKS, self.seed)
        gamma = self.gamma or 1 / (x.shape[1] * x.var())
        self.mapping = Nystroem(gamma=gamma, n_components=_LANDMARKS, random_state=self.seed, **kernel).fit(landmarks)
        self.machine = LinearSVC(C=self.C, dual=False).fit(self.mapping.transform(x), y, sample_weight)
        self.platt = LogisticRegression(C=10, max_iter=1000).fit(self._decisions(x), y, sample_weight)
        return self

    def _decisions(self, x: Array) -> Array:
        return self.machine.decision_function(self.mapping.transform(x)).reshape(len(x), -1)

    def predict_proba(self, x: Array) -> Array:
        return self.platt.predict_proba(self._decisions(x.astype(float)))

    def served(self) -> KernelMap:
        decisions = Linear(self.mapping.normalization_.T @ self.machine.coef_.T, self.machine.intercept_)
        output = decisions.then(linear_of(self.platt))
        return KernelMap(self.mapping.components_, float(self.mapping.gamma), self.degree, output, self.offset)
