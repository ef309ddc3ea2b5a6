"""Controls do what they seem to, and the chart keeps up with them."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from browsing import change, click_plot, control, pick, point_in_plot, ready, redrawing, settings
from playwright.sync_api import expect


def visit(page, label):
    with redrawing(page):
        page.get_by_role("link", name=label, exact=True).click()


def hold(page, pattern):
    """Requests that match wait in the returned list."""
    held = []
    page.route(pattern, lambda route: held.append(route))
    return held


def test_the_chart_follows_a_drag_and_history_gains_one_step(page):
    page.goto("rolling")
    ready(page)
    steps = page.evaluate("history.length")
    thumb = control(page, "window").get_by_role("slider")
    box = thumb.bounding_box()
    page.mouse.move(box["x"] + 8, box["y"] + 8)
    page.mouse.down()
    for distance in (40, 90):
        page.mouse.move(box["x"] + distance, box["y"] + 8, steps=8)
        expect(page.locator("#card-rolling .source")).to_contain_text(f"{thumb.get_attribute('aria-valuenow')} weeks")
    page.mouse.move(box["x"] + 60, box["y"] + 8, steps=8)
    page.mouse.up()
    last = thumb.get_attribute("aria-valuenow")
    assert f"window {last} weeks" in ready(page) and settings(page.url) == {"window": [last]}
    assert page.evaluate("history.length") == steps + 1
    page.go_back()
    expect(page.locator("#card-rolling .source")).to_contain_text("window 52 weeks")


def test_only_figures_that_changed_are_drawn_again(page):
    page.goto("vaccine")
    ready(page)
    page.evaluate(
        """() => {
          window.redrawn = [];
          document.querySelectorAll(".plot").forEach((plot) => plot.on("plotly_react", () => redrawn.push(plot.id)));
        }"""
    )
    change(page, "location", ["Ohio"])
    assert page.evaluate("redrawn") == ["plot-heatmap"]


def test_a_click_describes_the_line_that_was_clicked(page):
    page.goto("rolling?location=Ohio&location=Texas&start=1949&end=1949")
    ready(page)
    for place in ("Texas", "Ohio"):
        down = page.evaluate(
            """(place) => {
              const { data, layout } = document.getElementById("plot-rolling");
              const [low, high] = layout.yaxis.range;
              return (high - data.find(({ name }) => name === place).y[13]) / (high - low);
            }""",
            place,
        )
        click_plot(page, 13.9 / 52, down)
        assert f"Measles in {place}, " in page.inner_text(".section")


def test_a_tooltip_dates_a_window_as_its_title_does(page):
    page.goto("rolling?start=1950&end=1951")
    ready(page)
    click_plot(page, 0.5, 0.5)
    page.mouse.move(0, 0)
    page.mouse.move(*point_in_plot(page, 0.5, 0.5))
    tooltip = page.locator(".hoverlayer .legendtitletext").text_content()
    assert page.inner_text(".section p").endswith(f"to {tooltip}")


def test_stepping_a_year_keeps_the_focus(page):
    page.goto("rolling?start=1950&end=1952")
    ready(page)
    step = page.get_by_role("link", name="A year earlier")
    step.focus()
    for year in (1951, 1950):
        with redrawing(page):
            page.keyboard.press("Enter")
        assert settings(page.url)["at"][0][:4] in (str(year), str(year + 1))
        expect(step).to_be_focused()


@pytest.mark.parametrize(("path", "name"), [("rolling", "show"), ("study?data=measles", "part")])
def test_selected_and_hovered_states_have_enough_contrast(page, path, name):
    page.goto(path)
    ready(page)
    targets = [
        *control(page, name).locator("label").all(),
        *page.locator(".masthead nav a, .tabs a, summary").all()[:9],
    ]
    for target in filter(lambda target: target.is_visible(), targets):
        target.hover()
        options = {"runOnly": ["color-contrast"]}
        found = Axe().run(page, {"include": [["header"], ["#heading"], ["#controls"]]}, options).response
        # Axe reports equal colours as undecided.
        assert found["violations"] == [] and "equalRatio" not in str(found["incomplete"]), target.inner_text()


def test_typing_in_an_open_list_searches_it(page):
    page.goto("rolling")
    ready(page)
    control(page, "location").click()
    expect(page.locator(".dash-dropdown-content")).to_be_visible()
    page.keyboard.type("Ohio", delay=30)
    expect(page.locator(".dash-dropdown-content .dash-options-list-option")).to_have_count(1)
    with redrawing(page):
        page.keyboard.press("Enter")
    assert "Measles in Ohio" in ready(page)


def test_a_dropped_request_is_told_and_tried_again(page):
    page.goto("rolling")
    ready(page)
    page.route("**/results/**", lambda route: route.abort(), times=1)
    pick(page, "location", "Ohio")
    expect(page.locator("#progress")).to_contain_text("did not answer")
    assert "Measles in Ohio" in ready(page) and page.inner_text("#progress") == ""
    page.faults.remove("Failed to load resource: net::ERR_FAILED")


def test_a_dropped_request_for_the_controls_is_tried_again(page):
    page.goto("rolling")
    ready(page)
    page.route(re.compile("_dash-update-component"), lambda route: route.abort(), times=1)
    visit(page, "Before and after")
    assert page.inner_text("h1") == "Did it change, and when?" and page.inner_text("#progress") == ""
    expect(control(page, "year")).to_be_visible()
    page.faults.clear()


def test_an_address_with_an_impossible_period_is_explained_and_kept(page):
    page.goto("rolling?period=month&window=104")
    ready(page)
    expect(control(page, "period")).to_contain_text("Monthly")
    assert "cannot be summed to months" in ready(page) and settings(page.url)["window"] == ["104"]


def test_settings_go_along_only_where_they_mean_the_same(page):
    page.goto("vaccine?year=1960&rollout=2&window=26")
    ready(page)
    visit(page, "By length")
    assert "longest window 104 weeks" in ready(page)
    change(page, "window", ("ArrowLeft",))
    visit(page, "Learn")
    visit(page, "Through time")
    assert "window 26 weeks" in ready(page)
    visit(page, "Before and after")
    assert settings(page.url) == {"year": ["1960"], "rollout": ["2"], "window": ["26"]}


def test_new_data_keep_the_dates_that_they_cover(page):
    page.goto("vaccine?start=1940&end=1990&year=1960")
    ready(page)
    change(page, "data", ["Pertussis"])
    assert settings(page.url) == {"data": ["pertussis"], "start": ["1940"], "end": ["1990"]}
    change(page, "data", ["Simulated"])
    assert settings(page.url) == {"data": ["simulated"], "end": ["1990"]}


def test_a_tab_opened_in_a_new_window_has_the_selection(page):
    page.goto("rolling?data=pertussis&location=Ohio")
    ready(page)
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="By length").click(modifiers=["ControlOrMeta"])
    assert "Pertussis in Ohio" in ready(opened.value)


def test_what_is_picked_or_typed_while_data_load_stays(page):
    page.goto("rolling")
    ready(page)
    switches = hold(page, "**/switch/**")
    pick(page, "data", "Pertussis")
    pick(page, "location", "Ohio")
    control(page, "start").fill("1950")
    page.wait_for_function("currentQuery().get('location') === 'Ohio'")
    page.unroute("**/switch/**")
    assert len(switches) == 2
    expect(page.locator(".answer")).to_contain_text("Pertussis in Ohio")
    control(page, "end").focus()
    ready(page)
    assert [control(page, "start").input_value()] == settings(page.url).get("start", [""])


def test_new_data_go_along_to_a_page_that_is_opened_while_they_load(page):
    page.goto("rolling?location=Ohio")
    ready(page)
    switches = hold(page, "**/switch/**")
    pick(page, "data", "Pertussis")
    page.get_by_role("link", name="By length").click()
    switches[0].continue_()
    page.wait_for_url("**/length?*")
    assert "Pertussis in Ohio" in ready(page)


def test_at_most_three_more_places_can_be_picked(page):
    page.goto("rolling?location=Ohio&location=Utah&location=Iowa&location=Maine")
    ready(page)
    control(page, "location", 1).click()
    assert page.locator(".dash-dropdown-content").get_by_text("All", exact=True).count() == 0
    page.locator(".dash-dropdown-content").get_by_text("Alabama").click()
    expect(page.locator("#toast")).to_contain_text("At most 3")
    assert len(settings(page.url)["location"]) == 4


def test_markovs_sliders_give_what_it_takes(page):
    page.goto("simulate/markov")
    ready(page)
    for name in ("d", "tau"):
        change(page, name, ("ArrowRight",))
    assert page.locator(".problem").count() == 0 and settings(page.url) == {"d": ["5"], "tau": ["2"]}


def test_numbers_are_taken_as_people_type_them(page):
    page.goto("simulate/scenario")
    ready(page)
    change(page, "population", "2,000,000")
    change(page, "coverage", "80")
    assert "with 80% of births" in ready(page) and "population 2000000" in ready(page)


def test_a_box_of_spaces_is_empty(page):
    page.goto("rolling?end=1960")
    ready(page)
    change(page, "end", " ")
    assert settings(page.url) == {}


@pytest.mark.parametrize("address", ["rolling?window=60", "rolling"])
def test_an_emptied_window_goes_back_to_the_usual_one(page, address):
    page.goto(address)
    ready(page)
    control(page, "window").get_by_role("spinbutton").fill("")
    page.keyboard.press("Enter")
    assert "window 52 weeks" in ready(page) and settings(page.url) == {}
    expect(control(page, "window").get_by_role("spinbutton")).to_have_value("52")


def test_the_window_that_an_error_asks_for_can_be_typed(page):
    page.goto("rolling?d=6&tau=1&shuffles=19")
    needed = re.search(r"which need (\d+)", ready(page))[1]
    control(page, "window").get_by_role("spinbutton").fill(needed)
    with redrawing(page):
        page.keyboard.press("Enter")
    assert settings(page.url)["window"] == [needed] and "too short" not in ready(page)
    expect(control(page, "window").get_by_role("slider")).to_have_attribute("aria-valuenow", needed)


def test_only_charts_of_time_zoom(page):
    page.goto("simulate/network?runs=3&steps=2000")
    ready(page)
    assert (
        page.locator(".plot").evaluate_all("(plots) => plots.map((plot) => plot.layout.xaxis.fixedrange)") == [True] * 3
    )


def test_a_way_out_of_an_error_says_when_it_changes_the_data(page):
    page.goto("rolling?data=pertussis&window=4")
    ready(page)
    visit(page, "Start again from the usual settings")
    assert "Pertussis" in ready(page)
    page.goto("rolling?data=unheard-of")
    ready(page)
    visit(page, "Start again with the usual data")
    assert "Measles" in ready(page)


@pytest.mark.parametrize(("path", "axis"), [("rolling", "above chance"), ("length", "above chance"), ("vaccine", "js")])
def test_a_phone_shows_the_answer_and_its_chart_first(page, path, axis):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(path)
    ready(page)
    expect(page.locator(".answer")).to_be_in_viewport(ratio=1)
    expect(page.locator(".plot").first).to_be_in_viewport(ratio=0.9)
    assert axis in page.locator(".plot .ytitle").first.text_content().lower()
    page.get_by_role("button", name="Settings").click()
    chart = page.locator(".plot").first.bounding_box()
    assert chart["y"] >= -1 and chart["y"] + chart["height"] <= page.locator("#controls").bounding_box()["y"]
    change(page, "location", ["Ohio"])
    assert "Measles in Ohio" in ready(page)


def test_four_places_leave_a_phones_chart_more_room_than_its_legend(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto("rolling?location=Ohio&location=Utah&location=Iowa&location=Maine")
    ready(page)
    legend, scores = (page.locator(part).first.bounding_box()["height"] for part in (".legend", ".nsewdrag"))
    assert scores > legend


def test_a_p_value_stays_on_one_line(page):
    page.goto("vaccine")
    ready(page)
    page.add_style_tag(content=".further p { width: min-content; overflow-wrap: normal }")
    p_value = page.locator(".further").get_by_text(re.compile(r"^p [=<] [\d.]+$")).first
    assert p_value.evaluate("(span) => span.getClientRects().length") == 1


def test_the_study_shows_figures_before_it_is_finished(mirror, page):
    page.goto("study?seed=77")
    page.wait_for_selector("#plot-1-published .main-svg")
    assert page.locator("#plot-4b-default").count() == 0
    assert "Fig. 4b" in ready(page) and "ANOVA" in ready(page)
