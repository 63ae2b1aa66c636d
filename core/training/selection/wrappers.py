"""Narrowing candidates before an exhaustive search: a filter, then forward and backward wrappers."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import sklearn
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from ...clinical.values import Array
from ...stats.groups import difference_p
from .candidates import Candidates
from .screens import KEPT

Folds = Sequence[tuple[Array, Array]]

_MOST_WRAPPED = 100
_WRAPPED: dict[str, Callable[[], Any]] = {
    "Naive Bayes": lambda: GaussianNB(var_smoothing=1e-3),
    "SVM": lambda: SVC(gamma="auto"),
    "Decision tree": lambda: DecisionTreeClassifier(min_samples_split=10, random_state=0),
}


def ten_folds(candidates: Candidates) -> Folds:
    count = min(candidates.effort.count(10, 2), int(np.bincount(candidates.y).min()))
    return list(StratifiedKFold(count, shuffle=True, random_state=candidates.seed).split(candidates.x, candidates.y))


def _permutation_importance(x: Array, y: Array, trees: int, seed: int) -> Array:
    """Breiman's measure: the mean rise in each tree's out-of-bag error when a column is shuffled, over its SD."""
    x, random = x.astype(np.float32), np.random.default_rng(seed)
    forest = RandomForestClassifier(trees, random_state=seed).fit(x, y)
    rises = []
    for tree, bag in zip(forest.estimators_, forest.estimators_samples_, strict=True):
        unseen = np.setdiff1d(np.arange(len(y)), bag)
        copies = np.repeat(x[None, unseen], x.shape[1] + 1, axis=0)
        for column in range(x.shape[1]):
            copies[column + 1, :, column] = random.permutation(x[unseen, column])
        errors = (tree.predict(copies.reshape(-1, x.shape[1])).reshape(len(copies), -1) != y[unseen]).mean(axis=1)
        rises.append(errors[1:] - errors[0])
    return np.mean(rises, axis=0) / np.maximum(np.std(rises, axis=0), 1e-12)


def filtered(candidates: Candidates) -> pd.DataFrame:
    """Drops p above 0.1, then negative importance, then the less important of a pair with Spearman r of 0.9 or more."""
    x, y = candidates.x, candidates.y
    p = [
        difference_p(c[y == 0], c[y == 1], bool(kind), skewed=True)[1]
        for c, kind in zip(x.T, candidates.categorical, strict=True)
    ]
    table = pd.DataFrame({"variable": candidates.keys, "p": p, "importance": np.nan, "result": "p above 0.1"})
    passed = np.flatnonzero((table["p"] <= 0.1) | (table["p"] == table["p"].min()))
    table.loc[passed, "importance"] = _permutation_importance(
        x[:, passed], y, candidates.effort.count(300), candidates.seed
    )
    spearman, kept = pd.DataFrame(x).corr("spearman").abs(), list[int]()
    for index, importance in table.loc[passed, "importance"].sort_values(ascending=False).items():
        if importance < 0 and kept:
            table.loc[index, "result"] = "negative importance"
        elif (spearman.loc[index, kept] >= 0.9).any():
            table.loc[index, "result"] = "collinear"
        else:
            table.loc[index, "result"] = KEPT
            kept.append(index)
    return table


def _walk(algorithm: str, forward: bool, x: Array, y: Array, columns: list[int], folds: Folds) -> list[dict[str, Any]]:
    """Adds, or removes, the one variable that most helps accuracy, until none is left."""

    def accuracy(subset: list[int]) -> float:
        part = x[:, subset]
        hits = (_WRAPPED[algorithm]().fit(part[fit], y[fit]).predict(part[check]) == y[check] for fit, check in folds)
        return sum(map(np.sum, hits)) / len(y)

    steps, options = [], [[column] for column in columns] if forward else [columns]
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True), np.errstate(all="ignore"):
        while options and options[0]:
            scores = [accuracy(option) for option in options]
            current = options[int(np.argmax(scores))]
            direction = "forward" if forward else "backward"
            steps.append(
                {
                    "algorithm": algorithm,
                    "direction": direction,
                    "size": len(current),
                    "accuracy": max(scores),
                    "columns": current,
                }
            )
            if forward:
                options = [[*current, column] for column in columns if column not in current]
            else:
                options = [[other for other in current if other != column] for column in current]
    return steps


def wrapped(candidates: Candidates, columns: list[int]) -> pd.DataFrame:
    """Every step of the six walks. `best` marks each algorithm's most accurate subset, the smallest if tied."""
    folds = ten_folds(candidates)
    walks = Parallel()(
        delayed(_walk)(algorithm, forward, candidates.x, candidates.y, columns, folds)
        for algorithm in _WRAPPED
        for forward in (False, True)
    )
    steps = pd.DataFrame([step for walk in walks for step in walk])
    ranked = steps.sort_values(["accuracy", "size"], ascending=[False, True], kind="stable")
    return steps.assign(best=steps.index.isin(ranked.groupby("algorithm").head(1).index))


def narrowed(candidates: Candidates) -> tuple[list[int], pd.DataFrame, pd.DataFrame]:
    """The union of the wrappers' best subsets, most important first, with the filter's and the wrappers' tables."""
    screen = filtered(candidates)
    kept = list(screen[screen["result"] == KEPT].sort_values("importance", ascending=False).index)
    steps = wrapped(candidates, kept[: candidates.effort.count(_MOST_WRAPPED, 5)])
    union = {column for subset in steps.loc[steps["best"], "columns"] for column in subset}
    steps["variables"] = [" ".join(candidates.names(np.array(subset))) for subset in steps.pop("columns")]
    return [column for column in kept if column in union], screen, steps
