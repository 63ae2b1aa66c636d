"""From training rows to what learners are fitted on: the variables, and the preprocessed folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import StratifiedKFold

from ..clinical.catalog import in_catalog_order
from ..clinical.values import Array
from ..errors import InputError
from ..model.encoder import Encoder
from ..model.imputer import Imputer
from .balance import Rows
from .effort import Effort
from .protocol import Arm, Protocol, Sample
from .selection.candidates import Candidates, Selection


@dataclass(frozen=True)
class Method:
    """Everything that decides how one arm is fitted."""

    protocol: Protocol
    arm: Arm
    effort: Effort
    seed: int
    folds: int

    def usable(self, training: Sample) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The candidates that vary and are known often enough, and those that the cohort has but too rarely."""
        present = [key for key in self.arm.candidates if training.values.known(key).any()]
        sparse = tuple(key for key in present if 1 - training.values.known(key).mean() > self.protocol.missing_limit)
        varying = (key for key in present if np.nanmin(training.values[key]) < np.nanmax(training.values[key]))
        return tuple(key for key in varying if key not in sparse), sparse

    def candidates(self, training: Sample) -> Candidates:
        keys = self.usable(training)[0]
        _, encoder, matrix = self.arm.preparation.fit(training.values, keys, self.seed)
        return Candidates(keys, encoder.standardise(matrix), training.truth, encoder.levels > 0, self.seed, self.effort)

    def with_fixed(self, chosen: Sequence[str], training: Sample) -> tuple[str, ...]:
        return in_catalog_order({*chosen, *set(self.arm.always).intersection(self.usable(training)[0])})

    def select(self, training: Sample) -> Selection:
        keys = self.usable(training)[0]
        chosen = (
            self.arm.selector(self.candidates(training)) if self.arm.selector and len(keys) > 1 else Selection(keys, {})
        )
        variables = self.with_fixed(chosen.variables, training)
        if not variables:
            raise InputError(f'No predictor survived selection in the arm "{self.arm.key}".')
        return Selection(variables, chosen.tables)


class Prepared(NamedTuple):
    imputer: Imputer
    encoder: Encoder
    # Completed by the paper's imputer, in natural units.
    matrix: Array
    # Encoded and rebalanced.
    rows: Rows

    def encode(self, sample: Sample) -> Array:
        """New patients take the serving path."""
        return self.encoder.encode(self.imputer.complete(sample.values.matrix(self.encoder.variables)))


class Fold(NamedTuple):
    rows: Rows
    held_out: Array
    held_out_x: Array


@dataclass(frozen=True)
class Design:
    whole: Prepared
    folds: tuple[Fold, ...]
    truth: Array


def _prepare(method: Method, sample: Sample, variables: tuple[str, ...]) -> Prepared:
    imputer, encoder, matrix = method.arm.preparation.fit(sample.values, variables, method.seed)
    rows = method.protocol.balance.apply(Rows(encoder.encode(matrix), sample.truth), encoder, method.seed)
    return Prepared(imputer, encoder, matrix, rows)


def design(method: Method, training: Sample, variables: tuple[str, ...]) -> Design:
    """Imputation, clamping, scaling and rebalancing are learned again inside each fold."""
    folds = []
    for fit, check in StratifiedKFold(method.folds, shuffle=True, random_state=method.seed).split(
        training.truth, training.truth
    ):
        prepared = _prepare(method, training.take(fit), variables)
        folds.append(Fold(prepared.rows, check, prepared.encode(training.take(check))))
    return Design(_prepare(method, training, variables), tuple(folds), training.truth)
