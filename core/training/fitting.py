"""Tuning and fitting one learner, and stacking several."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from ..clinical.values import Array
from ..errors import RiskdeskError
from ..model.scorers import Linear, Scorer, Stacked, to_log_odds, to_probabilities
from .balance import Rows
from .design import Design, Method
from .learners import Context, Learner, Setting
from .recalibration import linear_of, recalibrate

STACK = "stack"
# An export can succeed and still be wrong, so each is compared with its source.
_LARGEST_EXPORT_GAP = 1e-4


@dataclass(frozen=True)
class Fit:
    label: str
    scorer: Scorer
    setting: Setting
    # Log odds for each training row from the fold that left it out. None if no inner folds were fitted.
    out_of_fold: Array | None
    recalibration: Linear
    export_gap: float = 0.0
    export_mean_gap: float = 0.0

    def probabilities(self, x: Array) -> Array:
        return to_probabilities(self.recalibration.log_odds(self.scorer.log_odds(x)))


@dataclass(frozen=True)
class _Unexported:
    estimator: Any

    def log_odds(self, x: Array) -> Array:
        return to_log_odds(self.estimator.predict_proba(x.astype(np.float32)))


def _fitted(method: Method, design: Design, learner: Learner, setting: Setting, rows: Rows) -> Any:
    encoder, known = design.whole.encoder, method.arm.directions
    directions = np.array([known.get(encoder.variables[owner], 0) for owner in encoder.owners]) if known else None
    estimator = learner.build(Context(method.seed, encoder.features, method.effort, directions), setting)
    weights = {} if rows.weights is None else {"sample_weight": rows.weights}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # a setting that has not converged loses the search
        return estimator.fit(rows.x.astype(np.float32), rows.y, **weights)


def _out_of_fold(design: Design, scorers: Sequence[Scorer]) -> Array:
    log_odds = np.empty((len(design.truth), design.truth.max()))
    for fold, scorer in zip(design.folds, scorers, strict=True):
        log_odds[fold.held_out] = scorer.log_odds(fold.held_out_x)
    return log_odds


def _search(method: Method, design: Design, learner: Learner, served: bool) -> tuple[Setting, Array]:
    best: tuple[float, Setting, list[Any], Array] | None = None
    for setting in method.effort.some(learner.settings):
        estimators = [_fitted(method, design, learner, setting, fold.rows) for fold in design.folds]
        log_odds = _out_of_fold(design, list(map(_Unexported, estimators)))
        merit = method.arm.merit(design.truth, log_odds)
        if best is None or merit > best[0]:
            best = (merit, setting, estimators, log_odds)
    assert best is not None
    _, setting, estimators, log_odds = best
    return setting, _out_of_fold(
        design, list(map(learner.serve, estimators))
    ) if served and learner.approximate else log_odds


def fit_for_evaluation(method: Method, design: Design, learner: Learner) -> Fit:
    """For resampling analyses, which throw the model away. A network skips the inner folds and keeps its own scale."""
    if learner.needs:
        setting, log_odds = learner.settings[0], None
        recalibration = Linear(np.eye(design.truth.max()), np.zeros(design.truth.max()))
    else:
        setting, log_odds = _search(method, design, learner, served=False)
        recalibration = recalibrate(log_odds, design.truth)
    estimator = _fitted(method, design, learner, setting, design.whole.rows)
    return Fit(learner.label, _Unexported(estimator), setting, log_odds, recalibration)


def fit_for_serving(method: Method, design: Design, learner: Learner) -> Fit:
    setting, log_odds = _search(method, design, learner, served=True)
    estimator = _fitted(method, design, learner, setting, design.whole.rows)
    scorer, x = learner.serve(estimator), design.whole.encoder.encode(design.whole.matrix)
    gaps = np.abs(to_probabilities(scorer.log_odds(x)) - estimator.predict_proba(x.astype(np.float32))).max(axis=1)
    if not learner.approximate and not gaps.max() <= _LARGEST_EXPORT_GAP:
        raise RiskdeskError(f"The exported {learner.label} differs from the fitted one by up to {gaps.max():.2g}.")
    return Fit(
        learner.label,
        scorer,
        setting,
        log_odds,
        recalibrate(log_odds, design.truth),
        float(gaps.max()),
        float(gaps.mean()),
    )


def stack(design: Design, members: Sequence[Fit]) -> Fit:
    """Multinomial logistic regression on the members' out-of-fold probabilities, at the true level rates."""
    features = np.hstack([to_probabilities(fit.out_of_fold) for fit in members if fit.out_of_fold is not None])

    def combiner(rows: Array) -> Linear:
        return linear_of(LogisticRegression(max_iter=1000).fit(features[rows], design.truth[rows]))

    everyone = np.arange(len(features))
    log_odds = np.empty((len(features), design.truth.max()))
    for fold in design.folds:
        log_odds[fold.held_out] = combiner(np.setdiff1d(everyone, fold.held_out)).log_odds(features[fold.held_out])
    scorer = Stacked(tuple(fit.scorer for fit in members), combiner(everyone))
    return Fit(
        "Stack", scorer, {"members": [fit.label for fit in members]}, log_odds, recalibrate(log_odds, design.truth)
    )


def with_stack(method: Method, design: Design, fits: Mapping[str, Fit]) -> dict[str, Fit]:
    members = method.protocol.stack
    return {**fits, STACK: stack(design, [fits[key] for key in members])} if members else dict(fits)


def learners_for(method: Method, truth: Array) -> list[Learner]:
    return [learner for learner in method.protocol.learners if truth.max() + 1 >= learner.fewest_levels]
