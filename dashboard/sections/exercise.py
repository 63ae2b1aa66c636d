"""The heart-failure study's own panel: an exercise-test export, read into the form."""

import streamlit as st

from riskdesk.core.errors import InputError
from riskdesk.core.intake.cells import parse_number
from riskdesk.core.intake.form import Entry
from riskdesk.core.render.markup import box, bullets, tag
from riskdesk.core.render.result import rule_html
from riskdesk.core.scoring.calculator import Calculator
from riskdesk.core.scoring.result import PatientResult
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


def _entries(values: dict[str, float | None]) -> dict[str, Entry]:
    """A blank entry clears a value that this test does not have, such as an earlier R1."""
    return {key: Entry("" if value is None else f"{value:.4g}") for key, value in values.items()}


def _fill_form(entries: dict[str, Entry]) -> None:
    """Takes back what the last test put in and restores what that displaced, so that no value outlives its file."""
    visit, before = current(), st.session_state.get("from-test", {})
    shown, displaced = visit.case().entries, st.session_state.get("displaced", {})
    kept = {key: entry for key, entry in shown.items() if entry != before.get(key)}
    kept |= {key: entry for key, entry in displaced.items() if shown.get(key) == before[key]}
    st.session_state["displaced"] = {key: kept[key] for key in entries if key in kept}
    visit.replace_patient(visit.case(), kept | entries)
    st.session_state["from-test"] = entries


def exercise_panel(calculator: Calculator) -> None:
    from riskdesk.core.exercise.analysis import analyse, invented_export, measurement_texts
    from riskdesk.core.exercise.trace import SIGNALS, is_signal, read_trace
    from riskdesk.core.exhibits.patient.exercise import exercise_trace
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
    entries = _entries(test.patient_values()) if test else {}
    if entries != st.session_state.get("from-test", {}):
        _fill_form(entries)
    typed = current().case().entries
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
        treatment = {key: entry for key, entry in typed.items() if key == "beta_blocker"}
        st.html(rule_html(PatientResult(calculator, entries | treatment)) + bullets(test.notes, "rd-caveats"))
        if entries.items() <= typed.items():
            unused = "" if "vo2_r1" in calculator.record.variables else " This model does not use VO2 at RER 1.00."
            say(f"The measurements are in the Patient tab.{unused}")
        else:
            st.button(
                "The form has changed since. Put these measurements in it again", on_click=_fill_form, args=(entries,)
            )
        show_all(exercise_trace(test))
        caption(
            "Columns read: "
            + "; ".join(f'"{name}" as {SIGNALS[key].label}' for key, name in trace.columns.items())
            + "."
        )
