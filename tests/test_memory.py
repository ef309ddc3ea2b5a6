"""Sizes cover what work takes, exports take little, and large requests take turns or are refused."""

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
from epihorizon.components.server import lane, report, warm_up
from epihorizon.components.server.lane import Ticket
from epihorizon.components.server.routes import routes
from epihorizon.components.server.upload_routes import upload_routes
from epihorizon.core import environment
from epihorizon.core.data import uploads
from epihorizon.core.data.reader import frames
from epihorizon.core.errors import UnavailableError
from epihorizon.core.size import BYTES_A_VALUE
from epihorizon.pages import shell
from epihorizon.pages.reading import show_reading

server = Flask(__name__)
for blueprint in (routes, shell.routes, upload_routes(show_reading)):
    server.register_blueprint(blueprint)

PLACES = [f"County {number}" for number in range(150)]
LARGE_REQUEST = "/api/rolling.csv?shuffles=1999&d=3&tau=1"


@pytest.fixture(scope="module")
def compiled():
    """Loading kernels takes memory too."""
    warm_up._run_each_analysis()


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
    monkeypatch.setattr(lane, "_PATIENCE", 0.1)


@contextmanager
def lane_taken():
    ticket = Ticket()
    ticket.enter_lane(lambda share: None)
    try:
        yield ticket
    finally:
        ticket.close()


def lane_is_free():
    with suppress(UnavailableError), lane_taken():
        return True
    return False


@pytest.mark.slow
@pytest.mark.usefixtures("compiled")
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
def test_a_size_covers_the_work(name, options):
    analysis = ENTRIES[name].analysis
    question = analysis.ask([counties()] if analysis.default_data else [], options)
    assert peak_of(question.answer) <= analysis.size(question).held * BYTES_A_VALUE


@pytest.mark.slow
@pytest.mark.usefixtures("compiled")
def test_overlapping_forecast_windows_are_not_all_held_at_once():
    analysis = ENTRIES["forecast"].analysis
    apart, overlapping = (analysis.ask([counties()], {"window": window, "shuffles": 1}) for window in (52, 1_040))
    assert peak_of(overlapping.answer) < 1.2 * peak_of(apart.answer)


@pytest.mark.parametrize("pieces", [exports.csv_pieces, exports.json_pieces])
@pytest.mark.slow
def test_a_table_is_written_in_little_memory(pieces):
    table = pd.DataFrame({"location": pd.Categorical(PLACES * 1_000), "js": np.linspace(0, 1, 150_000)})
    assert peak_of(lambda: sum(map(len, pieces(table)))) <= 12 * 2**20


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
    monkeypatch.setenv("EPIHORIZON_MEMORY_MB", "10")
    for path in (LARGE_REQUEST, f"/api/rolling.csv?data={upload.id}", f"/switch/rolling?data={upload.id}"):
        refusal = get(path)
        assert refusal.status_code == 400 and "more than the 7 MB of memory" in refusal.text


def test_the_limit_on_work_is_apart_from_that_on_memory(home, monkeypatch):
    monkeypatch.setenv("EPIHORIZON_MAX_COST", "0.01")
    assert "times the work" in get("/api/rolling.csv").text
    assert get("/api/rolling.csv?shuffles=0").status_code == 200


@pytest.mark.parametrize("name", [name for name in ENTRIES if name != "study"])
def test_a_page_as_it_first_opens_is_ordinary(name, impatient):
    question = ENTRIES[name].ask({})
    with lane_taken():
        ticket = Ticket()
        ticket.admit(question.analysis.size(question))
    assert not ticket.is_in_lane


def test_ten_years_of_every_county_are_admitted_on_every_page():
    data = frames.to_dataset(seasonal_counts(520, [f"County {number}" for number in range(3_200)]))
    sizes = [
        entry.analysis.size(entry.analysis.draft([data], {}))
        for name, entry in ENTRIES.items()
        if entry.analysis.default_data and name != "study"
    ]
    assert max(size.held for size in sizes) < lane.most_values()
    assert max(size.seconds for size in sizes) < environment.max_cost()


def test_large_requests_queue_and_ordinary_ones_pass_them(home):
    with ThreadPoolExecutor(6) as pool, lane_taken() as taken:
        waiting = [pool.submit(get, LARGE_REQUEST) for _ in range(6)]
        turned_away = next(as_completed(waiting)).result()
        assert turned_away.status_code == 503 and "Try again in a moment" in turned_away.text
        assert get("/report/length").status_code == 200
        taken.close()
        assert sorted(one.result().status_code for one in waiting) == [200] * 5 + [503]


def test_a_cached_result_queues_for_its_memory_but_not_for_its_work(impatient, monkeypatch):
    monkeypatch.setattr(lane, "_ORDINARY_SECONDS", 0)
    with lane_taken():
        assert "Try again in a moment" in get("/results/rolling").text
    assert get(LARGE_REQUEST).status_code == get("/api/rolling.csv").status_code == 200
    with lane_taken():
        assert (get(LARGE_REQUEST).status_code, get("/api/rolling.csv").status_code) == (503, 200)


def test_the_lane_is_held_until_the_response_has_been_sent(impatient):
    response = server.test_client().get(LARGE_REQUEST)
    assert not lane_is_free()
    response.close()
    assert lane_is_free()


def test_large_uploads_are_opened_and_read_in_the_lane(impatient, monkeypatch):
    monkeypatch.setenv("EPIHORIZON_MEMORY_MB", "100")
    upload = uploads.save(counties(), "Mine", {}, "someone")
    content = long_csv(seasonal_counts(300, PLACES))
    with lane_taken():
        assert get(f"/api/rolling.csv?data={upload.id}").status_code == 503
        assert get(f"/switch/rolling?data={upload.id}").status_code == 503
        preview = server.test_client().post("/uploads/preview", data=content, headers={"X-EpiHorizon": "1"})
        assert preview.status_code == 503


@pytest.mark.slow
def test_workers_share_the_lane_and_a_killed_one_leaves_it(impatient):
    script = """
from epihorizon.components.server.lane import Ticket
ticket = Ticket()
ticket.enter_lane(lambda share: None)
print(flush=True)
input()
"""
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        worker.stdout.readline()
        assert not lane_is_free()
        worker.kill()
    assert lane_is_free()
