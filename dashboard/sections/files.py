"""The sidebar's files: saving and loading a case or a recalibration, and exporting a talk."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from riskdesk.core.errors import InputError, RiskdeskError
from riskdesk.core.scoring.calculator import Calculator
from riskdesk.core.scoring.case import Case
from riskdesk.core.scoring.recalibration import LocalFit
from riskdesk.core.scoring.result import PatientResult
from riskdesk.core.studies import appraisal_of, find_study
from riskdesk.dashboard.downloads import download, file_name
from riskdesk.dashboard.retention import take_upload
from riskdesk.dashboard.visit import Visit, current
from riskdesk.dashboard.widgets import bound, say, select

if TYPE_CHECKING:
    from riskdesk.core.exhibits.paper.talk import Talk

_EXPORTS = {".pptx": "Slides", ".html": "Report"}


def talk_for(calculator: Calculator, case: Case, with_patient: bool) -> "Talk":
    from riskdesk.core.exhibits.paper.talk import Talk

    answer = PatientResult(calculator, case.entries)
    patient = answer if with_patient and not answer.empty else None
    threshold, appraisal = case.threshold, appraisal_of(calculator.study)
    return Talk(calculator, appraisal, threshold.for_model(calculator), patient, case.notes, threshold.prevalence)


def _export(suffix: str, calculator: Calculator, case: Case, visit: Visit) -> bytes:
    from riskdesk.core.render.exports import FORMATS

    return FORMATS[suffix](talk_for(calculator, case, visit.export_patient))


def use_recalibration(case: Case, fit: LocalFit) -> None:
    choices = (fit.cohort, fit.arm, fit.model, fit.level) if fit.study == case.study else ()
    fit.apply(Calculator.open(find_study(case.study), *choices))
    case.recalibration, case.cohort, case.arm, case.model, case.level = fit, fit.cohort, fit.arm, fit.model, fit.level


def _load_case(visit: Visit, data: bytes) -> None:
    """A recalibration, a prevalence and notes are not about one patient, so they stay unless the file has its own."""
    case, before = Case.from_json(data), visit.case()
    if case.study != visit.study:
        raise InputError(f'This case is for "{find_study(case.study).title}". Load it on that study\'s page.')
    case.recalibration = case.recalibration or before.recalibration
    if case.threshold.prevalence is None:
        case.threshold.prevalence = before.threshold.prevalence
    case.notes = before.notes | {topic: text for topic, text in case.notes.items() if text.strip()}
    visit.cases[case.study] = case
    visit.replace_patient(case, case.entries)


def _load_recalibration(visit: Visit, data: bytes) -> None:
    use_recalibration(visit.case(), LocalFit.from_json(data))


def _load(key: str, visit: Visit, use: Callable[[Visit, bytes], None]) -> None:
    """A fresh key empties the box afterwards, so that the same file can be loaded again."""
    st.session_state["loads"] = st.session_state.get("loads", 0) + 1
    if file := take_upload(key):
        name, data = file
        try:
            use(visit, data)
        except RiskdeskError as error:
            visit.errors.append(f"{name} was not loaded. {error}")


def files_menu(calculator: Calculator) -> None:
    visit = current()
    case = visit.case()
    with st.sidebar:
        for column, (suffix, label) in zip(st.columns(len(_EXPORTS), gap="xsmall"), _EXPORTS.items(), strict=True):
            with column:
                export = partial(_export, suffix, calculator, case, visit)
                download(label, export, file_name(calculator, suffix), width="stretch")
        bound(
            st.checkbox,
            "Put the typed patient in them",
            visit.export_patient,
            partial(setattr, visit, "export_patient"),
        )
        with (menu := st.expander("Save and load", key="files", on_change="rerun")):
            if menu.open:
                download("Save this case", case.to_json, f"{case.study}-case.json")
                for kind, use in {"case": _load_case, "recalibration": _load_recalibration}.items():
                    key = f"{kind}-{st.session_state.get('loads', 0)}"
                    st.file_uploader(
                        f"Load a {kind}", "json", key=key, on_change=_load, args=(key, visit, use), max_upload_size=1
                    )
                formats = {"png": "PNG, 1920 × 1080", "svg": "SVG"}
                select(
                    "A figure's camera button saves",
                    formats,
                    visit.image_format,
                    partial(setattr, visit, "image_format"),
                )


def recalibration_banner(calculator: Calculator) -> None:
    case = current().case()
    if case.recalibration is None:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if calculator.shift:
            say(
                f"A local recalibration is in use for patients and lists (fitted to {case.recalibration.n:,} people, "
                f"{case.recalibration.events:,} events). "
                "A rule's threshold moves with the risks, so it flags the same people; a typed one stays as typed. "
                "A study's Performance and Drivers tabs still describe the original model, at the threshold that "
                "flags the same people.",
                "warning",
            )
        else:
            say(
                f"The case keeps its recalibration, but it is not in use. {case.recalibration.obstacle(calculator)}",
                "warning",
            )
        st.button("Remove recalibration", on_click=setattr, args=(case, "recalibration", None))
