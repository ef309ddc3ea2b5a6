"""Is it rising? The slope of the last few log values, against the noise that the place has shown at such a level."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints
from ..inference.estimates import t_test
from .series import Series, divided, filled, trailing_mean

SPANS = (3, 5, 8)  # periods. A short one sees a turn early, and a long one a slow change
FALSE_ALARMS = 0.1  # allowed for one place
JOINT_FALSE_ALARMS = 0.04  # for several signals. A headline speaks of this period and the last, and noise has spikes
LATE_SHARE = 0.25  # of the last value, which may not have been reported yet
_SMALLEST = 0.02  # change a period that is worth a word
_STEADY = 0.1  # the change a period that must be unlikely, for a series to be steady
_MOST_FREEDOM = 10  # however long the record, real noise has heavier tails than normal noise
_NEARNESS = 1.5  # how fast a past period's say in the noise fades with the log distance of its level


class Trends(NamedTuple):
    """One entry a place."""

    trend: NDArray[np.str_]  # rising, falling, steady or unclear
    change: Floats  # from one period to the next, as a share
    span: Ints  # the periods that it was measured over
    p_value: Floats  # allowing for the choice among spans


def trends(series: Series, ends: Ints) -> Trends:
    """Each place's trend up to its period in `ends`. It needs a value there, and uses none that is later."""
    places = np.arange(len(ends))
    periods = ends + np.arange(1 - series.recent, 1)[:, None]
    values = np.where(periods >= 0, series.values[periods.clip(0), places], np.nan)
    logs = np.log(np.maximum(values, series.offsets[ends, places] / 2))
    noise, freedom = _noise(logs, series.counts)
    slopes, errors = np.array([_slope(logs[-span:], noise) for span in SPANS]).swapaxes(0, 1)

    falls = np.array([_slope(_made_up(logs)[-span:], noise)[0] for span in SPANS])
    shown = np.where(slopes < 0, np.minimum(falls, 0), slopes)
    p_values = np.minimum(len(SPANS) * t_test(shown, errors, freedom), 1)
    # A longer span says nothing of today once the last values have turned.
    turned = (np.sign(slopes) * slopes[0] < -errors[0] / 2) | (np.sign(slopes) * (logs[-1] - logs[-2]) < -2 * noise)
    p_values[turned | ~(np.abs(slopes) >= _SMALLEST) | np.isnan(p_values)] = 1

    clear = p_values <= FALSE_ALARMS
    row = np.where(clear.any(axis=0), clear.argmax(axis=0), 1)
    slope = slopes[row, places]
    steady = (np.abs(slopes[-1]) + errors[-1] < _STEADY) & (np.abs(slopes) + errors < 2 * _STEADY).all(axis=0)
    steady &= np.abs(slope) < _STEADY / 2
    steady |= np.ptp(values[-SPANS[1] :], axis=0) == 0
    trend = np.select([clear.any(axis=0), steady], [np.where(slope > 0, "rising", "falling"), "steady"], "unclear")
    return Trends(trend, np.expm1(slope), np.array(SPANS)[row], p_values.min(axis=0))


def stand_out(p_values: Floats) -> bool:
    """Whether several signals show more of a trend than noise in as many would, by Simes's test."""
    ranks = np.arange(1, len(p_values) + 1)
    return bool((np.sort(p_values) <= JOINT_FALSE_ALARMS * ranks / len(p_values)).any())


def _made_up(logs: Floats) -> Floats:
    """A late report must not read as a fall. The last drop loses the late share, and is at most the one before."""
    earlier_step, step = np.diff(logs[-3:], axis=0)
    trusted = np.fmax(step - np.log(1 - LATE_SHARE), earlier_step).clip(max=0)
    return np.vstack([logs[:-1], logs[-1] + np.fmax(trusted - step, 0)])


def _slope(logs: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """By least squares, with its standard error. NaN without the last value and two others."""
    known: Bools = np.isfinite(logs)
    steps = np.arange(len(logs))[:, None]
    centred = known * (steps - divided((known * steps).sum(axis=0), known.sum(axis=0)))
    spread = np.where(known[-1] & (known.sum(axis=0) > 2), (centred**2).sum(axis=0), np.nan)
    return np.nansum(centred * logs, axis=0) / spread, noise / np.sqrt(spread)


def _noise(logs: Floats, counts: bool) -> tuple[Floats, Floats]:
    """The standard deviation around a smooth course, and its degrees of freedom.

    Small values are noisier on this scale, so the periods whose level was like today's count most.
    """
    bends = np.abs(np.diff(logs, 2, axis=0))
    levels = (logs[:-2] + logs[1:-1] + logs[2:]) / 3
    level = trailing_mean(logs, SPANS[1])[-1]
    weights = filled(np.exp(-_NEARNESS * np.abs(levels - level)), 0)
    total = weights.sum(axis=0)
    # Of normal noise, the mean size of a second difference is √(12/π) standard deviations.
    noise = divided(np.nansum(weights * bends, axis=0), total) / np.sqrt(12 / np.pi)
    least = np.exp(-level / 2) if counts else _SMALLEST / 2  # Poisson noise, and rounding
    freedom = 1 + divided(total**2, (weights**2).sum(axis=0)) / 2  # neighbouring bends overlap
    return np.maximum(noise, least), np.minimum(freedom, _MOST_FREEDOM)
