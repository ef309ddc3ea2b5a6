"""Every feature through every interface, cold and cached, on short, typical and large data.

Usage: python benchmarks/interfaces.py [ANALYSIS ...]
"""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import date, timedelta
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import psutil
import requests
from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browsing import ready
from samples import long_csv, season
from servers import running_app

import epihorizon as eh
from epihorizon.components.catalog import ENTRIES
from epihorizon.core.data.published.sources import STUDY

MADE_UP = {"short": (420, 3), "long": (36_000, 1), "510 places": (3_913, 510), "counties": (520, 3_200)}
ACROSS_PLACES = ("short", "measles", "510 places", "counties")
THROUGH_TIME = ("short", "measles", "long")
FEATURES = [
    *(("rolling", options, THROUGH_TIME) for options in ({}, {"weighted": "yes"}, {"expanding": "yes"})),
    ("rolling", {"d": "2-7", "tau": "1-26"}, THROUGH_TIME),
    *((name, {}, ACROSS_PLACES) for name in ("length", "vaccine", "compare", "horizon", "forecast", "markov")),
    ("outlook", {}, ACROSS_PLACES),
    ("briefing", {}, ACROSS_PLACES),
    ("length", {"weighted": "yes"}, ["measles"]),
    ("sir", {"runs": 20_000}, [""]),
    *((name, {}, [""]) for name in ("scenario", "network")),
]
if os.environ.get("EPIHORIZON_MIRROR"):
    FEATURES += [(name, {}, ["nine diseases"]) for name in ("length", "diseases", "study")]
    FEATURES.append(("briefing", {"location": "Ohio"}, ["six signals"]))
seeds = itertools.count(1)


def ms(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return f"{1e3 * (time.perf_counter() - start):,.0f}"


def uncached(name):
    """A setting that no earlier call had. A later end than the data's changes nothing."""
    has_seed = "seed" in ENTRIES[name].analysis.settings.options()
    return {"seed": next(seeds)} if has_seed else {"end": str(date(2100, 1, 1) + timedelta(next(seeds)))}


def command(*arguments):
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def made_up(weeks, places):
    draws = np.random.default_rng(weeks)
    counts = draws.poisson(draws.lognormal(2, 1, places) * (1.2 + season(weeks)))
    dates = pd.date_range(end="2199-12-29" if weeks > 9_000 else "2026-12-27", periods=weeks, freq="7D", unit="s")
    return pd.DataFrame(counts, dates, [f"County {number}" for number in range(places)]), dates[weeks // 2].year


def visit(page, address):
    # Awaited in the page, because Playwright's own waits grow to half a second.
    page.evaluate("address => (go(address, true), whenSettled())", address)
    assert not page.locator(".problem").count(), page.inner_text(".problem")


def fetch(url):
    requests.get(url).raise_for_status()


with ExitStack() as stack:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    os.environ["EPIHORIZON_HOME"] = str(folder / "home")
    command("-c", "import epihorizon.app as app; app.warm_up.finish()")  # compiles, if that is still to do
    print(f"import epihorizon: {ms(command, '-c', 'import epihorizon')} ms")
    print(f"epihorizon --help: {ms(command, '-m', 'epihorizon', '--help')} ms")
    started = time.perf_counter()
    server = stack.enter_context(running_app(folder))
    print(f"Server start: {time.perf_counter() - started:.1f} s")
    page = None
    if chromium := shutil.which("chromium"):
        browser = stack.enter_context(sync_playwright()).chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(120_000)
        first = ms(lambda: (page.goto(server.url), ready(page)))
        sent = page.evaluate("performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0)")
        print(f"First load: {first} ms, {sent / 2**20:.2f} MB")

    print("\n| Reading a CSV | MB | Python | HTTP | Command |\n|---|--:|--:|--:|--:|")
    data = {
        "measles": (["measles"], None),
        "nine diseases": (list(STUDY), None),
        "six signals": ([], None),
        "": ([], None),
    }
    for size, shape in MADE_UP.items():
        frame, year = made_up(*shape)
        (file := folder / "export.csv").write_bytes(long_csv(frame))
        start = time.perf_counter()
        data[size] = (
            [requests.post(f"{server.url}uploads", file.read_bytes(), headers={"X-EpiHorizon": "1"}).json()["id"]],
            year,
        )
        sent = f"{1e3 * (time.perf_counter() - start):,.0f}"
        row = [
            f"{size}: {shape[1]:,} × {shape[0]:,} weeks",
            f"{file.stat().st_size / 2**20:.1f}",
            ms(eh.read, file),
            sent,
        ]
        print("|", " | ".join([*row, ms(command, "-m", "epihorizon", "read", file)]), "|", flush=True)

    print("\n| Analysis | Data | Python | HTTP | cached | Page | cached | Command |\n|---|---|--:|--:|--:|--:|--:|--:|")
    for name, options, sizes in FEATURES:
        if sys.argv[1:] and name not in sys.argv:
            continue
        for size in sizes:
            names, year = data[size]
            given = options | ({"year": year} if name == "vaccine" and year else {})
            if size == sizes[0]:  # loads kernels, libraries and data, which happens once in a process
                eh.analyse(name, names or None, **given)
                fetch(f"{server.url}api/{name}.csv?{urlencode(given | {'data': names}, doseq=True)}")
            row = [" ".join([name, *(f"{key}={value}" for key, value in options.items())]), size]
            row.append(ms(eh.analyse, name, names or None, **given, **uncached(name)))
            for through, address in [
                (fetch, f"{server.url}api/{name}.csv"),
                (lambda address: visit(page, address), ENTRIES[name].path),
            ]:
                address += "?" + urlencode(given | {"data": names} | uncached(name), doseq=True)
                row += [ms(through, address) if page or through is fetch else "–" for _ in range(2)]
            flags = [f"--{key}" if value == "yes" else f"--{key}={value}" for key, value in given.items()]
            row.append(ms(command, "-m", "epihorizon", name, *flags, *(f"--data={name}" for name in names)))
            print("|", " | ".join(row), "|", flush=True)
    status = Path(f"/proc/{server.process.pid}/status")
    peak = (
        int(status.read_text().split("VmHWM:")[1].split()[0]) >> 10
        if status.exists()
        else psutil.Process(server.process.pid).memory_info().rss >> 20
    )
    print(f"\nThe server's peak memory: {peak:,} MB")
