"""The one table reader: finds the header, the unit row and the rows of data in a file as people save it."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ..clinical.values import Array
from ..errors import InputError, Remedy
from .formats import COMMAND_LIMITS, PREAMBLE_LINES, Limits, grid_of, read_grids

Recognise = Callable[[str], bool]

_STARTS_WITH_NUMBER = re.compile(r"\s*[<>+-]?[.,]?\d[\d.,: ]*(e[+-]?\d+)?%?\s*", re.I)
_UNIT = re.compile(
    r"\s*[(\[]?(\S+/\S+|k?g|[cm]?m|mm ?hg|%|s|sec|min|y(ea)?rs?|bpm|w(att)?s?|\S*mm:ss\S*)[)\]]?\s*", re.I
)


@dataclass(frozen=True)
class Table:
    headers: tuple[str, ...]
    # From a row of units under the header; otherwise blank.
    units: tuple[str, ...]
    # Text exactly as in the file, one column for each header. The index is the file's row number.
    cells: pd.DataFrame
    # Rows with more cells than there are headers, whose values may have slipped sideways.
    overflowing: Array
    # The top of the file, where a device writes the patient's weight.
    top: list[list[str]]

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The headers made distinct, to point at one of two columns that share a name."""
        seen: Counter[str] = Counter()
        names = []
        for position, header in enumerate(self.headers, 1):
            name = " ".join(header.split()) or f"column {position}"
            seen[name] += 1
            names.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
        return tuple(names)

    def column(self, name: str) -> pd.Series:
        return self.cells[self.names.index(name)]


def _header_of(top: list[list[str]], recognise: Recognise) -> tuple[int, int]:
    """The header's row and how many names in it are known: the row with most, else the first full row of words."""
    known = [len({cell for cell in row if cell.strip() and recognise(cell)}) for row in top]
    filled = [sum(bool(cell.strip()) for cell in row) for row in top]
    usual = Counter(filter(None, filled)).most_common(1)[0][0]
    wide = [row for row, count in enumerate(filled) if count >= usual]
    if max(known) > 1:
        return known.index(max(known)), max(known)
    row = max(wide, key=lambda row: (known[row], -row))
    return row, known[row]


def _is_unit_row(row: list[str]) -> bool:
    cells = [cell for cell in row if cell.strip() and cell.strip().casefold() not in ("m", "n/a")]
    units = sum(bool(_UNIT.fullmatch(cell)) for cell in cells)
    numbers = sum(bool(_STARTS_WITH_NUMBER.fullmatch(cell)) for cell in cells)
    if cells and not "".join(cells).strip("- "):
        return True
    return units >= max(1, len(cells) / 4) and numbers <= units // 10


def _table_of(grid: pd.DataFrame, top: list[list[str]], header: int) -> Table:
    headers = top[header]
    with_units = header + 1 < len(top) and _is_unit_row(top[header + 1])
    body = grid.iloc[header + 1 + with_units :].set_axis(grid.index[header + 1 + with_units :] + 1)
    filled = np.column_stack([(body[column].str.strip() != "").to_numpy(bool) for column in body])
    named = max(position for position, name in enumerate(headers) if name.strip()) + 1
    used = max(named, int(np.flatnonzero(filled.any(axis=0)).max(initial=0)) + 1)
    # An unnamed column that most rows fill is a column; one that a few rows reach is an overflow.
    rows = filled.any(axis=1)
    if not rows.any():
        raise InputError("The file has a header but no rows of data.")
    spill = filled[rows, named:]
    overflowing = spill[:, spill.mean(axis=0) <= 0.5].any(axis=1) if rows.sum() > 1 else spill.any(axis=1)
    units = top[header + 1] if with_units else [""] * used
    return Table(tuple(headers[:used]), tuple(units[:used]), body.loc[rows, : used - 1], np.asarray(overflowing), top)


def _choose(grids: dict[str, pd.DataFrame], recognise: Recognise, sheet: str | None) -> Table:
    if sheet is not None and sheet not in grids:
        raise InputError(f'There is no sheet "{sheet}". The sheets are: {", ".join(grids)}.')
    tops = {
        name: grid.head(PREAMBLE_LINES).to_numpy().tolist() for name, grid in grids.items() if sheet in (None, name)
    }
    found = {name: _header_of(top, recognise) for name, top in tops.items() if any("".join(row).strip() for row in top)}
    if not found:
        raise InputError("The file is empty.")
    most = max(known for _, known in found.values())
    best = [name for name, (_, known) in found.items() if known == most]
    if len(best) > 1:
        raise InputError(f"Several sheets could hold the data: {', '.join(best)}. Name one.", Remedy("sheet", best[0]))
    return _table_of(grids[best[0]], tops[best[0]], found[best[0]][0])


def read_table(
    data: bytes, name: str, recognise: Recognise, limits: Limits = COMMAND_LIMITS, sheet: str | None = None
) -> Table:
    return _choose(read_grids(data, name, limits), recognise, sheet)


def open_table(source: str | Path | pd.DataFrame, recognise: Recognise, sheet: str | int | None = None) -> Table:
    if isinstance(source, pd.DataFrame):
        # Every row of a data frame is a patient, even an empty one.
        cells, headers = grid_of(source).iloc[1:], tuple(map(str, source.columns))
        if cells.empty:
            raise InputError("The table has no rows of data.")
        return Table(headers, ("",) * len(headers), cells, np.zeros(len(cells), dtype=bool), [])
    path = Path(source)
    try:
        COMMAND_LIMITS.check_size(path.stat().st_size)
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    return read_table(data, path.name, recognise, sheet=None if sheet is None else str(sheet))
