import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import epihorizon as eh
from epihorizon.cli import main
from epihorizon.components.figures.figure import source_line
from epihorizon.core import library
from epihorizon.core.data import reader
from epihorizon.core.data.periods import FOUR_WEEKS
from epihorizon.core.data.revisions import known_on, usual_rises
from epihorizon.core.data.summing import to_period, to_region

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
WEEKS = pd.date_range("2023-01-01", periods=70, freq="7D")
FINAL = 1000 + 50 * (np.arange(len(WEEKS)) * 7 % 11)


def export(first_reported=lambda week: 0.8):
    """Each week is published on the Wednesday after it, and put right a week later. Only changes are listed."""
    rows = [
        (week.date(), place, (week + pd.Timedelta(days=days)).date(), round(final * share))
        for week, final in zip(WEEKS, FINAL, strict=True)
        for place in ("North", "South")
        for days, share in ((10, first_reported(week) if place == "North" else 1), (17, 1))
    ]
    return pd.DataFrame(rows, columns=["week_start", "county", "as_of", "cases"])


def as_dataset(rows, **choices):
    return reader.read_file(rows.to_csv(index=False).encode(), reader.Choices(**choices))[0]


@pytest.mark.parametrize("absent", ["missing", "zero"])
def test_a_version_is_the_file_without_its_later_rows(absent):
    rows = export().sample(frac=1, random_state=0)
    dataset = as_dataset(rows, absent=absent)
    assert list(dataset.archive.dates.date) == sorted(set(rows["as_of"]))
    for day in dataset.archive.dates[[0, 9, 40, -1]]:
        known = rows[rows["as_of"] <= day.date()].sort_values("as_of")
        expected = known.pivot_table("cases", "week_start", "county", aggfunc="last")
        then = known_on(dataset, day + pd.Timedelta(days=6))
        np.testing.assert_array_equal(then.table[["North", "South"]], expected)
        assert not then.since_revised and then.archive.dates[-1] == day


def test_versions_named_after_weeks_count_once_the_week_has_ended_and_numbered_ones_have_no_date():
    rows = export().head(80)
    weeks = [f"{day.year}{day.strftime('%U')}" for day in rows["as_of"]]
    dataset = as_dataset(rows.drop(columns="as_of").assign(issue=weeks))
    assert dataset.archive.dates[0] == pd.Timestamp("2023-01-14")
    assert as_dataset(rows.drop(columns="as_of").assign(version=[1, 2] * 40)).archive is None


def test_without_versions_the_values_are_cut_where_a_period_has_ended():
    ends = [eh.load("measles", as_of=day).index[-1] for day in ("1954-06-04", "1954-06-05")]
    assert ends == [pd.Timestamp("1954-05-23"), pd.Timestamp("1954-05-30")]
    assert eh.load("measles", as_of=1954).attrs["since_revised"] and not eh.load("measles").attrs["since_revised"]
    assert eh.read(export(), as_of="2023-01-08").attrs["since_revised"]  # before the first version
    with pytest.raises(eh.InputError, match="Nothing is reported"):
        eh.load("measles", as_of=1900)
    with pytest.raises(eh.InputError, match="as_of"):
        eh.load("measles", as_of="soon")


def test_sums_keep_their_versions():
    dataset = as_dataset(export())
    for summed in (lambda one: to_region(one, ["North", "South"]), lambda one: to_period(one, FOUR_WEEKS)):
        assert known_on(summed(dataset), "2023-06-01").table.equals(summed(known_on(dataset, "2023-06-01")).table)


def test_a_usual_rise_is_measured_on_the_versions_known_by_then():
    dataset = as_dataset(export(lambda week: 0.8 if week < WEEKS[30] else 0.5))
    [rise] = usual_rises(known_on(dataset, WEEKS[30]), "North")
    assert (rise.periods_back, rise.share) == (0, pytest.approx(0.25, abs=0.01))
    assert usual_rises(dataset, "North")[0].share == pytest.approx(1, abs=0.01)
    assert usual_rises(dataset, "South") == []


@pytest.mark.slow
def test_revisions_that_go_either_way_are_seldom_called_rises():
    draws = np.random.default_rng(0)
    called = [bool(usual_rises(as_dataset(export(lambda _: draws.uniform(0.8, 1.2))), "North")) for _ in range(20)]
    assert sum(called) <= 2


def test_commands_and_python_read_a_file_as_of_a_date(tmp_path):
    export().to_csv(file := tmp_path / "clinic.csv", index=False)
    day = str((WEEKS[60] + pd.Timedelta(days=10)).date())
    first_reported = 0.8 * FINAL[60]
    frame = eh.read(file, as_of=day)
    assert frame["North"].iloc[-1] == first_reported and not eh.briefing(frame, as_of=day).dataset.since_revised

    def printed(*words):
        return pd.read_csv(io.StringIO(CliRunner().invoke(main, [*words, "--as-of", day]).stdout))

    assert printed("read", str(file)).query("location == 'North'")["value"].iloc[-1] == first_reported
    briefed = printed("briefing", "--data", str(file), "--location", "North", "--counts")
    assert briefed["latest"].item() == first_reported


def test_every_version_of_a_hubs_file_is_as_published(mirror):
    rows = pd.read_parquet(mirror / "cdc-rsv.parquet").query("target == 'wk inc rsv hosp' and location == '39'")
    archive = library.load("cdc-rsv").archive
    assert list(archive.dates.date) == sorted(set(rows["as_of"]))
    for day, version in rows.sort_values("target_end_date").groupby("as_of"):
        assert archive.as_of(day).table["Ohio"].tolist() == version["observation"].tolist()
    assert eh.load("cdc-rsv", as_of="2025-12-17")["Ohio"].iloc[-1] == 86


def test_a_briefing_shows_what_was_known_and_names_what_was_not(mirror):
    result = eh.briefing(["cdc-rsv", "cdc-flu"], location="Ohio", as_of="2025-12-17")
    assert result.signals["latest"].tolist() == [86, 329]
    assert [dataset.since_revised for dataset in result.datasets] == [False, True]
    assert "Data to 13 Dec 2025, some as since revised." in source_line(result)
    [revised] = [sentence for sentence in result.findings if "as since revised" in sentence]
    assert "influenza" in revised and "RSV" not in revised
    assert not any(dataset.since_revised for dataset in eh.briefing(["cdc-flu"], location="Ohio").datasets)


def test_a_footer_ends_with_the_view():
    assert source_line(eh.analyse("rolling", "measles", end="1950-06-01")).endswith("Data to 1 Jun 1950.")
    assert source_line(eh.briefing("measles", as_of="1954-06-01")).endswith("29 May 1954, as since revised.")
