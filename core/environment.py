"""Every environment variable. Each is read when it is needed, so that a program may set it after the import."""

import os
from functools import cache
from pathlib import Path

import platformdirs

from .errors import UnavailableError

_MEGABYTE = 2**20


def home() -> Path:
    return Path(os.environ.get("EPIHORIZON_HOME") or platformdirs.user_data_dir("epihorizon", appauthor=False))


def folder(name: str) -> Path:
    """A folder under EPIHORIZON_HOME that other users cannot read: it may hold pickles and private data."""
    path = home() / name
    try:
        path.mkdir(0o700, parents=True, exist_ok=True)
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
    return os.environ.get("EPIHORIZON_UPLOADS", "on").lower() not in ("off", "no", "false", "0")


def uploads_bytes() -> int:
    """The room for all uploads together."""
    return int(os.environ.get("EPIHORIZON_UPLOADS_MB", 2_000)) * _MEGABYTE


def cache_bytes() -> int:
    return int(os.environ.get("EPIHORIZON_CACHE_MB", 500)) * _MEGABYTE


def memory_bytes() -> int:
    """What a server's requests share, besides its workers' own needs. With two workers, the default fits in 2 GB."""
    return int(os.environ.get("EPIHORIZON_MEMORY_MB", 1_300)) * _MEGABYTE


def redis_url() -> str | None:
    return os.environ.get("EPIHORIZON_REDIS_URL")


def max_cost() -> float:
    """The estimated seconds of work that the server takes on for one request."""
    return float(os.environ.get("EPIHORIZON_MAX_COST", 120))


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
    return int(os.environ.get("WEB_CONCURRENCY", 4))


@cache
def cores() -> int:
    """The cores that this process may use: in a container, its quota and not the host's."""
    import joblib  # takes 50 ms, which runs with no heavy work need not pay

    return int(joblib.cpu_count())
