"""The bytes of a file to grids of text, within stated limits. Nothing is written to disk."""

import csv
import fnmatch
import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError

MEGABYTE = 2**20
# A title or a device's patient panel may take this many lines before the header.
PREAMBLE_LINES = 200
# Cells with a value: those beyond column Z, and the row of any.
_FAR_COLUMN = re.compile(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>')
_FILLED_ROW = re.compile(rb'<c r="[A-Z]+(\d+)"[^>/]*>')
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252", "gb18030", "cp932", "cp949"]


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


def as_text(value: Any) -> str:
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value:.0f}" if value.is_integer() else repr(float(value))
    if isinstance(value, timedelta):
        return f"0:0:{value.total_seconds()}"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)


def grid_of(frame: pd.DataFrame) -> pd.DataFrame:
    """A typed table as text, with its header as the first row."""
    columns = {}
    for position, (name, column) in enumerate(frame.items()):
        # Going through text keeps a single-precision 7.1 from becoming 7.099999904.
        codes, distinct = pd.factorize(column.astype(str).astype(float) if column.dtype == "float32" else column)
        texts = pd.array([*map(as_text, distinct), str(name), ""], dtype="str")
        columns[position] = texts.take(np.r_[-2, codes])
    return pd.DataFrame(columns)


def _unlikeliness(match: Any) -> tuple[bool, float, int]:
    """A table has too few words to go on, so among equally tidy readings the commoner encoding wins."""
    rank = min(map(_ENCODINGS.index, match.could_be_from_charset))
    return rank > 0, round(match.chaos, 1), rank


def _delimited(data: bytes, limits: Limits) -> dict[str, pd.DataFrame]:
    from charset_normalizer import from_bytes

    limits.check_shape(data.count(b"\n") - PREAMBLE_LINES, 1)
    decoded = min(from_bytes(data, cp_isolation=_ENCODINGS, threshold=1), key=_unlikeliness, default=None)
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError("The file is not text in a known encoding. Save it as CSV (UTF-8) or Excel.")
    lines = text.splitlines()
    delimiter = max("\t;,|", key=partial(_regularity, lines[:PREAMBLE_LINES]))
    width = _widest(text, lines, delimiter)
    limits.check_shape(len(lines) - PREAMBLE_LINES, width)
    del lines
    options: dict[str, Any] = {"header": None, "names": range(width), "na_filter": False, "skip_blank_lines": False}
    return {"": pd.read_csv(io.BytesIO(text.encode()), sep=delimiter, dtype="str", **options).fillna("")}


def _regularity(lines: list[str], delimiter: str) -> tuple[int, int]:
    """How many lines share the commonest number of fields, if that is more than one; then that number."""
    widths = Counter(len(row) for row in csv.reader(lines, delimiter=delimiter) if len(row) > 1)
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    # Decimal commas can make commas look regular in a file that is split by something else.
    return count, width if delimiter != "," else 0


def _widest(text: str, lines: list[str], delimiter: str) -> int:
    if '"' not in text:
        return 1 + max((line.count(delimiter) for line in lines), default=0)
    rows = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, strict=True)
    try:
        return max(map(len, rows))
    except csv.Error as error:
        # Left alone, an unclosed quote would swallow the rows after it.
        raise InputError(f"A quotation mark on or before line {rows.line_num:,} is not closed ({error}).") from error


def _check_archive(archive: zipfile.ZipFile, limits: Limits) -> None:
    """A sheet is read as a full rectangle, so one stray value in a far corner could exhaust the memory."""
    limits.check_size(sum(member.file_size for member in archive.infolist()), "The workbook unpacks to")
    for name in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
        if far := set(_FAR_COLUMN.findall(sheet := archive.read(name))):
            columns = max(reduce(lambda number, letter: 26 * number + letter - ord("@"), letters, 0) for letters in far)
            limits.check_shape(max(map(int, _FILLED_ROW.findall(sheet))), columns)


def _workbook(data: bytes, limits: Limits) -> dict[str, pd.DataFrame]:
    from python_calamine import CalamineWorkbook

    if data.startswith(b"PK"):
        _check_archive(zipfile.ZipFile(io.BytesIO(data)), limits)
    book, grids = CalamineWorkbook.from_filelike(io.BytesIO(data)), {}
    for name in book.sheet_names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        limits.check_shape(sheet.height - PREAMBLE_LINES, sheet.width)
        grids[name] = pd.DataFrame([[as_text(cell) for cell in row] for row in sheet.to_python()], dtype="str")
    return grids


def _parquet(data: bytes, limits: Limits) -> dict[str, pd.DataFrame]:
    from pyarrow import parquet

    file = parquet.ParquetFile(io.BytesIO(data))
    about = file.metadata
    limits.check_shape(about.num_rows, about.num_columns)
    limits.check_size(
        sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups)), "The file unpacks to"
    )
    frame = file.read().to_pandas()
    return {"": grid_of(frame.reset_index() if any(frame.index.names) else frame)}


def _statistical(reader: str, labelled: bool = True) -> Callable[[bytes, Limits], dict[str, pd.DataFrame]]:
    def read(data: bytes, limits: Limits) -> dict[str, pd.DataFrame]:
        import pyreadstat

        about = getattr(pyreadstat, reader)(io.BytesIO(data), metadataonly=True)[1]
        limits.check_shape(about.number_rows or 0, about.number_columns)
        frame, about = getattr(pyreadstat, reader)(io.BytesIO(data))
        limits.check_shape(*frame.shape)
        for name, meanings in about.variable_value_labels.items() if labelled else ():
            frame[name] = frame[name].astype(object).replace(meanings)
        return {"": grid_of(frame)}

    return read


_READERS = {
    **dict.fromkeys(("csv", "tsv", "tab", "txt", "dat", ""), _delimited),
    **dict.fromkeys(("xlsx", "xlsm", "xls", "ods"), _workbook),
    **dict.fromkeys(("sav", "zsav"), _statistical("read_sav")),
    "dta": _statistical("read_dta"),
    "xpt": _statistical("read_xport", labelled=False),
    "parquet": _parquet,
}
SUFFIXES = tuple(filter(None, _READERS))


def read_grids(data: bytes, name: str, limits: Limits) -> dict[str, pd.DataFrame]:
    """Every sheet of the file, by name."""
    suffix = name.rpartition(".")[2].lower() if "." in name else ""
    if suffix not in _READERS:
        raise InputError(f"A .{suffix} file cannot be read. Unpack it or save it as one of: {', '.join(SUFFIXES)}.")
    limits.check_size(len(data))
    if not data.strip():
        raise InputError("The file is empty.")
    try:
        return _READERS[suffix](data, limits)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        raise InputError(f"The file cannot be read as .{suffix or 'csv'}: {str(error).strip()}") from error
