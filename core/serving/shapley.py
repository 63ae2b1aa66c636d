"""Shapley values of the calibrated probabilities.

From each background patient, the patient's values are swapped in one at a time, in fixed random orders and their
reverses. Every walk ends at the patient, so the bars always sum to the risk. With few variables all orders are walked.
"""

from functools import lru_cache
from itertools import permutations

import numpy as np

from ..clinical.values import Array
from ..modelling.scorers import Linear
from .predictor import Predictor

_EXACT_UP_TO = 4
_STEPS_AT_ONCE = 100_000


@lru_cache(maxsize=64)
def _orders(rows: int, pairs: int, variables: int) -> tuple[Array, Array]:
    """For each background row and walk: the variable at each step, and the step of each variable."""
    if variables <= _EXACT_UP_TO:
        order = np.tile(np.array(list(permutations(range(variables)))), (rows, 1, 1))
    else:
        order = np.random.default_rng(0).random((rows, pairs, variables)).argsort(axis=-1)
        order = np.concatenate([order, order[..., ::-1]], axis=1)
    return order, order.argsort(axis=-1)


def _linear_walks(predictor: Predictor, scorer: Linear, patients: Array, background: Array, order: Array) -> Array:
    """A linear model's log odds move by a fixed amount for each variable, so no row needs building."""
    owned = predictor.encoder.owners[:, None] == np.arange(order.shape[-1])
    moves = np.tensordot(patients[:, None] - background, owned[:, :, None] * scorer.weights[:, None], axes=1)
    steps = moves[:, np.arange(len(background))[:, None, None], order].cumsum(axis=3)
    return predictor.calibrated(steps + scorer.log_odds(background)[:, None, None])


def _walks(
    predictor: Predictor, patient: Array, background: Array, start: Array, order: Array, step_of: Array
) -> Array:
    """Scores only the steps that change something and do not yet reach the patient."""
    owners, rows = predictor.encoder.owners, np.arange(len(background))[:, None, None]
    differs = ((patient != background) @ (owners[:, None] == np.arange(order.shape[-1])))[rows, order]
    done = differs.cumsum(axis=-1)
    arrived = done == done[..., -1:]
    new = differs & ~arrived
    row, walk, step = np.nonzero(new)
    mixed = np.where(step_of[row, walk][:, owners] <= step[:, None], patient, background[row])
    known = np.vstack([start, predictor.calibrated(predictor.log_odds(np.vstack([patient, mixed])))])
    latest = len(background) + new.cumsum().reshape(new.shape)
    return known[np.where(arrived, len(background), np.where(done == 0, rows, latest))]


def shapley_values(predictor: Predictor, patients: Array, pairs: int | None = None) -> tuple[Array, Array]:
    """The baseline for each level, and contributions by patient, variable and level. `patients` is complete."""
    background = predictor.encoder.encode(predictor.background)
    order, step_of = _orders(len(background), pairs or predictor.pairs, patients.shape[1])
    start = predictor.calibrated(predictor.log_odds(background))
    # Averages each variable's step over the walks: +1 at its own step, -1 at the one before.
    at_step = order[..., None] == np.arange(order.shape[-1])
    weights = -np.diff(at_step.astype(float), axis=2, append=0).reshape(order.size, -1).T / order[..., 0].size
    from_start = at_step[:, :, 0].mean(axis=1).T @ start / len(start)
    contributions = np.empty((*patients.shape, start.shape[1]))
    batch = max(1, _STEPS_AT_ONCE // order.size)
    for first in range(0, len(patients), batch):
        encoded = predictor.encoder.encode(patients[first : first + batch])
        if isinstance(predictor.scorer, Linear):
            walks = _linear_walks(predictor, predictor.scorer, encoded, background, order)
        else:
            walks = np.stack([_walks(predictor, patient, background, start, order, step_of) for patient in encoded])
        contributions[first : first + batch] = weights @ walks.reshape(len(encoded), order.size, -1) - from_start
    return start.mean(axis=0), contributions
