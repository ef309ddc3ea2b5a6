"""Memory for reading files. A file's size says little about it, so the reader asks before each large step."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from filelock import FileLock

from ...core import environment
from ...core.errors import InputError
from . import runner
from .memory import LARGE, LITTLE, Share

_MOST = 900 * 2**20  # what is left of a container of 2 GB with two busy workers


@contextmanager
def reading_room() -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the bytes needed. Past a few megabytes, all workers together read one file."""
    with ExitStack() as turn:
        has_turn = False
        share = Share(LARGE)

        def make_room(size: int) -> None:
            nonlocal has_turn
            if size > _MOST:
                raise InputError(
                    f"Reading this file would take more than the {_MOST >> 20} MB of memory that the server gives "
                    "one file. Remove rows or columns that are not needed, or read it with the command line or Python."
                )
            if size > LITTLE and not has_turn:
                turn.enter_context(runner.heavy_turn())
                turn.enter_context(FileLock(environment.folder("locks") / "reading"))
                turn.callback(share.release)
                has_turn = True
            share.grow_to(size)

        yield make_room
