"""Receiving a file. It stays in the visitor's own session, in memory, until they remove it or leave."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

import streamlit as st

from riskdesk.core.errors import InputError
from riskdesk.core.intake.formats import SUFFIXES, read_sheets
from riskdesk.core.intake.grid import BROWSER_LIMITS, Sheet
from riskdesk.core.intake.table import Recognise, Table, table_in, usual_sheet
from riskdesk.dashboard.retention import free_soon, take_upload
from riskdesk.dashboard.visit import current
from riskdesk.dashboard.widgets import bound, caption, say, select

_NUMBERS = count()
_LINE_BOX = partial(st.number_input, min_value=1, value=None, placeholder="as found", width=150)


@dataclass
class Upload:
    name: str
    data: bytes
    number: int = field(default_factory=lambda: next(_NUMBERS))
    # What the visitor has said about the file, and under "sheets" about each of its sheets.
    choices: dict[str, Any] = field(default_factory=dict)
    # The one in view.
    sheet: str | None = None

    @property
    def about_sheet(self) -> dict[str, Any]:
        return self.choices.setdefault("sheets", {}).setdefault(self.sheet, {})

    @property
    def identity(self) -> str:
        """Part of the key of everything that is worked out from the table, and of every control about it."""
        return repr((self.number, self.sheet, self.about_sheet.get("header_row")))

    def _choose_sheet(self, sheets: Mapping[str, Sheet], recognise: Recognise) -> None:
        doubt = None
        if self.choices.get("sheet") not in sheets:
            try:
                self.choices["sheet"] = usual_sheet(sheets, recognise)
            except InputError as error:
                doubt = error
        self.sheet = None if doubt else self.choices["sheet"]
        if len(sheets) > 1:
            names = {name: name for name in sheets} | ({None: "choose a sheet"} if doubt else {})
            select("Sheet", names, self.sheet, partial(self.choices.__setitem__, "sheet"), width=240)
        if doubt:
            raise doubt

    def table(self, slot: str, recognise: Recognise, under_a_summary: bool = False) -> Table:
        """Draws its controls before any error, so that the error can be put right."""
        visit = current()
        sheets = visit.keep(f"{slot}-sheets", self.number, lambda: read_sheets(self.data, self.name, BROWSER_LIMITS))
        with st.container(horizontal=True):
            self._choose_sheet(sheets, recognise)
            about, name = self.about_sheet, self.sheet or ""
            about |= self.choices.pop("loaded", {})
            if not sheets[name].typed:
                store = partial(about.__setitem__, "header_row")
                bound(_LINE_BOX, "Header line", about.get("header_row"), store, f"header-{self.number}-{name}")
        header_row = about.get("header_row")
        table = visit.keep(f"{slot}-table", self.identity, lambda: table_in(sheets, name, header_row, under_a_summary))
        caption(table.accounted)
        return table


def put(slot: str, name: str, data: bytes) -> None:
    st.session_state[f"upload-{slot}"] = Upload(name, data)
    if slot not in current().uploaded:
        current().uploaded.append(slot)


def _received(slot: str, key: str) -> None:
    if file := take_upload(key):
        put(slot, *file)


def remove(slot: str) -> None:
    # Streamlit holds every control's callback until the session ends. So callbacks get `choices`, never the upload.
    if upload := st.session_state.pop(f"upload-{slot}", None):
        upload.choices.clear()
    current().uploaded.remove(slot)
    current().forget()
    free_soon()


def upload_box(slot: str, label: str, on_remove: Callable[[str], None] = remove) -> Upload | None:
    """Streamlit's own box forgets its file on a change of page, so the file is kept beside it."""
    upload: Upload | None = st.session_state.get(f"upload-{slot}")
    if upload is None:
        if slot in current().uploaded:
            say("The connection was lost, so the server deleted your file. Choose it again to carry on.", "warning")
        st.file_uploader(label, SUFFIXES, key=f"box-{slot}", on_change=_received, args=(slot, f"box-{slot}"))
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Remove the file", on_click=on_remove, args=(slot,))
        caption(f"{upload.name}, held in this session's memory only.")
    return upload
