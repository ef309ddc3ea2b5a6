"""Using the dashboard as an analyst does."""

from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect


def settings(url):
    return parse_qs(urlsplit(url).query)


def ready(page):
    """Wait for the results and return their text."""
    page.wait_for_selector("body:not(.loading, .framing):has(h1) :is(#body, #live) > *", state="attached")
    page.wait_for_selector(".dash-graph:not(:has(.main-svg)), .dash-graph--pending", state="detached")
    return page.inner_text("#results")


def drawn(page):
    """Everything that the results say and plot."""
    return ready(page), page.evaluate(
        "JSON.stringify([...document.querySelectorAll('.js-plotly-plot')].map(p => p.data))"
    )


@contextmanager
def redrawing(page):
    before = page.url
    yield
    page.wait_for_url(lambda url: url != before)
    ready(page)


def control(page, name, part=0):
    return page.locator(f"""[id*='"name":"{name}","part":{part}']""").first


def pick(page, name, option, part=0):
    control(page, name, part).click()
    if page.locator(".dash-dropdown-content").get_by_placeholder("Search").count():
        page.locator(".dash-dropdown-content").get_by_placeholder("Search").fill(option)
    page.locator(".dash-dropdown-content").get_by_text(option).first.click()
    page.keyboard.press("Escape")


def change(page, name, value):
    """Type text, pick from a list (a one-item list), click a label (a set), or press keys on a slider (a tuple)."""
    with redrawing(page):
        if isinstance(value, list):
            pick(page, name, *value)
        elif isinstance(value, set):
            control(page, name).get_by_text(*value).click()
        elif isinstance(value, tuple):
            control(page, name).get_by_role("slider").last.press(*value)
        else:
            control(page, name).fill(value)
            control(page, name).press("Enter")


def point_in_plot(page, across, down, plot=""):
    """Where on the screen a share of the way across and down the first plot is."""
    area = page.locator(f"{plot} .nsewdrag").first
    area.scroll_into_view_if_needed()
    box = area.bounding_box()
    return box["x"] + box["width"] * across, box["y"] + box["height"] * down


def click_plot(page, across, down, plot=""):
    page.mouse.move(*point_in_plot(page, across, down, plot), steps=5)
    page.wait_for_selector(".hoverlayer > *", state="attached")
    page.wait_for_timeout(150)  # Plotly follows the pointer only every 50 ms
    with redrawing(page):
        page.mouse.down()
        page.mouse.up()


def downloaded(page, item):
    with page.expect_download() as download:
        share(page, item)
    return Path(download.value.path()).read_bytes()


def copied(page, item):
    share(page, item)
    expect(page.locator("dialog[open], #toast:not(:empty)")).to_be_visible()
    page.keyboard.press("Escape")
    return page.evaluate("navigator.clipboard.readText()")


def share(page, item):
    page.get_by_text("Share", exact=True).first.click()
    page.locator(".menu[open]").get_by_text(item).click()
