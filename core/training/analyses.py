"""Evidence that a paper reports beyond one fitted model. None of it changes what is served."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold, train_test_split

from ..clinical.values import Array
from ..model.scorers import to_probabilities
from ..stats.bootstrap import point_metrics
from ..stats.classes import class_metrics
from ..stats.logistic import fit_logistic
from ..stats.thresholds import YOUDEN
from ..study import Study
from .design import Design, Method, design
from .fitting import Fit, fit_for_evaluation, learners_for, stack, with_stack
from .predictions import comparator_rows, model_rows
from .protocol import Sample
from .runner import Workshop
from .selection.screens import KEPT
from .selection.wrappers import narrowed

Tables = Mapping[str, pd.DataFrame]


@dataclass(frozen=True)
class Trained:
    """One arm after fitting."""

    study: Study
    method: Method
    # The method that chose its variables.
    selection: Method
    everyone: Sample
    # The same people with the study's own levels, which selection uses.
    for_selection: Sample
    people: Array
    training: Array
    test: Array
    design: Design
    fits: Mapping[str, Fit]
    drivers: pd.DataFrame
    workshop: Workshop

    def run(self, stage: str, jobs: list[Any]) -> list[Any]:
        return self.workshop.run(f"{self.method.arm.key}: {stage}", jobs)


@dataclass(frozen=True)
class _Refit:
    """The whole pipeline again on other training rows: selection, preprocessing, tuning and recalibration."""

    method: Method
    selection: Method
    everyone: Sample
    for_selection: Sample

    @classmethod
    def of(cls, trained: Trained, folds: int) -> "_Refit":
        return cls(replace(trained.method, folds=folds), trained.selection, trained.everyone, trained.for_selection)

    def __call__(self, fit: Array, check: Array) -> tuple[dict[str, Fit], Array]:
        made = design(
            self.method, self.everyone.take(fit), self.selection.select(self.for_selection.take(fit)).variables
        )
        fits = {
            learner.key: fit_for_evaluation(self.method, made, learner)
            for learner in learners_for(self.method, made.truth)
        }
        return with_stack(self.method, made, fits), made.whole.encode(self.everyone.take(check))


def _youden(fit: Fit, truth: Array) -> float:
    assert fit.out_of_fold is not None
    return YOUDEN(truth == 1, to_probabilities(fit.recalibration.log_odds(fit.out_of_fold))[:, 1])


def _one_split(refit: _Refit, number: int) -> list[dict[str, Any]]:
    truth, seed = refit.everyone.truth, refit.method.seed + 1 + number
    fit, check = train_test_split(
        np.arange(len(truth)), test_size=refit.method.protocol.test_share, stratify=truth, random_state=seed
    )
    fits, x = replace(refit, method=replace(refit.method, seed=seed))(fit, check)
    return [
        {"model": key, "split": number}
        | point_metrics(truth[check] == 1, model.probabilities(x)[:, 1], _youden(model, truth[fit]))
        for key, model in fits.items()
    ]


def repeated_splits(trained: Trained) -> Tables:
    """100 fresh splits. Each tunes its own models and fixes its own Youden threshold on its training rows."""
    refit = _Refit.of(trained, trained.method.folds)
    splits = trained.run(
        "repeated splits", [partial(_one_split, refit, n) for n in range(trained.method.effort.count(100, 2))]
    )
    return {"repeats": pd.DataFrame(row for split in splits for row in split)}


def _one_outer_fold(refit: _Refit, people: Array, fit: Array, check: Array) -> pd.DataFrame:
    fits, x = refit(fit, check)
    truth = refit.everyone.truth[check]
    return pd.concat(
        model_rows(key, "nested", people[check], truth, model.probabilities(x)) for key, model in fits.items()
    )


def nested_cross_validation(trained: Trained) -> Tables:
    """Everyone is held out once, in five outer folds with three inner ones."""
    effort, truth = trained.method.effort, trained.everyone.truth
    outer = StratifiedKFold(effort.count(5, 2), shuffle=True, random_state=trained.method.seed).split(truth, truth)
    refit = _Refit.of(trained, effort.count(3, 2))
    parts = trained.run(
        "nested cross-validation", [partial(_one_outer_fold, refit, trained.people, *fold) for fold in outer]
    )
    for comparator in trained.study.comparators:
        if comparator.established:
            parts += comparator_rows(comparator, trained.everyone, trained.everyone, trained.people, "nested")
    return {"predictions": pd.concat(parts).sort_values(["model", "person"])}


def ablation(trained: Trained) -> Tables:
    """The stack without each of its members in turn, on the held-out rows."""
    test, members = trained.everyone.take(trained.test), trained.method.protocol.stack
    x, rows = trained.design.whole.encode(test), []
    for left_out in (None, *members):
        kept = [trained.fits[key] for key in members if key != left_out]
        metrics = class_metrics(test.truth, stack(trained.design, kept).probabilities(x))
        rows.append({"members": " + ".join(fit.label for fit in kept)} | metrics)
    return {"ablation": pd.DataFrame(rows)}


def odds_ratios(trained: Trained) -> Tables:
    """For held-out people flagged at the Youden threshold: crude, and adjusted for the top five drivers."""
    test, whole, rows = trained.everyone.take(trained.test), trained.design.whole, []
    variables = whole.encoder.variables
    standard = whole.encoder.standardise(whole.imputer.complete(test.values.matrix(variables)))
    for key, fit in trained.fits.items():
        flagged = fit.probabilities(whole.encode(test))[:, 1] >= _youden(fit, trained.design.truth)
        own = trained.drivers[(trained.drivers["model"] == key) & (trained.drivers["group"] == "training")]
        top = list(own["shap"].abs().groupby(own["variable"]).mean().nlargest(5).index)
        for analysis, others in (("crude", []), ("adjusted", top)):
            result = fit_logistic(
                test.truth == 1, np.column_stack([flagged, standard[:, list(map(variables.index, others))]])
            )
            for position, term in enumerate(["flagged", *others], 1):
                ratio, low, high = np.exp(result.estimate(position))
                rows.append(
                    {
                        "model": key,
                        "analysis": analysis,
                        "term": term,
                        "ratio": ratio,
                        "low": low,
                        "high": high,
                        "p": result.p(position),
                    }
                )
    return {"odds": pd.DataFrame(rows)}


def _survivors(method: Method, training: Sample, number: int) -> tuple[list[str], list[str]]:
    rows = np.arange(len(training.truth))
    half = train_test_split(rows, train_size=0.5, stratify=training.truth, random_state=method.seed + 1 + number)[0]
    candidates = method.candidates(training.take(half))
    union, screen, _ = narrowed(candidates)
    return list(screen.loc[screen["result"] == KEPT, "variable"]), list(candidates.names(np.array(union)))


def selection_stability(trained: Trained) -> Tables:
    """The filter and wrappers on 20 random halves of the training rows. A bootstrap would put copies in two folds."""
    training, repeats = trained.everyone.take(trained.training), trained.method.effort.count(20, 2)
    results = trained.run(
        "selection stability", [partial(_survivors, trained.method, training, n) for n in range(repeats)]
    )
    after_filter, after_wrappers = (
        Counter(key for keys in step for key in keys) for step in zip(*results, strict=True)
    )
    rows = (
        {
            "variable": key,
            "filter": after_filter[key] / repeats,
            "wrappers": after_wrappers[key] / repeats,
            "resamples": repeats,
        }
        for key in trained.method.usable(training)[0]
    )
    return {"stability": pd.DataFrame(rows)}
