"""Performance on the user's own patients."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..clinical.values import Array
from ..stats.summary import summarise
from .evaluation import Evaluation
from .exact import ExactResults, ExactTrack
from .results import Contender

# Vergouwe et al., J Clin Epidemiol 2005;58:475.
ENOUGH_EVENTS = 100
# For predictions that come with no threshold of their own.
USUAL_THRESHOLD = 0.2


@dataclass(frozen=True)
class Validation:
    evaluation: Evaluation
    # How many rows were left out, by reason.
    left_out: dict[str, int]
    case_mix: pd.DataFrame | None = None
    # What a local recalibration means for these figures.
    caution: str = ""

    @property
    def warnings(self) -> list[str]:
        events, others = int(self.evaluation.truth.sum()), int((~self.evaluation.truth).sum())
        found = [f"Left out {count:,} row{'s' * (count != 1)}: {reason}" for reason, count in self.left_out.items()]
        if min(events, others) < ENOUGH_EVENTS:
            found.append(
                f"There are {events:,} events and {others:,} non-events. With under {ENOUGH_EVENTS} of either, the "
                "estimates are imprecise."
            )
        return [*found, self.caution] if self.caution else found

    def summary(self, threshold: float) -> dict[str, Any]:
        risks = {key: track.risk for key, track in self.evaluation.models.items()}
        result = summarise(self.evaluation.truth, risks, threshold) | {
            "left_out": self.left_out,
            "warnings": self.warnings,
        }
        if self.case_mix is not None:
            result["case_mix"] = self.case_mix.astype(object).where(self.case_mix.notna(), None).to_dict("records")
        return result | ({"stamp": self.evaluation.stamp} if self.evaluation.stamp else {})


def of_predictions(truth: Array, risks: Mapping[str, Array], left_out: dict[str, int], outcome: str) -> Validation:
    tracks = {name: ExactTrack(Contender(name), truth, risk) for name, risk in risks.items()}
    return Validation(Evaluation(ExactResults(tracks), next(iter(tracks)), "Your file", f'"{outcome}"'), left_out)
