"""A scored patient list: the table, its downloads, and opening a row in the calculator."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from riskdesk.core.exhibits.wording import risk_text, subject_of
from riskdesk.core.intake.cohort import Cohort
from riskdesk.core.intake.matching import Match
from riskdesk.core.intake.patients import entries_of_row
from riskdesk.core.intake.table import Table
from riskdesk.core.render.spreadsheet import EXCEL_ROWS, WRITERS
from riskdesk.core.scoring import lists
from riskdesk.core.scoring.calculator import Calculator
from riskdesk.core.scoring.result import PatientResult
from riskdesk.dashboard.downloads import download, file_name
from riskdesk.dashboard.frame import page_of
from riskdesk.dashboard.visit import current
from riskdesk.dashboard.widgets import caption, say

_SHOWN_ROWS = 100
_UNITS = "risk, baseline, p_ and shap_ columns are on a scale of 0 to 1; drivers are in percentage points"


def _file(suffix: str, calculator: Calculator, table: Table, cohort: Cohort) -> bytes:
    about = f"{calculator.stamp} {subject_of(calculator)}; trained on {calculator.setting.label}".strip()
    results = lists.result_columns(calculator, cohort, explain=True).assign(
        model_and_outcome=about, result_units=_UNITS
    )
    return WRITERS[suffix](lists.beside_input(lists.as_written(table), results))


@st.fragment
def scored_list(calculator: Calculator, table: Table, matches: Sequence[Match], cohort: Cohort, reading: str) -> None:
    visit, rows = current(), len(table.cells)
    results = visit.keep("scores", (reading, calculator), lambda: lists.result_columns(calculator, cohort))
    counts = results["status"].value_counts()
    say(
        f"{rows:,} rows: {counts.get('ok', 0):,} ok, {counts.get('warning', 0):,} with a warning and "
        f"{counts.get('refused', 0):,} refused."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for suffix, label in {".csv": "Download CSV", ".xlsx": "Download Excel"}.items():
            too_long = suffix == ".xlsx" and rows > EXCEL_ROWS
            make = partial(_file, suffix, calculator, table, cohort)
            download(label, make, file_name(calculator, f"-scored{suffix}"), disabled=too_long)
        typed = st.selectbox(
            "Row", range(1, min(rows, _SHOWN_ROWS) + 1), width=110, accept_new_options=rows > _SHOWN_ROWS
        )
        row = int(str(typed)) - 1 if str(typed).isdecimal() else -1
        opening = st.button("Open in the calculator", disabled=not 0 <= row < rows)
    if opening:
        entries = entries_of_row(table, matches, cohort, row, calculator.fields)
        refused = results["status"].iloc[row] == "refused"
        # The form has no box for some columns, so it cannot always show why a row was refused.
        if table.overflowing[row] or (refused and PatientResult(calculator, entries).risk is not None):
            say(f"That row cannot be opened until the file is corrected. {results['notes'].iloc[row]}", "error")
        else:
            visit.replace_patient(visit.case(), entries)
            st.switch_page(page_of(calculator.study))
    start = row // _SHOWN_ROWS * _SHOWN_ROWS if 0 <= row < rows else 0
    shown = range(start, min(rows, start + _SHOWN_ROWS))
    page = visit.keep(
        "page", (reading, calculator, start), lambda: lists.result_columns(calculator, cohort.take(shown), explain=True)
    )
    main = {
        "Row": [number + 1 for number in shown],
        "Result": ["" if pd.isna(risk) else risk_text(risk) for risk in page["risk"]],
        "Status": page["status"],
        "Main drivers, points": page["drivers"],
        "Notes": page["notes"],
    }
    own = (
        table.cells.iloc[shown.start : shown.stop]
        .set_axis([f"{name} " for name in table.names], axis=1)
        .reset_index(drop=True)
    )
    st.dataframe(pd.concat([pd.DataFrame(main), own], axis=1), hide_index=True, alt="The scored list")
    caption(
        f"Rows {shown.start + 1:,} to {shown.stop:,}. Type a later row's number to see its hundred. The downloads "
        "hold every row, with unrounded risks and explanations."
    )
