"""The one measure of a request: how many values it holds and scans. A server caps and queues its work by it."""

from typing import NamedTuple

BYTES_A_VALUE = 40  # with its tie-break, its scores and the copies that NumPy makes on the way
_SECONDS_A_SCAN = 1e-8


class Size(NamedTuple):
    """Rough counts, which err on the large side."""

    held: float  # at once: the data's values, or the cells of the results if those are more
    scanned: float = 0  # in all, with every copy and every pass

    @property
    def seconds(self) -> float:
        """On one core."""
        return self.scanned * _SECONDS_A_SCAN
