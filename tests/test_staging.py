from dataclasses import replace

import numpy as np
import pytest

from riskdesk.core.clinical import sarcopenia
from riskdesk.core.clinical.units import Units
from riskdesk.core.model.equation import Equation
from riskdesk.core.studies.ckm_cvd import staging
from tests.support import patient, worked_values

NORMAL = {
    **{"age": 46, "sex": "female", "sbp": 112, "dbp": 70, "bmi": 21, "waist": 72, "total_cholesterol": 180, "hdl": 60},
    **{"triglycerides": 80, "fasting_glucose": 85, "hba1c": 5.1, "egfr": 100, "uacr": 5},
    **dict.fromkeys(
        ("smoker", "diabetes", "hypertension", "bp_treated", "statin", "cvd", "subclinical_cvd", "asian"), False
    ),
}
NAMES = {
    **{"fasting_glucose_mg_dl": "fasting_glucose", "tg_mg_dl": "triglycerides", "uacr_mg_g": "uacr", "grip_kg": "grip"},
    **{"gait_m_s": "gait_speed", "chair5_s": "chair_stand", "method": "mass_method", "bia_asmi": "asmi"},
}


def renamed(case):
    return {NAMES.get(name, name): value for name, value in case["inputs"].items()}


def aha(**changes):
    return staging.AHA_RULE.verdict(patient(**NORMAL | changes))


@pytest.mark.parametrize("case", worked_values("ckm_stage"))
def test_ckm_worked_values(case):
    given = renamed(case)
    risks = {"aha": given.pop("prevent", None), "p1": given.pop("framingham", None)}
    for name, rule in (("aha", staging.AHA_RULE), ("p1", staging.PAPER_RULE)):
        if risks[name]:
            rule = replace(
                rule, score=replace(rule.score, equation=Equation({"age": 0}, {"risk": f"{risks[name]} + 0 * age"}))
            )
        assert rule.verdict(patient(**NORMAL | given)).answer == f"stage {case['expected'][name]}"


@pytest.mark.parametrize(
    "changes, answer",
    [
        ({}, "stage 0"),
        ({"cvd": True}, "stage 4"),
        ({"uacr": None}, "at least stage 0"),
        ({"glucose": 250}, "stage 0"),
        ({"fasting_glucose": 126}, "stage 2"),
        ({"bmi": 24, "asian": None}, "at least stage 0"),
        ({"bmi": 27, "subclinical_cvd": None}, "at least stage 1"),
        ({"bmi": 27, "subclinical_cvd": True}, "stage 3"),
        ({"subclinical_cvd": True}, "stage 0"),
        ({"smoker": None}, "stage 0"),
        ({"waist": 90, "hdl": 45, "fasting_glucose": 104}, "stage 2"),
        ({"waist": 90, "hdl": 45}, "stage 1"),
    ],
)
def test_ckm_stages(changes, answer):
    assert aha(**changes).answer == answer


def test_staging_takes_the_nearest_limit_of_a_score_and_says_so():
    verdict = aha(age=88, sex="male", smoker=True, sbp=165, diabetes=True)
    assert verdict.answer == "stage 3"
    assert any("PREVENT" in finding.text for finding in verdict.findings)
    assert "nearest limit, 79 years" in Units().worded(verdict.caveats[0])


@pytest.mark.parametrize("case", worked_values("awgs2019"))
def test_awgs_2019(case):
    level = sarcopenia.awgs2019_level(patient(**renamed(case)))[0]
    assert sarcopenia.LEVELS[int(level)] == case["expected"].replace("none", "normal")


@pytest.mark.parametrize("case", worked_values("awgs2025"))
def test_awgs_2025(case):
    staging = sarcopenia.awgs2025(patient(**renamed(case), mass_method="BIA"))
    assert sarcopenia.AWGS_2025_LEVELS[staging.lowest[0]] == case["expected"]


@pytest.mark.parametrize("case", worked_values("ewgsop2"))
def test_ewgsop2(case):
    assert sarcopenia.verdicts(patient(**renamed(case)))[-1].answer == case["expected"]


FIT = {"sex": "female", "age": 70, "grip": 25, "gait_speed": 1.2, "asmi": 6.5, "mass_method": "DXA"}


@pytest.mark.parametrize(
    "missing, answer",
    [("grip", "normal or possible"), ("gait_speed", "normal or possible"), ("sex", "cannot be determined")],
)
def test_a_missing_measure_is_never_taken_as_normal(missing, answer):
    assert sarcopenia.verdicts(patient(**FIT))[0].answer == "normal"
    values = patient(**FIT | {missing: None})
    assert sarcopenia.verdicts(values)[0].answer == answer
    assert np.isnan(sarcopenia.awgs2019_level(values)[0])


def test_normal_strength_and_performance_need_no_scan():
    values = patient(**FIT | {"asmi": None})
    assert sarcopenia.verdicts(values)[0].answer == "normal" and sarcopenia.awgs2019_level(values)[0] == 0


def test_an_unknown_method_matters_only_between_its_two_cut_offs():
    weak = FIT | {"grip": 15, "mass_method": None}
    answers = [sarcopenia.verdicts(patient(**weak | {"asmi": index}))[0].answer for index in (5.3, 5.5, 5.8)]
    assert answers == ["sarcopenia", "possible or sarcopenia", "possible"]


def test_estimated_mass_is_a_separate_answer_that_says_so():
    measured, estimated, *_ = sarcopenia.verdicts(
        patient(sex="female", age=72, height=152, weight=48, grip=16, gait_speed=0.8)
    )
    assert (measured.answer, estimated.answer) == ("possible or severe", "severe")
    assert "estimates 5.16" in estimated.caveats[0]
