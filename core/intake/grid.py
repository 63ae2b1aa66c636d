"""A sheet as a grid of text, and the limits on its size."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..clinical.values import Array
from ..errors import InputError

MEGABYTE = 2**20
# A title or a device's patient panel may take this many lines before the header.
PREAMBLE_LINES = 200


@dataclass(frozen=True)
class Limits:
    # Applies to the file, and to what a compressed format unpacks to.
    megabytes: int
    rows: int
    cells: int
    columns: int = 16_384

    def check_size(self, size: int, what: str = "The file is") -> None:
        if size > self.megabytes * MEGABYTE:
            raise InputError(f"{what} {size / MEGABYTE:,.0f} MB. The limit is {self.megabytes:,} MB.")

    def check_shape(self, rows: int, columns: int) -> None:
        for count, limit, name in (
            (rows, self.rows, "rows"),
            (columns, self.columns, "columns"),
            (rows * columns, self.cells, "cells"),
        ):
            if count > limit:
                raise InputError(f"The file has {count:,} {name}. The limit is {limit:,}.")


COMMAND_LIMITS = Limits(megabytes=2000, rows=5_000_000, cells=150_000_000)
BROWSER_LIMITS = Limits(megabytes=400, rows=2_000_000, cells=50_000_000)


class Sheet(NamedTuple):
    grid: pd.DataFrame
    # The format itself says that the first line is the header, and that every other is a patient.
    typed: bool = False
    # A statistical package's description of each column.
    labels: tuple[str, ...] = ()


def rows_like(column: pd.Series, pattern: str) -> Array:
    """Whole cells, in either case. Each distinct text is tried once."""
    position, distinct = pd.factorize(column)
    return np.asarray(distinct.str.fullmatch(f"(?s){pattern}", case=False), dtype=bool)[position]


def as_text(value: Any) -> str:
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value:.0f}" if value.is_integer() else repr(float(value))
    if isinstance(value, timedelta):
        return f"0:0:{value.total_seconds()}"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value.tolist() if isinstance(value, np.ndarray) else value)


def sheet_of(frame: pd.DataFrame, labels: tuple[str, ...] = ()) -> Sheet:
    """A typed table as text, with its header as the first row."""
    columns = {}
    for position, (name, column) in enumerate(frame.items()):
        if column.dtype == object:
            # A list cannot be hashed, and True would count as the same value as 1.
            column = column.map(as_text, na_action="ignore")
        # Going through text keeps a single-precision 7.1 from becoming 7.099999904.
        codes, distinct = pd.factorize(column.astype(str).astype(float) if column.dtype == "float32" else column)
        texts = pd.array([*map(as_text, distinct), str(name), ""], dtype="str")
        columns[position] = texts.take(np.r_[-2, codes])
    return Sheet(pd.DataFrame(columns), True, labels)
