"""The one runner: limits on time and memory, the cache, computing a request once, and dropping abandoned work."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import cache as remembered
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock, Timeout

from ... import core
from ...core import environment
from ...core.analyses.definition import Question, Result
from ...core.data import uploads
from ...core.errors import InputError, UnavailableError
from ...core.pool import reporting
from ...core.settings import Query
from ..addresses import data_names
from ..catalog import Entry
from . import cache
from .memory import LARGE, Room

Watcher = Callable[[float], object]  # is told the share done, and stops the work by raising

_HEAVY = 2.0  # estimated seconds
_LOOK_EVERY = 0.05  # seconds
# Heavy work runs one piece at a time in each process, and only a few may wait, so threads stay free for the rest.
_heavy_turn = threading.Lock()
_heavy_queue = threading.BoundedSemaphore(5)


def _unwatched(share: float) -> None:
    pass


def answer(entry: Entry, query: Query, room: Room, output_bytes: int = 0) -> Result[Any]:
    """`output_bytes` is the memory needed to write the result out, if that is more than a page needs."""
    return _answer(_ask(entry, query, room, _unwatched), room, _unwatched, output_bytes)


def follow(entry: Entry, query: Query, room: Room) -> Iterator[float | Result[Any]]:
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

    def ask_and_answer() -> Result[Any]:
        question = _ask(entry, query, room, watch)
        return _answer(replace(question, show_unfinished=unfinished.append), room, watch)

    # Leaving waits for the work to stop, so that its room is not given up while in use.
    with ThreadPoolExecutor(1, "request") as thread:
        work = thread.submit(ask_and_answer)
        try:
            while wait([work], 2 * _LOOK_EVERY).not_done:
                yield unfinished.pop() if unfinished else done
            yield work.result()
        finally:
            abandoned.set()


def _ask(entry: Entry, query: Query, room: Room, watch: Watcher) -> Question[Any]:
    room.for_data(data_names(query), lambda: watch(0))
    return entry.ask(query)


def _answer(question: Question[Any], room: Room, watch: Watcher, output_bytes: int = 0) -> Result[Any]:
    cost = _admitted_cost(question)
    # The output is made once the work's own peak has passed, so the largest work leaves room for it.
    size = min(_admitted_memory(question) + output_bytes, LARGE.size)
    key = _key(question)
    is_heavy = cost > _HEAVY and not cache.has(key)
    with heavy_turn(watch) if is_heavy else nullcontext():
        room.for_work(size, lambda: watch(0))
        computed = cache.get(key)
        if computed is None:
            computed = _computed_once(question, key, watch)
    return question.recall(computed)


def _computed_once(question: Question[Any], key: str, watch: Watcher) -> Any:
    with alone_with(key[-3:], watch):  # keys share 4,096 lock files, which bounds their number
        computed = cache.get(key)
        if computed is None:
            with reporting(watch):
                computed = question.answer().computed
            if _still_stored(question):
                cache.put(key, computed)
        return computed


@contextmanager
def heavy_turn(watch: Watcher = _unwatched) -> Iterator[None]:
    if not _heavy_queue.acquire(blocking=False):
        raise UnavailableError("The server is busy with other long calculations. Try again in a moment.")
    try:
        while not _heavy_turn.acquire(timeout=_LOOK_EVERY):
            watch(0)
        try:
            yield
        finally:
            _heavy_turn.release()
    finally:
        _heavy_queue.release()


@contextmanager
def alone_with(name: str, watch: Watcher) -> Iterator[None]:
    """One at a time in all workers. The system frees a file lock when its worker dies."""
    lock = FileLock(environment.folder("locks") / name)
    while not lock.is_locked:
        watch(0)
        with suppress(Timeout):
            lock.acquire(_LOOK_EVERY, _LOOK_EVERY / 5)
    try:
        yield
    finally:
        lock.release()


def _admitted_cost(question: Question[Any]) -> float:
    cost = question.analysis.cost(question)
    limit = environment.max_cost()
    if cost > limit:
        raise InputError(
            f"This is about {cost / limit:,.1f} times the work that the server takes on for one request. Narrow the d "
            "or τ range, or use fewer shuffles or places. The command line and Python have no such limit."
        )
    return cost


def _admitted_memory(question: Question[Any]) -> float:
    tables = sum(dataset.values.nbytes for dataset in question.datasets if dataset.private)
    size = tables + question.analysis.memory(question)
    LARGE.check(size)
    return size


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
