"""Windows refuses to replace or delete a file while a reader, or a virus scanner, has it open."""

import time
from collections.abc import Callable
from contextlib import suppress

_WAITS_SECONDS = (0.05, 0.2, 0.5, 1)


def once_closed(change: Callable[[], object]) -> None:
    """Make the change, with a few further tries if it is refused."""
    for seconds in _WAITS_SECONDS:
        with suppress(PermissionError):
            change()
            return
        time.sleep(seconds)
    change()
