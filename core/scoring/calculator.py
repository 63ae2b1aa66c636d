"""One model of one study, ready to score patients."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ..bundle.bundle import Bundle
from ..bundle.manifest import ArmRecord
from ..bundle.store import cohort_folders, open_bundle
from ..bundle.tables import ArmTables
from ..clinical.catalog import CATALOG, in_catalog_order, labels, with_sources
from ..clinical.logic import NO, UNKNOWN
from ..clinical.values import Array, Values
from ..errors import InputError
from ..intake.cohort import Cohort
from ..intake.notes import Note, Severity, applying, worst
from ..model.fitted import FittedModel
from ..model.imputer import gap_patterns
from ..model.shapley import shapley_values
from ..model.shift import Shift
from ..study import Requirement, Setting, Study


@dataclass(frozen=True)
class Scores:
    values: Values
    # One column for each level; NaN where the row was refused.
    probabilities: Array
    risk: Array
    notes: tuple[Note, ...]
    severity: Array

    @property
    def scored(self) -> Array:
        return self.severity < Severity.REFUSED


def _chosen(kind: str, wanted: str | None, options: Iterable[str], default: str | None = None) -> str:
    known = list(options)
    if wanted is not None and wanted not in known:
        raise InputError(f'There is no {kind} "{wanted}". Choose from: {", ".join(known)}.')
    return wanted or default or known[0]


@dataclass(frozen=True)
class Calculator:
    study: Study
    bundle: Bundle
    cohort: str
    arm: str
    model: str
    # "Risk" is the probability of this level or worse.
    cut: int
    shift: Shift | None = None

    @classmethod
    def open(
        cls,
        study: Study,
        cohort: str | None = None,
        arm: str | None = None,
        model: str | None = None,
        level: str | None = None,
        bundles: Path | None = None,
    ) -> "Calculator":
        folders = cohort_folders(study, bundles)
        cohort = _chosen("cohort", cohort, folders)
        bundle = open_bundle(folders[cohort], study)
        arm = _chosen("arm", arm, bundle.manifest.arms)
        record = bundle.manifest.arms[arm]
        model = _chosen("model", model, record.models, record.default_model)
        level = _chosen("level", level, record.levels[1:], record.levels[record.cut])
        return cls(study, bundle, cohort, arm, model, record.levels.index(level))

    @property
    def record(self) -> ArmRecord:
        return self.bundle.manifest.arms[self.arm]

    @property
    def label(self) -> str:
        return self.record.models[self.model].label

    @cached_property
    def setting(self) -> Setting:
        manifest = self.bundle.manifest
        if manifest.own_outcome is None:
            return next(setting for setting in self.study.settings if setting.key == manifest.cohort)
        return Setting(
            manifest.cohort,
            f"Own data ({manifest.cohort})",
            "eligible people in the file that it was trained on",
            f'the outcome recorded as "{manifest.own_outcome}"',
            "Trained by a user with the paper's protocol, on whichever of its predictors their file had.",
            "The user's own file.",
        )

    @property
    def outcome(self) -> str:
        levels = self.record.levels
        if len(levels) == 2:
            return self.setting.outcome
        return f'level "{levels[self.cut]}"' + (" or worse" if self.cut < len(levels) - 1 else "")

    @property
    def stamp(self) -> str:
        """What every result and figure must be marked with."""
        marks = {"SIMULATED": self.setting.simulated, "QUICK TEST RUN": self.bundle.manifest.quick}
        return ", ".join(mark for mark, applies in marks.items() if applies)

    @property
    def fitted(self) -> FittedModel:
        return self.bundle.model(self.arm, self.model)

    @property
    def tables(self) -> ArmTables:
        return self.bundle.tables(self.arm)

    @property
    def requirements(self) -> tuple[Requirement, ...]:
        return self.study.requirements + self.setting.requirements

    @cached_property
    def main_inputs(self) -> tuple[str, ...]:
        """What the model and eligibility need, as opposed to staging and the established scores."""
        rule = self.study.rule
        needed = (key for requirement in self.requirements for key in requirement.inputs)
        return (*self.record.variables, *needed, *(rule.inputs if rule and rule.leads else ()))

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        scores = [comparator.established for comparator in self.study.comparators if comparator.established]
        beside = (key for score in scores for key in (*score.inputs, *score.limits))
        return with_sources(
            (*self.main_inputs, *beside, *(self.study.rule.inputs if self.study.rule else ())), asked_only=True
        )

    @cached_property
    def fields(self) -> tuple[str, ...]:
        """The boxes of the form and the columns of the template."""
        return in_catalog_order(key for key in self.inputs if not (made := CATALOG[key].derivation) or made.typed)

    def _corrected(self, probabilities: Array) -> Array:
        return self.shift.probabilities(probabilities) if self.shift else probabilities

    def probabilities(self, matrix: Array) -> Array:
        """Of each level, with any local recalibration. The columns of `matrix` are the arm's variables."""
        return self._corrected(self.fitted.probabilities(matrix))

    def contributions(self, matrix: Array) -> tuple[Array, Array]:
        """The baseline for each level, and Shapley values by patient, variable and level."""
        return shapley_values(self.fitted, matrix, self._corrected)

    def risk(self, probabilities: Array) -> Array:
        return probabilities[..., self.cut :].sum(axis=-1)

    def score(self, cohort: Cohort, validating: bool = False) -> Scores:
        """Validation also scores those whose outcome is already known: leaving them out would select on the outcome."""
        values = cohort.values
        refusals = applying([*cohort.notes, *self._missing(cohort), *self._eligibility(values, validating)])
        usable = worst(refusals, values.rows) < Severity.REFUSED
        probabilities = np.full((values.rows, len(self.record.levels)), np.nan)
        about: list[Note] = []
        if usable.any():
            matrix = values.matrix(self.record.variables)
            probabilities[usable] = self.probabilities(matrix[usable])
            about = [*self._cautions(matrix, usable), *self._disagreement(values, probabilities)]
        # A refused row needs its reason, not a list of assumptions.
        notes = applying(
            note if note.severity == Severity.REFUSED else replace(note, which=np.where(usable, note.which, -1))
            for note in (*refusals, *about)
        )
        return Scores(values, probabilities, self.risk(probabilities), notes, worst(notes, values.rows))

    def needed_text(self, key: str) -> str:
        derivation = CATALOG[key].derivation
        return CATALOG[key].label + (f" (or {labels(derivation.inputs)})" if derivation and derivation.asked else "")

    def _missing(self, cohort: Cohort) -> Iterator[Note]:
        for key in self.record.required:
            blank = np.isnan(cohort.values[key])
            for note in cohort.notes:
                if note.variable in with_sources([key]):
                    blank &= ~note.rows
            missing = self.needed_text(key)
            yield replace(Note.where(blank, Severity.REFUSED, f"{missing} is needed.", key), missing=missing)

    def _eligibility(self, values: Values, validating: bool) -> Iterator[Note]:
        for requirement in (one for one in self.requirements if one.defines_cohort or not validating):
            state = requirement.met(values)
            yield Note.where(state == NO, Severity.REFUSED, requirement.otherwise)
            if requirement.assumed:
                yield Note.where(state == UNKNOWN, Severity.OK, requirement.assumed)
        if self.record.within:
            key, levels = self.record.within
            subgroup = self.study.subgroup(key)
            text = (
                f"This arm is for {subgroup.label} {', '.join(subgroup.levels[n] for n in levels)} only. Choose "
                "another arm."
            )
            outside = ~np.isin(subgroup.assign(values), levels) & values.known(*self.record.required)
            yield Note.where(outside, Severity.REFUSED, text)

    def _cautions(self, matrix: Array, usable: Array) -> Iterator[Note]:
        encoder, gaps = self.fitted.encoder, np.isnan(matrix)
        if gaps[usable].any():
            examples, which = gap_patterns(gaps)
            names = (labels(np.array(encoder.variables)[gaps[row]]) for row in examples)
            texts = tuple(f"Unknown, so averaged over the likely values: {text}." for text in names)
            yield Note(Severity.WARNING, texts, np.where(gaps.any(axis=1), which, -1))
        for column, key, clamp, familiar in zip(
            matrix.T, encoder.variables, encoder.clamp.T, encoder.familiar.T, strict=True
        ):
            beyond = [column < clamp[0], column > clamp[1], column < familiar[0], column > familiar[1]]
            if np.any(beyond):
                variable = CATALOG[key]
                texts = (
                    f"{variable.label} is below the model's range and was taken as {variable.text(clamp[0])}.",
                    f"{variable.label} is above the model's range and was taken as {variable.text(clamp[1])}.",
                    f"{variable.label} is lower than in 99% of training patients, so the result is less certain.",
                    f"{variable.label} is higher than in 99% of training patients, so the result is less certain.",
                )
                yield Note(Severity.WARNING, texts, np.select(beyond, range(4), -1).astype(np.int8))

    def _disagreement(self, values: Values, probabilities: Array) -> Iterator[Note]:
        rule, levels = self.study.rule, self.study.levels
        if rule and rule.level:
            settled = rule.level(values)
            expected = settled if len(self.record.levels) == len(levels) else settled >= self.study.cut
            differs = ~np.isnan(settled) & (expected != np.nan_to_num(probabilities).argmax(axis=1))
            texts = tuple(f'The rule gives "{level}", and that is the answer: the model disagrees.' for level in levels)
            yield Note(Severity.WARNING, texts, np.where(differs, np.nan_to_num(settled), -1).astype(np.int8))
