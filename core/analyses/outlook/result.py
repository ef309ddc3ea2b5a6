"""What is asked, and the tables that answer it."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from ...data.dataset import Dataset
from ...data.periods import Period
from ...entropy.panel import within_reports
from ...errors import InputError
from ...forecast.horizon import longest_lead
from ...forecast.model import FITTED_LEADS
from ...forecast.series import Series
from ...kinds import Whole
from ...rows import Private, Row, Start
from ...settings import option
from ..as_known import AsKnown
from ..definition import Datasets, Result, table_of
from ..selection import Selection

FEWEST_LEADS = 4
_DAYS_A_YEAR = 365.25
_LARGEST = 1e30  # the engine works in single precision


def year_length(period: Period) -> float:
    """In periods. Steps of 52 weeks would drift against the seasons."""
    return _DAYS_A_YEAR / period.days if period.days else float(period.per_year)


def series_of(dataset: Dataset, gaps: str = "skip", periods: int | None = None) -> Series:
    """All the data's places, over so many of their first periods. Negative values, which revisions leave, are gaps."""
    values = dataset.values[:, :periods]
    if (values > _LARGEST).any():
        raise InputError(f"{dataset.title} has a value above {_LARGEST:g}, too large to forecast. Use a larger unit.")
    if gaps == "zero":
        values = np.where(within_reports(values) & np.isnan(values), 0, values)
    return Series(np.where(values >= 0, values, np.nan).T.copy(), year_length(dataset.period))


@dataclass(frozen=True, kw_only=True)
class Forecasting(AsKnown, Selection):
    """The settings that the outlook and the horizon share."""

    end: str | None = Selection.inherit("end", None, help="Forecast from this year or date. Later values are not used.")

    def check_length(self, datasets: Datasets) -> None:
        dataset = datasets[0]
        period = dataset.period
        needed = 26 if period.per_year > 26 else 12
        if self.periods_known(dataset) < needed:
            remedy = "Choose a later end date" if len(dataset.table) >= needed else "Add earlier data"
            raise InputError(
                f"The series is too short to forecast: it has {period.count(self.periods_known(dataset))}, and "
                f"{needed} are needed. {remedy}."
            )

    def periods_known(self, dataset: Dataset) -> int:
        """How many there are, from the data's first to the last one in range."""
        inside = np.flatnonzero(self.in_range(dataset))
        if not len(inside):
            raise self.no_estimate(dataset, dataset.places)
        return int(inside[-1]) + 1

    def known(self, dataset: Dataset) -> Series:
        """Nothing after the range is in it, so nothing later can be used."""
        return series_of(dataset, self.gaps, self.periods_known(dataset)).without_incomplete()

    def singled_out(self, dataset: Dataset, series: Series) -> int:
        """The column of the place asked for. Otherwise that of the usual one, unless it has no value by then."""
        column = dataset.places.index(self.focus(dataset))
        if series.last_reported[column] < 0 and not self.chosen(dataset):
            column = int(series.reported.sum(axis=0).argmax())
        if series.last_reported[column] < 0:
            raise InputError(
                f"There is nothing to forecast {dataset.places[column]} from: it has no value of zero or more by then. "
                "Choose another place or end date."
            )
        return column


@dataclass(frozen=True, kw_only=True)
class Outlook(Forecasting):
    unused = ("d", "tau", "ties", "select", "weighted", "differences", "seed", "window", "start", "keep_partial")

    location: tuple[str, ...] = Selection.inherit("location", (), help="The place of the sentences and the chart.")
    leads: int = option(
        FEWEST_LEADS,
        Whole(FEWEST_LEADS, FITTED_LEADS[-1]),
        "Periods ahead",
        "How far ahead to forecast, up to half a year.",
    )

    def check(self, datasets: Datasets) -> None:
        super().check(datasets)
        period = datasets[0].period
        if self.leads > (longest := longest_lead(year_length(period))):
            raise InputError(f"The outlook reaches at most {period.count(longest)} ahead. Choose fewer leads.")


class Quantile(Row):
    location: str
    lead: int
    period: Start
    quantile: float
    value: Private[float]


class Origin(Row):
    """Where a place's outlook starts, and what must be said beside it."""

    location: str
    period: Start  # of the last value that is used
    reports: int  # periods with a value, by then
    short: bool  # they are too few to have tried the outlook through a whole year
    stopped: bool  # four periods or more have passed without a value
    negative: int  # values of the last year that are below zero, and so left out
    incomplete: bool  # a later value is left out, as probably incomplete
    outside: str  # "above" or "below" if the last value is outside the record, and otherwise empty
    mostly_zero: bool


class Step(Row):
    """One period of the outlook's chart. Leads from 0 down are the recent values."""

    location: str
    lead: int
    period: Start
    value: float  # with a lead above 0, the outlook has not seen it
    low_80: float
    low_50: float
    median: float
    high_50: float
    high_80: float
    usual_low: float
    usual_high: float


class Held(Row):
    """How often the 80% range held the value, in the place's recent years and at this time of year in any place."""

    location: str
    lead: int
    in_place: float
    forecasts_in_place: int
    in_season: float
    forecasts_in_season: int


class WithOutlook(Protocol):
    """A result that shows one place's outlook."""

    @property
    def dataset(self) -> Dataset: ...
    @property
    def origin(self) -> Origin: ...
    @property
    def course(self) -> pd.DataFrame | None: ...
    @property
    def held(self) -> pd.DataFrame: ...


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class OutlookResult(Result[Outlook]):
    quantiles: pd.DataFrame = table_of(Quantile)
    places: pd.DataFrame = table_of(Origin)
    # The rest are about one place.
    origin: Origin
    course: pd.DataFrame | None = table_of(Step, private=True)
    held: pd.DataFrame = table_of(Held)
