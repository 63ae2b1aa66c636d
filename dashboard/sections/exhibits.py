"""Drawing exhibits on a page."""

from collections.abc import Callable, Iterable
from typing import Literal

import streamlit as st

from riskdesk.core.exhibits.exhibit import Exhibit
from riskdesk.core.render.figures import plotly_config, plotly_figure
from riskdesk.core.render.markup import body_html, heading_html
from riskdesk.dashboard.downloads import download
from riskdesk.dashboard.visit import current


def _table_file(exhibit: Exhibit) -> bytes:
    from riskdesk.core.exhibits.saved_table import saved_table
    from riskdesk.core.render.spreadsheet import csv_bytes

    return csv_bytes(saved_table(exhibit))


def table_download(label: str, key: str, make: Callable[[], Exhibit]) -> None:
    download(label, lambda: _table_file(make()), f"{key}.csv", f"table-{key}", type="tertiary")


def show(exhibit: Exhibit | None, projector: bool = False) -> None:
    if exhibit is None:
        return
    height: Literal["stretch", "content"] = "stretch" if projector and exhibit.chart else "content"
    with st.container(gap=None, height=height):
        if exhibit.chart:
            st.html(heading_html(exhibit))
            figure, config = (
                plotly_figure(exhibit, 1.35 if projector else 1),
                plotly_config(exhibit, current().image_format),
            )
            alt = f"{exhibit.title}. {exhibit.caption}"
            st.plotly_chart(figure, height=height, config=config, key=f"figure-{exhibit.key}", alt=alt)
            st.html(body_html(exhibit))
        else:
            st.html(heading_html(exhibit) + body_html(exhibit))
        if exhibit.table is not None and not projector:
            table_download("Download table", exhibit.key, lambda: exhibit)


def show_all(exhibits: Iterable[Exhibit | None]) -> None:
    """Figures go two to a row where there is room; tables take the whole width."""
    row = None
    for exhibit in filter(None, exhibits):
        if exhibit.chart is None:
            row = None
            show(exhibit)
            continue
        with (row := row or st.container(horizontal=True, gap="medium", key=f"figures-{exhibit.key}")):
            show(exhibit)
