"""What is asked, and the tables that answer it."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import pandas as pd

from ...arrays import Bools
from ...inference.verdicts import Verdict
from ...kinds import Whole, YearOrSearch
from ...rows import Private, Row
from ...settings import option
from ..definition import Datasets, Result, named, table_of
from ..selection import NEW_DATA, Selection, shuffles_option
from ..tables import Box, Circumstances

# A step is at a year if it begins from this many years before it to this many after its roll-out.
YEARS_EARLY = 2
YEARS_LATE = 3


@dataclass(frozen=True, kw_only=True)
class Vaccine(Selection):
    location: tuple[str, ...] = Selection.inherit("location", (), view_only=True)
    year: int | str | None = option(
        None,
        YearOrSearch(0, 9999),
        "Year",
        "When the vaccine, or any other intervention, began. With none known, or “search”, the likeliest is found.",
        carried=True,
        reset_by=NEW_DATA,
        emptied=YearOrSearch.SEARCH,
    )
    rollout: int = option(
        0,
        Whole(0, 50),
        "Roll-out years",
        "Years after the intervention’s that count as neither before nor after.",
        carried=True,
        reset_by=NEW_DATA,
    )
    shuffles: int = shuffles_option(fewest=1)

    def suggested(self, datasets: Datasets) -> dict[str, Any]:
        return super().suggested(datasets) | {"year": datasets[0].vaccine_year_inside}


class Sides(NamedTuple):
    """Which of the years count as before, and as after."""

    before: Bools
    after: Bools


class Change(Circumstances):
    """From the years before to those after, and the step in the data that bears on it."""

    before: float
    before_low: float
    before_high: float
    after: float
    after_low: float
    after_high: float
    change: float
    change_low: float
    change_high: float
    change_p_value: float  # of a step at this year. It is 1 where the data put none there
    verdict: Verdict
    # The step at this year if there is one, or else the largest, or else the likeliest.
    best_year: int
    best_year_change: float
    best_year_p_value: float
    best_year_verdict: Verdict
    timing: Literal["at", "earlier", "later"]  # of that step, against this year
    separation: float  # of the patterns. They are not tested at a year that was searched for
    p_value: float


class Pooled(Change):
    """All places together."""

    year: int  # the one given, or else `best_year`
    searched: bool
    places: int
    best_year_low: int  # its 95% range
    best_year_high: int
    d: int  # the pair that most windows choose, at which patterns are compared
    tau: int
    patterns_differ: bool


class PlaceChange(Change):
    location: str
    change_q_value: float
    q_value: float
    level_before: Private[float]
    level_after: Private[float]
    windows_before: int
    windows_after: int
    thinned: float  # what the earlier years would score with the later years' cases
    thinned_low: float
    thinned_high: float
    partial: bool


class YearPair(Row):
    location: str
    comparison: str
    js: float
    first_year: int
    second_year: int


class ComparisonBox(Box):
    comparison: str


class PooledYear(Row):
    year: int
    era: str
    above_chance: float
    places: int
    explained: float


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class VaccineResult(Result[Vaccine]):
    locations: pd.DataFrame = table_of(PlaceChange)
    pairs: pd.DataFrame = table_of(YearPair)
    boxes: pd.DataFrame = table_of(ComparisonBox)
    years: pd.DataFrame = table_of(PooledYear)
    pooled: Pooled = named("overall")
