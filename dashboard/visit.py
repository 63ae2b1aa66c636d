"""One visitor's state. It lives in their session alone: never in a shared cache, a URL or a log."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from riskdesk.core.data.form import Entry
from riskdesk.core.serving.case import Case
from riskdesk.core.studies import all_studies

T = TypeVar("T")


@dataclass
class Visit:
    # The study last looked at, which the pages for data, appraisal and presenting follow.
    study: str = field(default_factory=lambda: next(iter(all_studies())))
    cases: dict[str, Case] = field(default_factory=dict)
    si: bool = False
    grouped: bool = False
    export_patient: bool = False
    image_format: str = "png"
    slide: int = 0
    # Counts the times that a patient was replaced, so that the form drops edits made to the one before.
    generation: int = 0
    _kept: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)

    def case(self, study: str | None = None) -> Case:
        return self.cases.setdefault(study or self.study, Case(study or self.study))

    def replace_patient(self, case: Case, entries: Mapping[str, Entry]) -> None:
        case.entries = dict(entries)
        self.generation += 1

    def keep(self, name: str, inputs: Hashable, compute: Callable[[], T]) -> T:
        """The latest result under this name, computed again only when its inputs change."""
        if name not in self._kept or self._kept[name][0] != inputs:
            self._kept.pop(name, None)
            self._kept[name] = (inputs, compute())
        return self._kept[name][1]

    def forget(self) -> None:
        self._kept.clear()


def current() -> Visit:
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit()
    return st.session_state["visit"]
