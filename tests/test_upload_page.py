"""The page Your data, in a real browser."""

from pathlib import Path

import pandas as pd
from browsing import control, pick, ready, redrawing
from playwright.sync_api import expect
from samples import county_export, long_csv, seasonal_counts

MADE_UP = Path(__file__).parent / "formats"


def add(page, content):
    page.goto("data")
    ready(page)
    page.set_input_files("#file", content if isinstance(content, Path) else as_file(content))


def as_file(content):
    return {"name": "export.csv", "mimeType": "text/csv", "buffer": content}


def facts(page):
    return expect(page.locator("#reading .answer"))


def test_a_question_is_answered_by_a_button_beside_the_rows(page):
    add(page, MADE_UP / "blank_means_zero.csv")
    expect(page.locator(".sample")).to_contain_text("2023-w03")
    expect(control(page, "absent")).to_be_in_viewport()
    assert "absent=" not in page.inner_text("#reading")
    page.get_by_role("button", name="Zero: no cases").click()
    facts(page).to_contain_text("70 weeks from 2 Jan 2023 to 5 May 2024, with none missing")


def test_a_picked_column_replaces_the_guess_and_the_place_can_be_cleared(page):
    rows = pd.read_csv(MADE_UP / "line_list_with_addresses.csv").assign(Clinic=["East", "West"] * 60)
    add(page, rows.to_csv(index=False).encode())
    facts(page).to_contain_text("3 places")
    pick(page, "location", "Clinic")
    facts(page).to_contain_text("2 places")
    pick(page, "location", "Clinic")
    facts(page).to_contain_text("1 place")
    pick(page, "location", "Place of residence")
    expect(page.locator("#reading .problem")).to_contain_text("never kept")
    page.locator(".answers").get_by_role("button", name="County").click()
    facts(page).to_contain_text("3 places")


def test_the_folded_choices_stay_open_while_they_are_used(page):
    add(page, long_csv(seasonal_counts()))
    page.get_by_text("More about this file").click()
    pick(page, "measure", "Rates")
    facts(page).to_contain_text("Weekly rates")
    expect(control(page, "measure")).to_be_visible()


def test_a_double_click_stores_one_copy_and_replacing_it_with_less_asks_first(page):
    counts = seasonal_counts(156)
    add(page, long_csv(counts))
    with redrawing(page):
        page.get_by_role("button", name="Use this data").dblclick()
    page.get_by_role("link", name="Your data").click()
    expect(page.locator(".stored li")).to_have_count(1)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Replace").click()
    chooser.value.set_files(as_file(long_csv(counts[:1])))
    expect(page.locator(".losing")).to_contain_text("156 weeks would be replaced by 1")
    page.get_by_role("button", name="Keep the stored data").click()
    expect(page.locator("#reading")).to_be_hidden()
    page.reload()
    expect(page.locator(".stored li")).to_contain_text("to 1992-12-27")


def test_weekly_data_from_1665(page):
    counts = seasonal_counts(200)
    add(page, long_csv(counts.set_axis(pd.date_range("1665-01-04", periods=200, freq="7D", unit="s"))))
    with redrawing(page):
        page.get_by_role("button", name="Use this data").click()
    assert "A year earlier" in ready(page) and "1668" in ready(page)


def test_a_line_list_is_asked_about_its_results_and_a_rare_place_is_confirmed(page):
    rows = pd.read_csv(MADE_UP / "line_list_with_numbers.csv").assign(Result=["Positive", "Negative"] * 60)
    rows.loc[[0, 2], "County"] = ["Dunmow", "Ada Quill"]
    add(page, rows.to_csv(index=False).encode())
    page.get_by_role("button", name="Result: Positive").click()
    facts(page).to_contain_text("4 places")
    pick(page, "rare_places", "Dunmow")
    facts(page).to_contain_text("5 places")
    expect(page.locator("#reading .notes")).not_to_contain_text("Quill")


def test_an_export_of_several_signals_becomes_a_briefing_whose_bookmark_survives_next_week(page):
    add(page, county_export(160).to_csv(index=False).encode())
    expect(page.locator("#reading")).to_contain_text("3 signals: COVID-19, Influenza and RSV")
    page.get_by_label("Unit").first.fill("Patients admitted")
    with redrawing(page):
        page.get_by_role("button", name="Use this data").click()
    bookmark = page.url
    assert all(text in ready(page) for text in ("All places", "Influenza", "RSV", "Patients admitted"))
    before = ready(page)

    page.get_by_role("link", name="Your data").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Replace").click()
    chooser.value.set_files(as_file(county_export(161).to_csv(index=False).encode()))
    with redrawing(page):
        page.get_by_role("button", name="Replace the data", exact=True).click()
    page.goto(bookmark)
    assert ready(page) != before and "Patients admitted" in ready(page)
