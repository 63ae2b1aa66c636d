"""Trains every arm of a study on one cohort, from one split."""

import platform
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from ..bundle.manifest import FORMAT, ArmRecord, Manifest
from ..clinical.catalog import in_catalog_order
from ..clinical.values import Array
from ..errors import InputError
from ..intake.cohort import Cohort
from ..model.fitted import Predictor
from ..study import Study
from .analyses import Trained
from .baseline import baseline_table, missingness_table
from .design import Design, Method, design
from .effort import Effort
from .finishing import Cast, default_model, finish
from .fitting import fit_for_serving, learners_for, with_stack
from .predictions import comparator_rows, people_table, person_numbers
from .protocol import Arm, Protocol, Sample
from .runner import Workshop
from .synthetic import copula_draws

# An arm needs this many training rows in every level for its folds to hold each level.
FEWEST_IN_A_LEVEL = 15
_LIBRARIES = ("numpy", "scikit-learn", "lightgbm", "shap", "joblib", "onnxruntime", "skl2onnx", "imbalanced-learn")


class Result(NamedTuple):
    manifest: Manifest
    tables: dict[str, pd.DataFrame]
    predictors: dict[str, dict[str, Predictor]]


def held_out_rows(outcome: Array, protocol: Protocol) -> Array:
    rows = np.arange(len(outcome))
    return np.isin(
        rows, train_test_split(rows, test_size=protocol.test_share, stratify=outcome, random_state=protocol.seed)[1]
    )


