"""The explorers, on predictions for a visitor's own patients."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from riskdesk.core.evidence.validation import Validation
from riskdesk.core.intake.outcomes import could_be_grades, is_obvious, outcome_values
from riskdesk.core.intake.table import Table
from riskdesk.core.scoring.case import Threshold
from riskdesk.core.stats.discrimination import has_both
from riskdesk.dashboard.sections.performance import performance_views, shared_views
from riskdesk.dashboard.sections.threshold import threshold_tab
from riskdesk.dashboard.sections.uploads import Upload
from riskdesk.dashboard.widgets import say, select

Tabs = Mapping[str, Callable[[], None]]


def _set_outcome(choices: dict[str, Any], name: str | None) -> None:
    choices |= {"outcome": name, "event": None}


def choose_outcome(upload: Upload, table: Table, label: str, cut: int = 1) -> tuple[str | None, str | None]:
    """The outcome's column, and which value is the event where that has to be asked."""
    outcome = upload.choices.get("outcome") if upload.choices.get("outcome") in table.names else None
    select(
        label,
        {None: "none"} | {name: name for name in table.names},
        outcome,
        partial(_set_outcome, upload.choices),
        width=280,
    )
    found = outcome_values(table, outcome) if outcome else []
    if (len(found) == 2 and not is_obvious(found)) or could_be_grades(found, cut):
        events = {None: "choose"} | {value: value for value in found}
        select(
            "Which value is the event?",
            events,
            upload.choices.get("event"),
            partial(upload.choices.__setitem__, "event"),
            width=220,
        )
    return outcome, upload.choices.get("event")


def usable(validation: Validation) -> bool:
    for warning in validation.warnings:
        say(warning, "warning")
    if not has_both(validation.evaluation.truth):
        say("Every usable row has the same outcome, so performance cannot be measured.", "error")
    return has_both(validation.evaluation.truth)


@st.fragment
def _performance(validation: Validation, threshold: Threshold) -> None:
    performance_views(lambda: validation.evaluation, shared_views(threshold, threshold.on(validation.evaluation)))


def explorer_tabs(validation: Validation, threshold: Threshold) -> Tabs:
    return {
        "Threshold": lambda: threshold_tab(validation.evaluation, threshold),
        "Performance": lambda: _performance(validation, threshold),
    }
