"""The briefing and the horizon through the command line and the browser."""

import json

import pytest
from browsing import change, ready, redrawing
from click.testing import CliRunner
from samples import AWKWARD_NAMES, long_csv, seasonal_counts

import epihorizon as eh
from epihorizon.cli import main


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
    assert "Withheld" in written and "987,0" not in written and "<svg" not in written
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


def test_the_command_compares_a_model_as_python_does(mirror):
    forecasts = mirror / "flusight-ensemble-medians.parquet"
    done = run("horizon", "--data", "cdc-flu", "--forecasts", forecasts, "--table", "model_leads")
    assert done.stderr.splitlines() == eh.horizon("cdc-flu", forecasts=forecasts).findings
    assert done.stdout.startswith("lead,model,simple,")


def test_a_rows_numbers_lead_to_pages_that_repeat_them(page):
    page.goto("briefing?data=measles,pertussis&location=Ohio&as_of=1954-06-01")
    ready(page)
    for column, phrase in enumerate(["{} above chance against", "up to about {} ahead"]):
        link = page.locator(".signals tbody tr").first.get_by_role("link").nth(column)
        number = link.inner_text()
        with redrawing(page):
            link.click()
        assert phrase.format(number) in ready(page)
        with redrawing(page):
            page.go_back()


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
