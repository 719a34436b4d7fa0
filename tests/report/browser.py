"""Open a report as a user does: in Chromium, from a file, with no network."""

import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

LIMIT_BYTES = 25_000_000
PATIENCE_MS = 60_000
DRAWN_TRACKS = """() => document.getElementById("explorer-chart").data
    .filter(trace => trace.name === "ends").flatMap(trace => trace.customdata)"""


@contextmanager
def opened(path, width=1440):
    """Yields the page. On leaving, fails if it logged an error, raised a dialog or asked for anything but itself."""
    chromium, address, faults = shutil.which("chromium"), Path(path).resolve().as_uri(), []
    assert chromium, "The browser tests need `chromium` on the PATH (Debian: apt-get install chromium)."
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page = browser.new_context(offline=True, viewport={"width": width, "height": 900}).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(f"dialog: {dialog.message}"), dialog.dismiss()))
        page.on("request", lambda asked: asked.url.startswith((address, "blob:")) or faults.append(asked.url))
        page.goto(address)
        yield page
        assert not faults, faults


def check_report(path, *, explorer=True):
    """What must hold for every report; returns its text. `explorer` says whether the run defined behaviours."""
    assert Path(path).stat().st_size < LIMIT_BYTES
    with opened(path) as page:
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        assert page.locator("h2").first.inner_text() == "Findings"
        assert page.locator(".findings p").count()
        assert page.evaluate("[...document.images].filter(one => !one.naturalWidth || !one.alt).length") == 0
        assert page.evaluate("[...document.links].every(link => !link.hash || document.querySelector(link.hash))")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "the page scrolls sideways"
        assert page.locator("#explorer").count() == explorer
        if explorer:
            _check_selection(page)
        return page.locator("main").inner_text()


def lasso(page, plot, left, right):
    """Draw around a strip of the plot, between two shares of its width."""
    area = page.locator(f"#explorer-{plot} .nsewdrag")
    area.scroll_into_view_if_needed()
    box = area.bounding_box()
    corners = [(left, 0.01), (right, 0.01), (right, 0.99), (left, 0.99), (left, 0.02)]
    for turn, (x, y) in enumerate(corners):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=2)
        if turn == 0:
            page.mouse.down()
    page.wait_for_timeout(200)  # plotly looks at a moving lasso only now and then
    page.mouse.up()
    expect(page.locator("#explorer-behaviour")).to_have_value("")


def drawn_tracks(page):
    """The numbers of the explorer's points whose tracks are on the chart."""
    return set(page.evaluate(DRAWN_TRACKS))


def _check_selection(page):
    """A lasso around the embedding's left half puts the tracks of just those points on the chart."""
    expect(page.locator("#explorer-embedding .point").first).to_be_attached()
    assert drawn_tracks(page)
    lasso(page, "embedding", 0.005, 0.5)
    x, (low, high) = page.locator("#explorer-embedding").evaluate("plot => [plot.data[0].x, plot.layout.xaxis.range]")
    surely, maybe = ({at for at in range(len(x)) if x[at] < low + share * (high - low)} for share in (0.49, 0.51))
    drawn = drawn_tracks(page)
    assert surely and surely <= drawn <= maybe and len(drawn) < len(x)
    expect(page.locator("#explorer-status")).to_contain_text(f"Selected: {len(drawn):,} segment")
