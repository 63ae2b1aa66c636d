"""What an exercise test says about a low peak: it settles it, or its VO2 at R1 is read against the paper's Table 2."""

from collections.abc import Collection
from statistics import NormalDist

import numpy as np

from ...clinical.values import Array, Values
from ...exercise.verdict import peak_is_low, peak_is_not_low
from ...intake.notes import Note, Severity
from ...stats.logistic import expit
from ...study import Basis, Measurements, Revision

# The number of patients, and the lower quartile, median and upper quartile of their VO2 at R1.
_LOW, _OTHERS = (138, 6.5, 7.8, 8.9), (205, 9.4, 10.8, 12.9)
_QUARTILE = NormalDist().inv_cdf(0.75)
_CAUTION = (
    "Reconstructed from VO2 at RER 1.00 and the paper's Table 2, and unvalidated. It assumes the paper's 40% "
    "prevalence, and ignores the highest VO2 reached."
)


def _log_density(vo2: Array, patients: int, lower: float, median: float, upper: float) -> Array:
    """Of a log-normal with this median and this ratio of quartiles, times the group's size, less a shared term."""
    spread = np.log(upper / lower) / (2 * _QUARTILE)
    return np.log(patients / spread) - (np.log(vo2 / median) / spread) ** 2 / 2


def reconstructed_risk(vo2_r1: Array) -> Array:
    """The two spreads are so alike that this falls steadily over every possible VO2."""
    return expit(_log_density(vo2_r1, *_LOW) - _log_density(vo2_r1, *_OTHERS))


def _revise(values: Values, variables: Collection[str], probabilities: Array) -> Revision:
    risk = reconstructed_risk(values["vo2_r1"]) * (np.nan if "vo2_r1" in variables else 1)
    return Revision(
        ~np.column_stack([peak_is_low(values), peak_is_not_low(values)]),
        np.column_stack([1 - risk, risk]),
        Basis.RECONSTRUCTED,
        Note.where(~np.isnan(risk), Severity.WARNING, _CAUTION),
    )


EXERCISE_TEST = Measurements(_revise, {"vo2_r1": (_LOW[1], _OTHERS[3])})
