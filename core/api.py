"""Riskdesk from Python. The command line is a thin layer over these functions.

Wherever data are taken, a path or a pandas DataFrame will do.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from .bundle import store
from .clinical.catalog import CATALOG, in_catalog_order
from .clinical.values import Values
from .clinical.variable import plain
from .errors import InputError, RiskdeskError
from .evidence.validation import USUAL_THRESHOLD, Validation, of_predictions
from .exercise.analysis import analyse
from .exercise.trace import is_signal, read_trace
from .exercise.verdict import peak_verdict
from .files import check_output, write_whole
from .intake.answers import Answers
from .intake.form import entries_of
from .intake.grid import as_text
from .intake.headers import patient_glossary
from .intake.matching import match_columns, tied_to_columns
from .intake.predictions import read_predictions
from .intake.readings import Readings
from .intake.table import Table, open_table
from .scoring import lists, recalibration, validation
from .scoring.calculator import Calculator
from .scoring.case import Threshold
from .scoring.recalibration import LocalFit
from .scoring.result import PatientResult
from .scoring.saved_answers import answers_from_json, answers_to_json
from .stats.summary import summarise_counts
from .stats.thresholds import Confusion
from .studies import all_studies, appraisal_of, find_study, protocol_of
from .studies.examples import EXAMPLES

if TYPE_CHECKING:
    import shap

__all__ = [
    "Answers",
    "Calculator",
    "LocalFit",
    "RiskdeskError",
    "cpx",
    "evaluate",
    "explain",
    "export",
    "load_answers",
    "model",
    "per_thousand",
    "recalibrate",
    "retrain",
    "save_answers",
    "score",
    "studies",
    "template",
    "train",
    "upgrade",
    "validate",
    "variables",
]

Data: TypeAlias = str | Path | pd.DataFrame
# A data frame's columns and outcomes need not be text.
Column: TypeAlias = Hashable
Event: TypeAlias = str | float | bool | None
Say = Callable[[str], None]
Progress = Callable[[str, int, int], None]
NO_ANSWERS = Answers()
ALL = "all"


def _silent(message: str) -> None:
    """The default for `say`, which hears how columns were read."""


def _no_progress(stage: str, done: int, total: int) -> None:
    """The default for `progress`, which hears how far training has come."""


def studies() -> list[str]:
    return list(all_studies())


def variables() -> pd.DataFrame:
    """The data dictionary."""
    return pd.DataFrame(
        {
            "key": key,
            "label": variable.label,
            "values": ", ".join(variable.levels) or variable.range_text(variable.unit),
            "other_units": ", ".join(unit.name for unit in variable.units[1:]),
            "derived_from": ", ".join(variable.derivation.inputs) if variable.derivation else "",
            "aliases": ", ".join(variable.aliases),
        }
        for key, variable in CATALOG.items()
    )


def model(
    study: str,
    cohort: str | None = None,
    arm: str | None = None,
    model: str | None = None,
    level: str | None = None,
    bundles: str | Path | None = None,
    recalibration: str | Path | LocalFit | None = None,
) -> Calculator:
    """By default, what the study's page opens with; with a recalibration, the model that it was made for."""
    if isinstance(recalibration, str | Path):
        recalibration = LocalFit.from_json(read_bytes(recalibration))
    if recalibration and recalibration.study == study:
        cohort, arm = cohort or recalibration.cohort, arm or recalibration.arm
        model, level = model or recalibration.model, level or recalibration.level
    calculator = Calculator.open(find_study(study), cohort, arm, model, level, Path(bundles) if bundles else None)
    return recalibration.apply(calculator) if recalibration else calculator


def read_bytes(path: str | Path) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _calculator(which: str | Calculator) -> Calculator:
    return model(which) if isinstance(which, str) else which


def _event_text(event: Event) -> str | None:
    return None if event is None else as_text(event)


def _calculators(which: str | Calculator | Sequence[str | Calculator]) -> list[Calculator]:
    several = studies() if which == ALL else which
    return list(map(_calculator, [several] if isinstance(several, str | Calculator) else several))


