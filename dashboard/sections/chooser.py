"""The sidebar's choice of study, cohort, arm and model."""

from functools import partial

import streamlit as st

from riskdesk.core.bundle.store import cohort_folders
from riskdesk.core.errors import InputError
from riskdesk.core.scoring.calculator import Calculator
from riskdesk.core.scoring.case import Case
from riskdesk.core.studies import all_studies, find_study
from riskdesk.dashboard.visit import current
from riskdesk.dashboard.widgets import say, select


def choose_study() -> None:
    visit = current()
    select(
        "Study",
        {key: study.title for key, study in all_studies().items()},
        visit.study,
        visit.turn_to,
    )


def _set_cohort(case: Case, cohort: str | None) -> None:
    case.cohort, case.arm, case.model, case.level = cohort, None, None, None


def _set_arm(case: Case, calculator: Calculator, arm: str) -> None:
    case.arm, case.level = arm, None
    if case.model not in calculator.bundle.manifest.arms[arm].models:
        case.model = None


def choose_model() -> Calculator:
    """Raises a BundleError after drawing the cohort box, so that another cohort can still be chosen."""
    case = current().case()
    study = find_study(case.study)
    labels = {setting.key: setting.label for setting in study.settings}
    cohorts = {key: labels.get(key, f"Your bundle: {key}") for key in cohort_folders(study)}
    with st.sidebar:
        select(
            "Cohort",
            cohorts,
            case.cohort if case.cohort in cohorts else next(iter(cohorts)),
            partial(_set_cohort, case),
        )
    try:
        calculator = Calculator.open(study, case.cohort, case.arm, case.model, case.level)
    except InputError as error:
        say(f"{error} The default is shown instead.", "warning")
        _set_cohort(case, None)
        calculator = Calculator.open(study)
    record = calculator.record
    marks = {
        key: " (default)" * (key == record.default_model) + " (paper's pick)" * (key == study.paper_model)
        for key in record.models
    }
    with st.sidebar:
        arms = {key: arm.label for key, arm in calculator.bundle.manifest.arms.items()}
        select(
            "Arm",
            arms,
            calculator.arm,
            partial(_set_arm, case, calculator),
            help="A refitted variant: other predictors, people or outcome classes.",
        )
        select(
            "Model",
            {key: model.label + marks[key] for key, model in record.models.items()},
            calculator.model,
            partial(setattr, case, "model"),
        )
        if len(record.levels) > 2:
            levels = {level: f"{level} or worse" for level in record.levels[1:-1]} | {
                record.levels[-1]: record.levels[-1]
            }
            select("Risk of", levels, record.levels[calculator.cut], partial(setattr, case, "level"))
    return case.recalibrated(calculator)
