"""What one of a patient's values says about another."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from .values import Array, Values


class Implication(NamedTuple):
    """A finding that amounts to an answer to some yes/no question."""

    question: str
    source: str
    holds: Callable[[Array], Array]
    # Quantities are written as in `Units.worded`.
    finding: str
    answer: int = 1


def _history(question: str, source: str, finding: str) -> Implication:
    return Implication(question, source, lambda answer: answer == 1, finding)


# The glucose limits are the American Diabetes Association's. One high blood pressure reading is not a diagnosis.
IMPLICATIONS = (
    Implication("diabetes", "hba1c", lambda value: value >= 6.5, "HbA1c is {hba1c:6.5} or more"),
    Implication(
        "diabetes", "fasting_glucose", lambda value: value >= 126, "Fasting glucose is {fasting_glucose:126} or more"
    ),
    Implication("diabetes", "glucose", lambda value: value >= 200, "Glucose is {glucose:200} or more"),
    _history("diabetes", "insulin", "The patient takes insulin"),
    _history("hypertension", "bp_treated", "Blood pressure is treated"),
    Implication("smoker", "smoking_history", lambda level: level == 2, "The smoking history is current"),
    Implication("smoker", "smoking_history", lambda level: level < 2, "The smoking history is never or past", 0),
    Implication("smoker", "ever_smoked", lambda answer: answer == 0, "The patient has never smoked", 0),
    _history("cvd", "ischaemic", "The patient has ischaemic heart disease"),
    _history("cvd", "bypass", "The patient has had bypass surgery"),
    _history("cvd", "angioplasty", "The patient has had angioplasty"),
    _history("cvd", "q_wave", "The patient has had an infarct"),
    _history("cvd", "atrial_arrhythmia", "The patient has an atrial arrhythmia"),
    Implication("cvd", "lvef", lambda value: value <= 40, "LVEF is {lvef:40} or less"),
    Implication("subclinical_cvd", "lvef", lambda value: (value > 40) & (value < 50), "LVEF is under {lvef:50}"),
)

# Weight = 75 kg x (height / 170 cm)^a x (girth / g)^b, as (a, g, b): least squares on adults in NHANES 1999-2008.
_GIRTHS = {"waist": (1.33, 91.7, 1.22), "calf": (0.96, 37.1, 1.67), "arm": (1.08, 31.2, 1.33)}
# In logarithms. The fits' SDs are about 0.1, and pounds read as kilograms are out by 0.79.
_IMPLAUSIBLE = 0.45
# Without a girth, only an extreme BMI suggests the wrong unit.
_HIGH_BMI, _LOW_BMI = 45, 15
_SAME_WEIGHT = 0.1


def witnesses(wanted: Iterable[str]) -> tuple[str, ...]:
    """Other variables that can answer or contradict these."""
    keys = set(wanted)
    found = [one.source for one in IMPLICATIONS if one.question in keys]
    found += _GIRTHS if "weight" in keys else ()
    found += ("weight", "test_weight") if "vo2_r1" in keys else ()
    return tuple(key for key in dict.fromkeys(found) if key not in keys)


def weight_against_girths(values: Values) -> tuple[Array, Array, Array]:
    """Where every known girth says that the weight is far too high, or far too low; and where none is known."""
    height = np.nan_to_num(values["height"], nan=170) / 170
    gaps = np.log([values["weight"] / (75 * height**a * (values[key] / g) ** b) for key, (a, g, b) in _GIRTHS.items()])
    least, most = np.fmin.reduce(gaps), np.fmax.reduce(gaps)
    return least > _IMPLAUSIBLE, most < -_IMPLAUSIBLE, np.isnan(most)


def weight_against_height(values: Values, in_pounds: Array) -> tuple[Array, Array]:
    """Where kilograms look like pounds, and where pounds look like kilograms."""
    return ~in_pounds & (values["bmi"] >= _HIGH_BMI), in_pounds & (values["bmi"] < _LOW_BMI)


def weight_differs_from_test(values: Values) -> Array:
    return np.abs(values["test_weight"] / values["weight"] - 1) > _SAME_WEIGHT
