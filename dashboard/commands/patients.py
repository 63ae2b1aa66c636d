"""Commands about studies and patients."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from riskdesk.core.errors import BundleError, InputError
from riskdesk.dashboard.commands import options as o

if TYPE_CHECKING:
    import pandas as pd


def _print_csv(table: "pd.DataFrame") -> None:
    table.to_csv(sys.stdout, index=False, lineterminator="\n")


def studies(bundles: o.Bundles = None) -> None:
    """List studies, cohorts, arms and models. Defaults come first, or are starred."""
    from riskdesk.core.serving.store import cohort_folders, open_bundle
    from riskdesk.core.studies import all_studies

    for study in all_studies().values():
        print(f"{study.key}: {study.title}")
        for cohort, folder in cohort_folders(study, bundles).items():
            try:
                manifest = open_bundle(folder).manifest
            except BundleError as error:
                print(f"  cohort {cohort}: {error}")
                continue
            print(f"  cohort {cohort} (n = {sum(manifest.level_counts):,}{', quick test run' * manifest.quick})")
            for key, arm in manifest.arms.items():
                print(f"    arm {key}: {', '.join(model + '*' * (model == arm.default_model) for model in arm.models)}")


def variables() -> None:
    """Print the data dictionary as CSV."""
    from riskdesk.core import api

    _print_csv(api.variables())


def template(
    study: o.StudyKey,
    example: Annotated[bool, Option("--example", help="Fill it with invented patients.")] = False,
    cohort: o.Cohort = None,
    arm: o.Arm = None,
    model: o.Model = None,
    bundles: o.Bundles = None,
) -> None:
    """Print a CSV to fill in."""
    from riskdesk.core import api

    _print_csv(api.template(api.model(study, cohort, arm, model, bundles=bundles), example))


def score(
    study: o.StudyKey,
    file: o.File,
    explain: Annotated[bool, Option("--explain", help="Add the main drivers, the baseline and SHAP values.")] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A .csv or .xlsx file. Default: standard output.")
    ] = None,
    cohort: o.Cohort = None,
    arm: o.Arm = None,
    model: o.Model = None,
    level: o.Level = None,
    bundles: o.Bundles = None,
    recalibration: o.Recalibration = None,
    column: o.Columns = None,
    unit: o.Units = None,
    codes: o.Codes = None,
    decimal: o.Decimal = None,
    below_limit: o.BelowLimit = None,
    sheet: o.Sheet = None,
) -> None:
    """Score each row of a patient list."""
    from riskdesk.core import api
    from riskdesk.core.data.spreadsheet import WRITERS, write_whole

    if output:
        o.refuse_to_overwrite(file, output)
        if output.suffix.lower() not in WRITERS:
            raise InputError(f"The output's name must end in {' or '.join(WRITERS)}.")
    calculator = api.model(study, cohort, arm, model, level, bundles, recalibration)
    scored = api.score(calculator, file, explain, o.answers_of(column, unit, codes, decimal, below_limit, sheet), o.say)
    if output:
        write_whole(output, WRITERS[output.suffix.lower()](scored))
    else:
        _print_csv(scored)
    counts = ", ".join(f"{count:,} {status}" for status, count in scored["status"].value_counts().items())
    o.say(f"{counts}. {calculator.label}, {calculator.setting.label}: {calculator.outcome}.")


def cpx(
    file: o.File,
    weight: Annotated[float | None, Option(metavar="KG", help="Needed if the file does not give it.")] = None,
    rest_seconds: Annotated[float | None, Option(metavar="S", help="When rest ends.")] = None,
    end_seconds: Annotated[float | None, Option(metavar="S", help="When exercise ends.")] = None,
    column: o.Columns = None,
    sheet: o.Sheet = None,
    as_json: o.AsJson = False,
) -> None:
    """Summarise a breath-by-breath exercise test."""
    from riskdesk.core import api
    from riskdesk.core.data.exercise import measurement_texts

    result = api.cpx(file, weight, rest_seconds, end_seconds, o.pairs(column, "--column"), sheet)
    if as_json:
        o.print_json(result)
    else:
        print(*(f"{name}: {text}" for name, text in measurement_texts(result).items()), *result["notes"], sep="\n")
