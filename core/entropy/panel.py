"""Places' values made ready for the kernels, together with the method that scores them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..draws import draws_for, stream_of
from . import kernels
from .method import Method

ALONE = 48  # tie-breaks for a window that is shown alone, which keep its score within about 0.01


def read_only(values: Floats) -> Floats:
    """numba compiles a kernel again for each kind of array, so it only ever gets this kind."""
    view = np.ascontiguousarray(values, np.float64).view()
    view.flags.writeable = False
    return view


def within_reports(values: Floats) -> Bools:
    """Which periods lie between a place's first and last reported value. Both have shape (places, periods)."""
    reported = ~np.isnan(values)
    begun = np.logical_or.accumulate(reported, axis=1)
    unfinished = np.logical_or.accumulate(reported[:, ::-1], axis=1)[:, ::-1]
    return np.asarray(begun & unfinished)


@dataclass(frozen=True)
class Panel:
    """Each array has one row a place. A place's draws follow from its name, never from the company it is in."""

    values: Floats
    keys: Ints  # settle ties, and stay in place when values are shuffled; no columns if the earlier value is smaller
    streams: Ints
    method: Method
    tie_breaks: int = ALONE  # that a score is the mean of

    @classmethod
    def prepare(cls, values: Floats, names: Sequence[str], days: Ints | None, method: Method) -> "Panel":
        values = np.atleast_2d(values)
        streams = np.array([stream_of(method.seed, name) for name in names], np.int64)
        if method.gaps == "zero":
            values = np.where(within_reports(values) & np.isnan(values), 0, values)
        if method.weighted:
            # A power of two scales exactly, and keeps the variances from overflowing.
            largest = np.fmax.reduce(np.abs(values), axis=1, keepdims=True, initial=0)
            values = np.ldexp(values, -np.frexp(largest)[1])
        if method.ties == "random":
            keys = kernels.tie_keys(streams, np.arange(values.shape[1]) if days is None else days)
        else:
            keys = np.empty((len(values), 0), np.int32)
        return cls(read_only(values), keys, streams, method)

    def __len__(self) -> int:
        return len(self.values)

    def take(self, places: slice | Ints | Bools | list[int]) -> "Panel":
        return replace(
            self, values=read_only(self.values[places]), keys=self.keys[places], streams=self.streams[places]
        )

    def for_mean_of(self, windows: float) -> "Panel":
        """A mean over so many separate windows averages their ties too, and so needs fewer tie-breaks for each."""
        return replace(self, tie_breaks=min(ceil(ALONE / windows), self.tie_breaks))

    def with_values(self, values: Floats) -> "Panel":
        return replace(self, values=read_only(values))

    def random_walks(self) -> "Panel":
        """Drifting series with the same gaps and no seasons."""
        steps = self.draws(0, "walk").normal(size=self.values.shape)
        return self.with_values(np.where(np.isnan(self.values), np.nan, steps.cumsum(axis=1)))

    def at_pair(self, d: int, tau: int) -> "Panel":
        return replace(self, method=self.method.at_pair(d, tau))

    def draws(self, place: int, purpose: str) -> np.random.Generator:
        return draws_for(int(self.streams[place]), purpose)

    def patterns(self, place: int) -> tuple[Ints, Floats]:
        """The code and weight of the pattern at each start, at the method's first pair. Uncounted ones have code d!."""
        d, tau = self.method.pairs[0]
        row = self.values[place]
        values = np.diff(row, prepend=np.nan) if self.method.differences else row.copy()
        codes = kernels.encode(values, self.keys[place], d, tau, self.method.gaps != "compare")
        weights = kernels.pattern_weights(values, d, tau) if self.method.weighted else np.ones(len(codes))
        return codes, weights
