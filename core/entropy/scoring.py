"""The one way to score: the data's predictability in each window, beside what chance gives there."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints, kernel
from ..pool import in_parallel, in_parts
from . import copies
from .copies import COMPLETE, GAPS, VALUES, Copies
from .kernels import Entropies
from .measuring import measure
from .panel import Panel
from .windows import Windows

PARTIAL_SHARE = 0.1  # of a window, in one run of missing periods
_COMPLETE_COPIES = 4_999  # all windows without gaps share these
_COMPLETE_VALUES = 1_000_000  # in those copies together, unless more shuffles are asked for
_STRETCH = 1_024  # rolling windows copied at a time, which bounds memory however long the series


@dataclass(frozen=True)
class Scores:
    """One row a place and one column a window. Everything is NaN where the data have no estimate."""

    panel: Panel
    windows: Windows
    shuffles: int
    found: Entropies
    chance: Floats  # NaN with no shuffles
    chance_low: Floats  # the 5–95% band. With `p_value`, it has no columns unless windows were tested
    chance_high: Floats
    p_value: Floats

    @cached_property
    def predictability(self) -> Floats:
        return 1 - self.found.entropy

    @cached_property
    def above_chance(self) -> Floats:
        return self.predictability - self.chance

    @property
    def band_above_chance(self) -> tuple[Floats, Floats]:
        return self.chance_low - self.chance, self.chance_high - self.chance

    @cached_property
    def known(self) -> Bools:
        return self.found.pair >= 0

    @cached_property
    def partial(self) -> Bools:
        """One long gap removes a part of the season, and chance does not correct for that."""
        return has_long_gap(self.panel.values, self.windows.starts, self.windows.ends)


def score(panel: Panel, windows: Windows, shuffles: int, *, tested: bool = False, shared: bool = True) -> Scores:
    """Score every window of every place against `shuffles` copies or more, in arrays of shape (places, windows).

    `tested` adds each window's chance band and p. Without `shared`, places with gaps get independent copies, so that a
    few each are enough for a mean over places.
    """
    found = measure(panel, windows)
    unknown = np.broadcast_to(np.nan, found.entropy.shape)
    observed = Scores(panel, windows, 0, found, unknown, unknown, unknown, unknown)
    return with_chance(observed, shuffles, observed.known, tested=tested, shared=shared)


def with_chance(observed: Scores, shuffles: int, wanted: Bools, *, tested: bool = False, shared: bool = True) -> Scores:
    """Add chance to scores that have none, where `wanted`, of shape (places, windows). The rest is as in `score`."""
    if not shuffles or not wanted.size:
        return replace(observed, shuffles=shuffles)
    panel = observed.panel
    windows = observed.windows
    low, high, p_value = np.full((3, len(panel), len(windows) if tested else 0), np.nan)
    scores = Scores(panel, windows, shuffles, observed.found, np.full(wanted.shape, np.nan), low, high, p_value)
    source = copies.sources(panel, windows)
    if windows.lengths:
        _fill_complete(scores, wanted & (source == COMPLETE))
        wanted = wanted & (source != COMPLETE)

    def fill(stretch: tuple[int, int, Ints]) -> None:
        place, kind, which = stretch
        drawn = copies.of_place(panel, place, windows.of_places(place).take(which), kind, range(shuffles), shared)
        scores.chance[place, which] = drawn.mean
        if tested:
            low[place, which], high[place, which] = drawn.band
            p_value[place, which] = drawn.p_values(scores.predictability[place, which])

    in_parallel(fill, list(stretches(windows, source, wanted)))
    return scores


def stretches(windows: Windows, source: Ints, wanted: Bools) -> Iterator[tuple[int, int, Ints]]:
    """The wanted windows in groups that are copied together: (place, source, the windows' numbers).

    `source` and `wanted` have shape (places, windows).
    """
    for place in np.flatnonzero(wanted.any(axis=1)).tolist():
        from_values = source[place] == VALUES
        for kind, chosen in ((GAPS, wanted[place] & ~from_values), (VALUES, wanted[place] & from_values)):
            which = np.flatnonzero(chosen)
            most = max(_STRETCH, 4 * windows.lengths[0]) if windows.rolling else len(which)
            yield from ((place, kind, part) for part in in_parts(which, most))


def _fill_complete(scores: Scores, complete: Bools) -> None:
    """Without gaps, chance depends on a window's length alone."""
    if not complete.any():
        return
    lengths = np.array(scores.windows.lengths)
    count = max(scores.shuffles, min(_COMPLETE_COPIES, _COMPLETE_VALUES // int(lengths.max())))
    examples = Windows(np.zeros_like(lengths), lengths, np.empty(0, np.int64), scores.windows.lengths)
    drawn = copies.of_complete(examples, scores.panel.method, range(count))
    by_length = np.full(lengths.max() + 1, np.nan)
    by_length[lengths] = drawn.mean
    _look_up(
        by_length, np.atleast_2d(scores.windows.starts), np.atleast_2d(scores.windows.ends), complete, scores.chance
    )
    if scores.p_value.size:
        _test_complete(scores, complete, drawn)


def _test_complete(scores: Scores, complete: Bools, drawn: Copies) -> None:
    for column, length in enumerate(scores.windows.lengths):
        chosen = complete & (scores.windows.ends - scores.windows.starts == length)
        ordered = np.sort(drawn.table[:, column])
        ordered = ordered[~np.isnan(ordered)]
        below = np.searchsorted(ordered, scores.predictability[chosen].astype(np.float32))
        scores.chance_low[chosen], scores.chance_high[chosen] = drawn.band[:, column]
        scores.p_value[chosen] = (1 + len(ordered) - below) / (1 + len(ordered))


@kernel
def _look_up(by_length: Floats, starts: Ints, ends: Ints, chosen: Bools, out: Floats) -> None:
    for place in range(len(out)):
        place_starts = starts[place % len(starts)]
        place_ends = ends[place % len(ends)]
        for w in range(out.shape[1]):
            if chosen[place, w]:
                out[place, w] = by_length[np.uint32(place_ends[w] - place_starts[w])]


@kernel
def has_long_gap(values: Floats, starts: Ints, ends: Ints) -> Bools:
    """Which windows are partial, with shape (places, windows), in `values` of shape (places, periods).

    The windows' `starts` and `ends` must never go back.
    """
    partial = np.zeros((len(values), len(starts)), np.bool_)
    for place in range(len(values)):
        run = first = 0  # where the present run of gaps began, and the first window that ends after that
        for i in range(values.shape[1] + 1):
            if i < values.shape[1] and np.isnan(values[place, i]):
                continue
            while first < len(ends) and ends[first] < run:
                first += 1
            w = first
            while run < i and w < len(starts) and starts[w] < i:
                partial[place, w] |= min(i, ends[w]) - max(run, starts[w]) > PARTIAL_SHARE * (ends[w] - starts[w])
                w += 1
            run = i + 1
    return partial
