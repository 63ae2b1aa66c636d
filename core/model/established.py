"""Established risk scores. Each has its own outcome and horizon, and a range in which it is valid."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ..clinical.logic import by_sex
from ..clinical.values import Array, Values


@dataclass(frozen=True)
class RiskScore:
    key: str
    label: str
    outcome: str
    inputs: tuple[str, ...]
    limits: Mapping[str, tuple[float, float]]
    formula: Callable[[Values], Array]

    def outside(self, values: Values) -> dict[str, Array]:
        return {key: (values[key] < low) | (values[key] > high) for key, (low, high) in self.limits.items()}

    def __call__(self, values: Values) -> Array:
        """The risk, or NaN for a patient outside the score's range."""
        return np.where(np.any(list(self.outside(values).values()), axis=0), np.nan, self.formula(values))

    def at_nearest_limits(self, values: Values) -> Array:
        return self.formula(values.replace({key: values[key].clip(*limits) for key, limits in self.limits.items()}))


def _framingham_cvd(values: Values) -> Array:
    """D'Agostino et al., Circulation 2008;117:743, with lipids."""
    sex, treated = values["sex"], values["bp_treated"]
    pressure = (1 - treated) * by_sex(sex, 1.93303, 2.76157) + treated * by_sex(sex, 1.99881, 2.82263)
    total = (
        by_sex(sex, 3.06117, 2.32888) * np.log(values["age"])
        + by_sex(sex, 1.12370, 1.20904) * np.log(values["total_cholesterol"])
        + by_sex(sex, -0.93263, -0.70833) * np.log(values["hdl"])
        + pressure * np.log(values["sbp"])
        + by_sex(sex, 0.65451, 0.52873) * values["smoker"]
        + by_sex(sex, 0.57367, 0.69154) * values["diabetes"]
    )
    return 1 - by_sex(sex, 0.88936, 0.95012) ** np.exp(total - by_sex(sex, 23.9802, 26.1931))


def _prevent(values: Values) -> Array:
    """Khan et al., Circulation 2024;149:430: the base model for total CVD at ten years."""
    mmol = 0.02586
    age = (values["age"] - 55) / 10
    non_hdl = (values["total_cholesterol"] - values["hdl"]) * mmol - 3.5
    hdl = (values["hdl"] * mmol - 1.3) / 0.3
    low_sbp, high_sbp = (np.minimum(values["sbp"], 110) - 110) / 20, (np.maximum(values["sbp"], 110) - 130) / 20
    low_egfr, high_egfr = (np.minimum(values["egfr"], 60) - 60) / -15, (np.maximum(values["egfr"], 60) - 90) / -15
    diabetes, smoker, treated, statin = (values[key] for key in ("diabetes", "smoker", "bp_treated", "statin"))
    terms = (  # term, women, men
        (1, -3.3077280, -3.0311680),
        (age, 0.7939329, 0.7688528),
        (non_hdl, 0.0305239, 0.0736174),
        (hdl, -0.1606857, -0.0954431),
        (low_sbp, -0.2394003, -0.4347345),
        (high_sbp, 0.3600781, 0.3362658),
        (diabetes, 0.8667604, 0.7692857),
        (smoker, 0.5360739, 0.4386871),
        (low_egfr, 0.6045917, 0.5378979),
        (high_egfr, 0.0433769, 0.0164827),
        (treated, 0.3151672, 0.2888790),
        (statin, -0.1477655, -0.1337349),
        (treated * high_sbp, -0.0663612, -0.0475924),
        (statin * non_hdl, 0.1197879, 0.1502730),
        (age * non_hdl, -0.0819715, -0.0517874),
        (age * hdl, 0.0306769, 0.0191169),
        (age * high_sbp, -0.0946348, -0.1049477),
        (age * diabetes, -0.2705700, -0.2251948),
        (age * smoker, -0.0787150, -0.0895067),
        (age * low_egfr, -0.1637806, -0.1543702),
    )
    log_odds = by_sex(values["sex"], sum(t * men for t, _, men in terms), sum(t * women for t, women, _ in terms))
    return 1 / (1 + np.exp(-log_odds))


def framingham_hypertension(values: Values, parents: int = 0, years: float = 4) -> Array:
    """Parikh et al., Ann Intern Med 2008;148:102."""
    age, dbp = values["age"], values["dbp"]
    log_time = (
        22.94954
        - 0.15641 * age
        - 0.20293 * (1 - values["sex"])
        - 0.05933 * values["sbp"]
        - 0.12847 * dbp
        - 0.19073 * values["smoker"]
        - 0.16612 * parents
        - 0.03388 * values["bmi"]
        + 0.001624 * age * dbp
    )
    return 1 - np.exp(-np.exp((np.log(years) - log_time) / 0.87692))


FRAMINGHAM_CVD = RiskScore(
    "framingham",
    "Framingham 2008",
    "any cardiovascular event in 10 years",
    ("age", "sex", "total_cholesterol", "hdl", "sbp", "bp_treated", "smoker", "diabetes"),
    {"age": (30, 74)},
    _framingham_cvd,
)
PREVENT = RiskScore(
    "prevent",
    "PREVENT",
    "atherosclerotic disease or heart failure in 10 years",
    ("age", "sex", "total_cholesterol", "hdl", "sbp", "egfr", "bp_treated", "statin", "smoker", "diabetes"),
    {
        "age": (30, 79),
        "total_cholesterol": (130, 320),
        "hdl": (20, 100),
        "sbp": (90, 200),
        "egfr": (15, 140),
        "bmi": (18.5, 39.9),
    },
    _prevent,
)
FRAMINGHAM_HYPERTENSION = RiskScore(
    "framingham_hypertension",
    "Framingham hypertension score",
    "hypertension in 4 years, if neither parent had it",
    ("age", "sex", "sbp", "dbp", "smoker", "bmi"),
    {"age": (20, 69), "diabetes": (0, 0)},
    framingham_hypertension,
)
