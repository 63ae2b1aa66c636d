"""Results worked out from each person's own outcome and predictions, when first asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..clinical.values import Array
from ..stats.calibration import brier_with_interval, calibration_intercept, calibration_slope
from ..stats.classes import class_metrics, confusion_matrix
from ..stats.discrimination import Difference, auc, auc_difference, precision_recall_curve
from .results import Contender, LevelResults, Statistics


@dataclass(frozen=True, eq=False)
class ExactTrack:
    contender: Contender
    truth: Array
    # NaN where a score does not apply.
    risk: Array
    raw: "ExactTrack | None" = None
    required_only: "ExactTrack | None" = None
    # Each person's true level, and their probability of each level.
    by_level: tuple[Array, Array] | None = None

    @cached_property
    def statistics(self) -> Statistics:
        truth, risk = self.truth, self.risk
        return Statistics(
            auc(truth, risk),
            calibration_slope(truth, risk),
            calibration_intercept(truth, risk),
            brier_with_interval(truth, risk),
            float(risk.mean()),
            precision_recall_curve(truth, risk)[2],
        )

    @cached_property
    def levels(self) -> LevelResults | None:
        if self.by_level is None:
            return None
        return LevelResults(class_metrics(*self.by_level), confusion_matrix(*self.by_level).tolist())

    def take(self, rows: Array) -> "ExactTrack":
        return replace(
            self,
            truth=self.truth[rows],
            risk=self.risk[rows],
            raw=self.raw and self.raw.take(rows),
            required_only=self.required_only and self.required_only.take(rows),
            by_level=self.by_level and (self.by_level[0][rows], self.by_level[1][rows]),
        )


@dataclass(frozen=True, eq=False)
class ExactResults:
    # Row for row the same people.
    columns: Mapping[str, ExactTrack]
    # For each subgroup's label, each level's rows.
    memberships: Mapping[str, Mapping[str, Array]] = field(default_factory=dict)

    @property
    def people(self) -> int:
        return len(next(iter(self.columns.values())).truth)

    @cached_property
    def tracks(self) -> dict[str, ExactTrack]:
        return {key: track for key, track in self.columns.items() if not np.isnan(track.risk).any()}

    @cached_property
    def subgroups(self) -> dict[str, dict[str, "ExactResults"]]:
        return {
            label: {
                level: ExactResults({key: track.take(rows) for key, track in self.columns.items()})
                for level, rows in levels.items()
            }
            for label, levels in self.memberships.items()
        }

    @cached_property
    def scored_by(self) -> dict[str, "ExactResults"]:
        models = {key: track for key, track in self.tracks.items() if not track.contender.comparator}
        return {
            key: ExactResults(
                {
                    name: ExactTrack(track.contender, track.truth[rows], track.risk[rows])
                    for name, track in (models | {key: score}).items()
                }
            )
            for key, score in self.columns.items()
            if key not in self.tracks and (rows := ~np.isnan(score.risk)).any()
        }

    def auc_difference(self, first: str, second: str) -> Difference:
        return auc_difference(self.tracks[first].truth, self.tracks[first].risk, self.tracks[second].risk)
