"""The talk on a projector: one figure at a time, with the threshold and the patient still live."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from riskdesk.core.reports.markup import stamp_html, tag
from riskdesk.core.serving.calculator import Calculator
from riskdesk.core.serving.evidence import evidence_of, stamp_of
from riskdesk.dashboard.frame import frame
from riskdesk.dashboard.sections.chooser import choose_model, choose_study
from riskdesk.dashboard.sections.exhibits import show
from riskdesk.dashboard.sections.files import talk_for
from riskdesk.dashboard.sections.patient import patient_tab
from riskdesk.dashboard.sections.threshold import threshold_box, threshold_error, threshold_tab
from riskdesk.dashboard.visit import current
from riskdesk.dashboard.widgets import errors_shown


def go(step: int, slides: int) -> None:
    visit = current()
    visit.slide = min(max(visit.slide + step, 0), slides - 1)


def present(calculator: Calculator) -> None:
    visit = current()
    case = visit.case()
    talk = talk_for(calculator, case, with_patient=False)
    exhibits = visit.keep("talk", (calculator, talk.threshold, repr(case.notes)), talk.exhibits)
    live: dict[str, Callable[[], None]] = {
        "thresholds": lambda: threshold_tab(evidence_of(calculator), case.threshold, projector=True),
        "waterfall": lambda: patient_tab(calculator, projector=True),
    }
    go(0, len(exhibits))
    exhibit = exhibits[visit.slide]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Back", on_click=go, args=(-1, len(exhibits)), shortcut="Left")
        st.button("Next", on_click=go, args=(1, len(exhibits)), shortcut="Right")
        st.html(
            stamp_html(stamp_of(calculator))
            + tag("span", f"{visit.slide + 1} of {len(exhibits)} · {calculator.study.title}", "rd-caption")
        )
        if exhibit.key != "thresholds":
            st.html(tag("span", "Threshold, %", "rd-caption"), width="content")
            threshold_box(case.threshold, talk.threshold, label_visibility="collapsed")
    threshold_error()
    with st.container(key="projector"):
        live.get(exhibit.key, partial(show, exhibit, projector=True))()


frame("Present", projector=True)
with st.sidebar:
    choose_study()
with errors_shown():
    present(choose_model())
