"""Exhibits that look beyond one model on one split."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...clinical.catalog import CATALOG
from ...evidence.evaluation import Evidence, evidence_of, roles_of
from ...scoring.calculator import Calculator
from ...stats.discrimination import auc, auc_difference
from ...stats.intervals import Estimate
from ..exhibit import REFERENCE, Axis, Chart, Exhibit, Mark, Points, exhibit
from ..wording import decimal, p_text, percent, with_interval
from .decisions import METRIC_NAMES
from .discrimination import interval_chart, paired_comparisons
from .levels import CONVENTIONS, shown_metrics

PLAIN_MODEL = "logistic"


def against_logistic(calculator: Calculator) -> Exhibit | None:
    """On everyone if the study cross-validated its whole pipeline, since that is the more precise."""
    role = "nested" if "nested" in roles_of(calculator) else "test"
    evidence = evidence_of(calculator, role)
    return paired_comparisons(evidence, PLAIN_MODEL, drawn=True) if PLAIN_MODEL in evidence.tracks else None


def repeated_splits(calculator: Calculator, metric: str = "auc") -> list[Exhibit]:
    table = calculator.bundle.table("repeats", calculator.arm)
    if table.empty:
        return []
    manifest, parts = calculator.bundle.manifest, dict(list(table.groupby("model", sort=False, observed=True)))
    rows = [calculator.record.models[key].label for key in parts]

    def spread(part: pd.DataFrame, name: str) -> Estimate:
        return Estimate(part[name].mean(), *part[name].quantile([0.025, 0.975]))

    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(table))
    means = interval_chart(rows, [spread(part, metric) for part in parts.values()], Axis(METRIC_NAMES[metric]))
    dots: Mark = Points("", table[metric], table["model"].astype(str).map(list(parts).index) + jitter, REFERENCE, 5)
    splits, own = table["split"].nunique(), spread(parts[calculator.model], metric)
    source = (
        f"{calculator.setting.label}, {splits} splits: n = {sum(manifest.level_counts):,}, "
        f"{manifest.level_counts[1]:,} events"
    )
    caption = (
        "Each split repeats preprocessing, tuning and the Youden threshold on its own training rows. Mean and middle "
        "95% of splits; splits overlap, so this is not a confidence interval."
    )
    summary = pd.DataFrame(
        {"Model": label}
        | {
            shown: with_interval(spread(part, name), 3 if name in ("auc", "brier") else 2)
            for name, shown in METRIC_NAMES.items()
        }
        for label, part in zip(rows, parts.values(), strict=True)
    )
    title = f"Over {splits} splits, the {METRIC_NAMES[metric]} of {calculator.label} averages {with_interval(own, 3)}"
    about = exhibit(evidence_of(calculator), "repeats-table", f"Every metric over {splits} splits", caption, summary)
    chart = Chart([dots, *means.marks], means.x, rows=rows)
    return [
        replace(about, key="repeats", title=title, source=source, table=table, chart=chart),
        replace(about, source=source),
    ]


def odds_ratios(calculator: Calculator) -> Exhibit | None:
    table = calculator.bundle.table("odds", calculator.arm)
    if table.empty:
        return None
    table = table[table["model"] == calculator.model]

    def label(term: str, analysis: str) -> str:
        if term == "flagged":
            return f"High risk, {analysis}"
        return CATALOG[term].label + (f": {CATALOG[term].levels[-1]}" if CATALOG[term].levels else ", per SD")

    estimates = [Estimate(row.ratio, row.low, row.high) for row in table.itertuples()]
    return exhibit(
        evidence_of(calculator),
        "odds-ratios",
        f"High-risk people have {with_interval(estimates[0], 1)} times the odds; adjusted, "
        f"{with_interval(estimates[1], 1)}",
        "High risk is at or above the Youden threshold fixed on training data. Adjusted for the top five drivers, "
        "which the flag is itself made from. Wald intervals on the log scale.",
        table,
        interval_chart(
            [label(row.term, row.analysis) for row in table.itertuples()], estimates, Axis("Odds ratio", log=True), 1
        ),
    )


def ablation(calculator: Calculator) -> Exhibit | None:
    table = calculator.bundle.table("ablation", calculator.arm)
    if table.empty:
        return None
    rest = table["accuracy"].iloc[1:]
    title = (
        f"The full stack is right for {percent(table['accuracy'].iloc[0], 1)}; without one member, for "
        f"{percent(rest.min(), 1)} to {percent(rest.max(), 1)}"
    )
    return exhibit(
        evidence_of(calculator),
        "ablation",
        title,
        CONVENTIONS,
        pd.DataFrame({"Members": row["members"]} | shown_metrics(row) for _, row in table.iterrows()),
    )


def _alike(calculator: Calculator) -> list[Calculator]:
    """The same model in each arm that has the same people and outcome."""
    own = calculator.record
    return [
        replace(calculator, arm=key, shift=None)
        for key, record in calculator.bundle.manifest.arms.items()
        if (record.levels, record.within) == (own.levels, own.within) and calculator.model in record.models
    ]


def predictor_sets(calculator: Calculator) -> Exhibit | None:
    first, *others = _alike(calculator)
    if not others:
        return None
    role = "nested" if all("nested" in roles_of(one) for one in (first, *others)) else "test"
    levels, rows, estimates, table = calculator.record.levels, [], [], []
    for cut in range(1, len(levels)):
        reference: Evidence = evidence_of(replace(first, cut=cut), role)
        for one in (first, *others):
            evidence = evidence_of(replace(one, cut=cut), role)
            difference = auc_difference(evidence.truth, evidence.risk, reference.risk)
            rows.append(one.record.label + (f": {levels[cut]} or worse" if len(levels) > 2 else ""))
            estimates.append(auc(evidence.truth, evidence.risk))
            table.append(
                {
                    "Predictors": rows[-1],
                    "AUC": with_interval(estimates[-1], 3),
                    "Difference": with_interval(difference.estimate, 3, signed=True),
                    "p": p_text(difference.p),
                }
            )
    main = (calculator.cut - 1) * (len(others) + 1)
    gaps = "; ".join(
        f"{row['Predictors']} {row['Difference']}" for number, row in enumerate(table) if number % (len(others) + 1)
    )
    return exhibit(
        evidence_of(first, role),
        "predictor-sets",
        f'The AUC is {decimal(estimates[main].value, 3)} for "{first.record.label}" and '
        f'{decimal(estimates[main + 1].value, 3)} for "{others[0].record.label}"',
        f'{calculator.label} on the same people. Paired differences from "{first.record.label}": {gaps}.',
        pd.DataFrame(table),
        interval_chart(rows, estimates, Axis("AUC")),
    )
