"""One place's values, made ready for the kernels, and windows on them."""

from dataclasses import dataclass, field, replace
from hashlib import blake2b
from math import factorial
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from . import kernels
from .method import Method

NO_KEYS: Ints = np.empty(0, np.int32)


class Windows(NamedTuple):
    """Window i covers the positions from starts[i] up to, not including, ends[i]."""

    starts: Ints
    ends: Ints

    def take(self, which: slice | Ints | Bools) -> "Windows":
        return Windows(self.starts[which], self.ends[which])


def stream_of(seed: int, name: str) -> int:
    """A number to seed draws with. Unlike Python's `hash`, it is the same in every process."""
    return int.from_bytes(blake2b(f"{seed}:{name}".encode(), digest_size=8).digest()) >> 1


def read_only(values: Floats) -> Floats:
    """numba compiles a kernel again for each kind of array, so it only ever gets this kind."""
    view = np.ascontiguousarray(values, np.float64).view()
    view.flags.writeable = False
    return view


@dataclass(frozen=True)
class Series:
    values: Floats
    keys: Ints  # settle ties; they stay in place when values are shuffled
    stream: int
    first: int  # the first reported position
    end: int  # just past the last reported one
    dropped: Bools = field(default_factory=lambda: np.empty(0, bool))  # patterns to leave out, by their start

    @classmethod
    def prepare(cls, values: Floats, name: str, days: Ints | None, method: Method) -> "Series":
        stream, reported = stream_of(method.seed, name), ~np.isnan(values)
        first, end = (int(reported.argmax()), len(values) - int(reported[::-1].argmax())) if reported.any() else (0, 0)
        if method.gaps == "zero":
            values = values.copy()
            values[first:end][~reported[first:end]] = 0
        if method.weighted and end:
            # A power of two scales exactly, and keeps the variances from overflowing.
            values = np.ldexp(values, -np.frexp(np.nanmax(np.abs(values)))[1])
        keys = NO_KEYS
        if method.ties == "random":
            keys = kernels.tie_keys(stream, np.arange(len(values)) if days is None else days)
        return cls(read_only(values), keys, stream, first, end)

    def draws(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng(stream_of(self.stream, purpose))

    def stack(self, starts: Ints, length: int, method: Method) -> tuple["Series", Windows, int]:
        """These windows laid end to end, and the block length at which each shuffles only its own values."""
        lead = int(method.differences)  # a window's first change needs the value before it
        positions = (starts[:, None] + np.arange(-lead, length)).ravel()
        values = np.where(positions < 0, np.nan, self.values[positions])
        keys = self.keys[positions] if len(self.keys) else NO_KEYS
        ends = np.arange(1, len(starts) + 1) * (length + lead)
        stacked = replace(self, values=read_only(values), keys=keys, first=0, end=len(values))
        return stacked, Windows(ends - length, ends), length + lead

    def patterns(self, d: int, tau: int, method: Method) -> tuple[Ints, Floats]:
        """The code and weight of the pattern at each start. Patterns that are not counted have the code d!."""
        values = np.diff(self.values, prepend=np.nan) if method.differences else self.values.copy()
        codes = kernels.encode(values, self.keys, d, tau, method.gaps != "compare")
        codes[np.flatnonzero(self.dropped)] = factorial(d)
        return codes, kernels.pattern_weights(values, d, tau) if method.weighted else np.ones(len(codes))

    def histograms(self, windows: Windows, d: int, tau: int, method: Method) -> Floats:
        """One row of pattern frequencies for each of these equally long windows."""
        codes, weights = self.patterns(d, tau, method)
        bins, count = factorial(d) + 1, len(windows.starts)
        inside = windows.starts[:, None] + np.arange((windows.ends - windows.starts).max(initial=0) - (d - 1) * tau)
        cells = codes[inside] + bins * np.arange(count)[:, None]
        table = np.bincount(cells.ravel(), weights[inside].ravel(), bins * count).reshape(count, bins)
        return np.ascontiguousarray(table[:, :-1], np.float64)
