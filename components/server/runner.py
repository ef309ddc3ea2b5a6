"""The one runner: cost limits, the cache, computing identical requests once, and progress."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache as remembered
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock

from ... import core
from ...core import environment
from ...core.analyses.definition import Question, Result
from ...core.data import uploads
from ...core.engine.pool import reporting
from ...core.errors import InputError, UnavailableError
from ...core.settings import Query
from ..catalog import Entry
from . import cache

_HEAVY = 2.0  # estimated seconds
_REPORT_EVERY = 0.3
# Heavy work runs one piece at a time in each process, and only a few may wait, so threads stay free for the rest.
_heavy_turn = threading.Lock()
_heavy_queue = threading.BoundedSemaphore(5)


def answer(entry: Entry, query: Query) -> Result[Any]:
    question = entry.ask(query)
    key = _key(question)
    computed = cache.get(key)
    if computed is None:
        cost = _admitted_cost(question)
        # The system frees a file lock when its worker dies. Keys share 4,096 files, which bounds their number.
        with heavy_turn() if cost > _HEAVY else nullcontext(), FileLock(environment.folder("locks") / key[-3:]):
            computed = cache.get(key)
            if computed is None:
                with reporting(_reporter(_progress_key(entry, query))):
                    computed = question.answer().computed
                if _still_stored(question):
                    cache.put(key, computed)
    return question.recall(computed)


def progress(entry: Entry, query: Query) -> float | None:
    """The share done, while a long answer is being computed."""
    share: float | None = cache.get(_progress_key(entry, query))
    return share


@contextmanager
def heavy_turn() -> Iterator[None]:
    if not _heavy_queue.acquire(blocking=False):
        raise UnavailableError("The server is busy with other long calculations. Try again in a moment.")
    try:
        with _heavy_turn:
            yield
    finally:
        _heavy_queue.release()


def _admitted_cost(question: Question[Any]) -> float:
    cost = question.analysis.cost(question)
    limit = environment.max_cost()
    if cost > limit:
        raise InputError(
            f"This is about {cost / limit:,.1f} times the work that the server takes on for one request. Narrow the d "
            "or τ range, or use fewer shuffles or places. The command line and Python have no such limit."
        )
    return cost


def _key(question: Question[Any]) -> str:
    options = question.settings.options()
    settings = {name: text for name, text in question.settings.query().items() if not options[name].view_only}
    identity = _engine_version(), question.analysis.name, [dataset.digest for dataset in question.datasets], settings
    return ":".join(
        [*(cache.mark(data.name) for data in question.datasets), sha256(repr(identity).encode()).hexdigest()]
    )


@remembered
def _engine_version() -> str:
    """Changes with the code, so an upgrade never serves an old answer."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(core.__file__).parent.rglob("*.py")))
    return f"{sha256(sources).hexdigest()} {np.__version__} {pd.__version__}"


def _still_stored(question: Question[Any]) -> bool:
    """An upload deleted while it was being analysed must leave nothing behind."""
    private = {dataset.name for dataset in question.datasets if dataset.private}
    return not private or private <= {upload.id for upload in uploads.every()}


def _progress_key(entry: Entry, query: Query) -> str:
    return "progress:" + sha256(repr((entry.analysis.name, sorted(query.items()))).encode()).hexdigest()


def _reporter(key: str) -> Callable[[float], None]:
    reported_at = time.monotonic()

    def report(share: float) -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at > _REPORT_EVERY:
            reported_at = time.monotonic()
            cache.put(key, share, 5)

    return report
