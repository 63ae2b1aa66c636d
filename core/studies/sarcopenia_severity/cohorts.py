"""NHANES with DXA and knee force, and Bilbao with the paper's tests and estimated mass."""

import numpy as np
import pandas as pd

from ...clinical.formulas import UNABLE_TO_RISE_S
from ...clinical.logic import below, by_sex
from ...clinical.sarcopenia import awgs2019, low_mass, low_performance, staged_from_parts, with_estimated_mass
from ...clinical.values import Array, Values
from ...cohorts.sources import Sources
from ...intake.cohort import Cohort, Exclusion, cleaned, enrol, under_age, with_derived
from ..older_adults import scanned_participants


def measured_parts(values: Values) -> Array:
    """Whether performance, strength and mass are low. NHANES measured strength at the knee."""
    weak = below(values["knee_force"], by_sex(values["sex"], 285, 198))
    return np.column_stack([low_performance(values), weak, low_mass(values)])


def level_of(parts: Array) -> Array:
    return staged_from_parts(*parts.T).lowest


def from_nhanes(sources: Sources) -> Cohort:
    values = with_derived(scanned_participants(sources), ["low_performance"])
    exclusions = (
        under_age(values, 60),
        Exclusion(
            "No DXA scan, timed walk, or knee test at 55 to 65 degrees a second",
            ~values.known("asmi", "gait_speed", "knee_force"),
            for_missing_data=True,
        ),
    )
    return enrol(values, level_of(measured_parts(values)), "NHANES participants", exclusions, sources.hashes)


def from_bilbao(sources: Sources) -> Cohort:
    raw = pd.read_csv(sources.path("bilbao/datos_modificados.csv"))
    columns = {
        "age": raw["edad"],
        "sex": raw["sexo"] - 1,
        "height": raw["altura"] * 100,
        "weight": raw["peso"],
        "body_fat": raw["grasa"],
        "grip": raw[["hand_izq", "hand_drch"]].max(axis=1),
        "gait_speed": raw["agil_m_s"],
        "chair_stand": raw["sentadilla"].replace(0, UNABLE_TO_RISE_S),
        "sppb": raw["sppb"],
    }
    values = cleaned(columns, derive=("bmi", "estimated_asmi"))
    level = awgs2019(with_estimated_mass(values)).lowest
    return enrol(values, level, "People assessed", (under_age(values, 60),), sources.hashes)
