"""The one way to summarise. Years are the unit of evidence: overlapping windows are not."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from .significance import verdict
from .verdicts import Verdict

FEWEST_EARLIER_YEARS = 3  # to know how much years usually differ
MOST_EARLIER_YEARS = 10  # recent years say best how much years differ now
_POOLING_ROUNDS = 10


class Estimate(NamedTuple):
    """A mean over years with its 95% interval, which is NaN for a single year. Each is a number, or one a place."""

    mean: Floats
    low: Floats
    high: Floats
    error: Floats
    years: Ints

    def at(self, place: int) -> "Estimate":
        return Estimate(self.mean[place], self.low[place], self.high[place], self.error[place], self.years[place])

    def columns(self, name: str) -> dict[str, Floats]:
        return {name: self.mean, f"{name}_low": self.low, f"{name}_high": self.high}


class Comparison(NamedTuple):
    difference: float
    p_value: float  # NaN with too few years
    margin: float  # a larger difference is clear

    @property
    def verdict(self) -> Verdict:
        return verdict(self.difference, self.p_value)


def summarise(yearly: Floats, weights: Floats | None = None) -> Estimate:
    """The t interval of the mean along the last axis, passing over NaN."""
    known = ~np.isnan(yearly)
    weights = np.where(known, 1.0 if weights is None else weights, 0.0)
    years = known.sum(axis=-1)
    mean = ratio(np.nansum(weights * yearly, axis=-1), weights.sum(axis=-1))
    squares = np.nansum((weights * (yearly - mean[..., None])) ** 2, axis=-1)
    error = ratio(np.sqrt(ratio(squares * years, years - 1)), weights.sum(axis=-1))
    margin = error * t_margin(years - 1)
    # No score or change of score lies beyond ±1, however few the years.
    return Estimate(mean, np.maximum(mean - margin, -1), np.minimum(mean + margin, 1), error, years)


def ratio(sums: Floats | Ints, counts: Floats | Ints) -> Floats:
    """NaN where there is nothing to count."""
    return np.asarray(sums / np.where(counts > 0, counts, np.nan))


def mean_of(values: Floats, axis: int | None = None) -> Floats:
    """`np.nanmean`, without its warning for a mean of nothing."""
    return ratio(np.asarray(np.nansum(values, axis=axis, dtype=np.float64)), np.sum(~np.isnan(values), axis=axis))


def median_of(values: Floats) -> Floats:
    """`np.nanmedian` of each row, which that function would visit one by one in Python."""
    ordered = np.sort(values, axis=1)
    held = (~np.isnan(values)).sum(axis=1, keepdims=True)
    return np.asarray(np.take_along_axis(ordered, np.hstack([(held - 1) // 2, held // 2]), axis=1).mean(axis=1))


def pooled(yearly: Floats) -> Floats:
    """Each year's mean over the places (rows), allowing for which are there: a place that joins late is no change."""
    years = mean_of(yearly, axis=0)
    for _ in range(_POOLING_ROUNDS):
        places = mean_of(yearly - years, axis=1)
        years = mean_of(yearly - places[:, None], axis=0) + mean_of(places)
    return years


def t_margin(freedom: Ints | Floats) -> Floats:
    """The standard errors on each side of a 95% interval."""
    from scipy.special import stdtrit  # slow to import

    distinct, which = np.unique(freedom, return_inverse=True)
    return np.asarray(stdtrit(distinct.astype(float), 0.975)[which].reshape(np.shape(freedom)))


def t_test(difference: Floats | float, error: Floats | float, freedom: Floats | Ints | float) -> Floats:
    """The two-sided p."""
    from scipy.special import stdtr

    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(2 * stdtr(np.asarray(freedom, float), -np.abs(np.divide(difference, error))))


def compare_paired(first: Floats, second: Floats) -> Comparison:
    """The first against the second, over the years that both have."""
    difference = summarise(first - second)
    return _compared(float(difference.mean), float(difference.error), int(difference.years) - 1)


def compare_means(first: Estimate, second: Estimate) -> Comparison:
    """The first against the second, with the fewer of their years as the degrees of freedom."""
    freedom = int(np.minimum(first.years, second.years)) - 1
    return _compared(float(first.mean - second.mean), float(np.hypot(first.error, second.error)), freedom)


def compare_latest(yearly: Floats) -> Comparison:
    """The last year against the one before it, judged by how much the years before the last differ."""
    difference = float(yearly[-1] - yearly[-2])
    earlier = yearly[:-1][~np.isnan(yearly[:-1])]
    if len(earlier) < FEWEST_EARLIER_YEARS:
        return Comparison(difference, np.nan, np.nan)
    return _compared(difference, np.sqrt(2) * earlier.std(ddof=1), len(earlier) - 1)


def _compared(difference: float, error: float, freedom: int) -> Comparison:
    return Comparison(difference, float(t_test(difference, error, freedom)), error * float(t_margin(np.array(freedom))))
