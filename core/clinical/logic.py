"""Yes, no and unknown as 1, 0 and 0.5, so that a missing measurement never counts as normal."""

from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from .values import Array

NO, UNKNOWN, YES = 0.0, 0.5, 1.0


def flag(answer: Array) -> Array:
    return np.where(np.isnan(answer), UNKNOWN, answer)


def below(value: Any, limit: Any) -> Array:
    return np.where(np.isnan(value + limit), UNKNOWN, value < limit)


def at_least(value: Any, limit: Any) -> Array:
    return YES - below(value, limit)


def any_of(*states: Array) -> Array:
    return reduce(np.maximum, states)


def all_of(*states: Array) -> Array:
    return reduce(np.minimum, states)


def any_tested(*states: Array) -> Array:
    """For criteria where one test is enough: unknown only if none was done."""
    stacked = np.stack(states)
    return np.where((stacked == YES).any(axis=0), YES, stacked.min(axis=0))


def either_way(choice: Array, if_yes: Array, if_no: Array) -> Array:
    """A criterion whose cut-off depends on something that may itself be unknown."""
    return np.where(choice == 1, if_yes, np.where(choice == 0, if_no, np.where(if_yes == if_no, if_no, UNKNOWN)))


def by_sex(sex: Array, men: Any, women: Any) -> Array:
    return np.where(sex == 1, men, np.where(sex == 0, women, np.nan))


@dataclass(frozen=True)
class Finding:
    """One criterion of a staging rule, for each patient."""

    text: str
    state: Array
    # The one stage that it leads to, where there is one.
    stage: int = 0


@dataclass(frozen=True)
class Staging:
    """The lowest and highest stage that the known measurements allow, and why."""

    lowest: Array
    highest: Array
    findings: tuple[Finding, ...]

    @classmethod
    def of(cls, stages: list[Array], findings: tuple[Finding, ...]) -> "Staging":
        """`stages[k]` says whether stage k + 1 applies. The highest that applies wins."""
        numbers = np.arange(1, len(stages) + 1)[:, None]
        states = np.stack(stages)
        return cls((numbers * (states == YES)).max(axis=0), (numbers * (states != NO)).max(axis=0), findings)


class NextStep(NamedTuple):
    """What a guideline ties to a stage or an established score. Our own risks never have one."""

    advice: str
    source: str


@dataclass(frozen=True)
class Verdict:
    """A rule's answer for one patient, in words. Quantities are written as in `Units.worded`."""

    rule: str
    answer: str
    findings: tuple[Finding, ...] = ()
    caveats: tuple[str, ...] = ()
    next_steps: tuple[NextStep, ...] = ()
