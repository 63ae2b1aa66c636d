"""The server forgets a visitor who has gone, and one who comes back carries on from their own tab."""

import json
import signal

import pytest
from playwright.sync_api import expect

from riskdesk.core import api
from tests.browser.outages import connected, forgetful_server, until
from tests.browser.serving import (
    choose,
    dashboard,
    download,
    downloaded_text,
    free_port,
    open_tab,
    settle,
    type_over,
)
from tests.browser.test_calculator import shows, with_example
from tests.browser.test_own_data import upload
from tests.support import example, invented_clinic

pytestmark = pytest.mark.browser
FOREST = api.model("ckm-cvd", model="forest")
FROM_A_FILE = ("Upload", "UploadedFile", "UploadedFileRec", "Table", "Cohort", "Validation", "MemoryFile")


def with_work_done(visit, address):
    page = with_example(visit, at=address)
    choose(page, "Model", FOREST.label)
    open_tab(page, "Threshold")
    type_over(page, "Threshold, %", "12.5\n")
    expect(page.locator("[data-slot=threshold]")).to_have_text("12.5%")
    open_tab(page, "Patient")
    type_over(page, "Age", "81")
    shows(page, example(FOREST, age=81).risk)
    return page


def carries_on(page, **typed):
    type_over(page, "Systolic BP", "177")
    shows(page, example(FOREST, age=81, sbp=177, **typed).risk)
    expect(page.locator("#age")).to_have_value("81")
    expect(page.locator(".rd-side")).to_contain_text("threshold of 12.5%")
    page.get_by_text("Save and load").click()
    saved = json.loads(downloaded_text(page, "Save this case"))
    assert (saved["studies"]["ckm-cvd"]["model"], saved["patient"]["typed"]["sbp"][0]) == (FOREST.model, "177")


def test_a_lost_session_carries_on_with_what_was_typed_while_offline(visit, tmp_path):
    with forgetful_server(tmp_path) as (relay, census):
        page = with_work_done(visit, relay.address)
        page.get_by_text("Take away").click()
        expect(line := page.get_by_test_id("stCode")).to_contain_text("Urine ACR 22")
        assert census.held("Visit")
        relay.cut()
        connected(page, False)
        type_over(page, "Urine ACR", "310")
        expect(page.locator(".rd-risk")).to_be_hidden()
        expect(line).to_be_hidden()
        until(lambda: not census.held("Visit", "Case", "PatientResult"))
        relay.mend()
        connected(page)
        shows(page, example(FOREST, age=81, uacr=310).risk)
        expect(page.locator(".rd-risk")).to_be_visible()
        expect(line).to_contain_text("Urine ACR 310")
        carries_on(page, uacr=310)


def test_a_restart_keeps_the_patient_the_model_the_tab_and_the_notes(visit):
    port = free_port()
    with dashboard(port=port) as (url, _):
        page, club = with_work_done(visit, url), visit("journal_club", at=url)
        choose(club, "Study", "New-onset hypertension")
        open_tab(club, "Checklist")
        type_over(club, "Outcome.", "Before")
        settle(club)
    connected(page, False)
    club.keyboard.type(" and during")
    with dashboard(port=port):
        connected(page)
        carries_on(page)
        connected(club)
        expect(club.get_by_label("Outcome.")).to_have_value("Before and during")
        report = downloaded_text(club, "Report")
        assert "<h1>New-onset hypertension" in report and "Before and during" in report
        expect(visit("ckm_cvd", at=url).get_by_text("Type a patient's values")).to_be_visible()


def test_a_box_being_typed_in_survives_the_reply_to_the_one_before(visit):
    with dashboard() as (url, process):
        page = visit("ckm_cvd", at=url)
        open_tab(page, "Threshold")
        type_over(page, "Threshold, %", "15")
        process.send_signal(signal.SIGSTOP)
        try:
            type_over(page, "Local prevalence", "2")
        finally:
            process.send_signal(signal.SIGCONT)
        expect(page.locator("[data-slot=threshold]")).to_have_text("15%")
        page.keyboard.type("5\n")
        expect(page.get_by_text("at your prevalence of 25%")).to_be_visible()


def test_a_list_and_its_downloads_go_at_remove_and_when_the_visitor_does(visit, tmp_path):
    invented_clinic(80, shift=1).to_csv(tmp_path / "list.csv", index=False)

    def score():
        upload(page, tmp_path / "list.csv")
        choose(page, "Outcome column, to validate or recalibrate", "died")
        page.get_by_role("button", name="Confirm").click()
        assert download(page, "Download CSV").url.startswith("blob:")
        assert census.held("Upload", "UploadedFileRec") == {"Upload": 1}

    with forgetful_server(tmp_path) as (relay, census):
        page = visit("your_data", at=relay.address)
        score()
        for tab in ("Threshold", "Performance"):
            open_tab(page, tab)
        page.get_by_role("button", name="Remove the file").click()
        expect(page.get_by_role("button", name="Use invented patients")).to_be_visible()
        until(lambda: not census.held(*FROM_A_FILE))
        score()
        relay.cut()
        until(lambda: not census.held("Visit", *FROM_A_FILE))
        relay.mend()
        connected(page)
        expect(page.get_by_text("the server deleted your file")).to_be_visible()
        score()
        page.close()
        until(lambda: not census.held("Visit", *FROM_A_FILE))
