"""Rest, R1 and peak from an exercise test, processed as in Circ Rep 2025;7:257."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..clinical.values import Array
from ..errors import InputError
from .trace import Trace

STEP_S, WINDOW = 3, 9
USUAL_REST_S, LONGEST_REST_S = 60, 120
# A fall to this share of the peak by the end of the file shows that recovery was recorded.
_RECOVERING = 0.9
# Peak RER is sought in the last minute: early hyperventilation must not make a test look maximal.
_FINAL_POINTS = 60 // STEP_S
_HIGH_FOR_REST = 7
# Further than this from any reading, a signal is unknown.
_FURTHEST_S = 30
_SHOWN = {
    "vo2_rest": ("VO2 at rest, mL/kg/min", ".2f"),
    "vo2_r1": ("VO2 at R1, mL/kg/min", ".2f"),
    "peak_vo2": ("Highest VO2, mL/kg/min", ".2f"),
    "peak_rer": ("Peak RER", ".2f"),
    "hr_rest": ("Heart rate at rest", ".0f"),
    "hr_r1": ("Heart rate at R1", ".0f"),
    "load_r1": ("Load at R1, W", ".0f"),
}


@dataclass(frozen=True)
class ExerciseTest:
    # On a 3 s grid, after the moving average.
    seconds: Array
    vo2: Array
    rer: Array
    rest_end: float
    exercise_end: float
    r1_at: float | None
    peak_at: float
    measurements: dict[str, float | None]
    notes: tuple[str, ...]
    # In kg, if VO2 was divided by one that is known.
    weight: float | None

    def summary(self) -> dict[str, Any]:
        return {
            **self.measurements,
            "rest_seconds": self.rest_end,
            "end_seconds": self.exercise_end,
            "notes": list(self.notes),
        }

    def patient_values(self) -> dict[str, float | None]:
        """By the catalog's names. A test without a pulse says nothing about the resting heart rate."""
        values = dict(self.measurements)
        values["test_weight"] = self.weight
        resting = values.pop("hr_rest")
        return values if resting is None else values | {"heart_rate": resting}


def measurement_texts(measurements: Mapping[str, Any]) -> dict[str, str]:
    return {
        label: "none" if measurements[key] is None else f"{measurements[key]:{form}}"
        for key, (label, form) in _SHOWN.items()
    }


def _smoothed(trace: Trace, grid: Array, signal: Array | None, dropouts: bool = True) -> Array:
    """Linear interpolation to 3 s, then a centred mean of nine points. A zero is a lost breath or beat."""
    known = np.zeros(0, dtype=bool) if signal is None else (signal > 0 if dropouts else ~np.isnan(signal))
    if signal is None or known.sum() < 2:
        return np.full(len(grid), np.nan)
    points = pd.Series(signal[known]).groupby(trace.seconds[known]).mean()
    smooth = pd.Series(np.interp(grid, points.index, points)).rolling(WINDOW, center=True, min_periods=1).mean()
    near = points.index.get_indexer(pd.Index(grid), method="nearest", tolerance=_FURTHEST_S) >= 0
    return np.where(near, smooth, np.nan)


def _rest_end(trace: Trace) -> tuple[float, str]:
    start = trace.seconds[0] if trace.seconds[0] > USUAL_REST_S else 0
    if trace.effort is not None and (onset := trace.seconds[np.argmax(trace.effort > 0)]) >= trace.seconds[0] + 10:
        return float(onset), f"Rest was taken to end at {onset:.0f} s, when the load began."
    end = float(start + USUAL_REST_S)
    return end, f"Rest was assumed to end at {end:.0f} s. Check that against the trace."


def _exercise_end(trace: Trace, grid: Array, vo2: Array) -> tuple[float, str]:
    if trace.effort is not None:
        last = float(trace.seconds[trace.effort >= 0.9 * np.nanmax(trace.effort)][-1])
        # A belt that keeps its speed through recovery does not show where exercise ended.
        if last < trace.seconds[-1]:
            return last, f"Exercise was taken to end at {last:.0f} s, with the highest load."
    grid, vo2 = grid[~np.isnan(vo2)], vo2[~np.isnan(vo2)]
    if vo2[-1] < _RECOVERING * vo2.max():
        return float(
            grid[vo2.argmax()]
        ), f"Exercise was taken to end at the highest VO2, {grid[vo2.argmax()]:.0f} s; what follows is recovery."
    return float(grid[-1]), "No recovery was seen, so exercise was taken to last until the end of the file."


