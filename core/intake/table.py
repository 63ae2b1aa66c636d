"""The one table reader. Every line of a file becomes a title, a header, a row of units, a patient or a blank."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..clinical.values import Array
from ..errors import InputError, Remedy
from .formats import read_sheets
from .grid import COMMAND_LIMITS, PREAMBLE_LINES, Sheet, rows_like, sheet_of
from .layout import Shape, filled, find_header, is_banner, is_word, with_banner

Recognise = Callable[[str], bool]
_SAMPLE_LINES = PREAMBLE_LINES + 50
# A later header is looked for in this many columns of numbers.
_WATCHED_COLUMNS = 6
_NEAR_END = 10


class Heading(NamedTuple):
    """All that a file says about a column."""

    header: str
    # From a row of units, a heading over several columns, and a statistical package's label.
    unit: str = ""
    group: str = ""
    label: str = ""


@dataclass(frozen=True)
class Table:
    headings: tuple[Heading, ...]
    # Text exactly as in the file, one column for each heading. The index is the file's row number.
    cells: pd.DataFrame
    # Rows with more cells than there are headers, whose values may have slipped sideways.
    overflowing: Array
    # How many lines of each other kind the file has.
    other_lines: Mapping[str, int]
    # The top of the file, where a device writes the patient's weight.
    top: list[list[str]]

    @cached_property
    def by_name(self) -> dict[str, Heading]:
        """The headers made distinct, to point at one of two columns that share a name."""
        seen: Counter[str] = Counter()
        named: dict[str, Heading] = {}
        for position, heading in enumerate(self.headings, 1):
            name = distinct = " ".join(heading.header.split()) or f"column {position}"
            while distinct in named:
                seen[name] += 1
                distinct = f"{name} #{seen[name] + 1}"
            named[distinct] = heading
        return named

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self.by_name)

    def column(self, name: str) -> pd.Series:
        return self.cells[self.names.index(name)]

    @cached_property
    def stray_words(self) -> list[str]:
        """What could be a unit in a title, a footnote or a cell. Shorter words, such as "in", are too common."""
        first, last = self.cells.head(_NEAR_END).to_numpy(), self.cells.tail(_NEAR_END).to_numpy().tolist()
        remarks = " ".join(" ".join(line) for line in (*self.top, *last) if filled(line) <= 2 < len(self.headings))
        # A unit fills its column, where a surname such as Stone does not.
        usual = (cell for cells in first.T for cell, count in Counter(cells).items() if 2 * count > len(first))
        words = {*re.split(r"[\s,;:=()\[\]]+", remarks), *map(str.strip, usual)}
        return sorted(word for word in words if word[:1].isalpha() and (len(word) > 2 or word.casefold() == "lb"))

    @property
    def accounted(self) -> str:
        counts = {"of data": len(self.cells), **self.other_lines}
        parts = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
        return f"{sum(counts.values()):,} lines: {parts}."


def _later_headers(body: pd.DataFrame, shape: Shape, header: list[str]) -> Iterator[int]:
    """Positions in `body`. One that differs from the first would put the rows below it under the wrong names."""
    watched = [position for position in shape.numeric if header[position].strip()][:_WATCHED_COLUMNS]
    lettered = sum(rows_like(body[position], r"\s*[^\s\d<>≤≥=+.,-].*").astype(int) for position in watched)
    suspects = np.flatnonzero(2 * np.asarray(lettered) > len(watched))
    for position, line in zip(suspects, body.iloc[suspects].to_numpy().tolist(), strict=True):
        words = {line[at].strip() for at in watched if is_word(line[at])}
        if [cell.strip().casefold() for cell in line] == [cell.strip().casefold() for cell in header]:
            yield int(position)
            continue
        reordered = 2 * filled([*set(line) & set(header)]) >= filled(header)
        renamed = len(words) == len(watched) > 1 and shape.could_head(line) and not shape.is_units(line)
        if reordered or (renamed and not shape.answers_like_others(line)):
            number = body.index[position]
            raise InputError(
                f"Line {number} is a second header, and differs from the first. Give each block a file of its own, or "
                "say which header to read from.",
                Remedy("header-row", str(number)),
            )


def _rows_of_data(
    body: pd.DataFrame, counts: Array, shape: Shape, above: list[list[str]], lines: Counter[str]
) -> Array:
    """`above` has the header and any row of units. Where they are repeated, they and their titles go to `lines`."""
    is_data = counts > 0
    for position in _later_headers(body, shape, above[0]):
        for kind, line, at in zip(("header", "of units"), above, range(position, len(body)), strict=False):
            if kind == "header" or body.iloc[at].tolist() == line:
                is_data[at] = False
                lines[kind] += 1
        while (position := position - 1) >= 0 and counts[position] <= 1 < shape.width - 1:
            lines["title"] += int(counts[position])
            is_data[position] = False
    if not is_data.any():
        raise InputError("The file has a header but no rows of data.")
    return is_data


def _table_of(sheet: Sheet, header_row: int | None, under_a_summary: bool) -> Table:
    grid = sheet.grid.set_axis(sheet.grid.index + 1)
    if sheet.typed:
        labels = sheet.labels or ("",) * grid.shape[1]
        headings = tuple(Heading(name, label=label) for name, label in zip(grid.iloc[0], labels, strict=True))
        return Table(headings, grid.iloc[1:], np.zeros(len(grid) - 1, dtype=bool), {"header": 1}, [])
    if header_row is not None and not 1 <= header_row <= len(grid):
        raise InputError(f"The header cannot be line {header_row}: the lines run from 1 to {len(grid):,}.")
    top = grid.head((header_row or 0) + _SAMPLE_LINES).to_numpy().tolist()
    shape = Shape.of(top)
    at = find_header(top, shape, under_a_summary) if header_row is None else header_row - 1
    if not filled(top[at]) or (shape.is_data(top[at]) and not shape.could_head(top[at])):
        raise InputError(f"Line {at + 1} cannot be the header: it is blank, or holds a patient's numbers.")
    blank = [""] * grid.shape[1]
    banner = top[at - 1] if at and not under_a_summary and is_banner(top[at - 1]) else blank
    headers, groups = with_banner(top[at], banner)
    units = top[at + 1] if at + 1 < len(top) and shape.is_units(top[at + 1]) else blank
    body = grid.iloc[at + 1 + (units is not blank) :]
    # One column at a time, since a file can be far too large to copy whole.
    has_text = np.column_stack([((column != "") & ~column.str.isspace()).to_numpy(bool) for _, column in body.items()])
    has_banner, has_units = banner is not blank, units is not blank
    titles = sum(bool(filled(line)) for line in top[:at]) - has_banner
    lines = Counter({"title": titles, "header": 1 + has_banner, "of units": int(has_units)})
    is_data = _rows_of_data(body, has_text.sum(axis=1), shape, top[at : at + 1 + has_units], lines)
    lines["blank"] = len(grid) - lines.total() - int(is_data.sum())
    named = max(position for position, name in enumerate(headers) if name.strip()) + 1
    spill = has_text[is_data, named:]
    used = named + int(np.flatnonzero(spill.any(axis=0)).max(initial=-1)) + 1
    # An unnamed column that most rows fill is a column; one that a few rows reach is an overflow.
    overflowing = spill[:, (spill.mean(axis=0) <= 0.5) | (len(spill) == 1)].any(axis=1)
    headings = tuple(map(Heading, headers[:used], units, groups))
    cells = body.iloc[:, :used]
    return Table(headings, cells if is_data.all() else cells[is_data], np.asarray(overflowing), lines, top)


def usual_sheet(sheets: Mapping[str, Sheet], recognise: Recognise) -> str:
    """The only one with a table, or else the one that has most of the names that are wanted."""
    if len(sheets) == 1:
        return next(iter(sheets))
    tops = {name: sheet.grid.head(PREAMBLE_LINES).to_numpy().tolist() for name, sheet in sheets.items()}
    tops = {name: top for name, top in tops.items() if any(map(filled, top))}
    if not tops:
        raise InputError("The file is empty.")
    merits = {
        name: (bool(Shape.of(top).numeric), max(sum(map(recognise, set(filter(is_word, line)))) for line in top))
        for name, top in tops.items()
    }
    best = [name for name, merit in merits.items() if merit == max(merits.values())]
    if len(best) > 1:
        raise InputError(f"Several sheets could hold the data: {', '.join(best)}. Name one.", Remedy("sheet", best[0]))
    return best[0]


def table_in(
    sheets: Mapping[str, Sheet], name: str, header_row: int | None = None, under_a_summary: bool = False
) -> Table:
    if name not in sheets:
        raise InputError(f'There is no sheet "{name}". The sheets are: {", ".join(sheets)}.')
    grid, typed, _ = sheets[name]
    if grid.empty or not (typed or any(map(filled, grid.head(PREAMBLE_LINES).to_numpy()))):
        raise InputError(f'The sheet "{name}" is empty.' if name else "The table has no rows of data.")
    table = _table_of(sheets[name], header_row, under_a_summary)
    if table.cells.empty:
        raise InputError("The table has no rows of data.")
    return table


def open_table(
    source: str | Path | pd.DataFrame,
    recognise: Recognise,
    sheet: str | int | None = None,
    header_row: int | None = None,
    under_a_summary: bool = False,
) -> Table:
    if isinstance(source, pd.DataFrame):
        return table_in({"": sheet_of(source)}, "")
    path = Path(source)
    try:
        COMMAND_LIMITS.check_size(path.stat().st_size)
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    sheets = read_sheets(data, path.name, COMMAND_LIMITS)
    return table_in(
        sheets, usual_sheet(sheets, recognise) if sheet is None else str(sheet), header_row, under_a_summary
    )
