import os
from dataclasses import replace
from hashlib import sha256

import pandas as pd
import pytest
from click.testing import CliRunner
from servers import free_port, serving

import epihorizon as eh
from epihorizon.cli import main
from epihorizon.core.data import downloads
from epihorizon.core.data.published import SOURCES, STUDY


def hub_file(weeks):
    days = pd.date_range("2024-01-06", periods=weeks, freq="7D")
    rows = [f"{day.date()},{place},{day.day}" for day in days for place in ("01", "US")]
    return "\n".join(["date,location,value", *rows])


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


def test_a_download_is_checked_against_its_checksum(origin, home, monkeypatch):
    content = b"YEAR,WEEK,OHIO,NEW YORK\n1950,1,4,-\n1950,2,3,9\n"
    url = f"{os.environ.pop('EPIHORIZON_MIRROR')}polio.csv"
    source = replace(SOURCES["study-polio"], url=url, sha256=sha256(content).hexdigest())
    monkeypatch.setitem(SOURCES, "study-polio", source)
    (origin / "polio.csv").write_bytes(content[:-3])
    with pytest.raises(eh.InputError, match="damaged"):
        downloads.download(source)
    assert list((home / "downloads").iterdir()) == []
    (origin / "polio.csv").write_bytes(content)
    assert eh.load("study-polio").sum().to_dict() == {"Ohio": 7, "New York": 9}
    (origin / "polio.csv").unlink()
    age(home / "downloads" / "study-polio.csv")
    assert eh.load("study-polio").shape == (2, 2)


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


def test_with_no_connection_the_rest_keeps_working(home, monkeypatch):
    monkeypatch.setenv("EPIHORIZON_MIRROR", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(eh.InputError, match=r"epihorizon fetch.*EPIHORIZON_MIRROR"):
        eh.load("study-mumps")
    assert eh.analyse("diseases").boxes["data"].tolist() == ["Measles", "Pertussis"]
    outcome = CliRunner().invoke(main, ["fetch"])
    assert outcome.exit_code == 1 and "12 of 12 files" in outcome.stderr


def test_fetch_gets_everything(mirror, home):
    assert CliRunner().invoke(main, ["fetch"]).exit_code == 0
    assert {path.name for path in (home / "downloads").iterdir()} == {s.file for s in SOURCES.values() if s.url}


def test_the_published_data_are_read_whole(mirror):
    assert sum(eh.load(name).shape[1] for name in STUDY) == 440
    assert eh.load("study-dengue")["San Juan"].count() == 988
    assert [len(eh.load(f"cdc-{name}")) for name in ("covid", "rsv", "covid-visits", "rsv-visits")] == [
        93,
        93,
        203,
        203,
    ]
    flu = eh.load("cdc-flu")
    summed = eh.analyse("rolling", flu, combine=True).table("values").set_index("period")["value"].dropna()
    assert summed.sum() == pytest.approx(
        flu["United States"][summed.index].sum(), rel=0.01
    )  # the national row is not added in
