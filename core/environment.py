"""Every environment variable. Each is read when it is needed, so that a program may set it after the import."""

import errno
import os
from contextlib import suppress
from functools import cache
from math import inf
from pathlib import Path

import platformdirs

from .errors import InputError, UnavailableError

_MEGABYTE = 2**20
_ON = ("on", "yes", "true", "1")
_OFF = ("off", "no", "false", "0")


def check() -> None:
    """Lets a mistyped setting stop a server as it starts, and not fail its requests."""
    for setting in (uploads_enabled, uploads_bytes, cache_bytes, memory_bytes, redis_url, max_cost, workers):
        setting()


def home() -> Path:
    return Path(os.environ.get("EPIHORIZON_HOME") or platformdirs.user_data_dir("epihorizon", appauthor=False))


def folder(name: str) -> Path:
    """A folder under EPIHORIZON_HOME that other users cannot read: it may hold pickles and private data."""
    path = home() / name
    try:
        path.mkdir(0o700, parents=True, exist_ok=True)
        if not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    except OSError as error:
        raise unwritable(error) from error
    return path


def unwritable(error: OSError) -> UnavailableError:
    return UnavailableError(
        f"EpiHorizon cannot write to its data folder ({error.strerror}). Set EPIHORIZON_HOME to a folder that it can."
    )


def mirror() -> str | None:
    """A folder or address that stands in for the publishers."""
    return os.environ.get("EPIHORIZON_MIRROR")


def uploads_enabled() -> bool:
    text = os.environ.get("EPIHORIZON_UPLOADS", "").strip() or "on"
    if text.lower() not in _ON + _OFF:
        raise InputError(f"EPIHORIZON_UPLOADS must be on or off, not “{text}”.")
    return text.lower() in _ON


def uploads_bytes() -> int:
    """The room for all uploads together."""
    return int(_number("EPIHORIZON_UPLOADS_MB", 2_000, may_be_zero=True) * _MEGABYTE)


def cache_bytes() -> int:
    return int(_number("EPIHORIZON_CACHE_MB", 500, may_be_zero=True) * _MEGABYTE)


def memory_bytes() -> int:
    """What a server's requests share, besides its workers' own needs. With two workers, the default fits in 2 GB."""
    return int(_number("EPIHORIZON_MEMORY_MB", 1_300) * _MEGABYTE)


def redis_url() -> str | None:
    url = os.environ.get("EPIHORIZON_REDIS_URL", "").strip()
    if not url:
        return None
    import redis  # a server's need alone

    try:
        redis.ConnectionPool.from_url(url).make_connection()  # which does not connect yet
    except (ValueError, TypeError, redis.RedisError):
        # Not quoted, because it may hold a password.
        raise InputError("EPIHORIZON_REDIS_URL must be a Redis address, such as redis://host:6379/0.") from None
    return url


def max_cost() -> float:
    """The estimated seconds of work that the server takes on for one request."""
    return _number("EPIHORIZON_MAX_COST", 120)


def base_path() -> str:
    """Where the app is mounted, with a slash at each end."""
    prefix = os.environ.get("EPIHORIZON_URL_PREFIX", "").strip("/")
    return f"/{prefix}/" if prefix else "/"


def hosts() -> list[str]:
    """The host names that the server answers to, besides the local ones."""
    return os.environ.get("EPIHORIZON_HOSTS", "").lower().replace(",", " ").split()


def frame_ancestors() -> str:
    """The sites that may show an embed."""
    return os.environ.get("EPIHORIZON_FRAME_ANCESTORS", "*")


def workers() -> int:
    """Two a core on a small server, so that requests seldom share a GIL."""
    text = os.environ.get("WEB_CONCURRENCY", "").strip() or "4"
    if not text.isdecimal() or not int(text):
        raise InputError(f"WEB_CONCURRENCY must be a whole number such as 4, not “{text}”.")
    return int(text)


@cache
def cores() -> int:
    """The cores that this process may use: in a container, its quota and not the host's."""
    import joblib  # takes 50 ms, which runs with no heavy work need not pay

    return int(joblib.cpu_count())


def _number(name: str, default: float, may_be_zero: bool = False) -> float:
    text = os.environ.get(name, "").strip() or default
    with suppress(ValueError):
        if 0 < float(text) < inf or (may_be_zero and float(text) == 0):
            return float(text)
    raise InputError(f"{name} must be a plain number such as {default}, not “{text}”.")
