"""Shapley values of the calibrated probabilities.

From each background patient, the patient's values are swapped in one at a time, in orders that were fixed at training.
Every walk ends at the patient, so the bars always sum to the risk, and are the same on every run.
"""

import numpy as np

from ..clinical.values import Array
from .fitted import Predictor
from .scorers import Linear

_STEPS_AT_ONCE = 100_000


def _linear_walks(predictor: Predictor, scorer: Linear, patients: Array, background: Array, owned: Array) -> Array:
    """A linear model's log odds move by a fixed amount for each variable, so no row needs building."""
    moves = np.tensordot(patients[:, None] - background, owned[:, :, None] * scorer.weights[:, None], axes=1)
    steps = moves[:, np.arange(len(background))[:, None, None], predictor.orders].cumsum(axis=3)
    return predictor.calibrated(steps + scorer.log_odds(background)[:, None, None])


def _walks(predictor: Predictor, patient: Array, background: Array, owned: Array) -> Array:
    """Each distinct mixture is scored once. A step is a number: its background row, and a bit for each swap so far."""
    variables = owned.shape[1]
    bits = 1 << np.arange(variables, dtype=np.int64)
    differing = ((patient != background) @ owned) @ bits
    swapped = bits[predictor.orders].cumsum(axis=-1) & differing[:, None, None]
    distinct, position = np.unique(
        swapped | np.arange(len(background))[:, None, None] << variables, return_inverse=True
    )
    mixed = np.where(distinct[:, None] & bits[predictor.encoder.owners], patient, background[distinct >> variables])
    return predictor.calibrated(predictor.log_odds(mixed))[position]


def shapley_values(predictor: Predictor, patients: Array) -> tuple[Array, Array]:
    """The baseline for each level, and contributions by patient, variable and level. `patients` is complete."""
    background, orders, variables = predictor.encoder.encode(predictor.background), predictor.orders, patients.shape[1]
    owned = predictor.encoder.owners[:, None] == np.arange(variables)
    start = predictor.calibrated(predictor.log_odds(background))
    # A variable's contribution is the mean, over walks, of the value after its step less the value before.
    at_step = np.eye(variables)[orders]
    weights = -np.diff(at_step, axis=2, append=0).reshape(orders.size, -1).T / orders[..., 0].size
    from_start = at_step[:, :, 0].mean(axis=1).T @ start / len(start)
    contributions = np.empty((*patients.shape, start.shape[1]))
    batch = max(1, _STEPS_AT_ONCE // orders.size)
    for first in range(0, len(patients), batch):
        encoded = predictor.encoder.encode(patients[first : first + batch])
        if isinstance(predictor.scorer, Linear):
            walks = _linear_walks(predictor, predictor.scorer, encoded, background, owned)
        else:
            walks = np.stack([_walks(predictor, patient, background, owned) for patient in encoded])
        contributions[first : first + batch] = weights @ walks.reshape(len(encoded), orders.size, -1) - from_start
    return start.mean(axis=0), contributions
