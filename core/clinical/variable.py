"""What is declared about a variable: its names, units, possible range and derivation."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .values import Array, Values

YES_NO = ("no", "yes")


def plain(name: str) -> str:
    """A name without case, accents, spaces or punctuation, for matching what people type."""
    folded = unicodedata.normalize("NFKD", name.replace("%", "pct")).casefold().replace("μ", "u")
    return re.sub(r"[\W_]", "", folded)


@dataclass(frozen=True)
class Unit:
    """value in this unit = factor x canonical value + offset; or factor / canonical value, for a timed walk."""

    name: str
    factor: float = 1.0
    offset: float = 0.0
    spellings: tuple[str, ...] = ()
    reciprocal: bool = False

    def from_canonical(self, value: Any) -> Any:
        return self._inverted(value) if self.reciprocal else value * self.factor + self.offset

    def to_canonical(self, value: Any) -> Any:
        converted = self._inverted(value) if self.reciprocal else (value - self.offset) / self.factor
        # Rounding keeps a value that sits on a clinical cut-off there after a round trip through another unit.
        return np.round(converted, 9)

    def _inverted(self, value: Any) -> Any:
        with np.errstate(divide="ignore"):
            return np.divide(self.factor, value)


@dataclass(frozen=True)
class Derivation:
    inputs: tuple[str, ...]
    compute: Callable[[Values], Array]
    # A typed value further than this share from the derived one contradicts it.
    tolerance: float = 0.1
    # False where only survey files hold the inputs, so a form asks for the result instead.
    asked: bool = True
    # False where nobody has the result to hand, so a form asks only for the inputs.
    typed: bool = True


@dataclass(frozen=True)
class Variable:
    key: str
    label: str
    # The first is canonical and conventional.
    units: tuple[Unit, ...] = ()
    # Outside this range a value is taken to be an entry error.
    low: float = 0.0
    high: float = 1.0
    levels: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    si: str | None = None
    derivation: Derivation | None = None
    # Correlated variables that an explanation can show as one bar.
    group: str | None = None
    skewed: bool = False
    # Where a clinic's median falls. Tells units apart when one value could be in either.
    usual: tuple[float, float] | None = None
    # Other things people write: "m" for male, "unable" for a timed test.
    words: Mapping[str, float] = field(default_factory=dict)

    @property
    def unit(self) -> Unit:
        return self.units[0] if self.units else Unit("")

    def shown_unit(self, si: bool) -> Unit:
        return next((unit for unit in self.units if si and unit.name == self.si), self.unit)

    def find_unit(self, text: str) -> Unit | None:
        wanted = plain(text)
        return next((unit for unit in self.units if wanted in map(plain, (unit.name, *unit.spellings))), None)

    def possible(self, canonical: Any) -> Any:
        return (canonical >= self.low) & (canonical <= self.high)

    def range_text(self, unit: Unit) -> str:
        low, high = sorted(unit.from_canonical(limit) for limit in (self.low, self.high))
        return f"{number_text(low)} to {number_text(high)} {unit.name}".strip()

    def text(self, canonical: float, si: bool = False) -> str:
        """A value as a clinician reads it, such as "72 years" or "female"."""
        if np.isnan(canonical):
            return "unknown"
        if self.levels:
            return self.levels[round(canonical)]
        word = next((word for word, value in self.words.items() if value == canonical), None)
        unit = self.shown_unit(si)
        return word or f"{number_text(unit.from_canonical(canonical))} {unit.name}".strip()


def number_text(value: float) -> str:
    """Three significant figures, but never fewer than the whole number."""
    if abs(value) >= 100:
        return f"{value:.0f}"
    return np.format_float_positional(value, precision=3, fractional=False, trim="-")
