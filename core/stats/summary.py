"""The performance of any predictions, as plain data for JSON."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np

from .calibration import brier, calibration_intercept, calibration_slope, no_skill_brier
from .discrimination import auc, auc_difference
from .intervals import Array
from .thresholds import Confusion


def _plain(value: Any) -> float | None:
    return float(value) if np.isfinite(value) else None


def _with_interval(name: str, estimate: tuple[Any, Any, Any]) -> dict[str, float | None]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), map(_plain, estimate), strict=True))


def _one_model(truth: Array, risk: Array, threshold: float) -> dict[str, Any]:
    counts = Confusion.at(truth, risk, threshold)
    summary: dict[str, Any] = _with_interval("auc", auc(truth, risk))
    summary |= {"brier": brier(truth, risk), "brier_no_skill": no_skill_brier(truth), "mean_risk": float(risk.mean())}
    summary |= _with_interval("calibration_slope", calibration_slope(truth, risk))
    summary |= _with_interval("calibration_intercept", calibration_intercept(truth, risk))
    summary |= {cell: int(getattr(counts, cell)) for cell in ("tp", "fp", "fn", "tn")}
    for name, estimate in counts.with_intervals().items():
        summary |= _with_interval(name, estimate)
    summary |= {name: _plain(getattr(counts, name)) for name in ("accuracy", "f1", "mcc")}
    return summary | {"net_benefit": _plain(counts.net_benefit(threshold))}


def summarise_counts(expected: Confusion) -> dict[str, float | None]:
    people = expected.whole_people()
    counts: dict[str, float | None] = {cell: int(getattr(people, cell)) for cell in ("flagged", "tp", "fn", "fp", "tn")}
    return counts | {"ppv": _plain(expected.ppv), "npv": _plain(expected.npv)}


def summarise(truth: Array, risks: Mapping[str, Array], threshold: float) -> dict[str, Any]:
    comparisons = []
    for first, second in combinations(risks, 2):
        difference = auc_difference(truth, risks[first], risks[second])
        interval = _with_interval("auc_difference", difference.estimate)
        comparisons.append({"a": first, "b": second, **interval, "p": _plain(difference.p)})
    return {
        "n": len(truth),
        "events": int(truth.sum()),
        "threshold": threshold,
        "models": {name: _one_model(truth, risk, threshold) for name, risk in risks.items()},
        "comparisons": comparisons,
    }
