"""Scores of separate windows, seen year by year."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..inference.estimates import ratio
from ..inference.significance import Tested, by_drawing
from ..pool import in_parallel
from . import copies
from .copies import COMPLETE
from .scoring import Scores, stretches, with_chance


@dataclass(frozen=True)
class Yearly:
    """Scores of separate windows, seen as one value a place (rows) and year (columns)."""

    scores: Scores
    groups: Ints  # each window's year, or run of years, as `windows.yearly` numbers them
    keep_partial: bool = False

    def with_chance(self, shuffles: int, shared: bool = True) -> "Yearly":
        """Copies are made only of the windows that count."""
        return replace(self, scores=with_chance(self.scores, shuffles, self.counted, shared=shared))

    @cached_property
    def only_partial(self) -> Bools:
        """Places that have no other windows than partial ones."""
        whole = self.scores.known & ~self.scores.partial
        return np.asarray(self.scores.known.any(axis=1) & ~whole.any(axis=1))

    @cached_property
    def counted(self) -> Bools:
        return np.asarray(self.scores.known & (~self.scores.partial | self.only_partial[:, None] | self.keep_partial))

    @cached_property
    def first_windows(self) -> Ints:
        return np.unique(self.groups, return_index=True)[1]

    @cached_property
    def starts(self) -> Ints:
        return self.scores.windows.starts[self.first_windows]

    @cached_property
    def ends(self) -> Ints:
        return np.maximum.reduceat(self.scores.windows.ends, self.first_windows)

    @cached_property
    def above_chance(self) -> Floats:
        return self.by_year(self.scores.above_chance)

    def by_year(self, by_window: Floats) -> Floats:
        """The mean of each year's counted windows."""
        counted = self.counted & ~np.isnan(by_window)
        sums = np.add.reduceat(np.where(counted, by_window, 0.0), self.first_windows, axis=1)
        return ratio(sums, np.add.reduceat(counted.astype(int), self.first_windows, axis=1))

    def against_chance(self) -> Tested:
        """Whether each place's counted windows together beat those of its copies."""
        testable = np.asarray(self.counted.any(axis=1) & (self.scores.shuffles > 0))
        return by_drawing(self._count_reaching, testable, self.scores.shuffles)

    def _count_reaching(self, places: Ints, numbers: range) -> Ints:
        panel = self.scores.panel.take(places)
        windows = self.scores.windows
        observed = self.scores.predictability[places].astype(np.float32)
        counted = self.counted[places]
        source = copies.sources(panel, windows)
        complete = counted & (source == COMPLETE)
        excess = np.zeros((len(places), len(numbers)), np.float32)
        if complete.any():
            table = copies.of_complete(windows, panel.method, numbers).table
            for window in range(len(windows)):
                rows = complete[:, window]
                excess[rows] += np.nan_to_num(table[:, window] - observed[rows, window, None])

        def sum_excess(stretch: tuple[int, int, Ints]) -> Floats:
            place, kind, which = stretch
            table = copies.of_place(panel, place, windows.take(which), kind, numbers).table
            return np.asarray(np.nansum(table - observed[place, which], axis=1))

        # The same stretches as were scored, so that their copies are remembered.
        others = list(stretches(windows, source, counted & (source != COMPLETE)))
        for (place, _, _), summed in zip(others, in_parallel(sum_excess, others), strict=True):
            excess[place] += summed
        return np.asarray((excess >= 0).sum(axis=1))
