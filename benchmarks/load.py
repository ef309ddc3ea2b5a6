"""The fault run: 40 analysts use the three main pages for a minute, against gunicorn on two cores.

Each analyst changes one control once a second, and waits for the whole page. The cache starts empty. Meanwhile an
upload is replaced or deleted every two seconds, a worker is killed, and a published file's source never answers.
Afterwards every answer is checked against a second server that met no fault, and the disk is searched for the upload.
"""

import gzip
import json
import os
import random
import re
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import psutil
import requests
import urllib3

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from samples import long_csv, seasonal_counts
from servers import memory_of, running_app, stalling, stored_bytes

import epihorizon as eh

ANALYSTS = 40
SECONDS = 60
SECONDS_BETWEEN_CHANGES = 1
SECONDS_BETWEEN_UPLOADS = 2
SECONDS_BEFORE_RETRY = 1  # as the page's script waits after a lost connection
TARGET_MS = 300
CACHE_MB = 200  # fills within the minute

PLANTED_PLACE = "Quenby"
PLANTED_VALUE = 987_654
TRACES = [PLANTED_PLACE.encode(), np.float64(PLANTED_VALUE).tobytes()]
VERSIONS = 3  # that an upload goes through before it is deleted
UPLOAD_ID = re.compile("upload-[0-9a-f]{32}")
STALE_NOTICE = re.compile("<p>[^<]*(could not be refreshed|are being downloaded)[^<]*</p>")

SHARED = {
    "location": list(eh.load("measles")),
    "data": ["measles", "pertussis"],
    "window": [26, 39, 52, 78, 104],
    "tau": ["1", "1-2", "1-4", "1-8"],
}
ROLLING = SHARED | {
    "d": ["3", "2-3", "3-4"],
    "show": ["predictability", "entropy", "above_chance"],
    "start": [1930, 1940, 1950],
}
LENGTH = SHARED | {"d": ["3", "3-4"], "show": ["predictability", "above_chance"]}
VACCINE = SHARED | {"year": [1948, 1963]}
RECENT = {"window": SHARED["window"], "tau": SHARED["tau"]}
# The page, the data if they are fixed, and the controls, for every ten analysts.
ROLES = [
    *[("rolling", None, ROLLING)] * 4,
    *[("length", None, LENGTH)] * 2,
    *[("vaccine", None, VACCINE)] * 2,
    ("rolling", "upload", RECENT | {"location": [PLANTED_PLACE, "North", "South"]}),
    ("rolling", "cdc-flu", RECENT | {"location": ["Alabama", "Ohio", "United States"]}),
]


@dataclass
class Visit:
    page: str
    query: dict
    began: float
    ended: float = 0
    status: int = 0
    gzipped: bytes = b""
    retries: int = 0


@dataclass
class Change:
    upload: str
    version: int | None  # None once it is deleted
    began: float
    ended: float


@dataclass
class Owner:
    url: str
    session: requests.Session = field(default_factory=requests.Session)
    changes: list[Change] = field(default_factory=list)

    def __post_init__(self):
        self.session.headers["X-EpiHorizon"] = "1"
        self.send("POST", "uploads/preview", upload_file(0))  # gives the owner's cookie

    def send(self, method, path, content=None, **query):
        while True:
            try:
                return self.session.request(method, self.url + path, params=query, data=content, timeout=60)
            except requests.ConnectionError:
                time.sleep(SECONDS_BEFORE_RETRY)

    def store(self, version, replacing=None):
        began = time.monotonic()
        response = self.send("POST", "uploads", upload_file(version), title="Planted", replacing=replacing)
        response.raise_for_status()
        self.changes.append(Change(response.json()["id"], version, began, time.monotonic()))
        return self.changes[-1].upload

    def delete(self, upload):
        began = time.monotonic()
        # 403 answers the retry of a deletion whose worker was killed after doing it.
        assert self.send("DELETE", "uploads", id=upload).status_code in (204, 403)
        self.changes.append(Change(upload, None, began, time.monotonic()))

    def versions_during(self, visit):
        changes = [change for change in self.changes if change.upload == visit.query["data"]]
        gone_by = [change.ended for change in changes[1:]] + [np.inf]
        return [
            change.version
            for change, gone in zip(changes, gone_by, strict=True)
            if change.began <= visit.ended and visit.began <= gone
        ]


