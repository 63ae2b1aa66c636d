"""Exhibits for an outcome with several levels, where the call is the most probable level."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...evidence.evaluation import Evaluation
from ...stats.intervals import ratio
from ..exhibit import Axis, Chart, Exhibit, Heat, exhibit
from ..wording import decimal, percent

_WITHHELD = "withheld"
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


def level_metrics(evaluation: Evaluation) -> Exhibit | None:
    metrics = {key: track.levels.metrics for key, track in evaluation.models.items() if track.levels}
    if not metrics:
        return None
    own = metrics[evaluation.model]
    title = (
        f"{evaluation.label} calls the right level for {percent(own['accuracy'])}; the commonest level alone is "
        f"right for {percent(own['majority'])}"
    )
    return exhibit(
        evaluation,
        "level-metrics",
        title,
        CONVENTIONS,
        pd.DataFrame(
            {"Model": evaluation.tracks[key].contender.label} | shown_metrics(row) for key, row in metrics.items()
        ),
    )


def confusion(evaluation: Evaluation, levels: Sequence[str]) -> Exhibit | None:
    if not (evaluation.track.levels and evaluation.track.levels.confusion):
        return None
    matrix = np.array(evaluation.track.levels.confusion)
    return exhibit(
        evaluation,
        "confusion",
        f'{evaluation.label} calls {matrix[-1, -1]} of the {matrix[-1].sum()} people at level "{levels[-1]}" correctly',
        "Counts by true level and most probable level. Shading is the share of each row.",
        pd.DataFrame(matrix, columns=[f"called {level}" for level in levels]).assign(true_level=list(levels)),
        Chart(
            [Heat(levels, ratio(matrix, matrix.sum(axis=1, keepdims=True)), matrix.astype(str))],
            Axis("Called"),
            Axis("True"),
            levels,
        ),
    )


def every_confusion(evaluation: Evaluation, levels: Sequence[str]) -> Exhibit | None:
    rows = [
        {"Model": track.contender.label}
        | {
            f"Truly {level}": " / ".join(map(str, track.levels.confusion[row])) if track.levels.confusion else _WITHHELD
            for row, level in enumerate(levels)
        }
        for track in evaluation.models.values()
        if track.levels
    ]
    if not rows:
        return None
    return exhibit(
        evaluation,
        "confusion-all",
        "Every model's confusion matrix",
        f"Each cell counts those called {' / '.join(levels)}. A matrix is {_WITHHELD} if some level is called for "
        "under five people.",
        pd.DataFrame(rows),
    )
