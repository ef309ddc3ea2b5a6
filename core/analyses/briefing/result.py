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
from ...kinds import Day, Whole
from ...rows import Private, Row, Start
from ...settings import option
from .. import formats
from ..definition import AnalysisSettings, Datasets, Result, table_of
from ..horizon.result import Horizon
from ..selection import Selection

_NATION = "United States"
_REPORTING_DELAY = 7  # days


@dataclass(frozen=True, kw_only=True)
class Briefing(AnalysisSettings):
    location: tuple[str, ...] = Selection.inherit("location", (), help="The place. Of several, the first is used.")
    as_of: str | None = option(
        None,
        Day("12-31"),
        "As of",
        "The briefing’s date, today by default. Periods that end later are left out.",
        follows_data=True,
    )
    max_age: int | None = option(
        None,
        Whole(0, 100_000),
        "Old after (days)",
        "Flag data that end more than this many days before. The default is two periods and a week: 21 for weekly "
        "data.",
    )
    seed: int = seed_option()

    def shape(self, dataset: Dataset) -> Dataset:
        return to_period(dataset, WEEK) if dataset.period == DAY else dataset

    def suggested(self, datasets: Datasets) -> dict[str, Any]:
        named = next((dataset for dataset in datasets if not is_one_unnamed_place(dataset)), datasets[0])
        usual = _NATION if _NATION in named.places else Selection().focus(named)
        return {"as_of": date.today().isoformat()} | ({} if self.location else {"location": usual})

    def check(self, datasets: Datasets) -> None:
        if not all(dataset.period.dated for dataset in datasets):
            raise InputError("A briefing needs dated data. Give the values a date index.")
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
        """The place's values in the periods that had ended by the briefing's date."""
        values = pd.Series(dataset.values_of(str(self.place_in(dataset))), dataset.table.index)
        starts: Any = values.index
        ended = np.asarray(dataset.period.last_day(starts) <= pd.Timestamp(str(self.as_of)))
        return values[ended]

    def end_in(self, dataset: Dataset) -> str | None:
        """The `end` that gives other analyses the same periods. None if that is all of them."""
        known = self.values_in(dataset)
        return None if len(known) == len(dataset.table) else str(known.index[-1].date())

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


class CurveValue(Row):
    data: str
    years_back: int
    period: Start
    aligned: Start  # the matching period of the latest year
    value: float


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class BriefingResult(Result[Briefing]):
    signals: pd.DataFrame = table_of(Signal)
    curves: pd.DataFrame | None = table_of(CurveValue, private=True)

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
        latest = self.signals["latest"].where(self.signals["data"].isin(published))
        curves = self.curves[self.curves["data"].isin(published)]
        return replace(cleared, signals=cleared.signals.assign(latest=latest), curves=curves)