def _patient_table(data: Data, answers: Answers) -> Table:
    return open_table(data, patient_glossary().knows, answers.sheet, answers.header_row)


def _read(
    calculators: Sequence[Calculator], data: Data, answers: Answers, say: Say, outcome: str | None = None
) -> tuple[Table, Readings]:
    table = _patient_table(data, answers)
    matches = match_columns(table, lists.inputs_of(calculators), answers.without(outcome))
    readings = lists.read_list(calculators, table, matches)
    say(f"{lists.described(table, matches)} {lists.absent_text(calculators, matches)}".strip())
    return table, readings


def save_answers(answers: Answers, data: Data, path: str | Path) -> None:
    """For the next export of this file. Each answer is tied to the column that it is about."""
    check_output(Path(path), [".json"], None if isinstance(data, pd.DataFrame) else Path(data))
    table = _patient_table(data, answers)
    write_whole(Path(path), answers_to_json(tied_to_columns(table, match_columns(table, CATALOG, answers), answers)))


def load_answers(path: str | Path) -> Answers:
    return answers_from_json(read_bytes(path))


def template(study: str | Calculator, example: bool = False) -> pd.DataFrame:
    """The columns to fill in; with `example`, holding invented patients. The study may be "all"."""
    calculators = _calculators(study)
    fields = in_catalog_order(key for calculator in calculators for key in calculator.fields)
    examples = EXAMPLES if study == ALL else calculators[0].study.examples
    rows = [[patient.get(key) for key in fields] for patient in examples.values()] if example else []
    return pd.DataFrame(rows, columns=fields, dtype=object)


def score(
    study: str | Calculator | Sequence[str | Calculator],
    data: Data,
    explain: bool = False,
    answers: Answers = NO_ANSWERS,
    say: Say = _silent,
) -> pd.DataFrame:
    """Every row, in order, with its own columns and then `risk`, `status` and `notes`.

    For "all", or a list of studies, each study's columns start with its key.
    """
    calculators = _calculators(study)
    if not calculators or len({one.study for one in calculators}) < len(calculators):
        raise InputError("Give each study to be scored once.")
    table, readings = _read(calculators, data, answers, say)
    if study != ALL and isinstance(study, str | Calculator):
        results = lists.result_columns(calculators[0], calculators[0].cohort_in(readings), explain)
    else:
        results = lists.columns_for_each(calculators, readings, explain)
    original = data if isinstance(data, pd.DataFrame) else lists.as_written(table).reset_index(drop=True)
    return lists.beside_input(original, results)


def explain(study: str | Calculator, data: Data, answers: Answers = NO_ANSWERS) -> "shap.Explanation":
    """SHAP values of the calibrated risk, with inputs in their canonical units. A refused row is NaN.

    Where measurements can outrank the model, a last feature, "measured", holds what they add.
    """
    import shap

    calculator = _calculator(study)
    scores = calculator.score(calculator.cohort_in(_read([calculator], data, answers, _silent)[1]))
    baseline, each = lists.contributions(calculator, scores)
    keys = [key for key in each if key != lists.MEASURED or calculator.measurements]
    values = np.column_stack([each[key] for key in keys])
    return shap.Explanation(values, baseline, scores.values.matrix(keys), feature_names=keys)


def _share(value: float, name: str = "threshold") -> float:
    if not 0 <= value <= 1:
        raise InputError(f"The {name} must be from 0 to 1, not {value:g}.")
    return value


def per_thousand(sensitivity: float, specificity: float, prevalence: float) -> dict[str, float | None]:
    """What a published sensitivity and specificity mean for 1,000 people."""
    shares = (_share(sensitivity, "sensitivity"), _share(specificity, "specificity"), _share(prevalence, "prevalence"))
    return summarise_counts(Confusion.expected(*shares))


def _names(columns: Column | Iterable[Column]) -> list[str]:
    return list(map(str, columns if isinstance(columns, Iterable) and not isinstance(columns, str) else [columns]))


