"""Values as forecasts see them: on a log scale, with what was known of them after each period.

Arrays here and in the rest of the engine have one row a period and one column a place. NaN is not reported.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints, kernel

RECENT_YEARS = 3  # the record that ranges, misses and warnings speak of
HALF_LIFE = 2  # years, of the weight of a past error or of an earlier season
FEWEST_IN_MEAN = 12  # periods, where a year has fewer
FAR_ABOVE = 1.5  # the factor by which a value must pass the record's highest to be outside it
FAR_BELOW = 4  # the same for its lowest, which a waning disease passes often
_WHOLE = 0.8  # of the positive values, for them to be counts
_LOW_RANK = 3  # a rate's offset is its third smallest value, so that a stray one or two do not set the scale
_SEASON_YEARS = 10  # an older year would have under a twentieth of the last one's weight
_NEARLY_ALL = 0.8
_RUN = 4  # positive values in a row, which end a time of zeros
_INCOMPLETE_SHARE = 0.5  # of each of the two values before
_INCOMPLETE_STEPS = 5  # typical steps from one period to the next
_STEPS_KEPT = 0.96


@dataclass(frozen=True, eq=False)
class Series:
    values: Floats  # never negative
    year: float  # its length in periods
    left_out: tuple[int, ...] = ()  # the places whose last value was dropped, as probably incomplete

    @cached_property
    def counts(self) -> bool:
        positive = self.values[self.values > 0]
        return bool(np.count_nonzero(positive == np.rint(positive)) >= _WHOLE * len(positive))

    @cached_property
    def offsets(self) -> Floats:
        """The c of log(x + c): one case for counts, and for rates one of the smallest positive values so far."""
        if self.counts:
            return np.ones(self.values.shape, np.float32)
        positive = np.where(self.values > 0, self.values, np.nan)
        offsets = ranked = np.fmin.accumulate(positive)
        for _ in range(_LOW_RANK - 1):
            ranked = np.fmin.accumulate(np.maximum(positive, delayed(ranked, 1)))
            offsets = np.fmax(offsets, ranked)
        # Opening zeros are a flat line on any scale, so they take the first one that there is.
        first = offsets[np.isfinite(offsets).argmax(axis=0), np.arange(offsets.shape[1])]
        return filled(offsets, filled(first, np.nanmin(first))).astype(np.float32)

    @cached_property
    def logs(self) -> Floats:
        return np.log(self.values.astype(np.float32) + self.offsets)

    @cached_property
    def reported(self) -> Bools:
        return np.asarray(~np.isnan(self.values))

    @cached_property
    def last_reported(self) -> Ints:
        """Each place's last period with a value, or −1."""
        return np.where(self.reported.any(axis=0), len(self.values) - 1 - self.reported[::-1].argmax(axis=0), -1)

    @property
    def recent(self) -> int:
        """The number of periods in the record."""
        return max(RECENT_YEARS * int(self.year), FEWEST_IN_MEAN)

    @property
    def fading(self) -> float:
        """The share of its weight that a past error keeps from one period to the next."""
        return float(0.5 ** (1 / (HALF_LIFE * self.year)))

    @cached_property
    def mean(self) -> Floats:
        """Of the logs of the trailing year."""
        return trailing_mean(self.logs, max(int(self.year), FEWEST_IN_MEAN))

    @cached_property
    def usual(self) -> Floats:
        """The mean of the logs around the same time of earlier years, later ones counting more.

        It rests on earlier years alone, so it has rows for a year past the last period. Yearly data have none.
        """
        reach = round(self.year / 26)  # two weeks on either side
        length = len(self.values) + max(int(self.year), FEWEST_IN_MEAN)
        logs = padded(self.logs, length)
        around = np.array([trailing_sum(part, 2 * reach + 1) for part in (filled(logs, 0), np.isfinite(logs))])
        sums = np.zeros_like(around)
        for years_back in range(1, _SEASON_YEARS + 1):
            lag = round(years_back * self.year) - reach
            if self.year > 1 and lag < length:
                sums[:, lag:] += 0.5 ** (years_back / HALF_LIFE) * around[:, :-lag]
        return divided(*sums)

    @cached_property
    def highest(self) -> Floats:
        return self._record(np.fmax, self.values)

    def _record(self, extreme: np.ufunc, values: Floats) -> Floats:
        """The recent years' extreme as it stood a quarter of a year before, so that a surge is not its own record."""
        covered = 1
        while covered < self.recent:  # each pass doubles the stretch
            step = min(covered, self.recent - covered)
            values = extreme(values, delayed(values, step))
            covered += step
        return delayed(values, max(int(self.year) // 4, 3))

    @cached_property
    def beyond(self) -> Ints:
        """1 where a value is far above the record, −1 where it is far below, and otherwise 0."""
        values = self.values.astype(np.float32)
        years = self.reported.cumsum(axis=0, dtype=np.float32) / self.year
        # Among small counts and zeros, a case or two more is no news.
        one_case = np.sqrt(np.where(self.counts | np.logical_or.accumulate(values == 0), self.offsets, 0))

        def exceeds(high: Floats, low: Floats, factor: float) -> Bools:
            return np.asarray((high > factor * low) & (np.sqrt(high) - np.sqrt(low) > one_case))

        # An outbreak out of season can stay below the yearly peak. It is twice as far from usual as ever before.
        usual = self.usual[: len(values)]
        furthest = np.maximum(self._record(np.fmax, self.logs - usual), 0)
        out_of_season = (years > 2.25) & (self.logs - usual > 2 * furthest)
        out_of_season &= exceeds(values, np.maximum(np.exp(usual + furthest) - self.offsets, 0), FAR_ABOVE)
        above = exceeds(values, self.highest, FAR_ABOVE) | out_of_season
        below = (years > 1.25) & exceeds(self._record(np.fmin, values), values, FAR_BELOW)  # it has seen a low season
        return np.asarray(above.astype(np.int8) - below)

    @cached_property
    def mostly_zero(self) -> Bools:
        """Whether nearly all of the record's values are zero, with no outbreak under way."""
        zeros, reports = (trailing_sum(marked, self.recent) for marked in (self.values == 0, self.reported))
        outbreak = (trailing_sum(self.values > 0, _RUN) == _RUN) | (self.beyond > 0)
        return np.asarray((zeros > _NEARLY_ALL * reports) & ~outbreak)

    def without_incomplete(self) -> "Series":
        """Without each place's last value, where that is `probably_incomplete`."""
        places = np.flatnonzero(probably_incomplete(self)[self.last_reported, np.arange(self.values.shape[1])])
        if not len(places):
            return self
        values = self.values.copy()
        values[self.last_reported[places], places] = np.nan
        return replace(self, values=values, left_out=tuple(places))


def probably_incomplete(series: Series) -> Bools:
    """Whether each value, were it the last, is too sudden a fall to believe.

    It is under half of both the values before it, and the fall is several times the place's typical step.
    """
    before = delayed(series.logs, 1)
    typical_step = delayed(smoothed(np.abs(series.logs - before), _STEPS_KEPT), 1)
    level = np.minimum(delayed(series.values, 1), delayed(series.values, 2))
    fall = np.log(level + series.offsets) - series.logs
    # After a quiet spell the steps are too small to go by. The square root of a count has a noise of a half.
    beyond_chance = (np.sqrt(level) - np.sqrt(series.values) > 2) | (not series.counts)
    halved = series.values < _INCOMPLETE_SHARE * level
    return np.asarray(halved & beyond_chance & (fall > _INCOMPLETE_STEPS * typical_step))


def filled(values: Floats, instead: Floats | float) -> Floats:
    return np.where(np.isnan(values), instead, values)


def divided(above: Floats, below: Floats) -> Floats:
    """NaN, with no warning, where there is nothing to divide by."""
    return np.asarray(above / np.where(below > 0, below, np.nan))


def padded(values: Floats, length: int) -> Floats:
    """With unreported periods added up to this length."""
    return np.concatenate([values, np.full((length - len(values), *values.shape[1:]), np.nan, values.dtype)])


def delayed(values: Floats, periods: int) -> Floats:
    """Each period's value from so many periods before."""
    earlier = np.full_like(values, np.nan)
    earlier[periods:] = values[: max(len(values) - periods, 0)]
    return earlier


def trailing_sum(values: Floats | Bools, periods: int) -> Floats:
    totals = values.cumsum(axis=0, dtype=np.float64)
    totals[periods:] -= totals[:-periods].copy()
    return totals.astype(np.float32)


def trailing_mean(values: Floats, periods: int) -> Floats:
    return divided(trailing_sum(filled(values, 0), periods), trailing_sum(np.isfinite(values), periods))


def smoothed(values: Floats, keep: float) -> Floats:
    """The mean of the reported values up to each period, whose weights shrink to `keep` of themselves each period."""
    columns = np.ascontiguousarray(values, np.float32).reshape(len(values), -1)
    return _smoothed(columns, keep).reshape(values.shape)


@kernel
def _smoothed(values: Floats, keep: float) -> Floats:
    means = np.empty_like(values)
    mean = np.full(values.shape[1], np.nan)
    weight = np.zeros(values.shape[1])
    for now in range(len(values)):
        for column in range(values.shape[1]):
            value = values[now, column]
            weight[column] *= keep
            if not np.isnan(value):
                weight[column] += 1
                before = value if np.isnan(mean[column]) else mean[column]
                mean[column] = before + (value - before) / weight[column]
            means[now, column] = mean[column]
    return means
