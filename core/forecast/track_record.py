"""What past errors say: the track record at each lead, the horizon with its range, and the typical miss."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from ..arrays import Bools, Floats, Ints, kernel
from ..draws import draws_for
from . import backtest, replay

USEFUL = 0.1  # the least track record at which recent data are said to help
FEWEST_FORECASTS = 26  # scored in the recent years
RECENT_YEARS = 3
TYPICAL_TENTHS = 8  # of forecasts, which fall within the typical miss
RESAMPLES = 199
MOVED = 1.25  # the factor by which the level of a rising or falling stretch has changed
MOVED_OVER = 4  # periods
_NEARLY_ALL = 0.8  # of the recent values
_STRETCH_SMOOTHING = 0.3
_RESAMPLED_QUARTERS = 64  # older errors hold under half a percent of the weight
_NO_ERROR = 1e-9  # a weighted sum of errors this small is rounding


@dataclass(frozen=True)
class Track:
    """How simple forecasts have done on one series, up to its last period."""

    values: Floats
    counts: bool
    year: float  # its length in periods
    longer: "Track | None" = None  # the same series with later periods, whose replay holds this one's

    def until(self, position: int) -> "Track":
        """As it stood after that period."""
        return replace(self, values=self.values[: position + 1], longer=self)

    @property
    def leads(self) -> int:
        return longest_lead(self.year)

    @property
    def keep(self) -> float:
        return replay.fading(self.year)

    @property
    def recent(self) -> slice:
        return slice(-RECENT_YEARS * int(self.year), None)

    @cached_property
    def logs(self) -> Floats:
        return replay.to_logs(self.values, self.counts)

    @cached_property
    def errors(self) -> replay.Errors:
        if self.longer is not None:
            return replay.Errors(*(table[:, : len(self.values)].copy() for table in self.longer.errors))
        return replay.replay(self.logs, self.year, self.leads)

    @cached_property
    def records(self) -> Floats:
        """The track record by lead (rows), as it stood after each period."""
        return track_records(self.errors.simple, self.errors.reference, self.year, self.keep)

    @cached_property
    def horizons(self) -> Floats:
        """The horizon as it stood after each period."""
        return horizons_of(self.records)

    @cached_property
    def mostly_zero(self) -> Bools:
        return self._nearly_all(self.values == 0)

    def _nearly_all(self, marked: Bools) -> Bools:
        """Whether nearly all of the recent years' reported values were marked, after each period."""
        recent = RECENT_YEARS * int(self.year)
        return _trailing_count(marked, recent) > _NEARLY_ALL * _trailing_count(self.values >= 0, recent)

    @property
    def longest_tried(self) -> int:
        """The longest lead that has a track record, and so the most that the latest horizon can be."""
        return int(np.argmax(np.append(np.isnan(self.records[:, -1]), True)))

    def at_its_height(self) -> "Track":
        """As it stood after its highest run of years with few zeros, or itself if it never had such years."""
        above_zero = self.values > 0
        circulating = np.flatnonzero(~np.isnan(self.horizons) & above_zero & self._nearly_all(above_zero))
        level = replay.trailing_mean(self.logs, RECENT_YEARS * int(self.year))
        return self.until(circulating[level[circulating].argmax()]) if len(circulating) else self

    def horizon_range(self, seed: int) -> tuple[float, float]:
        """The middle 80% of the latest horizon when past errors are resampled, widened to hold the horizon itself."""
        horizon = self.horizons[-1]
        if np.isnan(horizon):
            return np.nan, np.nan
        simple = _by_quarter(self.errors.simple, self.year, self.keep)
        reference = _by_quarter(self.errors.reference, self.year, self.keep)
        drawn = _drawn_records(simple, reference, _uniform_draws(seed), self.records[:, -1].copy())
        ordered = np.sort(horizons_of(drawn))
        tail = RESAMPLES // 10
        return min(ordered[tail], horizon), max(ordered[-1 - tail], horizon)

    def recent_miss(self, errors: Floats) -> float:
        """The typical miss of one lead's errors."""
        return typical_miss(errors[self.recent], FEWEST_FORECASTS)

    def stretches(self) -> dict[str, Bools]:
        """The periods at which the series was rising, falling and steady."""
        level = backtest.smoothed(self.logs, _STRETCH_SMOOTHING)
        moved = level - delayed(level, MOVED_OVER)
        step = np.log(MOVED)
        return {"rising": moved >= step, "falling": moved <= -step, "steady": np.abs(moved) < step}


def longest_lead(year: float) -> int:
    return int(year) // 2


def fewest_periods(year: float) -> int:
    """A year to learn from, then enough forecasts to score."""
    return int(year) + max(FEWEST_FORECASTS, longest_lead(year))


def delayed(values: Floats, periods: int) -> Floats:
    """Each period's value from so many periods before."""
    return np.concatenate([np.full(periods, np.nan), values])[: len(values)]


