"""Performance on the user's own patients."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ..clinical.values import Array
from ..stats.discrimination import auc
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
    # What a local recalibration, or the way that a column was read, means for these figures.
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

    @property
    def scores(self) -> dict[str, Array]:
        """Points, markers and tests, which rank patients but give no risk."""
        return {key: track.risk for key, track in self.evaluation.models.items() if track.contender.ranks_only}

    def of_risks(self, focus: str) -> "Validation":
        """Without the scores, which have no place on a threshold from 0 to 100%."""
        evaluation = self.evaluation
        tracks = {
            key: one for key, one in evaluation.tracks.items() if isinstance(one, ExactTrack) and key not in self.scores
        }
        return replace(self, evaluation=replace(evaluation, results=ExactResults(tracks), model=focus))

    def summary(self, threshold: float, cutoff: float | None = None) -> dict[str, Any]:
        risks = {key: track.risk for key, track in self.evaluation.models.items() if key not in self.scores}
        result = summarise(self.evaluation.truth, risks, threshold, self.scores, cutoff) | {
            "left_out": self.left_out,
            "warnings": self.warnings,
        }
        if self.case_mix is not None:
            result["case_mix"] = self.case_mix.astype(object).where(self.case_mix.notna(), None).to_dict("records")
        return result | ({"stamp": self.evaluation.stamp} if self.evaluation.stamp else {})


def of_predictions(
    truth: Array,
    risks: Mapping[str, Array],
    scores: Mapping[str, Array],
    left_out: dict[str, int],
    in_percent: Sequence[str],
    outcome: str,
) -> Validation:
    tracks = {
        name: ExactTrack(Contender(name, ranks_only=name in scores), truth, column)
        for name, column in {**risks, **scores}.items()
    }
    scales = (f"{name} from 0 to {100 if name in in_percent else 1}" for name in risks)
    cautions = [f"Read {', '.join(scales)}."] if 0 < len(in_percent) < len(risks) else []
    backwards = (name for name, score in scores.items() if auc(truth, score).value < 0.5)
    cautions += (
        f"Lower values of {name} go with the event, but its tables flag the higher ones." for name in backwards
    )
    evaluation = Evaluation(ExactResults(tracks), next(iter(tracks)), "Your file", f'"{outcome}"')
    return Validation(evaluation, left_out, caution=" ".join(cautions))