@cache
def upload_file(version):
    table = seasonal_counts(places=[PLANTED_PLACE, "North", "South"], seed=version)
    table.iloc[100] = PLANTED_VALUE
    return long_csv(table)


def home_with_stale_download(folder):
    table = seasonal_counts(200, ["01", "39", "US"]).shift(6, freq="D")
    path = folder / "home" / "downloads" / "cdc-flu.csv"
    path.parent.mkdir(parents=True)
    table.rename_axis("date").melt(var_name="location", ignore_index=False).to_csv(path)
    os.utime(path, (0, 0))
    return folder


def sleep_until(moment):
    time.sleep(max(moment - time.monotonic(), 0))


def show(connection, url, page, query):
    """The request that a page makes when a control changes. It is unpacked later, to leave the cores to the server."""
    visit = Visit(page, dict(query), time.monotonic())
    address = f"{url}results/{page}?{urlencode(query)}"
    while not visit.ended:
        try:
            response = connection.request("GET", address, headers={"Accept-Encoding": "gzip"}, decode_content=False)
        except urllib3.exceptions.ProtocolError:
            visit.retries += 1
            time.sleep(SECONDS_BEFORE_RETRY)
        else:
            visit.ended = time.monotonic()
            visit.status = response.status
            visit.gzipped = response.data
    return visit


def connect():
    return urllib3.PoolManager(retries=False, timeout=60)


