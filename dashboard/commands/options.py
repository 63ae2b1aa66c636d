"""Options that several commands share. Nothing heavy is imported until a command runs."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from riskdesk.core.errors import InputError

if TYPE_CHECKING:
    from riskdesk.core.intake.matching import Answers

StudyKey = Annotated[str, Argument(metavar="STUDY", help="A key from `riskdesk studies`.")]
StudyOrAll = Annotated[str, Argument(metavar="STUDY", help="A key from `riskdesk studies`, or `all`.")]
File = Annotated[Path, Argument(metavar="FILE", help="CSV, TSV, Excel, Stata, SPSS, SAS transport or Parquet.")]
Cohort = Annotated[str | None, Option(help="Default: the study's real cohort.")]
Arm = Annotated[str | None, Option(help="Default: the cohort's first arm.")]
Model = Annotated[str | None, Option(help="Default: the arm's default model.")]
Level = Annotated[str | None, Option(help="For a graded outcome: risk means this level or worse.")]
Bundles = Annotated[Path | None, Option(help="A folder of your own bundles.")]
Recalibration = Annotated[Path | None, Option(help="A file from `riskdesk recalibrate`.")]
Outcome = Annotated[str, Option(metavar="COL", help="The outcome's column.")]
Event = Annotated[str | None, Option(help="The outcome value that is the event, unless it is 1, yes or true.")]
Threshold = Annotated[str | None, Option(metavar="T", help="As 0.075 or 7.5%.")]
Share = Annotated[str, Option(help="As 0.8 or 80%.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Columns = Annotated[
    list[str] | None, Option("--column", metavar="HEADER=KEY", help="What a column is. An empty KEY ignores it.")
]
Units = Annotated[list[str] | None, Option("--unit", metavar="KEY=UNIT", help="A column's unit.")]
Codes = Annotated[
    list[str] | None, Option("--codes", metavar="KEY:CODE=LEVEL,...", help="Such as sex:1=male,2=female.")
]
Decimal = Annotated[str | None, Option(metavar="MARK", help='The decimal mark, "." or ",", for numbers like 1,234.')]
BelowLimit = Annotated[str | None, Option(metavar="half|limit", help="What to take a value such as <0.5 as.")]
Sheet = Annotated[str | None, Option(help="The workbook's sheet.")]


def say(message: str) -> None:
    print(message, file=sys.stderr)


def pairs(texts: list[str] | None, option: str) -> dict[str, str]:
    if wrong := [text for text in texts or () if "=" not in text]:
        raise InputError(f'{option} needs the form NAME=VALUE, not "{wrong[0]}".')
    return {name.strip(): value.strip() for name, _, value in (text.rpartition("=") for text in texts or ())}


def answers_of(
    columns: list[str] | None,
    units: list[str] | None,
    codes: list[str] | None,
    decimal: str | None,
    below_limit: str | None,
    sheet: str | None,
) -> "Answers":
    from riskdesk.core.intake.headers import parse_codes
    from riskdesk.core.intake.matching import Answers

    meanings = {key: parse_codes(text) for key, _, text in (one.partition(":") for one in codes or ())}
    if not all(meanings.values()):
        raise InputError("--codes needs the form KEY:CODE=LEVEL,CODE=LEVEL, such as sex:1=male,2=female.")
    return Answers(pairs(columns, "--column"), pairs(units, "--unit"), meanings, decimal, below_limit, sheet)


def share_of(text: str) -> float:
    from riskdesk.core.intake.cells import parse_number
    from riskdesk.core.scoring.case import parse_percent

    return parse_percent(text, text) if text.endswith("%") else parse_number(text)


def threshold_of(text: str | None) -> float | None:
    return None if text is None else share_of(text)
