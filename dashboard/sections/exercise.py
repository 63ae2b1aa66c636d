"""The heart-failure study's own panel: an exercise-test export, read into the form."""

import streamlit as st

from riskdesk.core.data.cells import parse_number
from riskdesk.core.data.form import Entry
from riskdesk.core.errors import InputError
from riskdesk.core.reports.markup import box, bullets, tag
from riskdesk.core.reports.result import rule_html
from riskdesk.core.serving.answer import Answer
from riskdesk.core.serving.calculator import Calculator
from riskdesk.dashboard.visit import current
from riskdesk.dashboard.widgets import caption, errors_shown, say

_SLOT = "exercise"


def _number(label: str, key: str) -> float | None:
    text = (
        st.text_input(label, key=key, width=170, placeholder="from the file", persist_state="session") or ""
    ).strip()
    try:
        return parse_number(text) if text else None
    except InputError as error:
        raise InputError(f"{label}: {error}.") from None


def _fill_form(values: dict[str, float | None]) -> None:
    """Takes back what the last test put in, so that no value outlives its file."""
    visit, before = current(), st.session_state.get("from-test", {})
    entries = {key: Entry(f"{value:.4g}") for key, value in values.items() if value is not None}
    if entries != before:
        case = visit.case()
        kept = {key: entry for key, entry in case.entries.items() if key not in values and entry != before.get(key)}
        visit.replace_patient(case, kept | entries)
        st.session_state["from-test"] = entries


def exercise_panel(calculator: Calculator) -> None:
    from riskdesk.core.data.exercise import analyse, invented_export, measurement_texts
    from riskdesk.core.data.trace import SIGNALS, is_signal, read_trace
    from riskdesk.core.reports.patient import exercise_trace
    from riskdesk.dashboard.sections.exhibits import show_all
    from riskdesk.dashboard.sections.uploads import put, upload_box

    upload, test = upload_box(_SLOT, "A breath-by-breath export, with time, VO2, and VCO2 or RER"), None
    if upload is None:
        st.button("Use an invented test", on_click=put, args=(_SLOT, "invented-test.csv", invented_export()))
    else:
        with errors_shown():
            table = upload.table(_SLOT, is_signal)
            with st.container(horizontal=True, vertical_alignment="bottom"):
                with st.popover("Choose columns"):
                    picked = {
                        key: st.selectbox(
                            signal.label,
                            table.names,
                            None,
                            key=f"{key}-{upload.number}",
                            placeholder="as recognised",
                            persist_state="session",
                        )
                        for key, signal in SIGNALS.items()
                    }
                weight, rest, end = (
                    _number(label, f"{label}-{upload.number}")
                    for label in ("Weight, kg", "End of rest, s", "End of exercise, s")
                )
            trace = read_trace(table, weight, {key: name for key, name in picked.items() if name})
            test = analyse(trace, rest, end)
    _fill_form(test.patient_values() if test else {})
    if test:
        st.html(
            box(
                "rd-levels",
                *(
                    box("rd-level", tag("span", name), tag("b", text))
                    for name, text in measurement_texts(test.measurements).items()
                ),
            )
        )
        st.html(
            rule_html(
                Answer(
                    calculator,
                    st.session_state["from-test"]
                    | {key: entry for key, entry in current().case().entries.items() if key == "beta_blocker"},
                )
            )
            + bullets(test.notes, "rd-caveats")
        )
        used = [key for key in test.patient_values() if key in calculator.record.variables]
        say(
            "The measurements are in the Patient tab."
            + (
                ""
                if "vo2_r1" in used
                else " This model predicts from resting data, so it does not use VO2 at RER 1.00."
            )
        )
        show_all(exercise_trace(test))
        caption(
            "Columns read: "
            + "; ".join(f'"{name}" as {SIGNALS[key].label}' for key, name in trace.columns.items())
            + "."
        )
