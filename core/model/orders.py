"""Choosing the orders in which an explanation swaps a patient's values in.

An interaction's credit goes to whichever of its variables is swapped last, and the Shapley value shares it equally.
An order with its reverse does that exactly for pairs. These orders also balance larger sets of the influential
variables, which gives a third to a fifth of the error of as many random orders.
"""

from itertools import combinations, permutations

import numpy as np

from ..clinical.values import Array

_EXACT_UP_TO = 4
_BALANCED_VARIABLES = 9
_SET_SIZES = (3, 4, 5)
_POOL = 600
# How much balance across background rows counts, beside balance within one.
_ACROSS_ROWS = 0.5


def _imbalances(pool: Array, influence: Array) -> Array:
    """For each order and its reverse: how far each member of each set is from its fair share of coming last."""
    top = np.argsort(-influence, kind="stable")[:_BALANCED_VARIABLES]
    positions = np.arange(len(top))
    sets = np.array([np.isin(positions, members) for size in _SET_SIZES for members in combinations(positions, size)])
    step = pool.argsort(axis=1)[:, None, top]
    last, first = np.where(sets, step, -1).argmax(axis=2), np.where(sets, step, pool.shape[1]).argmin(axis=2)
    shares = (np.eye(len(top))[last] + np.eye(len(top))[first]) / 2 - sets / sets.sum(axis=1, keepdims=True)
    weights = np.sqrt(np.where(sets, 0.03 + influence[top] / max(influence.max(), 1e-12), 1).prod(axis=1))
    return (shares * weights[:, None]).reshape(len(pool), -1)


def balanced_orders(rows: int, pairs: int, influence: Array, seed: int) -> Array:
    """For each background row and walk, the variable at each step. With few variables, every order is walked."""
    if len(influence) <= _EXACT_UP_TO:
        return np.tile(np.array(list(permutations(range(len(influence)))), dtype=np.int8), (rows, 1, 1))
    random = np.random.default_rng(seed)
    pool = random.random((_POOL, len(influence))).argsort(axis=1)
    imbalances = _imbalances(pool, influence)
    overlap = imbalances @ imbalances.T
    earlier, chosen = np.zeros(_POOL), random.integers(_POOL, size=(rows, pairs))
    for picks in chosen:
        # Each pick in turn is replaced by the order that best cancels the others' imbalance.
        for turn in np.tile(np.arange(pairs), 4):
            others = overlap[picks].sum(axis=0) - overlap[picks[turn]] + _ACROSS_ROWS * earlier
            picks[turn] = (2 * others + overlap.diagonal()).argmin()
        earlier += overlap[picks].sum(axis=0)
    return np.concatenate([pool[chosen], pool[chosen][..., ::-1]], axis=1).astype(np.int8)
