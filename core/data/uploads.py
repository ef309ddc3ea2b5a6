"""Stored uploads: one file each, holding the period-by-place table and never the file it was read from."""

import json
import os
import re
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock

from .. import environment
from ..errors import InputError
from ..settings import Query
from .calendar import calendar
from .dataset import Dataset
from .periods import PERIODS

FORMAT = 1
ID = re.compile(r"upload-[0-9a-f]{32}")
_LONGEST_TITLE = 80


@dataclass(frozen=True)
class Upload:
    """An .npz file named after its id and a hash of its owner's secret. `header` is JSON; `values` is the table."""

    path: Path

    @property
    def id(self) -> str:
        return self.path.name.partition(".")[0]

    @property
    def header(self) -> dict[str, Any]:
        with np.load(self.path) as stored:
            return dict(json.loads(stored["header"].tobytes()))

    def dataset(self) -> Dataset:
        with np.load(self.path) as stored:
            header, values = json.loads(stored["header"].tobytes()), stored["values"]
        if header["format"] > FORMAT:
            raise InputError("This data set was stored by a newer EpiHorizon. Upgrade to open it.")
        period = PERIODS[header["period"]]
        index = calendar(pd.Timestamp(header["first"]), pd.Timestamp(header["last"]), period)
        return Dataset(
            table=pd.DataFrame(values.T, index, header["places"], copy=False),
            period=period,
            name=self.id,
            source="Uploaded data",
            private=True,
            **{key: header[key] for key in ("measure", "title", "unit")},
        )


def every() -> list[Upload]:
    return _matching("upload-*.npz")


def owned_by(owner: str) -> list[Upload]:
    return _matching(f"upload-*.{_tag(owner)}.npz")


def find(upload_id: str) -> Upload:
    for upload in _matching(f"{upload_id}.*.npz") if ID.fullmatch(upload_id) else ():
        return upload
    raise InputError("This uploaded data set does not exist, or was deleted. Check the link, or add the file again.")


def save(dataset: Dataset, title: str, choices: Query, owner: str, replacing: Upload | None = None) -> Upload:
    folder = environment.folder("uploads")
    path = replacing.path if replacing else folder / f"upload-{secrets.token_hex(16)}.{_tag(owner)}.npz"
    header = {
        "format": FORMAT,
        "title": " ".join(title.split())[:_LONGEST_TITLE] or dataset.title,
        "unit": dataset.unit[:_LONGEST_TITLE],
        "measure": dataset.measure,
        "period": dataset.period.name,
        "first": str(dataset.table.index[0].date()),
        "last": str(dataset.table.index[-1].date()),
        "places": dataset.places,
        "choices": choices,
        "saved": datetime.now(UTC).isoformat(timespec="seconds"),
    }
    with FileLock(folder / "lock"):
        draft = folder / "draft"
        try:
            with draft.open("wb") as file:
                np.savez_compressed(
                    file, header=np.frombuffer(json.dumps(header).encode(), "u1"), values=dataset.values
                )
                file.flush()
                os.fsync(file.fileno())
            others = sum(upload.path.stat().st_size for upload in every() if upload.path != path)
            room = environment.uploads_bytes()
            if others + draft.stat().st_size > room:
                raise InputError(
                    f"The server’s {room >> 20:,} MB for uploads are used up, so nothing was changed. "
                    "Delete one of your data sets, or ask the operator for more room."
                )
            draft.replace(path)
        except OSError as error:
            raise InputError(f"The server could not store the data ({error.strerror}). Nothing was changed.") from None
        finally:
            draft.unlink(missing_ok=True)
    return Upload(path)


def delete(upload: Upload) -> None:
    with FileLock(upload.path.parent / "lock"):
        upload.path.unlink(missing_ok=True)


def _matching(pattern: str) -> list[Upload]:
    return [Upload(path) for path in sorted(environment.folder("uploads").glob(pattern))]


def _tag(owner: str) -> str:
    return sha256(owner.encode()).hexdigest()[:32]
