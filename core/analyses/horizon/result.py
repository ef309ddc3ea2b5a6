"""What is asked, and the tables that answer it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...data.dataset import Dataset
from ...data.periods import MONTH, Period
from ...entropy.panel import within_reports
from ...errors import InputError
from ...forecast import track_record
from ...rows import Row, Start
from ..definition import Datasets, Result, table_of
from ..selection import Selection, shuffles_option

QUOTED_LEADS = (1, 4)
_DAYS_A_YEAR = 365.25


@dataclass(frozen=True, kw_only=True)
class HowFarAhead(Selection):
    unused = ("keep_partial",)

    start: str | None = Selection.inherit(
        "start", None, help="The first year or date that is drawn. The track record still uses all earlier data."
    )
    end: str | None = Selection.inherit("end", None, help="The horizon is stated as it stood on this year or date.")
    shuffles: int = shuffles_option(fewest=19)

    def check_length(self, datasets: Datasets) -> None:
        dataset = datasets[0]
        period = dataset.period
        if period.per_year < MONTH.per_year:
            raise InputError(f"A horizon needs daily to monthly data, and these are {period.adjective}.")
        needed = track_record.fewest_periods(year_length(period))
        if self.periods_known(dataset) < needed:
            remedy = "Choose a later end date" if len(dataset.table) >= needed else "Add earlier data"
            raise InputError(
                f"The series is too short for a horizon: it has {period.count(self.periods_known(dataset))}, and "
                f"{needed} are needed. {remedy}."
            )
        self.check_window(self.window)

    def periods_known(self, dataset: Dataset) -> int:
        """How many there are, from the data's first to the last one in range."""
        inside = np.flatnonzero(self.in_range(dataset))
        if not len(inside):
            raise self.no_estimate(dataset, dataset.places)
        return int(inside[-1]) + 1

    def known_values(self, dataset: Dataset) -> Floats:
        """One row a place. Nothing after the range is in it, so nothing later can be used."""
        values = dataset.values[:, : self.periods_known(dataset)]
        return np.where(within_reports(values) & np.isnan(values), 0, values) if self.gaps == "zero" else values


class ModelVerdict(Row):
    """A model's forecasts against the simple ones, over all places and leads."""

    model: str
    first_period: pd.Timestamp
    last_period: pd.Timestamp
    forecasts: int
    left_out: int  # of the model's forecasts, for want of a place, a reported value or a simple forecast
    relative_error: float  # its mean error over that of the simple forecasts
    p_value: float  # NaN with too few dates
    verdict: str  # better, worse or unclear


class Horizon(Row):
    location: str
    horizon: float
    horizon_low: float
    horizon_high: float
    open_ended: bool
    longest_tried: int
    miss_1: float
    miss_4: float
    mostly_zero: bool


class PlaceHorizon(Horizon):
    period: Start


class StatedHorizon(PlaceHorizon):
    first_forecast: Start
    forecasts: int


class Lead(Row):
    location: str
    lead: int
    simple: float
    last_value: float
    reference: float
    track_record: float
    forecasts: int


class Stretch(Row):
    location: str
    stretch: str
    lead: int
    miss: float
    forecasts: int


class HorizonThen(Row):
    location: str
    period: Start
    horizon: float
    mostly_zero: bool
    above_chance: float
    chance_low: float
    chance_high: float
    partial: bool


class ModelMisses(Row):
    model: float
    simple: float
    model_error: float
    simple_error: float
    forecasts: int


class ModelLead(ModelMisses):
    lead: int
    last_value: float
    last_value_error: float


class ModelPlace(ModelMisses):
    location: str
    relative_error: float
    q_value: float
    verdict: str


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class HowFarAheadResult(Result[HowFarAhead]):
    places: pd.DataFrame = table_of(PlaceHorizon)
    stated: pd.DataFrame = table_of(StatedHorizon)
    leads: pd.DataFrame = table_of(Lead)
    stretches: pd.DataFrame = table_of(Stretch)
    history: pd.DataFrame = table_of(HorizonThen)
    # These three are filled in by `own_model.compared`.
    model: ModelVerdict | None
    model_leads: pd.DataFrame | None = table_of(ModelLead)
    model_places: pd.DataFrame | None = table_of(ModelPlace)

    @property
    def place(self) -> str:
        """The one that the sentences, `leads`, `stretches` and `history` are about."""
        return str(self.leads["location"].iloc[0])

    @property
    def place_row(self) -> PlaceHorizon:
        return PlaceHorizon.of(self.places[self.places["location"] == self.place])[0]

    @property
    def stated_row(self) -> StatedHorizon:
        """What `leads` and `stretches` describe: the `place_row`, or an earlier date's if that one is among zeros."""
        return StatedHorizon.of(self.stated)[0]


def year_length(period: Period) -> float:
    """In periods. Steps of 52 weeks would drift against the seasons."""
    return _DAYS_A_YEAR / period.days if period.days else float(period.per_year)
