"""Consensus definitions of sarcopenia: AWGS 2019, AWGS 2025 and EWGSOP2."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import product

import numpy as np

from .logic import (
    NO,
    UNKNOWN,
    YES,
    Finding,
    NextStep,
    Staging,
    Verdict,
    all_of,
    any_of,
    any_tested,
    at_least,
    below,
    by_sex,
    either_way,
)
from .values import Array, Values

LEVELS = ("normal", "possible", "sarcopenia", "severe")
AWGS_2025_LEVELS = ("none", "possible", "sarcopenia")
EWGSOP2_LEVELS = ("none", "probable", "confirmed", "severe")
INPUTS = ("age", "sex", "grip", "gait_speed", "chair_stand", "sppb", "asmi", "mass_method", "bmi", "estimated_asmi")
_MEASURE_MASS = NextStep(
    "Low strength or performance is possible sarcopenia. The diagnosis then needs muscle mass, by DXA or BIA.",
    "AWGS 2019, J Am Med Dir Assoc 2020;21:300",
)


def _low_by_method(values: Values, index: Array, dxa: Array, bia: Array) -> Array:
    return either_way(values["mass_method"], below(index, bia), below(index, dxa))


def low_mass(values: Values) -> Array:
    sex = values["sex"]
    return _low_by_method(values, values["asmi"], by_sex(sex, 7.0, 5.4), by_sex(sex, 7.0, 5.7))


def low_performance(values: Values) -> Array:
    return any_tested(
        below(values["gait_speed"], 1.0), at_least(values["chair_stand"], 12), at_least(9, values["sppb"])
    )


def low_strength(values: Values) -> Array:
    return below(values["grip"], by_sex(values["sex"], 28, 18))


def staged_from_parts(slow: Array, weak: Array, mass: Array) -> Staging:
    """AWGS 2019 (Chen et al., J Am Med Dir Assoc 2020;21:300), from whether performance, strength and mass are low."""
    findings = (
        Finding("Gait under 1.0 m/s, five rises in 12 s or more, or SPPB 9 or less", slow),
        Finding("Grip under {grip:28} (men) or {grip:18} (women)", weak),
        Finding("Muscle index under 7.0 (men), 5.4 (women, DXA) or 5.7 kg/m² (women, BIA)", mass),
    )
    return Staging.of([any_of(weak, slow), all_of(mass, any_of(weak, slow)), all_of(mass, weak, slow)], findings)


def with_estimated_mass(values: Values) -> Values:
    """Wen's estimate in place of a measurement, held against the BIA cut-offs."""
    return values.replace({"asmi": values["estimated_asmi"], "mass_method": 1})


def wen_margin(values: Values, women: float | Array) -> Array:
    """How far the estimated index lies above its cut-off, in kg/m2."""
    return values["estimated_asmi"] - by_sex(values["sex"], 7.0, women)


def awgs2019(values: Values) -> Staging:
    return staged_from_parts(low_performance(values), low_strength(values), low_mass(values))


def awgs2025(values: Values) -> Staging:
    """Chen et al., Nat Aging 2025, doi:10.1038/s43587-025-01004-y. It starts at age 50."""
    sex, age = values["sex"], values["age"]

    def limit(younger: tuple[float, float], older: tuple[float, float]) -> Array:
        return np.where(age >= 65, by_sex(sex, *older), np.where(age >= 50, by_sex(sex, *younger), np.nan))

    weak = below(values["grip"], limit((34, 20), (28, 18)))
    per_bmi = values["asmi"] * (values["height"] / 100) ** 2 / values["bmi"]
    mass = _low_by_method(values, values["asmi"], limit((7.2, 5.5), (7.0, 5.4)), limit((7.6, 5.7), (7.0, 5.7)))
    for_bmi = _low_by_method(values, per_bmi, limit((0.8, 0.55), (0.73, 0.52)), limit((0.9, 0.63), (0.83, 0.57)))
    mass = np.where(np.isnan(per_bmi), mass, any_of(mass, for_bmi))
    findings = (Finding("Low grip for age and sex", weak), Finding("Low muscle mass for height or for BMI", mass))
    # Weakness with normal measured mass is not a stage here.
    return Staging.of([all_of(weak, (mass != NO) * YES), all_of(weak, mass)], findings)


