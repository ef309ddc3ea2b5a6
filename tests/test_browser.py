import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from browsing import change, click_plot, control, drawn, pick, ready, redrawing
from playwright.sync_api import expect
from samples import AWKWARD_NAMES, long_csv, seasonal_counts

from epihorizon.components.catalog import ENTRIES
from epihorizon.core.data.states import state_named

PATHS = [*(entry.path for entry in ENTRIES.values()), "data", "how"]
SHARED = {
    "data": ["Simulated"],
    "location": ["Region 2"],
    "window": ("ArrowLeft",),
    "tau": ("ArrowRight",),
    "start": "1973",
    "end": "2015",
    "seed": "7",
    "ties": ["Earlier"],
    "weighted": {"Weight"},
    "differences": {"changes"},
    "select": ["As in"],
    "d": ("ArrowRight",),
    "combine": {"Sum"},
    "period": ["Two-weekly"],
}
OWN = {
    "rolling": {
        "as_of": "1975",
        "references": {"Noise"},
        "walk": {"walk"},
        "keep_partial": {"partial"},
        "show": {"Entropy"},
        "shuffles": "39",
        "test": ["As in"],
        "expanding": {"Expanding"},
    },
    "length": {
        "show": {"Predictability"},
        "walk": {"walk"},
        "sir": {"SIR"},
        "starts": "50",
        "group": ["reported"],
        "lengths": "16,52",
    },
    "vaccine": {"year": "1960", "rollout": "3", "shuffles": "9", "keep_partial": {"partial"}},
}


@pytest.mark.parametrize("path", OWN)
def test_every_control_changes_the_result(page, path):
    assert {*SHARED, *OWN[path], "gaps"} == {"data", *ENTRIES[path].analysis.settings.options()} - {"at", "at_location"}
    scenario = f"{path}?data=simulated&seed=0"
    starts = {"data": path, "combine": scenario + "&location=Region+1&location=Region+2"}
    for address, changes in [
        (f"{path}?seed=0&location=Texas&end=1980", {"gaps": ["zero"], **OWN[path]}),
        (scenario, {name: value for name, value in SHARED.items() if name not in starts}),
        *((address, {name: SHARED[name]}) for name, address in starts.items()),
    ]:
        page.goto(address)
        for name, value in changes.items():
            before = drawn(page)
            change(page, name, value)
            assert drawn(page) != before and f"{name}=" in page.url, name
            assert page.locator(".problem").count() == 0, ready(page)


def test_the_address_is_the_state(page):
    page.goto("")
    assert "Measles in Texas" in ready(page)
    change(page, "location", ["Ohio"])
    change(page, "location", ["Utah", 1])
    change(page, "start", "1940")
    view = drawn(page)
    assert "Measles in Ohio and Utah" in view[0]
    page.reload()
    assert drawn(page) == view
    page.go_back()
    expect(control(page, "start")).to_have_value("")
    page.get_by_role("link", name="Before and after").click()
    assert "Measles in Ohio" in ready(page)
    change(page, "data", ["Pertussis"])
    assert "pertussis" in ready(page) and "location=Ohio" in page.url
    change(page, "data", ["Simulated"])
    assert "Region" in ready(page) and "location" not in page.url


def test_a_wrong_address_explains_itself_and_can_be_mended(page):
    page.goto("rolling?window=8")
    assert "Lengthen the window" in ready(page)
    with redrawing(page):
        control(page, "window").get_by_role("spinbutton").fill("60")
        page.keyboard.press("Enter")
    assert "60 weeks" in ready(page)


def test_clicking_a_state_and_then_a_window(page):
    page.goto("compare?start=1940&end=1960")
    ready(page)
    with redrawing(page):
        page.locator("th").get_by_role("link", name="Place").click()
    assert page.locator("tbody td a").first.inner_text() == "Alabama"
    ohio = state_named("Ohio")
    click_plot(page, (ohio.column + 0.5) / 11, (ohio.row + 0.5) / 8)
    assert "Measles in Ohio" in ready(page)
    click_plot(page, 0.5, 0.5)
    assert "at=1950" in page.url and "the year before" in ready(page)


def test_an_upload_through_every_page(page, tmp_path):
    rows = pd.read_csv(pd.io.common.BytesIO(long_csv(seasonal_counts(places=AWKWARD_NAMES))))
    file = tmp_path / "Our export.csv"
    pd.concat([rows.assign(age="old"), rows.assign(age="young", cases=1)]).to_csv(file, index=False)
    page.goto("data")
    ready(page)
    page.set_input_files("#file", file)
    expect(page.locator(".problem")).to_contain_text("differ in “age”")
    pick(page, "where", "age=old")
    expect(page.locator("#reading .answer")).to_contain_text("Weekly counts for 3 places: 520 weeks")
    with redrawing(page):
        page.get_by_role("button", name="Use this data").click()
    link = page.url
    change(page, "location", ["<b>x</b>"] if "<b>" not in ready(page) else ["=1+1"])
    assert page.locator("#results b, .legend tspan[style*=bold]").count() == 0
    for label in ("By length", "Compare", "How far ahead", "Before and after"):
        page.get_by_role("link", name=label, exact=True).click()
        assert "Our export" in ready(page)
    assert "Every year was tried" in ready(page)
    change(page, "year", "1995")
    assert "1995" in page.inner_text(".answer") and "Every year was tried" not in ready(page)
    page.get_by_text("Share", exact=True).first.click()
    expect(page.locator(".menu[open]")).to_contain_text("opens this whole data set")

    page.get_by_role("link", name="Your data").click()
    pd.concat([rows.assign(age="old"), rows.assign(age="young")]).query("date < '1996'").to_csv(file, index=False)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Replace").click()
    chooser.value.set_files(file)
    with redrawing(page):
        page.get_by_role("button", name="Replace the data").click()
    assert page.url == link and "Data to 6 Jan 1996" in ready(page)
    page.get_by_role("link", name="Your data").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("Your data sets")).to_have_count(0)
    page.goto(link)
    assert "was deleted" in ready(page)


@pytest.mark.parametrize("path", [*PATHS, "embed/rolling"])
def test_pages_are_accessible_and_fit_a_phone(page, path):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{path}?data=measles,pertussis" if path in ("study", "compare/diseases") else path)
    page.wait_for_selector(".main-svg") if "embed" in path else ready(page)
    assert page.locator(".problem").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    violations = Axe().run(page).response["violations"]
    serious = [
        (found["id"], found["nodes"][0]["html"]) for found in violations if found["impact"] in ("serious", "critical")
    ]
    assert serious == []
