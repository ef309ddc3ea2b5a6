"""Fetching published data on first use. A file is replaced only by one that has been checked and read."""

import logging
import shutil
import time
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from .. import environment
from ..errors import UnavailableError
from .published import Source

_REFRESH_AFTER = 24 * 3600
_TIMEOUT = 4
# Waiting before another try keeps pages quick while the network is down.
_RETRY_MISSING, _RETRY_STALE = 20, 3600

_failures: dict[Path, tuple[float, str]] = {}


def path_of(source: Source) -> Path:
    if source.url:
        return environment.folder("downloads") / source.file
    return Path(str(files("epihorizon.core.data") / "builtin" / source.file))


def is_current(source: Source) -> bool:
    path, updated = path_of(source), source.url and not source.sha256
    return path.exists() and not (updated and time.time() - path.stat().st_mtime > _REFRESH_AFTER)


def obtain(source: Source) -> Path:
    """The file, downloaded if it is absent or a day old. The last good copy outlives a failed refresh."""
    path = path_of(source)
    retry_at, message = _failures.get(path, (0, ""))
    if not is_current(source) and time.time() >= retry_at:
        try:
            download(source)
        except UnavailableError as error:
            message = str(error)
            _failures[path] = time.time() + (_RETRY_STALE if path.exists() else _RETRY_MISSING), message
    if not path.exists():
        raise UnavailableError(message)
    return path


def download(source: Source, progress: bool = False) -> None:
    import pooch  # brings in requests, which few runs need

    pooch.get_logger().setLevel(logging.ERROR)
    mirror, path = environment.mirror(), path_of(source)
    origin = f"{mirror.rstrip('/')}/{source.file}" if mirror else source.url
    fetch = (
        pooch.HTTPDownloader(progressbar=progress, timeout=_TIMEOUT)
        if origin.startswith(("http://", "https://"))
        else lambda origin, target, _: shutil.copyfile(origin, target)
    )
    with TemporaryDirectory(dir=path.parent) as scratch:
        try:
            fresh = Path(pooch.retrieve(origin, source.sha256, source.file, scratch, downloader=fetch))
            source.read(fresh.read_bytes())
        except OSError as error:
            cause = "the mirror did not supply it" if mirror else "the download failed"
            raise _unavailable(source, cause) from error
        except (ValueError, KeyError) as error:
            raise _unavailable(source, "the file that arrived is damaged or has changed") from error
        fresh.replace(path)


def _unavailable(source: Source, cause: str) -> UnavailableError:
    return UnavailableError(
        f"{source.title} ({source.name}) is not available: {cause}. Check the connection and run “epihorizon fetch”, "
        f"or set EPIHORIZON_MIRROR to a folder or address that holds {source.file}. Measles and pertussis are built in."
    )