def ewgsop2(values: Values) -> Staging:
    """Cruz-Jentoft et al., Age Ageing 2019;48:16."""
    sex = values["sex"]
    weak = any_tested(below(values["grip"], by_sex(sex, 27, 16)), below(15, values["chair_stand"]))
    mass = below(values["asmi"], by_sex(sex, 7.0, 5.5))
    return _ewgsop2_from_parts(weak, mass, any_tested(at_least(0.8, values["gait_speed"]), at_least(8, values["sppb"])))


def _ewgsop2_from_parts(weak: Array, mass: Array, slow: Array) -> Staging:
    findings = (
        Finding("Grip under {grip:27} (men) or {grip:16} (women), or five rises over 15 s", weak),
        Finding("Muscle index under 7.0 (men) or 5.5 kg/m² (women)", mass),
        Finding("Gait 0.8 m/s or less, or SPPB 8 or less", slow),
    )
    return Staging.of([weak, all_of(weak, mass), all_of(weak, mass, slow)], findings)


def settled_level(staging: Staging) -> Array:
    """The level where no missing measurement could change it, else NaN."""
    return np.where(staging.lowest == staging.highest, staging.lowest, np.nan)


def awgs2019_level(values: Values) -> Array:
    """The rule's own answer. Its "possible" is defined for low function before mass has been measured."""
    staging = awgs2019(values)
    return np.where(~values.known("asmi") & (staging.lowest == 1), 1, settled_level(staging))


def _verdict(
    rule: str,
    staging: Staging,
    levels: tuple[str, ...],
    caveat: str,
    from_parts: Callable[..., Staging] | None = staged_from_parts,
) -> Verdict:
    """Names only the levels that some result of the missing tests would give, which can skip one."""
    reachable: Iterable[int] = range(staging.lowest[0], staging.highest[0] + 1)
    if from_parts:
        results = product(*((NO, YES) if one.state[0] == UNKNOWN else one.state for one in staging.findings))
        reachable = np.unique(from_parts(*np.array(list(results)).T).lowest).tolist()
    *milder, worst = (levels[level] for level in reachable)
    answer = f"{', '.join(milder)} or {worst}" if milder else worst
    if len(milder) > 1 and milder[0] == levels[0]:
        answer = "cannot be determined"
    return Verdict(rule, answer, staging.findings, (caveat,) if caveat else ())


def verdicts(patient: Values) -> tuple[Verdict, ...]:
    staging = awgs2019(patient)
    mass, level = low_mass(patient)[0], staging.lowest[0]
    unnamed = {
        (NO, 1): "Measured mass was normal; low function alone is shown as possible.",
        (YES, 0): "Mass is low, which alone is not sarcopenia.",
    }.get((mass, level), "")
    steps = (_MEASURE_MASS,) if (mass, level) == (UNKNOWN, 1) else ()
    found = [replace(_verdict("AWGS 2019", staging, LEVELS, unnamed), next_steps=steps)]
    if staging.highest[0] and not patient.known("asmi")[0] and patient.known("estimated_asmi")[0]:
        estimate = (
            f"Mass was not measured. The Wen equation estimates {patient['estimated_asmi'][0]:.2f} kg/m², give or take "
            "1.25. It was fitted in Chinese adults; its age range (18 to 69) is unverified."
        )
        found.append(_verdict("AWGS 2019, estimated mass", awgs2019(with_estimated_mass(patient)), LEVELS, estimate))
    return (
        *found,
        _verdict(
            "AWGS 2025",
            awgs2025(patient),
            AWGS_2025_LEVELS,
            "Its DXA and mass-for-BMI cut-offs, and the BIA cut-off for women under 65, rest on one source.",
            None,
        ),
        _verdict(
            "EWGSOP2",
            ewgsop2(patient),
            EWGSOP2_LEVELS,
            "Its chair and SPPB cut-offs rest on one source.",
            _ewgsop2_from_parts,
        ),
    )
