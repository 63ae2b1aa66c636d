"""Confirming and correcting how a patient list's columns are read."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from riskdesk.core.clinical.catalog import CATALOG, with_sources
from riskdesk.core.intake.cells import code_of, is_missing
from riskdesk.core.intake.matching import Answers, Match, match_columns
from riskdesk.core.intake.table import Table
from riskdesk.core.render.markup import table_html
from riskdesk.core.scoring.calculator import Calculator
from riskdesk.core.scoring.guards import needed_text
from riskdesk.core.scoring.lists import absent_inputs, survey_caution
from riskdesk.dashboard.sections.uploads import Upload
from riskdesk.dashboard.visit import current
from riskdesk.dashboard.widgets import caption, say, select

_MOST_CODES = 12


def answers_of(choices: dict[str, Any]) -> Answers:
    columns = dict.fromkeys(choices.get("ignored", ()), "") | {
        name: key for key, name in choices.get("columns", {}).items() if name
    }
    codes = {
        key: known
        for key, meanings in choices.get("codes", {}).items()
        if (known := {code: level for code, level in meanings.items() if level})
    }
    units = {key: unit for key, unit in choices.get("units", {}).items() if unit}
    return Answers(columns, units, codes, choices.get("decimal"), choices.get("below_limit")).without(
        choices.get("outcome")
    )


def _use_column(choices: dict[str, Any], key: str, before: str | None, name: str | None) -> None:
    choices.setdefault("ignored", set()).update(filter(None, [before]))
    choices["columns"] = {other: taken for other, taken in choices.get("columns", {}).items() if taken != name} | {
        key: name
    }


def _controls(table: Table, choices: dict[str, Any], key: str, match: Match | None, undecided: bool) -> None:
    variable, name = CATALOG[key], match.name if match else None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        columns = {None: "choose a column" if undecided else "no column"} | {column: column for column in table.names}
        select(
            f"Column for {variable.label}",
            columns,
            None if undecided else name,
            partial(_use_column, choices, key, name),
            width=260,
        )
        if match and not variable.levels:
            units = {None: "choose a unit"} | {unit.name: unit.name or "none" for unit in variable.units}
            store = partial(choices.setdefault("units", {}).__setitem__, key)
            select(
                f"Unit of {variable.label}", units, None if match.question else match.reader.unit.name, store, width=200
            )
        elif match:
            meanings = choices.setdefault("codes", {}).setdefault(key, {})
            found = sorted({code_of(text) for text in table.column(match.name).unique() if not is_missing(text)})
            for number, code in enumerate(found[:_MOST_CODES]):
                levels = {None: f"{code}: as written"} | {
                    level: f"{code} = {level}" for level in (*variable.levels, "unknown")
                }
                select(
                    f"{variable.label}, code {number + 1}",
                    levels,
                    meanings.get(code),
                    partial(meanings.__setitem__, code),
                    width=170,
                )


def _summary(table: Table, matches: list[Match]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Column": match.name,
            "Read as": match.reader.variable.label,
            "Unit or codes": ", ".join(f"{code} = {level}" for code, level in match.reader.codes.items())
            or match.reader.unit.name,
            "First values": ", ".join(text[:20] or "blank" for text in table.column(match.name).head(3)),
        }
        for match in matches
    )


def confirmed_matches(calculator: Calculator, upload: Upload, table: Table) -> tuple[list[Match], str] | None:
    """The matches and a text that identifies them, once the visitor has confirmed them."""
    choices = upload.choices
    answers = answers_of(choices)
    reading = repr((upload.identity, calculator.inputs, answers))
    matches = current().keep("matches", reading, lambda: match_columns(table, calculator.inputs, answers))
    if choices.get("confirmed") == reading:
        st.button("Change how the columns are read", on_click=choices.pop, args=("confirmed",))
        return matches, reading
    keys = [match.reader.variable.key for match in matches]
    by_key = dict(zip(keys, matches, strict=True))
    absent = absent_inputs(calculator, matches)
    if matches:
        st.html(table_html(_summary(table, matches), "How the columns are read"))
    unused = [name for name in table.names if name not in {match.name for match in matches}]
    caption(
        f"{len(table.cells):,} rows."
        + (f" Passed through unread: {', '.join(unused[:30])}." if unused else "")
        + survey_caution(matches)
    )
    questions = {match.reader.variable.key: str(match.question) for match in matches if match.question}
    for text in (*questions.values(), *(f"No column was found for {needed_text(key)}." for key in absent)):
        say(text, "warning")
    asked = [*questions, *absent, *choices.get("codes", {}), *choices.get("columns", {}), *choices.get("units", {})]
    offered = with_sources(calculator.inputs)
    more = st.multiselect(
        "Change how another variable is read", offered, format_func=lambda key: CATALOG[key].label, width=420
    )
    for key in dict.fromkeys(key for key in (*asked, *more) if key in offered):
        _controls(table, choices, key, by_key.get(key), keys.count(key) > 1)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        marks = {None: "as the file's other numbers show", ".": "a thousand and more", ",": "one and a bit"}
        select("1,234 means", marks, choices.get("decimal"), partial(choices.__setitem__, "decimal"), width=260)
        limits = {None: "refuse the row", "half": "take half the limit", "limit": "take the limit"}
        select(
            "For a value such as <0.5",
            limits,
            choices.get("below_limit"),
            partial(choices.__setitem__, "below_limit"),
            width=220,
        )
        st.button(
            "Confirm",
            disabled=bool(questions or absent),
            on_click=choices.__setitem__,
            args=("confirmed", reading),
        )
    return None
