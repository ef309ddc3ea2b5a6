"""Does a server with two workers stay within 2 GB? Thirty clients send it the largest requests of every kind,
and the largest that pass beside the lane.

Memory is that of all its processes, with shared pages counted once, and is looked at twenty times a second.
"""

import os
import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import numpy as np
import pandas as pd
import requests

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from samples import seasonal_counts
from servers import memory_of, running_app

from epihorizon.core.data import uploads
from epihorizon.core.data.reader import frames

CLIENTS = 30
SECONDS = 60
LIMIT_MB = 2_048
UPLOADS = {"counties": (2_600, 3_200), "widest": (2_000, 5_000), "districts": (2_600, 600), "long": (10_000, 4)}
REQUESTS = [
    "api/vaccine.json?data={counties}&year=2015&shuffles=19&table=pairs",
    "api/vaccine.csv?data={counties}&year=2015&shuffles=19&table=pairs",
    "report/vaccine?data={districts}&year=2015&shuffles=19",
    "api/rolling.json?data={districts}&shuffles=19&{places}",
    "report/rolling?data={districts}&shuffles=19&{places}",
    "results/rolling?data={widest}&combine=yes&{places}",
    "results/rolling?data={long}&walk=yes&references=yes&seed={seed}",
    "results/rolling?shuffles=9999&expanding=yes&tau=1&seed={seed}",
    "results/rolling?data={long}&shuffles=9999&expanding=yes&tau=1",
    "results/length?data={widest}&seed={seed}",
    "results/compare?data={widest}&shuffles=19&seed={seed}",
    "results/forecast?data={districts}&window=1000&shuffles=1",
    "results/simulate?runs=50000&weeks=260&seed={seed}",
    "results/vaccine?seed={seed}",
    "results/length?seed={seed}",
    "results/briefing",
    "report/rolling?shuffles=1299&expanding=yes&seed={seed}",
    "results/compare/diseases?seed={seed}",
    "switch/rolling?data={counties}",
    "uploads/preview",
]


def counts(weeks, places):
    return seasonal_counts(weeks, [f"P{number}" for number in range(places)])


def large_file():
    """Three million rows of a long table."""
    table = counts(1_000, 3_000)
    columns = {
        "date": table.index.repeat(3_000),
        "place": np.tile(table.columns, 1_000),
        "cases": table.to_numpy().ravel(),
    }
    return pd.DataFrame(columns).to_csv(index=False, float_format="%g").encode()


def outcome_of(url, content):
    sent = {"method": "POST", "data": content} if url.endswith("preview") else {"method": "GET"}
    with requests.request(url=url, headers={"X-EpiHorizon": "1"}, stream=True, timeout=600, **sent) as response:
        ending = b""
        for piece in response.iter_content(2**20):
            ending = (ending + piece)[-2_000:]
    if response.status_code == 500 or b"fault of its own" in ending:
        return "faults"
    if b"Try again in a moment" in ending:
        return "told to try again"
    return "refused" if response.status_code == 400 or b"No result yet" in ending else "answered"


def client(number, server, names, content, deadline):
    draws = random.Random(number)
    outcomes = []
    while time.monotonic() < deadline:
        request = draws.choice(REQUESTS)
        outcome = outcome_of(server.url + request.format(seed=draws.randrange(1_000), **names), content)
        outcomes.append(outcome)
        if outcome != "answered":
            time.sleep(1)
    return outcomes


def peak_until_done(server, futures):
    peak = 0
    while wait(futures, 0.05).not_done:
        peak = max(peak, memory_of(server))
    return peak >> 20


def main(folder):
    os.environ["EPIHORIZON_HOME"] = str(folder / "home")
    names = {
        name: uploads.save(frames.to_dataset(counts(*shape)), name, {}, "someone").id for name, shape in UPLOADS.items()
    }
    names["places"] = "&".join(f"location=P{number}" for number in range(500))
    content = large_file()
    with (
        running_app(folder, True, WEB_CONCURRENCY="2") as server,
        ThreadPoolExecutor(CLIENTS) as pool,
    ):
        print("One at a time:")
        for request in REQUESTS:
            alone = pool.submit(outcome_of, server.url + request.format(seed=0, **names), content)
            print(f"  {peak_until_done(server, [alone]):5} MB  {alone.result():8}  {request}", flush=True)
        deadline = time.monotonic() + SECONDS
        clients = [pool.submit(client, number, server, names, content, deadline) for number in range(CLIENTS)]
        peak = peak_until_done(server, clients)
        outcomes = Counter(outcome for one in clients for outcome in one.result())
        print(f"All at once: at most {peak} MB (limit: {LIMIT_MB}), and {memory_of(server) >> 20} MB afterwards")
    print(", ".join(f"{number} {outcome}" for outcome, number in outcomes.items()))
    return peak > LIMIT_MB or "faults" in outcomes


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
