"""The union of what LASSO keeps and what a forest ranks above average."""

import warnings

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold

from .candidates import Candidates, Selection


def lasso_or_forest(candidates: Candidates) -> Selection:
    x, y, seed, effort = candidates.x, candidates.y, candidates.seed, candidates.effort
    search = GridSearchCV(
        LogisticRegression(l1_ratio=1, solver="saga", tol=1e-3, max_iter=300, random_state=seed),
        {"C": effort.some((0.01, 0.03, 0.1, 0.3))},
        scoring="neg_log_loss",
        cv=StratifiedKFold(effort.count(5, 2), shuffle=True, random_state=seed),
        n_jobs=1,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # only which coefficients are zero matters
        lasso = np.abs(search.fit(x, y).best_estimator_.coef_).max(axis=0)
    importance = RandomForestClassifier(effort.count(300), random_state=seed).fit(x, y).feature_importances_
    kept = (lasso > 0) | (importance >= importance.mean())
    table = pd.DataFrame({"variable": candidates.keys, "lasso": lasso, "importance": importance, "kept": kept})
    return Selection(candidates.names(kept), {"lasso": table})
