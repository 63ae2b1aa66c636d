"""Format 1's Parquet tables, which held a line for each person."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from ...clinical.catalog import CATALOG
from ...evidence.drivers import Contributions, Drivers, largest_first
from ...evidence.predictions import ROLES, Predictions
from ...evidence.results import Contender
from ...stats.disclosure import too_few
from ...study import Study
from ..contents import ArmEvidence, comparisons_for
from ..manifest import ArmRecord
from ..tables import Analyses, ArmTables, BaselineRow, CaseMixRow, Summary


def _by(table: pd.DataFrame, column: str) -> dict[Any, pd.DataFrame]:
    return dict(list(table.groupby(column, observed=True, sort=False)))


def _predictions(rows: pd.DataFrame, record: ArmRecord) -> Predictions:
    truth = rows.groupby("person")["truth"].first()
    parts = {key: part.set_index("person").reindex(truth.index) for key, part in _by(rows, "model").items()}

    def columns(name: str) -> dict[str, np.ndarray]:
        wanted = [f"{name}_{cut}" for cut in range(1, len(record.levels))]
        return {key: part[wanted].to_numpy(float) for key, part in parts.items() if part[wanted[0]].notna().any()}

    return Predictions(truth.index.to_numpy(), truth.to_numpy(np.int64), columns("risk"), columns("raw"))


def _baseline_rows(rows: pd.DataFrame) -> Iterator[BaselineRow]:
    for row in rows.to_dict("records"):
        first, second = (
            Summary(int(row[f"n_{side}"]), *(row[f"{name}_{side}"] for name in Summary.__struct_fields__[1:]))
            for side in "ab"
        )
        cells = [round(side.n * share) for side in (first, second) for share in (side.mean, 1 - side.mean)]
        if row["level"] < 0 or not too_few(cells):
            level = None if row["level"] < 0 else row["level"]
            yield BaselineRow(row["variable"], level, first, second, row["test"], row["p"], row["smd"])


def _drivers(rows: pd.DataFrame, study: Study, cut: int) -> Iterator[Drivers]:
    subgroups = {
        f"{one.key}={number}": f"{one.label}: {level}"
        for one in study.subgroups
        for number, level in enumerate(one.levels)
    }
    for group, part in _by(rows, "group").items():
        variables = {
            key: Contributions.of(value, shap, smooth, bool(CATALOG[key].levels))
            for key, one in _by(part, "variable").items()
            for value, shap, smooth in [one[["value", "shap", "smooth"]].to_numpy(float).T]
        }
        role, people = "training" if group == "training" else "test", len(part) // len(variables)
        yield Drivers(cut, role, subgroups.get(group, ""), people, largest_first(variables))


@dataclass(frozen=True)
class OldTables:
    tables: Mapping[str, pd.DataFrame]

    @classmethod
    def read(cls, files: Mapping[str, bytes]) -> "OldTables":
        return cls({name: pd.read_parquet(io.BytesIO(data)) for name, data in files.items()})

    def _of_arm(self, name: str, arm: str) -> pd.DataFrame:
        table = self.tables[name]
        return table[table["arm"] == arm].drop(columns="arm")

    def roles(self, arm: str) -> list[str]:
        present = set(self._of_arm("predictions", arm)["role"].unique())
        return [role for role in ROLES if role in present]

    def evidence(
        self, study: Study, records: Mapping[str, ArmRecord], arm: str, comparators: Mapping[str, str]
    ) -> ArmEvidence:
        record, people = records[arm], self.tables["people"].sort_values("person")
        predictions = {
            key: {role: _predictions(rows, one) for role, rows in _by(self._of_arm("predictions", key), "role").items()}
            for key, one in records.items()
        }
        known = {comparator.key: comparator.contender for comparator in study.comparators}
        contenders = {key: Contender(model.label) for key, model in record.models.items()} | {
            key: replace(known.get(key, Contender(label, comparator=True)), label=label)
            for key, label in comparators.items()
        }
        # These described the whole cohort, so an arm for part of it has none.
        described = {} if record.within else _by(self.tables["baseline"], "comparison")
        baseline = {name: list(_baseline_rows(rows)) for name, rows in described.items()}
        tables = ArmTables(
            thresholds=predictions[arm]["folds"].thresholds(study.threshold_rules),
            rules_in_folds=[],
            baseline=baseline,
            case_mix=[
                CaseMixRow(row.variable, row.level, row.first.mean, row.first.sd)
                for row in baseline.get("split", ())
                if row.variable in record.variables
            ],
            missingness={} if record.within else dict(self.tables["missingness"].to_numpy()),
            arm_comparisons=comparisons_for(arm, records, predictions),
            analyses=Analyses.of(
                {name: self._of_arm(name, arm) for name in Analyses.__struct_fields__ if name in self.tables}
            ),
        )
        explained = _by(self._of_arm("drivers", arm), "model")
        return ArmEvidence(
            predictions[arm],
            contenders,
            study.memberships(lambda subgroup: np.asarray(people.get(subgroup.key, -1))),
            {key: list(_drivers(rows, study, record.cut)) for key, rows in explained.items()},
            tables,
        )
