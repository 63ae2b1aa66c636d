"""Established risk scores, as equations. Each has its own outcome and horizon, and a range in which it is valid."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..clinical.values import Array, Values
from .equation import Equation


@dataclass(frozen=True)
class RiskScore:
    key: str
    label: str
    outcome: str
    limits: Mapping[str, tuple[float, float]]
    equation: Equation
    # For the patient's own sheet, to follow "about 7 of them".
    plainly: str

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.equation.variables

    def _risk(self, values: Values) -> Array:
        return self.equation.probabilities(values.matrix(self.inputs))[:, 1]

    def outside(self, values: Values) -> dict[str, Array]:
        return {key: (values[key] < low) | (values[key] > high) for key, (low, high) in self.limits.items()}

    def __call__(self, values: Values) -> Array:
        """The risk, or NaN for a patient outside the score's range."""
        return np.where(np.any(list(self.outside(values).values()), axis=0), np.nan, self._risk(values))

    def at_nearest_limits(self, values: Values) -> Array:
        return self._risk(values.replace({key: values[key].clip(*limits) for key, limits in self.limits.items()}))


# An invented woman with no risk factor.
_WELL = {
    **{"age": 55, "sex": 0, "total_cholesterol": 190, "hdl": 55, "sbp": 120, "dbp": 75, "bmi": 24, "egfr": 90},
    **{"uacr": 8, "bp_treated": 0, "statin": 0, "smoker": 0, "diabetes": 0},
}
_CARDIOVASCULAR = ("age", "sex", "total_cholesterol", "hdl", "sbp", "bp_treated", "smoker", "diabetes")


def _equation(inputs: tuple[str, ...], **steps: str) -> Equation:
    return Equation({key: _WELL[key] for key in inputs}, steps)


def _by_sex(terms: Mapping[str, tuple[float, float]]) -> str:
    """The sum of terms, each with its coefficient for women and for men."""
    women, men = (" + ".join(f"{pair[sex]} * {term}" for term, pair in terms.items()) for sex in (0, 1))
    return f"where(sex, {men}, {women})"


# D'Agostino et al., Circulation 2008;117:743, with lipids.
_FRAMINGHAM_TERMS = {
    "ln(age)": (2.32888, 3.06117),
    "ln(total_cholesterol)": (1.20904, 1.12370),
    "ln(hdl)": (-0.70833, -0.93263),
    "(1 - bp_treated) * ln(sbp)": (2.76157, 1.93303),
    "bp_treated * ln(sbp)": (2.82263, 1.99881),
    "smoker": (0.52873, 0.65451),
    "diabetes": (0.69154, 0.57367),
    "1": (-26.1931, -23.9802),
}
FRAMINGHAM_CVD = RiskScore(
    "framingham",
    "Framingham 2008",
    "any cardiovascular event in 10 years",
    {"age": (30, 74)},
    _equation(_CARDIOVASCULAR, total=_by_sex(_FRAMINGHAM_TERMS), risk="1 - where(sex, 0.88936, 0.95012) ^ exp(total)"),
    "will develop heart or blood vessel disease in the next 10 years",
)

