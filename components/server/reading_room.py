"""Memory for reading files. A file's size says little about it, so the reader asks before each large step."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from ...core.errors import InputError
from . import runner
from .memory import LARGE, LITTLE, Share


@contextmanager
def reading_room(watch: Callable[[], object] = lambda: None) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the bytes needed. Past a few megabytes, all workers together read one file.

    `watch` is called at each step and while waiting, and stops the reading by raising.
    """
    with ExitStack() as turn:
        has_turn = False
        share = Share(LARGE)

        def make_room(size: int) -> None:
            nonlocal has_turn
            watch()
            if size > max(LARGE.size, LITTLE):
                raise InputError(
                    f"Reading this file would take more than the {LARGE.size >> 20:,} MB of memory that the server "
                    "gives one file. Remove rows or columns that are not needed, or use the command line or Python."
                )
            if size > LITTLE and not has_turn:
                turn.enter_context(runner.heavy_turn(lambda _: watch()))
                turn.enter_context(runner.alone_with("reading", lambda _: watch()))
                turn.callback(share.release)
                has_turn = True
            share.grow_to(size, watch)

        yield make_room
