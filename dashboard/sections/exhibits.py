"""Drawing exhibits on a page."""

from collections.abc import Iterable
from functools import partial

import streamlit as st

from riskdesk.core.reports.exhibit import Exhibit
from riskdesk.core.reports.figures import plotly_config, plotly_figure
from riskdesk.core.reports.markup import body_html, heading_html
from riskdesk.dashboard.visit import current


def _table_file(exhibit: Exhibit) -> bytes:
    from riskdesk.core.data.spreadsheet import csv_bytes

    assert exhibit.table is not None
    return csv_bytes(exhibit.table.assign(source=f"{exhibit.stamp} {exhibit.source}".strip()))


def show(exhibit: Exhibit | None, projector: bool = False) -> None:
    if exhibit is None:
        return
    with st.container(gap=None):
        if exhibit.chart:
            st.html(heading_html(exhibit))
            figure, config = (
                plotly_figure(exhibit, 1.55 if projector else 1),
                plotly_config(exhibit, current().image_format),
            )
            st.plotly_chart(
                figure, config=config, key=f"figure-{exhibit.key}", alt=f"{exhibit.title}. {exhibit.caption}"
            )
            st.html(body_html(exhibit))
        else:
            st.html(heading_html(exhibit) + body_html(exhibit))
        if exhibit.table is not None and not projector:
            name = f"{exhibit.key}.csv"
            st.download_button(
                "Download table",
                partial(_table_file, exhibit),
                name,
                "text/csv",
                f"table-{exhibit.key}",
                on_click="ignore",
                type="tertiary",
            )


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
