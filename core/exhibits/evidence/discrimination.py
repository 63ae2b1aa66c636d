"""Exhibits on ranking: ROC and precision-recall curves, paired comparisons and subgroups."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ...evidence.evaluation import Evidence
from ...stats.calibration import calibration_intercept, calibration_slope
from ...stats.discrimination import Difference, auc, auc_difference, precision_recall_curve, roc_curve
from ...stats.intervals import Estimate, wilson
from ...stats.thresholds import Confusion
from ..exhibit import (
    CHOSEN,
    DASHES,
    OTHER_MODELS,
    REFERENCE,
    Axis,
    Chart,
    Exhibit,
    Line,
    Mark,
    Points,
    diagonal,
    exhibit,
    line_styles,
    table_of,
    thinned,
    upright,
)
from ..wording import decimal, listed, p_text, percent, threshold_text, with_interval

FEW_EVENTS = 30
_ROC_AXES = (Axis("1 − specificity", (0, 1), percent=True), Axis("Sensitivity", (0, 1.01), percent=True))
_SYMBOLS = ("circle", "square", "diamond", "triangle-up")


def roc(evidence: Evidence, thresholds: Mapping[str, float]) -> Exhibit:
    marks: list[Mark] = [diagonal()]
    partial = []
    for key, style in line_styles(evidence).items():
        track = evidence.tracks[key]
        has = ~np.isnan(track.risk)
        truth, risk = evidence.truth[has], track.risk[has]
        if not has.all():
            partial.append(f"{track.label} to {has.sum():,} ({decimal(auc(truth, evidence.risk[has]).value, 3)})")
        marks.append(
            Line(
                f"{track.label} {decimal(auc(truth, risk).value, 3)}{'' if has.all() else '*'}",
                *thinned(*roc_curve(truth, risk)),
                **style,
            )
        )
    for number, (name, threshold) in enumerate(thresholds.items()):
        counts = Confusion.at(evidence.truth, evidence.risk, [threshold])
        marks.append(
            Points(
                f"{name} {threshold_text(threshold)}",
                1 - counts.specificity,
                counts.sensitivity,
                size=12,
                symbol=_SYMBOLS[number % 4],
            )
        )
    return exhibit(
        evidence,
        "roc",
        f"{evidence.track.label} has an AUC of {with_interval(auc(evidence.truth, evidence.risk), 3)}",
        "The AUC is the chance that a case gets a higher prediction than a non-case; the interval is DeLong's."
        + (f" *Applies to fewer people (with the model's AUC on them): {listed(partial)}." if partial else ""),
        table_of(marks, "false_positive_rate", "sensitivity"),
        Chart(marks, *_ROC_AXES),
    )


def roc_by_role(roles: Mapping[str, Evidence]) -> Exhibit:
    """The first is the held-out data."""
    areas = {name: auc(evidence.truth, evidence.risk) for name, evidence in roles.items()}
    marks: list[Mark] = [diagonal()]
    for number, (name, evidence) in enumerate(roles.items()):
        label = f"{name} {decimal(areas[name].value, 3)} (n = {len(evidence.truth):,})"
        marks.append(
            Line(
                label,
                *thinned(*roc_curve(evidence.truth, evidence.risk)),
                CHOSEN,
                DASHES[number],
                3 if number == 0 else 1.4,
            )
        )
    held_out, *_, fitted = areas.values()
    return exhibit(
        next(iter(roles.values())),
        "training-and-test",
        f"The AUC is {decimal(fitted.value, 3)} on the training rows and {decimal(held_out.value, 3)} on held-out rows",
        "A wide gap shows overfitting. Out-of-fold predictions are slightly optimistic, because the same folds chose "
        "the settings.",
        pd.DataFrame([{"rows": name, **area._asdict()} for name, area in areas.items()]),
        Chart(marks, *_ROC_AXES),
    )


def precision_recall(evidence: Evidence) -> Exhibit:
    rate, styles = float(evidence.truth.mean()), line_styles(evidence)
    curves = {
        key: precision_recall_curve(evidence.truth, evidence.tracks[key].risk)
        for key in styles
        if not np.isnan(evidence.tracks[key].risk).any()
    }
    marks = [
        Line(f"{evidence.tracks[key].label} {decimal(area)}", *thinned(x, y), **styles[key])
        for key, (x, y, area) in curves.items()
    ]
    return exhibit(
        evidence,
        "precision-recall",
        f"Average PPV is {percent(curves[evidence.model][2])}, against an event rate of {percent(rate, 1)}",
        "PPV (precision) at each sensitivity (recall). The dotted line is what flagging at random gives.",
        table_of(marks, "sensitivity", "ppv"),
        Chart(
            [Line("", (0, 1), (rate, rate), REFERENCE, "dot", 1), *marks],
            Axis("Sensitivity", (0, 1), True),
            Axis("PPV", (0, 1.01), True),
        ),
    )


def interval_chart(
    rows: Sequence[str], estimates: Sequence[Estimate], axis: Axis, reference: float | None = None, colour: str = CHOSEN
) -> Chart:
    value, low, high = np.array(estimates, dtype=float).reshape(-1, 3).T
    guide = [] if reference is None else [upright(reference, len(rows))]
    return Chart([*guide, Points("", value, np.arange(len(rows)), colour, 9, x_interval=(low, high))], axis, rows=rows)


def _paired(evidence: Evidence, first: str, second: str) -> tuple[dict[str, str], Difference]:
    a, b = evidence.tracks[first].risk, evidence.tracks[second].risk
    both = ~np.isnan(a + b)
    truth, a, b = evidence.truth[both], a[both], b[both]
    difference = auc_difference(truth, a, b)
    return {
        "n (events)": f"{both.sum():,} ({truth.sum():,})",
        "Its AUC": with_interval(auc(truth, a), 3),
        f"{evidence.tracks[second].label}, same people": decimal(auc(truth, b).value, 3),
        "Difference": with_interval(difference.estimate, 3, signed=True),
        "p": p_text(difference.p),
    }, difference


def paired_comparisons(evidence: Evidence, against: str | None = None, drawn: bool = False) -> Exhibit | None:
    """Every other model and comparator against one, which by default is the chosen model."""
    against = against or evidence.model
    pairs = {evidence.tracks[key].label: _paired(evidence, key, against) for key in evidence.tracks if key != against}
    if not pairs:
        return None
    name = evidence.tracks[against].label
    better = [label for label, (_, difference) in pairs.items() if difference.estimate.low > 0]
    worse = [label for label, (_, difference) in pairs.items() if difference.estimate.high < 0]
    title = (
        f"{listed(better)} {'rank' if len(better) > 1 else 'ranks'} patients better than {name}"
        if better
        else f"Nothing here clearly ranks patients better than {name}"
    )
    estimates = [difference.estimate for _, difference in pairs.values()]
    return exhibit(
        evidence,
        f"{'differences' if drawn else 'paired'}-{against}",
        title,
        (f"Clearly worse: {listed(worse)}. " if worse else "")
        + "Paired DeLong tests, each on the people who have both predictions, with 95% intervals and no correction "
        "for multiple comparisons.",
        pd.DataFrame({"Model or score": label, **row} for label, (row, _) in pairs.items()),
        interval_chart(list(pairs), estimates, Axis(f"AUC less that of {name}"), 0, OTHER_MODELS[0]) if drawn else None,
    )


def subgroups(evidence: Evidence, threshold: float) -> Exhibit | None:
    rows = []
    for label, levels in evidence.subgroups.items():
        for level, among in levels.items():
            truth, risk = evidence.truth[among], evidence.risk[among]
            few, counts = min(truth.sum(), (~truth).sum()) < FEW_EVENTS, Confusion.at(truth, risk, threshold)
            rows.append(
                {
                    "Subgroup": f"{label}: {level}",
                    "n (events)": f"{among.sum():,} ({truth.sum():,})",
                    "AUC": with_interval(auc(truth, risk)),
                    "Slope": decimal(calibration_slope(truth, risk).value),
                    "Intercept": decimal(calibration_intercept(truth, risk).value),
                    "Sensitivity": percent(counts.sensitivity),
                    "Specificity": percent(counts.specificity),
                    "Warning": "too few to judge" if few else "",
                }
            )
    if not rows:
        return None
    enough = sum(not row["Warning"] for row in rows)
    caption = (
        f"The same predictions, sliced, at a threshold of {threshold_text(threshold)}. A subgroup is marked with "
        f"under {FEW_EVENTS} events or non-events."
    )
    return exhibit(
        evidence,
        "subgroups",
        f"{enough} of {len(rows)} subgroups are large enough to judge",
        caption,
        pd.DataFrame(rows),
    )


def event_rates(evidence: Evidence) -> Exhibit | None:
    counts = {
        f"{label}: {level}": (evidence.truth[among].sum(), among.sum())
        for label, levels in evidence.subgroups.items()
        for level, among in levels.items()
    }
    if not counts:
        return None
    rates = [Estimate(*map(float, wilson(*pair))) for pair in counts.values()]
    values = [rate.value for rate in rates]
    return exhibit(
        evidence,
        "event-rates",
        f"The event rate runs from {percent(min(values), 1)} to {percent(max(values), 1)} across subgroups",
        f"Observed rate of {evidence.outcome}, with Wilson intervals.",
        pd.DataFrame(
            {"subgroup": name, "events": pair[0], "n": pair[1], **rate._asdict()}
            for (name, pair), rate in zip(counts.items(), rates, strict=True)
        ),
        interval_chart(
            [f"{name} ({events}/{n})" for name, (events, n) in counts.items()],
            rates,
            Axis("Observed rate", percent=True),
        ),
    )
