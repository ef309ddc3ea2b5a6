"""The outlook's model: one regression for all places, learnt as it goes, so that no forecast sees a later value."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .forecasts import HUB_QUANTILES, MEDIAN, Forecasts, Tasks
from .series import Series, delayed, filled, padded, smoothed
from .signals import across_places, signals, starting_coefficients

NAME = "outlook"
FITTED_LEADS = (1, 2, 3, 4, 6, 9, 13, 19, 26, 40, 60, 90, 130, 182)  # those between are interpolated
HALF_LIFE = 4  # years, of the weight of a past case
START_YEARS = 3  # of data, after which what they teach counts as much as the starting coefficients
_REFIT_EVERY = 4  # periods
_MOST_TEACHING = 100  # places, evenly picked. More would teach little, and take more memory
_RIDGE = 10  # cases' worth
_GROWTH_OVER = (2, 3)  # periods. One step alone may be a batch of late reports
_FASTEST = 0.7  # a doubling each period
_GROWTH_LASTS = 4  # periods, in a surge's range
_PAST_RECORD = 0.6  # the share that is kept of a range's reach above the record
_MOST_PAST_RECORD = 2  # on the log scale, however wild the last misses
_OWN_SHARE = 0.7  # of a place's own past errors in its range, beside those of all places
_MEAN_TO_80 = 1.58  # a logistic error's 80% range, over its mean size


class _Fit(NamedTuple):
    """The forecasts at one lead, by origin and place, on the log scale."""

    change: Floats  # apart from the season's
    season: Floats  # the share of the usual change that is added. One column
    reach: Floats  # from the median to either end of the 80% range


class Forecaster:
    """Forecasts of any place of a series from any of its periods, up to `longest` periods ahead.

    `longest` must not exceed half a year, or else four periods.
    """

    def __init__(self, series: Series, longest: int) -> None:
        self.series = series
        self._leads = fitted_leads(longest)
        self._years = series.reported.any(axis=1).cumsum(dtype=np.float32)[:, None] / series.year
        rates = [series.beyond * (series.logs - delayed(series.logs, back)) / back for back in _GROWTH_OVER]
        # The record of a steady series teaches that every rise falls back. It cannot speak for a surge, which is the
        # steepest recent rate away from the record. It is 0 inside the record, and negative in a collapse.
        self._surge = series.beyond * np.fmax.reduce(rates, initial=0).clip(max=_FASTEST)
        self._fits = _Fit(*map(np.array, zip(*self._fit_each_lead(), strict=True)))

    def medians(self, tasks: Tasks) -> Forecasts:
        return Forecasts.from_logs(NAME, self.series, tasks, self._median_logs(tasks)[..., None], MEDIAN)

    def quantiles(self, tasks: Tasks, levels: Floats = HUB_QUANTILES) -> Forecasts:
        """For counts, they are whole numbers."""
        series = self.series
        shape = np.log(levels / (1 - levels)) / np.log(9)  # logistic, and ±1 at the ends of the 80% range
        median = self._median_logs(tasks)[..., None]
        logs = median + self._between(self._fits.reach, tasks)[..., None] * shape
        # Growth slows near a peak. Undamped, the upper quantiles explode there.
        record = np.log(tasks.at_origins(series.highest) + tasks.at_origins(series.offsets))
        above = np.fmax(logs - np.maximum(median, record[..., None]), 0)
        logs += _MOST_PAST_RECORD * np.tanh(_PAST_RECORD * above / _MOST_PAST_RECORD) - above
        forecasts = Forecasts.from_logs(NAME, series, tasks, self._with_surges(logs, shape, tasks), levels)
        if series.counts:
            np.rint(forecasts.values, out=forecasts.values)
        return forecasts

    def _with_surges(self, logs: Floats, shape: Floats, tasks: Tasks) -> Floats:
        """Outside the record, the 80% range reaches as far as the present growth, or fall, would lead."""
        surge = tasks.at_origins(self._surge)[..., None]
        lasting = np.minimum(tasks.leads, _GROWTH_LASTS)[:, None, None, None]
        continued = tasks.at_origins(self.series.logs)[..., None] + surge * lasting * np.minimum(np.abs(shape), 1.2)
        return np.where((surge * shape > 0) & (surge * (continued - logs) > 0), continued, logs)

    def _median_logs(self, tasks: Tasks) -> Floats:
        usual = self.series.usual
        usual_change = filled(tasks.at_targets(usual) - tasks.at_origins(usual), 0)
        season = self._between(self._fits.season, tasks._replace(places=np.zeros(1, int)))
        return tasks.at_origins(self.series.logs) + self._between(self._fits.change, tasks) + season * usual_change

    def _between(self, fitted: Floats, tasks: Tasks) -> Floats:
        """From the fitted leads, periods and places to those of the tasks."""
        at_fitted = np.array([tasks.at_origins(table) for table in fitted])
        share, row = np.modf(np.interp(tasks.leads, self._leads, range(len(fitted))))
        steps = np.diff(at_fitted, axis=0, append=at_fitted[-1:])
        return np.asarray(at_fitted[row.astype(int)] + share.astype(np.float32)[:, None, None] * steps[row.astype(int)])

    def _fit_each_lead(self) -> list[_Fit]:
        series = self.series
        known = signals(series)
        # Coefficients learnt on a nearly flat series can be huge, and a shock would then send the forecast anywhere.
        widest = 1 + np.fmax.accumulate(series.logs) - np.fmin.accumulate(series.logs)
        fits = []
        for lead in self._leads:
            usual_change = filled(series.usual[lead:][: len(known)] - series.usual[: len(known)], 0)
            coefficients = self._coefficients(known, usual_change, lead)
            season = coefficients[:, -1:].clip(-1, 1)
            seasonal = season * usual_change
            change = np.einsum("ts,tsp->tp", coefficients[:, :-1], known) + seasonal
            change = change.clip(-widest, widest)
            change[self._surge * change < 0] = 0
            missed = np.abs(series.logs - delayed(series.logs + change, lead))
            if lead == 1:
                unrest = _unrest(missed)
            fits.append(_Fit(change - seasonal, season, self._reach(change, missed, unrest, lead)))
        return fits

    def _coefficients(self, known: Floats, usual_change: Floats, lead: int) -> Floats:
        """By period and signal: ridge regression on the cases whose outcome was known by the latest refit."""
        periods, _, places = known.shape
        teaching = np.s_[..., :: 1 + places // _MOST_TEACHING]
        logs = self.series.logs[teaching]
        followed = (padded(logs, periods + lead)[lead:] - logs)[:, None]
        cases = np.concatenate([known[teaching], usual_change[teaching][:, None], filled(followed, 0)], axis=1)
        cases *= np.isfinite(followed)
        products = filled(delayed(cases @ cases.transpose(0, 2, 1), lead), 0)
        sums = smoothed(products, 0.5 ** (1 / (HALF_LIFE * self.series.year)))[::_REFIT_EVERY].astype(float)
        gram = sums[:, :-1, :-1]
        start = starting_coefficients(lead)
        seen = 1 + np.isfinite(logs).sum(axis=1).cumsum()[::_REFIT_EVERY]
        ridge = _RIDGE * np.trace(gram, axis1=1, axis2=2) / len(start) / seen + 1e-5 * gram.max(axis=(1, 2)) + 1e-12
        unexplained = sums[:, :-1, -1] - gram @ start
        learnt = np.linalg.solve(gram + ridge[:, None, None] * np.eye(len(start)), unexplained[..., None])[..., 0]
        # Places rise and fall together, so it is years and not cases that make a record long.
        trust = self._years / (self._years + START_YEARS)
        return np.asarray(start + trust * learnt.repeat(_REFIT_EVERY, axis=0)[:periods], np.float32)

    def _reach(self, change: Floats, missed: Floats, unrest: Floats, lead: int) -> Floats:
        """The size of error that recent misses foretell, times what past errors have been against that size."""
        series = self.series
        size = unrest + 0.25 * filled(smoothed(missed, 0.95), unrest) + 0.2 * np.abs(change) + 1e-6
        if series.counts:
            expected = np.maximum(np.expm1(series.logs + change), 0.1)
            size += 0.15 * np.sqrt(expected) / (expected + 1)  # Poisson noise on this scale
        relative = np.minimum(missed / delayed(size, lead), 10)
        # A run of zeros is never missed, and says nothing of the other places.
        relative[delayed(series.values, lead) + series.values == 0] = np.nan
        start = 0.9 * min(lead, 13) ** 0.3  # counts as a year of errors
        pooled = filled(smoothed(across_places(relative), series.fading), start)
        learnt = pooled + _OWN_SHARE * filled(smoothed(relative, series.fading) - pooled, 0)
        return np.asarray(_MEAN_TO_80 * size * (self._years * learnt + start) / (self._years + 1), np.float32)


def fitted_leads(longest: int) -> tuple[int, ...]:
    return FITTED_LEADS[: np.searchsorted(FITTED_LEADS, longest) + 1]


def _unrest(missed: Floats) -> Floats:
    """From the latest misses one period ahead: the place's own, and those of all places, which show a turn sooner."""
    shared = filled(smoothed(across_places(missed), 0.6), 0.3)
    return 0.3 * filled(smoothed(missed, 0.85), shared) + 0.35 * shared
