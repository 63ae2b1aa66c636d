"""Files that could be read into a plausible wrong number."""

import io

import pandas as pd
import pytest

from riskdesk.core import api
from riskdesk.dashboard.sections.uploads import Upload
from tests.support import example
from tests.test_pages import opened, ran, text

CKM = api.model("ckm-cvd")
MAN = {"age": 67, "sex": "male", "sbp": 146}


def risks(column, cells, **answers):
    return list(api.score(CKM, pd.DataFrame(MAN | {column: cells}), answers=api.Answers(**answers))["risk"])


@pytest.mark.parametrize("header", ["Microalbumin (mg/mmol)", "microalb_mg_mmol", "Microalbumin, mg/mmol"])
def test_an_assigned_column_keeps_the_unit_in_its_header(header):
    assert risks(header, [30], columns={header: "uacr"}) == pytest.approx(risks("uacr", [30 * 8.84]), rel=1e-3)


@pytest.mark.parametrize(
    "header, cells",
    [("Tobacco (0=yes, 1=no)", [1, 0]), ("Smoker (No=1, Yes=2)", [1, 2]), ("Smoker (1=yes)", [0, 1])],
)
def test_codes_in_a_header_are_followed(header, cells):
    assert risks(header, cells, columns={header: "smoker"}) == risks("smoker", ["no", "yes"])


@pytest.mark.parametrize(
    "cells, codes",
    [([1, 2, -9], {}), ([0, 1, 2], {}), ([1, 2], {"smoker": {"2": "yes"}}), ([0, 1], {"smoker": {"1": "no"}})],
)
def test_unclear_codes_are_asked_about(cells, codes):
    with pytest.raises(api.RiskdeskError, match="Say what each code means"):
        risks("smoker", cells, codes=codes)


def test_a_percent_header_over_fractions_is_asked_about():
    table = pd.DataFrame({"died": [0, 1, 0, 1], "Risk (%)": [0.1, 0.8, 0.3, 0.6]})
    with pytest.raises(api.RiskdeskError, match="from 0 to 100 or") as raised:
        api.evaluate(table, "died", "Risk (%)")
    assert raised.value.remedies == (("percent", True), ("percent", False))
    assert api.evaluate(table, "died", "Risk (%)", percent=False) == api.evaluate(
        table.assign(**{"Risk (%)": [10, 80, 30, 60]}), "died", "Risk (%)"
    )


def test_grades_that_stop_at_one_are_not_taken_for_events():
    table = api.template("sarcopenia-severity", example=True).assign(grade=[0, 1, 1])
    with pytest.raises(api.RiskdeskError, match="could be the grade") as raised:
        api.validate("sarcopenia-severity", table, "grade")
    assert raised.value.remedies == (("event", "1"),)


def test_none_is_unknown():
    assert example(CKM, uacr=None).risk == example(CKM, uacr="").risk > 0


def press(app, label):
    next(button for button in app.button if button.label == label).click()
    return ran(app)


def test_another_sheet_gets_its_own_risks():
    with pd.ExcelWriter(file := io.BytesIO(), engine="openpyxl") as book:
        for name, age in (("A", 50), ("B", 85)):
            pd.DataFrame([MAN | {"age": age}]).to_excel(book, sheet_name=name, index=False)
    app, shown = opened("your_data", **{"upload-patients": Upload("list.xlsx", file.getvalue())}), []
    for sheet in "AB":
        next(box for box in app.selectbox if box.label == "Sheet").select(sheet)
        shown.append(float(press(ran(app), "Confirm").dataframe[0].value["Result"][0].rstrip("%")))
    assert shown == pytest.approx([100 * risk for risk in risks("age", [50, 85])], abs=0.5)


def test_a_row_refused_for_a_column_that_the_form_lacks_does_not_open():
    data = pd.DataFrame([MAN | {"sbp_reading_1": 146, "sbp_reading_2": 1380}]).to_csv(index=False).encode()
    app = opened("your_data", **{"upload-patients": Upload("list.csv", data)})
    assert "cannot be opened" in text(press(press(app, "Confirm"), "Open in the calculator"))
