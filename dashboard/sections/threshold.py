"""The Threshold tab."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from riskdesk.core.data.cells import parse_number
from riskdesk.core.errors import InputError
from riskdesk.core.reports import decisions
from riskdesk.core.reports.explorer import download_table, explorer_data
from riskdesk.core.reports.wording import threshold_text
from riskdesk.core.serving.case import Threshold, parse_percent
from riskdesk.core.serving.evidence import Evidence
from riskdesk.core.stats.thresholds import GRID, harm_benefit_threshold
from riskdesk.dashboard.components import mount
from riskdesk.dashboard.sections.exhibits import show
from riskdesk.dashboard.visit import current
from riskdesk.dashboard.widgets import bound, errors_shown, say, select

_BY_HAND = "by hand"


def _set(threshold: Threshold, parse: Callable[[str], float], text: str) -> None:
    try:
        threshold.value = parse(text)
    except InputError as error:
        st.session_state["threshold-error"] = f"{error} The threshold is unchanged."


def _from_ratio(text: str) -> float:
    ratio = parse_number(text.strip())
    if ratio <= 0:
        raise InputError("The number of false alarms must be above 0.")
    return round(harm_benefit_threshold(ratio), 5)


def _use_rule(threshold: Threshold, rule: str) -> None:
    if rule != _BY_HAND:
        threshold.value, threshold.rule = None, rule


def threshold_box(threshold: Threshold, value: float, **options: Any) -> None:
    typed = partial(_set, threshold, partial(parse_percent, name="The threshold"))
    bound(st.text_input, "Threshold, %", threshold_text(value).removesuffix("%"), typed, width=110, **options)


def threshold_error() -> None:
    if error := st.session_state.pop("threshold-error", None):
        say(error, "error")


def _controls(evidence: Evidence, threshold: Threshold) -> str:
    rules = {rule.key: rule.label for rule in evidence.rules}
    in_use = (
        _BY_HAND if threshold.value is not None else threshold.rule if threshold.rule in rules else next(iter(rules))
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        threshold_box(threshold, threshold.on(evidence))
        label = "Rule, fixed on training data" if evidence.fixed else "Rule, on these same rows"
        select(
            label,
            rules | ({_BY_HAND: "Set by hand"} if in_use == _BY_HAND else {}),
            in_use,
            partial(_use_rule, threshold),
            "rule",
            width=240,
        )
        ratio_help = "The harm-to-benefit ratio. If finding one case is worth 9 false alarms, the threshold is 10%."
        bound(
            st.text_input,
            "False alarms worth one case",
            "",
            partial(_set, threshold, _from_ratio),
            width=215,
            help=ratio_help,
        )
        return (
            st.text_input(
                "Local prevalence, %", key=f"prevalence-{current().study}", width=160, persist_state="session"
            )
            or ""
        )


@st.fragment
def threshold_tab(evidence: Evidence, threshold: Threshold, projector: bool = False) -> None:
    typed, prevalence = _controls(evidence, threshold), None
    threshold_error()
    with errors_shown():
        prevalence = parse_percent(typed, "Local prevalence") if typed.strip() else None
    value = threshold.on(evidence)
    mount(
        "threshold",
        "threshold",
        explorer_data(evidence, value, prevalence),
        lambda change: setattr(threshold, "value", float(GRID[change["step"]])),
    )
    if not projector:
        from riskdesk.core.data.spreadsheet import csv_bytes

        st.download_button(
            "Download every threshold",
            lambda: csv_bytes(download_table(evidence, prevalence)),
            "every-threshold.csv",
            on_click="ignore",
            type="tertiary",
        )
        show(decisions.threshold_table(evidence))
