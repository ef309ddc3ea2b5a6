"""What is asked, and the tables that answer it."""

from dataclasses import dataclass

import pandas as pd

from ...inference.verdicts import Verdict
from ...rows import Private, Row, Start
from ..definition import Result, table_of
from ..selection import Selection, shuffles_option
from ..tables import PlaceScore

LOW_COUNT = 5  # a median below this leaves mostly ties and sampling noise


@dataclass(frozen=True, kw_only=True)
class Compare(Selection):
    location: tuple[str, ...] = Selection.inherit("location", (), view_only=True)
    shuffles: int = shuffles_option(fewest=19)


class Ranking(Row):
    """What the rankings allow to be said."""

    first_period: Start
    last_period: Start
    lead_p_value: float  # of the first place over the second
    period_lead_p_value: float  # the smallest among the longer periods
    size_correlation: float  # Spearman's, of the places' scores with their typical counts
    size_p_value: float
    lead_verdict: Verdict
    size_verdict: Verdict


class RankedPlace(PlaceScore):
    rank: int
    windows: int
    reported: float
    level: Private[float]  # the median value
    low_counts: bool


class PlaceYear(Row):
    location: str
    year: int
    period: Start  # its last
    above_chance: float


class PeriodScore(Row):
    period: str
    above_chance: float
    low: float
    high: float
    windows: int
    p_value: float  # against the data's own period, allowing for the number of longer ones
    verdict: Verdict


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class CompareResult(Result[Compare]):
    places: pd.DataFrame = table_of(RankedPlace)
    years: pd.DataFrame = table_of(PlaceYear)
    periods: pd.DataFrame = table_of(PeriodScore)
    ranking: Ranking

    @property
    def ranked(self) -> pd.DataFrame:
        """The places that have a score and are no total of others, best first."""
        return self.places.dropna(subset="rank")
