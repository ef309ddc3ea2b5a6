"""What is asked, and the tables that answer it."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from ...kinds import Choice, Whole
from ...rows import Row, Start
from ...settings import option
from ..definition import Result, table_of
from ..selection import Selection, shuffles_option

MODELS = {
    "smoothing": "Exponential smoothing",
    "last": "Last value",
    "seasonal": "Same season last year",
    "outlook": "The outlook",
}
MOST_AHEAD = 4
REPORTED = 0.7  # the share needed of a window, and of the year after it
MEASURES = {
    "above_chance": "Above chance",
    "track_record": "Track record",
    "spectral": "1 − spectral entropy",
    "published": "The study’s measure",
    "size": "Size of the series",
}


@dataclass(frozen=True, kw_only=True)
class Forecast(Selection):
    location: tuple[str, ...] = Selection.inherit("location", (), view_only=True)
    model: str = option(
        "smoothing",
        Choice(MODELS),
        "Forecast",
        "The forecast that is scored against the trailing mean.",
    )
    ahead: int = option(1, Whole(1, MOST_AHEAD), "Periods ahead", "How far ahead each forecast looks.")
    shuffles: int = shuffles_option(fewest=1)


class Case(Row):
    """A window, by each of the MEASURES, and the skill in the year after it."""

    data: str
    location: str
    period: Start
    season: int
    above_chance: float
    track_record: float
    spectral: float
    published: float
    size: float
    skill: float


class MeasureCorrelation(Row):
    measure: str
    correlation: float
    low: float
    high: float
    adjusted: float  # allowing for size
    adjusted_low: float
    adjusted_high: float
    windows: int
    places: int
    seasons: int
    verdict: Literal["yes", "weakly", "no", "unclear"]


class ModelSkill(Row):
    model: str
    ahead: int
    median_skill: float
    correlation: float


class LatestWindow(Row):
    data: str
    location: str
    period: Start
    above_chance: float
    p_value: float
    similar: int
    skill_low: float
    skill_high: float


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ForecastResult(Result[Forecast]):
    windows: pd.DataFrame = table_of(Case)
    correlations: pd.DataFrame = table_of(MeasureCorrelation)
    models: pd.DataFrame = table_of(ModelSkill)
    latest: pd.DataFrame = table_of(LatestWindow)
