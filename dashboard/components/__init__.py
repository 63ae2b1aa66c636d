"""The two browser components. Their scripts draw and look up; everything is computed in Python."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime import Runtime

from riskdesk.core.reports.markup import stylesheet


@cache
def _registered(name: str, runtime: Runtime | None) -> Any:
    """Once for each server, since registering belongs to its runtime."""
    script, styles = (
        Path(__file__).with_name(file).read_text(encoding="utf-8") for file in (f"{name}.js", "components.css")
    )
    return st.components.v2.component(name, html='<div class="rd-root"></div>', js=script, css=stylesheet() + styles)


def mount(name: str, key: str, data: dict[str, Any], receive: Callable[[dict[str, Any]], None]) -> None:
    """The script sends a `change` with a token, which comes back as `seen` once the page is current."""
    seen = (st.session_state.get(key, {}).get("change") or {}).get("token")
    draw = _registered(name, Runtime.instance() if Runtime.exists() else None)
    draw(key=key, data=data | {"seen": seen}, on_change_change=lambda: receive(st.session_state[key]["change"]))
