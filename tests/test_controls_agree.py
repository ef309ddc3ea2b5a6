"""A control shows what the page shows, in a real browser."""

import re

import numpy as np
import pytest
from browsing import change, click_plot, control, pick, point_in_plot, ready, redrawing, settings
from playwright.sync_api import expect
from samples import long_csv, seasonal_counts
from test_upload_page import add, facts

from epihorizon.core.data.states import state_named

OPEN_LIST = ".dash-dropdown-content"


def show(page, address, width=1440):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(address)
    return ready(page)


def upload(page, counts):
    add(page, long_csv(counts))
    with redrawing(page):
        page.get_by_role("button", name="Use this data").click()
    return settings(page.url)["data"][0]


@pytest.mark.parametrize("clicked", ["map", "table"])
def test_a_clicked_place_is_in_its_box_and_its_answer_in_view(page, clicked):
    show(page, "horizon?end=1960")
    if clicked == "map":
        ohio = state_named("Ohio")
        click_plot(page, (ohio.column + 0.5) / 11, (ohio.row + 0.5) / 8, "[data-click=openPlace]")
    else:
        with redrawing(page):
            page.get_by_role("link", name="Ohio").click()
    expect(control(page, "location")).to_have_text("Ohio")
    expect(page.locator(".answer")).to_be_in_viewport(ratio=1)
    change(page, "location", ["Texas"])
    assert "Texas" in page.inner_text(".answer")


def test_the_usual_place_follows_the_period(page):
    counts = seasonal_counts(places=["Blocks", "Scattered"]).astype(float)
    counts.iloc[100:140, 0] = np.nan
    counts.iloc[10:500:16, 1] = np.nan  # fewer weeks are missing, but more fortnights
    show(page, f"compare?data={upload(page, counts)}")
    expect(control(page, "location")).to_have_text("Scattered")
    page.get_by_text("More options").click()
    change(page, "period", ["Two-weekly"])
    expect(control(page, "location")).to_have_text("Blocks")


@pytest.mark.parametrize(("part", "typed"), [(0, "Kansas"), (0, "kan"), (1, "Kansas")])
def test_enter_picks_the_name_that_was_typed(page, part, typed):
    show(page, "rolling")
    control(page, "location", part).click()
    page.get_by_placeholder("Search").fill(typed)
    expect(page.locator(f"{OPEN_LIST} label")).to_have_count(2)
    with redrawing(page):
        page.keyboard.press("Enter")
    assert settings(page.url)["location"][part:] == ["Kansas"]


@pytest.mark.parametrize("clicked", ["chart", "table"])
def test_a_summed_place_opens_as_that_sum(page, clicked):
    show(page, "compare?data=simulated&combine=yes&location=Region+1&location=Region+2")
    name = "Region 1 + Region 2"
    if clicked == "chart":
        places = page.evaluate("document.getElementById('plot-ranks').data.at(-1).customdata")
        dot = page.locator("#plot-ranks .scatterlayer .point").nth(places.index(name))
        dot.hover(force=True)
        page.wait_for_selector(".hoverlayer > *", state="attached")
    with redrawing(page):
        dot.click(force=True) if clicked == "chart" else page.get_by_role("link", name=name).click()
    assert name in page.inner_text(".answer")


def test_a_place_stands_in_one_box_only(page):
    show(page, "rolling?location=Ohio&location=Utah")
    change(page, "location", ["Utah"])
    expect(control(page, "location", 1)).to_contain_text("Up to")
    control(page, "location", 1).click()
    page.get_by_placeholder("Search").fill("Utah")
    expect(page.locator(f"{OPEN_LIST} label")).to_have_count(0)


def test_a_list_stays_open_while_places_are_picked(page):
    show(page, "rolling")
    control(page, "location", 1).click()
    for place in ("Alabama", "Alaska"):
        with redrawing(page):
            page.locator(OPEN_LIST).get_by_text(place).click()
    assert settings(page.url)["location"] == ["Texas", "Alabama", "Alaska"]


def test_rates_are_not_offered_a_sum_but_one_can_be_switched_off(mirror, page):
    assert "cannot be added" in show(page, "rolling?data=cdc-flu-visits&combine=yes")
    change(page, "combine", {"Sum"})
    expect(control(page, "combine")).to_have_count(0)


def test_the_first_link_on_the_home_page_keeps_its_place(page):
    show(page, "")
    step = page.get_by_role("link", name="A year earlier")
    step.focus()
    with redrawing(page):
        page.keyboard.press("Enter")
    expect(step).to_be_focused()
    expect(step).to_be_in_viewport()


