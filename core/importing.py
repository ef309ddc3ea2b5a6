"""Importing pandas, numba and the analyses quickly."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Imports make many objects and little garbage. Scanning them again and again takes a fifth of their time."""
    if not gc.isenabled() or gc.get_freeze_count():  # the program manages the collector itself
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        # This moves them to the oldest generation without a scan.
        gc.freeze()
        gc.unfreeze()
        gc.enable()
