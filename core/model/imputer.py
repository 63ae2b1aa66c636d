"""Filling in unknown inputs without keeping anyone's row."""

from dataclasses import dataclass

import numpy as np

from ..clinical.values import Array

_DRAWS = 64
_Z_90 = 1.645


@dataclass(frozen=True)
class LogScale:
    """Takes the logarithm of some columns. A variable that can be zero is shifted by one first."""

    logged: Array
    shift: Array

    def forward(self, matrix: Array) -> Array:
        result = matrix.astype(float)
        result[..., self.logged] = np.log(result[..., self.logged] + self.shift[self.logged])
        return result

    def back(self, matrix: Array) -> Array:
        return np.where(self.logged, np.exp(np.where(self.logged, matrix, 0)) - self.shift, matrix)


@dataclass(frozen=True)
class Imputer:
    """An unknown takes its expected value given the known inputs, under a joint normal fitted in training.

    A yes/no takes the likelier answer, and a longer list of levels takes the commonest.
    """

    levels: Array
    scale: LogScale
    mean: Array
    covariance: Array
    low: Array
    high: Array

    def _conditional(self, scaled: Array, unknown: Array) -> tuple[Array, Array]:
        known = ~unknown
        slopes = np.linalg.solve(self.covariance[np.ix_(known, known)], self.covariance[np.ix_(known, unknown)])
        spread = self.covariance[np.ix_(unknown, unknown)] - self.covariance[np.ix_(unknown, known)] @ slopes
        return self.mean[unknown] + (scaled[:, known] - self.mean[known]) @ slopes, spread

    def _filled(self, matrix: Array, scaled: Array) -> Array:
        natural = np.clip(self.scale.back(scaled), self.low, self.high)
        return np.where(np.isnan(matrix), np.where(self.levels > 0, np.round(natural), natural), matrix)

    def complete(self, matrix: Array) -> Array:
        gaps = np.isnan(matrix)
        if not gaps.any():
            return matrix
        # Clipping first keeps one extreme input from dragging the others with it.
        scaled = self.scale.forward(np.clip(matrix, self.low, self.high))
        packed = np.ascontiguousarray(np.packbits(gaps, axis=1))
        pattern = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]
        for rows in np.split(np.argsort(pattern, kind="stable"), np.bincount(pattern).cumsum()[:-1]):
            if (unknown := gaps[rows[0]]).any():
                scaled[np.ix_(rows, unknown)] = self._conditional(scaled[rows], unknown)[0]
        return self._filled(matrix, scaled)

    def alternatives(self, patient: Array) -> tuple[Array, Array]:
        """Other ways to fill in one patient: joint random draws, and each unknown alone at its extremes."""
        unknown = np.isnan(patient)
        scaled = self.scale.forward(np.clip(patient, self.low, self.high)[None])
        centre, spread = self._conditional(scaled, unknown)
        noise = np.random.default_rng(0).standard_normal((_DRAWS, unknown.sum()))
        draws = np.repeat(scaled, _DRAWS, axis=0)
        draws[:, unknown] = centre + noise @ np.linalg.cholesky(spread).T
        scaled[:, unknown] = centre
        singles = []
        for column, variance in zip(np.flatnonzero(unknown), spread.diagonal(), strict=True):
            reach = _Z_90 * np.sqrt(variance)
            for value in range(self.levels[column]) or scaled[0, column] + np.array([-reach, reach]):
                singles.append(np.where(np.arange(len(patient)) == column, value, scaled[0]))
        return self._filled(patient, draws), self._filled(patient, np.array(singles))
