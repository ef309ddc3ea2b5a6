"""Storing, replacing and deleting uploads, also when something goes wrong half way."""

import gc
import io
import shutil
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import chain, repeat
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import requests
from click.testing import CliRunner
from filelock import FileLock
from flask import Flask
from samples import long_csv, seasonal_counts
from servers import eventually, free_port, running

import epihorizon as eh
from epihorizon.cli import main
from epihorizon.components.server import lane
from epihorizon.components.server.routes import routes
from epihorizon.components.server.upload_routes import upload_routes
from epihorizon.core import environment
from epihorizon.core.data import reader, uploads
from epihorizon.core.data.dataset import Dataset
from epihorizon.core.data.reader import frames
from epihorizon.core.data.reader.sheet import Sheet
from epihorizon.core.data.uploads.losses import losses
from epihorizon.pages import shell
from epihorizon.pages.reading import show_reading

COUNTS = seasonal_counts(156)
CONTENT = long_csv(COUNTS)
LANE = f"{socket.gethostname()}-lane"
FIRST_RELEASE = next((Path(__file__).parent / "stored").glob("*.npz"))

pytestmark = pytest.mark.usefixtures("home")

# Importing the whole app would change how this process downloads and logs.
server = Flask(__name__)
server.register_blueprint(routes)
server.register_blueprint(upload_routes(show_reading))


def visitor(owner="someone"):
    client = server.test_client()
    client.environ_base["HTTP_X_EPIHORIZON"] = "1"
    if owner:
        client.set_cookie("epihorizon_owner", owner)
    return client


def stored(content=CONTENT):
    return uploads.find(visitor().post("/uploads", data=content).json["id"])


def files(home):
    return sorted(path.name for path in (home / "uploads").iterdir() if path.name != "lock")


def test_an_upload_of_the_first_release_opens_whole():
    shutil.copy(FIRST_RELEASE, environment.folder("uploads"))
    (upload,) = uploads.owned_by("first-owner")
    frame = eh.load(upload.id)
    expected = (np.arange(120)[:, None] * 7.0 + [0, 3]) % 23 + 1
    expected[7, 1] = np.nan
    np.testing.assert_array_equal(frame, expected)
    assert list(frame) == ["Nordmark", "Südtal"]
    assert frame.index.tolist() == pd.date_range("2021-01-03", periods=120, freq="7D").tolist()
    assert [frame.attrs[key] for key in ("title", "unit", "measure")] == ["Grippe – Süd", "cases", "counts"]

    # Its owner and its saved choices still work.
    rows = pd.read_csv(io.BytesIO(CONTENT))
    by_age = pd.concat([rows.assign(age="all"), rows.assign(age="young", cases=1)]).to_csv(index=False)
    assert visitor("first-owner").post(f"/uploads?replacing={upload.id}", data=by_age).json == {"id": upload.id}
    np.testing.assert_array_equal(eh.load(upload.id), COUNTS)


def test_a_double_click_stores_one_copy_that_its_owner_can_delete(home):
    newcomer = visitor(None)
    newcomer.post("/uploads/preview", data=CONTENT)
    owner = newcomer.get_cookie("epihorizon_owner").value
    with ThreadPoolExecutor(2) as pool:
        (name,) = set(pool.map(lambda _: visitor(owner).post("/uploads", data=CONTENT).json["id"], range(2)))
    assert newcomer.post("/uploads", data=long_csv(COUNTS + 1)).json["id"] != name
    assert newcomer.delete(f"/uploads?id={name}").status_code == 204 and len(files(home)) == 1


def test_a_delete_during_a_slow_replace_stands(home, monkeypatch):
    upload = stored()
    read = reader.read

    def deleted_meanwhile(*arguments, **options):
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(visitor().delete, f"/uploads?id={upload.id}").result().status_code == 204
        return read(*arguments, **options)

    monkeypatch.setattr(reader, "read", deleted_meanwhile)
    response = visitor().post(f"/uploads?replacing={upload.id}", data=long_csv(COUNTS + 1))
    assert response.status_code == 400 and "was deleted" in response.text and files(home) == []


def test_a_worker_keeps_neither_the_file_nor_the_table():
    def held():
        return sum(type(thing) in (Dataset, Sheet) for thing in gc.get_objects())

    owner = visitor()
    gc.collect()
    before = held()
    gc.disable()  # an idle worker may never collect
    try:
        name = stored().id
        assert owner.post(f"/uploads/preview?replacing={name}", data=long_csv(COUNTS[:9])).status_code == 200
        assert owner.post("/uploads/preview?value=nothing", data=CONTENT).status_code == 200
        assert owner.post("/uploads?value=nothing", data=CONTENT).status_code == 400
        for steps in range(2):  # before the file is read, and after
            hangs_up = {"waitress.client_disconnected": chain([False] * steps, repeat(True)).__next__}
            assert owner.post("/uploads/preview", data=CONTENT, environ_overrides=hangs_up).status_code == 400
        assert owner.delete(f"/uploads?id={name}").status_code == 204
        assert held() <= before
    finally:
        gc.enable()


