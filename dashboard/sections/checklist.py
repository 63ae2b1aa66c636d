"""The journal club's checklist, with a box for the presenter's note on each topic."""

from functools import partial
from html import escape
from typing import Any

import streamlit as st

from riskdesk.core.exhibits.paper.appraisal import CHECKLIST, CHECKLIST_CREDIT
from riskdesk.core.render.markup import tag
from riskdesk.dashboard.components import mount
from riskdesk.dashboard.visit import Visit, current
from riskdesk.dashboard.widgets import caption

# Ten notes of this length, in any script, still make a case file that can be loaded.
LONGEST_NOTE = 20_000


def _box(number: int, topic: str, question: str) -> str:
    return (
        f'<div class="rd-note-box"><label for="note-{number}">{tag("b", f"{topic}.")} {escape(question)}</label>'
        f'<textarea id="note-{number}" name="{escape(topic)}" maxlength="{LONGEST_NOTE}"></textarea>'
        f'<p class="rd-problem" role="status" hidden>A note holds {LONGEST_NOTE:,} characters. Any more were left out.'
        "</p></div>"
    )


def _receive(visit: Visit, study: str, change: dict[str, Any]) -> None:
    if change["generation"] == visit.generation:
        visit.choices(study).notes |= {
            topic: str(text) for topic, text in change["edits"].items() if topic in CHECKLIST
        }


@st.fragment
def checklist() -> None:
    visit = current()
    caption(
        f"{CHECKLIST_CREDIT} Your notes stay in this browser tab until it closes, are saved with the case, and go "
        "into the slides and the report."
    )
    data = {
        "generation": visit.generation,
        "form": "".join(_box(number, *item) for number, item in enumerate(CHECKLIST.items())),
        "notes": visit.choices().notes,
    }
    mount("notes", f"notes-{visit.study}", data, partial(_receive, visit, visit.study))
