"""What is asked, and the tables that answer it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...data.dataset import Dataset
from ...data.periods import MONTH, Period
from ...entropy.panel import within_reports
from ...errors import InputError
from ...forecast import track_record
from ...rows import rows_of
from ..definition import Datasets, Result, shareable
from ..selection import Selection, shuffles_option

QUOTED_LEADS = (1, 4)
HORIZON_COLUMNS = "horizon horizon_low horizon_high open_ended longest_tried miss_1 miss_4 mostly_zero"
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


@dataclass(frozen=True, kw_only=True)
class ModelVerdict:
    """A model's forecasts against the simple ones, over all places and leads."""

    model: str
    first_period: pd.Timestamp
    last_period: pd.Timestamp
    forecasts: int
    left_out: int  # of the model's forecasts, for want of a place, a reported value or a simple forecast
    relative_error: float  # its mean error over that of the simple forecasts
    p_value: float  # NaN with too few dates
    verdict: str  # better, worse or unclear


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class HowFarAheadResult(Result[HowFarAhead]):
    places: pd.DataFrame = shareable(f"location {HORIZON_COLUMNS} period")
    stated: pd.DataFrame = shareable(f"location {HORIZON_COLUMNS} period first_forecast forecasts")
    leads: pd.DataFrame = shareable("location lead simple last_value reference track_record forecasts")
    stretches: pd.DataFrame = shareable("location stretch lead miss forecasts")
    history: pd.DataFrame = shareable("location period horizon mostly_zero above_chance chance_low chance_high partial")
    # These three are filled in by `own_model.compared`.
    model: ModelVerdict | None = shareable(
        "model first_period last_period forecasts left_out relative_error p_value verdict"
    )
    model_leads: pd.DataFrame | None = shareable(
        "lead model simple last_value model_error simple_error last_value_error forecasts"
    )
    model_places: pd.DataFrame | None = shareable(
        "location model simple model_error simple_error relative_error q_value verdict forecasts"
    )

    @property
    def place(self) -> str:
        """The one that the sentences, `leads`, `stretches` and `history` are about."""
        return str(self.leads["location"].iloc[0])

    @property
    def place_row(self) -> dict[Any, Any]:
        return rows_of(self.places[self.places["location"] == self.place])[0]

    @property
    def stated_row(self) -> dict[Any, Any]:
        """What `leads` and `stretches` describe: the `place_row`, or an earlier date's if that one is among zeros."""
        return rows_of(self.stated)[0]


def year_length(period: Period) -> float:
    """In periods. Steps of 52 weeks would drift against the seasons."""
    return _DAYS_A_YEAR / period.days if period.days else float(period.per_year)
