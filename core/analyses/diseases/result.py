"""What is asked, and the tables that answer it."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ...errors import InputError
from ...kinds import Flag
from ...settings import option
from ..definition import Datasets, Result, shareable
from ..selection import Selection, show_option, shuffles_option
from ..tables import FIVE_NUMBERS


@dataclass(frozen=True, kw_only=True)
class MixedModel:
    intercept: float
    slope: float
    slope_error: float
    log_likelihood: float
    converged: bool
    explained_by_d: float  # the share of the differences between the diseases' slopes


_MOST_SERIES = 1_500  # the ANOVA holds a column for every place
WHOLE_COLUMNS = [
    "data",
    "location",
    "reported",
    "r0",
    "predictability",
    "chance",
    "above_chance",
    "stable",
    "selected_d",
]


@dataclass(frozen=True, kw_only=True)
class Diseases(Selection):
    unused = ("keep_partial",)

    window: int = Selection.inherit("window", 16, carried=False)
    # The boxes and the ANOVA are of this quantity, so here it changes what is computed.
    show: str = show_option(view_only=False)
    shared_dates: bool = option(
        True, Flag(), "Shared dates only", "Where all the data sets overlap, compare them on the dates that all cover."
    )
    shuffles: int = shuffles_option(fewest=1, default=5)
    whole_as_study: bool = option(
        False,
        Flag(),
        "Whole series as in the study",
        "For whole series, pick d from 2–7 at τ = 1, and plot the selection score itself.",
    )

    def suggested(self, datasets: Datasets) -> dict[str, Any]:
        return super().suggested(datasets) | {"window": 16}

    def check(self, datasets: Datasets) -> None:
        super().check(datasets)
        if sum(len(self.places(dataset)) for dataset in datasets) > _MOST_SERIES and len(datasets) > 1:
            raise InputError(f"At most {_MOST_SERIES:,} series can be compared across diseases. Choose or sum places.")


@dataclass(frozen=True, kw_only=True)
class DiseaseRanking:
    """What the ranking allows to be said. A p is NaN with one disease, or too few years."""

    shared_from: pd.Timestamp | None  # None unless the diseases are compared on shared dates
    shared_to: pd.Timestamp | None
    lead_p_value: float  # of the first disease over the second
    range_p_value: float  # of the first over the last, allowing for the number of pairs


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class DiseasesResult(Result[Diseases]):
    places: pd.DataFrame = shareable("data location predictability chance above_chance")
    boxes: pd.DataFrame = shareable(
        f"data {FIVE_NUMBERS} chance places above_chance above_chance_low above_chance_high first_year last_year"
    )
    whole: pd.DataFrame = shareable(" ".join(WHOLE_COLUMNS))
    ranking: DiseaseRanking = shareable("shared_from shared_to lead_p_value range_p_value")
    anova: pd.DataFrame | None = shareable("term df sum_of_squares f p_value")
    tukey: pd.DataFrame | None = shareable("first second difference p_value")
    rescaled: pd.DataFrame = shareable("data location selected_d log_length log_entropy log_entropy_shuffled")
    slopes: pd.DataFrame | None = shareable("data intercept slope median_d")
    mixed_model: MixedModel | None = shareable(
        "intercept slope slope_error log_likelihood converged explained_by_d", table="model"
    )

    @property
    def model(self) -> pd.DataFrame:
        """`mixed_model`, as a table of one row."""
        return self.table("model")