def analyse(trace: Trace, rest_seconds: float | None = None, end_seconds: float | None = None) -> ExerciseTest:
    grid = np.arange(trace.seconds[0], trace.seconds[-1] + 1e-9, STEP_S)
    vo2, heart_rate = _smoothed(trace, grid, trace.vo2), _smoothed(trace, grid, trace.heart_rate)
    rer = _smoothed(trace, grid, trace.rer) if trace.vco2 is None else _smoothed(trace, grid, trace.vco2) / vo2
    if not 0.5 <= (median := pd.Series(rer).median()) <= 1.6:
        raise InputError(f"The median RER would be {median:.2f}. Check the columns and units of VO2 and VCO2.")
    load = _smoothed(trace, grid, trace.load, dropouts=False)
    rest_end, about_rest = _rest_end(trace) if rest_seconds is None else (rest_seconds, "")
    end, about_end = _exercise_end(trace, grid, vo2) if end_seconds is None else (end_seconds, "")
    resting = np.flatnonzero((grid <= rest_end) & (grid >= rest_end - LONGEST_REST_S))
    working = np.flatnonzero((grid > rest_end) & (grid <= end))
    if len(working) < WINDOW or rest_end < 0:
        raise InputError(
            f"Rest ends at {rest_end:.0f} s and exercise at {end:.0f} s, in a test of {grid[-1]:.0f} s. That leaves "
            "too little exercise."
        )
    if end > trace.seconds[-1] + STEP_S:
        raise InputError(f"Exercise cannot end at {end:.0f} s, since the file ends at {trace.seconds[-1]:.0f} s.")
    if len(lost := working[np.isnan(vo2 + rer)[working]]):
        raise InputError(
            f"VO2, VCO2 or RER has no reading within {_FURTHEST_S} s of {grid[lost[0]]:.0f} s, during exercise."
        )

    def mean(signal: Array, rows: Array) -> float | None:
        return None if len(rows) == 0 or np.isnan(signal[rows]).any() else float(signal[rows].mean())

    notes = [about_rest, about_end]
    under = working[rer[working] <= 1]
    if rer[working[-1]] <= 1:
        r1 = under[:0]
        notes.append("Exercise ended with RER at or below 1.00, so there is no R1. Its last point is not a substitute.")
    elif len(under) == 0:
        r1 = resting
        notes.append("RER was above 1.00 throughout exercise, so the resting values stand for R1, as in the paper.")
    else:
        r1 = under[-1:]
    if (mean(vo2, resting) or 0) > _HIGH_FOR_REST:
        notes.append("VO2 is high for rest. The recording may begin during a warm-up.")
    if trace.skipped:
        notes.append(f"Rows left out for want of a readable time or VO2: {trace.skipped}.")
    if trace.impossible:
        counts = ", ".join(f"{count} of {label}" for label, count in trace.impossible.items())
        notes.append(f"Impossible readings left out: {counts}.")
    if trace.weight:
        notes.append(f"Weight {trace.weight:.1f} kg.")
    if "vo2" not in trace.columns and trace.vco2 is not None:
        notes.append("VO2 is per kg and VCO2 is not, so RER is right only if the device used that same weight.")
    peak = working[vo2[working].argmax()]
    measurements = {
        "vo2_rest": mean(vo2, resting),
        "vo2_r1": mean(vo2, r1),
        "peak_vo2": float(vo2[peak]),
        "peak_rer": float(rer[working[-_FINAL_POINTS:]].max()),
        "hr_rest": mean(heart_rate, resting),
        "hr_r1": mean(heart_rate, r1),
        "load_r1": mean(load, r1),
    }
    r1_at = float(grid[r1[-1]]) if len(r1) else None
    return ExerciseTest(
        grid, vo2, rer, rest_end, end, r1_at, float(grid[peak]), measurements, tuple(filter(None, notes)), trace.weight
    )


def invented_export() -> bytes:
    """A made-up ramp test that stops just past RER 1.00, with two minutes of rest and one of recovery."""
    random = np.random.default_rng(0)
    seconds = np.cumsum(random.uniform(2, 3.6, 205))
    vo2 = 78 * np.interp(seconds, (0, 120, 510, 580), (3.4, 3.4, 10.2, 6.5)) * random.normal(1, 0.06, len(seconds))
    rer = np.interp(seconds, (0, 120, 300, 420, 510, 580), (0.83, 0.83, 0.9, 1.0, 1.05, 1.25)) + random.normal(
        0, 0.015, len(seconds)
    )
    columns = {
        "Time (s)": seconds.round(1),
        "VO2 (mL/min)": vo2.round(),
        "VCO2 (mL/min)": (vo2 * rer).round(),
        "HR (bpm)": np.interp(seconds, (0, 120, 510, 580), (74, 74, 108, 95)).round(),
        "Load (W)": np.where((seconds > 120) & (seconds <= 510), 10 + (seconds - 120) / 8, 0).round(),
        "Weight (kg)": 78,
    }
    return pd.DataFrame(columns).to_csv(index=False).encode()
