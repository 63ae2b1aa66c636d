"""The sidebar's files: saving and loading a case or a recalibration, and exporting a talk."""

from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from riskdesk.core.errors import InputError, RiskdeskError
from riskdesk.core.serving.answer import Answer
from riskdesk.core.serving.calculator import Calculator
from riskdesk.core.serving.case import Case
from riskdesk.core.serving.local import LocalFit
from riskdesk.core.studies import appraisal_of, find_study
from riskdesk.dashboard.visit import Visit, current
from riskdesk.dashboard.widgets import bound, say, select

if TYPE_CHECKING:
    from riskdesk.core.reports.talk import Talk

_EXPORTS = {".pptx": "Slides", ".html": "Report"}


def talk_for(calculator: Calculator, case: Case, with_patient: bool) -> "Talk":
    from riskdesk.core.reports.talk import Talk

    answer = Answer(calculator, case.entries)
    patient = answer if with_patient and not answer.empty else None
    return Talk(calculator, appraisal_of(calculator.study), case.threshold.for_model(calculator), patient, case.notes)


def _export(suffix: str, calculator: Calculator, case: Case, visit: Visit) -> bytes:
    """Runs at the click, so it has the latest threshold and patient."""
    from riskdesk.core.reports.talk import FORMATS

    return FORMATS[suffix](talk_for(calculator, case, visit.export_patient))


def use_recalibration(case: Case, fit: LocalFit) -> None:
    fit.apply(
        Calculator.open(
            find_study(case.study), *((fit.cohort, fit.arm, fit.model, fit.level) if fit.study == case.study else ())
        )
    )
    case.recalibration, case.cohort, case.arm, case.model, case.level = fit, fit.cohort, fit.arm, fit.model, fit.level


def _load_case(visit: Visit, data: bytes) -> None:
    case = Case.from_json(data)
    if case.study != visit.study:
        raise InputError(f'This case is for "{find_study(case.study).title}". Load it on that study\'s page.')
    if case.recalibration:
        case.recalibration.apply(
            Calculator.open(
                find_study(case.study),
                *(getattr(case.recalibration, part) for part in ("cohort", "arm", "model", "level")),
            )
        )
    visit.cases[case.study] = case
    visit.replace_patient(case, case.entries)


def _load(key: str, visit: Visit) -> None:
    """A fresh key empties the box afterwards, so that the same file can be loaded again."""
    st.session_state["loads"] = st.session_state.get("loads", 0) + 1
    data = st.session_state[key].getvalue()
    try:
        if key.startswith("case"):
            _load_case(visit, data)
        else:
            use_recalibration(visit.case(), LocalFit.from_json(data))
    except RiskdeskError as error:
        st.session_state["load-error"] = str(error)


def files_menu(calculator: Calculator) -> None:
    visit = current()
    case = visit.case()
    with st.sidebar:
        with st.container(horizontal=True, gap="xsmall"):
            for suffix, label in _EXPORTS.items():
                st.download_button(
                    label,
                    partial(_export, suffix, calculator, case, visit),
                    f"{case.study}{suffix}",
                    on_click="ignore",
                    width="stretch",
                )
        bound(
            st.checkbox,
            "Put the typed patient in them",
            visit.export_patient,
            partial(setattr, visit, "export_patient"),
        )
        with (menu := st.expander("Save and load", key="files", on_change="rerun")):
            if menu.open:
                st.download_button(
                    "Save this case", case.to_json, f"{case.study}-case.json", "application/json", on_click="ignore"
                )
                for kind in ("case", "recalibration"):
                    key = f"{kind}-{st.session_state.get('loads', 0)}"
                    st.file_uploader(
                        f"Load a {kind}", "json", key=key, on_change=_load, args=(key, visit), max_upload_size=1
                    )
                formats = {"png": "PNG, 1920 × 1080", "svg": "SVG"}
                select(
                    "A figure's camera button saves",
                    formats,
                    visit.image_format,
                    partial(setattr, visit, "image_format"),
                )
        if error := st.session_state.pop("load-error", None):
            say(error, "error")


def recalibration_banner(calculator: Calculator) -> None:
    case = current().case()
    if case.recalibration is None:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if calculator.shift:
            say(
                f"A local recalibration is in use for patients and lists (fitted to {case.recalibration.n:,} people, "
                f"{case.recalibration.events:,} events). "
                "The threshold is the same number, so it now flags different people. The bundled cohort's figures, "
                "such as its sensitivity, still describe the original model.",
                "warning",
            )
        else:
            say("The loaded recalibration is for another model, so it is not in use.")
        st.button("Remove recalibration", on_click=setattr, args=(case, "recalibration", None))
