"""Simple forecasts replayed through a series: each is made, and chosen, from the values known at the time.

Everything here is on a log scale, so an error is the logarithm of the factor by which a forecast missed.
These kernels call each other, so they share a file (see `kernel`).
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from ..arrays import Floats, kernel
from .backtest import smoothed_by_each

HALF_LIFE = 2  # years, of the weight of a past error or of an earlier season
SMOOTHING = np.array([1.0, 0.6, 0.3, 0.1])  # 1 gives the last value
RELAXING = (1.0, 0.9, 0.7)  # the share of a departure from a reference that is left after one period
_TREND_LEVEL = 0.6
_TREND_SLOPE = 0.3
_TREND_DAMPING = 0.8
_SEASON_REACH = 2  # periods on either side of the same time of year
_SEASON_YEARS = 10  # an older year would have under a twentieth of the last one's weight
_REFERENCES = 2
_CANDIDATES = _REFERENCES + _REFERENCES * len(SMOOTHING) * len(RELAXING) + 1


class Errors(NamedTuple):
    """Absolute errors, with one row a lead and one column for the period that was forecast. NaN is not scored."""

    simple: Floats  # of the candidate that had done best until then
    reference: Floats  # of the reference that had
    last_value: Floats


class _Known(NamedTuple):
    """What the candidates are made from, as known after each period."""

    mean: Floats
    usual: Floats  # for that time of year. It rests on earlier years alone, so it is known half a year before
    levels: Floats  # one row a smoothing constant
    departures: Floats  # from the usual level, smoothed likewise
    trend_level: Floats
    trend_slope: Floats


def offsets(values: Floats, counts: bool) -> Floats:
    """The c of log(x + c) at each period: 1 for counts, and for rates the smallest positive value so far."""
    if counts:
        return np.ones(len(values))
    return np.fmin.accumulate(np.where(values > 0, values, np.nan))


def to_logs(values: Floats, counts: bool) -> Floats:
    """Negative values, which revisions leave, become gaps."""
    return np.log(np.where(values >= 0, values, np.nan) + offsets(values, counts))


def fading(year: float) -> float:
    """The share of its weight that a past error keeps from one period to the next."""
    return float(0.5 ** (1 / (HALF_LIFE * year)))


@kernel
def _running_totals(logs: Floats) -> tuple[Floats, Floats]:
    """The sum and the number of the reported values before each position."""
    sums = np.zeros(len(logs) + 1)
    counts = np.zeros(len(logs) + 1)
    for now in range(len(logs)):
        reported = not np.isnan(logs[now])
        sums[now + 1] = sums[now] + (logs[now] if reported else 0.0)
        counts[now + 1] = counts[now] + reported
    return sums, counts


@kernel
def trailing_mean(logs: Floats, length: int) -> Floats:
    sums, counts = _running_totals(logs)
    means = np.empty(len(logs))
    for now in range(len(logs)):
        first = max(now + 1 - length, 0)
        means[now] = (sums[now + 1] - sums[first]) / (counts[now + 1] - counts[first])
    return means


@kernel
def _usual_level(logs: Floats, year: float) -> Floats:
    """The mean around the same time of earlier years, later ones counting more. NaN if none was reported."""
    sums, counts = _running_totals(logs)
    total = np.zeros(len(logs))
    weights = np.zeros(len(logs))
    for years_back in range(1, _SEASON_YEARS + 1):
        lag = round(years_back * year)
        weight = 0.5 ** (years_back / HALF_LIFE)
        for now in range(lag, len(logs)):
            first = max(now - lag - _SEASON_REACH, 0)
            end = now - lag + _SEASON_REACH + 1
            total[now] += weight * (sums[end] - sums[first])
            weights[now] += weight * (counts[end] - counts[first])
    return total / weights


@kernel
def _damped_trend(logs: Floats) -> tuple[Floats, Floats]:
    """Holt's level and slope after each period. Through a gap they follow their own forecast."""
    levels = np.empty(len(logs))
    slopes = np.empty(len(logs))
    level = np.nan
    slope = 0.0
    for now in range(len(logs)):
        slope *= _TREND_DAMPING
        level = logs[now] if np.isnan(level) else level + slope
        if not np.isnan(logs[now]):
            correction = _TREND_LEVEL * (logs[now] - level)
            level += correction
            slope += _TREND_SLOPE * correction
        levels[now] = level
        slopes[now] = slope
    return levels, slopes


