"""An in-page clock: from the user's event to the first frame in which something has changed."""

from collections.abc import Callable, Iterable
from functools import partial
from statistics import median

from playwright.sync_api import Browser, Locator, Page

# The form or the threshold explorer. The components that only store or deliver draw nothing.
DRAWN = ".rd-root:not(:empty)"
_ARM = """(root, [selector, eventName]) => {
  const read = () => [...root.querySelectorAll(selector)].map((part) => part.outerHTML).join("");
  const before = read();
  window.timed = new Promise((done, fail) => {
    window.addEventListener(eventName, (event) => {
      const check = () => {
        const now = read(), elapsed = performance.now() - event.timeStamp;
        if (now && now !== before) done(elapsed);
        else if (elapsed > 30000) fail(new Error(`${selector} did not change`));
        else requestAnimationFrame(check);
      };
      requestAnimationFrame(check);
    }, { once: true, capture: true });
  });
}"""


def timed(root: Locator, selector: str, event: str, act: Callable[[], object]) -> float:
    """Milliseconds from `event`, which `act` causes, until what `selector` finds under `root` changes."""
    root.evaluate(_ARM, [selector, event])
    act()
    return root.page.evaluate("window.timed")


def median_of(root: Locator, selector: str, event: str, acts: Iterable[Callable[[], object]], rest_ms: int) -> float:
    """The first action only warms up. Each is given time to finish its other work before the next."""
    times = []
    for act in acts:
        times.append(timed(root, selector, event, act))
        root.page.wait_for_timeout(rest_ms)
    return median(times[1:])


def typing(box: Locator, values: Iterable[object]) -> list[Callable[[], object]]:
    return [partial(box.fill, str(value)) for value in values]


def new_page(browser: Browser, address: str) -> Page:
    """Requests to any other host are refused: the peer asks for fonts and style sheets."""
    page = browser.new_page(viewport={"width": 1440, "height": 900}, base_url=address)
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.setBlockedURLs", {"urls": ["https://*"]})
    return page