def evaluate(
    data: Data,
    outcome: Column,
    risks: Column | Iterable[Column] = (),
    threshold: float = USUAL_THRESHOLD,
    event: Event = None,
    percent: bool | None = None,
    sheet: str | int | None = None,
    scores: Column | Iterable[Column] = (),
    cutoff: float | None = None,
    scales: Mapping[Any, str] | None = None,
    answers: Answers = NO_ANSWERS,
    say: Say = _silent,
) -> dict[str, Any]:
    """The performance of any model's predictions, and of points scores, markers and tests.

    `scales` says of a column of risks that it is in "percent" or a "share". `cutoff` is for the scores.
    """
    outcome, risks, scores = str(outcome), _names(risks), _names(scores)
    wanted = set(map(plain, (outcome, *risks, *scores)))
    sheet = answers.sheet if sheet is None else sheet
    table = open_table(data, lambda header: plain(header) in wanted, sheet, answers.header_row)
    read = read_predictions(
        table, outcome, risks, scores, _event_text(event), percent, scales, answers.id, answers.decimal
    )
    say(table.accounted)
    return of_predictions(*read, outcome).summary(_share(threshold), cutoff)


def _validation(
    calculator: Calculator, data: Data, outcome: Column, event: Event, answers: Answers, say: Say
) -> Validation:
    outcome = str(outcome)
    table, readings = _read([calculator], data, answers, say, outcome)
    outcomes = validation.read_outcomes(calculator, table, outcome, _event_text(event), answers.id)
    return validation.validate(calculator, calculator.cohort_in(readings), outcomes)


def validate(
    study: str | Calculator,
    data: Data,
    outcome: Column,
    threshold: float | None = None,
    event: Event = None,
    answers: Answers = NO_ANSWERS,
    say: Say = _silent,
) -> dict[str, Any]:
    """A model's performance on your patients.

    The default threshold is the one fixed on its training data, moved along with the risks by any recalibration.
    """
    calculator = _calculator(study)
    threshold = Threshold().for_model(calculator) if threshold is None else _share(threshold)
    return _validation(calculator, data, outcome, event, answers, say).summary(threshold)


def recalibrate(
    study: str | Calculator,
    data: Data,
    outcome: Column,
    slope: bool = False,
    event: Event = None,
    answers: Answers = NO_ANSWERS,
    say: Say = _silent,
) -> LocalFit:
    """A local correction of the intercept, and optionally the slope. Pass it to `model`, or save its `to_json()`."""
    calculator = replace(_calculator(study), shift=None)
    result = _validation(calculator, data, outcome, event, answers, say)
    for warning in result.warnings:
        say(warning)
    return recalibration.recalibrate(calculator, result.evaluation.truth, result.evaluation.risk, slope)


def cpx(
    data: Data,
    weight: float | None = None,
    rest_seconds: float | None = None,
    end_seconds: float | None = None,
    columns: Mapping[Any, str] | None = None,
    sheet: str | int | None = None,
    header_row: int | None = None,
) -> dict[str, Any]:
    """Rest, R1 and peak from a breath-by-breath export. `columns` maps a header to a signal."""
    chosen = {signal: header for header, signal in (columns or {}).items()}
    table = open_table(data, is_signal, sheet, header_row, under_a_summary=True)
    test = analyse(read_trace(table, weight, chosen), rest_seconds, end_seconds)
    verdict = peak_verdict(Values({key: value for key, value in test.patient_values().items() if value is not None}))
    steps = (f"{step.advice} ({step.source})" for step in verdict.next_steps)
    return test.summary() | {"notes": [*test.notes, f"{verdict.rule}: {verdict.answer}.", *verdict.caveats, *steps]}


