"""Preparing a model's explanations: its background, the audit against shap, and the cohort's drivers."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..clinical.values import Array
from ..model.fitted import Predictor
from ..model.orders import balanced_orders
from ..model.scorers import Linear
from ..model.shapley import shapley_values
from ..stats.groups import bin_means
from .effort import Effort
from .synthetic import copula_draws, representative_rows

BACKGROUND_ROWS = 50
_DRAWS = 10_000
_AUDITED_QUANTILES = (0.9, 0.1, 0.5, 0.75, 0.97, 0.998)
# Well under the one point that explanations promise, since the audit sees only a few patients.
_TARGET_ERROR = 0.004
_FEWEST_EXPLAINED = 10


def converged_values(predictor: Predictor, patients: Array, samples: int = 2048) -> Array:
    """The shap library's values on the same background: exact for up to 11 variables."""
    import shap

    explainer = shap.KernelExplainer(predictor.probabilities, predictor.background)
    np.random.seed(0)  # shap draws from the global generator
    return np.asarray(explainer.shap_values(patients, nsamples=samples, l1_reg=False, silent=True))


def _invented(matrix: Array, truth: Array, categorical: Array, count: int, seed: int) -> Array:
    """Drawn for each outcome level apart: one copula for all would blur the groups and lose the extreme risks."""
    levels, sizes = np.unique(truth, return_counts=True)
    counts = np.ceil(count * sizes / len(truth)).astype(int)
    return np.vstack(
        [
            copula_draws(matrix[truth == level], categorical, n, seed + level)
            for level, n in zip(levels, counts, strict=True)
        ]
    )


def _with_orders(predictor: Predictor, pairs: int, influence: Array, seed: int) -> Predictor:
    return replace(predictor, orders=balanced_orders(len(predictor.background), pairs, influence, seed))


class Explained(NamedTuple):
    predictor: Predictor
    # With fewer walks, for explaining a whole cohort.
    rough: Predictor
    shap_error: float
    baseline_gap: float


def with_explanations(
    predictor: Predictor, matrix: Array, truth: Array, cohort: Array, seed: int, effort: Effort
) -> Explained:
    """Gives the predictor a background, and the fewest walks that pass the audit against shap.

    `cohort` holds the probabilities that the served model gives the training rows, gaps and all.
    """
    draws = _invented(matrix, truth, predictor.encoder.levels > 0, effort.count(_DRAWS, 2000), seed)
    drawn = predictor.probabilities(draws)
    severity = np.arange(cohort.shape[1])
    scaled, real = predictor.encoder.standardise(draws), predictor.encoder.standardise(matrix)
    features = (scaled - real.mean(axis=0)) / np.maximum(real.std(axis=0), 1e-9)
    rows = representative_rows(drawn, features, cohort @ severity, cohort.mean(axis=0), BACKGROUND_ROWS)
    predictor = replace(predictor, background=draws[rows])
    ranks = (np.array(effort.some(_AUDITED_QUANTILES)) * len(draws)).astype(int)
    audited = draws[np.argsort(drawn @ severity)[ranks]]
    expected = converged_values(predictor, audited, effort.count(2048, 128))
    influence = np.abs(expected).mean(axis=(0, 2))
    # Walks of a linear model cost almost nothing.
    for pairs in (3, 6, 12, 24) if isinstance(predictor.scorer, Linear) else effort.some((2, 3, 6, 12)):
        predictor = _with_orders(predictor, pairs, influence, seed)
        error = float(np.abs(shapley_values(predictor, audited)[1] - expected).max())
        if error <= _TARGET_ERROR:
            break
    baseline_gap = float(np.abs(drawn[rows].mean(axis=0) - cohort.mean(axis=0)).max())
    return Explained(predictor, _with_orders(predictor, 2, influence, seed), error, baseline_gap)


def drivers(predictor: Predictor, matrix: Array, cut: int, groups: Mapping[str, Array]) -> pd.DataFrame:
    """Contributions to the risk, in points, for each group of rows.

    Values become means of five or more people and each variable is sorted on its own, so no row can be rebuilt.
    """
    from statsmodels.nonparametric.smoothers_lowess import lowess

    patients = predictor.imputer.complete(matrix)
    points = 100 * shapley_values(predictor, patients)[1][..., cut:].sum(axis=-1)
    parts = []
    for group, rows in groups.items():
        for index, key in enumerate(predictor.encoder.variables if rows.sum() >= _FEWEST_EXPLAINED else ()):
            values, shap = patients[rows, index], points[rows, index].round(2)
            if predictor.encoder.levels[index]:
                rare = np.bincount(values.astype(int))[values.astype(int)] < 5
                values, smooth = np.where(rare, np.nan, values), np.full(len(values), np.nan)
            else:
                values = bin_means(values)
                with np.errstate(all="ignore"):
                    smooth = lowess(shap, values, frac=0.5, it=0, return_sorted=False).round(2)
            part = pd.DataFrame({"value": values.round(3), "shap": shap, "smooth": smooth})
            parts.append(part.sort_values(["value", "shap"]).assign(group=group, variable=key))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
