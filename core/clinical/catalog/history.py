"""Diagnoses, treatment, habits and circumstances."""

import numpy as np

from ..variable import Unit
from .declare import HOURS, POINTS, choice, derived, either, number, treatment, yes_no

PROVINCES = (
    *("Beijing", "Liaoning", "Heilongjiang", "Shanghai", "Jiangsu", "Shandong"),
    *("Henan", "Hubei", "Hunan", "Guangxi", "Guizhou", "Chongqing"),
)
SCHOOLING = ("none", "primary", "lower middle", "upper middle", "vocational", "university", "postgraduate")
_SMOKING = {
    **dict.fromkeys(("never", "never smoked", "never smoker"), 0),
    **dict.fromkeys(("past", "former", "ex", "past smoker", "former smoker", "ex-smoker", "quit"), 1),
    **dict.fromkeys(("current", "present", "smoker", "current smoker"), 2),
}

VARIABLES = (
    yes_no(
        "smoker",
        "Current smoker",
        "smoking",
        "smokes",
        "smoking status",
        words={word: int(level == 2) for word, level in _SMOKING.items()} | {"non-smoker": 0},
    ),
    yes_no("ever_smoked", "Ever smoked"),
    choice(
        "smoking_history",
        "Smoking history",
        ("never", "past", "current"),
        words=_SMOKING,
        derivation=derived(lambda ever, now: np.where(now == 1, 2, ever + now), "ever_smoked", "smoker", asked=False),
    ),
    yes_no("diabetes", "Diabetes", "dm", "diabetic", "diabetes mellitus"),
    yes_no("hypertension", "Known hypertension", "htn", "hypertensive"),
    treatment(
        "bp_treated", "BP treatment", "bp meds", "bp medication", "antihypertensive", "antihypertensives", "treated bp"
    ),
    treatment("statin", "Statin", "statins", "lipid lowering"),
    yes_no("heart_disease", "Heart disease"),
    yes_no("stroke", "Stroke"),
    yes_no(
        "cvd",
        "Known CVD",
        "cardiovascular disease",
        "prior cvd",
        "history of cvd",
        derivation=derived(either, "heart_disease", "stroke", asked=False),
    ),
    yes_no("subclinical_cvd", "Subclinical CVD"),
    yes_no("asian", "Asian ancestry"),
    yes_no("dyslipidaemia", "Dyslipidaemia", "dyslipidemia"),
    yes_no("cancer", "Cancer"),
    yes_no("lung_disease", "Lung disease", "copd"),
    yes_no("asthma", "Asthma"),
    yes_no("arthritis", "Arthritis"),
    yes_no("liver_disease", "Liver disease"),
    yes_no("kidney_disease", "Kidney disease"),
    yes_no("digestive_disease", "Digestive disease"),
    yes_no("psychiatric_problem", "Psychiatric problem"),
    yes_no("comorbidity", "Other chronic disease"),
    yes_no("chest_pain", "Chest pain"),
    yes_no("vision_problem", "Sight problem"),
    yes_no("hearing_problem", "Hearing problem"),
    yes_no(
        "sensory_problem",
        "Sight or hearing problem",
        derivation=derived(either, "vision_problem", "hearing_problem", asked=False),
    ),
    yes_no("sleep_disorder", "Sleep disorder"),
    number("cesd", "CESD-10", POINTS, 0, 30),
    number("cognition", "Cognition score", POINTS, 0, 30, aliases=("mmse",)),
    number("sleep_hours", "Night sleep", HOURS, 0, 20),
    number("bed_hours", "Time in bed", HOURS, 1, 24),
    number("nap_minutes", "Daytime nap", Unit("min", spellings=("minutes",)), 0, 600),
    yes_no("active", "High physical activity"),
    yes_no("drinker", "Drinks alcohol", "alcohol"),
    choice("drinking", "Drinking frequency", ("never", "monthly", "weekly", "daily")),
    yes_no("tea", "Drinks tea"),
    yes_no("rural", "Rural home", words={"rural": 1, "urban": 0}),
    choice("province", "Province", PROVINCES),
    yes_no("married", "Married or partnered"),
    choice("marital_status", "Marital status", ("never married", "married", "divorced", "widowed", "separated")),
    yes_no("child_contact", "Weekly contact with children"),
    choice("schooling", "Highest schooling", SCHOOLING),
    choice(
        "education",
        "Education",
        ("below high school", "high school", "above high school"),
        aliases=("education level",),
        derivation=derived(lambda level: np.clip(level - 2, 0, 2), "schooling", asked=False),
    ),
    yes_no("employed", "Working"),
    yes_no("insured", "Medical insurance"),
    number("income", "Yearly income", Unit("yuan"), 0, 5_000_000, skewed=True),
)
