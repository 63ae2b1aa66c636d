"""Spreadsheets to grids of text, with each value as its user sees it."""

import fnmatch
import io
import re
import zipfile
from functools import reduce
from typing import Any

import pandas as pd

from .grid import PREAMBLE_LINES, Limits, Sheet, as_text

# Cells with a value: those beyond column Z, and the row of any.
_FAR_COLUMN = re.compile(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>')
_FILLED_ROW = re.compile(rb'<c r="[A-Z]+(\d+)"[^>/]*>')
# A cell style that shows a percentage or leading zeros.
_TELLING_STYLE = re.compile(rb'<xf [^>]*numFmtId="(?:9|10)"|formatCode="(?:[^"]*%[^"]*|00[0\\ -]*)"')
_QUOTED = re.compile(r'"[^"]*"|\\.')
_SPREADSHEET = "{urn:schemas-microsoft-com:office:spreadsheet}"


def _check_archive(archive: zipfile.ZipFile, limits: Limits) -> bool:
    """Says whether any cell shows something other than its bare value.

    A sheet is read as a full rectangle, so one stray value in a far corner could exhaust the memory.
    """
    limits.check_size(sum(member.file_size for member in archive.infolist()), "The workbook unpacks to")
    names = archive.namelist()
    telling = "xl/styles.xml" in names and bool(_TELLING_STYLE.search(archive.read("xl/styles.xml")))
    for name in fnmatch.filter(names, "xl/worksheets/*.xml"):
        if far := set(_FAR_COLUMN.findall(sheet := archive.read(name))):
            columns = max(reduce(lambda number, letter: 26 * number + letter - ord("@"), letters, 0) for letters in far)
            limits.check_shape(max(map(int, _FILLED_ROW.findall(sheet))), columns)
        telling |= b' t="e"' in sheet
    return telling


def _as_shown(cell: Any) -> str | None:
    """An error, a percentage or a padded identifier. None for any other cell."""
    if cell.data_type == "e":
        return cell.value
    if cell.data_type != "n" or cell.value is None:
        return None
    if "%" in _QUOTED.sub("", style := cell.number_format):
        return f"{100 * cell.value:.12g}%"
    if re.fullmatch(r"00[0 -]*", style := style.replace("\\", "")) and cell.value >= 0 and cell.value % 1 == 0:
        digits = iter(padded := f"{cell.value:.0f}".zfill(style.count("0")))
        return padded if len(padded) > style.count("0") else re.sub("0", lambda _: next(digits), style)
    return None


def _restyle(data: bytes, sheets: dict[str, list[list[str]]]) -> None:
    """The quick reader knows nothing of styles, so a slower one goes over the workbooks where they matter."""
    from openpyxl import load_workbook

    for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()
        for texts, cells in zip(sheets[sheet.title], sheet.iter_rows(), strict=False):
            for position, cell in enumerate(cells[: len(texts)]):
                texts[position] = _as_shown(cell) or texts[position]


def read_workbook(data: bytes, limits: Limits) -> dict[str, Sheet]:
    from python_calamine import CalamineWorkbook

    if b"<?xml" in data[:20]:
        return read_excel_2003(data, limits)
    styled = data.startswith(b"PK") and _check_archive(zipfile.ZipFile(io.BytesIO(data)), limits)
    book, sheets = CalamineWorkbook.from_filelike(io.BytesIO(data)), {}
    for name in book.sheet_names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        last_row, last_column = sheet.end or (0, 0)
        limits.check_shape(last_row - PREAMBLE_LINES, last_column)
        sheets[name] = [[as_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    if styled:
        _restyle(data, sheets)
    return {name: Sheet(pd.DataFrame(rows, dtype="str")) for name, rows in sheets.items()}


def _positioned(parent: Any, tag: str) -> dict[int, Any]:
    """Rows or cells by position. One that follows a gap says where it is, and a merged one takes several places."""
    found, position = {}, 0
    for element in parent.iter(_SPREADSHEET + tag):
        position = int(element.get(f"{_SPREADSHEET}Index", position + 1)) - 1
        found[position] = element
        position += 1 + int(element.get(f"{_SPREADSHEET}MergeAcross", 0))
    return found


def read_excel_2003(data: bytes, limits: Limits) -> dict[str, Sheet]:
    from defusedxml.ElementTree import fromstring

    sheets = {}
    for sheet in fromstring(data, forbid_dtd=True).iter(f"{_SPREADSHEET}Worksheet"):
        rows = {number: _positioned(row, "Cell") for number, row in _positioned(sheet, "Row").items()}
        height, width = max(rows, default=0) + 1, max((max(row, default=0) for row in rows.values()), default=0) + 1
        limits.check_shape(height, width)
        texts = [[""] * width for _ in range(height)]
        for number, row in rows.items():
            for position, cell in row.items():
                value = cell.find(f"{_SPREADSHEET}Data")
                texts[number][position] = "" if value is None else "".join(value.itertext())
        sheets[sheet.get(f"{_SPREADSHEET}Name", "")] = Sheet(pd.DataFrame(texts, dtype="str"))
    return sheets
