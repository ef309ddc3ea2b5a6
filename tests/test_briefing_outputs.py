"""The briefing and the horizon through the command line and the browser."""

import json
import os
import re

import pytest
from browsing import change, ready, redrawing, settings
from click.testing import CliRunner
from playwright.sync_api import expect
from samples import AWKWARD_NAMES, long_csv, seasonal_counts
from servers import running_app, stalling

import epihorizon as eh
from epihorizon.cli import main
from epihorizon.components.server.report import report


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def export(tmp_path):
    path = tmp_path / "clinic.csv"
    path.write_bytes(long_csv(seasonal_counts(places=["Ohio", AWKWARD_NAMES[0]]) + 987_000))
    return path


def test_the_sheet_withholds_private_values_and_keeps_names_as_text(export, tmp_path):
    sheet = tmp_path / "sheet.html"
    assert run("briefing", "--data", export, "--location", AWKWARD_NAMES[0], "--out", sheet).exit_code == 0
    written = sheet.read_text("utf-8")
    assert "&lt;b&gt;x" in written and "<b>x" not in written and "<script" not in written
    assert "values are left out" in written and "987,0" not in written and "<svg" not in written
    run("briefing", "--data", export, "--out", sheet, "--counts")
    assert "987,0" in sheet.read_text("utf-8") and "<svg" in sheet.read_text("utf-8")


def test_a_scheduled_job_fails_on_old_or_missing_data_but_still_writes(export, tmp_path):
    out = tmp_path / "ohio.json"
    job = ["briefing", "--data", export, "--location", "Ohio", "--as-of", "2000-01-03", "--out", out]
    assert run(*job, "--max-age", 9).exit_code == 0
    too_old = run(*job, "--max-age", 8)
    assert too_old.exit_code == 1 and "9 days old" in too_old.stderr
    signal = json.loads(out.read_text("utf-8"))["signals"][0]
    assert signal["old"] and signal["last_day"] == "1999-12-25" and "latest" not in signal

    incomplete = [*job, "--data", tmp_path / "absent.csv"]
    assert run(*incomplete).exit_code == 0
    assert list(json.loads(out.read_text("utf-8"))["left_out"]) == ["absent.csv"]
    assert "absent.csv (missing)" in run(*incomplete, "--max-age", 9).stderr


def test_a_country_with_one_signal_passes_unless_the_other_is_asked_for(mirror):
    job = ["briefing", "--location", "Germany", "--as-of", "2026-01-19", "--max-age", 14]
    assert run(*job).exit_code == 0
    assert "illness (missing)" in run(*job, "--data", "ecdc-ili", "--data", "ecdc-ari").stderr


def test_the_command_compares_a_model_as_python_does(mirror):
    forecasts = mirror / "flusight-ensemble-medians.parquet"
    done = run("horizon", "--data", "cdc-flu", "--forecasts", forecasts, "--table", "model_leads")
    assert done.stderr.splitlines() == eh.horizon("cdc-flu", forecasts=forecasts).findings
    assert done.stdout.startswith("lead,model,simple,")


def pages(page, paper):
    return len(re.findall(rb"/Type /Page\b", page.pdf(format=paper)))


def test_the_sheet_prints_on_one_page(page, mirror, home, monkeypatch):
    briefings = [eh.briefing(location="Ohio", as_of="2025-08-18")]
    late = seasonal_counts(60, seed=1).mul([*[1] * 59, 0.01], axis=0).round()
    briefings.append(
        eh.briefing({f"A signal with a long name, number {n}": late for n in range(12)}, as_of="1991-03-04")
    )
    monkeypatch.setenv("EPIHORIZON_MIRROR", str(home / "empty"))
    for file in (home / "downloads").iterdir():
        os.utime(file, (0, 1e9))
    briefings.append(eh.briefing(location="Ohio", as_of="2025-12-15"))
    assert len(briefings[-1].notices) == 6
    sheets = [report([briefing]) for briefing in briefings]
    monkeypatch.setenv("EPIHORIZON_HOME", str(home / "new"))
    for sheet in [*sheets, report([eh.briefing(location="Ohio")])]:
        page.set_content(sheet)
        assert (pages(page, "A4"), pages(page, "Letter")) == (1, 1)


def test_no_word_is_split_and_nothing_overflows_at_any_width(page, mirror):
    page.goto("briefing?location=Ohio&as_of=2025-12-15")
    ready(page)
    assert page.locator(".js-plotly-plot").count() == 0 and page.locator(".sketch").count() == 6
    for width in (1440, 1100, 1024, 900, 390):
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator(".signals tbody th").first.bounding_box()["width"] > 200


