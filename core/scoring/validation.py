"""Validating a calculator on the user's own patients."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..clinical.catalog import CATALOG
from ..clinical.values import Array, Values
from ..errors import InputError, Remedy
from ..evidence.evaluation import Evaluation
from ..evidence.exact import ExactResults, ExactTrack
from ..evidence.results import Contender
from ..evidence.validation import Validation
from ..intake.cohort import Cohort
from ..intake.counting import refuse_copy
from ..intake.notes import Severity
from ..intake.outcomes import could_be_grades, events_once_each, outcome_values, read_outcome
from ..intake.table import Table
from ..stats.groups import standardised_difference
from .calculator import Calculator
from .in_use import label_in_use, rule_threshold

SAME_ROWS = "Your file, recalibrated to these same rows"


class Outcomes(NamedTuple):
    """A list's outcome column, and what says which rows are one patient's."""

    name: str
    events: Array
    table: Table
    identifier: object


def read_outcomes(calculator: Calculator, table: Table, name: str, event: str | None, identifier: object) -> Outcomes:
    return Outcomes(name, _event_rows(calculator, table, name, event), table, identifier)


def _event_rows(calculator: Calculator, table: Table, outcome: str, event: str | None) -> Array:
    """1, 0 or NaN. A graded outcome may be given by its levels, or already as event and no event."""
    levels, found = calculator.record.levels, set(outcome_values(table, outcome))
    if event is None and could_be_grades(found, calculator.cut):
        raise InputError(
            f'Column "{outcome}" holds nothing above 1, which could be the grade "{levels[1]}" or the event. If it is '
            "the event, say so.",
            Remedy("event", "1"),
        )
    if len(levels) > 2 and event is None and (len(found) > 2 or found <= set(levels)):
        level = read_outcome(table, outcome, levels=levels)
        return np.where(np.isnan(level), np.nan, level >= calculator.cut)
    return read_outcome(table, outcome, event)


def validate(calculator: Calculator, cohort: Cohort, outcomes: Outcomes, every_model: bool = False) -> Validation:
    scores, (outcome, events, table, identifier) = calculator.model_scores(cohort), outcomes
    reasons: dict[str, Array] = {}
    for note in scores.notes:
        if note.severity == Severity.REFUSED:
            reason = f"{CATALOG[note.variable].label} is missing or unusable." if note.variable else note.texts[0]
            reasons[reason] = reasons.get(reason, False) | note.rows
    kept, left_out = events_once_each(table, identifier, events, reasons)
    values = scores.values.take(kept)
    truth, risk = events[kept] == 1, scores.risk[kept]
    for key in calculator.record.variables:
        refuse_copy(CATALOG[key].label, values[key], truth)
    tracks = {calculator.model: ExactTrack(Contender(label_in_use(calculator)), truth, risk)}
    for key, other in calculator.alternatives.items() if every_model else ():
        if key != calculator.model or calculator.shift:
            tracks[f"original {key}" if key == calculator.model else key] = ExactTrack(
                Contender(other.label), truth, other.risk(other.probabilities(values.matrix(other.record.variables)))
            )
    for comparator in calculator.study.comparators:
        if comparator.established:
            tracks[comparator.key] = ExactTrack(comparator.contender, truth, comparator.score(values))
    source, caution = _source_and_caution(calculator, truth, risk)
    evaluation = Evaluation(
        ExactResults(tracks, calculator.study.memberships(lambda subgroup: subgroup.assign(values))),
        calculator.model,
        source,
        f'"{outcome}"',
        calculator.stamp,
        calculator.study.threshold_rules,
        partial(rule_threshold, calculator),
    )
    return Validation(evaluation, left_out, _case_mix(calculator, values), caution)


def _source_and_caution(calculator: Calculator, truth: Array, risk: Array) -> tuple[str, str]:
    if calculator.shift is None:
        return "Your file", ""
    caution = f"These figures are for {label_in_use(calculator)}."
    # A fitted intercept makes the risks sum to exactly the number of events, on the rows that fitted it.
    if abs(risk.sum() - truth.sum()) < 1e-4:
        return SAME_ROWS, f"{caution} It was recalibrated to these same rows, which flatters its calibration."
    return "Your file", caution


def _case_mix(calculator: Calculator, values: Values) -> pd.DataFrame:
    rows = []
    for row in calculator.tables.case_mix:
        known = values[row.variable][values.known(row.variable)]
        local = known if row.level is None else (known == row.level) * 1.0
        mean, variance = (local.mean(), local.var(ddof=1)) if len(local) > 1 else (np.nan, np.nan)
        rows.append(
            {
                "variable": row.variable,
                "level": None if row.level is None else CATALOG[row.variable].levels[row.level],
                "training_mean": row.mean,
                "local_mean": mean,
                "standardised_difference": standardised_difference((row.mean, mean), (row.sd**2, variance)),
                "local_missing": 1 - len(known) / values.rows,
            }
        )
    return pd.DataFrame(rows)
