"""The one runner: limits on time and memory, the cache, computing a request once, and dropping abandoned work."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import replace
from functools import cache as remembered
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ... import core
from ...core.analyses.definition import Question, Result
from ...core.data import uploads
from ...core.pool import reporting
from ...core.settings import Query
from ...core.size import Size
from ..addresses import data_names
from ..catalog import Entry
from . import cache, lane
from .lane import Ticket, Watcher

_TELL_EVERY = 0.1  # seconds


def answer(
    entry: Entry,
    query: Query,
    ticket: Ticket,
    watch: Watcher = lane.unwatched,
    show_unfinished: Callable[[Result[Any]], object] = lambda result: None,
) -> Result[Any]:
    ticket.admit_data(data_names(query), watch)
    question = replace(entry.ask(query), show_unfinished=show_unfinished)
    size = question.analysis.size(question)
    lane.check(size)
    key = _key(question)
    ticket.admit(Size(size.held), watch)  # a cached result takes memory, but no work
    computed = cache.get(key)
    if computed is None:
        ticket.admit(size, watch)
        computed = _computed_once(question, key, ticket, watch)
    return question.recall(computed)


def follow(entry: Entry, query: Query, ticket: Ticket) -> Iterator[float | Result[Any]]:
    """The share done and any unfinished results, while another thread works, and then the answer.

    A server closes this when it finds that the browser has gone. That drops the work, queued or running.
    """
    unfinished: deque[Result[Any]] = deque(maxlen=1)
    abandoned = threading.Event()
    done = 0.0

    def watch(share: float) -> None:
        nonlocal done
        done = float(share)
        if abandoned.is_set():
            raise CancelledError

    # Leaving waits for the work to stop, so that the lane is not given up while in use.
    with ThreadPoolExecutor(1, "request") as thread:
        work = thread.submit(answer, entry, query, ticket, watch, unfinished.append)
        try:
            while wait([work], _TELL_EVERY).not_done:
                yield unfinished.pop() if unfinished else done
            yield work.result()
        finally:
            abandoned.set()


def _computed_once(question: Question[Any], key: str, ticket: Ticket, watch: Watcher) -> Any:
    with ExitStack() as turn:
        if not ticket.is_in_lane:  # which already takes one at a time
            turn.callback(lane.locked(key[-3:], watch).release)  # keys share 4,096 files, which bounds their number
            turn.enter_context(lane.ordinary_work)
        computed = cache.get(key)
        if computed is None:
            with reporting(watch):
                computed = question.answer().computed
            if _still_stored(question):
                cache.put(key, computed)
        return computed


def _key(question: Question[Any]) -> str:
    options = question.settings.options()
    settings = {name: text for name, text in question.settings.query().items() if not options[name].view_only}
    identity = _engine_version(), question.analysis.name, [dataset.digest for dataset in question.datasets], settings
    return ":".join(
        [
            *(cache.mark(uploads.id_in(data.name)) for data in question.datasets),
            sha256(repr(identity).encode()).hexdigest(),
        ]
    )


@remembered
def _engine_version() -> str:
    """Changes with the code, so an upgrade never serves an old answer."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(core.__file__).parent.rglob("*.py")))
    return f"{sha256(sources).hexdigest()} {np.__version__} {pd.__version__}"


def _still_stored(question: Question[Any]) -> bool:
    """An upload deleted while it was being analysed must leave nothing behind."""
    private = {uploads.id_in(dataset.name) for dataset in question.datasets if dataset.private}
    return not private or private <= {upload.id for upload in uploads.every()}
