"""The memory that a server's workers share out. A request takes its estimate before it needs it, or waits.

A pool is a row of file locks, one for every 16 MB, because the system frees those when a worker dies.
"""

import gc
import socket
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from math import ceil

import pyarrow as pa
from filelock import FileLock, Timeout
from flask import Response, g

from ...core import environment
from ...core.data import uploads
from ...core.errors import InputError, UnavailableError

_MEGABYTE = 2**20
LITTLE = 8 * _MEGABYTE  # every thread may take this much unasked
_SLOT = 16 * _MEGABYTE
_LARGEST_SMALL = 48 * _MEGABYTE
_BYTES_TO_OPEN_A_VALUE = 24  # with the copies that summing makes
_LOOK_EVERY = 0.02  # seconds
_PATIENCE = 60  # seconds


class Pool:
    def __init__(self, name: str, share: float, most_waiting: int, advice: str) -> None:
        self.name = name
        self._share = share
        self.queue = threading.BoundedSemaphore(most_waiting)  # in each worker, which keeps threads for the rest
        self._advice = advice

    @property
    def slots(self) -> int:
        return int(self._share * environment.memory_bytes() / _SLOT)

    @property
    def size(self) -> int:
        return self.slots * _SLOT

    def check(self, size: float) -> None:
        if size > max(self.size, LITTLE):
            raise InputError(
                f"This needs about {size / _MEGABYTE:,.0f} MB of memory, and the server gives it at most "
                f"{self.size // _MEGABYTE:,} MB. {self._advice} The command line and Python have no such limit."
            )


# Arriving files and uploads' tables, before it is known what the work on them takes. No request waits for this while
# it holds another pool or a turn.
OPENING = Pool("opening", 0.19, 4, "Choose fewer or smaller data sets.")
# Apart, so that ordinary pages never wait for large work, and are not turned away.
SMALL = Pool("small", 0.1, 100, "")
LARGE = Pool("large", 0.71, 4, "Use fewer places, years, shuffles or runs.")


class Share:
    """What one request holds of a pool."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._held: dict[int, FileLock] = {}

    def grow_to(self, size: float, while_waiting: Callable[[], object] = lambda: None) -> None:
        """Only one request at a time may grow a share that it already holds: two could wait for each other."""
        self._pool.check(size)
        slots = ceil(size / _SLOT)
        if size <= LITTLE or self._take(slots):
            return
        if not self._pool.queue.acquire(blocking=False):
            raise _busy()
        try:
            deadline = time.monotonic() + _PATIENCE
            while not self._take(slots):
                if time.monotonic() > deadline:
                    raise _busy()
                while_waiting()
                time.sleep(_LOOK_EVERY)
        finally:
            self._pool.queue.release()

    def release(self) -> None:
        if len(self._held) * _SLOT > _LARGEST_SMALL:
            _return_to_the_system()
        while self._held:
            self._held.popitem()[1].release()

    def _take(self, slots: int) -> bool:
        """All that are missing, or none."""
        # Replicas share the folder, but each container has memory of its own.
        prefix = environment.folder("locks") / f"{socket.gethostname()}-{self._pool.name}"
        missing = slots - len(self._held)
        untried = [number for number in range(self._pool.slots) if number not in self._held]
        taken: dict[int, FileLock] = {}
        while len(taken) < missing <= len(taken) + len(untried):
            number = untried.pop()
            lock = FileLock(f"{prefix}-{number}", thread_local=False)
            with suppress(Timeout):
                lock.acquire(blocking=False)
                taken[number] = lock
        if len(taken) < missing:
            for lock in taken.values():
                lock.release()
            return False
        self._held |= taken
        return True


class Room:
    """One request's memory, from opening its data until its response has been sent."""

    def __init__(self) -> None:
        self._opening = Share(OPENING)
        self._small = Share(SMALL)
        self._large = Share(LARGE)

    def for_data(self, names: Sequence[str], while_waiting: Callable[[], object] = lambda: None) -> None:
        """Published data stay in every worker, so only uploads count."""
        self._opening.grow_to(_BYTES_TO_OPEN_A_VALUE * sum(map(_values_in, names)), while_waiting)

    def for_work(self, size: float, while_waiting: Callable[[], object]) -> None:
        """`size` includes the data."""
        share = self._small if size <= min(_LARGEST_SMALL, SMALL.size) else self._large
        share.grow_to(size, while_waiting)
        self._opening.release()

    def close(self) -> None:
        for share in (self._opening, self._small, self._large):
            share.release()


def this_room() -> Room:
    room: Room = g.setdefault("room", Room())
    return room


def free_once_sent(response: Response) -> Response:
    response.call_on_close(this_room().close)
    return response


def _values_in(name: str) -> int:
    with suppress(InputError):  # loading it will say what is wrong
        if uploads.ID.fullmatch(name):
            return uploads.find(name).size
    return 0


def _return_to_the_system() -> None:
    """Freed memory otherwise stays with this worker, though the next to need it may be another."""
    gc.collect()
    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()  # malloc's, and so NumPy's too


def _busy() -> UnavailableError:
    return UnavailableError("The server’s memory is taken up by other large requests. Try again in a moment.")
