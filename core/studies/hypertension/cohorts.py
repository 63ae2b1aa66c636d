"""The Framingham teaching set, and the paper's Table 1 as a simulation."""

import numpy as np
import pandas as pd

from ...clinical.catalog.history import PROVINCES
from ...cohorts.simulate import Recipe, banded, lognormal, normal, percent, shares, simulate
from ...cohorts.sources import Sources
from ...intake.cohort import Cohort, Exclusion, cleaned, enrol

# Onset is recorded at two-yearly visits, so this takes in the four-year visit and no later one.
_HORIZON_DAYS = 4.5 * 365.25
_FRAMINGHAM = {
    **{"age": "AGE", "sbp": "SYSBP", "dbp": "DIABP", "bmi": "BMI", "smoker": "CURSMOKE", "diabetes": "DIABETES"},
    **{"total_cholesterol": "TOTCHOL", "glucose": "GLUCOSE", "heart_rate": "HEARTRTE"},
}


def from_framingham(sources: Sources) -> Cohort:
    raw = pd.read_csv(sources.path("framingham/framingham.csv")).query("PERIOD == 1")
    columns = {key: raw[name] for key, name in _FRAMINGHAM.items()}
    values = cleaned(columns | {"sex": raw["SEX"] == 1, "education": (raw["educ"] - 1).clip(upper=2)})
    early = raw["TIMEHYP"].to_numpy() <= _HORIZON_DAYS
    onset = early & (raw["HYPERTEN"].to_numpy() == 1)
    exclusions = (
        Exclusion("Known or treated hypertension", (raw["PREVHYP"].eq(1) | raw["BPMEDS"].eq(1)).to_numpy()),
        Exclusion("BP 140/90 or more", (values["sbp"] >= 140) | (values["dbp"] >= 90)),
        Exclusion("Lost before the four-year visit", early & ~onset, for_missing_data=True),
    )
    return enrol(values, onset, "People at the first examination", exclusions, sources.hashes)


_BMI_EDGES, _INCOME_EDGES = (15.5, 18.5, 24, 28, 34), (0, 10_000, 20_000, 30_000, 80_000)

TABLE_1 = Recipe(
    sizes=(3965, 1017),
    margins={
        "age": (normal(46.79, 12.87), normal(54.29, 11.78)),
        "sex": (percent(45.40), percent(52.70)),
        "rural": (percent(61.36), percent(69.81)),
        "education": (shares(2466, 544, 955), shares(740, 127, 150)),
        "marital_status": (shares(177, 3577, 58, 130, 23), shares(10, 933, 14, 56, 4)),
        "smoking_history": (shares(2754, 139, 1072), shares(686, 43, 288)),
        "drinking": (shares(2521, 575, 504, 365), shares(641, 110, 134, 132)),
        "tea": (percent(41.24), percent(38.15)),
        "diabetes": (percent(1.92), percent(2.85)),
        "insured": (percent(97.02), percent(97.64)),
        "employed": (percent(78.44), percent(65.09)),
        "bed_hours": (normal(7.77, 1.12), normal(7.70, 1.19)),
        "skinfold": (lognormal(17.13, 7.82), lognormal(17.82, 7.81)),
        "whr": (normal(0.87, 0.07), normal(0.90, 0.07)),
        "income": (banded(_INCOME_EDGES, (868, 1164, 869, 1064)), banded(_INCOME_EDGES, (291, 293, 215, 218))),
        "bmi": (banded(_BMI_EDGES, (222, 2313, 1121, 309)), banded(_BMI_EDGES, (39, 461, 392, 125))),
    },
    correlations={
        ("sex", "smoking_history"): 0.7,
        ("sex", "drinking"): 0.55,
        ("smoking_history", "drinking"): 0.4,
        ("bmi", "whr"): 0.35,
        ("bmi", "skinfold"): 0.35,
        ("sex", "whr"): 0.25,
        ("sex", "skinfold"): -0.25,
        ("age", "employed"): -0.4,
        ("age", "education"): -0.3,
        ("age", "marital_status"): 0.35,
        ("rural", "education"): -0.35,
        ("education", "income"): 0.35,
    },
    assumed={
        "height": lambda values, random: random.normal(156 + 11 * values["sex"], 6),
        "weight": lambda values, _: values["bmi"] * (values["height"] / 100) ** 2,
        "hip": lambda values, random: random.normal(94 + 1.6 * (values["bmi"] - 23.5), 4),
        "waist": lambda values, _: values["hip"] * values["whr"],
        "province": lambda values, random: random.integers(len(PROVINCES), size=values.rows),
        "schooling": lambda values, random: (
            2 * values["education"] + np.where(values["education"] == 1, 1, random.integers(3, size=values.rows))
        ),
    },
)


def simulated(sources: Sources) -> Cohort:
    return simulate(TABLE_1, seed=4)
