"""Receiving a file. It stays in the visitor's own session, in memory, until they remove it or leave."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import streamlit as st

from riskdesk.core.intake.formats import BROWSER_LIMITS, SUFFIXES
from riskdesk.core.intake.table import Recognise, Table, read_table
from riskdesk.dashboard.retention import free_soon, take_upload
from riskdesk.dashboard.visit import current
from riskdesk.dashboard.widgets import caption, say

_NUMBERS = count()


@dataclass
class Upload:
    name: str
    data: bytes
    number: int = field(default_factory=lambda: next(_NUMBERS))
    # What the visitor has said about this file.
    choices: dict[str, Any] = field(default_factory=dict)
    sheet: str | None = None

    @property
    def identity(self) -> tuple[int, str | None]:
        """Part of the key of everything that is worked out from the table."""
        return self.number, self.sheet

    def table(self, slot: str, recognise: Recognise) -> Table:
        if self.name.lower().endswith((".xlsx", ".xlsm", ".xls", ".ods")):
            self.sheet = (
                st.text_input(
                    "Sheet, if the workbook has several", key=f"sheet-{self.number}", width=280, persist_state="session"
                )
                or None
            )
        return current().keep(
            f"{slot}-table",
            self.identity,
            lambda: read_table(self.data, self.name, recognise, BROWSER_LIMITS, self.sheet),
        )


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
