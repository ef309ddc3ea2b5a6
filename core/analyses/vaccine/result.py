"""What is asked, and the tables that answer it."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ...kinds import Whole
from ...settings import option
from ..definition import Datasets, Result, shareable
from ..selection import NEW_DATA, Selection, shuffles_option
from ..tables import FIVE_NUMBERS

_CHANGE = "before before_low before_high after after_low after_high change change_low change_high change_p_value"


@dataclass(frozen=True, kw_only=True)
class Vaccine(Selection):
    location: tuple[str, ...] = Selection.inherit("location", (), view_only=True)
    year: int | None = option(
        None,
        Whole(0, 9999),
        "Year",
        "When the vaccine, or any other intervention, began. With no year known, the likeliest one is searched for.",
        carried=True,
        reset_by=NEW_DATA,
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


@dataclass(frozen=True, kw_only=True)
class Pooled:
    """All places together. A number that could not be had is NaN."""

    year: int  # the one given, or else `best_year`
    places: int
    before: float
    before_low: float
    before_high: float
    after: float
    after_low: float
    after_high: float
    change: float
    change_low: float
    change_high: float
    change_p_value: float
    # The likeliest first year of a new level, its 95% range, and the test that allows for the search.
    best_year: int
    best_year_low: int
    best_year_high: int
    best_year_change: float
    best_year_p_value: float
    # The patterns, at the pair that most windows choose. They are not tested at a year that was searched for.
    d: int
    tau: int
    separation: float
    p_value: float


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class VaccineResult(Result[Vaccine]):
    locations: pd.DataFrame = shareable(
        f"location {_CHANGE} change_q_value separation p_value q_value missing_before missing_after windows_before "
        "windows_after thinned thinned_low thinned_high partial"
    )
    pairs: pd.DataFrame = shareable("location comparison js first_year second_year")
    boxes: pd.DataFrame = shareable(f"comparison {FIVE_NUMBERS} chance")
    years: pd.DataFrame = shareable("year era above_chance places explained")
    pooled: Pooled = shareable(
        f"year places {_CHANGE} best_year best_year_low best_year_high best_year_change best_year_p_value d tau "
        "separation p_value",
        table="overall",
    )

    @property
    def overall(self) -> pd.DataFrame:
        """`pooled`, as a table of one row."""
        return self.table("overall")
