"""One place's outlook from one period: what the chart draws, and how far to trust it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Ints
from ...data.dataset import Dataset
from ...forecast.forecasts import Tasks
from ...forecast.horizon import Track, fewest_periods
from ...forecast.model import Forecaster
from ...forecast.scores import Scores
from ...forecast.series import Series, divided, filled, padded
from .result import FEWEST_LEADS, Origin

_DRAWN = {"low_80": 0.1, "low_50": 0.25, "median": 0.5, "high_50": 0.75, "high_80": 0.9}
_FEWEST_PAST = 12  # periods drawn
_FEWEST_FOR_USUAL = 10  # forecasts
_SEASONS_CHECKED = 10  # earlier years
_MOST_PLACES_CHECKED = 200


def starts(dataset: Dataset, positions: Ints) -> pd.Index:
    """The first days of these periods, which may lie past the data's last."""
    index = dataset.table.index
    period = dataset.period
    length = max(positions.max() + 1, len(index))
    if period.dated:
        step = pd.DateOffset(months=period.months) if period.months else f"{period.days}D"
        index = index.append(pd.date_range(index[-1], periods=length - len(index) + 1, freq=step)[1:])
    else:
        index = pd.RangeIndex(index[0], index[0] + length)
    return index.take(positions)


def cautions(series: Series, periods: Ints, places: Ints) -> dict[str, Any]:
    """The columns that warn of each place's value in its period."""
    return {
        "incomplete": np.isin(places, series.left_out) & (periods >= series.last_reported[places]),
        "outside": np.array(["", "above", "below"])[series.beyond[periods, places]],
        "mostly_zero": series.mostly_zero[periods, places],
    }


def origins(dataset: Dataset, series: Series, periods: Ints, places: Ints) -> pd.DataFrame:
    """The `Origin` of each place, at its period."""
    reports = series.reported.cumsum(axis=0)[periods, places]
    known = len(series.reported)
    last_year = dataset.values[places, :known][:, -int(series.year) :]
    columns = {
        "location": pd.Index(dataset.places)[places],
        "period": dataset.table.index[periods],
        "reports": reports,
        "short": reports < max(2 * int(series.year), fewest_periods(series.year)),
        "stopped": (periods == series.last_reported[places]) & (periods < known - FEWEST_LEADS),
        "negative": (last_year < 0).sum(axis=1),
    }
    return pd.DataFrame(columns | cautions(series, periods, places))


@dataclass(frozen=True)
class PlaceOutlook:
    dataset: Dataset
    forecaster: Forecaster
    track: Track  # of the place alone
    now: int  # the period that it is made in, which must have a value

    @property
    def _location(self) -> str:
        return self.dataset.places[int(self.track.places[0])]

    def origin(self) -> Origin:
        return Origin.of(origins(self.dataset, self.track.series, np.array([self.now]), self.track.places))[0]

    def course(self, leads: int) -> pd.DataFrame:
        """The `Step` of each period from a quarter of a year back, or more, to so many ahead."""
        past = min(max(int(self.track.series.year) // 4, _FEWEST_PAST, leads), self.now)
        steps = np.arange(-past, leads + 1)
        positions = self.now + steps
        values = self.dataset.values[self.track.places[0]]
        values = padded(values, len(values) + leads)[positions]
        tasks = Tasks(np.arange(1, leads + 1), np.array([self.now]), self.track.places)
        ranges = np.full((len(steps), len(_DRAWN)), np.nan)
        ranges[-leads:] = self.forecaster.quantiles(tasks, np.array(list(_DRAWN.values()))).values[0, :, 0, 0]
        columns = {
            "location": self._location,
            "lead": steps,
            "period": starts(self.dataset, positions),
            "value": values,
        }
        return pd.DataFrame(columns | dict(zip(_DRAWN, ranges.T, strict=True)) | self._usual_range(positions))

    def _usual_range(self, positions: Ints) -> dict[str, Any]:
        """The better reference, give or take its typical miss. It needs no recent data."""
        series = self.track.series
        place = self.track.places[0]
        reference = self.track.best_reference[FEWEST_LEADS - 1, 0]
        miss = self.track.recent_miss(self.track.errors[reference], _FEWEST_FOR_USUAL)[FEWEST_LEADS - 1, 0]
        seasonal = series.usual[positions, place] if reference == 2 else np.full(len(positions), np.nan)
        level = np.exp(filled(seasonal, series.mean[self.now, place]))
        offset = series.offsets[self.now, place]
        return {"usual_low": np.maximum(level / miss - offset, 0), "usual_high": np.maximum(level * miss - offset, 0)}

    def held(self) -> pd.DataFrame:
        """The `Held` of each of the first leads."""
        series = self.track.series
        # The first few values only set the smoothed levels going.
        earlier = np.arange(min(8, self.now), self.now)
        years_back = (self.now - earlier) / series.year
        same_season = (np.abs(years_back - years_back.round()) <= 1 / 12) & (years_back > 0.5)
        same_season &= years_back < _SEASONS_CHECKED + 0.5
        count = len(self.dataset.places)
        some_places = np.arange(0, count, 1 + count // _MOST_PLACES_CHECKED)
        leads = np.arange(1, FEWEST_LEADS + 1)
        checks = {
            "in_place": Tasks(leads, earlier[-series.recent :], self.track.places),
            "in_season": Tasks(leads, earlier[same_season], some_places),
        }
        columns: dict[str, Any] = {"location": self._location, "lead": leads}
        for name, tasks in checks.items():
            held = Scores(self.forecaster.quantiles(tasks, np.array([0.1, 0.9])), series).held(0.8)[0]
            held[leads[:, None] + tasks.origins > self.now] = np.nan
            checked = np.isfinite(held).sum(axis=(1, 2))
            columns |= {name: divided(np.nansum(held, axis=(1, 2)), checked), f"forecasts_{name}": checked}
        return pd.DataFrame(columns)
