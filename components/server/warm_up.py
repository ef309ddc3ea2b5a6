"""What the first requests would otherwise wait for, in every worker: kernels, imports and the built-in data."""

import atexit
import gc
import logging
import os
import subprocess
import sys
import threading
import time
from contextlib import AbstractContextManager, nullcontext

import numpy as np
import pandas as pd

from ...core import environment, library
from ...core.data.published.sources import BUILTIN
from ...core.data.reader import frames
from ...core.entropy import copies, kernels, windows
from ...core.entropy.method import Method
from ...core.pool import serially
from ..catalog import ENTRIES
from .templating import templates

_USUAL_SECONDS = 4  # loading compiled kernels takes less
_SMALL_RUNS = {
    "compare": {},
    "length": {"starts": 10, "lengths": 20},
    "vaccine": {"year": 5},
    "forecast": {"shuffles": 1, "window": 26},
    "horizon": {},
    "markov": {"chains": 10},
    "sir": {"runs": 10, "weeks": 10},
    "network": {"runs": 3, "steps": 200, "nodes": 100},
    "rolling": {"shuffles": 2, "weighted": True},
}
_log = logging.getLogger("epihorizon")


def begin() -> None:
    """Wait for the engine to load. If it has to be compiled, that goes on behind the server."""
    _thread.start()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_before_forking)
    _thread.join(_USUAL_SECONDS)


def is_under_way() -> bool:
    return _thread.is_alive()


def finish() -> None:
    _thread.join()


def _before_forking() -> None:
    """The thread would not survive in gunicorn's workers, which share what it loads."""
    finish()
    gc.freeze()


def _warm_up() -> None:
    started = time.monotonic()
    with serially():  # no threads may exist when a server forks
        front_page = ENTRIES["rolling"].ask({})
        with _second_compiler():
            front_page.answer()
        _run_each_analysis()
    for name in BUILTIN:
        library.load(name)
    templates.get_template("results.html")
    _log.info("engine ready in %.1f s", time.monotonic() - started)


def _second_compiler() -> AbstractContextManager[object]:
    """numba compiles on one core. Another process can compile on a second, and pass its kernels on in the cache."""
    kernels.tie_keys(np.arange(1), np.arange(1))
    cache = kernels.tie_keys.stats  # type: ignore[attr-defined]
    if cache.cache_misses:
        _log.info("compiling the engine, which takes a minute on the first start; the front page comes first")
    if environment.cores() > 1 and cache.cache_misses and cache.cache_path:
        # What it fails to compile is compiled here, and any fault is then logged.
        process = subprocess.Popen([sys.executable, "-m", __name__], stderr=subprocess.DEVNULL)
        atexit.register(process.kill)
        return process
    return nullcontext()


def _run_each_analysis() -> None:
    # Two places, so that what only many places need is loaded too.
    noise = frames.to_dataset(pd.DataFrame(np.random.default_rng(0).normal(size=(700, 2)), columns=["One", "Other"]))
    for name, options in _SMALL_RUNS.items():
        analysis = ENTRIES[name].analysis
        analysis.ask([noise] if analysis.default_data else [], options).answer()


_thread = threading.Thread(target=_warm_up, name="warm up", daemon=True)

if __name__ == "__main__":
    # The front page's chance comes first, while the server compiles its entropy.
    chance = copies.of_complete(windows.whole(52), Method(), range(kernels.SIDE_BY_SIDE))
    _ = chance.mean, chance.band, chance.p_values(np.zeros(1))
    _run_each_analysis()
