"""Tables to files that are safe to open in a spreadsheet."""

import io
import re
from pathlib import Path

import pandas as pd

from ..errors import InputError
from ..files import write_whole

_FORMULA = r"\s*[=+\-@].*|[\t\r].*"
_SIGNED_NUMBER = r"[+-]?([0-9]+([.,][0-9]+)?([eE][+-]?[0-9]+)?)?"
# Numbers that a spreadsheet gives back unchanged: not 007, 1.50 or a 16-digit identifier.
_LOSSLESS = re.compile(r"(?=.{1,15}$)-?(0|[1-9][0-9]*)(\.[0-9]*[1-9])?")
EXCEL_ROWS, EXCEL_CELL = 1_048_575, 32_767


def _escaped(texts: pd.Series) -> pd.Series:
    texts = texts.astype("str")
    runs = texts.str.fullmatch(f"(?s){_FORMULA}") & ~texts.str.fullmatch(_SIGNED_NUMBER)
    return texts.mask(runs, "'" + texts) if runs.any() else texts


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """Text that would run as a formula gets a leading apostrophe. The byte-order mark tells Excel the encoding."""
    columns = [column if pd.api.types.is_numeric_dtype(column) else _escaped(column) for _, column in frame.items()]
    headers = _escaped(pd.Series(frame.columns)).tolist()
    return pd.concat(columns, axis=1).to_csv(index=False, header=headers).encode("utf-8-sig")


def xlsx_bytes(frame: pd.DataFrame) -> bytes:
    from xlsxwriter import Workbook

    if len(frame) > EXCEL_ROWS:
        raise InputError(f"Excel holds at most {EXCEL_ROWS:,} rows. Save as CSV.")
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for position, (name, column) in enumerate(frame.items()):
            sheet.write_string(0, position, str(name))
            for row, cell in enumerate(column.tolist(), 1):
                if isinstance(cell, str) and len(cell) > EXCEL_CELL:
                    raise InputError(f"Row {row} has more text than an Excel cell holds. Save as CSV.")
                if isinstance(cell, str) and cell and not _LOSSLESS.fullmatch(cell):
                    sheet.write_string(row, position, cell)
                elif not pd.isna(cell) and cell != "":
                    sheet.write_number(row, position, float(cell))
    return file.getvalue()


WRITERS = {".csv": csv_bytes, ".xlsx": xlsx_bytes}


def save_table(path: Path, frame: pd.DataFrame) -> None:
    write_whole(path, WRITERS[path.suffix.lower()](frame))
