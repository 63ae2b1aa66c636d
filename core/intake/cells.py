"""One typed value to a number. Forms and files share this, so they accept the same things."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ..clinical.variable import Unit, Variable, plain
from ..errors import InputError

MISSING = frozenset(
    (
        "",
        "na",
        "n/a",
        "n.a.",
        "nan",
        "null",
        "<na>",
        "#n/a",
        ".",
        "-",
        "--",
        "---",
        "–",
        "—",
        "?",
        "unknown",
        "missing",
        "not done",
    )
)
# What a value such as "<0.5" can be taken as: the limit times this.
BELOW_LIMIT = {"half": 0.5, "limit": 1.0}
LONGEST_CELL = 60

_VALUE = re.compile(
    r"([<>≤≥]=?)?\s*([+-]?[\d.,](?:[\d.,' ]*[\d.])?(?:e[+-]?\d{1,3}(?![\d/]))?)\s*(.*)", re.ASCII | re.I | re.S
)
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,3})?", re.ASCII | re.I)
_GROUPED = re.compile(
    r"[+-]?[1-9]\d{0,2}(?P<mark>[,.' ])\d{3}(?:(?P=mark)\d{3})*(?P<decimals>(?!(?P=mark))[.,]\d+)?", re.ASCII
)
_SMALL_PART = r"[\s,-]*(?:(\d{1,2}(?:[.,]\d{1,2})?)\s*(?:%s)?)?"
# 5'4" and 9 st 2: the smaller unit, how the pair is written, and how many make the larger.
_COMPOUND = (
    (
        "in",
        re.compile(r"(\d)\s*(?:['’′]|ft\.?|foot|feet)" + _SMALL_PART % r"[\"”″]|''|’’|in\.?|ins|inch|inches", re.I),
        12,
    ),
    ("lb", re.compile(r"(\d{1,2})\s*(?:st\.?|stones?)" + _SMALL_PART % r"lbs?\.?|pounds?", re.I), 14),
)


def quoted(text: str) -> str:
    return f'"{text if len(text) <= 24 else text[:24] + "…"}"'


def is_missing(text: str) -> bool:
    return text.strip().casefold() in MISSING


def parse_number(text: str, decimal: str | None = None) -> float:
    """`decimal` is the writer's decimal mark, if known. It matters only for numbers like 1,234."""
    grouped, single = _GROUPED.fullmatch(text), _PLAIN.fullmatch(text)
    if grouped and single:
        mark = grouped["mark"]
        if mark == "," and decimal is None:
            raise InputError(
                f"{quoted(text)} could be {text.replace(',', '')} or {text.replace(',', '.')}; write it one of those "
                "ways"
            )
        grouped = None if mark == (decimal or ".") else grouped
    if grouped:
        return float(text.replace(grouped["mark"], "").replace(",", "."))
    if single and np.isfinite(number := float(text.replace(",", "."))):
        return number
    raise InputError(f"{quoted(text)} is not a number")


def split_value(text: str) -> tuple[str, str, str]:
    """A limit sign, a number and whatever follows it, from such as "<0.5 mg/L"."""
    tidy = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'").strip()
    parts = _VALUE.fullmatch(tidy) if len(tidy) <= LONGEST_CELL else None
    if parts is None:
        raise InputError(f"{quoted(text.strip())} is not a number")
    return parts[1] or "", parts[2], parts[3]


@dataclass(frozen=True)
class CellReader:
    """How one box or column is to be read."""

    variable: Variable
    unit: Unit
    codes: Mapping[str, str] = field(default_factory=dict)
    decimal: str | None = None
    below_limit: str | None = None

    def __call__(self, text: str) -> float:
        """The canonical value, or NaN if it is blank. The error names the variable and the cause."""
        try:
            return self._level(text) if self.variable.levels else self._number(text)
        except InputError as error:
            raise InputError(f"{self.variable.label}: {error}.") from None

    def _level(self, text: str) -> float:
        word = code_of(text)
        word = self.codes.get(word, word)
        known = self.variable.levels_by_word
        if is_missing(word):
            return np.nan
        if plain(word) not in known or not re.fullmatch(r"\w[\w -]*", word):
            raise InputError(f"{quoted(text.strip())} is not one of {', '.join(self.variable.levels)}")
        return known[plain(word)]

    def unit_position(self, text: str) -> float:
        """Which of the variable's units a value is in, since a cell may name its own."""
        return np.nan if is_missing(text) else float(self.variable.units.index(self._split(text)[2]))

    def _split(self, text: str) -> tuple[str, str, Unit]:
        for name, pattern, per_large in _COMPOUND:
            if (unit := self.variable.find_unit(name)) and (parts := pattern.fullmatch(text.strip())):
                large, small = (parse_number(part or "0") for part in parts.groups())
                if small >= per_large:
                    raise InputError(f"{quoted(text.strip())} has more than {per_large - 1} {name} in its second part")
                return "", f"{large * per_large + small:g}", unit
        sign, digits, rest = split_value(text)
        unit = self.variable.find_unit(rest) if rest and plain(rest) else None if rest else self.unit
        if unit is None:
            raise InputError(f"{quoted(text.strip())} is not a number in {self.unit.name or 'digits'}")
        return sign, digits, unit

    def _number(self, text: str) -> float:
        if is_missing(text):
            return np.nan
        if (word := text.strip().casefold()) in self.variable.words:
            return self.variable.words[word]
        sign, digits, unit = self._split(text)
        number = parse_number(digits, self.decimal)
        if sign and self.below_limit is None:
            raise InputError(f"{quoted(text.strip())} is a limit, not a measurement; give the number to use")
        if sign.startswith(("<", "≤")) and self.below_limit:
            number *= BELOW_LIMIT[self.below_limit]
        canonical = float(unit.to_canonical(number))
        if not self.variable.possible(canonical):
            fits = [other.name for other in self.variable.units if self.variable.possible(other.to_canonical(number))]
            hint = f". Is it in {fits[0]}? If so, write {digits} {fits[0]}" if fits else ""
            raise InputError(f"{digits} is outside {self.variable.range_text(unit)}{hint}")
        return canonical


def code_of(text: str) -> str:
    """A category as it is compared: "1.0" and "1,00" are "1"."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", text.strip().casefold())
