"""The Patient tab: form, risk and explanation."""

from functools import partial
from typing import Any

import streamlit as st

from riskdesk.core.clinical.catalog import CATALOG
from riskdesk.core.exhibits.patient import explanation as exhibits
from riskdesk.core.intake.form import Entry, entries_of
from riskdesk.core.render.markup import tag
from riskdesk.core.render.result import Display, note_line, result_html, rule_html, summary_page
from riskdesk.core.scoring.calculator import Calculator
from riskdesk.core.scoring.case import Case
from riskdesk.core.scoring.result import PatientResult
from riskdesk.dashboard.components import mount
from riskdesk.dashboard.downloads import download, file_name
from riskdesk.dashboard.sections.exhibits import show, show_all
from riskdesk.dashboard.sections.form import derived_texts, form_html, problem_texts
from riskdesk.dashboard.visit import Visit, current
from riskdesk.dashboard.widgets import bound, caption, errors_shown, pick


def _receive(visit: Visit, case: Case, change: dict[str, Any]) -> None:
    if change["generation"] == visit.generation:
        case.entries |= {
            key: Entry(str(text), str(unit)) for key, (text, unit) in change["edits"].items() if key in CATALOG
        }


def _toggle_pin(case: Case) -> None:
    case.pinned = {} if case.pinned else dict(case.entries)


def patient_tab(calculator: Calculator, projector: bool = False, stand_in: Case | None = None) -> None:
    """A `stand_in` is shown and edited in place of the visitor's own patient."""
    visit, levels, level = current(), calculator.record.levels, None
    case = stand_in or visit.case()
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="toolbar"):
        st.html(tag("span", "Invented:", "rd-caption"), width="content")
        for name, values in calculator.study.examples.items():
            st.button(name, on_click=visit.replace_patient, args=(case, entries_of(values)))
        st.button("Clear", on_click=visit.replace_patient, args=(case, {}))
        st.button("Unpin" if case.pinned else "Pin to compare", on_click=_toggle_pin, args=(case,))
        bound(st.toggle, "SI units", visit.si, partial(setattr, visit, "si"))
        bound(st.toggle, "Group related", visit.grouped, partial(setattr, visit, "grouped"))
        if len(levels) > 2:
            targets = {-1: "Explain the risk"} | {number: f"Explain: {name}" for number, name in enumerate(levels)}
            chosen = pick("What to explain", targets, f"explain-{case.study}", label_visibility="collapsed", width=175)
            level = None if chosen < 0 else chosen
    _live(calculator, case, level, projector)


@st.fragment
def _live(calculator: Calculator, case: Case, level: int | None, projector: bool) -> None:
    """A keystroke reruns only this."""
    visit = current()
    threshold = visit.case().threshold
    with errors_shown():
        answer, pinned = (
            PatientResult(calculator, case.entries),
            PatientResult(calculator, case.pinned) if case.pinned else None,
        )
        # An empty form needs neither the model nor its predictions, so the page opens without them.
        display = Display(0 if answer.empty else threshold.for_model(calculator), visit.si, visit.grouped, level)
        leading = int(bool(calculator.study.rule and calculator.study.rule.leads))
        data = {
            "generation": visit.generation,
            "layout": f"{calculator.fields}{calculator.record.variables}{visit.si}",
            "form": form_html(calculator, case.entries, visit.si),
            "parts": {
                "result": rule_html(answer, slice(leading)) + result_html(answer, display, pinned),
                "rule": rule_html(answer, slice(leading, None)),
            },
            "problems": problem_texts(answer),
            "derived": derived_texts(answer, visit.si),
        }
        mount("patient", f"patient-{case.study}-{case is visit.case()}", data, partial(_receive, visit, case))
        with (panel := st.expander("What if one input were different?", key="what-if", on_change="rerun")):
            if panel.open:
                _what_if(answer, pinned, display)
        if not projector:
            with (
                panel := st.expander(
                    "Take away: a line for the notes, a summary to print, and figures",
                    key="take-away",
                    on_change="rerun",
                )
            ):
                if panel.open:
                    _take_away(answer, display)


def _what_if(answer: PatientResult, pinned: PatientResult | None, display: Display) -> None:
    if answer.risk is None:
        caption("This needs a patient with a result.")
        return
    key = pick(
        "Vary",
        {key: CATALOG[key].label for key in answer.adjustable},
        f"vary-{answer.calculator.study.key}",
        width=300,
    )
    others = {"Pinned case": pinned} if pinned and pinned.risk is not None and key in pinned.adjustable else {}
    show(exhibits.what_if({"This patient": answer, **others}, key, display.threshold, display.si))


def _take_away(answer: PatientResult, display: Display) -> None:
    if answer.risk is None and not answer.verdicts:
        caption("This needs a patient with a result.")
        return
    st.code(note_line(answer, display), language=None, wrap_lines=True)
    download("One-page summary", partial(summary_page, answer, display), file_name(answer.calculator, "-summary.html"))
    if answer.risk is not None:
        explanation = answer.explanation(
            None if display.level is None else [display.level], display.grouped, display.si
        )
        show_all(
            [
                exhibits.waterfall(answer.calculator, explanation, threshold=display.threshold, level=display.level),
                exhibits.force(answer.calculator, explanation, display.level),
            ]
        )
