"""When published files are downloaded, and who waits for them.

A command or a Python call waits, so it gets fresh data. A server answers from the old copy meanwhile.
"""

import logging
import threading
import time
from collections.abc import Iterable, Sequence

from . import downloads, failures
from .failures import DownloadError
from .sources import Source

# A pause before another try keeps everything quick while the network is down.
_PAUSE_WITHOUT_COPY = 20
_PAUSE_WITH_COPY = 3600
_REQUEST_WAITS_SECONDS = 20
_STARTED = time.time()

_log = logging.getLogger("epihorizon")
_serving = threading.Event()
_waiting_requests = threading.BoundedSemaphore(5)  # so that a slow source leaves a worker threads for the rest
_starting = threading.Lock()
_threads: dict[str, threading.Thread] = {}


def in_background() -> None:
    """From now on this process waits only for files that it has no copy of, and not for long."""
    _serving.set()


def update(sources: Iterable[Source]) -> None:
    """Download, side by side, those files that are absent, damaged or a day old."""
    running = {source: _start(source) for source in sources if _is_due(source)}
    if _serving.is_set():
        _wait_briefly([thread for source, thread in running.items() if downloads.kept(source) is None])
    else:
        for thread in running.values():
            thread.join()


def is_under_way(source: Source) -> bool:
    """Whether a server is answering from an old copy while it downloads the next."""
    return _serving.is_set() and _is_due(source)


def _is_due(source: Source) -> bool:
    if not source.url or downloads.is_current(source):
        return False
    failure = failures.last(source.file)
    if failure is None or failure.at < _STARTED:  # every run tries for itself
        return True
    pause = _PAUSE_WITH_COPY if downloads.kept(source) else _PAUSE_WITHOUT_COPY
    return time.time() - failure.at > pause


def _start(source: Source) -> threading.Thread:
    with _starting:
        thread = _threads.get(source.file)
        if thread is None or not thread.is_alive():
            # A daemon, so that a stalled source never delays stopping.
            thread = threading.Thread(target=_download, args=[source], name=f"download {source.file}", daemon=True)
            _threads[source.file] = thread
            thread.start()
        return thread


def _download(source: Source) -> None:
    try:
        downloads.download(source, still_wanted=lambda: _is_due(source))
    except DownloadError as error:
        outcome = "The last good copy stays in use." if downloads.kept(source) else ""
        _log.warning(f"{source.file} could not be downloaded: {error}. {outcome}".strip())


def _wait_briefly(threads: Sequence[threading.Thread]) -> None:
    if threads and _waiting_requests.acquire(blocking=False):
        try:
            deadline = time.monotonic() + _REQUEST_WAITS_SECONDS
            for thread in threads:
                thread.join(deadline - time.monotonic())
        finally:
            _waiting_requests.release()
