import io
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from samples import long_csv, seasonal_counts

import epihorizon as eh
from epihorizon.cli import main
from epihorizon.components.catalog import ENTRIES
from epihorizon.core.data import uploads
from epihorizon.core.data.reader import frames

ROOT = Path(__file__).parents[1]


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def export(tmp_path):
    (path := tmp_path / "export.csv").write_bytes(long_csv(seasonal_counts(120)))
    return path


def test_a_command_prints_the_same_numbers_as_python():
    printed = pd.read_csv(
        io.StringIO(run("rolling", "--data", "measles", "--location", "Ohio", "--tau", "2-3", "--weighted").stdout)
    )
    expected = eh.rolling(eh.load("measles")["Ohio"], tau=(2, 3), weighted=True)
    assert printed["above_chance"].to_numpy() == pytest.approx(expected["above_chance"].to_numpy(), nan_ok=True)


def test_a_commands_table_obeys_the_figure_the_zoom_and_hidden_lines():
    view = ["--location", "Ohio", "--location", "Utah", "--zoom", "1950-01-04,1950-01-18", "--hide", "Utah"]
    rows = pd.read_csv(io.StringIO(run("rolling", *view).stdout)).dropna(subset="period")
    # The first week is drawn at its last day, 7 January.
    assert rows["period"].tolist() == ["1950-01-01", "1950-01-08", "1950-01-15"] and set(rows["location"]) == {"Ohio"}
    assert "Utah" in run("rolling", *view, "--table", "windows").stdout
    assert run("rolling", "--figure", "patterns").stdout.startswith("pattern,share")
    networks = run("network", "--runs", 3, "--steps", 2000, "--hide", "Regular").stdout
    assert "Irregular" in networks and "Regular" not in networks


@pytest.mark.parametrize("name", ENTRIES)
def test_every_analysis_is_a_command(name):
    assert "--table" in run(name, "--help").stdout


def test_files_are_read_by_every_command(export):
    assert run("read", export).stdout.splitlines()[:2] == [
        "period,location,value",
        f"1990-01-07,North,{seasonal_counts(120).iloc[0, 0]:.0f}",
    ]
    assert (
        len(run("rolling", "--data", export, "--location-column", "region", "--location", "south").stdout.splitlines())
        == 70
    )
    assert (
        "level" not in run("compare", "--data", export).stdout
        and "level" in run("compare", "--data", export, "--counts").stdout
    )


def test_mistakes_get_a_sentence_and_lose_nothing(export):
    content = export.read_bytes()
    for arguments, cause in [
        (["rolling", "--d", "9"], "2-7"),
        (["read", export.with_name("absent.csv")], "cannot be opened"),
        (["rolling", "--out", export.with_suffix(".docx")], "must end in"),
        (["rolling", "--data", export, "--out", export], "being read"),
    ]:
        outcome = run(*arguments)
        assert outcome.exit_code == 1 and cause in outcome.stderr
    assert export.read_bytes() == content


def test_a_report_says_what_it_left_out(export):
    run("report", "--data", export, "--out", export.with_suffix(".html"))
    report = export.with_suffix(".html").read_text()
    assert all(
        words in report for words in ("When is it predictable?", "Not included", "Data version", "seed = 0", "Scarpino")
    )


def test_a_report_gives_each_setting_to_the_analyses_that_it_is_meant_for():
    assert "r0 = 2.0" in run("report", "--analysis", "sir", "--r0", 2).stdout
    assert "--analysis" in run("report", "--r0", 2).stderr
    assert re.findall(r"; window = (\d+)", run("report", "--window", 26).stdout) == ["26", "104", "26"]
    assert "; window = 26" in run("report", "--analysis", "length", "--window", 26).stdout


@pytest.mark.parametrize(("suffix", "start"), [(".png", b"\x89PNG"), (".svg", b"<svg"), (".pdf", b"%PDF")])
@pytest.mark.slow
def test_images(program, tmp_path, suffix, start):
    program("chromium")
    run("length", "--location", "Ohio", "--out", tmp_path / f"figure{suffix}")
    image = (tmp_path / f"figure{suffix}").read_bytes()
    assert image.startswith(start) and (image[37:41] == b"pHYs") == (suffix == ".png")


def test_the_operator_lists_and_deletes_uploads(home):
    stored = uploads.save(frames.to_dataset(seasonal_counts()), "Mine", {}, "someone")
    assert f"{stored.id},Mine" in run("uploads", "list").stdout
    assert run("uploads", "delete", stored.id).exit_code == 0 and uploads.every() == []


@pytest.mark.slow
def test_a_wheel_holds_everything_and_runs_from_any_folder(tmp_path):
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "__pycache__", "build"))
    needed = {
        path.relative_to(source)
        for top in ("assets", "components", "core", "pages")
        for path in (source / top).rglob("*.*")
    }
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=source, check=True, capture_output=True
    )
    with zipfile.ZipFile(next((source / "dist").glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    assert [path for path in needed if not (tmp_path / "installed" / "epihorizon" / path).exists()] == []
    script = "import epihorizon as eh; print(eh.__file__, eh.load('pertussis').shape)"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path / "installed", text=True)
    assert "installed" in printed and "51)" in printed
