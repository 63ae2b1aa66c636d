"""One patient through every study, then a second; and the route that answers each edit."""

import json
import re
import urllib.error
import urllib.request

import msgspec
import pandas as pd
import pytest
from playwright.sync_api import expect

from riskdesk.core import api
from riskdesk.core.clinical.units import Units
from riskdesk.core.exercise.analysis import invented_export
from riskdesk.core.scoring.case import Case
from riskdesk.dashboard.live import View
from tests.browser.serving import choose, click, dashboard, download, downloaded_text, open_tab, settle, type_over
from tests.browser.test_calculator import shows, with_example
from tests.browser.test_own_data import upload
from tests.support import STUDIES, invented_clinic

pytestmark = pytest.mark.browser
FIRST = {"age": 69, "sex": "male", "sbp": 127, "dbp": 71, "height": 171, "weight": 63.7, "waist": 87, "calf": 33.3}
FIRST |= {"lvef": 44, "grip": 24.5, "gait_speed": 0.83, "creatinine": 93, "smoker": "yes", "cvd": "no"}
SECOND = {"age": 61, "sex": "female", "sbp": 118, "dbp": 76, "height": 158, "weight": 72}


def enter(page, patient):
    for key, value in patient.items():
        box = page.locator(f"#{key}")
        if isinstance(value, str):
            box.select_option(value)
        else:
            click(page, box)
            page.keyboard.type(str(value))


def scored(study, patient):
    return api.score(study, pd.DataFrame([patient]), answers=api.Answers(units={"creatinine": "µmol/L"})).iloc[0]


def has_risk(scope, risk):
    if pd.isna(risk):
        expect(scope.locator(".rd-none")).to_be_visible()
    else:
        expect(scope.locator(".rd-risk")).to_have_attribute("data-risk", re.compile(f"^{str(float(risk))[:9]}"))


def go(page, title):
    page.get_by_role("link", name=title, exact=True).click()
    expect(page.get_by_role("heading", name=title, exact=True).first).to_be_visible()
    settle(page)


def through_every_study(page, patient):
    together = scored("all", patient)
    for study in STUDIES:
        has_risk(page.locator(f"[data-study={study}]"), together[f"{study.replace('-', '_')}_risk"])
    for study in STUDIES:
        title = api.model(study).study.title
        click(page, page.get_by_role("button", name=title))
        expect(page.get_by_role("tab", name="Threshold")).to_be_visible()
        has_risk(page, scored(study, patient)["risk"])
        for box in page.locator(".rd-field [name]").all():
            assert box.input_value() == str(patient.get(box.get_attribute("name"), ""))
        expect(page.get_by_text("Pinned case")).to_have_count(0)
        go(page, "Patient")


