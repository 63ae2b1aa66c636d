"""A visitor's work on one study: the typed patient, the choices and the presenter's notes."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace

from ..clinical.catalog import CATALOG
from ..errors import InputError
from ..evidence.evaluation import Evidence
from ..intake.cells import parse_number, split_value
from ..intake.form import Entry
from ..stats.thresholds import ThresholdRule, at_least
from . import saved
from .calculator import Calculator
from .in_use import rule_threshold
from .recalibration import LocalFit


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


@dataclass
class Threshold:
    """A number that the user set, or else their target sensitivity, or else the rule that gives a number."""

    value: float | None = None
    rule: str | None = None
    sensitivity: float | None = None
    # The local prevalence at which the threshold's consequences are counted.
    prevalence: float | None = None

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

    def with_target(self, evidence: Evidence) -> Evidence:
        """The evidence, with any target sensitivity as the first of its rules."""
        if self.sensitivity is None:
            return evidence
        return replace(evidence, rules=(at_least(self.sensitivity), *evidence.rules))

    def on(self, evidence: Evidence) -> float:
        return evidence.threshold_by(self.rule_among(evidence.rules)) if self.value is None else self.value

    def for_model(self, calculator: Calculator) -> float:
        """A rule's threshold follows the calculator's recalibration. A number that the user set does not."""
        if self.value is not None:
            return self.value
        return rule_threshold(calculator, self.rule_among(calculator.study.threshold_rules))


@dataclass
class Case:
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
        """With this case's recalibration, if it was made for this model."""
        fit = self.recalibration
        return fit.apply(calculator) if fit and fit.is_for(calculator) else calculator

    def to_json(self) -> bytes:
        fields = asdict(self)
        # Left out when unset, so that the file still opens in a release from before they existed.
        for name in ("sensitivity", "prevalence"):
            if fields["threshold"][name] is None:
                del fields["threshold"][name]
        return saved.dumps("case", fields)

    @classmethod
    def from_json(cls, data: bytes) -> "Case":
        fields = saved.loads("case", data)
        try:
            for name in ("entries", "pinned"):
                fields[name] = {key: Entry(*entry) for key, entry in fields[name].items()}
            fields["recalibration"] = fields["recalibration"] and LocalFit(**fields["recalibration"])
            fields["threshold"] = Threshold(**fields["threshold"])
            case = cls(**fields)
            case._check()
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            raise saved.damaged("case") from error
        return case

    def _check(self) -> None:
        for key, entry in (*self.entries.items(), *self.pinned.items()):
            if (
                key not in CATALOG
                or not isinstance(entry.text, str)
                or (entry.unit and not CATALOG[key].find_unit(entry.unit))
            ):
                raise saved.damaged("case", f'its entry for "{key}" cannot be read')
        threshold = self.threshold
        for name, share in (
            ("threshold", threshold.value),
            ("target sensitivity", threshold.sensitivity),
            ("prevalence", threshold.prevalence),
        ):
            if share is not None and not 0 <= share <= 1:
                raise saved.damaged("case", f"its {name} is not from 0 to 1")
        texts = (self.study, *self.notes.values(), *filter(None, (self.cohort, self.arm, self.model, self.level)))
        if not all(isinstance(text, str) for text in texts):
            raise saved.damaged("case", "a note or a choice is not text")
