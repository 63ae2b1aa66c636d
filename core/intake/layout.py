"""What each line at the top of a sheet is, from the table's shape alone: words above columns of numbers."""

import re
from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple

from ..errors import InputError, Remedy
from .cells import is_missing

Line = Sequence[str]

# Also a date, a time, a limit, a pair of pressures, or a number with a short unit; but not "4 m walk" or "1. Age".
_NUMBER = re.compile(r"\s*[<>≤≥=+−-]*\s*[.,]?\d(?!.*[^\W\d_]{3})", re.S)
_UNIT = re.compile(
    r"\s*([(\[].*[)\]]|.*\d\s*=.*|.*=\s*\d.*|(?=.*[^\W\d])\S*/\S.*|k?g|lbs?|[cm]?m|in|mm ?hg|%|s|sec(ond)?s?|min"
    r"|y(ea)?rs?|bpm|points|w(att)?s?|\S*mm:ss\S*)\s*",
    re.I | re.S,
)
# The lines at the end of the sample, which are data however long the preamble is.
_LAST_LINES = 30
_ENOUGH_COLUMNS = 100


def filled(line: Line) -> int:
    return sum(map(bool, map(str.strip, line)))


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.match(cell))


def is_word(cell: str) -> bool:
    return not (is_missing(cell) or _is_number(cell))


class Shape(NamedTuple):
    # Positions of the columns that hold numbers.
    numeric: list[int]
    # How many cells a line of data usually fills.
    width: int
    # What the other columns hold in lines of data, by position.
    answers: dict[int, set[str]]

    @classmethod
    def of(cls, lines: Sequence[Line]) -> "Shape":
        last = [line for line in lines if any(map(str.strip, line))][-_LAST_LINES:]
        counts = [sum(map(_is_number, line)) for line in last]
        data = [line for line, count in zip(last, counts, strict=True) if 2 * count >= max(*counts, 1)]
        numeric = [
            position
            for position, cells in enumerate(zip(*data, strict=True))
            if sum(map(_is_number, cells)) > sum(map(is_word, cells))
        ]
        answers = {position: set(filter(is_word, cells)) for position, cells in enumerate(zip(*data, strict=True))}
        for position in numeric:
            del answers[position]
        return cls(numeric, median_low(map(filled, data or last)), answers)

    def _over_numbers(self, line: Line) -> list[str]:
        return [line[position] for position in self.numeric[:: 1 + len(self.numeric) // _ENOUGH_COLUMNS]]

    def could_head(self, line: Line) -> bool:
        """It has different words over most columns of numbers. A patient who "refused" every test has only one."""
        if not self.numeric:
            return filled(line) >= self.width
        cells = self._over_numbers(line)
        words = set(filter(is_word, cells))
        return (
            len(words) > sum(map(_is_number, cells)) and 2 * len(words) >= len(cells) and 2 * filled(line) >= self.width
        )

    def answers_like_others(self, line: Line) -> bool:
        """Tells a patient with words for numbers from a second header. Not from the first: "Smoker" can be both."""
        alike = [line[position] in seen for position, seen in self.answers.items() if is_word(line[position])]
        return any(alike) and 2 * sum(alike) >= len(alike)

    def is_data(self, line: Line) -> bool:
        cells = self._over_numbers(line)
        return 2 * sum(map(_is_number, cells)) > len(cells) and 2 * filled(line) > self.width

    def is_units(self, line: Line) -> bool:
        """A patient's line has a number or a date; or else nothing, or no unit, where the numbers go."""
        cells = [cell for cell in line if cell.strip()]
        if cells and not "".join(cells).strip("- "):
            return True
        units = {cell for cell in cells if _UNIT.fullmatch(cell) and not is_missing(cell)}
        over_numbers = any(line[position] in units for position in self.numeric)
        only_choices = units == set(cells) and any("/" in cell for cell in units)
        coded = only_choices or any("=" in cell for cell in units)
        if not (over_numbers or coded) or any(map(_is_number, set(cells) - units)):
            return False
        return 4 * sum(cell in units for cell in cells) >= len(cells) and not self.is_data(line)


def _doubt(text: str, line: int) -> InputError:
    return InputError(f"{text} Say which line is the header.", Remedy("header-row", str(line + 1)))


def find_header(lines: Sequence[Line], shape: Shape, under_a_summary: bool) -> int:
    """`under_a_summary` is for a device's export, where other tables may come first."""
    used = [number for number, line in enumerate(lines) if filled(line)]
    heads = [number for number in used if shape.could_head(lines[number])]
    if not heads:
        raise _doubt("No line has a name for each column.", used[0])
    if not shape.numeric:
        return heads[0]
    data = [number for number in used if shape.is_data(lines[number])]
    if under_a_summary:
        # The long run of breaths is the last table.
        above = [number for number in heads if data and number < data[-1] and not shape.is_units(lines[number])]
        return (above or heads)[-1]
    first = next((number for number in data if number > heads[0]), len(lines))
    above = [number for number in heads if number < first and (number == heads[0] or not shape.is_units(lines[number]))]
    above = above[:1] + [number for number in above[1:] if not shape.answers_like_others(lines[number])]
    above = [number for number in above if not (number + 1 in above and is_banner(lines[number]))]
    widest = [number for number in above if filled(lines[number]) == max(filled(lines[other]) for other in above)]
    if len(widest) > 1:
        raise _doubt(f"Lines {widest[0] + 1} and {widest[1] + 1} could each be the header.", widest[0])
    header = widest[0]
    if data and data[0] < header:
        raise _doubt(f"Line {data[0] + 1} looks like a patient, but the header seems to be line {header + 1}.", header)
    # Where most headers are merged down over two lines, the lower line has only those that share a heading.
    below = lines[header + 1] if header + 1 < len(lines) else ()
    lower_half = any(is_word(below[at]) and not lines[header][at].strip() for at in shape.numeric if below)
    return header + (lower_half and not any(map(_is_number, below)) and not shape.is_units(below))


def is_banner(line: Line) -> bool:
    """Headings over groups of columns, as opposed to a title, which starts at the left and has no gaps."""
    positions = [position for position, cell in enumerate(line) if cell.strip()]
    return len(positions) > 1 and positions != list(range(len(positions))) or positions[:1] > [1]


def with_banner(header: Line, banner: Line) -> tuple[list[str], list[str]]:
    """Each column's header, which may be merged down from the banner, and the heading that it is under."""
    headers, groups, group = [], [], ""
    for own, above in zip(header, banner, strict=True):
        group = (above.strip() or group) if own.strip() else ""
        headers.append(own if own.strip() else above)
        groups.append(group)
    return headers, groups
