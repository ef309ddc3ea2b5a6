"""The one way to summarise. Years are the unit of evidence: overlapping windows are not."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from .significance import verdict
from .verdicts import Verdict

FEWEST_OWN_YEARS = 4  # for an interval, where there is no spread to borrow
BORROWED_YEARS = 8  # the weight of other places' spread. A place with as many of its own needs none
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
    """The mean along the last axis with its t interval, passing over NaN. `weights` has the shape of `yearly`."""
    known = ~np.isnan(yearly)
    weights = np.where(known, 1.0 if weights is None else weights, 0.0)
    years = known.sum(axis=-1)
    mean = ratio(np.nansum(weights * yearly, axis=-1), weights.sum(axis=-1))
    squares = np.nansum((weights * (yearly - mean[..., None])) ** 2, axis=-1)
    error = ratio(np.sqrt(ratio(squares * years, years - 1)), weights.sum(axis=-1))
    return _with_interval(mean, error, years - 1, years)


def of_overlapping(yearly: Floats, window_years: float) -> Estimate:
    """`summarise`, where each year's windows may share periods with other years', and so count for less."""
    plain = summarise(yearly)
    overlap = np.minimum(max(window_years, 1), plain.years)
    # Years that share periods also differ too little among themselves.
    error = plain.error * np.sqrt(ratio(overlap * (plain.years - 1), plain.years - overlap))
    return _with_interval(plain.mean, error, ratio(plain.years, overlap) - 1, plain.years)


def variance_between_years(yearly: Floats) -> float:
    """How much a place's years (columns) differ, over all the places (rows). NaN if that rests on too few."""
    freedom = np.maximum((~np.isnan(yearly)).sum(axis=1) - 1, 0).sum()
    return float(_squares(yearly).sum() / freedom) if freedom >= BORROWED_YEARS else np.nan


def moderated(yearly: Floats, usual_variance: float) -> Estimate:
    """Each place's mean and interval, from `yearly` of shape (places, years).

    A place with few years borrows the `usual_variance`. If that is NaN, one with very few has no interval.
    """
    years = (~np.isnan(yearly)).sum(axis=1)
    variance, freedom = _moderated_variance(yearly, usual_variance)
    if np.isnan(usual_variance):
        variance[years < FEWEST_OWN_YEARS] = np.nan
    variance[years < 2] = np.nan
    return _with_interval(mean_of(yearly, axis=1), np.sqrt(ratio(variance, years)), freedom, years)


def _moderated_variance(yearly: Floats, usual: float) -> tuple[Floats, Ints]:
    years = (~np.isnan(yearly)).sum(axis=-1)
    borrowed = np.where((years < BORROWED_YEARS) & ~np.isnan(usual), BORROWED_YEARS, 0)
    freedom = years - 1 + borrowed
    return ratio(_squares(yearly) + borrowed * np.nan_to_num(usual), freedom), freedom


def _squares(yearly: Floats) -> Floats:
    return np.asarray(np.nansum((yearly - mean_of(yearly, axis=-1)[..., None]) ** 2, axis=-1))


def _with_interval(mean: Floats, error: Floats, freedom: Floats | Ints, years: Ints) -> Estimate:
    margin = error * t_margin(freedom)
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
    """Each year's mean over the places, with shape (years,), from `yearly` of shape (places, years).

    It allows for which places are there, so one that joins late is no change.
    """
    years = mean_of(yearly, axis=0)
    for _ in range(_POOLING_ROUNDS):
        places = mean_of(yearly - years, axis=1)
        years = mean_of(yearly - places[:, None], axis=0) + mean_of(places)
    return years


def t_margin(freedom: Ints | Floats) -> Floats:
    """The standard errors on each side of a 95% interval, for each of these degrees of freedom."""
    from scipy.special import stdtrit  # slow to import

    distinct, which = np.unique(freedom, return_inverse=True)
    return np.asarray(stdtrit(distinct.astype(float), 0.975)[which].reshape(np.shape(freedom)))


def t_test(difference: Floats | float, error: Floats | float, freedom: Floats | Ints | float) -> Floats:
    """The two-sided p of each difference, given its standard error and degrees of freedom."""
    from scipy.special import stdtr

    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(2 * stdtr(np.asarray(freedom, float), -np.abs(np.divide(difference, error))))


def compare_paired(first: Floats, second: Floats) -> Comparison:
    """The first against the second by a paired t test, over the years that both have. Each has shape (years,)."""
    difference = summarise(first - second)
    return _compared(float(difference.mean), float(difference.error), int(difference.years) - 1)


def compare_means(first: Estimate, second: Estimate) -> Comparison:
    """The first against the second, by Welch's test."""
    error, freedom = _welch(first, second)
    return _compared(float(first.mean - second.mean), float(error), float(freedom))


def compare_latest(yearly: Floats, usual_variance: float) -> Comparison:
    """One place's last year against the one before, in `yearly` of shape (years,).

    It is judged by how much the earlier years differ or, if those are few, by other places' `usual_variance`.
    """
    variance, freedom = _moderated_variance(yearly[:-1], usual_variance)
    if freedom < 2:
        return Comparison(float(yearly[-1] - yearly[-2]), np.nan, np.nan)
    return _compared(float(yearly[-1] - yearly[-2]), float(np.sqrt(2 * variance)), int(freedom))


def difference(first: Estimate, second: Estimate) -> Estimate:
    """The first mean minus the second, with Welch's interval. Each is a number, or one a place."""
    return _with_interval(first.mean - second.mean, *_welch(first, second), first.years + second.years)


def _welch(first: Estimate, second: Estimate) -> tuple[Floats, Floats]:
    """The error of their difference, and its degrees of freedom, rounded down so that few distinct ones occur."""
    error = np.hypot(first.error, second.error)
    spread = ratio(first.error**4, first.years - 1) + ratio(second.error**4, second.years - 1)
    return error, np.floor(ratio(error**4, spread))


def _compared(difference: float, error: float, freedom: float) -> Comparison:
    return Comparison(difference, float(t_test(difference, error, freedom)), error * float(t_margin(np.array(freedom))))
