"""AWGS 2019 beside a model: its verdicts and columns, and what each measured part does to the probabilities."""

from collections.abc import Collection
from itertools import product

import numpy as np

from ..clinical import sarcopenia
from ..clinical.logic import UNKNOWN
from ..clinical.values import Array, Values
from ..intake.notes import Note, Severity
from ..model.scorers import Parts
from ..study import Basis, Measurements, Revision, Rule

_PARTS = ("performance", "strength", "muscle mass")
_COMBINATIONS = np.array(list(product((0.0, 1.0), repeat=len(_PARTS))))
_LEVEL = sarcopenia.staged_from_parts(*_COMBINATIONS.T).lowest
# By the number of levels that a model has: which of them each combination belongs to.
_MEMBERSHIP = {4: np.eye(4)[_LEVEL], 2: np.eye(2)[(_LEVEL >= 2) * 1]}
# The inputs through which a model can know each part.
_TESTS = ({"low_performance", "gait_speed", "chair_stand", "sppb"}, {"grip"}, {"asmi"})
# Not in the rule, but the unmeasured parts are predicted from them.
_GIRTHS = ("waist", "calf", "arm")
# No part is taken as certain from a prediction, so any measurement can still be conditioned on.
_LEAST = 1e-12


def _sentence(measured: Array) -> str:
    known, rest = (" and ".join(np.array(_PARTS)[measured == side]) for side in (1, 0))
    return f"Measured: {known}. Predicted: {rest}."


_NOTES = tuple(map(_sentence, _COMBINATIONS))


def _agreeing(states: Array) -> Array:
    """By patient and combination."""
    return (np.abs(states[:, None] - _COMBINATIONS) <= UNKNOWN).all(axis=2)


def _by_parts(values: Values, states: Array, levels: int) -> Array:
    """Each level's probability in the bundled model of the parts, given the parts that `states` knows."""
    # Imported here, so that listing the studies opens no bundle.
    from ..scoring.calculator import Calculator
    from . import find_study

    model = Calculator.open(find_study("sarcopenia-severity"), "nhanes", "parts").fitted
    assert isinstance(model.scorer, Parts)
    given = values.replace({"low_performance": np.where(states[:, 0] == UNKNOWN, np.nan, states[:, 0])})
    chances = model.averaged(given.matrix(model.variables), model.scorer.combinations, len(_COMBINATIONS))
    chances = np.maximum(chances, _LEAST) * _agreeing(states) @ _MEMBERSHIP[levels]
    return chances / chances.sum(axis=1, keepdims=True)


def _states(values: Values) -> Array:
    return np.column_stack(
        [sarcopenia.low_performance(values), sarcopenia.low_strength(values), sarcopenia.low_mass(values)]
    )


def revise(values: Values, variables: Collection[str], probabilities: Array) -> Revision:
    """Bayes' rule: the model's probabilities, times how far the parts that it has not seen move those of the parts'
    model. For that model itself, this is the rule on its own predictions.
    """
    levels, states = probabilities.shape[1], _states(values)
    unseen = {key for tests in _TESTS for key in tests if key not in variables}
    unseen -= _TESTS[0] if "low_performance" in variables else set()
    seen = _states(values.replace(dict.fromkeys(unseen, np.nan)))
    measured, modelled = (states != UNKNOWN).any(axis=1), ~np.isnan(probabilities[:, 0])
    revised = np.where(measured[:, None], probabilities, np.nan)
    if (rows := modelled & (states != seen).any(axis=1)).any():
        before, after = (_by_parts(values.take(rows), known[rows], levels) for known in (seen, states))
        revised[rows] = after * np.divide(probabilities[rows], before, out=np.ones_like(before), where=before > 0)
    which = np.where(measured, (states != UNKNOWN) @ (4, 2, 1), -1)
    possible = _agreeing(states) @ _MEMBERSHIP[levels] > 0
    return Revision(possible, revised, Basis.PARTLY_MEASURED, Note(Severity.OK, _NOTES, which))


def _words(level: Array) -> Array:
    return np.array([*sarcopenia.LEVELS, ""], dtype=object)[np.nan_to_num(level, nan=-1).astype(int)]


def _columns(values: Values) -> dict[str, Array]:
    estimated = sarcopenia.settled_level(sarcopenia.awgs2019(sarcopenia.with_estimated_mass(values)))
    return {
        "awgs2019": _words(sarcopenia.awgs2019_level(values)),
        "awgs2019_estimated_mass": _words(np.where(values.known("asmi"), np.nan, estimated)),
    }


def muscle_rule(for_own_models: bool) -> Rule:
    probes = {"gait_speed": (0.7, 1.2), "grip": (12, 40), "asmi": (5, 8), "mass_method": (0, 1)}
    return Rule(
        (*sarcopenia.INPUTS, *_GIRTHS),
        lambda patient: sarcopenia.verdicts(patient) if (_states(patient) != UNKNOWN).any() else (),
        _columns,
        Measurements(revise, probes, for_own_models),
    )
