"""The bytes of a file to grids of text, within stated limits. Nothing is written to disk."""

import csv
import io
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from ..errors import InputError
from .grid import PREAMBLE_LINES, Limits, Sheet, sheet_of
from .workbooks import read_excel_2003, read_workbook

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252", "gb18030", "cp932", "cp949"]


def _unlikeliness(match: Any) -> tuple[bool, float, int]:
    """A table has too few words to go on, so among equally tidy readings the commoner encoding wins."""
    rank = min(map(_ENCODINGS.index, match.could_be_from_charset))
    return rank > 0, round(match.chaos, 1), rank


def _delimited(data: bytes, limits: Limits) -> dict[str, Sheet]:
    from charset_normalizer import from_bytes

    limits.check_shape(data.count(b"\n") - PREAMBLE_LINES, 1)
    decoded = min(from_bytes(data, cp_isolation=_ENCODINGS, threshold=1), key=_unlikeliness, default=None)
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError("The file is not text in a known encoding. Save it as CSV (UTF-8) or Excel.")
    lines = text.splitlines()
    top = lines[:PREAMBLE_LINES]
    delimiter = max("\t;,|", key=partial(_regularity, top))
    # R's write.table parts its quoted names with spaces.
    delimiter = " " if '" "' in top[0] and delimiter not in top[0] else delimiter
    if _lacks_a_header_for_row_names(top, delimiter):
        text, lines[0] = delimiter + text, delimiter + lines[0]
    width = _widest(text, lines, delimiter)
    limits.check_shape(len(lines) - PREAMBLE_LINES, width)
    del lines
    options: dict[str, Any] = {"header": None, "names": range(width), "na_filter": False, "skip_blank_lines": False}
    return {"": Sheet(pd.read_csv(io.BytesIO(text.encode()), sep=delimiter, dtype="str", **options).fillna(""))}


def _lacks_a_header_for_row_names(lines: list[str], delimiter: str) -> bool:
    """As R writes a table: every row has one cell more than the header, and starts with a quoted name or its number."""
    header, *rows = csv.reader(lines, delimiter=delimiter)
    named = all(line.startswith('"') for line in lines) or all(row[:1] == [str(n)] for n, row in enumerate(rows, 1))
    return named and {len(row) for row in rows} == {len(header) + 1} and any(row[-1] for row in rows)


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


def _parquet(data: bytes, limits: Limits) -> dict[str, Sheet]:
    from pyarrow import parquet

    file = parquet.ParquetFile(io.BytesIO(data))
    about = file.metadata
    limits.check_shape(about.num_rows, about.num_columns)
    limits.check_size(
        sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups)), "The file unpacks to"
    )
    frame = file.read().to_pandas(integer_object_nulls=True)
    return {"": sheet_of(frame.reset_index() if any(frame.index.names) else frame)}


def _statistical(reader: str, labelled: bool = True) -> Callable[[bytes, Limits], dict[str, Sheet]]:
    def read(data: bytes, limits: Limits) -> dict[str, Sheet]:
        import pyreadstat

        about = getattr(pyreadstat, reader)(io.BytesIO(data), metadataonly=True)[1]
        limits.check_shape(about.number_rows or 0, about.number_columns)
        frame, about = getattr(pyreadstat, reader)(io.BytesIO(data))
        limits.check_shape(*frame.shape)
        frame = frame.astype(
            {name: "float32" for name, kind in about.readstat_variable_types.items() if kind == "float"}
        )
        for name, meanings in about.variable_value_labels.items() if labelled else ():
            frame[name] = frame[name].astype(object).replace(meanings)
        return {"": sheet_of(frame, tuple(label or "" for label in about.column_labels))}

    return read


_READERS = {
    **dict.fromkeys(("csv", "tsv", "tab", "txt", "dat", ""), _delimited),
    **dict.fromkeys(("xlsx", "xlsm", "xls", "ods"), read_workbook),
    "xml": read_excel_2003,
    **dict.fromkeys(("sav", "zsav"), _statistical("read_sav")),
    "dta": _statistical("read_dta"),
    "xpt": _statistical("read_xport", labelled=False),
    "parquet": _parquet,
}
SUFFIXES = tuple(filter(None, _READERS))


def read_sheets(data: bytes, name: str, limits: Limits) -> dict[str, Sheet]:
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
