"""Estimates cover what work takes, exports take little, and requests wait for memory or are refused."""

import io
import json
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress

import numpy as np
import pandas as pd
import pytest
from flask import Flask
from samples import long_csv, seasonal_counts

import epihorizon as eh
from epihorizon.components import exports
from epihorizon.components.catalog import ENTRIES
from epihorizon.components.server import memory, report
from epihorizon.components.server.memory import LARGE, OPENING, SMALL, Share
from epihorizon.components.server.routes import routes
from epihorizon.components.server.upload_routes import upload_routes
from epihorizon.components.server.warm_up import warm_up
from epihorizon.core.data import uploads
from epihorizon.core.data.reader import frames
from epihorizon.core.errors import UnavailableError
from epihorizon.pages import shell
from epihorizon.pages.reading import show_reading

server = Flask(__name__)
for blueprint in (routes, shell.routes, upload_routes(show_reading)):
    server.register_blueprint(blueprint)

PLACES = [f"County {number}" for number in range(150)]
LARGE_REQUEST = "/report/rolling"


@pytest.fixture(scope="module", autouse=True)
def compiled():
    """Loading kernels takes memory too."""
    warm_up()


def peak_of(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def counties(weeks=2_600):
    return frames.to_dataset(seasonal_counts(weeks, PLACES))


def get(path):
    return server.test_client().get(path, buffered=True)


@pytest.fixture
def impatient(home, monkeypatch):
    monkeypatch.setattr(memory, "_PATIENCE", 0)


@contextmanager
def filled(pool):
    share = Share(pool)
    share.grow_to(pool.size)
    try:
        yield share
    finally:
        share.release()


def is_free(pool):
    with suppress(UnavailableError), filled(pool):
        return True
    return False


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("rolling", {"location": PLACES[:40]}),
        ("rolling", {"expanding": True, "shuffles": 999, "tau": 1, "weighted": True}),
        ("rolling", {"walk": True, "references": True}),
        ("length", {"starts": 200}),
        ("length", {"starts": 10, "window": 1_000}),
        ("length", {"location": PLACES[:1], "sir": True}),
        ("vaccine", {"year": 2015}),
        ("compare", {"window": 10, "tau": 1}),
        ("horizon", {}),
        ("forecast", {"window": 520, "shuffles": 1}),
        ("diseases", {}),
        ("markov", {"chains": 10}),
        ("briefing", {}),
        ("sir", {"runs": 5_000, "weeks": 104}),
        ("network", {"runs": 3, "nodes": 100, "steps": 5_000, "step": 1}),
        ("scenario", {"regions": 4}),
    ],
)
def test_an_estimate_covers_the_work(name, options):
    analysis = ENTRIES[name].analysis
    question = analysis.ask([counties()] if analysis.default_data else [], options)
    assert peak_of(question.answer) <= analysis.memory(question)


def test_overlapping_forecast_windows_are_not_all_held_at_once():
    question = ENTRIES["forecast"].analysis.ask([counties()], {"window": 1_040, "shuffles": 1})
    assert peak_of(question.answer) < 10 * question.dataset.values.nbytes


@pytest.mark.parametrize("pieces", [exports.csv_pieces, exports.json_pieces])
def test_a_table_is_written_in_little_memory(pieces):
    table = pd.DataFrame({"location": pd.Categorical(PLACES * 1_000), "js": np.linspace(0, 1, 150_000)})
    assert peak_of(lambda: sum(map(len, pieces(table)))) <= exports.PIECE_BYTES


@pytest.mark.parametrize("rows", [0, 1, 25_000])
def test_pieces_join_into_one_table(rows):
    """Only the last row needs quotes and a byte-order mark."""
    names = [*["North"] * (rows - 1), "Zürich, Süd"][:rows]
    table = pd.DataFrame({"location": pd.Series(names, dtype="str"), "score": np.arange(rows) + 0.5})
    written = exports.to_csv_file(table)
    assert written.startswith(b"\xef\xbb\xbf") == (rows > 0)
    assert pd.read_csv(io.BytesIO(written)).to_dict("list") == table.to_dict("list")
    assert json.loads(exports.to_json(table)) == table.to_dict("records")


def test_a_report_embeds_its_small_tables_and_names_the_others(monkeypatch):
    monkeypatch.setattr(report, "_MOST_BYTES_EMBEDDED", 50_000)
    written = report.report([eh.analyse("vaccine")])
    assert "pairs (too large to hold here)" in written and ">locations</a>" in written


def test_what_can_never_fit_is_refused_with_a_sentence(home, monkeypatch):
    upload = uploads.save(counties(), "Mine", {}, "someone")
    monkeypatch.setenv("EPIHORIZON_MEMORY_MB", "50")
    work = get("/api/rolling.csv?shuffles=9999")
    assert work.status_code == 400 and "at most 32 MB. Use fewer places" in work.text
    data = get(f"/api/rolling.csv?data={upload.id}")
    assert data.status_code == 400 and "fewer or smaller data sets" in data.text


def test_a_request_waits_for_memory_and_small_ones_pass_it(home):
    with ThreadPoolExecutor(5) as pool, filled(LARGE) as taken:
        waiting = [pool.submit(get, LARGE_REQUEST) for _ in range(5)]
        turned_away = next(as_completed(waiting)).result()
        assert turned_away.status_code == 503 and "Try again in a moment" in turned_away.text
        assert get("/api/length.csv").status_code == 200
        taken.release()
        assert sorted(one.result().status_code for one in waiting) == [200, 200, 200, 200, 503]


def test_a_cached_result_needs_room_too(impatient):
    assert get("/api/vaccine.json?table=pairs").status_code == 200
    with filled(SMALL), filled(LARGE):
        assert get("/api/vaccine.json?table=pairs").status_code == 503
        assert "Try again in a moment" in get("/results/vaccine").text


def test_memory_is_held_until_the_response_has_been_sent(impatient):
    response = server.test_client().get(LARGE_REQUEST)
    assert not is_free(LARGE)
    response.close()
    assert is_free(LARGE)


def test_opening_and_reading_uploads_share_the_memory(impatient):
    upload = uploads.save(counties(), "Mine", {}, "someone")
    content = long_csv(seasonal_counts(2_600, PLACES))
    with filled(OPENING):
        assert get(f"/api/rolling.csv?data={upload.id}").status_code == 503
        assert get(f"/switch/rolling?data={upload.id}").status_code == 503
    with filled(LARGE):
        preview = server.test_client().post("/uploads/preview", data=content, headers={"X-EpiHorizon": "1"})
        assert preview.status_code == 503


def test_workers_share_the_memory_and_a_killed_one_gives_its_back(impatient):
    script = """
from epihorizon.components.server.memory import LARGE, Share
share = Share(LARGE)
share.grow_to(LARGE.size)
print(flush=True)
input()
"""
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        worker.stdout.readline()
        assert not is_free(LARGE)
        worker.kill()
    assert is_free(LARGE)
