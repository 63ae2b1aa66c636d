"""explainerdashboard at its best: a saved explainer for a plain XGBoost, and only the two tabs that are timed.

This runs in the peer's own environment.
"""

import sys
from pathlib import Path

from explainerdashboard import ClassifierExplainer, ExplainerDashboard


def build(folder: Path) -> None:
    import pandas as pd
    from xgboost import XGBClassifier

    training, test = (pd.read_csv(folder / f"{name}.csv") for name in ("training", "test"))
    model = XGBClassifier().fit(training.drop(columns="outcome"), training["outcome"])
    explainer = ClassifierExplainer(model, test.drop(columns="outcome"), test["outcome"], model_output="logodds")
    dashboard(explainer)  # computes everything that the tabs need, so that it is saved
    explainer.dump(folder / "explainer.joblib")


def dashboard(explainer: ClassifierExplainer) -> ExplainerDashboard:
    off = ("importances", "contributions", "shap_dependence", "shap_interaction", "decision_trees")
    return ExplainerDashboard(explainer, **dict.fromkeys(off, False))


def serve(folder: Path, port: int) -> None:
    from waitress import serve

    # The dashboard's own run() listens on every interface and probes an outside address.
    serve(
        dashboard(ClassifierExplainer.from_file(folder / "explainer.joblib")).flask_server(),
        host="127.0.0.1",
        port=port,
    )


if __name__ == "__main__":
    build(Path(sys.argv[1])) if len(sys.argv) == 2 else serve(Path(sys.argv[1]), int(sys.argv[2]))
