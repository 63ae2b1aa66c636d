"""Who a model is fitted to, and who judges it. Splits are made once for a cohort, so that its arms share them."""

from typing import NamedTuple

import numpy as np
from sklearn.model_selection import StratifiedKFold, train_test_split

from ..clinical.values import Array
from .effort import Effort
from .protocol import Arm, Protocol

# An arm needs this many training rows in every level for its folds to hold each level.
FEWEST_IN_A_LEVEL = 15
_OUTER_FOLDS = 5


class Split(NamedTuple):
    name: str
    # Marks the cohort's people. The rest are left to judge.
    fitted: Array


def random_split(outcome: Array, test_share: float, seed: int) -> Split:
    people = np.arange(len(outcome))
    fitted = train_test_split(people, test_size=test_share, stratify=outcome, random_state=seed)[0]
    return Split("training rows", np.isin(people, fitted))


def served_split(outcome: Array, protocol: Protocol, arm: Arm) -> Split:
    if arm.judging.holds_out:
        return random_split(outcome, protocol.test_share, protocol.seed)
    return Split("everyone", np.ones(len(outcome), dtype=bool))


def outer_folds(outcome: Array, protocol: Protocol, effort: Effort) -> list[Split]:
    splitter = StratifiedKFold(effort.count(_OUTER_FOLDS, 2), shuffle=True, random_state=protocol.seed)
    return [
        Split(f"outer fold {number}", np.isin(np.arange(len(outcome)), fitted))
        for number, (fitted, _) in enumerate(splitter.split(outcome, outcome), 1)
    ]
