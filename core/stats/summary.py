"""The performance of any predictions, as plain data for JSON."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np

from .calibration import brier, calibration_intercept, calibration_slope, no_skill_brier
from .discrimination import auc, auc_difference
from .intervals import Array
from .thresholds import Confusion

# A marker with more values than this is tabulated at its deciles.
_MOST_CUTOFFS = 30


def _plain(value: Any) -> float | None:
    return float(value) if np.isfinite(value) else None


def _with_interval(name: str, estimate: tuple[Any, Any, Any]) -> dict[str, float | None]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), map(_plain, estimate), strict=True))


def _two_by_two(counts: Confusion) -> dict[str, Any]:
    summary: dict[str, Any] = {cell: int(getattr(counts, cell)) for cell in ("tp", "fp", "fn", "tn")}
    for name, estimate in counts.with_intervals().items():
        summary |= _with_interval(name, estimate)
    return summary | {name: _plain(getattr(counts, name)) for name in ("accuracy", "f1", "mcc")}


def _one_model(truth: Array, risk: Array, threshold: float) -> dict[str, Any]:
    counts = Confusion.at(truth, risk, threshold)
    summary: dict[str, Any] = _with_interval("auc", auc(truth, risk))
    summary |= {"brier": brier(truth, risk), "brier_no_skill": no_skill_brier(truth), "mean_risk": float(risk.mean())}
    summary |= _with_interval("calibration_slope", calibration_slope(truth, risk))
    summary |= _with_interval("calibration_intercept", calibration_intercept(truth, risk))
    return summary | _two_by_two(counts) | {"net_benefit": _plain(counts.net_benefit(threshold))}


def _one_score(truth: Array, score: Array, cutoff: float | None) -> dict[str, Any]:
    """A score is not a probability, so it has no calibration. Without a cut-off, its table is at Youden's best."""
    values = np.unique(score)
    values = values[1:] if len(values) > 1 else values
    if cutoff is None:
        cutoff = float(values[np.nan_to_num(Confusion.at(truth, score, values).youden).argmax()])
    if len(values) > _MOST_CUTOFFS:
        values = np.quantile(score, np.linspace(0.1, 0.9, 9), method="nearest")
    tables = {
        float(value): {"cutoff": float(value), **_two_by_two(Confusion.at(truth, score, value))}
        for value in np.unique(np.r_[values, cutoff])
    }
    return {**_with_interval("auc", auc(truth, score)), **tables[cutoff], "cutoffs": list(tables.values())}


def summarise_counts(expected: Confusion) -> dict[str, float | None]:
    people = expected.whole_people()
    counts: dict[str, float | None] = {cell: int(getattr(people, cell)) for cell in ("flagged", "tp", "fn", "fp", "tn")}
    return counts | {"ppv": _plain(expected.ppv), "npv": _plain(expected.npv)}


def summarise(
    truth: Array,
    risks: Mapping[str, Array],
    threshold: float,
    scores: Mapping[str, Array] | None = None,
    cutoff: float | None = None,
) -> dict[str, Any]:
    comparisons, both = [], {**risks, **(scores or {})}
    for first, second in combinations(both, 2):
        difference = auc_difference(truth, both[first], both[second])
        interval = _with_interval("auc_difference", difference.estimate)
        comparisons.append({"a": first, "b": second, **interval, "p": _plain(difference.p)})
    return {
        "n": len(truth),
        "events": int(truth.sum()),
        "threshold": threshold,
        "models": {name: _one_model(truth, risk, threshold) for name, risk in risks.items()}
        | {name: _one_score(truth, score, cutoff) for name, score in (scores or {}).items()},
        "comparisons": comparisons,
    }
