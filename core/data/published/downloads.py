"""The kept copies of published files. A copy is replaced only by one that reads, and has not lost data."""

import errno
import os
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

from cachetools import LRUCache, cached
from filelock import FileLock

from ... import environment
from ...errors import UnavailableError
from ...open_files import once_closed
from ..dataset import Dataset
from . import failures
from .failures import DownloadError
from .sources import SOURCES, Source

_REFRESH_AFTER = 24 * 3600
_MOST_LOST = 0.01  # of the reported values; the hubs revise values, but do not withdraw them


def path_of(source: Source) -> Path:
    if source.url:
        return environment.home() / "downloads" / source.file
    return Path(str(files("epihorizon.core.data.published") / "builtin" / source.file))


def kept(source: Source) -> Dataset | None:
    """The data set in the kept copy, unless that is absent or damaged."""
    path = path_of(source)
    try:
        status = path.stat()
        return _kept(source, path, (status.st_mtime_ns, status.st_ino, status.st_size))
    except OSError:
        return None


def downloaded_at(source: Source) -> float:
    return path_of(source).stat().st_mtime


def is_current(source: Source) -> bool:
    if kept(source) is None:
        return False
    never_changes = bool(source.sha256) or not source.url
    return never_changes or time.time() - downloaded_at(source) < _REFRESH_AFTER


def sharing_file(source: Source) -> list[Source]:
    """Every data set in this source's file."""
    return [other for other in SOURCES.values() if other.file == source.file]


def download(source: Source, still_wanted: Callable[[], bool] = lambda: True, accept_losses: bool = False) -> None:
    """Fetch the file, or note why that failed and raise DownloadError.

    One process at a time fetches a file. `still_wanted` is asked once this one has its turn.
    """
    with ExitStack() as turn:  # held until a failure is noted, so that the next in line sees it
        try:
            turn.enter_context(FileLock(environment.folder("locks") / f"{source.file}.lock"))
            if still_wanted():
                _renew(source, accept_losses)
                failures.clear(source.file)
        except (DownloadError, OSError, UnavailableError) as error:
            cause = _cause(error)
            failures.record(source.file, cause)
            raise DownloadError(cause) from error


def _cause(error: Exception) -> str:
    fault = error.__cause__ if isinstance(error, UnavailableError) else error
    if not isinstance(fault, OSError):
        return str(error)
    if fault.errno in (errno.ENOSPC, errno.EDQUOT):
        return "the disk is full"
    return f"it could not be saved in EPIHORIZON_HOME ({fault.strerror})"


def _renew(source: Source, accept_losses: bool) -> None:
    from . import transfer  # brings in requests, which few runs need

    mirror = environment.mirror()
    content = transfer.content_of(f"{mirror.rstrip('/')}/{source.file}" if mirror else source.url)
    held = sharing_file(source)
    faults = []
    for one in held:
        try:
            _check(one, content, accept_losses)
        except DownloadError as fault:
            faults.append(fault)
    # With no copy to lose, a file is worth keeping for those of its data sets that do read.
    better_than_nothing = len(faults) < len(held) and not any(kept(one) for one in held)
    if not faults or better_than_nothing:
        _store(source, content)
    if faults:
        raise faults[0]


def _check(source: Source, content: bytes, accept_losses: bool) -> None:
    fresh = _read(source, content)
    earlier = kept(source)
    if earlier is None or accept_losses:
        return
    reported = earlier.table.notna()
    lost = (reported & fresh.table.reindex_like(earlier.table).isna()).to_numpy().sum()
    if lost > _MOST_LOST * reported.to_numpy().sum():
        raise DownloadError(f"the new file lacks {lost:,} of the kept copy’s values for {source.name}")
    if fresh.table.index[-1] < earlier.table.index[-1]:
        raise DownloadError(f"the new file lacks the kept copy’s latest values for {source.name}")


def _read(source: Source, content: bytes) -> Dataset:
    if source.sha256 and sha256(content).hexdigest() != source.sha256:
        raise DownloadError("the file that arrived is damaged or has changed: its checksum differs")
    try:
        return source.read(content)
    except Exception as error:  # a broken file can raise nearly anything inside pandas and pyarrow
        raise DownloadError(f"the file that arrived is damaged or has changed: {source.name} cannot be read") from error


# With the condition, threads that want the same file wait for one reading: each would take tens of megabytes.
@cached(LRUCache(len(SOURCES) + 4), condition=threading.Condition())
def _kept(source: Source, path: Path, version: tuple[int, ...]) -> Dataset | None:
    with suppress(DownloadError):
        return _read(source, path.read_bytes())
    return None


def _store(source: Source, content: bytes) -> None:
    draft = environment.folder("downloads") / f"{source.file}.part"
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        once_closed(lambda: draft.replace(path_of(source)))
    finally:
        draft.unlink(missing_ok=True)
