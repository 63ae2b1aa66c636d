"""Muscle mass, strength and physical performance."""

import numpy as np

from ..formulas import UNABLE_TO_RISE_S, asm_wen_kg, per_height_squared, sppb_parts
from ..logic import UNKNOWN
from ..sarcopenia import low_performance
from ..values import Array, Values
from ..variable import Derivation, Unit, Variable
from .declare import INDEX, MASS, POINTS, SECONDS, choice, derived, number, yes_no

_STRENGTH, _PERFORMANCE, _MUSCLE = "Strength", "Physical performance", "Muscle mass"


def _hand(side: str) -> tuple[Variable, ...]:
    trials = tuple(
        number(f"grip_{side}_{n}", f"Grip, {side}, trial {n}", MASS, 0, 100, group=_STRENGTH) for n in (1, 2)
    )
    best = derived(np.fmax, *(trial.key for trial in trials), asked=False)
    return *trials, number(f"grip_{side}", f"Grip, {side}", MASS, 0, 100, derivation=best, group=_STRENGTH)


def _sppb(together: Array, semi: Array, tandem: Array, gait_m_s: Array, chair_s: Array) -> Array:
    with np.errstate(divide="ignore"):
        return sppb_parts(together, semi, tandem, 4 / gait_m_s, chair_s).sum(axis=0)


def _low_performance(values: Values) -> Array:
    state = low_performance(values)
    return np.where(state == UNKNOWN, np.nan, state)


VARIABLES = (
    *_hand("left"),
    *_hand("right"),
    number(
        "grip",
        "Grip strength",
        MASS,
        0,
        100,
        aliases=("handgrip", "hand grip strength", "hgs"),
        derivation=derived(np.fmax, "grip_left", "grip_right", tolerance=0.3, asked=False),
        group=_STRENGTH,
        usual=(8, 52),
    ),
    number("knee_force", "Knee extension force", Unit("N"), 20, 1200, group=_STRENGTH),
    number("walk_4m", "4 m walk", SECONDS, 1.3, 120, aliases=("walk time 4m",), group=_PERFORMANCE),
    number(
        "gait_speed",
        "Gait speed",
        (Unit("m/s", spellings=("m/sec",)), Unit("cm/s", 100), Unit("s for 2.5 m", 2.5, reciprocal=True)),
        0,
        3.1,
        aliases=("gait", "walking speed", "walk speed"),
        derivation=derived(lambda seconds: 4 / seconds, "walk_4m", tolerance=0.3),
        group=_PERFORMANCE,
        words={"unable": 0},
    ),
    number(
        "chair_stand",
        "Five chair rises",
        SECONDS,
        3,
        180,
        aliases=("chair", "five times sit to stand", "5sts"),
        group=_PERFORMANCE,
        skewed=True,
        words={"unable": UNABLE_TO_RISE_S},
    ),
    number("balance_together", "Stance, feet together", SECONDS, 0, 60, group=_PERFORMANCE),
    number("balance_semi_tandem", "Stance, semi-tandem", SECONDS, 0, 60, group=_PERFORMANCE),
    number("balance_tandem", "Stance, tandem", SECONDS, 0, 60, group=_PERFORMANCE),
    number(
        "sppb",
        "SPPB",
        POINTS,
        0,
        12,
        derivation=derived(
            _sppb,
            "balance_together",
            "balance_semi_tandem",
            "balance_tandem",
            "gait_speed",
            "chair_stand",
            tolerance=0.3,
        ),
        group=_PERFORMANCE,
    ),
    yes_no(
        "low_performance",
        "Low physical performance",
        derivation=Derivation(("gait_speed", "chair_stand", "sppb"), _low_performance, typed=False),
        group=_PERFORMANCE,
    ),
    number(
        "asm",
        "Limb muscle mass",
        MASS,
        5,
        60,
        aliases=("appendicular muscle mass", "alm"),
        group=_MUSCLE,
        usual=(9, 32),
    ),
    number(
        "asmi",
        "Muscle index",
        INDEX,
        2.5,
        18,
        aliases=("smi", "almi"),
        derivation=derived(per_height_squared, "asm", "height"),
        group=_MUSCLE,
    ),
    choice("mass_method", "Mass measured by", ("DXA", "BIA"), aliases=("asm method", "method"), words={"dexa": 0}),
    number(
        "estimated_asm",
        "Estimated limb muscle (Wen)",
        MASS,
        0,
        80,
        derivation=derived(asm_wen_kg, "weight", "height", "age", "sex", typed=False),
        group=_MUSCLE,
    ),
    number(
        "estimated_asmi",
        "Estimated muscle index (Wen)",
        INDEX,
        0,
        30,
        derivation=derived(per_height_squared, "estimated_asm", "height", typed=False),
        group=_MUSCLE,
    ),
    # The rest of the Korean study's 31 features, under its own column names.
    number("grip_dominant", "Grip, dominant hand", MASS, 0, 100, aliases=("D_HG",), group=_STRENGTH),
    number("grip_non_dominant", "Grip, other hand", MASS, 0, 100, aliases=("ND_HG",), group=_STRENGTH),
    number("grip_left_grade", "Grip grade, left", POINTS, 0, 10, aliases=("G_HG_L",), group=_STRENGTH),
    number("grip_right_grade", "Grip grade, right", POINTS, 0, 10, aliases=("G_HG_R",), group=_STRENGTH),
    number("plantar_flexion", "Plantar flexion", Unit(""), 0, 1000, aliases=("D_Plantar",), group=_STRENGTH),
    number("dorsal_flexion", "Dorsal flexion", Unit(""), 0, 1000, aliases=("Dorsal_R_1",), group=_STRENGTH),
    number("sppb_chair", "SPPB chair score", POINTS, 0, 4, aliases=("SS_SPPB",), group=_PERFORMANCE),
    number("rises_30s", "Chair rises in 30 s", Unit(""), 0, 60, group=_PERFORMANCE),
    number("rises_30s_grade", "30 s chair grade", POINTS, 0, 10, aliases=("G_SS",), group=_PERFORMANCE),
    number("up_and_go", "Timed up-and-go", SECONDS, 2, 180, aliases=("tug",), group=_PERFORMANCE, skewed=True),
    number("up_and_go_grade", "Up-and-go grade", POINTS, 0, 10, aliases=("G_TUG",), group=_PERFORMANCE),
    number("skeletal_muscle", "Whole-body muscle", MASS, 8, 70, aliases=("smm",), group=_MUSCLE),
    number("fat_mass", "Fat mass", MASS, 1, 180, aliases=("bfm",), group="Body size"),
    number("metabolic_rate", "Basal metabolic rate", Unit("kcal"), 500, 4000, aliases=("bmr",), group=_MUSCLE),
    number("bmi_grade", "BMI grade", POINTS, 0, 10, aliases=("G_BMI",), group="Body size"),
    number("composition_score", "Body-composition score", POINTS, 0, 200, aliases=("D3_s",)),
)
