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

import numpy as np
from cachetools import LRUCache, cached
from filelock import FileLock

from ... import environment
from ...arrays import Bools
from ...errors import UnavailableError
from ...open_files import once_closed
from ..dataset import Dataset
from . import failures
from .failures import CUT_SHORT, DownloadError
from .sources import SOURCES, Source

_REFRESH_AFTER = 24 * 3600
_MOST_LOST = 0.01  # of the reported values, where many places lose some
_MOST_WITHDRAWN = 0.1  # of the places. The hubs do withdraw and recode a few
_LAST_LINES = 5
_IF_WITHDRAWN = "if the publisher has withdrawn them, run “epihorizon fetch --again --accept-losses”"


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
    """Refuse what looks like a damaged transfer. A change to a few places is the publisher's."""
    fresh = _read(source, content)
    earlier = kept(source)
    if earlier is None or accept_losses:
        return
    had = earlier.table.notna().to_numpy()
    now = fresh.table.reindex_like(earlier.table).to_numpy()
    positive = earlier.table.to_numpy() > 0
    if (now[positive] == 0).mean() > 0.5:
        raise DownloadError(f"the file that arrived is damaged: most values of {source.name} have turned to zero")
    lost = had & np.isnan(now)
    if _is_cut_short(source, earlier, content, lost & ~np.isnan(now).all(axis=0)):
        raise DownloadError(CUT_SHORT)
    many_places = lost.any(axis=0).sum() > max(1, _MOST_WITHDRAWN * len(earlier.places))
    if many_places and lost.sum() > _MOST_LOST * had.sum():
        lacks = f"{lost.sum():,} of the kept copy’s values"
        raise DownloadError(f"the new file lacks {lacks} for {source.name}; {_IF_WITHDRAWN}")
    if fresh.table.index[-1] < earlier.table.index[-1]:
        raise DownloadError(f"the new file lacks the kept copy’s latest values for {source.name}; {_IF_WITHDRAWN}")


def _is_cut_short(source: Source, earlier: Dataset, content: bytes, lost: Bools) -> bool:
    """Whether the file lacks the kept copy's ending. `lost` marks the values gone from places that are still there."""
    if not source.file.endswith(".csv"):  # a Parquet file that is cut cannot be read at all
        return False
    lines = path_of(source).read_bytes().splitlines(keepends=True)
    if lines[-1].endswith(b"\n") and not content.endswith(b"\n"):
        return True
    if not lost.any():
        return False
    without_ending = _read(source, b"".join(lines[:-_LAST_LINES])).table.reindex_like(earlier.table)
    return bool((lost & without_ending.isna().to_numpy()).any())


def _read(source: Source, content: bytes) -> Dataset:
    if source.sha256 and sha256(content).hexdigest() != source.sha256:
        raise DownloadError("the file that arrived is damaged or has changed: its checksum differs")
    try:
        dataset = source.read(content)
    except DownloadError:
        raise
    except Exception as error:  # a broken file can raise nearly anything inside pandas and pyarrow
        raise DownloadError(f"the file that arrived is damaged or has changed: {source.name} cannot be read") from error
    if not (dataset.values > 0).any():
        raise DownloadError(f"the file that arrived is damaged: every value of {source.name} is zero")
    return dataset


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
