"""From a fitted model to a served one, with its record, predictions and drivers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..bundle.manifest import ModelRecord
from ..clinical.values import Array
from ..model.fitted import Predictor
from ..model.scorers import to_probabilities
from ..stats.classes import log_losses
from .design import Design, Method
from .explaining import drivers, with_explanations
from .fitting import Fit
from .predictions import model_rows
from .protocol import Sample

_EXPLAINED_TEST, _EXPLAINED_TRAINING = 300, 100


@dataclass(frozen=True)
class Cast:
    """An arm's people: the training and the held-out rows, their numbers, and the subgroups to explain."""

    training: Sample
    test: Sample
    training_people: Array
    test_people: Array
    test_groups: Mapping[str, Array]
    cut: int
    canaries: Array


class Finished(NamedTuple):
    background: Array
    orders: Array
    record: ModelRecord
    predictions: pd.DataFrame
    drivers: pd.DataFrame


def _explained(method: Method, predictor: Predictor, cast: Cast) -> pd.DataFrame:
    random, variables = np.random.default_rng(method.seed), predictor.encoder.variables
    test = random.permutation(len(cast.test.truth))[: method.effort.count(_EXPLAINED_TEST, 30)]
    training = random.permutation(len(cast.training.truth))[: method.effort.count(_EXPLAINED_TRAINING, 10)]
    groups = {"test": np.ones(len(test), dtype=bool)} | {name: rows[test] for name, rows in cast.test_groups.items()}
    return pd.concat(
        [
            drivers(predictor, cast.test.values.matrix(variables)[test], cast.cut, groups),
            drivers(predictor, cast.training.values.matrix(variables)[training], cast.cut, {"training": training >= 0}),
        ]
    )


def finish(method: Method, design: Design, cast: Cast, key: str, fit: Fit) -> Finished:
    whole = design.whole
    bare = Predictor(whole.imputer, whole.encoder, fit.scorer, fit.recalibration, np.empty(0), np.empty(0))
    apparent, held_out = (bare.log_odds(whole.encode(sample)) for sample in (cast.training, cast.test))
    predictor, rough, shap_error, baseline_gap = with_explanations(
        bare, whole.matrix, design.truth, bare.calibrated(apparent), method.seed, method.effort
    )
    assert fit.out_of_fold is not None
    in_folds = predictor.calibrated(fit.out_of_fold)
    losses = log_losses(design.truth, in_folds)
    by_fold = [losses[fold.held_out].mean() for fold in design.folds]
    record = ModelRecord(
        fit.label,
        dict(fit.setting),
        float(losses.mean()),
        float(np.std(by_fold, ddof=1) / np.sqrt(len(by_fold))),
        fit.export_gap,
        fit.export_mean_gap,
        shap_error,
        baseline_gap,
        predictor.probabilities(cast.canaries).tolist(),
    )
    predictions = [
        model_rows(key, "training", cast.training_people, design.truth, predictor.calibrated(apparent)),
        model_rows(key, "folds", cast.training_people, design.truth, in_folds),
        model_rows(
            key, "test", cast.test_people, cast.test.truth, predictor.calibrated(held_out), to_probabilities(held_out)
        ),
    ]
    explained = _explained(method, rough, cast).assign(model=key)
    return Finished(predictor.background, predictor.orders, record, pd.concat(predictions), explained)


def default_model(records: Mapping[str, ModelRecord]) -> str:
    """The simplest model whose cross-validated log loss is within one standard error of the best."""
    best = min(records.values(), key=lambda record: record.log_loss)
    return next(key for key, record in records.items() if record.log_loss <= best.log_loss + best.log_loss_error)
