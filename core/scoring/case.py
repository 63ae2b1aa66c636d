"""A visitor's work on one study: the typed patient, the choices and the presenter's notes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from msgspec import Meta, Struct, field

from ..clinical.catalog import CATALOG
from ..errors import InputError
from ..evidence.evaluation import Evaluation
from ..intake.cells import parse_number, split_value
from ..intake.form import Entry
from ..stats.thresholds import ThresholdRule, at_least
from . import saved
from .calculator import Calculator
from .in_use import rule_threshold
from .recalibration import LocalFit

Share = Annotated[float, Meta(ge=0, le=1)]


def parse_percent(text: str, name: str) -> float:
    """A share from 0 to 1, from "7.5" or "7,5 %"."""
    try:
        sign, digits, rest = split_value(text)
        percent = parse_number(digits)
    except InputError as error:
        raise InputError(f"{name}: {error}.") from None
    if sign or rest not in ("", "%") or not 0 <= percent <= 100:
        raise InputError(f"{name} must be a percentage from 0 to 100.")
    return round(percent / 100, 12)


class Threshold(Struct, forbid_unknown_fields=True):
    """A number that the user set, or else their target sensitivity, or else the rule that gives a number."""

    value: Share | None = None
    rule: str | None = None
    sensitivity: Share | None = None
    # The local prevalence at which the threshold's consequences are counted.
    prevalence: Share | None = None

    def set_value(self, value: float) -> None:
        self.value, self.sensitivity = value, None

    def set_rule(self, key: str) -> None:
        self.value, self.sensitivity, self.rule = None, None, key

    def set_sensitivity(self, sensitivity: float | None) -> None:
        self.value, self.sensitivity = None, sensitivity

    def rule_among(self, rules: Sequence[ThresholdRule]) -> ThresholdRule:
        if self.sensitivity is not None:
            return at_least(self.sensitivity)
        return next((rule for rule in rules if rule.key == self.rule), rules[0])

    def with_target(self, evaluation: Evaluation) -> Evaluation:
        """The evidence, with any target sensitivity as the first of its rules."""
        if self.sensitivity is None:
            return evaluation
        return replace(evaluation, rules=(at_least(self.sensitivity), *evaluation.rules))

    def on(self, evaluation: Evaluation) -> float:
        return evaluation.threshold_by(self.rule_among(evaluation.rules)) if self.value is None else self.value

    def for_model(self, calculator: Calculator) -> float:
        """A rule's threshold follows the calculator's recalibration. A number that the user set does not."""
        if self.value is not None:
            return self.value
        return rule_threshold(calculator, self.rule_among(calculator.study.threshold_rules))


class Case(Struct, forbid_unknown_fields=True):
    study: str
    entries: dict[str, Entry] = field(default_factory=dict)
    pinned: dict[str, Entry] = field(default_factory=dict)
    cohort: str | None = None
    arm: str | None = None
    model: str | None = None
    level: str | None = None
    threshold: Threshold = field(default_factory=Threshold)
    recalibration: LocalFit | None = None
    # By the appraisal checklist's topic.
    notes: dict[str, str] = field(default_factory=dict)

    def recalibrated(self, calculator: Calculator) -> Calculator:
        """With this case's recalibration, if it was made for this very model."""
        fit = self.recalibration
        return fit.apply(calculator) if fit and not fit.obstacle(calculator) else calculator

    def to_json(self) -> bytes:
        return saved.dumps("case", self)

    @classmethod
    def from_json(cls, data: bytes) -> "Case":
        case = saved.loads("case", data, cls)
        for key, entry in (*case.entries.items(), *case.pinned.items()):
            if key not in CATALOG or (entry.unit and not CATALOG[key].find_unit(entry.unit)):
                raise saved.damaged("case", f'its entry for "{key}" cannot be read')
        return case