def _trailing_count(marked: Bools, periods: int) -> Ints:
    """How many are marked among so many periods up to each."""
    totals = np.concatenate([np.zeros(periods, int), marked.cumsum()])
    return np.asarray(totals[periods:] - totals[:-periods])


def of_one_model(logs: Floats, model: str, ahead: int, year: int) -> Floats:
    """The track record after each period, of one of `backtest.MODELS` against the trailing mean."""
    if model == "seasonal":
        candidates = (delayed(logs, year - ahead) if ahead <= year else np.full(len(logs), np.nan))[None]
    else:
        candidates = backtest.smoothed_by_each(logs, backtest.CONSTANTS if model == "smoothing" else np.ones(1))
    keep = replay.fading(year)
    errors = replay.errors_of_best(np.ascontiguousarray(candidates.T), len(candidates), logs, ahead, keep)
    errors_of_mean = np.abs(logs - delayed(replay.trailing_mean(logs, max(year, backtest.FEWEST_IN_MEAN)), ahead))
    return np.asarray(track_records(errors[None], errors_of_mean[None], float(year), keep)[0])


@kernel
def track_records(errors: Floats, reference_errors: Floats, year: float, keep: float) -> Floats:
    """1 − the weighted error over that of the reference, in each row after each period.

    It is NaN with too few forecasts in the recent years, so that a record does not outlive a long gap.
    """
    recent = RECENT_YEARS * int(year)
    records = np.full(errors.shape, np.nan)
    for row in range(len(errors)):
        missed = 0.0
        missed_by_reference = 0.0
        scored = 0
        for now in range(errors.shape[1]):
            missed *= keep
            missed_by_reference *= keep
            if not np.isnan(errors[row, now]):
                missed += errors[row, now]
                missed_by_reference += reference_errors[row, now]
                scored += 1
            if now >= recent and not np.isnan(errors[row, now - recent]):
                scored -= 1
            if scored >= FEWEST_FORECASTS:
                records[row, now] = _skill(missed, missed_by_reference)
    return records


@kernel
def _skill(missed: float, missed_by_reference: float) -> float:
    """Nothing can improve on a reference that never misses."""
    return 1 - missed / missed_by_reference if missed_by_reference > _NO_ERROR else 0.0


@kernel
def horizons_of(records: Floats) -> Floats:
    """In each column, the number of leads (rows) before the first that is not useful. NaN without a record."""
    horizons = np.full(records.shape[1], np.nan)
    for column in range(records.shape[1]):
        if not np.isnan(records[0, column]):
            lead = 0
            while lead < len(records) and records[lead, column] >= USEFUL:
                lead += 1
            horizons[column] = lead
    return horizons


@kernel
def typical_miss(errors: Floats, fewest: int) -> float:
    """The factor within which eight in ten of these forecasts fell. NaN with fewer than `fewest`."""
    scored = errors[~np.isnan(errors)]
    if len(scored) < fewest:
        return np.nan
    within = -(-TYPICAL_TENTHS * len(scored) // 10)  # rounded up
    return float(np.exp(np.sort(scored)[within - 1]))


@lru_cache(maxsize=4)
def _uniform_draws(seed: int) -> Floats:
    """Shared by all places, so that a place's range never depends on the company it is in."""
    return draws_for(seed, "horizon").random((RESAMPLES, _RESAMPLED_QUARTERS))


@kernel
def _by_quarter(errors: Floats, year: float, keep: float) -> Floats:
    """Weighted sums of errors, with one row a quarter of a year, latest first, and one column a lead."""
    quarter = int(year) // 4
    sums = np.zeros((_RESAMPLED_QUARTERS, len(errors)))
    weight = 1.0
    for age in range(min(errors.shape[1], quarter * _RESAMPLED_QUARTERS)):
        for lead in range(len(errors)):
            error = errors[lead, errors.shape[1] - 1 - age]
            if not np.isnan(error):
                sums[age // quarter, lead] += weight * error
        weight *= keep
    return sums


@kernel
def _drawn_records(simple: Floats, reference: Floats, draws: Floats, records: Floats) -> Floats:
    """The latest track record by lead (rows) in each resample of the quarters that hold any error."""
    quarters: Ints = np.flatnonzero(simple.sum(axis=1) + reference.sum(axis=1) > 0)
    drawn = np.full((len(records), len(draws)), np.nan)
    for resample in range(len(draws)):
        for lead in range(len(records)):
            if np.isnan(records[lead]):
                break
            missed = 0.0
            missed_by_reference = 0.0
            for draw in draws[resample, : len(quarters)]:
                quarter = quarters[int(draw * len(quarters))]
                missed += simple[quarter, lead]
                missed_by_reference += reference[quarter, lead]
            drawn[lead, resample] = _skill(missed, missed_by_reference)
            if drawn[lead, resample] < USEFUL:
                break  # longer leads cannot change the horizon
    return drawn
