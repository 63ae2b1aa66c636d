"""Answering a blank question from the patient's other values, and doubting a value that they contradict."""

from collections.abc import Collection, Iterator

import numpy as np

from ..clinical import consistency
from ..clinical.catalog import CATALOG
from ..clinical.units import Units
from ..clinical.values import Array, Values
from ..clinical.variable import YES_NO
from .notes import Note, Severity


def reconciled(values: Values, wanted: Collection[str], units: Units) -> tuple[Values, list[Note]]:
    notes, doubted = list[Note](), dict[str, Array]()
    for question, source, holds, finding, implied in consistency.IMPLICATIONS:
        if question in wanted and source in values and (rows := holds(values[source])).any():
            answer, label, finding = values[question], CATALOG[question].label, units.worded(finding)
            blank = rows & np.isnan(answer)
            denied = rows & (answer == 1 - implied) & ~doubted.setdefault(question, rows & False)
            taken = f"{finding}, so {label}, which was blank, counts as {YES_NO[implied]}."
            conflict = f'{finding}, but {label} is "{YES_NO[1 - implied]}".'
            notes += [
                Note.where(blank, Severity.OK, taken, question),
                Note.where(denied, Severity.WARNING, conflict, question, doubt=True),
            ]
            doubted[question] |= denied
            values = values.replace({question: np.where(blank, implied, answer)})
    if "weight" in wanted and "weight" in values:
        notes += _about_weight(values)
    if "vo2_r1" in wanted and "test_weight" in values:
        text = "Weight differs by over 10% from the weight in the exercise test, by which VO2 was divided."
        differs = consistency.weight_differs_from_test(values)
        notes.append(Note.where(differs, Severity.REFUSED, text, "weight", doubt=True))
    return values, notes


def _about_weight(values: Values) -> Iterator[Note]:
    in_pounds = values[CATALOG["weight"].unit_key] == 1
    heavy, light, no_girth = consistency.weight_against_girths(values)
    like_pounds, like_kilograms = consistency.weight_against_height(values, in_pounds)
    against_girths = "Weight is far too {} for the waist, calf or arm. Check the numbers and their units."
    for rows, severity, text in (
        (heavy, Severity.REFUSED, against_girths.format("high")),
        (light, Severity.REFUSED, against_girths.format("low")),
        (no_girth & like_pounds, Severity.WARNING, "Weight is very high for this height. Is it in pounds?"),
        (no_girth & like_kilograms, Severity.WARNING, "Weight is very low for this height. Is it in kilograms?"),
    ):
        yield Note.where(rows, severity, text, "weight", doubt=True)
