"""Data sets by name: published, uploaded or simulated. A name is never a path or an address."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from .. import environment
from ..errors import InputError, UnavailableError
from . import downloads, simulated, uploads
from .dataset import Dataset
from .published import BUILTIN, SOURCES


def load(name: str) -> Dataset:
    if name in SOURCES:
        path = downloads.obtain(SOURCES[name])
        return _published(name, path, _version(path))
    if name.startswith("upload-") and environment.uploads_enabled():
        upload = uploads.find(name)
        return _uploaded(upload, _version(upload.path))
    if name.partition(":")[0] == simulated.NAME:
        return simulated.simulate(simulated.Scenario.named(name))
    raise InputError(f"There is no data set “{name[:60]}”. Choose from: {', '.join([*SOURCES, simulated.NAME])}.")


def load_named(names: Sequence[str], defaults: Sequence[str]) -> list[Dataset]:
    """The named data sets. With no names: those of the defaults that can be had, or else the built-in ones."""
    if names or len(defaults) < 2:
        return [load(name) for name in names or defaults]

    def available(name: str) -> Dataset | None:
        with suppress(UnavailableError):
            return load(name)
        return None

    with ThreadPoolExecutor(len(defaults)) as pool:  # so that their timeouts run side by side
        return [dataset for dataset in pool.map(available, defaults) if dataset] or [load(name) for name in BUILTIN]


def _version(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_ino


@lru_cache(maxsize=len(SOURCES) + 4)
def _published(name: str, path: Path, version: tuple[int, int]) -> Dataset:
    return SOURCES[name].read(path.read_bytes())


@lru_cache(maxsize=4)
def _uploaded(upload: uploads.Upload, version: tuple[int, int]) -> Dataset:
    return upload.dataset()
