"""What past errors say: the track record at each lead, and the horizon with its range."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..draws import draws_for
from ..pool import in_parts
from . import simple
from .forecasts import Forecasts, Tasks, joined
from .model import Forecaster
from .scores import Scores, typical_miss
from .series import Series, delayed, smoothed, trailing_mean, trailing_sum

USEFUL = 0.1  # the least track record at which recent data are said to help
FEWEST_FORECASTS = 26  # scored in the recent years
RESAMPLES = 199
MOVED = 1.25  # the factor by which the level of a rising or falling stretch has changed
MOVED_OVER = 4  # periods
_FORECASTS_AT_ONCE = 400_000  # few enough for the processor's cache, and for BLAS to start no threads of its own
_STRETCH_KEPT = 0.7
_YEARS_WEIGHED = 20  # older errors hold under a thousandth of the weight
_NO_ERROR = 1e-5  # a mean error this small is rounding
_LONG_YEARS = 10


@dataclass(frozen=True, eq=False)
class Track:
    """How the outlook has done in some places, against two references that need no recent data."""

    series: Series
    places: Ints
    now: int  # the last period in `errors`
    errors: Floats  # of the outlook, the trailing mean and the usual level: by those, lead, period forecast and place

    @classmethod
    def of(cls, forecaster: Forecaster, places: Ints, leads: int, *, whole: bool = False) -> "Track":
        """Only a `whole` one has the older errors, which `records`, `until` and `height` need."""
        series = forecaster.series
        tasks = every_task(series, places, leads)
        tasks = tasks if whole else tasks._replace(origins=tasks.origins[-_weighed(series) - leads :])
        made = [forecaster.medians(tasks), simple.trailing_mean(series, tasks), simple.usual_level(series, tasks)]
        return cls(series, places, len(series.values) - 1, errors_by_target(joined(made), series))

    def until(self, period: int) -> "Track":
        """As it stood after that period."""
        return replace(self, now=period, errors=self.errors[:, :, : period + 1])

    @property
    def recent_errors(self) -> Floats:
        return self.errors[:, :, -self.series.recent :]

    @cached_property
    def records(self) -> Floats:
        """The track record by lead, period and place: as it stood after each period.

        It is NaN with too few forecasts in the recent years, so that a record does not outlive a long gap.
        """
        by_period = np.moveaxis(self.errors, 2, 0)
        scored = trailing_sum(np.isfinite(by_period[:, 0]), self.series.recent).swapaxes(0, 1)
        mean_errors = np.moveaxis(smoothed(by_period, self.series.fading), 0, 2)
        return np.where(scored >= FEWEST_FORECASTS, _skill(mean_errors), np.nan)

    @cached_property
    def latest_records(self) -> Floats:
        """The last of the `records`, by lead and place, at a small part of the cost."""
        scored = np.isfinite(self.recent_errors[0]).sum(axis=1)
        return np.where(scored >= FEWEST_FORECASTS, _skill(self._by_quarter.sum(axis=2)), np.nan)

    @cached_property
    def best_reference(self) -> Ints:
        """The row of `errors` that holds the better reference, by lead and place."""
        return np.asarray(1 + self._by_quarter[1:].sum(axis=2).argmin(axis=0))

    @cached_property
    def _by_quarter(self) -> Floats:
        """The errors' weighted sums, by quarter of a year in place of period, latest first."""
        quarter = max(int(self.series.year) // 4, 1)
        latest_first = self.errors[:, :, ::-1][:, :, : _weighed(self.series)]
        models, leads, periods, places = latest_first.shape
        quarters = -(-periods // quarter)  # rounded up
        errors = np.zeros((models, leads, quarters * quarter, places), np.float32)
        np.fmax(latest_first, 0, out=errors[:, :, :periods])
        weights = (1 - self.series.fading) * self.series.fading ** np.arange(quarters * quarter, dtype=np.float32)
        by_quarter = errors.reshape(models, leads, quarters, quarter, places)
        return np.asarray(np.einsum("mlqtp,qt->mlqp", by_quarter, weights.reshape(quarters, quarter)))

    def horizon_range(self, seed: int) -> Floats:
        """By end and place: the middle 80% of the latest horizon when quarters are resampled, widened to hold it."""
        horizon = horizons_of(self.latest_records)
        drawn = _skill(_times_drawn(seed, self._by_quarter.shape[2]) @ self._by_quarter)
        ordered = np.sort(horizons_of(np.where(np.isnan(self.latest_records[:, None]), np.nan, drawn)), axis=0)
        tail = RESAMPLES // 10
        return np.array([np.minimum(ordered[tail], horizon), np.maximum(ordered[-1 - tail], horizon)])

    def recent_miss(self, errors: Floats, fewest: int = FEWEST_FORECASTS) -> Floats:
        """The typical miss by lead and place, of errors by lead, period and place."""
        return typical_miss(errors[:, : self.now + 1][:, -self.series.recent :].swapaxes(0, 1), fewest)

    def height(self) -> int | None:
        """The end of the first place's highest years, among those with a long, well-reported record and few zeros."""
        place = self.places[0]
        series = self.series
        scored = np.isfinite(self.errors[0, 0, :, 0]) & (series.values[: self.now + 1, place] > 0)
        fit = scored & np.isfinite(self.records[0, :, 0]) & ~series.mostly_zero[: self.now + 1, place]
        if not fit.any():
            return None
        for periods, share in ((series.recent, 0.8), (_LONG_YEARS * int(series.year), 0.6)):
            forecasts = trailing_sum(scored, periods)
            fit &= forecasts >= share * forecasts[fit].max()
        level = trailing_mean(series.logs[: self.now + 1, place], series.recent)
        return int(np.where(fit, level, -np.inf).argmax())


def every_task(series: Series, places: Ints, leads: int) -> Tasks:
    return Tasks(np.arange(1, leads + 1), np.arange(len(series.values)), places)


def _weighed(series: Series) -> int:
    return max(_YEARS_WEIGHED * int(series.year), series.recent)


def place_parts(series: Series, leads: int, *, whole: bool = False) -> list[Ints]:
    """All places, in pieces whose forecasts are few enough to hold at once."""
    periods, places = series.values.shape
    return in_parts(
        np.arange(places), _FORECASTS_AT_ONCE // (leads * (periods if whole else min(periods, _weighed(series))))
    )


def errors_by_target(forecasts: Forecasts, series: Series) -> Floats:
    """The errors of `every_task`, each moved to the period that it is for, when it became known.

    A place's first year is not scored. It has no usual level, so recent data would be credited with the season.
    """
    errors = Scores(forecasts, series).error
    for row, lead in enumerate(forecasts.tasks.leads):
        errors[:, row, lead:] = errors[:, row, :-lead].copy()
        errors[:, row, :lead] = np.nan
    first_scored = series.reported[:, forecasts.tasks.places].argmax(axis=0) + int(series.year)
    errors += np.where(forecasts.tasks.origins[:, None] < first_scored, np.float32(np.nan), np.float32(0))
    return errors


def _skill(missed: Floats) -> Floats:
    """1 − the outlook's error over that of the better reference. Nothing improves on one that never misses."""
    reference = np.minimum(missed[1], missed[2])
    return np.where(reference > _NO_ERROR, 1 - missed[0] / np.maximum(reference, _NO_ERROR), 0)


def horizons_of(records: Floats) -> Floats:
    """The number of leads (rows) before the first that is not useful. NaN without a record."""
    return np.where(np.isnan(records[0]), np.nan, np.logical_and.accumulate(records >= USEFUL).sum(axis=0))


def longest_lead(year: float) -> int:
    return max(int(year) // 2, 4)


def fewest_periods(year: float) -> int:
    """For a horizon: a year to learn from, then enough forecasts to score."""
    return int(year) + max(FEWEST_FORECASTS, longest_lead(year))


def stretches(logs: Floats) -> dict[str, Bools]:
    """The periods at which a series was rising, falling and steady."""
    level = smoothed(logs, _STRETCH_KEPT)
    moved = level - delayed(level, MOVED_OVER)
    step = np.log(MOVED)
    return {"rising": moved >= step, "falling": moved <= -step, "steady": np.abs(moved) < step}


@lru_cache(maxsize=4)
def _times_drawn(seed: int, quarters: int) -> Floats:
    """How often each resample takes each quarter. Places share them, so a range does not depend on their order."""
    return draws_for(seed, "horizon").poisson(1, (quarters, RESAMPLES)).T.astype(np.float32)
