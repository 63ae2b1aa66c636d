"""Appraise a paper, with live demonstrations from our own predictions."""

import streamlit as st

from riskdesk.core.exhibits.evidence import calibration, discrimination, robustness
from riskdesk.core.exhibits.paper import appraisal as paper
from riskdesk.core.render.markup import tag
from riskdesk.core.scoring.calculator import Calculator
from riskdesk.core.scoring.evaluations import evaluation_of
from riskdesk.core.studies import all_studies, appraisal_of
from riskdesk.dashboard.frame import frame, heading
from riskdesk.dashboard.sections.checklist import checklist
from riskdesk.dashboard.sections.chooser import choose_model, choose_study
from riskdesk.dashboard.sections.exhibits import show, show_all
from riskdesk.dashboard.sections.files import files_menu, recalibration_banner
from riskdesk.dashboard.visit import current
from riskdesk.dashboard.widgets import caption, errors_shown, open_tab


def appraise(calculator: Calculator) -> None:
    appraisal = appraisal_of(calculator.study)
    show_all(
        [
            paper.summary(calculator, appraisal),
            paper.strengths(appraisal),
            paper.discussion(appraisal),
            paper.paper_and_ours(calculator, appraisal),
            paper.sample_size(appraisal),
        ]
    )


def demonstrate(calculator: Calculator) -> None:
    calculator = calculator.by_papers_method
    evaluation = evaluation_of(calculator)
    show_all(
        [
            calibration.before_recalibration(evaluation, calculator.balance),
            paper.threshold_optimism(calculator),
            robustness.against_logistic(calculator),
        ]
    )
    show(discrimination.paired_comparisons(evaluation))
    for study in all_studies().values():
        if appraisal_of(study).shows_circularity:
            caption(f'What a predictor that defines the label does, from the study "{study.title}":')
            show_all([robustness.predictor_sets(Calculator.open(study))])


def compare(calculator: Calculator) -> None:
    papers = []
    for study in all_studies().values():
        with errors_shown():
            papers.append((Calculator.open(study), appraisal_of(study)))
    show(paper.all_papers(papers))


frame("Journal club")
with st.sidebar:
    choose_study()
described = all_studies()[current().study]
heading(
    f"Journal club: {described.title}",
    tag("p", f"{described.citation}. Slides and a report are in the sidebar; Present shows them live.", "rd-caption"),
)
with errors_shown():
    chosen = choose_model()
    files_menu(chosen)
    recalibration_banner(chosen)
    tabs = {
        "Appraisal": appraise,
        "Demonstrations": demonstrate,
        "Checklist": lambda _: checklist(),
        "All the papers": compare,
    }
    name, tab = open_tab("club-tabs", list(tabs))
    with tab:
        tabs[name](chosen)
