"""Predictability by window length, over windows that grow from random starts.

A curve is an array indexed by length, from 0 to the longest, with NaN where nothing was measured.
"""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints, kernel
from .chance import mean_of_copies, quantile
from .estimates import estimate, shuffled
from .method import Method
from .pool import in_parallel, stage
from .series import Series, Windows

SMALLEST_PEAK = 0.03
_SHORTEST = 10
_SHUFFLED_WINDOWS = 10_000  # wanted at each length
_MOST_SHUFFLED = 2_000_000  # in all; the longest windows of a short series are too few to reach the above
_TEST_STARTS, _TEST_COPIES = 2_000, 19

Columns = dict[str, np.ndarray[Any, Any]]


@dataclass(frozen=True)
class Sample:
    """One series and the starts drawn on it, in random order."""

    series: Series
    starts: Ints
    lengths: Ints
    end: int  # no window reaches past this
    block: int  # values are shuffled within blocks this long, which no window exceeds
    by_reported: bool = False
    _copies: list[Floats] = field(default_factory=list, init=False)  # chance and the peak's test share them

    @classmethod
    def draw(cls, series: Series, lengths: Ints, count: int, inside: Bools, block: int) -> "Sample":
        allowed = series.first + np.flatnonzero(inside[series.first : series.end])
        starts = series.draws("starts").permutation(allowed[: max(len(allowed) - lengths[0] + 1, 0)])[:count]
        return cls(series, starts, lengths, int(allowed.max(initial=-1)) + 1, max(block, int(lengths[-1])))

    def windows(self) -> tuple[Windows, Ints]:
        """Every window that fits, and the length that each is grouped under."""
        starts, ends = _grow(self.starts, self.lengths, self.end)
        if self.by_reported:
            reported = np.concatenate([[0], np.cumsum(~np.isnan(self.series.values))])
            return Windows(starts, ends), reported[ends] - reported[starts]
        return Windows(starts, ends), ends - starts

    def copies(self, method: Method, count: int) -> Floats:
        """`_totals` of the first `count` shuffled copies."""
        if len(self._copies) < count:
            windows, groups = self.windows()
            table = shuffled(self.series, windows, method, count - len(self._copies), self.block, len(self._copies))
            self._copies.extend(_totals(table, groups, self.block + 1).swapaxes(0, 1))
        return np.stack(self._copies[:count], axis=1)


class Horizon(NamedTuple):
    peak: float  # NaN if there is none
    peak_above_chance: float
    half_length: float  # NaN if there is no peak, or it has not halved by the longest length
    longest: float


