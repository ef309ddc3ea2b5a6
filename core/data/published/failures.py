"""Why a file's last download failed. It is noted on disk, so that every worker knows."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ... import environment

CUT_SHORT = "the file that arrived was cut short"


class DownloadError(Exception):
    """Its message is a clause, such as "the server timed out"."""


@dataclass(frozen=True)
class Failure:
    cause: str
    at: float


_unwritten: dict[Path, Failure] = {}  # a full or read-only disk takes no note


def last(file: str) -> Failure | None:
    note = _note(file)
    with suppress(OSError):
        if cause := note.read_text("utf-8", "replace"):
            return Failure(cause, note.stat().st_mtime)
    return _unwritten.get(note)


def record(file: str, cause: str) -> None:
    note = _note(file)
    try:
        note.write_text(cause, "utf-8")
    except OSError:
        _unwritten[note] = Failure(cause, time.time())


def clear(file: str) -> None:
    _note(file).unlink(missing_ok=True)
    _unwritten.pop(_note(file), None)


def _note(file: str) -> Path:
    return environment.home() / "locks" / f"{file}.failed"