def test_one_patient_through_every_study_then_a_second_with_nothing_left_of_the_first(visit, tmp_path):
    page = visit("patient", locale="en-GB")
    enter(page, FIRST)
    through_every_study(page, FIRST)

    go(page, "Low peak VO2 in heart failure")
    page.get_by_role("button", name="Pin to compare").click()
    open_tab(page, "Exercise test")
    (tmp_path / "test.csv").write_bytes(invented_export())
    upload(page, tmp_path / "test.csv")
    expect(page.get_by_text("Weight differs by over 10%")).to_be_visible()
    go(page, "Patient")
    page.get_by_role("button", name="Weight is right").click()
    expect(page.locator("[data-study=low-peak-vo2] .rd-risk")).to_have_attribute("data-basis", "reconstructed")
    page.get_by_text("Save and load").click()
    download(page, "Save this case").save_as(tmp_path / "first.json")

    # Straight after an edit, before the session has heard of it.
    type_over(page, "Waist", "88")
    click(page, page.get_by_role("button", name="New patient"))
    expect(page.locator(".rd-risk")).to_have_count(0)
    expect(page.locator("#waist")).to_have_value("")
    enter(page, SECOND)
    through_every_study(page, SECOND)
    page.get_by_text("Save and load").click()
    saved = json.loads(downloaded_text(page, "Save this case"))
    assert saved["patient"]["typed"].keys() == SECOND.keys() and not saved["pinned"] | saved["patient"]["from_test"]
    assert not re.search(r"63\.7|24\.5|33\.3", page.evaluate("JSON.stringify(window.riskdeskTab.copy)"))
    go(page, "Low peak VO2 in heart failure")
    open_tab(page, "Exercise test")
    expect(page.get_by_role("button", name="Use an invented test")).to_be_visible()

    # A loaded case takes the place of a test file too, so no later removal can reach into it.
    page.get_by_role("button", name="Use an invented test").click()
    expect(page.get_by_role("button", name="Remove the file")).to_be_visible()
    page.get_by_text("Save and load").click()
    page.get_by_test_id("stSidebar").locator("input[type=file]").first.set_input_files(tmp_path / "first.json")
    expect(page.get_by_role("button", name="Remove the file")).to_have_count(0)
    assert downloaded_text(page, "Save this case") == (tmp_path / "first.json").read_text(encoding="utf-8")

    other = visit("patient")
    expect(other.locator("#age")).to_have_value("")
    page.reload()
    go(page, "Patient")
    expect(page.locator("#age")).to_have_value("")


def test_an_examples_values_stay_marked_until_each_is_replaced(visit):
    page = with_example(visit, "sarcopenia-cvd")
    count = page.locator(".rd-invented").count()
    type_over(page, "Age", "71")
    expect(page.locator(".rd-invented")).to_have_count(count - 1)
    expect(page.locator(".rd-source")).to_contain_text(f"INVENTED: {count - 1} values")
    go(page, "Patient")
    expect(page.locator(".rd-invented #height")).to_be_visible()
    expect(page.locator(".rd-invented #age")).to_have_count(0)


def test_an_edit_outlasts_a_link_that_is_followed_in_the_same_instant(visit):
    page = with_example(visit, "ckm-cvd")
    link = page.get_by_role("link", name="Patient", exact=True).element_handle()
    edit_and_leave = "box.value = 71; box.dispatchEvent(new Event('input', { bubbles: true })); link.click()"
    page.locator("#age").evaluate(f"(box, link) => {{ {edit_and_leave} }}", link)
    expect(page.locator("[data-study]")).to_have_count(len(STUDIES))
    expect(page.locator("#age")).to_have_value("71")


def test_units_follow_the_locale_and_a_switch_mends_what_was_refused(visit):
    expect(visit("patient", locale="de-DE").locator("#unit-weight")).to_have_value("kg")
    page = visit("patient")
    enter(page, {"age": 66, "sex": "female", "sbp": 128, "weight": 126, "total_cholesterol": 5.2})
    type_over(page, "Height", "5'4\"")
    expect(page.locator("#about-total_cholesterol")).to_contain_text("outside 50 to 800 mg/dL")
    choose(page, "Units", "SI")
    for key, text in {"height": "163", "weight": "57.2", "total_cholesterol": "5.2"}.items():
        expect(page.locator(f"#{key}")).to_have_value(text)
    expect(page.locator("#about-total_cholesterol")).to_be_empty()
    page.locator("#unit-total_cholesterol").select_option("mg/dL")
    expect(page.locator("#total_cholesterol")).to_have_value("201")
    type_over(page, "Weight", "126")
    expect(page.locator("[data-study=sarcopenia-severity]")).to_contain_text("Waiting for your answer")
    page.get_by_role("button", name="It is 126 lb").click()
    expect(page.locator("#weight")).to_have_value("57.2")
    expect(page.locator("[data-study=sarcopenia-severity] .rd-risk")).to_be_visible()


