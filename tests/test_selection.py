"""Selectors on data with a planted signal."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

from riskdesk.core.training.effort import Effort
from riskdesk.core.training.selection.boruta import boruta_and_elimination
from riskdesk.core.training.selection.candidates import Candidates
from riskdesk.core.training.selection.lasso import lasso_or_forest
from riskdesk.core.training.selection.screens import screen
from riskdesk.core.training.selection.subsets import best_of_each_size, exhaustive_search, score_every_subset
from riskdesk.core.training.selection.wrappers import filtered, ten_folds


def planted(columns=8, rows=275, extra=None):
    """Only columns b, d and e decide the outcome."""
    random = np.random.default_rng(0)
    x = random.standard_normal((rows, columns))
    y = (x[:, 1] + x[:, 3] - x[:, 4] + 0.3 * random.standard_normal(rows) > 0.4) * 1
    x = x if extra is None else np.column_stack([x, extra(x, random)])
    return Candidates(tuple("abcdefghijkl"[: x.shape[1]]), x, y, np.zeros(x.shape[1], bool), 0, Effort())


@pytest.mark.parametrize("selector", [exhaustive_search, boruta_and_elimination])
def test_the_true_subset_is_found(selector):
    assert sorted(selector(planted()).variables) == ["b", "d", "e"]


def test_the_search_alone_finds_the_true_subset_among_all_of_its_size():
    candidates = planted()
    scores = score_every_subset(candidates.x, candidates.y, ten_folds(candidates))
    assert len(scores) == 255 and best_of_each_size(scores)[2] == (1, 3, 4)


def test_the_search_scores_as_cross_val_score_does():
    candidates = planted(5)
    x, folds = np.column_stack([candidates.x[:, 1:], candidates.x[:, 1] > 0]), ten_folds(candidates)
    found = score_every_subset(x, candidates.y, folds)

    def area(machine, rows, truth):
        # On the binary column alone the SVM is flat, and unrounded values would rank the rounding error.
        return roc_auc_score(truth, machine.decision_function(rows).round(10))

    expected = {
        subset: cross_val_score(SVC(gamma="auto"), x[:, subset], candidates.y, cv=folds, scoring=area).mean()
        for subset in found
    }
    assert found == pytest.approx(expected, abs=1e-3)
    assert best_of_each_size(found) == best_of_each_size(expected)


def test_lasso_or_forest_keeps_the_signal():
    assert {"b", "d", "e"} <= set(lasso_or_forest(planted()).variables)


def test_the_filter_keeps_one_of_two_near_copies():
    results = filtered(planted(extra=lambda x, random: x[:, 1] + 0.1 * random.standard_normal(len(x)))).set_index(
        "variable"
    )["result"]
    assert sorted(results[["b", "i"]]) == ["collinear", "kept"] and (results == "p above 0.1").sum() >= 3


def test_each_screen_drops_its_own_kind():
    def extra(x, random):
        rare = (x[:, 1] + x[:, 3] - x[:, 4] > 3.3) & (random.random(len(x)) < 0.9) | (np.arange(len(x)) < 3)
        return np.column_stack([x[:, 4] + 0.1 * random.standard_normal(len(x)), x[:, 1] + x[:, 3], rare])

    results = screen(planted(rows=1000, extra=extra)).tables["screens"].set_index("variable")["result"]
    assert sorted(results[["e", "i"]]) == ["correlation above 0.90", "kept"]
    assert sorted(results[["b", "d", "j"]]) == ["kept", "kept", "linear combination"]
    assert results["k"] == "low variance" and (results == "not significant").sum() >= 4
