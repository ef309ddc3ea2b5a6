"""Predictability by window length, over windows that grow from random starts."""

from dataclasses import dataclass, replace
from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints, kernel
from ..inference.estimates import Estimate, mean_of, ratio, summarise
from ..pool import in_parallel
from . import copies, kernels, windows
from .method import Method
from .panel import Panel, within_reports
from .scoring import Scores, score, stretches
from .windows import Windows, Years

SMALLEST_PEAK = 0.03
PEAK_COPIES = 19
_SHORTEST = 10
_COPIED_WINDOWS = 20_000  # wanted at each length, where chance is not known from the length alone
_PEAK_STARTS = 2_000
_PEAK_PLACES = 100  # a copy costs a whole series, however few its starts
_BATCH = 100_000  # windows


@dataclass(frozen=True)
class Sample:
    """Places, and the starts drawn in each."""

    panel: Panel
    starts: Ints  # one row a place
    limits: Ints  # no window of a place reaches past this
    lengths: Ints
    blocks: Ints
    per_year: int
    by_reported: bool = False  # windows are grouped by the periods that they report, not by their length

    @classmethod
    def draw(cls, panel: Panel, years: Years, inside: Bools, lengths: Ints, count: int, block: int) -> "Sample":
        """One start at random from each of `count` equal parts of a place's reports. If those are few, all starts."""
        allowed = within_reports(panel.values) & inside
        first = allowed.argmax(axis=1)
        limits = first + allowed.sum(axis=1)
        choices = limits - first
        count = int(np.clip(choices.max(), 1, count))
        edges = np.arange(count + 1) * np.maximum(choices, count)[:, None] // count
        offsets = kernels.tie_keys(~panel.streams, np.arange(count)) % np.diff(edges)
        blocks = years.blocks(max(block, int(lengths[-1])))
        panel = panel.for_mean_of(max(choices.sum() / lengths[-1], 1))
        return cls(panel, first[:, None] + edges[:, :-1] + offsets, limits, lengths, blocks, years.per_year)

    @property
    def shuffles(self) -> int:
        return min(ceil(_COPIED_WINDOWS / self.starts.size), 999)

    def take(self, places: slice) -> "Sample":
        return replace(self, panel=self.panel.take(places), starts=self.starts[places], limits=self.limits[places])

    def windows(self) -> Windows:
        return windows.sampled(self.starts, self.limits, self.lengths, self.blocks)

    def groups(self, sampled: Windows) -> Ints:
        if not self.by_reported:
            return sampled.ends - sampled.starts
        reported = np.pad(~np.isnan(self.panel.values), ((0, 0), (1, 0))).cumsum(axis=1, dtype=np.int32)
        return np.asarray(
            np.take_along_axis(reported, sampled.ends, 1) - np.take_along_axis(reported, sampled.starts, 1)
        )

    def score(self, shuffles: int) -> Scores:
        return score(self.panel, self.windows(), shuffles, shared=False)


class Horizon(NamedTuple):
    """All but `longest` are NaN if there is no peak."""

    peak: float
    peak_above_chance: float
    low: float
    high: float
    half_length: float  # NaN too if the curve has not halved by the longest length
    longest: float


class _Tally(NamedTuple):
    sums: Floats  # of above chance (0) and of the windows that have it (1), by year and group
    ordered: Floats  # the windows' predictability, by group
    bounds: Ints  # where each group begins in that


