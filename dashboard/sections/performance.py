"""The Performance tab."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

import streamlit as st

from riskdesk.core.evidence.evaluation import ROLES, Evidence, evidence_of, roles_of
from riskdesk.core.exhibits.evidence import calibration, decisions, discrimination, levels, robustness
from riskdesk.core.exhibits.exhibit import Exhibit
from riskdesk.core.exhibits.wording import threshold_text
from riskdesk.core.scoring.calculator import Calculator
from riskdesk.core.scoring.case import Threshold
from riskdesk.core.scoring.in_use import original_threshold
from riskdesk.core.stats.discrimination import has_both
from riskdesk.dashboard.sections.exhibits import show_all
from riskdesk.dashboard.visit import current
from riskdesk.dashboard.widgets import pick, pick_view, say

View = Callable[[Evidence], Iterable[Exhibit | None]]


def _each_model(evidence: Evidence, threshold: Threshold, value: float, calculator: Calculator | None) -> Exhibit:
    if calculator and threshold.value is None:
        own = {key: threshold.for_model(replace(calculator, model=key, shift=None)) for key in evidence.models}
        return decisions.bootstrap_table(
            evidence, own, "Each model's threshold was fixed on its own training predictions."
        )
    return decisions.bootstrap_table(evidence, dict.fromkeys(evidence.models, value), "One threshold for every model.")


def shared_views(threshold: Threshold, value: float, calculator: Calculator | None = None) -> dict[str, View]:
    """What any set of predictions can show."""
    balance = calculator.bundle.manifest.balance if calculator else ""

    def marked(evidence: Evidence) -> dict[str, float]:
        by_rule = {rule.label: evidence.threshold_by(rule) for rule in evidence.rules[:2]} if evidence.fixed else {}
        return by_rule if value in by_rule.values() else {"Threshold": value} | by_rule

    return {
        "Ranking": lambda e: (
            discrimination.roc(e, marked(e)),
            discrimination.precision_recall(e),
            discrimination.paired_comparisons(e),
        ),
        "Calibration": lambda e: (
            calibration.calibration(e),
            calibration.before_recalibration(e, balance),
            calibration.model_summary(e),
            calibration.every_calibration(e),
        ),
        "Decisions": lambda e: (
            decisions.decision_curve(e, value, threshold.prevalence),
            decisions.distribution(e, value),
            decisions.trade_off(e, value),
            decisions.risk_scatter(e, value),
        ),
        "All metrics": lambda e: (_each_model(e, threshold, value, calculator),),
        "Subgroups": lambda e: (discrimination.subgroups(e, value), discrimination.event_rates(e)),
    }


def _sliced(evidence: Evidence, key: str) -> Evidence:
    parts = {
        f"{label}: {level}": rows
        for label, found in evidence.subgroups.items()
        for level, rows in found.items()
        if has_both(evidence.truth[rows])
    }
    among = pick("People", {name: name for name in ("Everyone", *parts)}, key, width=215) if parts else "Everyone"
    return evidence.take(parts[among], among) if among in parts else evidence


def performance_views(
    evidence_for: Callable[[], Evidence],
    views: Mapping[str, View],
    whole: Mapping[str, Callable[[], Iterable[Exhibit | None]]] | None = None,
) -> None:
    """`views` follow the choice of rows and people; `whole` are about the study as a whole."""
    names, controls = [*views, *(whole or ())], st.container(horizontal=True, vertical_alignment="bottom")
    key = "performance-view" if whole else "own-performance-view"
    with controls:
        name = pick_view(names, key)
    if whole and name in whole:
        show_all(whole[name]())
        return
    with controls:
        evidence = _sliced(evidence_for(), f"{key}-people-{current().study}")
    if min(evidence.truth.sum(), (~evidence.truth).sum()) < discrimination.FEW_EVENTS:
        say(
            f"There are under {discrimination.FEW_EVENTS} events or non-events here, so every figure is imprecise.",
            "warning",
        )
    exhibits = list(filter(None, views[name if name in views else names[0]](evidence)))
    show_all(exhibits)
    if not exhibits:
        say("These predictions have nothing to show here.")


def _robustness(calculator: Calculator) -> Iterable[Exhibit | None]:
    yield discrimination.roc_by_role(
        {ROLES[role]: evidence_of(calculator, role) for role in ("test", "folds", "training")}
    )
    yield robustness.against_logistic(calculator)
    yield robustness.predictor_sets(calculator)
    yield robustness.odds_ratios(calculator)
    yield from robustness.repeated_splits(calculator)
    yield robustness.ablation(calculator)


@st.fragment
def performance_tab(calculator: Calculator, threshold: Threshold) -> None:
    names = calculator.record.levels
    in_use = threshold.for_model(calculator)
    original = original_threshold(calculator, in_use)
    if calculator.shift:
        say(
            f"These figures are for the original model. Its {threshold_text(original)} flags the same people as "
            f"{threshold_text(in_use)} after your recalibration."
        )
    views = shared_views(threshold, original, calculator)
    roles = {role: ROLES[role] for role in roles_of(calculator)}
    if len(calculator.study.levels) > 2:
        views["Levels"] = lambda e: (
            levels.level_metrics(e),
            levels.confusion(e, names),
            levels.every_confusion(e, names),
        )
    performance_views(
        lambda: evidence_of(calculator, pick("Rows", roles, f"rows-{calculator.study.key}", width=215)),
        views,
        {"Robustness": lambda: _robustness(calculator)},
    )
