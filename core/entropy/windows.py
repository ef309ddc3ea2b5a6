"""Every way to lay windows on a series: rolling, expanding, yearly and sampled."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil

import numpy as np

from ..arrays import Bools, Ints

_SLIGHT_OVERLAP = 0.1  # of a year. Windows that share no more still count as separate


@dataclass(frozen=True)
class Years:
    """The year that each period of a series belongs to."""

    of_period: Ints
    per_year: int

    def __len__(self) -> int:
        return len(self.of_period)

    @cached_property
    def starts(self) -> Ints:
        """The position of each year's first period. It is negative if the first year began before the series."""
        starts = np.flatnonzero(np.diff(self.of_period, prepend=self.of_period[0] - 1))
        if len(starts) > 1:
            starts[0] = min(starts[1] - self.per_year, 0)
        return starts

    def spanned_by(self, length: int) -> int:
        """In whole years. A few periods over would otherwise cost every second year."""
        return max(ceil(length / self.per_year - _SLIGHT_OVERLAP), 1)

    def same_time_each_year(self, position: int) -> tuple[Ints, Ints]:
        """The positions at the same time of year as this one, and how many years later each is.

        Steps of 52 weeks would drift against the seasons, and an unchanged annual cycle would then test as a shift.
        """
        year = int(np.searchsorted(self.starts, position, side="right")) - 1
        return self.starts + (position - self.starts[year]), np.arange(len(self.starts)) - year

    def blocks(self, length: int) -> Ints:
        """The edges of blocks of about this length, which start afresh with the calendar year."""
        cycles = self.starts[:: self.spanned_by(length)]
        edges = cycles[:, None] + np.arange(0, self.spanned_by(length) * self.per_year + 1, length)
        return np.unique(np.concatenate([[0, len(self)], edges.ravel()]).clip(0, len(self)))


@dataclass(frozen=True)
class Windows:
    """Window i covers the positions from starts[i] up to, not including, ends[i].

    Where places have windows of their own, `starts` and `ends` have one row a place.
    """

    starts: Ints
    ends: Ints
    blocks: Ints  # the edges between which a shuffled copy moves values
    lengths: tuple[int, ...] = ()  # the few lengths that occur; empty if each window has its own
    rolling: bool = False  # each follows the last by one period

    def __post_init__(self) -> None:
        for name, dtype in (("starts", np.int32), ("ends", np.int32), ("blocks", np.int64)):
            object.__setattr__(self, name, np.ascontiguousarray(getattr(self, name), dtype))

    def __len__(self) -> int:
        return int(self.starts.shape[-1])

    def take(self, which: slice | Ints | Bools | list[int]) -> "Windows":
        return replace(self, starts=self.starts[..., which], ends=self.ends[..., which])

    def of_places(self, places: int | slice | Ints) -> "Windows":
        return self if self.starts.ndim == 1 else replace(self, starts=self.starts[places], ends=self.ends[places])

    def positions(self) -> Ints:
        """One row of positions for each of these equally long windows."""
        return np.asarray(self.starts[:, None] + np.arange(self.lengths[0]))


def ending_at(ends: Ints, length: int, years: Years) -> Windows:
    """Windows of one length, each ending just before one of the positions in `ends`.

    Their blocks follow the calendar, so a window scores the same whoever asks for it.
    """
    return Windows(ends - length, ends, years.blocks(length), (length,))


def rolling(length: int, periods: int, years: Years | None) -> Windows:
    """Every window. The `years` are needed only for copies, and finding them takes as long as a plain score."""
    positions = np.arange(periods + 1, dtype=np.int32)
    blocks = np.array([0, periods]) if years is None else years.blocks(length)
    return Windows(positions[:-length], positions[length:], blocks, (length,), rolling=True)


def expanding(first: int, ends: Ints) -> Windows:
    """Windows that all reach back to `first`. Their values are shuffled as one block."""
    return Windows(np.minimum(first, ends), ends, np.array([0, ends.max()]))


def whole(length: int) -> Windows:
    """One window over a series of this length."""
    return replace(expanding(0, np.array([length])), lengths=(length,))


def yearly(length: int, years: Years, last_period: int) -> tuple[Windows, Ints]:
    """Separate windows that keep to their time of year, one of which closes with `last_period`.

    Short windows come several to a year, so as to cover it. Long ones come every few years. With them comes the
    number of the year, or run of years, that each belongs to.
    """
    positions, years_later = years.same_time_each_year(last_period)
    step = years.spanned_by(length)
    each_year = max(round(years.per_year / length), 1)
    steps_back = np.arange(each_year)[::-1] * years.per_year // each_year
    kept = years_later % step == 0
    ends = (positions[kept, None] + 1 - steps_back).ravel()
    groups = np.repeat(years_later[kept] // step, each_year)
    fits = (ends >= length) & (ends <= len(years))
    return ending_at(ends[fits], length, years), groups[fits]


def centred(length: int, years: Years, each_year: int) -> tuple[Windows, Ints]:
    """So many windows centred in each year, however they overlap, and the number of each one's year from 0."""
    offsets = np.unique((2 * np.arange(each_year) + 1) * years.per_year // (2 * each_year))
    ends = (years.starts[:, None] + offsets).ravel() + (length + 1) // 2
    fits = (ends >= length) & (ends <= len(years))
    return ending_at(ends[fits], length, years), np.flatnonzero(fits) // len(offsets)


def consecutive(length: int, first: int, years: Years) -> Windows:
    """One after another from `first`, as in the study's Fig. 1. They drift against the seasons."""
    return ending_at(np.arange(first + length, len(years) + 1, length), length, years)


def a_year_apart(length: int, years: Years, last_period: int) -> Windows:
    """One window a year, even if they overlap. No value is shuffled past a window's end, so none looks ahead."""
    ends = years.same_time_each_year(last_period)[0] + 1
    ends = ends[(ends >= length) & (ends <= len(years))]
    edges = np.unique(np.concatenate([[0, len(years)], ends - length, ends]))
    return Windows(ends - length, ends, edges, (length,))


def sampled(starts: Ints, limits: Ints, lengths: Ints, blocks: Ints) -> Windows:
    """Windows of every length from each of `starts`, which has shape (places, starts).

    They have shape (places, starts × lengths). One that would pass its place's position in `limits` is empty.
    """
    origins = np.minimum(starts, limits[:, None]).astype(np.int32)[:, :, None]
    sizes = lengths.astype(np.int32)
    ends = origins + sizes * (sizes <= limits.astype(np.int32)[:, None, None] - origins)
    return Windows(
        np.repeat(origins, len(lengths)).reshape(len(starts), -1),
        ends.reshape(len(starts), -1),
        blocks,
        tuple(lengths.tolist()),
    )
