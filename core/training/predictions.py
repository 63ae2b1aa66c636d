"""The prediction table, from which every performance number and curve derives.

A row is one person under one arm, model and role. `risk_k` is the recalibrated probability of level k or worse, and
`raw_k` is the same before recalibration.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ..clinical.values import Array, Values
from ..stats.classes import at_or_above
from ..stats.groups import bin_means
from ..stats.logistic import expit, fit_logistic
from ..study import Comparator, Subgroup
from .protocol import Sample

# A comparator is left out if fewer held-out people than this have it.
_FEWEST_COMPARED = 10


def person_numbers(values: Values) -> Array:
    """Numbers that pair one person's rows across models. They follow a hash, so they do not reveal the file's order."""
    hashes = pd.util.hash_pandas_object(pd.DataFrame(values.columns).round(6), index=False).to_numpy()
    return hashes.argsort(kind="stable").argsort().astype(np.int32)


def people_table(people: Array, values: Values, subgroups: Sequence[Subgroup]) -> pd.DataFrame:
    assigned = {subgroup.key: subgroup.assign(values) for subgroup in subgroups}
    known = {
        key: np.nan_to_num(levels, nan=-1).astype(np.int8)
        for key, levels in assigned.items()
        if not np.isnan(levels).all()
    }
    return pd.DataFrame({"person": people, **known}).sort_values("person")


def _rows(model: str, role: str, people: Array, truth: Array, **cumulative: Array) -> pd.DataFrame:
    columns = {
        f"{name}_{level}": column.astype(np.float32)
        for name, matrix in cumulative.items()
        for level, column in enumerate(matrix.T, 1)
    }
    table = pd.DataFrame({"model": model, "role": role, "person": people, "truth": truth.astype(np.int8), **columns})
    return table.sort_values("person")


def model_rows(
    model: str, role: str, people: Array, truth: Array, calibrated: Array, raw: Array | None = None
) -> pd.DataFrame:
    before = {} if raw is None else {"raw": at_or_above(raw)}
    return _rows(model, role, people, truth, risk=at_or_above(calibrated), **before)


def comparator_rows(
    comparator: Comparator, training: Sample, held_out: Sample, people: Array, role: str
) -> Iterator[pd.DataFrame]:
    score, cuts = comparator.score(held_out.values), range(1, training.truth.max() + 1)
    has, fitted_on = ~np.isnan(score), comparator.score(training.values)
    known = ~np.isnan(fitted_on)
    if min(has.sum(), known.sum()) < _FEWEST_COMPARED:
        return
    if comparator.established:
        risks = [score[has] for _ in cuts]
    else:
        # One variable's risk would give the variable away, so it is stored for bins of five or more people.
        binned = bin_means(score[has], most=len(score))
        fits = (fit_logistic(training.truth[known] >= cut, fitted_on[known]).coefficients for cut in cuts)
        risks = [expit(intercept + slope * binned) for intercept, slope in fits]
    if not np.isnan(risks).any():
        yield _rows(comparator.key, role, people[has], held_out.truth[has], risk=np.column_stack(risks))
