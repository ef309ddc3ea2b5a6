"""What is asked, and the tables that answer it."""

from dataclasses import dataclass

import pandas as pd

from ...forecast import backtest
from ...kinds import Choice, Whole
from ...settings import option
from ..definition import Result, shareable
from ..selection import Selection, shuffles_option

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
        Choice(backtest.MODELS),
        "Forecast",
        "The simple forecast that is scored against the trailing mean.",
    )
    ahead: int = option(1, Whole(1, backtest.MOST_AHEAD), "Periods ahead", "How far ahead each forecast looks.")
    shuffles: int = shuffles_option(fewest=1)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ForecastResult(Result[Forecast]):
    windows: pd.DataFrame = shareable(
        "data location period season above_chance track_record spectral published size skill"
    )
    correlations: pd.DataFrame = shareable(
        "measure correlation low high adjusted adjusted_low adjusted_high windows places seasons"
    )
    models: pd.DataFrame = shareable("model ahead median_skill correlation")
    latest: pd.DataFrame = shareable("data location period above_chance p_value similar skill_low skill_high")