@dataclass
class Training:
    study: Study
    protocol: Protocol
    cohort: Cohort
    held_out: Array
    effort: Effort = Effort()
    workshop: Workshop = Workshop()
    _methods: dict[str, Method] = field(default_factory=dict)
    _records: dict[str, ArmRecord] = field(default_factory=dict)
    _predictors: dict[str, dict[str, Predictor]] = field(default_factory=dict)
    _tables: dict[str, list[pd.DataFrame]] = field(default_factory=lambda: defaultdict(list))
    _omitted: list[str] = field(default_factory=list)

    def run(self, key: str, arms: tuple[Arm, ...]) -> Result:
        assert self.cohort.outcome is not None
        everyone, people = Sample(self.cohort.values, self.cohort.outcome), person_numbers(self.cohort.values)
        for arm in sorted(arms, key=lambda arm: arm.variables_from is not None):
            self._train(arm, everyone, people)
        if not self._records:
            raise InputError(" ".join(self._omitted))
        tables = {name: pd.concat(parts, ignore_index=True) for name, parts in self._tables.items()}
        tables |= {
            "people": people_table(people, everyone.values, self.study.subgroups),
            **self._summaries(arms, everyone),
        }
        manifest = Manifest(
            format=FORMAT,
            study=self.study.key,
            cohort=key,
            own_outcome=None,
            quick=self.effort.quick,
            seed=self.protocol.seed,
            balance=self.protocol.balance.label,
            protocol_hash=self.protocol.digest(arms),
            data_hash=self.cohort.digest(),
            source_hashes=dict(self.cohort.source_hashes),
            libraries=_versions(),
            flow=list(map(list, self.cohort.flow)),
            level_counts=np.bincount(everyone.truth).tolist(),
            arms={arm.key: self._records[arm.key] for arm in arms if arm.key in self._records},
            omitted=self._omitted,
            files={},
        )
        return Result(manifest, tables, self._predictors)

    def _summaries(self, arms: tuple[Arm, ...], everyone: Sample) -> dict[str, pd.DataFrame]:
        values, event = everyone.values, everyone.truth >= self.study.cut
        keys = in_catalog_order(key for arm in arms for key in arm.candidates if values.known(key).any())
        comparisons = {
            "outcome": (values.take(~event), values.take(event)),
            "split": (values.take(~self.held_out), values.take(self.held_out)),
        }
        if self.cohort.incomplete:
            comparisons["inclusion"] = (values, self.cohort.incomplete)
        return {"baseline": baseline_table(comparisons, keys), "missingness": missingness_table(values, keys)}

    def _keep(self, arm: Arm, name: str, table: pd.DataFrame) -> None:
        self._tables[name].append(table.assign(arm=arm.key))

    def _variables(self, method: Method, training: Sample) -> tuple[str, ...]:
        arm = method.arm
        if arm.selector or not arm.variables_from:
            selection = self.workshop.run_one(f"{arm.key}: selection", partial(method.select, training))
            for name, table in selection.tables.items():
                self._keep(arm, name, table)
        if arm.variables_from:
            return method.with_fixed(self._records[arm.variables_from].variables, training)
        return selection.variables

    def _obstacle(self, method: Method, training: Sample, test: Sample, levels: int) -> str | None:
        if np.bincount(training.truth, minlength=levels).min() < FEWEST_IN_A_LEVEL or len(test.truth) < 10:
            return f"it needs {FEWEST_IN_A_LEVEL} training rows in each outcome level and 10 held-out rows"
        if method.arm.variables_from and method.arm.variables_from not in self._records:
            return "the arm that chooses its predictors was not trained"
        return None if method.usable(training)[0] else "the data have none of its predictors"

    def _train(self, arm: Arm, cohort: Sample, people: Array) -> None:
        subgroups = {subgroup.key: subgroup for subgroup in self.study.subgroups}
        rows = np.isin(subgroups[arm.within[0]].assign(cohort.values), arm.within[1]) if arm.within else people >= 0
        original, people, test = cohort.take(rows), people[rows], self.held_out[rows]
        everyone = original._replace(truth=(original.truth >= self.study.cut) * 1) if arm.two_levels else original
        levels, cut = (("no", "yes"), 1) if arm.two_levels else (self.study.levels, self.study.cut)
        method = Method(self.protocol, arm, self.effort, self.protocol.seed, self.effort.count(self.protocol.folds, 2))
        training, held_out = everyone.take(~test), everyone.take(test)
        if obstacle := self._obstacle(method, training, held_out, len(levels)):
            self._omitted.append(f'The arm "{arm.key}" was not trained: {obstacle}.')
            return
        self._methods[arm.key] = method
        variables = self._variables(method, training)
        made = design(method, training, variables)

        # The slowest learners go first, so that no worker is left waiting for one at the end.
        learners = learners_for(method, training.truth)
        fitted = self.workshop.run(
            f"{arm.key}: models", [partial(fit_for_serving, method, made, one) for one in learners[::-1]]
        )
        fits = with_stack(method, made, {one.key: fit for one, fit in zip(learners, fitted[::-1], strict=True)})
        groups = {
            f"{subgroup.key}={number}": subgroup.assign(held_out.values) == number
            for subgroup in self.study.subgroups
            if subgroup.explained
            for number in range(len(subgroup.levels))
        }
        cast = Cast(training, held_out, people[~test], people[test], groups, cut, _canaries(made, self.protocol.seed))
        jobs = [partial(finish, method, made, cast, *item) for item in reversed(fits.items())]
        finished = dict(zip(fits, self.workshop.run(f"{arm.key}: explanations", jobs)[::-1], strict=True))

        compared = [
            (comparator, table)
            for comparator in self.study.comparators
            for table in comparator_rows(comparator, training, held_out, people[test], "test")
        ]
        drivers = pd.concat(one.drivers for one in finished.values())
        self._keep(
            arm,
            "predictions",
            pd.concat([*(one.predictions for one in finished.values()), *(table for _, table in compared)]),
        )
        self._keep(arm, "drivers", drivers)
        records = {key: one.record for key, one in finished.items()}
        self._predictors[arm.key] = {
            key: Predictor(made.whole.imputer, made.whole.encoder, fit.scorer, fit.recalibration, *finished[key][:2])
            for key, fit in fits.items()
        }
        self._records[arm.key] = ArmRecord(
            label=arm.label,
            variables=list(variables),
            required=[key for key in variables if key in arm.required] or [variables[0]],
            levels=list(levels),
            cut=cut,
            within=[arm.within[0], list(arm.within[1])] if arm.within else None,
            selected_by=arm.variables_from or arm.key,
            dropped=list(method.usable(training)[1]),
            training_counts=np.bincount(training.truth, minlength=len(levels)).tolist(),
            test_counts=np.bincount(held_out.truth, minlength=len(levels)).tolist(),
            default_model=default_model(records),
            models=records,
            comparators={comparator.key: comparator.label for comparator, _ in compared},
            canaries=[[None if np.isnan(value) else value for value in row] for row in cast.canaries.tolist()],
        )
        selection = self._methods[arm.variables_from or arm.key]
        trained = Trained(
            self.study, method, selection, everyone, original, people, ~test, test, made, fits, drivers, self.workshop
        )
        for analysis in arm.analyses:
            for name, table in analysis(trained).items():
                self._keep(arm, name, table)


def _canaries(made: Design, seed: int) -> Array:
    """Three invented patients. One has an unknown input, so that the imputer is checked too."""
    canaries = copula_draws(made.whole.matrix, made.whole.encoder.levels > 0, 3, seed + 1).round(3)
    canaries[-1, -1] = np.nan
    return canaries


def _versions() -> dict[str, str]:
    import xgboost

    return {"python": platform.python_version(), "xgboost": xgboost.__version__} | {
        name: version(name) for name in _LIBRARIES
    }
