"""Boruta alongside recursive elimination. A variable must survive both."""

import numpy as np
import pandas as pd
from boruta import BorutaPy
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from .candidates import Candidates, Selection


def boruta_and_elimination(candidates: Candidates) -> Selection:
    x, y, seed, effort = candidates.x, candidates.y, candidates.seed, candidates.effort
    forest = RandomForestClassifier(max_depth=5, class_weight="balanced", random_state=seed)
    boruta = BorutaPy(forest, n_estimators=effort.count(150), max_iter=effort.count(20, 8), random_state=seed).fit(x, y)
    # Ranking by standardised coefficients avoids a forest's bias towards continuous variables.
    standardised = (x - x.mean(axis=0)) / np.maximum(x.std(axis=0), 1e-9)
    folds = StratifiedKFold(effort.count(5, 2), shuffle=True, random_state=seed)
    elimination = RFECV(LogisticRegression(class_weight="balanced", max_iter=1000), cv=folds, scoring="roc_auc")
    elimination.fit(standardised, y)
    survives = boruta.support_ | boruta.support_weak_
    both = survives & elimination.support_
    ranks = pd.DataFrame(
        {"variable": candidates.keys, "rank": boruta.ranking_, "boruta": survives, "elimination": elimination.support_}
    )
    results = elimination.cv_results_
    curve = pd.DataFrame(
        {"size": results["n_features"], "auc": results["mean_test_score"], "sd": results["std_test_score"]}
    )
    return Selection(
        candidates.names(both if both.any() else elimination.support_), {"boruta": ranks, "elimination": curve}
    )
