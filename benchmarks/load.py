"""Twenty analysts, each changing a control every second for a minute, against gunicorn on loopback.

The cache starts empty, and fills in the run. A worker is killed afterwards, and answers are checked again.
"""

import random
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import psutil
import requests

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from servers import running_app

import epihorizon as eh

ANALYSTS, SECONDS, CACHE_MB = 20, 60, 200
PAGES = ["rolling"] * 3 + ["length", "vaccine"]
SHARED = {
    "location": list(eh.load("measles")),
    "data": ["measles", "pertussis"],
    "window": [26, 39, 52, 78, 104],
    "tau": ["1", "1-2", "1-4", "1-8"],
}
OWN = {
    "rolling": {
        "d": ["3", "2-3", "3-4"],
        "show": ["predictability", "entropy", "above_chance"],
        "start": [1930, 1940, 1950],
    },
    "length": {"d": ["3", "3-4"], "show": ["predictability", "above_chance"]},
    "vaccine": {"year": [1948, 1963]},
}


def show(session, url, path, query):
    """The request that the page makes when a control changes."""
    view = {"id": "view", "property": "data", "value": {"path": path, "search": urlencode(query)}}
    body = {"output": "results.children", "outputs": {"id": "results", "property": "children"}, "inputs": [view]}
    response = session.post(f"{url}_dash-update-component", json=body | {"changedPropIds": ["view.data"]}, timeout=30)
    response.raise_for_status()
    return response.content


def analyst(url, number, start):
    draws, path, session, query, visits = random.Random(number), PAGES[number % len(PAGES)], requests.Session(), {}, []
    controls = SHARED | OWN[path]
    for second in range(SECONDS):
        time.sleep(max(start + second + number / ANALYSTS - time.perf_counter(), 0))
        name = draws.choice([*controls, "location", "location"])  # the state is what changes most
        query[name] = draws.choice([value for value in controls[name] if value != query.get(name)])
        asked = time.perf_counter()
        answer = show(session, url, path, query)
        visits.append((path, time.perf_counter() - asked, dict(query), hash(answer), b"server is busy" in answer))
    return visits


def footprint(server):
    processes = [psutil.Process(server.process.pid), *psutil.Process(server.process.pid).children()]
    cache = sum(file.stat().st_size for file in (server.home / "cache").rglob("*.val") if file.exists())
    return f"{sum(process.memory_full_info().pss for process in processes) >> 20} MB memory, {cache >> 20} MB cache"


with (
    tempfile.TemporaryDirectory() as folder,
    running_app(Path(folder), gunicorn=True, EPIHORIZON_CACHE_MB=str(CACHE_MB)) as server,
    ThreadPoolExecutor(ANALYSTS) as pool,
):
    requests.get(server.url, timeout=60)
    running = [pool.submit(analyst, server.url, number, time.perf_counter() + 1) for number in range(ANALYSTS)]
    for second in range(15, SECONDS + 1, 15):
        time.sleep(15)
        print(f"After {second} s: {footprint(server)}", flush=True)
    visits = [visit for analyst_visits in running for visit in analyst_visits.result()]
    for page in ["all", *OWN]:
        p50, p95 = 1e3 * np.quantile([visit[1] for visit in visits if page in ("all", visit[0])], [0.5, 0.95])
        print(f"{page}: median {p50:.0f} ms, p95 {p95:.0f} ms" + " (target: under 500)" * (page == "all"))
    complaints = [line for line in server.log.read_text().splitlines() if "INFO" not in line]
    print(
        f"{len(visits)} requests, {sum(visit[4] for visit in visits)} turned away, {len(complaints)} log lines above "
        "INFO"
    )

    psutil.Process(server.process.pid).children()[0].kill()
    wrong = sum(hash(show(requests, server.url, path, query)) != answer for path, _, query, answer, _ in visits[::20])
    print(f"After a worker was killed, {wrong} of {len(visits[::20])} repeated answers differ")
    sys.exit(bool(wrong or complaints))