# Khan et al., Circulation 2024;149:430: total CVD at ten years. The second is as tabulated in the R package preventr.
_PREVENT_BASE = {
    "decades": (0.7939329, 0.7688528),
    "non_hdl": (0.0305239, 0.0736174),
    "scaled_hdl": (-0.1606857, -0.0954431),
    "low_sbp": (-0.2394003, -0.4347345),
    "high_sbp": (0.3600781, 0.3362658),
    "diabetes": (0.8667604, 0.7692857),
    "smoker": (0.5360739, 0.4386871),
    "low_egfr": (0.6045917, 0.5378979),
    "high_egfr": (0.0433769, 0.0164827),
    "bp_treated": (0.3151672, 0.288879),
    "statin": (-0.1477655, -0.1337349),
    "bp_treated * high_sbp": (-0.0663612, -0.0475924),
    "statin * non_hdl": (0.1197879, 0.150273),
    "decades * non_hdl": (-0.0819715, -0.0517874),
    "decades * scaled_hdl": (0.0306769, 0.0191169),
    "decades * high_sbp": (-0.0946348, -0.1049477),
    "decades * diabetes": (-0.27057, -0.2251948),
    "decades * smoker": (-0.078715, -0.0895067),
    "decades * low_egfr": (-0.1637806, -0.1543702),
    "1": (-3.307728, -3.031168),
}
_PREVENT_WITH_ACR = {
    "decades": (0.7969249, 0.7768655),
    "non_hdl": (0.0256635, 0.0659949),
    "scaled_hdl": (-0.1588107, -0.0951111),
    "low_sbp": (-0.2255701, -0.420667),
    "high_sbp": (0.3396649, 0.3120151),
    "diabetes": (0.8047515, 0.698521),
    "smoker": (0.5285338, 0.4314669),
    "low_egfr": (0.4803511, 0.3841364),
    "high_egfr": (0.0434472, 0.009384),
    "bp_treated": (0.2985207, 0.2676494),
    "statin": (-0.1497787, -0.1390966),
    "bp_treated * high_sbp": (-0.0742889, -0.0579315),
    "statin * non_hdl": (0.106756, 0.1383719),
    "decades * non_hdl": (-0.0778126, -0.0488332),
    "decades * scaled_hdl": (0.0306768, 0.0200406),
    "decades * high_sbp": (-0.0907168, -0.102454),
    "decades * diabetes": (-0.2705122, -0.2236355),
    "decades * smoker": (-0.0830564, -0.089485),
    "decades * low_egfr": (-0.1389249, -0.1321848),
    "ln(uacr)": (0.1793037, 0.1887974),
    "1": (-3.738341, -3.510705),
}


def _prevent(key: str, label: str, terms: Mapping[str, tuple[float, float]], *more_inputs: str) -> RiskScore:
    limits = {"age": (30, 79), "total_cholesterol": (130, 320), "hdl": (20, 100), "sbp": (90, 200), "egfr": (15, 140)}
    equation = _equation(
        (*_CARDIOVASCULAR, "egfr", "statin", *more_inputs),
        decades="(age - 55) / 10",
        non_hdl="(total_cholesterol - hdl) * 0.02586 - 3.5",
        scaled_hdl="(hdl * 0.02586 - 1.3) / 0.3",
        low_sbp="(min(sbp, 110) - 110) / 20",
        high_sbp="(max(sbp, 110) - 130) / 20",
        low_egfr="(min(egfr, 60) - 60) / -15",
        high_egfr="(max(egfr, 60) - 90) / -15",
        risk=f"expit({_by_sex(terms)})",
    )
    outcome = "atherosclerotic disease or heart failure in 10 years"
    plainly = "will have a heart attack, a stroke or heart failure in the next 10 years"
    return RiskScore(key, label, outcome, {**limits, "bmi": (18.5, 39.9)}, equation, plainly)


PREVENT = _prevent("prevent", "PREVENT", _PREVENT_BASE)
PREVENT_WITH_ACR = _prevent("prevent_acr", "PREVENT with ACR", _PREVENT_WITH_ACR, "uacr")

# Parikh et al., Ann Intern Med 2008;148:102.
FRAMINGHAM_HYPERTENSION = RiskScore(
    "framingham_hypertension",
    "Framingham hypertension score",
    "hypertension in 4 years, if neither parent had it",
    {"age": (20, 69), "diabetes": (0, 0)},
    _equation(
        ("age", "sex", "sbp", "dbp", "smoker", "bmi"),
        parents="0",
        years="4",
        log_time="22.94954 - 0.15641 * age - 0.20293 * (1 - sex) - 0.05933 * sbp - 0.12847 * dbp - 0.19073 * smoker "
        "- 0.16612 * parents - 0.03388 * bmi + 0.001624 * age * dbp",
        risk="1 - exp(-exp((ln(years) - log_time) / 0.87692))",
    ),
    "will develop high blood pressure in the next 4 years, if neither parent had it",
)
