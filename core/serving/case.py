"""A visitor's work on one study: the typed patient, the choices and the presenter's notes."""

from dataclasses import asdict, dataclass, field

from ..clinical.catalog import CATALOG
from ..data.cells import parse_number, split_value
from ..data.form import Entry
from ..errors import InputError
from . import stored
from .calculator import Calculator
from .evidence import Evidence, evidence_of
from .local import LocalFit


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
    """A number that the user set, or else the rule that gives one."""

    value: float | None = None
    rule: str | None = None

    def on(self, evidence: Evidence) -> float:
        if self.value is not None:
            return self.value
        return evidence.threshold_by(
            next((rule for rule in evidence.rules if rule.key == self.rule), evidence.rules[0])
        )

    def for_model(self, calculator: Calculator) -> float:
        return self.on(evidence_of(calculator))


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
        return stored.dumps("case", asdict(self))

    @classmethod
    def from_json(cls, data: bytes) -> "Case":
        fields = stored.loads("case", data)
        try:
            for name in ("entries", "pinned"):
                fields[name] = {key: Entry(*entry) for key, entry in fields[name].items()}
            fields["recalibration"] = fields["recalibration"] and LocalFit(**fields["recalibration"])
            fields["threshold"] = Threshold(**fields["threshold"])
            case = cls(**fields)
            case._check()
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            raise InputError(f"This case file is damaged ({error}).") from error
        return case

    def _check(self) -> None:
        for key, entry in (*self.entries.items(), *self.pinned.items()):
            if (
                not isinstance(entry.text, str)
                or (entry.unit and not CATALOG[key].find_unit(entry.unit))
                or key not in CATALOG
            ):
                raise ValueError(f"the entry for {key}")
        if not 0 <= (self.threshold.value or 0) <= 1:
            raise ValueError("the threshold")
        texts = (self.study, *self.notes.values(), *filter(None, (self.cohort, self.arm, self.model, self.level)))
        if not all(isinstance(text, str) for text in texts):
            raise ValueError("a note or a choice is not text")