def usual_lengths(longest: int) -> list[int]:
    """10, 12, … up to the longest, in wider steps where those would be too many."""
    return [*range(_SHORTEST, longest, 2 * max((longest - _SHORTEST) // 100, 1)), longest]


def observed(samples: list[Sample], method: Method) -> Columns:
    """The mean, quartiles and number of the windows at each length."""

    def score(sample: Sample) -> tuple[Floats, Ints, Floats]:
        windows, groups = sample.windows()
        return _grouped(1 - estimate(sample.series, windows, method).entropy, groups, sample.block + 1)

    parts = in_parallel(score, samples)
    counts = np.sum([np.diff(bounds) for _, bounds, _ in parts], axis=0)

    def quartiles(length: int) -> Floats:
        values = np.sort(np.concatenate([values[at[length] : at[length + 1]] for values, at, _ in parts]))
        return quantile(values[None], np.array([len(values)]), np.array([0.25, 0.5, 0.75]))

    spreads = np.full((len(counts), 3), np.nan)
    spreads[counts > 0] = np.reshape(in_parallel(quartiles, np.flatnonzero(counts).tolist()), (-1, 3))
    means = _ratio(np.sum([sums for _, _, sums in parts], axis=0), counts)
    columns: Columns = {"length": np.arange(len(counts)), "predictability": means}
    return columns | {"q25": spreads[:, 0], "median": spreads[:, 1], "q75": spreads[:, 2], "windows": counts}


def by_chance(samples: list[Sample], method: Method, counts: Ints) -> Floats:
    """The mean at each length over as many shuffled windows as the data's `counts`, or more where those are few."""
    wanted = -(-_SHUFFLED_WINDOWS // counts[counts > 0].min())
    drawn = sum(len(sample.starts) * len(sample.lengths) for sample in samples)
    copies = int(np.clip(wanted, 1, max(min(_MOST_SHUFFLED // drawn, _SHUFFLED_WINDOWS), 1)))
    sums, held = np.sum(in_parallel(lambda sample: sample.copies(method, copies).sum(axis=1), samples), axis=0)
    return _ratio(sums, held)


def with_copies(samples: list[Sample], method: Method) -> Floats:
    """The data's curve (row 0) and those of its shuffled copies, on a subset of the starts."""
    usable = [sample for sample in samples if len(sample.starts)]
    usable = usable[:: max(len(usable) // 100, 1)]  # a copy costs a whole series, however few its starts

    def totals(sample: Sample) -> Floats:
        if len(sample.starts) > (share := _TEST_STARTS // len(usable)):
            sample = replace(sample, starts=sample.starts[:share])
        windows, groups = sample.windows()
        data = (1 - estimate(sample.series, windows, method).entropy).astype(np.float32)
        return np.hstack([_totals(data[None], groups, sample.block + 1), sample.copies(method, _TEST_COPIES)])

    return _ratio(*np.sum(in_parallel(totals, usable), axis=0))


def horizon(lengths: Ints, above_chance: Floats, samples: list[Sample], method: Method) -> Horizon:
    """The peak and half-length of a curve, if the peak is large enough and beats those of shuffled copies."""
    real = float(np.nanmax(above_chance, initial=0)) >= SMALLEST_PEAK and beats_copies(with_copies(samples, method))
    return read_horizon(lengths, above_chance, real)


def quick_horizon(sample: Sample, method: Method) -> Horizon:
    """The same for one series, with the test's copies standing for chance too."""
    if not len(sample.starts):
        return read_horizon(sample.lengths, np.empty(0), False)
    curves = with_copies([sample], method)[:, sample.lengths]
    above_chance = curves[0] - mean_of_copies(curves[1:])
    real = float(np.nanmax(above_chance, initial=0)) >= SMALLEST_PEAK and beats_copies(curves)
    return read_horizon(sample.lengths, above_chance, real)


def beats_copies(curves: Floats) -> bool:
    peaks = np.nanmax(curves - mean_of_copies(curves), axis=1, initial=-np.inf)
    return bool(peaks[0] > peaks[1:].max())


def read_horizon(lengths: Ints, above_chance: Floats, real: bool) -> Horizon:
    if not real:
        return Horizon(np.nan, np.nan, np.nan, float(lengths.max(initial=0)))
    top = np.nanargmax(above_chance)
    halved = lengths[top:][above_chance[top:] <= above_chance[top] / 2]
    half_length = float(halved[0]) if len(halved) else np.nan
    return Horizon(float(lengths[top]), float(above_chance[top]), half_length, float(lengths[-1]))


def of_outbreaks(outbreaks: Floats, lengths: Ints, method: Method) -> pd.DataFrame:
    """The curve of the windows that open with each outbreak (a row at least as long as the longest)."""
    samples = []
    for number, rows in enumerate(np.array_split(outbreaks[:, : lengths[-1]], min(len(outbreaks), 8))):
        # Laid end to end, each outbreak is one block and so is shuffled within itself.
        series = Series.prepare(rows.ravel(), f"outbreaks {number}", None, method)
        samples.append(Sample(series, np.arange(0, rows.size, lengths[-1]), lengths, rows.size, int(lengths[-1])))
    return with_chance(samples, method)


def with_chance(samples: list[Sample], method: Method) -> pd.DataFrame:
    """One row for each length that has an estimate."""
    with stage(0, 0.5):
        curve = observed(samples, method)
    with stage(0.5, 1):
        chance = by_chance(samples, method, curve["windows"]) if curve["windows"].any() else curve["predictability"]
    curve |= {"chance": chance, "above_chance": curve["predictability"] - chance}
    return pd.DataFrame(curve)[curve["windows"] > 0]


def _ratio(sums: Floats, counts: Floats | Ints) -> Floats:
    return np.asarray(sums / np.where(counts, counts, np.nan))


@kernel
def _grow(origins: Ints, lengths: Ints, limit: int) -> tuple[Ints, Ints]:
    starts, ends = np.empty(len(origins) * len(lengths), np.int64), np.empty(len(origins) * len(lengths), np.int64)
    count = 0
    for origin in origins:
        for length in lengths:
            starts[count], ends[count] = origin, origin + length
            count += origin + length <= limit
    return starts[:count], ends[:count]


@kernel
def _totals(table: Floats, groups: Ints, size: int) -> Floats:
    """The sum (0) and number (1) of the estimates in each row and group."""
    totals = np.zeros((2, len(table), size))
    for row in range(len(table)):
        for window in range(len(groups)):
            if not np.isnan(table[row, window]):
                totals[0, row, groups[window]] += table[row, window]
                totals[1, row, groups[window]] += 1
    return totals


@kernel
def _grouped(values: Floats, groups: Ints, size: int) -> tuple[Floats, Ints, Floats]:
    """The estimates ordered by group, where each group begins, and each group's sum."""
    bounds, sums = np.zeros(size + 1, np.int64), np.zeros(size)
    for window in range(len(values)):
        if not np.isnan(values[window]):
            bounds[groups[window] + 1] += 1
            sums[groups[window]] += values[window]
    for group in range(size):
        bounds[group + 1] += bounds[group]
    ordered, following = np.empty(bounds[-1], np.float32), bounds.copy()
    for window in range(len(values)):
        if not np.isnan(values[window]):
            ordered[following[groups[window]]] = values[window]
            following[groups[window]] += 1
    return ordered, bounds, sums