def analyst(url, number, start, owner):
    page, data, controls = ROLES[number % len(ROLES)]
    draws = random.Random(number)
    connection = connect()
    query = {"data": data} if data else {}
    visits = []
    for step in range(SECONDS // SECONDS_BETWEEN_CHANGES):
        sleep_until(start + (step + number / ANALYSTS) * SECONDS_BETWEEN_CHANGES)
        if time.monotonic() > start + SECONDS + SECONDS_BETWEEN_CHANGES:
            break  # the server fell behind, which the count of requests shows
        name = draws.choice([*controls, "location", "location"])  # the place is what changes most
        query[name] = draws.choice([value for value in controls[name] if value != query.get(name)])
        if data == "upload":
            query["data"] = owner.changes[-1].upload
        visits.append(show(connection, url, page, query))
    return visits


def keep_changing(owner, start):
    """Replace the upload, delete it and add it anew, in turn. It ends deleted."""
    for step in count(1):
        sleep_until(start + step * SECONDS_BETWEEN_UPLOADS)
        latest = owner.changes[-1]
        is_over = time.monotonic() > start + SECONDS
        if latest.version is None and is_over:
            return
        if latest.version is None:
            owner.store(0)
        elif latest.version == VERSIONS - 1 or is_over:
            owner.delete(latest.upload)
        else:
            owner.store(latest.version + 1, latest.upload)


def traces_on_disk(server):
    stored = stored_bytes(server.log.parent)
    return sum(trace in stored for trace in TRACES)


def processor_seconds(server):
    """A killed worker's are counted among its master's children's."""
    master = psutil.Process(server.process.pid)
    times = [process.cpu_times() for process in [master, *master.children()]]
    return sum(one.user + one.system + one.children_user + one.children_system for one in times)


def run(server, owner):
    owner.store(0)
    assert traces_on_disk(server) == len(TRACES), "the search must find an upload that is there"
    start = time.monotonic() + 1
    seconds_before = processor_seconds(server)
    with ThreadPoolExecutor(ANALYSTS + 1) as pool:
        analysts = [pool.submit(analyst, server.url, number, start, owner) for number in range(ANALYSTS)]
        changing = pool.submit(keep_changing, owner, start)
        sleep_until(start + SECONDS / 2)
        max(psutil.Process(server.process.pid).children(), key=lambda worker: worker.cpu_times().user).kill()
        changing.result()
        visits = [visit for one in analysts for visit in one.result()]
    planned = ANALYSTS * SECONDS // SECONDS_BETWEEN_CHANGES
    ms_each = 1_000 * (processor_seconds(server) - seconds_before) / len(visits)
    print(f"{len(visits)} of {planned} requests were made, at {ms_each:.0f} ms of the server's processor time each")
    print(f"The server then held {memory_of(server) >> 20} MB")
    return visits


def shown(visit):
    """The figures and the page, without what depends on the moment or on an upload's id."""
    if visit.status != 200:
        return f"status {visit.status}"
    text = gzip.decompress(visit.gzipped).decode().replace("\\u003c", "<")
    lines = [line for line in text.splitlines() if not line.startswith(('{"progress"', '{"again"'))]
    assert json.loads(lines[-1]) == {"done": True}
    return UPLOAD_ID.sub("upload", STALE_NOTICE.sub("", "\n".join(lines)))


def wrong_answers(visits, owner, reference):
    keeper = Owner(reference.url)
    uploads = {version: keeper.store(version) for version in range(VERSIONS)}
    uploads[None] = f"upload-{'0' * 32}"

    def is_wrong(visit):
        queries = [visit.query]
        if UPLOAD_ID.fullmatch(visit.query.get("data", "")):
            queries = [visit.query | {"data": uploads[version]} for version in owner.versions_during(visit)]
        right = [shown(show(connect(), reference.url, visit.page, query)) for query in queries]
        # A deletion may overtake a request at any point, even after its first figure.
        overtaken = "was deleted" in shown(visit) and None in owner.versions_during(visit)
        return shown(visit) not in right and not overtaken

    with ThreadPoolExecutor(2) as pool:
        return [visit for visit, wrong in zip(visits, pool.map(is_wrong, visits), strict=True) if wrong]


def slow_pages(visits):
    slow = 0
    for page in ("rolling", "length", "vaccine"):
        times = [1_000 * (visit.ended - visit.began) for visit in visits if visit.page == page]
        median, p95 = np.quantile(times, [0.5, 0.95])
        print(f"{page}: median {median:.0f} ms, p95 {p95:.0f} ms (target: under {TARGET_MS})")
        slow += p95 >= TARGET_MS
    return slow


def main(folder):
    faulty = home_with_stale_download(folder / "faulty")
    settings = {"EPIHORIZON_CACHE_MB": str(CACHE_MB), "TMPDIR": str(faulty)}
    with stalling(folder) as source, running_app(faulty, True, EPIHORIZON_MIRROR=source.url, **settings) as server:
        owner = Owner(server.url)
        visits = run(server, owner)
        assert source.asked, "the source must have been asked"
    retried = sum(visit.retries > 0 for visit in visits)
    print(f"{len(owner.changes)} changes to uploads; {retried} requests lost their worker and were sent again")
    failures = {
        "pages over the target": slow_pages(visits),
        "faults": sum(visit.status != 200 or "fault of its own" in shown(visit) for visit in visits),
        "tracebacks in the log": server.log.read_text().count("Traceback"),
        "planted values left on disk": traces_on_disk(server),
    }
    sound = home_with_stale_download(folder / "sound")
    with running_app(sound, True, EPIHORIZON_MIRROR=str(folder / "nothing")) as reference:
        wrong = wrong_answers(visits, owner, reference)
    for visit in wrong[:10]:
        print(f"Not as the second server has it: {visit.page}?{urlencode(visit.query)}")
    failures["turned away"] = sum("Try again in a moment" in shown(visit) for visit in wrong)
    failures["wrong answers"] = len(wrong) - failures["turned away"]
    print(", ".join(f"{number} {what}" for what, number in failures.items()))
    return any(failures.values())


if __name__ == "__main__":
    if sys.platform == "linux":  # the servers inherit it, and share these cores with the analysts
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