def test_the_page_asks_about_diabetes(visit):
    page = with_example(visit)
    type_over(page, "HbA1c", "11")
    expect(page.locator(".rd-risk")).to_have_count(0)
    page.get_by_role("button", name="Diabetes: yes").click()
    expect(page.locator("#diabetes")).to_have_value("yes")
    page.locator("#diabetes").select_option("no")
    page.get_by_role("button", name='Keep "no"').click()
    expect(page.locator(".rd-risk")).to_be_visible()
    expect(page.locator(".rd-warning")).to_contain_text('but Diabetes is "no"')


def test_row_105_opens_as_row_105_and_is_named(visit, tmp_path):
    patients = invented_clinic(120).assign(calf=36)
    patients.to_csv(tmp_path / "list.csv", index=False)
    page = visit("your_data", locale="en-GB")
    upload(page, tmp_path / "list.csv")
    page.get_by_role("button", name="Confirm").click()
    assert "sarcopenia_severity_status" in downloaded_text(page, "Download for every study")
    type_over(page, "Row", "105")
    click(page, page.get_by_role("button", name="Open in the calculator"))
    has_risk(page, api.score("ckm-cvd", patients)["risk"][104])
    expect(page.locator(".rd-source")).to_have_text("Row 105 of list.csv (id: 00104).")
    go(page, "Patient")
    expect(page.locator("#calf")).to_have_value("36")


def test_on_a_phone_nothing_overflows_and_the_answer_stays_in_view(visit):
    page = with_example(visit, viewport={"width": 390, "height": 800})
    page.locator("#uacr").scroll_into_view_if_needed()
    expect(page.locator("[data-part=glance]")).to_be_in_viewport()
    expect(page.locator("[data-part=glance]")).to_contain_text(page.locator(".rd-risk").inner_text())
    page = visit("patient", viewport={"width": 390, "height": 800})
    page.get_by_role("button", name="Woman of 68").click()
    expect(page.locator(".rd-risk")).to_have_count(3)
    for part in page.locator(".rd-card, .rd-box").all():
        box = part.bounding_box()
        assert box["x"] >= 0 and box["x"] + box["width"] <= 390


def post(address, body, **headers):
    request = urllib.request.Request(f"{address}/answer", body, {"Origin": address} | headers)
    try:
        with urllib.request.urlopen(request) as reply:
            return reply.status, reply.headers["Cache-Control"], reply.read()
    except urllib.error.HTTPError as refusal:
        return refusal.code, None, refusal.read()


def test_the_route_serves_only_our_page_and_logs_no_value(tmp_path):
    def body(**edits):
        return msgspec.json.encode({"view": View(Case(), "ckm-cvd", Units()), "edits": edits})

    good = body(age=["71.234"], sex=["male"], sbp=["150"])
    with (tmp_path / "log").open("w") as log, dashboard(stdout=log, stderr=log) as (address, _):
        status, caching, reply = post(address, good)
        assert (status, caching) == (200, "no-store") and b"rd-waterfall" in reply
        assert post(address, good, Origin="http://elsewhere.invalid")[0] == post(address, good, Origin="")[0] == 403
        assert post(address, good, Host="elsewhere.invalid", Origin="http://elsewhere.invalid")[0] == 403
        assert post(address, body(age=["7" * 70_000]))[0] == 413
        assert post(address, b"71.234")[0] == post(address, body(age=71.234))[0] == 400
        assert post(address, good.replace(b"ckm-cvd", b"71.234"))[2] == b""
    assert "71.234" not in (tmp_path / "log").read_text()


def test_the_form_works_where_a_proxy_does_not_pass_the_route(visit):
    page = with_example(visit)
    page.route("**/answer", lambda route: route.fulfill(status=404))
    before = page.locator(".rd-risk").get_attribute("data-risk")
    type_over(page, "Age", "80")
    expect(page.locator(".rd-waterfall")).to_contain_text("Age: 80")
    type_over(page, "Age", "67")
    shows(page, before)
