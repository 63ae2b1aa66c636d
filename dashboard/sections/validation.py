"""The explorers, on predictions for a visitor's own patients."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from riskdesk.core.evidence.validation import Validation
from riskdesk.core.intake.counting import repeated_identifier
from riskdesk.core.intake.outcomes import could_be_grades, is_obvious, outcome_values
from riskdesk.core.intake.table import Table
from riskdesk.core.scoring.case import Threshold
from riskdesk.core.stats.discrimination import has_both
from riskdesk.dashboard.sections.performance import performance_views, shared_views
from riskdesk.dashboard.sections.threshold import threshold_tab
from riskdesk.dashboard.sections.uploads import Upload
from riskdesk.dashboard.visit import current
from riskdesk.dashboard.widgets import plain_markdown, say, select, tick

Tabs = Mapping[str, Callable[[], None]]


def _set_outcome(choices: dict[str, Any], name: str | None) -> None:
    choices |= {"outcome": name, "event": None}


def choose_outcome(upload: Upload, table: Table, label: str, cut: int = 1) -> tuple[str | None, str | None]:
    """The outcome's column, and which value is the event where that has to be asked."""
    about = upload.about_sheet
    outcome = about.get("outcome") if about.get("outcome") in table.names else None
    columns = {None: "none"} | {name: name for name in table.names}
    select(label, columns, outcome, partial(_set_outcome, about), f"outcome-{upload.identity}", width=280)
    found = outcome_values(table, outcome) if outcome else []
    if not ((len(found) == 2 and not is_obvious(found)) or could_be_grades(found, cut)):
        return outcome, None
    event, store = about.get("event") if about.get("event") in found else None, partial(about.__setitem__, "event")
    key = f"event-{upload.identity}-{outcome}"
    tick("Which value is the event?", {value: plain_markdown(value) for value in found}, event, store, key)
    return outcome, event


def choose_identifier(upload: Upload, table: Table) -> str | None:
    about = upload.about_sheet
    suspect = current().keep("repeated", upload.identity, lambda: repeated_identifier(table))
    chosen = about.get("id") if about.get("id") in ("", *table.names) else None
    names = {None: "choose" if suspect else "not needed", "": "none: each row is another patient"}
    store, key = partial(about.__setitem__, "id"), f"id-{upload.identity}"
    select("Patient identifier", names | {name: name for name in table.names}, chosen, store, key, width=260)
    return chosen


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
