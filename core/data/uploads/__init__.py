"""Stored uploads: one file each, holding the period-by-place table and never the file it was read from."""

import fnmatch
import json
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock

from ... import environment
from ...arrays import Floats
from ...errors import InputError, UnavailableError
from ...open_files import once_closed
from ...settings import Query
from ..calendar import calendar
from ..dataset import Dataset
from ..periods import PERIODS

FORMAT = 1
ID = re.compile(r"upload-[0-9a-f]{32}")
_LONGEST_TITLE = 80
_HEADER_KEYS = {"format", "title", "unit", "measure", "period", "first", "last", "places", "choices", "saved"}
_GONE = "This uploaded data set does not exist, or was deleted. Check the link, or add the file again."


class DamagedError(InputError):
    def __init__(self) -> None:
        super().__init__("This uploaded data set is damaged. Its owner can replace or delete it under Your data.")


@dataclass(frozen=True)
class Upload:
    """An .npz file named after its id and a hash of its owner's secret. `header` is JSON; `values` is the table."""

    path: Path

    @property
    def id(self) -> str:
        return self.path.name.partition(".")[0]

    @cached_property
    def header(self) -> dict[str, Any]:
        with self._opened() as stored:
            return _checked_header(stored)

    @property
    def is_readable(self) -> bool:
        """Whether its header is. Damage to the values shows only when they are opened."""
        try:
            return bool(self.header)
        except InputError:
            return False

    @property
    def size(self) -> int:
        """About how many values it holds."""
        days = (pd.Timestamp(self.header["last"]) - pd.Timestamp(self.header["first"])).days
        return int(days / PERIODS[self.header["period"]].mean_days + 1) * len(self.header["places"])

    def dataset(self) -> Dataset:
        with self._opened() as stored:
            header = _checked_header(stored)  # from the same file as the values, even if it is being replaced
            period = PERIODS[header["period"]]
            index = calendar(pd.Timestamp(header["first"]), pd.Timestamp(header["last"]), period)
            return Dataset(
                table=pd.DataFrame(stored["values"].T, index, header["places"], copy=False),
                period=period,
                name=self.id,
                source="Uploaded data",
                private=True,
                **{key: header[key] for key in ("measure", "title", "unit")},
            )

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        try:
            with self.path.open("rb") as file, np.load(file) as stored:
                yield stored
        except FileNotFoundError:
            raise InputError(_GONE) from None
        except PermissionError as error:
            raise _out_of_reach(error) from None
        except (InputError, MemoryError):
            raise
        except Exception:  # zipfile, zlib, NumPy and JSON each have their own errors for damaged bytes
            raise DamagedError from None


def _checked_header(stored: Any) -> dict[str, Any]:
    header = dict(json.loads(stored["header"].tobytes()))
    if header["format"] > FORMAT:
        raise InputError("This data set was stored by a newer EpiHorizon. Upgrade to open it.")
    if not header.keys() >= _HEADER_KEYS or header["period"] not in PERIODS:
        raise DamagedError
    return header


def every() -> list[Upload]:
    return _matching("upload-*.npz")


def owned_by(owner: str) -> list[Upload]:
    return _matching(f"upload-*.{_tag(owner)}.npz")


def find(upload_id: str) -> Upload:
    found = _matching(f"{upload_id}.*.npz") if ID.fullmatch(upload_id) else []
    if not found:
        raise InputError(_GONE)
    return found[0]


def save(dataset: Dataset, title: str, choices: Query, owner: str, replacing: Upload | None = None) -> Upload:
    """Saving the same data again under the same title, as a double click does, gives the first copy."""
    header = {
        "format": FORMAT,
        "title": " ".join(title.split())[:_LONGEST_TITLE] or dataset.title,
        "unit": dataset.unit[:_LONGEST_TITLE],
        "measure": dataset.measure,
        "period": dataset.period.name,
        "first": str(dataset.table.index[0].date()),
        "last": str(dataset.table.index[-1].date()),
        "places": dataset.places,
        "choices": {name: list(texts) for name, texts in choices.items()},
    }
    with _lock():
        if replacing and not replacing.path.exists():
            raise InputError("This data set was deleted while its replacement was being read. Nothing was stored.")
        if replacing:
            return _write(replacing.path, header, dataset.values)
        for upload in owned_by(owner):
            if _holds(upload, header, dataset.values):
                return upload
        name = f"upload-{secrets.token_hex(16)}.{_tag(owner)}.npz"
        return _write(_folder() / name, header, dataset.values)


def _holds(upload: Upload, header: dict[str, Any], values: Floats) -> bool:
    try:
        return header.items() <= upload.header.items() and np.array_equal(
            upload.dataset().values, values, equal_nan=True
        )
    except InputError:
        return False


def _write(path: Path, header: dict[str, Any], values: Floats) -> Upload:
    dated = header | {"saved": datetime.now(UTC).isoformat(timespec="seconds")}
    draft = _draft()
    try:
        with draft.open("wb") as file:
            np.savez_compressed(file, header=np.frombuffer(json.dumps(dated).encode(), "u1"), values=values)
            file.flush()
            os.fsync(file.fileno())
        others = sum(upload.path.stat().st_size for upload in every() if upload.path != path)
        room = environment.uploads_bytes()
        if others + draft.stat().st_size > room:
            raise InputError(
                f"The server’s {room >> 20:,} MB for uploads are used up, so nothing was changed. "
                "Delete one of your data sets, or ask the operator for more room."
            )
        once_closed(lambda: draft.replace(path))
    except OSError as error:
        raise InputError(f"The server could not store the data ({error.strerror}). Nothing was changed.") from None
    finally:
        draft.unlink(missing_ok=True)
    return Upload(path)


def delete(upload: Upload) -> None:
    with _lock():
        _draft().unlink(missing_ok=True)  # it may be this upload's replacement, left by a process that was killed
        try:
            once_closed(lambda: upload.path.unlink(missing_ok=True))
        except OSError as error:
            raise UnavailableError(f"The server could not delete the data ({error.strerror}). Try again.") from None


def discard_draft() -> None:
    """Remove what a killed process was writing. A living writer holds the lock, and keeps its draft."""
    with suppress(OSError, UnavailableError):  # filelock's Timeout is an OSError
        if _draft().exists():
            with _lock().acquire(blocking=False):
                _draft().unlink(missing_ok=True)


def _folder() -> Path:
    """Only `_lock` creates it, so that reading needs no right to write."""
    return environment.home() / "uploads"


def _draft() -> Path:
    return _folder() / "draft"


def _lock() -> FileLock:
    return FileLock(environment.folder("uploads") / "lock")


def _matching(pattern: str) -> list[Upload]:
    try:
        names = os.listdir(_folder())  # noqa: PTH208 (`glob` would take a forbidden folder for an empty one)
    except FileNotFoundError:
        return []
    except OSError as error:
        raise _out_of_reach(error) from None
    return [Upload(_folder() / name) for name in sorted(fnmatch.filter(names, pattern))]


def _out_of_reach(error: OSError) -> UnavailableError:
    return UnavailableError(
        f"Uploaded data cannot be opened ({error.strerror}). EpiHorizon must run as the user who owns EPIHORIZON_HOME."
    )


def _tag(owner: str) -> str:
    return sha256(owner.encode()).hexdigest()[:32]
