"""The matching screen: an answer belongs to its column and sheet, and can be saved for the next export."""

import io

import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.metrics import roc_auc_score

from riskdesk.core import api
from tests.browser.serving import add, choose, download, downloaded_text, open_tab, tick
from tests.browser.test_own_data import upload
from tests.support import invented_clinic

pytestmark = pytest.mark.browser
TWO = pd.DataFrame({"age": [70, 58], "sex": ["male", "female"], "sbp": [150, 122]})


def workbook(path, **sheets):
    with pd.ExcelWriter(path) as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False)
    return path


def gives(page, clean):
    page.get_by_role("button", name="Confirm").click()
    found = pd.read_csv(io.StringIO(downloaded_text(page, "Download CSV")))["risk"]
    assert found.tolist() == pytest.approx(api.score("ckm-cvd", clean)["risk"].tolist(), nan_ok=True)


def test_a_unit_stays_with_its_column(visit, tmp_path):
    TWO.assign(first=[3.4, 5.1], second=[12, 48]).to_csv(tmp_path / "list.csv", index=False)
    page = visit("your_data")
    upload(page, tmp_path / "list.csv")
    add(page, "Change how a column is read", "first")
    choose(page, "first holds", "Urine ACR")
    tick(page, "Unit of first", "mg/mmol")
    choose(page, "first holds", "nothing")
    add(page, "Change how a column is read", "second")
    choose(page, "second holds", "Urine ACR")
    gives(page, TWO.assign(uacr=[12, 48]))


def test_each_sheet_keeps_its_own_answers(visit, tmp_path):
    first, second = TWO.rename(columns={"age": "Years"}), TWO.assign(age=[81, 49])
    page = visit("your_data")
    upload(page, workbook(tmp_path / "list.xlsx", North=first, South=second))
    choose(page, "Sheet", "North")
    choose(page, "Column for Age", "Years")
    choose(page, "Sheet", "South")
    gives(page, second)
    choose(page, "Sheet", "North")
    gives(page, TWO)


def test_the_event_of_one_sheet_is_not_carried_to_another(visit, tmp_path):
    clinic = invented_clinic(300)
    auc = roc_auc_score(clinic["died"], api.score("ckm-cvd", clinic)["risk"])
    page = visit("your_data")
    upload(page, workbook(tmp_path / "list.xlsx", Codes=clinic.assign(died=clinic["died"] + 1), Plain=clinic))
    for sheet in ("Codes", "Plain"):
        choose(page, "Sheet", sheet)
        choose(page, "Outcome column, to validate or recalibrate", "died")
        if sheet == "Codes":
            tick(page, "Which value is the event?", "2")
        page.get_by_role("button", name="Confirm").click()
        open_tab(page, "Performance")
        expect(page.get_by_text(f"has an AUC of {auc:.3f}").first).to_be_visible()


def test_saved_answers_read_the_next_export_on_the_page_and_the_command_line(visit, run, tmp_path):
    later = TWO.assign(age=[66, 77])
    for name, frame in {"january": TWO, "february": later}.items():
        awkward = frame.assign(sex=[7, 8], **{"Previous MI or stroke": ["no", "yes"]})
        awkward.to_csv(tmp_path / f"{name}.csv", index=False)
    page = visit("your_data")
    upload(page, tmp_path / "january.csv")
    tick(page, "7 in sex means", "male")
    tick(page, "8 in sex means", "female")
    expect(page.get_by_role("button", name="Confirm")).to_be_disabled()
    choose(page, "Previous MI or stroke holds", "Known CVD")
    gives(page, TWO.assign(cvd=["no", "yes"]))
    download(page, "Save these answers").save_as(tmp_path / "answers.json")

    clean, page = later.assign(cvd=["no", "yes"]), visit("your_data")
    upload(page, tmp_path / "february.csv")
    page.get_by_role("button", name="Use saved answers").click()
    page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(tmp_path / "answers.json")
    expect(page.get_by_role("button", name="Confirm")).to_be_enabled()
    page.keyboard.press("Escape")
    gives(page, clean)
    out = run("score", "ckm-cvd", tmp_path / "february.csv", "--answers", tmp_path / "answers.json")[1]
    expected = api.score("ckm-cvd", clean)["risk"].tolist()
    assert pd.read_csv(io.StringIO(out))["risk"].tolist() == pytest.approx(expected, nan_ok=True)


def test_a_doubt_about_the_header_has_its_control(visit, tmp_path):
    (tmp_path / "list.csv").write_text("Years,Gender,Pressure\n" + TWO.to_csv(index=False))
    page = visit("your_data")
    upload(page, tmp_path / "list.csv")
    expect(page.get_by_text("Lines 1 and 2 could each be the header")).to_be_visible()
    page.get_by_label("Header line").fill("2")
    page.keyboard.press("Tab")
    expect(page.get_by_text("4 lines: 2 of data, 1 title, 1 header.")).to_be_visible()
    gives(page, TWO)


def test_a_points_score_is_evaluated_without_a_calibration(visit, tmp_path):
    clinic = invented_clinic(300)
    frame = pd.DataFrame({"died": clinic["died"], "points": clinic["age"] // 10})
    frame.to_csv(tmp_path / "scores.csv")
    page = visit("any_model")
    upload(page, tmp_path / "scores.csv")
    expect(page.get_by_text("301 lines: 300 of data, 1 header.")).to_be_visible()
    choose(page, "Outcome column", "died")
    add(page, "Scores, markers or tests", "points")
    expect(page.get_by_text(f"has an AUC of {roc_auc_score(frame['died'], frame['points']):.3f}").first).to_be_visible()
    expect(page.get_by_role("tab", name="Performance")).to_have_count(0)
