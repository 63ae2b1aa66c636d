"""Which variable a column's header names, and in which unit."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ..clinical.catalog import CATALOG
from ..clinical.catalog.surveys import SELF_DESCRIBING, SURVEYS, Alias
from ..clinical.variable import Variable, plain
from .cells import code_of

_BRACKETED = re.compile(r"(.+?)\s*[(\[](.*)[)\]]\s*", re.S)


@dataclass(frozen=True)
class Meaning:
    variable: Variable
    # As the header states it. It may be a unit that the variable does not have.
    unit: str | None = None
    codes: Mapping[str, str] = field(default_factory=dict)
    survey: str | None = None


def parse_codes(text: str) -> dict[str, str]:
    """From "1=male, 2=female", or "male=1, female=2"."""
    pairs = (tuple(map(code_of, pair)) for pair in re.findall(r"([^=,;/]+)=([^=,;/]+)", text))
    return dict((right, left) if right.isdecimal() and not left.isdecimal() else (left, right) for left, right in pairs)


def assigned_meaning(variable: Variable, header: str) -> Meaning:
    """A column known to hold this variable, with the unit or codes that its header states."""
    parts = _BRACKETED.fullmatch(header.strip())
    if variable.levels:
        return Meaning(variable, codes=parse_codes(parts[2]) if parts else {})
    if parts:
        return Meaning(variable, parts[2])
    spellings = {plain(text): unit.name for unit in variable.units for text in (unit.name, *unit.spellings)}
    words = re.split(r"[\s_.,]+", header)
    endings = (plain("".join(words[start:])) for start in range(1, len(words)))
    return Meaning(variable, next((spellings[ending] for ending in endings if ending and ending in spellings), None))


class Glossary:
    """The names of a set of variables."""

    def __init__(self, variables: Iterable[Variable]) -> None:
        self._meanings: dict[str, Meaning] = {}
        for variable in variables:
            for name in map(plain, (variable.key, variable.label, *variable.aliases)):
                self._meanings[name] = Meaning(variable)
                for unit in variable.units:
                    for spelling in filter(None, map(plain, (unit.name, *unit.spellings))):
                        for joined in (name + spelling, f"{name}in{spelling}"):
                            self._meanings.setdefault(joined, Meaning(variable, unit.name))

    def add(self, aliases: Mapping[str, Alias], survey: str | None = None) -> None:
        for name, alias in aliases.items():
            self._meanings[plain(name)] = Meaning(CATALOG[alias.key], alias.unit, alias.codes, survey)

    def __call__(self, header: str) -> Meaning | None:
        if meaning := self._meanings.get(plain(header)):
            return meaning
        parts = _BRACKETED.fullmatch(header.strip())
        meaning = self._meanings.get(plain(parts[1])) if parts else None
        if parts is None or meaning is None:
            return None
        # "Smoker (Y/N)" is the variable; "Diabetes (family history)" is not.
        if meaning.variable.levels and not re.search("[/=]", parts[2]):
            return None
        return assigned_meaning(meaning.variable, header)

    def knows(self, header: str) -> bool:
        return self(header) is not None


def patient_glossary(headers: Iterable[str] = ()) -> Glossary:
    glossary, present = Glossary(CATALOG.values()), set(map(plain, headers))
    glossary.add(SELF_DESCRIBING)
    for survey in SURVEYS:
        if survey.marker is None or plain(survey.marker) in present:
            glossary.add(survey.columns, survey.name)
    return glossary
