"""What was measured outranks what is predicted."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import lognorm

from riskdesk.core import api
from riskdesk.core.intake.form import entries_of
from riskdesk.core.render.answer import card_html, result_html
from riskdesk.core.scoring.case import Threshold
from riskdesk.core.scoring.result import PatientResult
from riskdesk.core.studies.sarcopenia_severity.cohorts import measured_parts
from tests.support import ARMS, built, every_model

LEVELS = ["p_normal", "p_possible", "p_sarcopenia", "p_severe"]
THIN_MAN = {"age": 80, "sex": "male", "height": 170, "weight": 55}
HEART_FAILURE = {"age": 50, "sex": "male", "height": 178, "weight": 80, "lvef": 35}


def scored(study, patient, **choices):
    return api.score(api.model(study, **choices), pd.DataFrame([patient]), explain=True).iloc[0]


def random_patients(rows=120):
    """Each measurement is near its cut-off as often as not, and is missing half the time."""
    random = np.random.default_rng(14)

    def sometimes(*options):
        return [options[pick] if pick < len(options) else None for pick in random.integers(2 * len(options), size=rows)]

    height = random.integers(150, 186, rows)
    patients = pd.DataFrame(
        {
            **{"age": random.integers(60, 90, rows), "sex": random.choice(["female", "male"], rows), "height": height},
            **{"weight": (random.uniform(17, 34, rows) * (height / 100) ** 2).round(), "cvd": "yes", "lvef": 30},
            "grip": sometimes(12, 17.9, 18, 27.9, 28, 40),
            "gait_speed": sometimes(0.6, 0.99, 1.0, 1.3),
            "chair_stand": sometimes(9, 11.9, 12),
            "sppb": sometimes(9, 10, 12),
            "asmi": sometimes(5, 5.4, 5.5, 5.7, 6.9, 7, 8),
            "mass_method": sometimes("DXA", "BIA"),
            "vo2_r1": sometimes(5, 8, 11, 14, 14.1),
            "peak_rer": sometimes(1.05, 1.09, 1.1, 1.2),
        },
        dtype=object,
    )
    above = np.array(sometimes(0, 2, 6), dtype=float)
    return patients.assign(peak_vo2=patients["vo2_r1"].astype(float).fillna(11) + above)


def allowed_levels(row):
    """AWGS 2019 written out afresh, trying each result of each missing test."""
    male, known = row.sex == "male", pd.notna
    weak = {row.grip < (28 if male else 18)} if known(row.grip) else {False, True}
    tests = [(row.gait_speed, lambda x: x < 1), (row.chair_stand, lambda x: x >= 12), (row.sppb, lambda x: x <= 9)]
    failed = [fails(value) for value, fails in tests if known(value)]
    slow = {any(failed)} if failed else {False, True}
    limits = [7.0] if male else {"DXA": [5.4], "BIA": [5.7]}.get(row.mass_method, [5.4, 5.7])
    thin = {row.asmi < limit for limit in limits} if known(row.asmi) else {False, True}
    return {0 if not (w or s) else 1 if not t else 3 if w and s else 2 for w in weak for s in slow for t in thin}


def allowed_answers(study, row):
    if study != "low-peak-vo2":
        return {level >= 2 for level in allowed_levels(row)}
    if row.peak_vo2 > 14 or (row.vo2_r1 or 0) > 14:
        return {False}
    return {True} if (row.peak_rer or 0) >= 1.1 and row.peak_vo2 <= 14 else {False, True}


@pytest.mark.parametrize("study, cohort, arm", [one for one in ARMS if one[0] not in ("ckm-cvd", "hypertension")])
def test_no_answer_is_one_that_a_measurement_rules_out(study, cohort, arm):
    patients = random_patients()
    for calculator in every_model(study, cohort, arm):
        results = api.score(calculator, patients)
        assert results["model_risk"].notna().sum() >= 20
        for row in results.itertuples():
            allowed = allowed_answers(study, row)
            if len(allowed) == 1:
                assert (row.risk, row.basis) == (allowed.pop(), "measured"), row
            elif row.status != "refused":
                assert 0 <= row.risk <= 1 + 1e-12 and row.basis != "measured", row
                assert row.basis != "model" or row.risk == row.model_risk
            if "p_severe" in results and not np.isnan(row.model_risk):
                chances = [getattr(row, name) for name in LEVELS]
                assert {level for level, p in enumerate(chances) if p > 0} == allowed_levels(row), row
                assert sum(chances) == pytest.approx(1)


@pytest.mark.parametrize("study", ["sarcopenia-severity", "sarcopenia-cvd", "low-peak-vo2"])
def test_the_page_and_the_card_show_what_the_measurements_allow(study):
    patients, calculator = random_patients(), api.model(study)
    listed = api.score(calculator, patients)["risk"]
    for row, risk in zip(patients.itertuples(index=False), listed, strict=True):
        answer = PatientResult(calculator, entries_of({k: v for k, v in row._asdict().items() if pd.notna(v)}))
        allowed, page = allowed_answers(study, row), result_html(answer, Threshold())
        assert answer.risk == pytest.approx(risk)
        for html in (page, card_html(answer)):
            headline = re.search(r'class="rd-risk".*?>(.*?)<', html)[1]
            assert headline == ("Yes" if True in allowed else "No") if len(allowed) == 1 else "%" in headline
        if study == "sarcopenia-severity":
            shown = re.findall(r"<b>([^<]+)</b>", page)
            assert {level for level, text in enumerate(shown) if text != "0%"} == allowed_levels(row)


@pytest.mark.parametrize("model", [None, "stack"])
def test_normal_strength_and_performance_rule_sarcopenia_out(model):
    row = scored("sarcopenia-severity", THIN_MAN | {"grip": 36, "gait_speed": 1.3, "sppb": 12}, model=model)
    assert (row["risk"], row["basis"], row["p_normal"], row["awgs2019"]) == (0, "measured", 1, "normal")
    assert row["model_risk"] > 0.2 and row["shap_measured"] == -row["model_risk"]
    assert row["baseline"] + row.filter(like="shap_").sum() == pytest.approx(0, abs=1e-9)


def test_a_measured_part_moves_a_model_that_never_saw_it():
    sturdy = {"age": 66, "sex": "male", "height": 176, "weight": 86, "cvd": "yes", "asmi": 6.5, "mass_method": "DXA"}
    for study in ("sarcopenia-cvd", "sarcopenia-severity"):
        row = scored(study, sturdy)
        # With low mass, the risk is that of being weak or slow, which is common at 66.
        assert row["model_risk"] < 0.03 and 0.1 < row["risk"] < 0.7 and row["basis"] == "partly measured"


def test_measurements_settle_it_even_without_the_models_inputs_but_not_for_someone_ineligible():
    rows = pd.DataFrame([THIN_MAN | {"weight": None}, THIN_MAN | {"age": 50}]).assign(grip=36, gait_speed=1.3)
    results = api.score("sarcopenia-severity", rows)
    assert results["basis"].tolist() == ["measured", ""] and results["status"].tolist() == ["ok", "refused"]
    assert results["model_risk"].isna().all()


@pytest.mark.cohorts
def test_with_mass_or_strength_measured_the_rest_is_calibrated_in_the_cohort(sources_folder):
    cohort = built("sarcopenia-severity", "nhanes", sources_folder)
    calculator, weak = api.model("sarcopenia-severity"), measured_parts(cohort.values)[:, 1]
    with_grip = cohort.values.replace({"grip": np.where(weak, 10, 40), "asmi": np.nan})
    for values in (cohort.values, with_grip):
        scores = calculator.score(replace(cohort, values=values))
        assert scores.probabilities[scores.modelled].mean(axis=0) == pytest.approx(
            np.bincount(cohort.outcome) / 1714, abs=0.01
        )


def test_vo2_at_r1_is_read_against_the_papers_table():
    row = scored("low-peak-vo2", HEART_FAILURE | {"vo2_r1": 6, "peak_vo2": 7, "peak_rer": 1.05})
    low, others = (
        n * lognorm(np.log(upper / lower) / 1.34898, scale=median).pdf(6)
        for n, median, lower, upper in ((138, 7.8, 6.5, 8.9), (205, 10.8, 9.4, 12.9))
    )
    assert row["risk"] == pytest.approx(low / (low + others), abs=1e-5) == pytest.approx(0.9, abs=0.01)
    assert row["basis"] == "reconstructed" and row["model_risk"] == scored("low-peak-vo2", HEART_FAILURE)["risk"]
    assert all(words in row["notes"] for words in ("unvalidated", "40% prevalence", "ignores the highest VO2"))
    assert scored("low-peak-vo2", HEART_FAILURE | {"vo2_r1": 6}, cohort="simulated")["basis"] == "model"


@pytest.mark.parametrize("cohort", ["cleveland", "simulated"])
def test_the_risk_never_falls_as_vo2_falls(cohort):
    rows = pd.DataFrame(HEART_FAILURE | {"vo2_r1": np.arange(2, 30, 0.05)})
    assert (np.diff(api.score(api.model("low-peak-vo2", cohort), rows)["risk"]) <= 0).all()


def test_the_python_explanation_sums_to_the_answer():
    patients = api.template("low-peak-vo2", example=True)
    found = api.explain("low-peak-vo2", patients)
    assert found.base_values + found.values.sum(axis=1) == pytest.approx(api.score("low-peak-vo2", patients)["risk"])


def test_a_model_named_without_an_arm_comes_from_the_first_arm_that_has_it():
    assert [api.model("sarcopenia-severity", model=model).arm for model in ("logistic", "stack")] == [
        "parts",
        "screening",
    ]
    with pytest.raises(api.RiskdeskError, match="no model"):
        api.model("sarcopenia-severity", arm="parts", model="stack")
