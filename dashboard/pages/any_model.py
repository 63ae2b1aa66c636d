"""The explorers for predictions from anywhere, or for a published sensitivity and specificity."""

from dataclasses import replace

import streamlit as st

from riskdesk.core.evidence.validation import USUAL_THRESHOLD, of_predictions
from riskdesk.core.exhibits.wording import PURPOSE
from riskdesk.core.intake.outcomes import read_predictions
from riskdesk.core.render.explorer import published_html
from riskdesk.core.render.markup import tag
from riskdesk.core.scoring.case import Threshold, parse_percent
from riskdesk.dashboard.frame import frame, heading
from riskdesk.dashboard.sections.uploads import upload_box
from riskdesk.dashboard.sections.validation import choose_outcome, explorer_tabs, usable
from riskdesk.dashboard.visit import current
from riskdesk.dashboard.widgets import caption, errors_shown, open_tab, pick, say

SLOT = "predictions"
_READINGS = {100: "Proportions: 0.80 is 80%", 1: "Percentages: 0.80 is 0.8%"}
_SCALES = {"file": "as the file says", "share": "from 0 to 1", "percent": "from 0 to 100"}


def from_predictions() -> None:
    upload = upload_box(SLOT, "One row for each person, with the outcome and one or more predicted risks")
    if upload is None:
        return
    table = upload.table(SLOT, lambda header: False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        outcome, event = choose_outcome(upload, table, "Outcome column")
        risks = st.multiselect(
            "Risk columns", table.names, key=f"risks-{upload.number}", width=380, persist_state="session"
        )
        percent = pick("Risks run", _SCALES, f"percent-{upload.number}", width=200)
        named = {name: name for name in risks}
        focus = pick("In focus", named, f"focus-{upload.number}", width=200) if len(risks) > 1 else None
    if not (outcome and risks):
        caption("Choose the outcome and at least one column of risks.")
        return
    inputs = (upload.identity, outcome, tuple(risks), event, percent)
    result = current().keep(
        "predictions",
        inputs,
        lambda: of_predictions(
            *read_predictions(table, outcome, risks, event, None if percent == "file" else percent == "percent"),
            outcome,
        ),
    )
    if usable(result):
        result = replace(result, evaluation=replace(result.evaluation, model=focus or risks[0]))
        tabs = explorer_tabs(result, upload.choices.setdefault("threshold", Threshold(USUAL_THRESHOLD)))
        name, tab = open_tab("prediction-tabs", list(tabs))
        with tab:
            tabs[name]()


def from_published_figures() -> None:
    with st.container(horizontal=True):
        typed = {
            name: st.text_input(f"{name}, %", key=f"published-{name}", width=150, live=True, persist_state="session")
            or ""
            for name in ("Sensitivity", "Specificity", "Prevalence")
        }
    if not all(text.strip() for text in typed.values()):
        caption("Type all three as percentages, such as 80 for 0.80.")
        return
    figures = [parse_percent(text, name) for name, text in typed.items()]
    unmarked = [figure <= 0.01 and "%" not in text for figure, text in zip(figures, typed.values(), strict=True)]
    if all(unmarked):
        factor = st.radio(
            "All three are 1 or less. Are they proportions or percentages?",
            _READINGS,
            None,
            _READINGS.__getitem__,
            "published-scale",
            persist_state="session",
        )
        if factor is None:
            return
        figures = [round(factor * figure, 12) for figure in figures]
    elif any(unmarked[:2]):
        say("A sensitivity or specificity of 1 or less is read as a percentage. For 0.80, type 80.", "warning")
    st.html(published_html(*figures))


frame("Evaluate any model")
heading(
    "Evaluate any model",
    tag(
        "p",
        f"Bring predictions from this week's paper, or just its sensitivity and specificity. {PURPOSE}",
        "rd-caption",
    ),
)
sources = {"From predictions": from_predictions, "From published figures": from_published_figures}
chosen, container = open_tab("source", list(sources))
with container, errors_shown():
    sources[chosen]()
