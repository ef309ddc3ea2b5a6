"""What is asked, and the tables that answer it."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Self

import numpy as np
import pandas as pd

from ...data.dataset import Dataset
from ...data.periods import DAY, WEEK
from ...data.summing import to_period
from ...draws import seed_option
from ...errors import InputError
from ...forecast.trend import stand_out
from ...kinds import Whole
from ...rows import Private, Row, Start
from ...settings import option
from .. import formats
from ..as_known import AsKnown
from ..definition import Datasets, Result, table_of
from ..horizon.result import Horizon
from ..selection import Selection

QUOTED_LEADS = (2, 4)
_NATION = "United States"
_REPORTING_DELAY = 7  # days


@dataclass(frozen=True, kw_only=True)
class Briefing(AsKnown):
    location: tuple[str, ...] = Selection.inherit("location", (), help="The place. Of several, the first is used.")
    as_of: str | None = AsKnown.inherit(
        "as_of", None, help="The briefing’s date, today by default. The data are as known then.", follows_data=True
    )
    max_age: int | None = option(
        None,
        Whole(0, 100_000),
        "Old after (days)",
        "Flag data that end more than this many days before. The default is two periods and a week: 21 for weekly "
        "data.",
    )
    seed: int = seed_option()

    @property
    def known_by(self) -> str:
        return self.as_of or date.today().isoformat()

    def shape(self, dataset: Dataset) -> Dataset:
        if not dataset.period.dated:
            raise InputError("A briefing needs dated data. Give the values a date index.")
        dataset = super().shape(dataset)
        return to_period(dataset, WEEK) if dataset.period == DAY else dataset

    def suggested(self, datasets: Datasets) -> dict[str, Any]:
        named = next((dataset for dataset in datasets if not is_one_unnamed_place(dataset)), datasets[0])
        usual = _NATION if _NATION in named.places else Selection().focus(named)
        return {"as_of": self.known_by} | ({} if self.location else {"location": usual})

    def check(self, datasets: Datasets) -> None:
        if not any(map(self.place_in, datasets)):
            try:
                datasets[0].find(self.location[:1])
            except InputError as error:  # it offers the nearest name
                raise InputError(f"{error} Or add a data set that has this place.") from None
        if all(map(self.why_absent, datasets)):
            raise InputError(
                f"Nothing is reported for {self.location[0]} by {self.as_of}. Choose a later date or another place."
            )

    def place_in(self, dataset: Dataset) -> str | None:
        """The place as these data spell it. A lone series with no name is taken to be of the briefing's place."""
        if is_one_unnamed_place(dataset):
            return dataset.places[0]
        wanted = self.location[0].strip().casefold()
        return next((place for place in dataset.places if place.casefold() == wanted), None)

    def values_in(self, dataset: Dataset) -> "pd.Series[float]":
        return pd.Series(dataset.values_of(str(self.place_in(dataset))), dataset.table.index)

    @property
    def other_day(self) -> str | None:
        """The `as_of` that gives other analyses the same data. None for today's briefing."""
        return None if self.known_by == date.today().isoformat() else self.known_by

    def why_absent(self, dataset: Dataset) -> str:
        if self.place_in(dataset) is None:
            return f"it has no data for {self.location[0]}"
        return "" if self.values_in(dataset).notna().any() else f"nothing is reported for {self.location[0]} by then"

    def days_allowed(self, dataset: Dataset) -> int:
        usual = 2 * (dataset.period.days or 31 * dataset.period.months) + _REPORTING_DELAY
        return usual if self.max_age is None else self.max_age


def is_one_unnamed_place(dataset: Dataset) -> bool:
    return formats.subject(dataset, dataset.places) == dataset.title


class Signal(Horizon):
    data: str
    unit: str
    period_name: str
    latest: Private[float]
    last_day: pd.Timestamp
    age_days: int
    old: bool
    provisional: bool
    level: Private[float]  # the latest value, or the one before if that is `incomplete`. What follows is about it
    level_day: pd.Timestamp
    trend: str  # rising, falling, steady or unclear
    change: float  # from one period to the next, as a share
    trend_periods: int  # that it was measured over
    trend_p_value: float
    trend_before: str  # a period earlier
    trend_before_p_value: float
    years_compared: int  # earlier ones with a value at this time
    years_higher: int
    years_lower: int
    peak: Private[float]  # the highest value of the earlier years
    peak_day: pd.Timestamp
    share_of_peak: Private[float]
    low_2: Private[float]  # the outlook's 80% range, two and four periods ahead
    high_2: Private[float]
    low_4: Private[float]
    high_4: Private[float]
    held: float  # how often that range has held four periods ahead, as in `Held`
    held_in_season: float
    short: bool
    leads: bool  # it matters most
    window_end: pd.Timestamp
    above_chance: float
    chance_band: float
    partial: bool
    shared_periods: float
    this_year: float
    previous_year: float
    usual_low: float
    usual_high: float
    earlier_years: float
    verdict: str
    verdict_p_value: float
    no_predictability: str
    no_horizon: str


def moving(signals: pd.DataFrame, trend: str = "trend") -> list[Signal]:
    """The current signals that rise or fall, by that column. None if noise would move as many."""
    current = signals[~signals["old"]]
    if not stand_out(current[f"{trend}_p_value"].to_numpy()):
        return []
    return Signal.of(current[current[trend].isin(["rising", "falling"])])


class CurveValue(Row):
    data: str
    years_back: int
    period: Start
    aligned: Start  # the matching period of the latest year
    value: float
    low_80: float  # the outlook, which opens from the last value that it used
    median: float
    high_80: float


class PlaceTrend(Row):
    data: str
    location: str
    trend: str
    change: float


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class BriefingResult(Result[Briefing]):
    signals: pd.DataFrame = table_of(Signal)
    curves: pd.DataFrame | None = table_of(CurveValue, private=True)
    places: pd.DataFrame = table_of(PlaceTrend)  # those that report up to the signal's date, but for totals

    @property
    def lead(self) -> Signal:
        """The one that the headline is about."""
        return Signal.of(self.signals[self.signals["leads"]])[0]

    @property
    def absent(self) -> dict[str, str]:
        """The titles of the data sets that were had but have no row, and why."""
        return {dataset.title: reason for dataset in self.datasets if (reason := self.settings.why_absent(dataset))}

    def dataset_titled(self, title: str) -> Dataset:
        return next(dataset for dataset in self.datasets if dataset.title == title)

    def for_export(self, counts: bool) -> Self:
        """Published signals keep their values beside private ones that lose theirs."""
        cleared = super().for_export(counts)
        published = [dataset.title for dataset in self.datasets if not dataset.private]
        if cleared is self or self.curves is None or not self.curves["data"].isin(published).any():
            return cleared
        withheld = self.signals.columns.difference(Signal.shareable())
        signals = self.signals.copy()
        signals.loc[~signals["data"].isin(published), withheld] = np.nan
        return replace(cleared, signals=signals, curves=self.curves[self.curves["data"].isin(published)])
