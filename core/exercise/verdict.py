"""What an exercise test settles about a low peak VO2."""

from ..clinical.logic import Verdict
from ..clinical.values import Values

LOW_PEAK, LOW_PEAK_ON_BETA_BLOCKER, MAXIMAL_RER = 14, 12, 1.10
_NOT_A_LISTING = (
    f"The ISHLT 2016 guideline uses {LOW_PEAK_ON_BETA_BLOCKER} mL/kg/min on a beta-blocker and {LOW_PEAK} without one. "
    "Peak VO2 is one finding among many in a specialist's assessment."
)


def peak_verdict(patient: Values) -> Verdict:
    peak, rer, at_r1, treated = (patient[key][0] for key in ("peak_vo2", "peak_rer", "vo2_r1", "beta_blocker"))
    caveats = [_NOT_A_LISTING]
    if rer >= MAXIMAL_RER and peak > 0:
        answer = (
            f"maximal test: measured peak {peak:.1f} mL/kg/min, {'at or below' if peak <= LOW_PEAK else 'above'} "
            f"{LOW_PEAK}"
        )
        if treated == 1:
            side = "at or below" if peak <= LOW_PEAK_ON_BETA_BLOCKER else "above"
            answer += f"; {side} the {LOW_PEAK_ON_BETA_BLOCKER} used on a beta-blocker"
    elif at_r1 > LOW_PEAK or peak > LOW_PEAK:
        answer = f"VO2 has already passed {LOW_PEAK} mL/kg/min, so the peak is not low"
    else:
        answer = "the peak is not settled by a test"
        if treated == 1:
            answer += (
                f". On a beta-blocker the guideline's threshold is {LOW_PEAK_ON_BETA_BLOCKER}, but the model's is "
                f"{LOW_PEAK}"
            )
        if rer <= 1:
            caveats.insert(0, "The test never passed RER 1.00, so it has no R1.")
    return Verdict("Exercise test", answer, caveats=tuple(caveats))
