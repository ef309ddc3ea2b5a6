"""The cache holds nothing readable, survives damage, and is no burden when its store fails."""

import os
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest
import redis
from samples import seasonal_counts
from servers import eventually, free_port, running

from epihorizon.components.catalog import ENTRIES
from epihorizon.components.server import cache, runner, stores
from epihorizon.components.server.lane import Ticket
from epihorizon.core.data import uploads
from epihorizon.core.data.reader import frames

PLANTED = 987_654.0
TRACES = [b"Quenby", np.float64(PLANTED).tobytes()]


pytestmark = pytest.mark.usefixtures("home")


@pytest.fixture
def redis_server(program, tmp_path, monkeypatch):
    port = free_port()
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    monkeypatch.setenv("EPIHORIZON_REDIS_URL", f"redis://127.0.0.1:{port}")
    with running(command, port, tmp_path / "redis.log") as server:
        yield server


def analysed_upload():
    table = seasonal_counts(places=["Quenby"]).astype(float)
    table.iloc[100] = PLANTED
    upload = uploads.save(frames.to_dataset(table), "Mine", {}, "someone")
    result = runner.answer(ENTRIES["rolling"], {"data": [upload.id]}, Ticket())
    assert PLANTED in result.table("values")["value"].to_numpy()
    return upload


def entries(home):
    return [path for path in (home / "cache").rglob("*") if path.is_file()]


def test_the_disk_never_holds_a_readable_result(home):
    upload = analysed_upload()
    stored = b"".join(path.read_bytes() for path in entries(home))
    assert len(stored) > 1_000 and not any(trace in stored for trace in TRACES)
    cache.forget(upload.id)
    assert all(path.stat().st_size < 100 for path in entries(home))  # at most a note of progress


def test_redis_never_holds_a_readable_result(redis_server):
    analysed_upload()
    client = redis.Redis("127.0.0.1", redis_server.port)
    stored = b"".join(client.get(key) or b"" for key in client.scan_iter())
    assert len(stored) > 1_000 and not any(trace in stored for trace in TRACES)


def test_a_results_key_needs_the_data_and_is_not_stored(home, monkeypatch):
    keys = []
    put = cache.put
    monkeypatch.setattr(cache, "put", lambda key, *rest: keys.append(key) or put(key, *rest))
    upload = analysed_upload()
    first_key = keys[-1]
    changed = upload.dataset().table.copy()
    changed.iloc[7] += 1
    uploads.save(frames.to_dataset(changed), "Mine", {}, "someone", upload)
    runner.answer(ENTRIES["rolling"], {"data": [upload.id]}, Ticket())
    assert keys[-1] != first_key

    [entry] = (home / "cache").glob(f"{cache._name(first_key)}.*")
    assert first_key[-16:] not in entry.name and first_key[-16:].encode() not in entry.read_bytes()
    entry.replace(entry.with_stem(cache._name(keys[-1])))
    assert cache.get(keys[-1]) is None


@pytest.mark.slow
def test_a_worker_keeps_no_upload_in_memory():
    script = f"""
import gc
from epihorizon.app import server
from epihorizon.core.data.dataset import Dataset
gc.disable()
for path in ("api/rolling.csv", "embed/length", "report/rolling"):
    assert server.test_client().get(f"/{{path}}?data={analysed_upload().id}").status_code == 200
    print(sum(type(thing) is Dataset and thing.private for thing in gc.get_objects()))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["0", "0", "0"]


@pytest.mark.parametrize(
    "damage",
    [lambda whole: b"", lambda whole: whole[:12], lambda whole: whole[:-1], lambda whole: b"\xff" * len(whole)],
    ids=["emptied", "cut early", "cut late", "overwritten"],
)
def test_a_damaged_cache_recovers(home, damage):
    cache.put("key", "first")
    for path in entries(home):
        path.write_bytes(damage(path.read_bytes()))
    assert cache.get("key") is None
    cache.put("key", "second")
    assert cache.get("key") == "second"


def test_entries_expire_and_are_forgotten_by_data_set():
    cache.put("expired", 1, -1)
    cache.put(f"{cache.mark('a')}:{cache.mark('b')}:both", 2)
    cache.put(f"{cache.mark('a')}:alone", 3)
    cache.forget("b")
    assert cache.get("expired") is None and cache.get(f"{cache.mark('a')}:{cache.mark('b')}:both") is None
    assert cache.get(f"{cache.mark('a')}:alone") == 3


def test_the_disk_cache_keeps_to_its_size_and_keeps_what_was_used_last(home, monkeypatch):
    monkeypatch.setenv("EPIHORIZON_CACHE_MB", "1")
    for number in range(7):
        cache.put(f"old {number}", bytes(110_000))
    for path in entries(home):
        os.utime(path, (0, 0))
    assert cache.get("old 3")
    for number in range(6):
        cache.put(f"new {number}", bytes(110_000))
    eventually(lambda: len(entries(home)) == 7)
    assert [number for number in range(7) if cache.get(f"old {number}")] == [3]


def test_the_first_versions_plain_results_are_removed(home):
    (home / "cache" / "0a" / "1b").mkdir(parents=True)
    for name in ("0a/1b/2c.val", "cache.db", "cache.db-wal", "notes.txt"):
        (home / "cache" / name).write_bytes(b"Quenby")
    cache.forget("any upload")
    assert [path.name for path in entries(home)] == ["notes.txt"]


def test_a_hung_redis_is_tried_once_and_used_again_later(redis_server, caplog, monkeypatch):
    cache.put("key", "kept")
    redis_server.process.send_signal(signal.SIGSTOP)
    try:
        for share in range(20):
            cache.put("progress", share, 5)
            assert cache.get("key") is None
    finally:
        redis_server.process.send_signal(signal.SIGCONT)
    assert caplog.text.count("cache unavailable") == 1
    later = time.monotonic() + 60
    monkeypatch.setattr(stores, "time", SimpleNamespace(monotonic=lambda: later))
    assert cache.get("key") == "kept"