def test_a_rows_links_lead_to_pages_with_the_same_data(page, mirror):
    page.goto("briefing?data=cdc-rsv-visits&location=Ohio&as_of=2025-12-15")
    ready(page)
    near = page.locator(".range").first.inner_text().replace("to", "and")
    score = page.get_by_role("link", name="Predictability").inner_text().split()[-1]
    for label, phrase in {"Useful for": f"between {near}", "Predictability": f"{score} above chance"}.items():
        with redrawing(page):
            page.get_by_role("link", name=label).click()
        assert phrase in ready(page) and settings(page.url)["as_of"] == ["2025-12-15"]
        with redrawing(page):
            page.go_back()


def test_the_selection_and_the_date_follow_from_other_pages(page, mirror):
    def opened_from(address):
        page.goto(address)
        ready(page)
        with redrawing(page):
            page.get_by_role("link", name="Briefing").click()
        return page.inner_text("#signals h2"), page.locator(".sketch").count()

    assert opened_from("rolling?data=measles&location=Utah&end=1954") == ("Utah: briefing of 31 Dec 1954", 1)
    assert opened_from("horizon?data=cdc-flu&location=Ohio&as_of=2025-12-15") == ("Ohio: briefing of 15 Dec 2025", 6)
    assert "data=cdc-flu&" in page.get_by_role("link", name="Through time").get_attribute("href")
    change(page, "location", ["Belgium"])
    assert "Influenza-like illness" in ready(page)
    with redrawing(page):
        page.get_by_role("link", name="Through time").click()
    assert "Influenza-like illness in Belgium" in ready(page)
    page.goto("")
    with redrawing(page):
        page.get_by_role("link", name="this week’s outlook").click()
    assert page.locator(".sketch").count() == 6


def test_a_failed_source_stays_chosen_and_a_refresh_is_told_and_followed(page, mirror, tmp_path):
    published = tmp_path / "published"
    published.mkdir()
    rows = (mirror / "cdc-flu.csv").read_text().splitlines(keepends=True)
    (published / "cdc-flu.csv").write_text("".join(row for row in rows if not row.startswith(("2026", '"2026'))))
    with stalling(published) as source, running_app(tmp_path, EPIHORIZON_MIRROR=source.url) as server:
        source.release.set()
        page.goto(f"{server.url}briefing?location=Ohio&as_of=2026-02-16")
        assert "RSV admissions" in ready(page) and page.locator(".sketch").count() == 1
        change(page, "data", ["Measles (built in)"])
        assert {"cdc-rsv", "cdc-flu", "measles"} < set(settings(page.url)["data"])

        source.release.clear()
        (published / "cdc-flu.csv").write_text("".join(rows))
        os.utime(server.home / "downloads" / "cdc-flu.csv", (0, 1e9))
        page.goto(f"{server.url}briefing?data=cdc-flu&location=Ohio&as_of=2026-02-16")
        assert "Newer data are being downloaded" in ready(page) and "14 Feb" not in ready(page)
        source.release.set()
        expect(page.locator(".signals")).to_contain_text("week to 14 Feb", timeout=30_000)
        expect(page.locator(".notices")).to_have_count(0)


def test_an_upload_follows_to_the_briefing_and_its_export_asks_once(page, export):
    page.goto("data")
    ready(page)
    page.set_input_files("#file", export)
    with redrawing(page):
        page.get_by_role("button", name="Use this data").click()
    with redrawing(page):
        page.get_by_role("link", name="Briefing").click()

    def sheet(answer=None):
        with page.expect_download() as download:
            page.get_by_role("button", name="Report").click()
            if answer:
                page.get_by_role("button", name=answer).click()
        return download.value.path().read_text("utf-8")

    assert "987,0" not in sheet("Leave them out") + sheet()
    page.reload()
    ready(page)
    assert "987,0" in sheet("Show the values") and "987,0" in sheet()


def test_a_place_in_the_table_opens_its_horizon_and_the_check_is_under_learn(page):
    page.goto("horizon?data=measles")
    ready(page)
    change(page, "end", "1962")
    with redrawing(page):
        page.get_by_role("link", name="Utah").click()
    assert eh.horizon("measles", location="Utah", end=1962).findings[0] in ready(page)
    with redrawing(page):
        page.get_by_role("link", name="Learn").click()
    with redrawing(page):
        page.get_by_role("link", name="Forecast check").click()
    assert "/forecast" in page.url and "track record" in ready(page)