KILLED_WHILE_REPLACING = """
import os, sys
from epihorizon.core.data import uploads
upload = uploads.find(sys.argv[1])
os.fsync = lambda file: os._exit(9)
uploads.save(upload.dataset(), "New", {}, "someone", upload)
"""


@pytest.mark.slow
def test_a_kill_during_a_write_leaves_no_draft(home):
    upload = stored()
    assert subprocess.run([sys.executable, "-c", KILLED_WHILE_REPLACING, upload.id]).returncode == 9
    draft = home / "uploads" / "draft"
    content = draft.read_bytes()
    with FileLock(home / "uploads" / "lock"), ThreadPoolExecutor(1) as pool:
        pool.submit(uploads.discard_draft).result()
    assert draft.exists()  # as if its writer were alive
    page_text("data", visitor("a stranger"))
    assert files(home) == [upload.path.name]
    draft.write_bytes(content)
    assert CliRunner().invoke(main, ["uploads", "delete", upload.id]).exit_code == 0 and files(home) == []


def page_text(path, client):
    page = shell.PAGES[path]
    with server.test_request_context(
        headers={"Cookie": f"epihorizon_owner={client.get_cookie('epihorizon_owner').value}"}
    ):
        return str([page.controls({}) if page.controls else None, page.body({}) if page.body else None])


def with_header(header):
    saved = io.BytesIO()
    np.savez(saved, header=np.frombuffer(header, "u1"))
    return saved.getvalue()


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:80] + bytes(40) + content[120:],
        lambda content: content[:-400] + bytes(100) + content[-300:],
        lambda content: with_header(b'{"format": 1}'),
        lambda content: with_header(b"[]"),
    ],
    ids=["empty", "cut", "header", "values", "keys", "not an object"],
)
def test_one_damaged_upload_harms_nothing_else(damage, home):
    sound = stored(long_csv(COUNTS + 1))
    upload = stored()
    damaged = damage(upload.path.read_bytes())
    upload.path.write_bytes(damaged)
    owner = visitor()
    assert sound.id in page_text("rolling", owner) and upload.id in page_text("data", owner)
    response = owner.get(f"/api/rolling.csv?data={upload.id}")
    assert response.status_code == 400 and "damaged" in response.text
    listed = CliRunner().invoke(main, ["uploads", "list"])
    assert listed.exit_code == 0 and upload.id in listed.stdout and sound.id in listed.stdout

    assert "Replace the data" in owner.post(f"/uploads/preview?replacing={upload.id}", data=CONTENT).text
    assert owner.post(f"/uploads?replacing={upload.id}", data=CONTENT).json == {"id": upload.id}
    np.testing.assert_array_equal(eh.load(upload.id), COUNTS)
    upload.path.write_bytes(damaged)
    assert owner.delete(f"/uploads?id={upload.id}").status_code == 204 and files(home) == [sound.path.name]


@pytest.mark.parametrize(
    ("new", "said"),
    [
        (seasonal_counts(160, ["North", "South", "East"]), []),
        (COUNTS[-1:], ["156 weeks would be replaced by 1: the new file lacks 155 of the stored weeks."]),
        (COUNTS[["North"]], ["The new file lacks 1 place: “South”."]),
        (COUNTS.drop(COUNTS.index[5]), ["2 stored values would become missing."]),
        (COUNTS.resample("YS").sum(), ["156 weeks of counts would be replaced by 3 years of counts."]),
    ],
)
def test_what_a_replacement_would_lose(new, said):
    assert losses(frames.to_dataset(COUNTS), frames.to_dataset(new)) == said


