"""Using the dashboard as an analyst does."""

from contextlib import contextmanager


def ready(page):
    """Wait for the results and return their text."""
    page.wait_for_selector("body:not(.loading) #results > *")
    page.wait_for_selector("h1")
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


def share(page, item):
    page.get_by_text("Share", exact=True).first.click()
    page.locator(".menu[open]").get_by_text(item).click()
