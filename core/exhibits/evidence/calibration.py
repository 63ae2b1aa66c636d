"""Exhibits on whether the numbers can be read as risks."""

import numpy as np
import pandas as pd

from ...evidence.evaluation import Evidence
from ...stats.calibration import (
    brier,
    calibration_intercept,
    calibration_slope,
    grouped_calibration,
    no_skill_brier,
    smooth_calibration,
)
from ...stats.discrimination import auc
from ..exhibit import OTHER_MODELS, Axis, Chart, Exhibit, Line, Mark, Points, diagonal, exhibit, line_styles, table_of
from ..wording import decimal, percent, with_interval


def _chart(marks: list[Mark]) -> Chart:
    drawn = [mark for mark in marks if isinstance(mark, Line | Points)]
    top = min(1.0, 1.15 * float(np.nanmax([0.02, *(np.fmax.reduce(np.r_[mark.x, mark.y]) for mark in drawn)])))
    return Chart([diagonal(top), *marks], Axis("Predicted", (0, top), True), Axis("Observed", (0, top), True))


def _with_band(evidence: Evidence, name: str) -> list[Mark]:
    curve, groups = (
        smooth_calibration(evidence.truth, evidence.risk),
        grouped_calibration(evidence.truth, evidence.risk),
    )
    return [
        Line(name, curve.predicted, curve.observed, width=3, band=(curve.low, curve.high)),
        Points("Tenths of patients", groups.predicted, groups.observed, size=7, y_interval=(groups.low, groups.high)),
    ]


def calibration(evidence: Evidence) -> Exhibit:
    slope, intercept = (
        calibration_slope(evidence.truth, evidence.risk),
        calibration_intercept(evidence.truth, evidence.risk),
    )
    marks = _with_band(evidence, evidence.track.label)
    return exhibit(
        evidence,
        "calibration",
        f"It predicts {percent(evidence.risk.mean(), 1)} on average and {percent(evidence.truth.mean(), 1)} is "
        f"observed; the calibration slope is {decimal(slope.value)}",
        f"Slope {with_interval(slope)}, ideally 1: below 1, predictions are too extreme. Intercept "
        f"{with_interval(intercept)}, ideally 0: "
        "below 0, they are too high. The curve is a spline with a 95% band; perfect calibration is the dotted line.",
        table_of(marks, "predicted", "observed"),
        _chart(marks),
    )


def before_recalibration(evidence: Evidence, balance: str) -> Exhibit | None:
    truth, raw = evidence.truth, evidence.track.raw
    if raw is None:
        return None
    curve = smooth_calibration(truth, raw)
    marks = [
        Line(
            "Before recalibration",
            curve.predicted,
            curve.observed,
            OTHER_MODELS[0],
            "dash",
            2.5,
            (curve.low, curve.high),
        ),
        _with_band(evidence, "After recalibration")[0],
    ]
    figures = (
        f"{name}: slope {decimal(calibration_slope(truth, risk).value)}, intercept "
        f"{decimal(calibration_intercept(truth, risk).value)}, Brier {decimal(brier(truth, risk), 3)}."
        for name, risk in (("Before", raw), ("After", evidence.risk))
    )
    return exhibit(
        evidence,
        "recalibration",
        f"{f'With {balance} alone' if balance else 'Before recalibration'}, {evidence.track.label} predicts "
        f"{percent(raw.mean(), 1)} where {percent(truth.mean(), 1)} is observed",
        f"{' '.join(figures)} Giving everyone the event rate scores a Brier of {decimal(no_skill_brier(truth), 3)}; "
        "lower is better." + ("" if balance else " This study does not rebalance its classes."),
        table_of(marks, "predicted", "observed"),
        _chart(marks),
    )


def every_calibration(evidence: Evidence) -> Exhibit | None:
    if len(evidence.models) < 2:
        return None
    marks: list[Mark] = [
        Line(evidence.tracks[key].label, *smooth_calibration(evidence.truth, evidence.tracks[key].risk)[:2], **style)
        for key, style in line_styles(evidence).items()
        if key in evidence.models
    ]
    slopes = [calibration_slope(evidence.truth, track.risk).value for track in evidence.models.values()]
    title = (
        f"Across the models, calibration slopes run from {decimal(np.fmin.reduce(slopes))} to "
        f"{decimal(np.fmax.reduce(slopes))}"
    )
    return exhibit(
        evidence,
        "calibration-all",
        title,
        "Each model's smoothed calibration curve.",
        table_of(marks, "predicted", "observed"),
        _chart(marks),
    )


def model_summary(evidence: Evidence) -> Exhibit:
    truth = evidence.truth
    rows = [
        {
            "Model": track.label,
            "AUC": with_interval(auc(truth, track.risk), 3),
            "Calibration slope": with_interval(calibration_slope(truth, track.risk)),
            "Calibration intercept": with_interval(calibration_intercept(truth, track.risk)),
            "Brier": decimal(brier(truth, track.risk), 4),
        }
        for track in evidence.tracks.values()
        if not track.ranks_only and not np.isnan(track.risk).any()
    ]
    title = (
        f"{evidence.track.label} has a Brier score of {decimal(brier(truth, evidence.risk), 4)}, against "
        f"{decimal(no_skill_brier(truth), 4)} with no model"
    )
    caption = (
        "Brier is the mean squared error of the probabilities: lower is better. Established scores predict other "
        "outcomes, so only their ranking is compared."
    )
    return exhibit(evidence, "models", title, caption, pd.DataFrame(rows))
