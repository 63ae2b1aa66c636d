"""What an exercise test settles about a low peak VO2."""

from ..clinical.logic import NextStep, Verdict
from ..clinical.values import Array, Values

LOW_PEAK, LOW_PEAK_ON_BETA_BLOCKER, MAXIMAL_RER = 14, 12, 1.10
_LISTING = NextStep(
    f"A peak of {LOW_PEAK_ON_BETA_BLOCKER} mL/kg/min or less on a beta-blocker, or {LOW_PEAK} without one, is one "
    "finding among many in a transplant specialist's assessment. It must not decide listing alone.",
    "ISHLT 2016, J Heart Lung Transplant 2016;35:1",
)


def _maximal(values: Values) -> Array:
    return (values["peak_rer"] >= MAXIMAL_RER) & values.known("peak_vo2")


def peak_is_not_low(values: Values) -> Array:
    return (values["vo2_r1"] > LOW_PEAK) | (values["peak_vo2"] > LOW_PEAK)


def peak_is_low(values: Values) -> Array:
    return _maximal(values) & ~peak_is_not_low(values)


def peak_verdict(patient: Values) -> Verdict:
    peak, rer, treated = (patient[key][0] for key in ("peak_vo2", "peak_rer", "beta_blocker"))
    caveats, low = [], peak_is_low(patient)[0]
    if _maximal(patient)[0]:
        answer = f"maximal test: measured peak {peak:.1f} mL/kg/min, {'at or below' if low else 'above'} {LOW_PEAK}"
        if treated == 1:
            side = "at or below" if peak <= LOW_PEAK_ON_BETA_BLOCKER else "above"
            answer += f"; {side} the {LOW_PEAK_ON_BETA_BLOCKER} used on a beta-blocker"
    elif peak_is_not_low(patient)[0]:
        answer = f"VO2 has already passed {LOW_PEAK} mL/kg/min, so the peak is not low"
    else:
        answer = "the peak is not settled by a test"
        if rer <= 1:
            caveats.append("The test never passed RER 1.00, so it has no R1.")
        if treated == 1:
            caveats.append(
                f"On a beta-blocker the ISHLT's threshold is {LOW_PEAK_ON_BETA_BLOCKER}, but this risk is for "
                f"{LOW_PEAK}."
            )
    return Verdict("Exercise test", answer, caveats=tuple(caveats), next_steps=(_LISTING,) if low else ())
