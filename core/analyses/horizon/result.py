"""What is asked, and the tables that answer it."""

from dataclasses import dataclass

import pandas as pd

from ...data.periods import MONTH
from ...errors import InputError
from ...rows import Row, Start
from ..definition import Datasets, Result, table_of
from ..outlook.result import Forecasting, Held, Origin, Step
from ..selection import Selection, shuffles_option
from .model_result import LeftOut, ModelLead, ModelPlace, ModelVerdict

QUOTED_LEADS = (1, 4)


@dataclass(frozen=True, kw_only=True)
class HowFarAhead(Forecasting):
    unused = ("keep_partial",)

    start: str | None = Selection.inherit(
        "start", None, help="The first year or date that is drawn. The track record still uses all earlier data."
    )
    shuffles: int = shuffles_option(fewest=19)

    def check_length(self, datasets: Datasets) -> None:
        period = datasets[0].period
        if period.per_year < MONTH.per_year:
            raise InputError(f"A horizon needs daily to monthly data, and these are {period.adjective}.")
        super().check_length(datasets)
        self.check_window(self.window)


class Horizon(Row):
    location: str
    horizon: float
    horizon_low: float
    horizon_high: float
    open_ended: bool
    longest_tried: int
    miss_1: float
    miss_4: float
    incomplete: bool  # these three are as in `Origin`
    outside: str
    mostly_zero: bool


class PlaceHorizon(Horizon):
    period: Start


class StatedHorizon(PlaceHorizon):
    first_forecast: Start
    forecasts: int


class Lead(Row):
    location: str
    lead: int
    simple: float  # the outlook's typical miss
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


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class HowFarAheadResult(Result[HowFarAhead]):
    places: pd.DataFrame = table_of(PlaceHorizon)
    stated: pd.DataFrame = table_of(StatedHorizon)
    leads: pd.DataFrame = table_of(Lead)
    stretches: pd.DataFrame = table_of(Stretch)
    history: pd.DataFrame = table_of(HorizonThen)
    origin: Origin
    course: pd.DataFrame | None = table_of(Step, private=True)
    held: pd.DataFrame = table_of(Held)
    # These four are filled in by `own_model.compared`.
    models: pd.DataFrame | None = table_of(ModelVerdict, name="model")
    model_leads: pd.DataFrame | None = table_of(ModelLead)
    model_places: pd.DataFrame | None = table_of(ModelPlace)
    model_left_out: pd.DataFrame | None = table_of(LeftOut)

    @property
    def model(self) -> ModelVerdict | None:
        """The one that the sentences and figures are about."""
        return None if self.models is None else ModelVerdict.of(self.models)[0]

    @property
    def place(self) -> str:
        """The one that the sentences, `leads`, `stretches` and `history` are about."""
        return str(self.leads["location"].iloc[0])

    @property
    def place_row(self) -> PlaceHorizon:
        return PlaceHorizon.of(self.places[self.places["location"] == self.place])[0]

    @property
    def stated_row(self) -> StatedHorizon:
        """What `leads` and `stretches` describe: the `place_row`, or an earlier date's if the disease has gone."""
        return StatedHorizon.of(self.stated)[0]

    @property
    def has_gone(self) -> bool:
        """Whether the place is described at an earlier date, when its disease was at its height."""
        return bool(self.stated_row.period != self.place_row.period)
