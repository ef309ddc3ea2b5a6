"""Stored uploads: one file each, holding a period-by-place table for each signal and never the file itself."""

import fnmatch
import json
import os
import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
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
from ...errors import InputError, UnavailableError
from ...open_files import once_closed
from ...phrases import listed
from ...settings import Query
from ..calendar import calendar
from ..dataset import Dataset
from ..periods import PERIODS

FORMAT = 2
ID = re.compile(r"upload-[0-9a-f]{32}")
_LONGEST_TITLE = 80
_HEADER_KEYS = {"format", "title", "signals", "choices", "unread", "saved"}
_SIGNAL_KEYS = {"key", "title", "unit", "measure", "period", "first", "last", "places"}
_GONE = "This uploaded data set does not exist, or was deleted. Check the link, or add the file again."


class DamagedError(InputError):
    def __init__(self) -> None:
        super().__init__("This uploaded data set is damaged. Its owner can replace or delete it under Your data.")


@dataclass(frozen=True)
class Upload:
    """An .npz file named after its id and a hash of its owner's secret. `header` is JSON; the rest are tables."""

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
    def signals(self) -> dict[str, dict[str, Any]]:
        """What the header says of each, by its name as a data set. That of a file's only signal is the upload's id."""
        return {_name(self.id, signal): signal for signal in self.header["signals"]}

    def size(self, name: str) -> int:
        """About how many values the named signal holds, or under the upload's id all of them."""
        return sum(_size(signal) for its_name, signal in self.signals.items() if name in (self.id, its_name))

    def dataset(self, name: str = "") -> Dataset:
        """The named signal, or the only one."""
        with self._opened() as stored:
            signals = _checked_header(stored)[
                "signals"
            ]  # from the same file as the values, even if it is being replaced
            names = [_name(self.id, signal) for signal in signals]
            if name not in names and (name not in ("", self.id) or len(names) > 1):
                others = listed([f"{signal['title']} ({_name(self.id, signal)})" for signal in signals])
                problem = "holds several signals" if name in ("", self.id) else "does not hold this signal"
                raise InputError(f"The upload {problem}. It has {others}.")
            number = names.index(name) if name in names else 0
            signal = signals[number]
            period = PERIODS[signal["period"]]
            index = calendar(pd.Timestamp(signal["first"]), pd.Timestamp(signal["last"]), period)
            return Dataset(
                table=pd.DataFrame(stored[_array(number)].T, index, signal["places"], copy=False),
                period=period,
                name=names[number],
                source="Uploaded data",
                private=True,
                **{key: signal[key] for key in ("measure", "title", "unit")},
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
    if header["format"] == 1:
        header |= {"signals": [header | {"key": ""}], "unread": []}
    signals = header["signals"]
    is_whole = all(signal.keys() >= _SIGNAL_KEYS and signal["period"] in PERIODS for signal in signals)
    if not (header.keys() >= _HEADER_KEYS and signals and is_whole):
        raise DamagedError
    return header


def key_of(name: str) -> str:
    """Stands for a signal or a column from week to week, wherever the file has it, without spelling it out."""
    return name and sha256(name.casefold().encode()).hexdigest()[:6]


def id_in(name: str) -> str:
    """The upload that a data set's name belongs to."""
    return name.partition(":")[0]


def _name(upload_id: str, signal: dict[str, Any]) -> str:
    return f"{upload_id}:{signal['key']}".removesuffix(":")


def _array(number: int) -> str:
    return f"values{number or ''}"


def _size(signal: dict[str, Any]) -> int:
    days = (pd.Timestamp(signal["last"]) - pd.Timestamp(signal["first"])).days
    return int(days / PERIODS[signal["period"]].mean_days + 1) * len(signal["places"])


def every() -> list[Upload]:
    return _matching("upload-*.npz")


def owned_by(owner: str) -> list[Upload]:
    return _matching(f"upload-*.{_tag(owner)}.npz")


def find(name: str) -> Upload:
    """By its id, or by the name of one of its signals."""
    upload_id = id_in(name)
    found = _matching(f"{upload_id}.*.npz") if ID.fullmatch(upload_id) else []
    if not found:
        raise InputError(_GONE)
    return found[0]


def save(
    data: Dataset | Mapping[str, Dataset],
    title: str,
    choices: Query,
    owner: str,
    replacing: Upload | None = None,
    unread: Sequence[str] = (),
) -> Upload:
    """`data` are one signal, or several by name. `choices` are the user's answers, which left the `unread` columns out.

    Saving the same data again under the same title, as a double click does, gives the first copy.
    """
    signals = {"": data} if isinstance(data, Dataset) else data
    datasets = list(signals.values())
    title = " ".join(title.split())[:_LONGEST_TITLE] or Dataset.title
    header = {
        "format": FORMAT,
        "title": title,
        "signals": [_described(name, dataset, title) for name, dataset in signals.items()],
        "choices": {name: list(texts) for name, texts in choices.items()},
        "unread": sorted(map(key_of, unread)),
    }
    with _lock():
        if replacing and not replacing.path.exists():
            raise InputError("This data set was deleted while its replacement was being read. Nothing was stored.")
        if replacing:
            return _write(replacing.path, header, datasets)
        for upload in owned_by(owner):
            if _holds(upload, header, datasets):
                return upload
        name = f"upload-{secrets.token_hex(16)}.{_tag(owner)}.npz"
        return _write(_folder() / name, header, datasets)


def _described(name: str, dataset: Dataset, upload_title: str) -> dict[str, Any]:
    return {
        "key": key_of(name),
        "title": dataset.title[:_LONGEST_TITLE] if name else upload_title,
        "unit": dataset.unit[:_LONGEST_TITLE],
        "measure": dataset.measure,
        "period": dataset.period.name,
        "first": str(dataset.table.index[0].date()),
        "last": str(dataset.table.index[-1].date()),
        "places": dataset.places,
    }


def _holds(upload: Upload, header: dict[str, Any], datasets: list[Dataset]) -> bool:
    try:
        return header.items() <= upload.header.items() and all(
            np.array_equal(upload.dataset(name).values, dataset.values, equal_nan=True)
            for name, dataset in zip(upload.signals, datasets, strict=True)
        )
    except InputError:
        return False


def _write(path: Path, header: dict[str, Any], datasets: list[Dataset]) -> Upload:
    tables: dict[str, Any] = {_array(number): dataset.values for number, dataset in enumerate(datasets)}
    dated = header | {"saved": datetime.now(UTC).isoformat(timespec="seconds")}
    draft = _draft()
    try:
        with draft.open("wb") as file:
            np.savez_compressed(file, header=np.frombuffer(json.dumps(dated).encode(), "u1"), **tables)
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
