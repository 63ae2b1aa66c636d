"""Checks an installed copy: every model of every study gives the checkout's risk and a waterfall, in a browser."""

import shutil
import subprocess
import sys

from playwright.sync_api import expect

from riskdesk.core import api
from tests.browser.serving import choose, chromium, free_port, running
from tests.support import STUDIES, every_model, example

if __name__ == "__main__":
    command, folder, port = sys.argv[1], sys.argv[2], free_port()
    expect.set_options(timeout=30_000)
    server = running([command, "--no-browser", "--port", port], port, cwd=folder)
    with server as (address, _), chromium(shutil.which("chromium")) as browser:
        page = browser.new_page()
        for study in STUDIES:
            default = api.model(study)
            page.goto(f"{address}/{study.replace('-', '_')}")
            page.get_by_role("button", name=next(iter(default.study.examples))).click()
            for calculator in every_model(study, default.cohort, default.arm):
                choose(page, "Model", calculator.label)
                expect(page.locator(".rd-risk")).to_have_attribute("data-risk", str(example(calculator).risk))
                expect(page.locator(".rd-waterfall")).to_be_visible()
        # The packaged settings were found: tracebacks and the stock menu are off.
        expect(page.get_by_test_id("stSidebarNav")).to_have_count(0)
    subprocess.run([command, "export", STUDIES[0], "-o", "talk.pptx"], cwd=folder, check=True)
    print("The installed copy serves every study.")
