"""A model's performance on the user's own patients."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..clinical.catalog import CATALOG
from ..clinical.values import Array, Values
from ..errors import InputError
from ..evidence.evaluation import Evidence, Track, stamp_of, subgroup_rows
from ..intake.cohort import Cohort
from ..intake.notes import Severity
from ..intake.outcomes import Predictions, could_be_grades, outcome_values, read_outcome, usable_rows
from ..intake.table import Table
from ..stats.groups import standardised_difference
from ..stats.summary import summarise
from .calculator import Calculator
from .in_use import label_in_use, rule_threshold

# Vergouwe et al., J Clin Epidemiol 2005;58:475.
ENOUGH_EVENTS = 100
# For predictions that come with no threshold of their own.
USUAL_THRESHOLD = 0.2
SAME_ROWS = "Your file, recalibrated to these same rows"


@dataclass(frozen=True)
class Validation:
    evidence: Evidence
    # How many rows were left out, by reason.
    left_out: dict[str, int]
    case_mix: pd.DataFrame | None = None
    # What a local recalibration means for these figures.
    caution: str = ""

    @property
    def warnings(self) -> list[str]:
        events, others = int(self.evidence.truth.sum()), int((~self.evidence.truth).sum())
        found = [f"Left out {count:,} row{'s' * (count != 1)}: {reason}" for reason, count in self.left_out.items()]
        if min(events, others) < ENOUGH_EVENTS:
            found.append(
                f"There are {events:,} events and {others:,} non-events. With under {ENOUGH_EVENTS} of either, the "
                "estimates are imprecise."
            )
        return [*found, self.caution] if self.caution else found

    def summary(self, threshold: float) -> dict[str, Any]:
        risks = {key: track.risk for key, track in self.evidence.models.items()}
        result = summarise(self.evidence.truth, risks, threshold) | {
            "left_out": self.left_out,
            "warnings": self.warnings,
        }
        if self.case_mix is not None:
            result["case_mix"] = self.case_mix.astype(object).where(self.case_mix.notna(), None).to_dict("records")
        return result | ({"stamp": self.evidence.stamp} if self.evidence.stamp else {})


def of_predictions(predictions: Predictions, outcome: str) -> Validation:
    tracks = {name: Track(name, risk) for name, risk in predictions.risks.items()}
    return Validation(
        Evidence(predictions.truth, tracks, next(iter(tracks)), "Your file", f'"{outcome}"'), predictions.left_out
    )


def event_rows(calculator: Calculator, table: Table, outcome: str, event: str | None) -> Array:
    """1, 0 or NaN. A graded outcome may be given by its levels, or already as event and no event."""
    levels, found = calculator.record.levels, set(outcome_values(table, outcome))
    if event is None and could_be_grades(found, calculator.cut):
        raise InputError(
            f'Column "{outcome}" holds nothing above 1, which could be the grade "{levels[1]}" or the event. If it is '
            "the event, say so (--event 1)."
        )
    if len(levels) > 2 and event is None and (len(found) > 2 or found <= set(levels)):
        level = read_outcome(table, outcome, levels=levels)
        return np.where(np.isnan(level), np.nan, level >= calculator.cut)
    return read_outcome(table, outcome, event)


def validate(
    calculator: Calculator, cohort: Cohort, events: Array, outcome: str, every_model: bool = False
) -> Validation:
    scores = calculator.score(cohort, validating=True)
    reasons: dict[str, Array] = {"The outcome is blank.": np.isnan(events)}
    for note in scores.notes:
        if note.severity == Severity.REFUSED:
            reason = f"{CATALOG[note.variable].label} is missing or unusable." if note.variable else note.texts[0]
            reasons[reason] = reasons.get(reason, False) | note.rows
    kept, left_out = usable_rows(len(events), reasons)
    values = cohort.values.take(kept)
    truth, risk = events[kept] == 1, scores.risk[kept]
    tracks = {calculator.model: Track(label_in_use(calculator), risk)}
    for key, record in calculator.record.models.items() if every_model else ():
        if key != calculator.model or calculator.shift:
            other = replace(calculator, model=key, shift=None)
            tracks[f"original {key}" if key == calculator.model else key] = Track(
                record.label, other.risk(other.predictor.probabilities(values.matrix(other.record.variables)))
            )
    for comparator in calculator.study.comparators:
        if comparator.established and not np.isnan(score := comparator.score(values)).all():
            tracks[comparator.key] = Track(comparator.label, score, comparator=True, ranks_only=True)
    source, caution = _source_and_caution(calculator, truth, risk)
    evidence = Evidence(
        truth,
        tracks,
        calculator.model,
        source,
        f'"{outcome}"',
        stamp_of(calculator),
        subgroups=subgroup_rows(
            calculator, {subgroup.key: subgroup.assign(values) for subgroup in calculator.study.subgroups}
        ),
        rules=calculator.study.threshold_rules,
        fixed=partial(rule_threshold, calculator),
    )
    return Validation(evidence, left_out, _case_mix(calculator, values), caution)


def _source_and_caution(calculator: Calculator, truth: Array, risk: Array) -> tuple[str, str]:
    if calculator.shift is None:
        return "Your file", ""
    caution = f"These figures are for {label_in_use(calculator)}."
    # A fitted intercept makes the risks sum to exactly the number of events, on the rows that fitted it.
    if abs(risk.sum() - truth.sum()) < 1e-4:
        return SAME_ROWS, f"{caution} It was recalibrated to these same rows, which flatters its calibration."
    return "Your file", caution


def _case_mix(calculator: Calculator, values: Values) -> pd.DataFrame:
    baseline = calculator.bundle.table("baseline")
    training = baseline[(baseline["comparison"] == "split") & baseline["variable"].isin(calculator.record.variables)]
    rows = []
    for row in training.itertuples():
        known = values[row.variable][values.known(row.variable)]
        local = known if row.level < 0 else (known == row.level) * 1.0
        mean, variance = (local.mean(), local.var(ddof=1)) if len(local) > 1 else (np.nan, np.nan)
        rows.append(
            {
                "variable": row.variable,
                "level": CATALOG[row.variable].levels[row.level] if row.level >= 0 else None,
                "training_mean": row.mean_a,
                "local_mean": mean,
                "standardised_difference": standardised_difference((row.mean_a, mean), (row.sd_a**2, variance)),
                "local_missing": 1 - len(known) / values.rows,
            }
        )
    return pd.DataFrame(rows)
