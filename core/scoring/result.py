"""Everything that is shown for one patient."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..clinical.catalog import CATALOG, labels, with_sources
from ..clinical.logic import Verdict
from ..clinical.values import Array, Values
from ..intake.cohort import Cohort, checked
from ..intake.form import Entry, read_form
from ..intake.notes import Severity
from ..stats.calibration import Neighbours, observed_near
from .calculator import Calculator, Scores
from .evaluations import evaluation_of

_CURVE_POINTS = 61


class Bar(NamedTuple):
    label: str
    value: str
    # A share, not percentage points.
    change: float


class Explanation(NamedTuple):
    baseline: float
    # Largest first.
    bars: tuple[Bar, ...]
    result: float

    def shortened(self, most: int) -> "Explanation":
        if len(self.bars) <= most:
            return self
        rest = self.bars[most - 1 :]
        return self._replace(
            bars=(*self.bars[: most - 1], Bar(f"{len(rest)} other inputs", "", sum(bar.change for bar in rest)))
        )


class Established(NamedTuple):
    label: str
    outcome: str
    risk: float
    # Why there is no risk.
    obstacle: str


@dataclass(frozen=True)
class PatientResult:
    """Holds a patient's values: never put one in a cache that visitors share."""

    calculator: Calculator
    entries: Mapping[str, Entry]

    @cached_property
    def _cohort(self) -> Cohort:
        return read_form(self.entries, self.calculator.inputs)

    @cached_property
    def scores(self) -> Scores:
        return self.calculator.score(self._cohort)

    @property
    def values(self) -> Values:
        return self._cohort.values

    @property
    def empty(self) -> bool:
        return not any(self.entries[key].text.strip() for key in self.calculator.fields if key in self.entries)

    @property
    def risk(self) -> float | None:
        return float(self.scores.risk[0]) if self.scores.scored[0] else None

    @cached_property
    def verdicts(self) -> tuple[Verdict, ...]:
        rule = self.calculator.study.rule
        unreadable = any(note.severity == Severity.REFUSED for note in self._cohort.notes)
        return () if rule is None or self.empty or unreadable else rule.verdicts(self.values)

    @property
    def _inputs(self) -> Array:
        return self.values.matrix(self.calculator.record.variables)

    @cached_property
    def _shapley(self) -> tuple[Array, Array]:
        return self.calculator.contributions(self._inputs)

    @cached_property
    def _draws(self) -> Array:
        return self.calculator.fitted.draws(self._inputs)[0]

    def _value_text(self, index: int, si: bool) -> str:
        """An unknown input has a bar because the others say something about it, so its label says what."""
        variable, value = CATALOG[self.calculator.record.variables[index]], self._inputs[0, index]
        if not np.isnan(value) or len(variable.levels) > 2:
            return variable.text(value, si)
        if variable.levels:
            return f"unknown, {self._draws[:, index].mean():.0%} chance of {variable.levels[1]}"
        return f"unknown, around {variable.text(np.median(self._draws[:, index]), si)}"

    def explanation(self, levels: Sequence[int] | None = None, grouped: bool = False, si: bool = False) -> Explanation:
        """Of the summed probability of `levels`: by default, the risk."""
        chosen = list(levels or range(self.calculator.cut, len(self.calculator.record.levels)))
        baseline, contributions = self._shapley
        members: dict[str, list[Bar]] = {}
        for index, key in enumerate(self.calculator.record.variables):
            variable = CATALOG[key]
            value = self._value_text(index, si)
            bar = Bar(variable.label, value, float(contributions[0, index, chosen].sum()))
            members.setdefault((grouped and variable.group) or variable.label, []).append(bar)
        bars = (
            group[0]
            if len(group) == 1
            else Bar(name, ", ".join(f"{bar.label} {bar.value}" for bar in group), sum(bar.change for bar in group))
            for name, group in members.items()
        )
        ordered = tuple(sorted(bars, key=lambda bar: -abs(bar.change)))
        return Explanation(float(baseline[chosen].sum()), ordered, float(self.scores.probabilities[0, chosen].sum()))

    @property
    def unknown_range(self) -> tuple[float, float] | None:
        """How far the risk could move: the middle 90% of joint draws, widened to each unknown's own extremes."""
        if not np.isnan(self._inputs).any():
            return None
        calculator, patient = self.calculator, self._inputs[0]
        drawn, extremes = self._draws, []
        for column in np.flatnonzero(np.isnan(patient)):
            levels = range(len(CATALOG[calculator.record.variables[column]].levels))
            for value in levels or np.quantile(drawn[:, column], (0.05, 0.95)):
                extremes.append(np.where(np.arange(len(patient)) == column, value, patient))
        draws, singles = (calculator.risk(calculator.probabilities(rows)) for rows in (drawn, np.array(extremes)))
        risks = np.r_[np.quantile(draws, (0.05, 0.95)), singles, self.scores.risk]
        return float(risks.min()), float(risks.max())

    @property
    def observed(self) -> Neighbours | None:
        """The cohort's patients say nothing about a locally recalibrated risk."""
        if self.calculator.shift:
            return None
        evaluation = evaluation_of(self.calculator)
        return observed_near(evaluation.truth, evaluation.risk, self.scores.risk[0])

    @property
    def across_models(self) -> dict[str, float]:
        others = (replace(self.calculator, model=key, shift=None) for key in self.calculator.record.models)
        return {other.label: float(other.risk(other.probabilities(self._inputs))[0]) for other in others}

    @property
    def established(self) -> list[Established]:
        found = []
        for score in filter(None, (comparator.established for comparator in self.calculator.study.comparators)):
            missing = [key for key in score.inputs if not self.values.known(key)[0]]
            outside = [key for key, rows in score.outside(self.values).items() if rows[0]]
            obstacle = (
                f"not valid here: out of its range for {labels(outside)}"
                if outside
                else f"needs {labels(missing)}"
                if missing
                else ""
            )
            found.append(Established(score.label, score.outcome, float(score(self.values)[0]), obstacle))
        return found

    def is_derived(self, key: str) -> bool:
        derivation = CATALOG[key].derivation
        return bool(derivation and not np.isnan(derivation.compute(self.values)[0]))

    @property
    def adjustable(self) -> list[str]:
        """Inputs that move the model and are not themselves worked out from others."""
        moving = with_sources(self.calculator.record.variables, asked_only=True)
        given = [key for key in self.calculator.fields if key in moving and not self.is_derived(key)]
        return [key for key in given if key in self.calculator.record.variables or self.values.known(key)[0]]

    def what_if(self, key: str) -> tuple[Array, Array]:
        """The risk as one input varies, with what is derived from it following. NaN where no risk would be given."""
        variable, encoder, own = CATALOG[key], self.calculator.fitted.encoder, self.values[key][0]
        if variable.levels:
            grid = np.arange(len(variable.levels), dtype=float)
        else:
            ends = (
                encoder.familiar[:, encoder.variables.index(key)]
                if key in encoder.variables
                else own * np.array([0.6, 1.6])
            )
            ends = np.clip([np.fmin(ends[0], own), np.fmax(ends[1], own)], variable.low, variable.high)
            spaced = np.geomspace if variable.skewed and ends[0] > 0 else np.linspace
            grid = np.unique(np.r_[spaced(ends[0], ends[1], _CURVE_POINTS), own[~np.isnan(own)]])
        given = {other: np.repeat(self.values[other], len(grid)) for other in self.values if not self.is_derived(other)}
        cohort = checked(Values(given | {key: grid}), self.calculator.inputs)
        return grid, self.calculator.score(cohort).risk
