"""What the first requests would otherwise wait for, in every worker: kernels, imports and the built-in data."""

import logging
import time

import numpy as np
import pandas as pd

from ...core import environment, library
from ...core.data.published.sources import BUILTIN
from ...core.data.reader import frames
from ...core.pool import serially
from ..catalog import ENTRIES
from .templating import templates

_SMALL_RUNS = {
    "rolling": {"shuffles": 2, "weighted": True},
    "compare": {},
    "length": {"starts": 10, "lengths": 20},
    "vaccine": {"year": 5},
    "forecast": {"shuffles": 1, "window": 26},
    "horizon": {},
    "markov": {"chains": 10},
    "sir": {"runs": 10, "weeks": 10},
    "network": {"runs": 3, "steps": 200, "nodes": 100},
}


def warm_up() -> None:
    log = logging.getLogger("epihorizon")
    started = time.monotonic()
    log.info("loading the engine; the first start compiles it, which takes about half a minute")
    # Two places, so that what only many places need is loaded too.
    noise = frames.to_dataset(pd.DataFrame(np.random.default_rng(0).normal(size=(700, 2)), columns=["One", "Other"]))
    with serially():  # no threads may exist when a server forks
        for name, options in _SMALL_RUNS.items():
            analysis = ENTRIES[name].analysis
            analysis.ask([noise] if analysis.default_data else [], options).answer()
    for name in BUILTIN:
        library.load(name)
    templates.get_template("results.html")
    environment.cores()
    log.info("engine ready in %.1f s", time.monotonic() - started)