def small_parquet(rows):
    """It packs into almost nothing, and unpacks into this many rows."""
    days = pd.Categorical.from_codes(np.arange(rows) * 399 // rows, pd.date_range("2020-01-05", periods=399))
    return pd.DataFrame({"onset": days, "county": pd.Categorical.from_codes(np.zeros(rows, int), ["A"])}).to_parquet()


def test_a_small_file_that_unpacks_to_too_much_is_refused_at_once():
    content = small_parquet(14_000_000)
    response = visitor().post("/uploads/preview", data=content, buffered=True)
    assert len(content) < 500_000 and "910 MB of memory" in response.text


def test_the_memory_for_a_file_follows_the_servers(monkeypatch):
    def preview(megabytes):
        monkeypatch.setenv("EPIHORIZON_MEMORY_MB", megabytes)
        return visitor().post("/uploads/preview", data=small_parquet(100_000), buffered=True).text

    assert "7 MB of memory" in preview("10") and "100,000 were counted" in preview("30")


def test_large_readings_take_turns_with_other_workers(monkeypatch):
    content = small_parquet(500_000)
    waiting = threading.Event()
    monkeypatch.setattr(lane, "FileLock", lambda path, **options: waiting.set() or FileLock(path, **options))
    with ThreadPoolExecutor(1) as pool:
        with FileLock(environment.folder("locks") / LANE):  # as another worker would hold it
            large = pool.submit(visitor().post, "/uploads/preview", data=content, buffered=True)
            eventually(waiting.is_set)
            assert "156 weeks" in visitor().post("/uploads/preview", data=CONTENT).text
            assert len(content) < 100_000 and not large.done()
        assert "500,000 were counted" in large.result().text


@pytest.mark.slow
def test_a_file_that_is_still_arriving_holds_up_no_other_work():
    turn_is_free = []

    class Arriving(io.BytesIO):
        def readinto(self, buffer):
            turn_is_free.append(not lane.this_ticket().is_in_lane)
            return super().readinto(buffer)

    content = long_csv(seasonal_counts(2_600, [f"County {number}" for number in range(150)]))
    response = visitor().post("/uploads/preview", input_stream=Arriving(content), buffered=True)
    assert len(content) > 8 * 2**20 and "150 places" in response.text
    assert set(turn_is_free) == {True}


IMPATIENT = """
from epihorizon.components.server import gunicorn_config
from epihorizon.components.server.gunicorn_config import *
gunicorn_config._SILENCE_SECONDS = 1
workers = 1
"""


@pytest.fixture(scope="module")
def gunicorn(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gunicorn")
    (folder / "impatient.py").write_text(IMPATIENT)
    port = free_port()
    command = [sys.executable, "-m", "gunicorn", "-c", "impatient.py", f"-b127.0.0.1:{port}", "epihorizon.app:server"]
    with running(command, port, folder / "log", {"EPIHORIZON_HOME": str(folder / "home")}) as started:
        started.home = folder / "home"
        yield started


@pytest.mark.parametrize("hangs_up", [True, False], ids=["hangs up", "falls silent"])
@pytest.mark.slow
def test_half_a_file_replaces_nothing(gunicorn, hangs_up):
    headers = {"Host": "localhost", "X-EpiHorizon": "1", "Cookie": "epihorizon_owner=someone"}
    name = requests.post(f"{gunicorn.url}uploads", CONTENT, headers=headers).json()["id"]
    values = f"{gunicorn.url}api/rolling.csv?data={name}&location=South&table=values&counts=yes"
    before = requests.get(values)
    sender = HTTPConnection(gunicorn.host, gunicorn.port, timeout=60)
    half = CONTENT[: CONTENT.index(b"\n", len(CONTENT) // 2)]
    sender.request("POST", f"/uploads?replacing={name}", half, headers | {"Content-Length": len(CONTENT)})
    if hangs_up:
        sender.sock.shutdown(socket.SHUT_WR)
    response = sender.getresponse()
    assert response.status == 400 and b"did not arrive whole" in response.read()
    assert before.ok and requests.get(values).text == before.text


@pytest.mark.slow
def test_a_download_that_nobody_takes_is_given_up(gunicorn):
    content = long_csv(seasonal_counts(2_080, [f"County {number}" for number in range(400)]))
    name = requests.post(f"{gunicorn.url}uploads", content, headers={"X-EpiHorizon": "1"}).json()["id"]
    pairs = f"{gunicorn.url}api/vaccine.json?table=pairs&year=2010&data={name}"
    with requests.get(pairs, headers={"Accept-Encoding": "identity"}, stream=True) as paused:
        eventually(lambda: "'/api/vaccine.json' 200" in gunicorn.log.read_text())  # logged as it leaves the lane
        with pytest.raises(requests.exceptions.ChunkedEncodingError):
            paused.json()


@pytest.mark.slow
def test_a_file_of_unannounced_length_is_read_whole_or_refused(gunicorn):
    def preview(pieces):
        return requests.post(f"{gunicorn.url}uploads/preview", iter(pieces), headers={"X-EpiHorizon": "1"}).text

    assert "156 weeks" in preview([CONTENT[:99], CONTENT[99:]])
    assert "larger than 100 MB" in preview([CONTENT, b"\n" * (100 * 2**20)])


@pytest.mark.parametrize("serving", ["gunicorn", "app"])
@pytest.mark.slow
def test_a_superseded_preview_is_dropped(serving, request):
    served = request.getfixturevalue(serving)
    logged = len(served.log.read_text())
    locks = served.home / "locks"
    shutil.rmtree(locks, ignore_errors=True)
    with FileLock(locks / LANE):  # as another worker would hold it
        sender = HTTPConnection(served.host, served.port)
        sender.request("POST", "/uploads/preview", CONTENT + b"\n" * 9 * 2**20, {"X-EpiHorizon": "1"})
        eventually(lambda: any(locks.glob("*-arrival")))  # the app has taken the request up
        sender.close()
        eventually(lambda: "'/uploads/preview' 400" in served.log.read_text()[logged:], seconds=30)
