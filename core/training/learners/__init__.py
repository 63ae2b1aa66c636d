"""The kinds of model: how each is built for one setting, and how it is turned into its served form."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ParameterGrid
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier

from ...clinical.values import Array
from ...model.encoder import Feature
from ...model.scorers import Graph, Scorer
from ..effort import Effort
from ..recalibration import linear_of
from .ordinal import Ordinal
from .signed import SignedLogistic
from .svm import Svm

Setting = Mapping[str, Any]
# A leaf that describes fewer people than this comes close to storing one of them.
SMALLEST_LEAF = 5


class Context(NamedTuple):
    seed: int
    features: tuple[Feature, ...]
    effort: Effort
    # For each column: +1 if it may only raise the risk, -1 if it may only lower it. None if all are free.
    directions: Array | None = None


@dataclass(frozen=True)
class Learner:
    key: str
    label: str
    build: Callable[[Context, Setting], Any]
    serve: Callable[[Any], Scorer]
    settings: tuple[Setting, ...] = ({},)
    # The served form only approximates the fitted one, so recalibration must use the served form.
    approximate: bool = False
    # Modules from the `deep` extra. Such learners are too slow to refit inside a resampling loop's inner folds.
    needs: tuple[str, ...] = ()
    fewest_levels: int = 2

    def tuned(self, *grids: Mapping[str, Sequence[Any]], **axes: Sequence[Any]) -> "Learner":
        """This learner with a grid to search. Several grids are searched one after another."""
        return replace(self, settings=tuple(ParameterGrid(list(grids) or axes)))


def _sized(context: Context, setting: Setting) -> dict[str, Any]:
    trees = {"n_estimators": context.effort.count(setting["n_estimators"])}
    return {**setting, **trees, "random_state": context.seed}


def _from_scikit_learn(fitted: Any) -> Graph:
    from skl2onnx import to_onnx

    example = np.zeros((1, fitted.n_features_in_), dtype=np.float32)
    return Graph.of(to_onnx(fitted, example, options={"zipmap": False}).SerializeToString())


def _from_booster(converter: str, **options: Any) -> Callable[[Any], Graph]:
    def convert(fitted: Any) -> Graph:
        import onnxmltools
        from onnxmltools.convert.common.data_types import FloatTensorType

        inputs = [("x", FloatTensorType([None, fitted.n_features_in_]))]
        # Unnamed, the graph gets a random name, and the same training would give a different file.
        return Graph.of(getattr(onnxmltools, converter)(fitted, "model", inputs, **options).SerializeToString())

    return convert


def _logistic(context: Context, setting: Setting) -> Any:
    solver = {"solver": "saga", "tol": 1e-3} if setting.get("l1_ratio") else {}
    estimator = LogisticRegression(max_iter=1000, random_state=context.seed, **solver, **setting)
    return estimator if context.directions is None else SignedLogistic(estimator, context.directions)


def _xgboost(context: Context, setting: Setting) -> Any:
    from xgboost import XGBClassifier

    return XGBClassifier(n_jobs=1, **_sized(context, setting))


def _lightgbm(context: Context, setting: Setting) -> Any:
    from lightgbm import LGBMClassifier

    return LGBMClassifier(
        n_jobs=1, verbose=-1, subsample_freq=1, deterministic=True, force_col_wise=True, **_sized(context, setting)
    )


def _tabnet(context: Context, setting: Setting) -> Any:
    from .nets.tabnet import TabNet

    return TabNet(context.seed, context.effort.count(setting["epochs"], 2))


def _amformer(context: Context, setting: Setting) -> Any:
    from .nets.amformer import SIZES
    from .nets.fitting import AmformerClassifier

    return AmformerClassifier(
        context.features, SIZES[setting["size"]], context.seed, context.effort.count(setting["epochs"], 1)
    )


def _leafy(estimator: Any, **fixed: Any) -> Callable[[Context, Setting], Any]:
    return lambda context, setting: estimator(
        **{"min_samples_leaf": SMALLEST_LEAF, **fixed, **_sized(context, setting)}
    )


LOGISTIC = Learner("logistic", "Logistic regression", _logistic, linear_of)
ORDINAL = Learner("ordinal", "Ordinal logistic", lambda context, setting: Ordinal(), Ordinal.link, fewest_levels=3)
TREE = Learner(
    "tree",
    "Decision tree",
    lambda context, setting: DecisionTreeClassifier(random_state=context.seed, **setting),
    _from_scikit_learn,
)
SVM = Learner("svm", "SVM", lambda context, setting: Svm(context.seed, **setting), Svm.stand_in, approximate=True)
ADABOOST = Learner(
    "adaboost", "AdaBoost", lambda context, setting: AdaBoostClassifier(**_sized(context, setting)), _from_scikit_learn
)
FOREST = Learner("forest", "Random forest", _leafy(RandomForestClassifier, n_jobs=1), _from_scikit_learn)
BOOSTING = Learner("boosting", "Gradient boosting", _leafy(GradientBoostingClassifier), _from_scikit_learn)
XGBOOST = Learner("xgboost", "XGBoost", _xgboost, _from_booster("convert_xgboost"))
LIGHTGBM = Learner("lightgbm", "LightGBM", _lightgbm, _from_booster("convert_lightgbm", zipmap=False))
MLP = Learner(
    "mlp",
    "MLP",
    lambda context, setting: MLPClassifier(
        early_stopping=True, max_iter=context.effort.count(200), random_state=context.seed, **setting
    ),
    _from_scikit_learn,
)
TABNET = Learner(
    "tabnet", "TabNet", _tabnet, lambda fitted: Graph.of(fitted.to_onnx()), needs=("torch", "pytorch_tabnet")
)
AMFORMER = Learner("amformer", "AMFormer", _amformer, lambda fitted: Graph.of(fitted.to_onnx()), needs=("torch",))