def export(
    study: str | Calculator,
    path: str | Path,
    threshold: float | None = None,
    patient: Mapping[str, Any] | PatientResult | None = None,
    notes: Mapping[str, str] | None = None,
    prevalence: float | None = None,
) -> None:
    """The journal-club deck (.pptx) or report (.html). Without `patient`, the worked example is an invented one.

    A local `prevalence` sets the predictive values, the counts per 1,000 and the net benefit.
    """
    from .exhibits.paper.talk import Talk
    from .render.exports import FORMATS

    calculator, path = _calculator(study), Path(path)
    check_output(path, FORMATS)
    threshold = Threshold().for_model(calculator) if threshold is None else _share(threshold)
    # Nobody is there to ask about a doubtful value, so it is scored as given, with its warning.
    answer = PatientResult(calculator, entries_of(patient, "confirmed")) if isinstance(patient, Mapping) else patient
    prevalence = None if prevalence is None else _share(prevalence, "prevalence")
    talk = Talk(calculator, appraisal_of(calculator.study), threshold, answer, notes or {}, prevalence)
    write_whole(path, FORMATS[path.suffix.lower()](talk))


def train(
    studies: str | Sequence[str] = (),
    out: str | Path | None = None,
    sources: str | Path | None = None,
    quick: bool = False,
    cohort: str | None = None,
    say: Say = _silent,
    progress: Progress = _no_progress,
) -> Path:
    """Refits the bundled cohorts and returns their folder. Wrap it in `joblib.parallel_config` for workers."""
    from .cohorts.sources import Sources
    from .training.effort import Effort
    from .training.job import train_bundle
    from .training.lock import check_free

    root, keys = store.output_folder(out, shippable=not quick), [studies] if isinstance(studies, str) else studies
    chosen = list(map(find_study, keys or all_studies()))
    plans = [
        (study, key, plan)
        for study in chosen
        for key, plan in protocol_of(study).plans.items()
        if cohort in (None, key)
    ]
    if not plans:
        raise InputError(f'None of these studies has a cohort "{cohort}".')
    for study, key, _ in plans:
        check_free(root / study.key / key)
    # Every source is read first, so that a missing file fails at once and not after half an hour.
    cohorts = [plan.build(Sources(Path(sources) if sources else None)) for _, _, plan in plans]
    for (study, key, plan), built in zip(plans, cohorts, strict=True):
        say(f"Training {study.key} on {key}")
        train_bundle(study, protocol_of(study), built, plan.arms, root / study.key / key, Effort(quick), progress, say)
    return root


def retrain(
    study: str,
    data: Data,
    outcome: Column,
    out: str | Path | None = None,
    name: str = "own",
    event: Event = None,
    quick: bool = False,
    answers: Answers = NO_ANSWERS,
    say: Say = _silent,
    progress: Progress = _no_progress,
) -> Path:
    """Runs a paper's protocol on your own patients. The bundle appears as the cohort `name`."""
    from .training import own
    from .training.effort import Effort
    from .training.job import train_bundle
    from .training.lock import check_free

    described, root = find_study(study), store.output_folder(out, shippable=False)
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise InputError("The cohort's name may hold only letters, digits, dots, hyphens and underscores.")
    check_free(root / study / name)
    protocol, outcome = protocol_of(described), str(outcome)
    cohort = own.read_cohort(
        described, protocol, _patient_table(data, answers), outcome, _event_text(event), answers, say
    )
    cautions = own.check_sample_size(described, protocol, cohort, say)
    train_bundle(
        described,
        protocol,
        cohort,
        protocol.own_arms,
        root / study / name,
        Effort(quick),
        progress,
        say,
        outcome,
        cautions,
    )
    return root


def upgrade(bundles: str | Path, say: Say = _silent) -> None:
    """Rewrites each bundle of format 1 in this folder, in place, so that it holds no line for any one person."""
    from .bundle.upgrade import upgrade_bundle
    from .training.lock import locked_for_training

    found = [(study, folder) for study in all_studies().values() for folder in store.own_folders(study, Path(bundles))]
    if not found:
        raise InputError(f"{bundles} holds no bundles. Name the folder that training wrote to.")
    for study, folder in found:
        with locked_for_training(folder):
            say(f"{'Rewrote' if upgrade_bundle(folder, study) else 'Already up to date:'} {folder}")