@kernel
def _fill_candidates(forecasts: Floats, known: _Known, lead: int) -> None:
    """One row for each period that a forecast is made in, and one column a candidate. The references come first."""
    kept = np.array(RELAXING) ** lead
    trend_reach = (_TREND_DAMPING ** np.arange(1, lead + 1)).sum()
    for origin in range(len(forecasts) - lead):
        mean = known.mean[origin]
        seasonal = not np.isnan(known.usual[origin] + known.usual[origin + lead])
        usual = mean if np.isnan(known.usual[origin + lead]) else known.usual[origin + lead]
        forecasts[origin, 0] = mean
        forecasts[origin, 1] = usual
        column = _REFERENCES
        for constant in range(len(SMOOTHING)):
            level = known.levels[constant, origin]
            # Without a usual level at both ends, the level itself moves toward the reference.
            departure = known.departures[constant, origin] if seasonal else level - usual
            for speed in range(len(RELAXING)):
                forecasts[origin, column] = mean + kept[speed] * (level - mean)
                forecasts[origin, column + 1] = usual + kept[speed] * departure
                column += 2
        forecasts[origin, column] = known.trend_level[origin] + trend_reach * known.trend_slope[origin]


@kernel
def errors_of_best(forecasts: Floats, candidates: int, logs: Floats, lead: int, keep: float) -> Floats:
    """The error at each period, of whichever of the first `candidates` columns had the lowest past error at the time.

    `keep` is the `fading` of past errors. A forecast is made only in a reported period: from inside a gap, its true
    lead would be longer.
    """
    past = np.zeros(candidates)
    errors = np.full(len(logs), np.nan)
    best = 0
    for now in range(len(logs)):
        if now >= lead and not np.isnan(logs[now] + logs[now - lead]):
            actual = logs[now]
            made_in = uint64(now - lead)
            to_beat = keep * past[best] + abs(actual - forecasts[made_in, best])
            beaten_by = 0
            for candidate in range(uint64(candidates)):
                error = keep * past[candidate] + abs(actual - forecasts[made_in, candidate])
                past[candidate] = error
                beaten_by += error < to_beat
            if beaten_by:  # rare, which spares a search in every period
                best = int(np.argmin(past))
        else:
            past *= keep
        if now + lead < len(logs) and not np.isnan(logs[now]):
            errors[now + lead] = abs(logs[now + lead] - forecasts[now, best])
    return errors


def replay(logs: Floats, year: float, leads: int) -> Errors:
    """The errors at leads from 1 to `leads`, which must not exceed half a year. `year` is its length in periods.

    A series' first year only teaches which candidate to choose. It has no usual level, so scoring it would credit
    recent data with what the season explains.
    """
    usual = _usual_level(logs, year)
    known = _Known(
        trailing_mean(logs, int(year)),
        usual,
        smoothed_by_each(logs, SMOOTHING),
        smoothed_by_each(logs - usual, SMOOTHING),
        *_damped_trend(logs),
    )
    first_scored = int(np.argmax(~np.isnan(logs))) + int(year)
    return _errors(logs, known, leads, fading(year), first_scored)


@kernel
def _errors(logs: Floats, known: _Known, leads: int, keep: float, first_scored: int) -> Errors:
    shape = (leads, len(logs))
    errors = Errors(np.full(shape, np.nan), np.full(shape, np.nan), np.full(shape, np.nan))
    forecasts = np.empty((len(logs), _CANDIDATES))
    for lead in range(1, leads + 1):
        _fill_candidates(forecasts, known, lead)
        simple = errors_of_best(forecasts, _CANDIDATES, logs, lead, keep)
        reference = errors_of_best(forecasts, _REFERENCES, logs, lead, keep)
        for now in range(first_scored, len(logs)):
            errors.simple[lead - 1, now] = simple[now]
            errors.reference[lead - 1, now] = reference[now]
            errors.last_value[lead - 1, now] = abs(logs[now] - logs[now - lead])
    return errors
