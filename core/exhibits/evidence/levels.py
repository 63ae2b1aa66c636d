"""Exhibits for an outcome with several levels, where the call is the most probable level."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ...evidence.evaluation import Evidence
from ...stats.classes import class_metrics, confusion_matrix
from ...stats.intervals import ratio
from ..exhibit import Axis, Chart, Exhibit, Heat, exhibit
from ..wording import decimal, percent

_NAMES = {
    "accuracy": "Accuracy",
    "precision": "Macro PPV",
    "recall": "Macro sensitivity",
    "f1": "Macro F1",
    "kappa": "Kappa",
    "auroc": "AUROC",
    "brier": "Brier",
}
CONVENTIONS = (
    "The call is the most probable level. Macro averages weigh levels equally. Kappa has quadratic weights. AUROC is "
    "each "
    "level against the rest, averaged. Brier is summed over levels (0 to 2), so with two classes it is twice the "
    "usual score."
)


def shown_metrics(metrics: Mapping[str, Any]) -> dict[str, str]:
    return {label: decimal(metrics[name], 3) for name, label in _NAMES.items()}


def level_metrics(evidence: Evidence) -> Exhibit | None:
    if evidence.levels is None:
        return None
    metrics = {
        key: class_metrics(evidence.levels, track.probabilities)
        for key, track in evidence.models.items()
        if track.probabilities is not None
    }
    own = metrics[evidence.model]
    title = (
        f"{evidence.track.label} calls the right level for {percent(own['accuracy'])}; the commonest level alone is "
        f"right for {percent(own['majority'])}"
    )
    return exhibit(
        evidence,
        "level-metrics",
        title,
        CONVENTIONS,
        pd.DataFrame({"Model": evidence.tracks[key].label} | shown_metrics(row) for key, row in metrics.items()),
    )


def confusion(evidence: Evidence, levels: Sequence[str]) -> Exhibit | None:
    if evidence.levels is None or evidence.track.probabilities is None:
        return None
    matrix = confusion_matrix(evidence.levels, evidence.track.probabilities)
    return exhibit(
        evidence,
        "confusion",
        f'{evidence.track.label} calls {matrix[-1, -1]} of the {matrix[-1].sum()} people at level "{levels[-1]}" '
        "correctly",
        "Counts by true level and most probable level. Shading is the share of each row.",
        pd.DataFrame(matrix, columns=[f"called {level}" for level in levels]).assign(true_level=list(levels)),
        Chart(
            [Heat(levels, ratio(matrix, matrix.sum(axis=1, keepdims=True)), matrix.astype(str))],
            Axis("Called"),
            Axis("True"),
            levels,
        ),
    )


def every_confusion(evidence: Evidence, levels: Sequence[str]) -> Exhibit | None:
    if evidence.levels is None:
        return None
    rows = [
        {"Model": track.label}
        | {
            f"Truly {level}": " / ".join(map(str, row))
            for level, row in zip(levels, confusion_matrix(evidence.levels, track.probabilities), strict=True)
        }
        for track in evidence.models.values()
        if track.probabilities is not None
    ]
    return exhibit(
        evidence,
        "confusion-all",
        "Every model's confusion matrix",
        f"Each cell counts those called {' / '.join(levels)}.",
        pd.DataFrame(rows),
    )
