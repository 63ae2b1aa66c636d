"""Sarcopenia in older adults with cardiovascular disease (Yu et al.)."""

from ...clinical.logic import any_of, flag
from ...clinical.sarcopenia import wen_margin
from ...study import Comparator, Requirement, Setting, Study, Subgroup, aged_at_least
from ..muscle_rule import muscle_rule

_SHARED: dict[str, object] = {
    **{
        "sbp": 138,
        "dbp": 72,
        "bun": 17,
        "glucose": 98,
        "hdl": 52,
        "uric_acid": 5.6,
        "cvd": "yes",
        "hypertension": "yes",
    },
    **{"bp_treated": "yes", "sensory_problem": "no", "comorbidity": "yes", "triglycerides": 130, "hemoglobin": 13.8},
    **{"albumin": 4.2, "smoker": "no", "diabetes": "no", "married": "yes", "drinker": "no", "crp": 2.5, "hba1c": 5.7},
}

STUDY = Study(
    key="sarcopenia-cvd",
    title="Sarcopenia screening in CVD",
    question="Which older patients with cardiovascular disease or hypertension have sarcopenia now, and so should be "
    "scanned?",
    citation="Yu et al. Front Public Health 2025;13. doi:10.3389/fpubh.2025.1527304",
    paper_outcome="new sarcopenia within four years, with estimated muscle mass",
    paper_model="xgboost",
    settings=(
        Setting(
            "nhanes",
            "NHANES 1999-2002",
            "US adults aged 60 or over with CVD or hypertension",
            "sarcopenia now",
            "This answers who has sarcopenia now (in this cohort, low DXA mass and slow gait), and so whom to scan. "
            "The paper predicts four years ahead, in Chinese adults.",
            "US National Center for Health Statistics: NHANES. Limb lean mass from the R package dcData (CC0).",
            plainly="have sarcopenia: too little muscle, with weakness or slowness",
            caveat="Survey weights are not used, and age is capped at 85.",
        ),
    ),
    requirements=(
        aged_at_least(60),
        Requirement(
            ("cvd", "hypertension"),
            lambda values: any_of(flag(values["cvd"]), flag(values["hypertension"])),
            "This model is for people with CVD or hypertension. For others, use the sarcopenia severity study.",
            "Assumed to have CVD or hypertension.",
        ),
    ),
    comparators=(
        Comparator("wen_margin", "Wen index less its cut-off", lambda values: wen_margin(values, 5.4)),
        Comparator.alone("bmi"),
    ),
    subgroups=(Subgroup.by("sex", explained=True), Subgroup.by("cvd"), Subgroup.cut("age", 75)),
    rule=muscle_rule(for_own_models=False),
    examples={
        "Slight woman of 79": _SHARED
        | {"age": 79, "sex": "female", "height": 156, "weight": 54, "waist": 85, "calf": 32.5, "arm": 26.5},
        "Sturdy man of 66": _SHARED
        | {"age": 66, "sex": "male", "height": 176, "weight": 86, "waist": 102, "calf": 39, "arm": 33},
        "Frail man of 83": _SHARED
        | {"age": 83, "sex": "male", "height": 169, "weight": 61, "waist": 91, "calf": 32, "arm": 26},
    },
    deviations=(
        "The outcome is sarcopenia at the examination, not four years later. Mass is measured by DXA (under 7.0 or "
        "5.4 kg/m²), so the label is not a formula of the predictors. These years have no grip test, so low function "
        "means gait under 1 m/s.",
        "People with hypertension are included to have enough events. Those with CVD are shown as a subgroup.",
        "The default predictors need no blood test. The paper's set lacks sleep, contact with children and the CESD "
        "score here, because NHANES did not ask for them in these years.",
        "In the bedside set, logistic regression may not let a larger arm, calf or weight raise the risk, or age "
        "lower it. An input whose estimate leans that way gets no weight.",
        "SMOTE runs inside each fold, leaves categories whole, and is followed by recalibration at the true event "
        "rate.",
        "The threshold and the default model are chosen on training rows. Sarcopenia is always the positive class.",
        "Chained equations give one completed training set in each fold, not a pooled analysis. The served imputer "
        "holds no rows.",
        "The SVM is fitted on an approximation of its kernel at invented patients, because support vectors are real "
        "ones.",
        "The bedside set is fitted to everyone and judged by nested cross-validation. The paper's set keeps its 70:30 "
        "split and its 100 repeats.",
        "The paper's tuning grids are in a supplement that we did not have, so the grids are ours.",
    ),
)
