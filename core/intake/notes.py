"""Messages about particular patients, held by column so that a million rows stay cheap."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

import numpy as np

from ..clinical.values import Array


class Severity(IntEnum):
    OK = 0
    WARNING = 1
    REFUSED = 2


@dataclass(frozen=True)
class Note:
    severity: Severity
    texts: tuple[str, ...]
    # For each row, its position in `texts`, or -1 where the note does not apply.
    which: Array
    # The box that the message belongs at, if the fault lies in one.
    variable: str | None = None
    # The required input that is blank, if that is all that is wrong.
    missing: str | None = None
    # The study or the model is not for this person.
    ineligible: bool = False
    # The value is possible but conflicts with another, so a form asks whether it is right.
    doubt: bool = False
    # It concerns the model, and not an answer that measurements give.
    about_model: bool = False

    @classmethod
    def where(cls, rows: Array, severity: Severity, text: str, variable: str | None = None, **kind: Any) -> "Note":
        return cls(severity, (text,), rows.astype(np.int8) - 1, variable, **kind)

    def among(self, rows: Array) -> "Note":
        return replace(self, which=np.where(rows, self.which, -1))

    @property
    def rows(self) -> Array:
        return self.which >= 0

    def text(self, row: int = 0) -> str:
        return self.texts[self.which[row]]


def applying(notes: Iterable[Note]) -> tuple[Note, ...]:
    return tuple(note for note in notes if note.which.max(initial=-1) >= 0)


def worst(notes: Iterable[Note], rows: int) -> Array:
    severity = np.zeros(rows, dtype=np.int8)
    for note in notes:
        severity = np.maximum(severity, note.rows * np.int8(note.severity))
    return severity


def joined(notes: Iterable[Note], rows: int) -> Array:
    """Each row's messages as one text, gravest first. Rows with the same messages share a string."""
    combination, texts = np.zeros(rows, dtype=np.int64), [""]
    for note in sorted(notes, key=lambda note: -note.severity):
        options = ("", *note.texts)
        found, combination = np.unique(combination * len(options) + note.which + 1, return_inverse=True)
        texts = [f"{texts[code // len(options)]} {options[code % len(options)]}".strip() for code in found]
    return np.array(texts, dtype=object)[combination]
