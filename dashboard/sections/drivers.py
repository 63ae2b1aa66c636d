"""The Drivers tab."""

import streamlit as st

from riskdesk.core.clinical.catalog import CATALOG
from riskdesk.core.exhibits.evidence.drivers import Drivers, groups_of
from riskdesk.core.exhibits.evidence.selection import selection_exhibits
from riskdesk.core.scoring.calculator import Calculator
from riskdesk.dashboard.sections.exhibits import show, show_all
from riskdesk.dashboard.widgets import pick, pick_view, say

_VIEWS = ("Overall", "One variable", "How predictors were selected")


@st.fragment
def drivers_tab(calculator: Calculator) -> None:
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        view = pick_view(_VIEWS, "drivers-view")
    if view == _VIEWS[2]:
        show_all(exhibits := selection_exhibits(calculator))
        if not exhibits:
            say(
                "This arm's predictors were fixed in advance. Where the paper selects, another arm in the sidebar "
                "shows it."
            )
        return
    study = calculator.study.key
    with controls:
        drivers = Drivers(calculator, pick("People", groups_of(calculator), f"drivers-people-{study}", width=300))
        key = (
            pick("Variable", {key: CATALOG[key].label for key in drivers.variables}, f"variable-{study}", width=260)
            if view == _VIEWS[1]
            else None
        )
    if key:
        show(drivers.dependence(key))
    else:
        show_all([drivers.beeswarm(), drivers.importance(beside="training" if drivers.group == "test" else "test")])
