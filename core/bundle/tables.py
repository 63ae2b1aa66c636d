"""The tables that an arm's evidence holds, beside its results."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import msgspec

from ..evidence.predictions import ArmComparison, Thresholds
from ..record import Number, Record
from .archive import decoded

if TYPE_CHECKING:
    import pandas as pd


class Summary(Record, frozen=True):
    """Of those who have a value. For a level, the mean is its share."""

    n: int
    mean: Number
    sd: Number
    q1: Number
    median: Number
    q3: Number


class BaselineRow(Record, frozen=True):
    variable: str
    # None for a number.
    level: int | None
    first: Summary
    second: Summary
    test: str
    p: Number
    standardised_difference: Number


class CaseMixRow(Record, frozen=True):
    """One of the model's inputs in the people that it was fitted to."""

    variable: str
    level: int | None
    mean: Number
    sd: Number


class BorutaRow(Record, frozen=True):
    variable: str
    rank: int
    boruta: bool
    elimination: bool


class EliminationRow(Record, frozen=True):
    size: int
    auc: Number
    sd: Number


class ScreenRow(Record, frozen=True):
    variable: str
    p: Number
    result: str


class FilterRow(ScreenRow, frozen=True):
    importance: Number


class LassoRow(Record, frozen=True):
    variable: str
    lasso: Number
    importance: Number
    kept: bool


class WrapperRow(Record, frozen=True):
    algorithm: str
    direction: str
    size: int
    accuracy: Number
    # Keys, with spaces between.
    variables: str
    best: bool


class SubsetRow(Record, frozen=True):
    size: int
    variables: str
    C: Number
    gamma: Number
    accuracy: Number
    sensitivity: Number
    specificity: Number
    f1: Number
    auc: Number
    product: Number
    search_auc: Number
    searched: int
    best: bool


class StabilityRow(Record, frozen=True):
    variable: str
    filter: Number
    wrappers: Number
    resamples: int


class RepeatRow(Record, frozen=True):
    model: str
    split: int
    auc: Number
    brier: Number
    accuracy: Number
    sensitivity: Number
    specificity: Number
    ppv: Number
    f1: Number
    mcc: Number


class OddsRow(Record, frozen=True):
    model: str
    analysis: str
    term: str
    ratio: Number
    low: Number
    high: Number
    p: Number


class AblationRow(Record, frozen=True):
    members: str
    accuracy: Number
    majority: Number
    precision: Number
    recall: Number
    f1: Number
    kappa: Number
    auroc: Number
    brier: Number


class Analyses(Record, frozen=True):
    """How predictors were chosen, and what else the paper reports. A protocol fills only some of them."""

    boruta: tuple[BorutaRow, ...] = ()
    elimination: tuple[EliminationRow, ...] = ()
    screens: tuple[ScreenRow, ...] = ()
    lasso: tuple[LassoRow, ...] = ()
    filter: tuple[FilterRow, ...] = ()
    wrappers: tuple[WrapperRow, ...] = ()
    subsets: tuple[SubsetRow, ...] = ()
    stability: tuple[StabilityRow, ...] = ()
    repeats: tuple[RepeatRow, ...] = ()
    odds: tuple[OddsRow, ...] = ()
    ablation: tuple[AblationRow, ...] = ()

    @classmethod
    def of(cls, tables: Mapping[str, "pd.DataFrame"]) -> "Analyses":
        return msgspec.convert(
            {name: table.to_dict("records") for name, table in tables.items()}, cls, dec_hook=decoded
        )


class RuleInFolds(Record, frozen=True):
    """A threshold rule in nested cross-validation, where each fold fixes its own threshold."""

    model: str
    cut: int
    rule: str
    sensitivity: Number
    specificity: Number


class ArmTables(Record, frozen=True):
    # Fixed on out-of-fold predictions for the people that the models were fitted to.
    thresholds: Thresholds
    rules_in_folds: list[RuleInFolds]
    # By what divides the two groups: "outcome", "split" or "inclusion".
    baseline: dict[str, list[BaselineRow]]
    case_mix: list[CaseMixRow]
    # The share of people who lack each candidate predictor.
    missingness: dict[str, float]
    # With the other arms that have the same people and outcome.
    arm_comparisons: list[ArmComparison]
    analyses: Analyses


def as_frame(rows: Sequence[Record]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(list(map(msgspec.structs.asdict, rows)))
