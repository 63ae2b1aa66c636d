"""Age, sex, body size and vital signs."""

import numpy as np

from ..formulas import bsa_du_bois_m2, per_height_squared
from ..variable import Unit, Variable
from .declare import INDEX, LENGTH, MASS, MILLIMETRES, PER_MINUTE, PERCENT, choice, derived, mean_of_known, number

_SIZE = "Body size"


def _pressure(key: str, label: str, low: float, high: float, *aliases: str) -> tuple[Variable, ...]:
    units = (Unit("mmHg"), Unit("kPa", 0.133322))
    readings = tuple(number(f"{key}_reading_{n}", f"{label}, reading {n}", units, low, high) for n in (1, 2, 3))
    mean = derived(mean_of_known, *(reading.key for reading in readings), asked=False)
    return *readings, number(key, label, units, low, high, aliases=aliases, derivation=mean, group="Blood pressure")


VARIABLES = (
    number("age", "Age", Unit("years", spellings=("y", "yr", "yrs", "year")), 18, 110),
    choice(
        "sex",
        "Sex",
        ("female", "male"),
        aliases=("gender",),
        words={"f": 0, "woman": 0, "women": 0, "m": 1, "man": 1, "men": 1},
    ),
    *_pressure("sbp", "Systolic BP", 60, 300, "systolic", "systolic blood pressure", "sysbp", "bp systolic"),
    *_pressure("dbp", "Diastolic BP", 20, 180, "diastolic", "diastolic blood pressure", "diabp", "bp diastolic"),
    number("heart_rate", "Resting heart rate", PER_MINUTE, 25, 220, aliases=("hr", "pulse", "hr rest", "resting hr")),
    number("height", "Height", LENGTH, 110, 230, aliases=("ht", "stature"), group=_SIZE),
    number(
        "weight",
        "Weight",
        MASS,
        22,
        300,
        aliases=("wt", "body weight", "body mass"),
        group=_SIZE,
        usual=(40, 115),
        keeps_unit=True,
    ),
    number(
        "bmi",
        "BMI",
        INDEX,
        10,
        90,
        aliases=("body mass index",),
        derivation=derived(per_height_squared, "weight", "height"),
        group=_SIZE,
    ),
    number("waist", "Waist", LENGTH, 45, 200, aliases=("waist circumference", "wc"), group=_SIZE, usual=(60, 140)),
    number("hip", "Hip", LENGTH, 55, 200, aliases=("hip circumference",), group=_SIZE),
    number(
        "whr",
        "Waist-to-hip ratio",
        Unit(""),
        0.5,
        1.6,
        aliases=("waist hip ratio",),
        derivation=derived(np.divide, "waist", "hip"),
        group=_SIZE,
    ),
    number("calf", "Calf", LENGTH, 19, 70, aliases=("calf circumference", "cc"), group=_SIZE),
    number("arm", "Mid-upper arm", LENGTH, 16, 65, aliases=("arm circumference", "muac"), group=_SIZE),
    number("skinfold", "Triceps skinfold", MILLIMETRES, 2, 70, aliases=("tsf",), group=_SIZE, usual=(5, 40)),
    number("body_fat", "Body fat", PERCENT, 3, 75, group=_SIZE),
    number(
        "bsa",
        "Body surface area",
        Unit("m²"),
        0.8,
        3.6,
        derivation=derived(bsa_du_bois_m2, "weight", "height", typed=False),
        group=_SIZE,
    ),
)