def usual_lengths(longest: int) -> list[int]:
    """10, 12, … up to the longest, in wider steps where those would be too many."""
    return [*range(_SHORTEST, longest, 2 * max((longest - _SHORTEST) // 100, 1)), longest]


def curve(sample: Sample) -> pd.DataFrame:
    """Score a sample's windows, and sum them up in one row for each length that has an estimate.

    The columns are the mean predictability with its quartiles, chance, and above chance with its 95% interval.
    """
    groups = int(sample.lengths[-1]) + 1

    def tally(batch: Sample) -> _Tally:
        scores = batch.score(sample.shuffles)
        grouped = batch.groups(scores.windows).ravel()
        return _Tally(_by_year(batch, scores, grouped), *_by_group(scores.predictability.ravel(), grouped, groups))

    step = max(_BATCH // (sample.starts.shape[1] * len(sample.lengths)), 1)
    tallies = in_parallel(lambda top: tally(sample.take(slice(top, top + step))), range(0, len(sample.panel), step))
    counts = np.sum([np.diff(part.bounds) for part in tallies], axis=0)
    lengths = np.flatnonzero(counts)

    def describe(length: int) -> list[float]:
        values = np.concatenate([part.ordered[part.bounds[length] : part.bounds[length + 1]] for part in tallies])
        values.sort()
        positions = np.array([0.25, 0.5, 0.75]) * (len(values) - 1)
        below = values[positions.astype(int)]
        quartiles = below + (values[np.ceil(positions).astype(int)] - below) * (positions % 1)
        return [values.mean(dtype=np.float64), *quartiles]

    predictability, q25, median, q75 = np.reshape(in_parallel(describe, lengths.tolist()), (-1, 4)).T
    above = _over_years(np.sum([part.sums for part in tallies], axis=0), lengths, sample.per_year)
    columns = {
        "length": lengths,
        "predictability": predictability,
        "q25": q25,
        "median": median,
        "q75": q75,
        "windows": counts[lengths],
        "chance": predictability - above.mean,
        "above_chance": above.mean,
        "low": above.low,
        "high": above.high,
    }
    return pd.DataFrame(columns, index=lengths)


def at_one_length(sample: Sample) -> tuple[Scores, Estimate]:
    """For a sample with one length: its scores, of shape (places, starts), and their mean above chance."""
    scores = sample.score(sample.shuffles)
    sums = _by_year(sample, scores, sample.groups(scores.windows).ravel())
    return scores, _over_years(sums, sample.lengths, sample.per_year).at(0)


def _by_year(sample: Sample, scores: Scores, groups: Ints) -> Floats:
    start_years = (sample.starts // sample.per_year).ravel()
    years = sample.panel.values.shape[1] // sample.per_year + 1
    return _sums(scores.above_chance.reshape(len(start_years), -1), groups, start_years, years, sample.lengths[-1] + 1)


def _over_years(by_year: Floats, lengths: Ints, per_year: int) -> Estimate:
    """The mean of the windows of each length, from their sums and numbers by the year in which they start.

    Windows run on into later years, so the unit of evidence is a run of years twice as long as they are.
    """
    sums, held = by_year[:, :, lengths].transpose(0, 2, 1)
    runs = np.arange(sums.shape[1]) // np.ceil(2 * lengths / per_year).astype(int)[:, None]
    run_sums, run_held = np.zeros((2, *sums.shape))
    np.add.at(run_sums, (np.arange(len(sums))[:, None], runs), sums)
    np.add.at(run_held, (np.arange(len(sums))[:, None], runs), held)
    return summarise(ratio(run_sums, run_held), run_held)


def mean_between(table: pd.DataFrame, shortest: int, longest: int) -> dict[str, float] | None:
    """A curve's mean predictability and chance over its windows of these lengths, if it has any."""
    rows = table[table["length"].between(shortest, longest)]
    if rows.empty:
        return None
    return {name: float(np.average(rows[name], weights=rows["windows"])) for name in ("predictability", "chance")}


def horizon(table: pd.DataFrame, sample: Sample) -> Horizon:
    """The peak and half-length of `table`, which is the `curve` of `sample`, if the peak is large and no accident."""
    longest = float(table["length"].max())
    beyond_doubt = table["low"].max() >= SMALLEST_PEAK
    if not (beyond_doubt or (table["above_chance"].max() >= SMALLEST_PEAK and _beats_copies(sample))):
        return Horizon(np.nan, np.nan, np.nan, np.nan, np.nan, longest)
    from_peak = table.iloc[int(table["above_chance"].argmax()) :]
    peak = from_peak.iloc[0]
    halved = from_peak["length"][from_peak["above_chance"] <= peak["above_chance"] / 2]
    return Horizon(peak["length"], peak["above_chance"], peak["low"], peak["high"], float(halved.min()), longest)


def _beats_copies(sample: Sample) -> bool:
    """Whether the data's curve rises further above the mean curve than any copy's does, on some of the starts."""
    sample = sample.take(slice(None, None, max(len(sample.panel) // _PEAK_PLACES, 1)))
    sample = replace(sample, starts=sample.starts[:, :: ceil(sample.starts.size / _PEAK_STARTS)])
    scores = sample.score(0)
    groups = sample.groups(scores.windows)

    def totals(stretch: tuple[int, int, Ints]) -> Floats:
        place, source, which = stretch
        chosen = scores.windows.of_places(place).take(which)
        drawn = copies.of_place(sample.panel, place, chosen, source, range(PEAK_COPIES), shared=False)
        rows = np.vstack([scores.predictability[place, which].astype(np.float32), drawn.table]).astype(float)
        grouped = np.tile(groups[place, which], len(rows))
        return _sums(rows, grouped, np.arange(len(rows)), len(rows), int(sample.lengths[-1]) + 1)

    work = list(stretches(scores.windows, copies.sources(sample.panel, scores.windows), scores.known))
    if not work:
        return False
    curves = ratio(*np.sum(in_parallel(totals, work), axis=0))
    peaks = np.nanmax(curves - mean_of(curves, axis=0), axis=1, initial=-np.inf)
    return bool(peaks[0] > peaks[1:].max())


def of_outbreaks(outbreaks: Floats, lengths: Ints, method: Method) -> pd.DataFrame:
    """The `curve` of the windows that open with each outbreak. `outbreaks` has shape (runs, lengths[-1] or more)."""
    # Laid end to end, each outbreak is one block and so is shuffled within itself.
    values = outbreaks[:, : lengths[-1]].ravel()
    edges = np.arange(0, len(values) + 1, lengths[-1])
    panel = Panel.prepare(values, ["outbreaks"], None, method).for_mean_of(len(outbreaks))
    return curve(Sample(panel, edges[None, :-1], edges[-1:], lengths, edges, len(values) + 1))


@kernel
def _sums(table: Floats, groups: Ints, bins: Ints, bin_count: int, group_count: int) -> Floats:
    """The sum (0) and number (1) of the values, by each row's bin and each value's group."""
    sums = np.zeros((2, bin_count, group_count))
    width = table.shape[1]
    for row in range(len(table)):
        values = table[row]
        row_groups = groups[row * width :]
        totals = sums[0, min(bins[row], bin_count - 1)]
        counts = sums[1, min(bins[row], bin_count - 1)]
        for column in range(width):
            if not np.isnan(values[column]):
                group = np.uint32(row_groups[column])
                totals[group] += values[column]
                counts[group] += 1
    return sums


@kernel
def _by_group(values: Floats, groups: Ints, size: int) -> tuple[Floats, Ints]:
    """The values that are not NaN, ordered by group, and where each group begins."""
    counts = np.zeros(size, np.int64)
    for window in range(len(values)):
        counts[np.uint32(groups[window])] += not np.isnan(values[window])
    bounds = np.concatenate((np.zeros(1, np.int64), counts.cumsum()))
    ordered = np.empty(bounds[-1], np.float32)
    following = bounds.astype(np.uint64)
    for window in range(len(values)):
        if not np.isnan(values[window]):
            group = np.uint32(groups[window])
            ordered[following[group]] = values[window]
            following[group] += np.uint64(1)
    return ordered, bounds
