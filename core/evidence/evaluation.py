"""Outcomes beside predictions: what every performance table and curve is drawn from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

import numpy as np

from ..clinical.values import Array
from ..scoring.calculator import Calculator
from ..stats.classes import by_level
from ..stats.thresholds import BEST_MCC, SENSITIVE, YOUDEN, ThresholdRule

ROLES = {
    "test": "Held-out",
    "nested": "Everyone, cross-validated",
    "folds": "Training, out of fold",
    "training": "Training, as fitted",
}


@dataclass(frozen=True)
class Track:
    """One model's or comparator's predictions. NaN where a score does not apply."""

    label: str
    risk: Array
    # Before recalibration.
    raw: Array | None = None
    # One column for each level.
    probabilities: Array | None = None
    comparator: bool = False
    # Predicts another outcome, so only its ranking can be compared.
    ranks_only: bool = False

    def take(self, rows: Array) -> "Track":
        raw, probabilities = (None if part is None else part[rows] for part in (self.raw, self.probabilities))
        return replace(self, risk=self.risk[rows], raw=raw, probabilities=probabilities)


@dataclass(frozen=True, eq=False)
class Evidence:
    truth: Array
    tracks: Mapping[str, Track]
    # The track in focus.
    model: str
    # Who these people are.
    source: str
    outcome: str
    # A mark that every figure must carry, such as "SIMULATED".
    stamp: str = ""
    levels: Array | None = None
    # For each subgroup's label, each level's rows.
    subgroups: Mapping[str, Mapping[str, Array]] = field(default_factory=dict)
    rules: tuple[ThresholdRule, ...] = (YOUDEN, BEST_MCC, SENSITIVE)
    # Gives a rule's threshold, where training data can fix it.
    fixed: Callable[[ThresholdRule], float] | None = None

    @property
    def track(self) -> Track:
        return self.tracks[self.model]

    @property
    def risk(self) -> Array:
        return self.track.risk

    @property
    def models(self) -> dict[str, Track]:
        return {key: track for key, track in self.tracks.items() if not track.comparator}

    @property
    def footer(self) -> str:
        return f"{self.source}: n = {len(self.truth):,}, {self.truth.sum():,} events"

    def threshold_by(self, rule: ThresholdRule) -> float:
        return self.fixed(rule) if self.fixed else rule(self.truth, self.risk)

    def take(self, rows: Array, name: str) -> "Evidence":
        return replace(
            self,
            truth=self.truth[rows],
            tracks={key: track.take(rows) for key, track in self.tracks.items()},
            source=f"{self.source}, {name}",
            levels=None if self.levels is None else self.levels[rows],
            subgroups={
                label: {level: among[rows] for level, among in parts.items()} for label, parts in self.subgroups.items()
            },
        )


def stamp_of(calculator: Calculator) -> str:
    marks = {"SIMULATED": calculator.setting.simulated, "QUICK TEST RUN": calculator.bundle.manifest.quick}
    return ", ".join(mark for mark, applies in marks.items() if applies)


def subgroup_rows(calculator: Calculator, assigned: Mapping[str, Array]) -> dict[str, dict[str, Array]]:
    found = {
        subgroup.label: {
            level: rows
            for number, level in enumerate(subgroup.levels)
            if (rows := assigned[subgroup.key] == number).any()
        }
        for subgroup in calculator.study.subgroups
        if subgroup.key in assigned
    }
    return {label: levels for label, levels in found.items() if levels}


def roles_of(calculator: Calculator) -> list[str]:
    present = set(calculator.bundle.table("predictions", calculator.arm)["role"].unique())
    return [role for role in ROLES if role in present]


def evidence_of(calculator: Calculator, role: str = "test") -> Evidence:
    """The bundle's own predictions, without any local recalibration. They hold no measurements and can be shared."""
    return _evidence(replace(calculator, shift=None), role)


@lru_cache(maxsize=512)
def fixed_threshold(calculator: Calculator, rule: ThresholdRule) -> float:
    """A rule's threshold before any local recalibration, from out-of-fold predictions for the training rows."""
    table = calculator.bundle.table("predictions", calculator.arm)
    rows = table[(table["role"] == "folds") & (table["model"] == calculator.model)]
    truth, risk = rows["truth"].to_numpy() >= calculator.cut, rows[f"risk_{calculator.cut}"].to_numpy(float)
    return rule(truth, risk)


@lru_cache(maxsize=32)
def _evidence(calculator: Calculator, role: str) -> Evidence:
    record, cut = calculator.record, calculator.cut
    table = calculator.bundle.table("predictions", calculator.arm)
    parts = {
        key: part.set_index("person") for key, part in table[table["role"] == role].groupby("model", observed=True)
    }
    people = parts[calculator.model].index
    established = {comparator.key for comparator in calculator.study.comparators if comparator.established}
    tracks = {}
    for key, label in ({key: model.label for key, model in record.models.items()} | record.comparators).items():
        if key in parts:
            part, compared = parts[key].reindex(people), key in record.comparators
            cumulative, raw = (
                part[[f"risk_{k}" for k in range(1, len(record.levels))]].to_numpy(float),
                part[f"raw_{cut}"],
            )
            tracks[key] = Track(
                label,
                cumulative[:, cut - 1],
                None if raw.isna().all() else raw.to_numpy(float),
                None if compared else by_level(cumulative),
                compared,
                key in established,
            )
    levels = parts[calculator.model]["truth"].to_numpy(np.int64)
    assigned = calculator.bundle.table("people").set_index("person").loc[people]
    return Evidence(
        levels >= cut,
        tracks,
        calculator.model,
        f"{calculator.setting.label} ({ROLES[role].lower()})",
        calculator.outcome,
        stamp_of(calculator),
        levels,
        subgroup_rows(calculator, {key: column.to_numpy() for key, column in assigned.items()}),
        calculator.study.threshold_rules,
        partial(fixed_threshold, calculator),
    )
