"""One lane for large work, which all workers share. Ordinary requests pass beside it, and never wait for it.

It is a file lock, because the system frees that when a worker dies.
"""

import gc
import socket
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress

import pyarrow as pa
from filelock import FileLock, Timeout
from flask import Response, g

from ...core import environment
from ...core.data import uploads
from ...core.errors import InputError, UnavailableError
from ...core.size import BYTES_A_VALUE, Size

Watcher = Callable[[float], object]  # is told the share done, and stops the work by raising

# Shares of the memory. What the largest request leaves is for the ordinary ones.
_LARGEST = 0.7
_ORDINARY = 0.045
ordinary_work = threading.BoundedSemaphore(3)  # in each worker

_ORDINARY_SECONDS = 3
_PATIENCE = 300  # seconds
_LOOK_EVERY = 0.02  # seconds
_queue = threading.BoundedSemaphore(5)  # in each worker, which keeps its other threads for ordinary requests
_NO_LIMIT = "The command line and Python have no such limit."


def unwatched(share: float) -> None:
    pass


def most_values() -> float:
    return _LARGEST * environment.memory_bytes() / BYTES_A_VALUE


def ordinary_values() -> float:
    return _ORDINARY * environment.memory_bytes() / BYTES_A_VALUE


def check(size: Size) -> None:
    if size.seconds > environment.max_cost():
        raise InputError(
            f"This is about {size.seconds / environment.max_cost():,.1f} times the work that the server takes on for "
            f"one request. Narrow the d or τ range, or use fewer shuffles or places. {_NO_LIMIT}"
        )
    if size.held > most_values():
        raise too_large("This", "Use fewer data sets, places, years, shuffles or runs.")


def too_large(what: str, advice: str) -> InputError:
    megabytes = most_values() * BYTES_A_VALUE / 2**20
    return InputError(
        f"{what} would take more than the {megabytes:,.0f} MB of memory that the server gives one request. "
        f"{advice} {_NO_LIMIT}"
    )


class Ticket:
    """One request's way through the server. Once in the lane, it stays there until its response has been sent."""

    def __init__(self) -> None:
        self.is_in_lane = False
        self._held = ExitStack()
        self.close = self._held.close

    def admit(self, size: Size, watch: Watcher = unwatched) -> None:
        """Refuse what is too large, and wait for the lane with what is not ordinary."""
        check(size)
        if size.held > ordinary_values() or size.seconds > _ORDINARY_SECONDS:
            self.enter_lane(watch)

    def admit_data(self, names: Sequence[str], watch: Watcher = unwatched) -> None:
        """Before they are opened. Published data stay in every worker, and a bare table takes half a value's memory."""
        self.admit(Size(sum(map(_values_in, names)) / 2), watch)

    def enter_lane(self, watch: Watcher) -> None:
        if not self.is_in_lane:
            self.queue_for("lane", watch)
            self._held.callback(_return_to_the_system)
            self.is_in_lane = True

    def queue_for(self, name: str, watch: Watcher) -> None:
        if not _queue.acquire(blocking=False):
            raise _busy()
        try:
            # Replicas share the folder, but each container has memory of its own.
            self._held.callback(locked(f"{socket.gethostname()}-{name}", watch).release)
        finally:
            _queue.release()


def locked(name: str, watch: Watcher) -> FileLock:
    """Wait for a lock that all workers share. Any thread may release it."""
    lock = FileLock(environment.folder("locks") / name, thread_local=False)
    deadline = time.monotonic() + _PATIENCE
    while time.monotonic() < deadline:
        watch(0)
        with suppress(Timeout):
            lock.acquire(_LOOK_EVERY, _LOOK_EVERY / 2)
            return lock
    raise _busy()


def this_ticket() -> Ticket:
    ticket: Ticket = g.setdefault("ticket", Ticket())
    return ticket


def leave_once_sent(response: Response) -> Response:
    response.call_on_close(this_ticket().close)
    return response


def _values_in(name: str) -> int:
    with suppress(InputError):  # loading it will say what is wrong
        if uploads.ID.match(name):
            return uploads.find(name).size(name)
    return 0


def _return_to_the_system() -> None:
    """Freed memory otherwise stays with this worker, though the next to need it may be another."""
    gc.collect()
    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()  # malloc's, and so NumPy's too


def _busy() -> UnavailableError:
    return UnavailableError("The server is busy with other large requests. Try again in a moment.")
