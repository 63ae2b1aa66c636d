"""One served model: measurements in, calibrated probabilities out. Part of the stored format."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from ..clinical.values import Array
from ..stats.logistic import expit, logit
from .encoder import Encoder
from .imputer import Imputer
from .scorers import Linear, Scorer, to_probabilities

# Bounds the memory that a network or a kernel takes, however long the list.
_ROWS_AT_ONCE = 1024
# Each batch is scored whole by one thread, so the result does not depend on their number.
_THREADS = 2


@dataclass(frozen=True)
class Shift:
    """A local correction of "this level or worse": its logit becomes intercept + slope x logit."""

    cut: int
    intercept: float
    slope: float

    def risk(self, risk: Array) -> Array:
        return expit(self.intercept + self.slope * logit(risk))

    def undone(self) -> "Shift":
        return Shift(self.cut, -self.intercept / self.slope, 1 / self.slope)

    def threshold(self, threshold: float) -> float:
        """The threshold that flags the same people afterwards. 0 still flags everyone, and 1 nobody."""
        return float(self.risk(np.array(threshold))) if 0 < threshold < 1 else threshold

    def probabilities(self, probabilities: Array) -> Array:
        """Levels on the same side of the cut keep their proportions."""
        lower, upper = np.split(np.maximum(probabilities, 1e-300), [self.cut], axis=-1)
        below, above = lower.sum(axis=-1, keepdims=True), upper.sum(axis=-1, keepdims=True)
        risk = self.risk(above)
        return np.concatenate([lower / below * (1 - risk), upper / above * risk], axis=-1)


@dataclass(frozen=True)
class Predictor:
    imputer: Imputer
    encoder: Encoder
    scorer: Scorer
    recalibration: Linear
    # Invented patients that an explanation starts from, and the orders that it walks from each.
    background: Array
    orders: Array
    shift: Shift | None = None

    def log_odds(self, encoded: Array) -> Array:
        """The model's own output, before recalibration."""
        if isinstance(self.scorer, Linear):
            return self.scorer.log_odds(encoded)
        batches = [encoded[start : start + _ROWS_AT_ONCE] for start in range(0, len(encoded), _ROWS_AT_ONCE)]
        with ThreadPoolExecutor(_THREADS) as threads:
            parts = list((threads.map if len(batches) > 1 else map)(self.scorer.log_odds, batches))
        return np.vstack(parts) if parts else np.empty((0, len(self.recalibration.intercept)))

    def calibrated(self, log_odds: Array) -> Array:
        probabilities = to_probabilities(self.recalibration.log_odds(log_odds))
        return self.shift.probabilities(probabilities) if self.shift else probabilities

    def probabilities(self, matrix: Array) -> Array:
        """One row for each patient and one column for each level. Unknown inputs are NaN."""
        return self.calibrated(self.log_odds(self.encoder.encode(self.imputer.complete(matrix))))
