"""What `riskdesk serve` runs: the pages, and the quick route beside them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from streamlit import cli_util

from riskdesk.dashboard import route


@asynccontextmanager
async def _open_browser(app: st.App) -> AsyncIterator[None]:
    """Streamlit does this only for a plain script."""
    if not st.get_option("server.headless"):
        cli_util.open_browser(f"http://localhost:{st.get_option('server.port')}/{st.get_option('server.baseUrlPath')}")
    yield


app = st.App("app.py", routes=route.mount(), lifespan=_open_browser)
