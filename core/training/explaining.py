"""Preparing a model's explanations: its background, the audit against shap, and the cohort's drivers."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ..clinical.values import Array
from ..modelling.effort import Effort
from ..modelling.scorers import Linear
from ..modelling.synthetic import copula_draws, representative_rows
from ..serving.predictor import Predictor
from ..serving.shapley import shapley_values
from ..stats.groups import bin_means

BACKGROUND_ROWS = 50
_DRAWS = 10_000
_AUDITED_QUANTILES = (0.5, 0.995, 0.1, 0.9, 0.97)
# Half of the one point that explanations promise, since the audit sees only a few patients.
_TARGET_ERROR = 0.005
_FEWEST_EXPLAINED = 10


def converged_values(predictor: Predictor, patients: Array, samples: int = 2048) -> Array:
    """The shap library's values on the same background: exact for up to 11 variables."""
    import shap

    explainer = shap.KernelExplainer(predictor.probabilities, predictor.background)
    np.random.seed(0)  # shap draws from the global generator
    return np.asarray(explainer.shap_values(patients, nsamples=samples, l1_reg=False, silent=True))


def with_explanations(predictor: Predictor, matrix: Array, seed: int, effort: Effort) -> tuple[Predictor, float, float]:
    """The predictor with a background and enough walks, the audit's error, and the baseline's gap from the mean."""
    draws = copula_draws(matrix, predictor.encoder.levels > 0, effort.count(_DRAWS, 2000), seed)
    cohort, drawn = predictor.probabilities(matrix), predictor.probabilities(draws)
    severity = np.arange(cohort.shape[1])
    scaled, real = predictor.encoder.standardise(draws), predictor.encoder.standardise(matrix)
    features = (scaled - real.mean(axis=0)) / np.maximum(real.std(axis=0), 1e-9)
    rows = representative_rows(drawn, features, cohort @ severity, cohort.mean(axis=0), BACKGROUND_ROWS)
    predictor = replace(predictor, background=draws[rows])
    audited = draws[np.argsort(drawn @ severity)[(np.array(effort.some(_AUDITED_QUANTILES)) * len(draws)).astype(int)]]
    expected = converged_values(predictor, audited, effort.count(2048, 128))
    # Walks of a linear model cost almost nothing.
    for pairs in (8, 16) if isinstance(predictor.scorer, Linear) else effort.some((2, 4, 8)):
        error = float(np.abs(shapley_values(predictor, audited, pairs)[1] - expected).max())
        if error <= _TARGET_ERROR:
            break
    return replace(predictor, pairs=pairs), error, float(np.abs(drawn[rows].mean(axis=0) - cohort.mean(axis=0)).max())


def drivers(predictor: Predictor, matrix: Array, cut: int, groups: Mapping[str, Array]) -> pd.DataFrame:
    """Contributions to the risk, in points, for each group of rows.

    Values become means of five or more people and each variable is sorted on its own, so no row can be rebuilt.
    """
    from statsmodels.nonparametric.smoothers_lowess import lowess

    patients = predictor.imputer.complete(matrix)
    points = 100 * shapley_values(predictor, patients, pairs=1)[1][..., cut:].sum(axis=-1)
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
