"""What is asked, and the tables that answer it."""

from dataclasses import dataclass

import pandas as pd

from ..definition import Result, shareable
from ..selection import Selection, shuffles_option
from ..yearly import PLACE_COLUMNS

LOW_COUNT = 5  # a median below this leaves mostly ties and sampling noise


@dataclass(frozen=True, kw_only=True)
class Compare(Selection):
    location: tuple[str, ...] = Selection.inherit("location", (), view_only=True)
    shuffles: int = shuffles_option(fewest=19)


@dataclass(frozen=True, kw_only=True)
class Ranking:
    """What the rankings allow to be said. A number that could not be had is NaN."""

    first_period: pd.Timestamp | int
    last_period: pd.Timestamp | int
    lead_p_value: float  # of the first place over the second
    period_lead_p_value: float  # of the first period over the second
    size_correlation: float  # Spearman's, of the places' scores with their typical counts
    size_p_value: float


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class CompareResult(Result[Compare]):
    places: pd.DataFrame = shareable(f"{PLACE_COLUMNS} rank windows reported low_counts")
    years: pd.DataFrame = shareable("location year above_chance")
    periods: pd.DataFrame = shareable("period above_chance low high windows")
    ranking: Ranking = shareable(
        "first_period last_period lead_p_value period_lead_p_value size_correlation size_p_value"
    )

    @property
    def ranked(self) -> pd.DataFrame:
        """The places that have a score and are no total of others, best first."""
        return self.places.dropna(subset="rank")
