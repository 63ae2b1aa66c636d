import pytest
from playwright.sync_api import expect

from tests.browser.serving import chromium, dashboard
from tests.conftest import CHROMIUM

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium(CHROMIUM) as launched:
        yield launched


@pytest.fixture(scope="module")
def address():
    with dashboard() as (url, _):
        yield url


@pytest.fixture
def visit(browser, address):
    """Opens a page as a new visitor. Afterwards, checks that no other host was asked and no script failed."""
    contexts, faults = [], []

    def opened(path, at=None, **options):
        base = at or address

        def guard(route):
            faults.append(route.request.url)
            route.abort()

        contexts.append(
            browser.new_context(
                base_url=base, **{"viewport": {"width": 1440, "height": 900}, "locale": "en-US"} | options
            )
        )
        contexts[-1].route(lambda url: not url.startswith((base, "data:", "blob:")), guard)
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.goto(path)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []
