import errno
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import requests
from click.testing import CliRunner
from servers import eventually, free_port, running_app, serving, stalling

import epihorizon as eh
from epihorizon.cli import main
from epihorizon.core import library
from epihorizon.core.data.published import downloads
from epihorizon.core.data.published.failures import DownloadError
from epihorizon.core.data.published.sources import SOURCES, STUDY

POLIO = b"YEAR,WEEK,OHIO,NEW YORK\n1950,1,4,-\n1950,2,3,9\n"


def hub_file(weeks, start="2024-01-06"):
    days = pd.date_range(start, periods=weeks, freq="7D")
    rows = [f"{day.date()},{place},{day.day}" for day in days for place in ("01", "US")]
    return "\n".join(["date,location,value", *rows])


def visit_rows(weeks=30, zeros=()):
    """Shares for Iowa and Ohio. Iowa's read 0 in the weeks numbered in `zeros`."""
    days = pd.date_range("2025-01-04", periods=weeks, freq="7D")
    rows = [
        (day.date(), place, 0 if place == "19" and week in zeros else day.day / 1000)
        for week, day in enumerate(days)
        for place in ("19", "39")
    ]
    return pd.DataFrame(rows, columns=["date", "location", "value"])


def hub_parquet(disease, visits):
    admissions = visit_rows(visits["date"].nunique()).assign(target=f"wk inc {disease} hosp")
    admissions["value"] = (admissions["value"] * 1000).round()
    rows = pd.concat([admissions, visits.assign(target=f"wk inc {disease} prop ed visits")])
    rows = rows.rename(columns={"date": "target_end_date", "value": "observation"})
    return rows.assign(as_of=pd.Timestamp("2026-01-01").date()).to_parquet(index=False)


def unreadable(visits):
    return visits.assign(value=np.nan)


def notices(name):
    return library.notices([library.load(name)])


def verdicts(*flags):
    lines = CliRunner().invoke(main, ["fetch", *flags]).stdout.splitlines()
    return dict(line.split(maxsplit=1) for line in lines)


@pytest.fixture
def origin(tmp_path, home, monkeypatch):
    (folder := tmp_path / "origin").mkdir()
    with serving(folder) as url:
        monkeypatch.setenv("EPIHORIZON_MIRROR", url)
        yield folder


def age(path):
    os.utime(path, (0, 0))


def test_built_in_data():
    measles, pertussis = eh.load("measles"), eh.load("pertussis")
    assert (measles.count().sum(), pertussis.count().sum(), measles.shape[1]) == (145_165, 109_072, 51)
    assert measles.index.freq == "7D" and measles.loc["1930-12-28"].isna().all()  # a week 53


@pytest.fixture
def polio(origin, monkeypatch):
    """A small file in place of one of the study's."""
    source = replace(SOURCES["study-polio"], sha256=sha256(POLIO).hexdigest())
    monkeypatch.setitem(SOURCES, source.name, source)
    (origin / source.file).write_bytes(POLIO)
    return source


def test_a_download_is_checked_against_its_checksum(origin, home, polio, monkeypatch):
    source = replace(polio, url=os.environ["EPIHORIZON_MIRROR"] + polio.file)
    monkeypatch.setitem(SOURCES, source.name, source)
    monkeypatch.delenv("EPIHORIZON_MIRROR")
    (origin / source.file).write_bytes(POLIO[:-3])
    with pytest.raises(DownloadError, match="damaged"):
        downloads.download(source)
    assert list(home.glob("downloads/*")) == []
    (origin / source.file).write_bytes(POLIO)
    downloads.download(source)
    assert eh.load("study-polio").sum().to_dict() == {"Ohio": 7, "New York": 9}
    (origin / source.file).unlink()
    age(home / "downloads" / source.file)
    assert eh.load("study-polio").shape == (2, 2)


def test_a_damaged_copy_is_never_read_and_is_repaired(home, polio):
    whole = eh.load(polio.name)
    kept = home / "downloads" / polio.file
    kept.write_bytes(POLIO.replace(b",9", b",8"))
    assert verdicts()[polio.file] == "repaired: study-polio runs to 1950-01-14"
    assert kept.read_bytes() == POLIO
    kept.write_bytes(POLIO[:-3])
    assert eh.load(polio.name).equals(whole)


def test_cdc_data_refresh_after_a_day_and_outlive_a_bad_refresh(origin, home):
    kept = home / "downloads" / "cdc-flu.csv"
    (origin / "cdc-flu.csv").write_text(hub_file(50))
    frame = eh.load("cdc-flu")
    assert list(frame) == ["Alabama", "United States"] and frame.attrs["provisional_from"] == frame.index[-2]
    assert frame["2024-05":"2024-10"].isna().all(axis=None) and frame["2024-11":].notna().all(axis=None)
    (origin / "cdc-flu.csv").write_text(hub_file(51))
    assert len(eh.load("cdc-flu")) == 50
    age(kept)
    assert len(eh.load("cdc-flu")) == 51
    (origin / "cdc-flu.csv").write_text("<html>Sign in to the guest network</html>")
    age(kept)
    assert len(eh.load("cdc-flu")) == 51 and list(kept.parent.iterdir()) == [kept]


@pytest.mark.parametrize(
    ("arriving", "cause"),
    [
        (hub_file(100, "2025-01-04"), "cut short"),
        (hub_file(200, "2025-01-04").rpartition(",")[0], "cut short"),
        (re.sub(r"\d+$", "0", hub_file(201, "2025-01-04"), flags=re.M), "every value of cdc-flu is zero"),
        (re.sub(r",[12]\d$", ",0", hub_file(201, "2025-01-04"), flags=re.M), "have turned to zero"),
        (hub_file(150, "2025-12-20"), "lacks 100 of the kept copy’s values for cdc-flu; if the publisher"),
        ("", "cdc-flu cannot be read"),
    ],
    ids=["cut in half", "cut in a line", "all zeros", "mostly zeros", "a year gone", "empty"],
)
def test_a_refresh_that_loses_data_is_refused_and_shown(origin, home, caplog, arriving, cause):
    (origin / "cdc-flu.csv").write_text(hub_file(200, "2025-01-04"))
    whole = eh.load("cdc-flu")
    assert notices("cdc-flu") == []
    (origin / "cdc-flu.csv").write_text(arriving)
    os.utime(home / "downloads" / "cdc-flu.csv", (1.7e9, pd.Timestamp("2024-03-05 12:00").to_pydatetime().timestamp()))
    assert eh.load("cdc-flu").equals(whole)
    [notice] = notices("cdc-flu")
    assert notice.startswith("Influenza admissions could not be refreshed") and notice.endswith("5 March 2024.")
    assert "epihorizon fetch" in notice and cause in notice and cause in caplog.text

    (origin / "cdc-flu.csv").write_text(hub_file(201, "2025-01-04"))
    assert verdicts()["cdc-flu.csv"].startswith("downloaded")
    assert len(eh.load("cdc-flu")) == 201 and notices("cdc-flu") == []


def refreshed(origin, home, content):
    """Whether this content replaces the kept copy."""
    kept = home / "downloads" / "cdc-flu.csv"
    (origin / kept.name).write_bytes(content)
    with suppress(DownloadError):
        downloads.download(SOURCES["cdc-flu"])
    return kept.read_bytes() == content


def test_the_real_file_is_refused_when_cut_and_taken_when_the_publisher_changes_a_place(mirror, origin, home):
    whole = (mirror / "cdc-flu.csv").read_bytes()
    lines = whole.splitlines(keepends=True)
    cut = whole[: int(0.995 * len(whole))]
    for damaged in (cut, cut[: cut.rindex(b"\n") + 1], whole[:-4], b"".join(lines[:-1]), bytes(len(whole))):
        assert refreshed(origin, home, whole) and not refreshed(origin, home, damaged)
    changes = [
        b"".join(line for line in lines if b"New Hampshire" not in line),  # it has the last line
        b"".join(line for line in lines if not (b"Ohio" in line and line.startswith((b"2025", b"2026")))),
        whole.replace(b'"72"', b'"PR"'),
    ]
    for changed in changes:
        (home / "downloads" / "cdc-flu.csv").write_bytes(whole)
        assert refreshed(origin, home, changed)


def test_repeated_rows_count_once_and_leave_a_gap_only_where_they_disagree(origin):
    visits = visit_rows()
    repeats = pd.concat([visits, visits.head(9), visits.iloc[[20]].assign(value=0.5)])
    (origin / "cdc-flu.csv").write_text(repeats.to_csv(index=False))
    (origin / "cdc-rsv.parquet").write_bytes(hub_parquet("rsv", repeats))
    expected = visits["value"].mask(visits.index == 20).to_numpy().reshape(-1, 2)
    for name in ("cdc-flu", "cdc-rsv-visits"):
        np.testing.assert_array_equal(eh.load(name), expected)
        assert "1 gap" in notices(name)[0]


def test_ecdc_rates_keep_iso_weeks_and_each_countrys_unit(mirror):
    rows = pd.read_csv(mirror / "ecdc-ili-ari.csv").query("age == 'total' and yearweek == '2025-W01'")
    for name, indicator, countries in [("ecdc-ili", "ILI", 25), ("ecdc-ari", "ARI", 21)]:
        dataset = library.load(name)
        published = rows[rows["indicator"].str.startswith(indicator)].set_index("countryname")["value"]
        assert dataset.table.loc["2024-12-30"].dropna().to_dict() == published.to_dict()
        assert (len(dataset.places), dataset.measure, dataset.totals) == (countries, "rates", ())
        units = [dataset.unit_in(place) for place in ("Belgium", "Luxembourg", "Finland")]
        assert units == ["Per 100,000 people", "Per 100 consultations", "Per 100,000 consultations"]
        assert dataset.unit_in("Belgium", "Finland") == dataset.unit


def test_the_default_signals_follow_the_place(mirror):
    assert [dataset.name for dataset in eh.briefing(location="belgium").datasets] == ["ecdc-ili", "ecdc-ari"]
    assert {dataset.name for dataset in eh.briefing(location="Ohio").datasets} == {
        name for name in SOURCES if SOURCES[name].origin == "CDC"
    }
    assert eh.analyse("rolling", location="Belgium").dataset.name == "ecdc-ili"


def test_the_operator_can_accept_a_loss(origin):
    (origin / "cdc-flu.csv").write_text(hub_file(60))
    eh.load("cdc-flu")
    (origin / "cdc-flu.csv").write_text(hub_file(50))
    assert verdicts()["cdc-flu.csv"] == "up to date"
    assert verdicts("--again")["cdc-flu.csv"].endswith("The last good copy stays in use.")
    assert "add --accept-losses" in CliRunner().invoke(main, ["fetch", "--again"]).stderr
    assert verdicts("--again", "--accept-losses")["cdc-flu.csv"] == "downloaded: cdc-flu runs to 2024-12-14"


def test_a_refresh_that_breaks_the_other_data_set_in_a_file_is_refused(origin, home):
    (origin / "cdc-rsv.parquet").write_bytes(hub_parquet("rsv", visit_rows(30)))
    eh.load("cdc-rsv")
    (origin / "cdc-rsv.parquet").write_bytes(hub_parquet("rsv", unreadable(visit_rows(31))))
    age(home / "downloads" / "cdc-rsv.parquet")
    assert len(eh.load("cdc-rsv")) == len(eh.load("cdc-rsv-visits")) == 30
    assert "cdc-rsv-visits cannot be read" in notices("cdc-rsv")[0]


def test_a_first_download_serves_the_data_set_that_reads(origin):
    (origin / "cdc-rsv.parquet").write_bytes(hub_parquet("rsv", unreadable(visit_rows())))
    loaded, missing = library.load_available(["cdc-rsv-visits", "cdc-rsv"])
    assert [dataset.name for dataset in loaded] == ["cdc-rsv"] and library.notices(loaded) == []
    assert "cdc-rsv-visits cannot be read" in missing["RSV emergency visits"]


def test_each_missing_data_set_is_named_with_its_cause(origin):
    loaded, missing = library.load_available(["study-mumps", "measles", f"upload-{'0' * 32}"])
    assert [dataset.name for dataset in loaded] == ["measles"]
    assert list(missing) == ["Mumps", "Data set 3"]
    assert missing["Mumps"] == "the server answered 404 Not Found" and "deleted" in missing["Data set 3"]


def test_a_new_run_tries_again_whatever_failed_before(origin, home):
    (origin / "cdc-flu.csv").write_text(hub_file(50))
    eh.load("cdc-flu")
    age(home / "downloads" / "cdc-flu.csv")
    (origin / "cdc-flu.csv").unlink()
    assert "404" in notices("cdc-flu")[0]
    (origin / "cdc-flu.csv").write_text(hub_file(51))
    assert len(eh.load("cdc-flu")) == 50
    script = "import epihorizon as eh; print(len(eh.load('cdc-flu')))"
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"51"


def failing(number):
    def fail(*arguments, **options):
        raise OSError(number, os.strerror(number))

    return fail


def test_a_full_disk_is_named_and_costs_no_data(origin, home, monkeypatch):
    (origin / "cdc-flu.csv").write_text(hub_file(50))
    eh.load("cdc-flu")
    age(home / "downloads" / "cdc-flu.csv")
    monkeypatch.setattr(os, "fsync", failing(errno.ENOSPC))
    monkeypatch.setattr(Path, "write_text", failing(errno.ENOSPC))
    assert "the disk is full" in notices("cdc-flu")[0]
    assert len(eh.load("cdc-flu")) == 50 and len(list(home.glob("downloads/*"))) == 1


def test_a_copy_that_windows_holds_open_is_replaced_once_it_closes(origin, home, monkeypatch):
    (origin / "cdc-flu.csv").write_text(hub_file(50))
    attempts = iter([failing(errno.EACCES), failing(errno.EACCES), Path.replace])
    monkeypatch.setattr(Path, "replace", lambda draft, path: next(attempts)(draft, path))
    assert len(eh.load("cdc-flu")) == 50


@pytest.mark.slow
def test_a_stalled_source_stops_no_worker_and_is_asked_once(tmp_path):
    kept = tmp_path / "home" / "downloads" / "cdc-flu.csv"
    kept.parent.mkdir(parents=True)
    kept.write_text(hub_file(80, "2025-01-04"))
    age(kept)
    (tmp_path / "cdc-flu.csv").write_text(hub_file(81, "2025-01-04"))
    (tmp_path / "cdc-rsv.parquet").write_bytes(hub_parquet("rsv", visit_rows(80)))
    with (
        stalling(tmp_path) as source,
        running_app(tmp_path, gunicorn=True, EPIHORIZON_MIRROR=source.url, WEB_CONCURRENCY="2") as app,
        ThreadPoolExecutor(30) as pool,
    ):

        def values(name):
            return requests.get(f"{app.url}api/rolling.json?table=values&data={name}", timeout=120)

        assert {len(answer.json()) for answer in pool.map(values, ["cdc-flu"] * 30)} == {80}

        # With no copy to serve, five requests a worker wait, and the others are told to come back.
        answers = as_completed([pool.submit(values, "cdc-rsv") for _ in range(30)])
        for _ in range(20):
            assert "still being downloaded" in next(answers).result().text
        assert requests.get(f"{app.url}healthz", timeout=120).ok

        source.release.set()
        later = [answer.result() for answer in answers]
        assert sum(answer.ok for answer in later) >= 5, later[-1].text
        eventually(lambda: len(values("cdc-flu").json()) == 81)
        assert sorted(source.asked) == ["/cdc-flu.csv", "/cdc-rsv.parquet"]


def test_weeks_of_zeros_in_both_covid_and_rsv_visits_are_gaps_for_all_three(origin):
    outage = [20, 21, 22, 23]
    (origin / "cdc-covid.parquet").write_bytes(hub_parquet("covid", visit_rows(zeros=[5, 6, 7, *outage])))
    (origin / "cdc-rsv.parquet").write_bytes(hub_parquet("rsv", visit_rows(zeros=[*range(2, 12), *outage, 24])))
    (origin / "cdc-flu-visits.csv").write_text(visit_rows(28, zeros=[21]).to_csv(index=False))
    for name in ("cdc-flu-visits", "cdc-covid-visits", "cdc-rsv-visits"):
        visits = eh.load(name)
        assert np.flatnonzero(visits["Iowa"].isna()).tolist() == outage
        assert visits["Ohio"].notna().all() and notices(name) == []
    assert eh.load("cdc-covid").notna().all(axis=None)


def test_influenza_visits_load_without_the_other_files_and_say_so(origin):
    (origin / "cdc-flu-visits.csv").write_text(visit_rows().to_csv(index=False))
    assert eh.load("cdc-flu-visits").shape == (30, 2)
    [notice] = notices("cdc-flu-visits")
    assert "outage as zeros" in notice and "COVID-19 emergency visits" in notice and "404" in notice


@pytest.mark.slow
def test_with_no_connection_the_rest_keeps_working(home, monkeypatch):
    monkeypatch.setenv("EPIHORIZON_MIRROR", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(eh.InputError, match=r"epihorizon fetch.*EPIHORIZON_MIRROR"):
        eh.load("study-mumps")
    assert eh.analyse("diseases").boxes["data"].tolist() == ["Measles", "Pertussis"]
    outcome = CliRunner().invoke(main, ["fetch"])
    assert outcome.exit_code == 1 and "14 of 14 files" in outcome.stderr
    assert outcome.stdout.count("FAILED: the server could not be reached") == 14


def test_fetch_gets_everything(mirror, home):
    assert CliRunner().invoke(main, ["fetch"]).exit_code == 0
    assert {path.name for path in (home / "downloads").iterdir()} == {s.file for s in SOURCES.values() if s.url}


def test_the_published_data_are_read_whole(mirror):
    assert sum(eh.load(name).shape[1] for name in STUDY) == 440
    assert eh.load("study-dengue")["San Juan"].count() == 988
    weeks = {"covid": 93, "rsv": 93, "covid-visits": 203, "rsv-visits": 203, "flu-visits": 196}
    assert {name: len(eh.load(f"cdc-{name}")) for name in weeks} == weeks
    flu = eh.load("cdc-flu")
    summed = eh.analyse("rolling", flu, combine=True).table("values").set_index("period")["value"].dropna()
    # The national row is not added in.
    assert summed.sum() == pytest.approx(flu["United States"][summed.index].sum(), rel=0.01)


@pytest.mark.parametrize(("disease", "weeks"), [("flu", 7), ("covid", 13), ("rsv", 13)])
def test_iowas_outage_is_the_only_one(mirror, disease, weeks):
    name = f"cdc-{disease}-visits"
    blanked = eh.load(name).isna() & downloads.kept(SOURCES[name]).table.notna()
    assert blanked.sum(axis=None) == blanked["Iowa"].sum() == weeks
    assert blanked["Iowa"].idxmax() == pd.Timestamp("2026-05-10")