def test_a_window_has_the_colour_of_its_place(page):
    show(page, "rolling?location=Ohio&location=Texas&at=1950&at_location=Texas")
    rolling, seasons, patterns = (
        page.evaluate(f"document.getElementById('plot-{name}').data") for name in ("rolling", "seasons", "patterns")
    )
    colour = next(trace["line"]["color"] for trace in rolling if trace.get("name") == "Texas")
    assert seasons[0]["marker"]["color"][-1] == patterns[1]["marker"]["color"] == colour


@pytest.mark.parametrize(("down", "unit"), [(0.5, "above chance"), (-0.3, "cases")])
def test_a_tooltip_lists_each_place_once_with_its_unit(page, down, unit):
    show(page, "rolling?location=Ohio&location=Texas&start=1949&end=1949")
    page.mouse.move(*point_in_plot(page, 0.5, down), steps=5)
    expect(page.locator(".hoverlayer .legendtext")).to_have_text(
        [re.compile(rf"{place} : [\d.,]+ .*{unit}") for place in ("Ohio", "Texas")]
    )


def test_a_zoom_within_one_day_keeps_the_result(page):
    show(page, "rolling?zoom=1950-01-07,1950-01-08")
    with redrawing(page):
        page.mouse.move(*point_in_plot(page, 0.3, 0.5))
        page.mouse.down()
        page.mouse.move(*point_in_plot(page, 0.6, 0.5), steps=5)
        page.mouse.up()
    assert settings(page.url)["zoom"] == ["1950-01-07,1950-01-07"]
    expect(page.get_by_role("link", name="Show all dates")).to_be_visible()


def test_dates_are_taken_as_the_page_writes_them(page):
    expected = show(page, "rolling?start=1950-12-15&end=1960-02-29")
    show(page, "rolling")
    change(page, "start", "15 Dec 1950")
    change(page, "end", "Feb 1960")
    assert ready(page) == expected


@pytest.mark.parametrize("path", ["rolling?walk=yes", "vaccine", "compare", "horizon", "forecast"])
def test_tables_fit_a_laptop(page, path):
    show(page, path, 1280)
    hidden = page.locator("#live .scroll").evaluate_all("(all) => all.map((one) => one.scrollWidth - one.clientWidth)")
    assert hidden and not any(hidden)


def test_nothing_covers_an_open_list_on_a_phone(page):
    show(page, "rolling", 390)
    button = page.get_by_role("button", name="Settings")
    button.click()
    control(page, "location").click()
    expect(button).to_be_hidden()
    page.keyboard.press("Escape")
    expect(button).to_be_visible()


@pytest.mark.parametrize(("drops", "kept"), [(1, {"location": ["Ohio"]}), (None, {})])
def test_a_dropped_request_leaves_no_dates_of_the_old_disease(page, drops, kept):
    show(page, "rolling?location=Ohio&end=1930")
    page.route("**/switch/**", lambda route: route.abort(), times=drops)
    change(page, "data", ["Pertussis"])
    assert settings(page.url) == {"data": ["pertussis"], **kept}
    page.faults.clear()


@pytest.mark.parametrize("drops", [1, 4])
def test_a_dropped_request_keeps_the_file_and_the_choices(page, drops):
    add(page, long_csv(seasonal_counts()))
    page.get_by_text("More about this file").click()
    page.route("**/uploads/preview*", lambda route: route.abort(), times=drops)
    pick(page, "measure", "Rates")
    if drops > 1:
        page.get_by_role("button", name="Try again").click()
    facts(page).to_contain_text("Weekly rates")
    page.faults.clear()


@pytest.mark.parametrize("address", ["vaccine", "compare", "horizon", "report/vaccine"])
def test_three_findings_stand_above_the_first_chart_and_the_rest_below(page, address):
    if "report" in address:
        page.set_content(page.request.get(address).text())
    else:
        show(page, address)
    chart = page.locator(".plot").first.bounding_box()["y"]
    is_above = [sentence.bounding_box()["y"] < chart for sentence in page.locator(".answer, .further p").all()]
    assert sum(is_above) == 3 < len(is_above)


@pytest.mark.parametrize("width", [1440, 390])
def test_data_that_are_left_out_are_told_above_the_chart(page, width):
    show(page, "compare/diseases?data=measles,pertussis,simulated&location=Ohio", width)
    notices = page.locator(".notices")
    expect(notices).to_contain_text("is left out")
    assert notices.bounding_box()["y"] < page.locator(".plot").first.bounding_box()["y"]


def test_an_emptied_year_is_searched_for_even_with_a_vaccine(page):
    show(page, "vaccine")
    expect(control(page, "year")).to_have_value("1963")
    change(page, "year", "")
    assert settings(page.url) == {"year": ["search"]} and page.locator(".problem").count() == 0
    page.reload()
    ready(page)
    expect(control(page, "year")).to_have_value("")
    expect(control(page, "year")).to_have_attribute("placeholder", "Search")
