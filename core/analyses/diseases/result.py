"""What is asked, and the tables that answer it."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ...data.dataset import Dataset
from ...errors import InputError
from ...inference.verdicts import Verdict
from ...kinds import Flag
from ...rows import Row
from ...settings import option
from ..definition import Datasets, Result, named, table_of
from ..selection import Selection, show_option, shuffles_option
from ..tables import BoxWithMean, Scored


class MixedModel(Row):
    intercept: float
    slope: float
    slope_error: float
    log_likelihood: float
    converged: bool
    explained_by_d: float  # the share of the differences between the diseases' slopes
    slope_margin: float  # on each side, for a 95% interval
    slope_verdict: Verdict  # against 1, which the study reports


_MOST_SERIES = 1_500  # the ANOVA holds a column for every place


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

    def reason_to_leave_out(self, dataset: Dataset) -> str:
        has_data = dataset.table[self.in_range(dataset)].notna().any(axis=None)
        return super().reason_to_leave_out(dataset) if has_data else "nothing is reported in these dates"

    def suggested(self, datasets: Datasets) -> dict[str, Any]:
        return super().suggested(datasets) | {"window": 16}

    def check(self, datasets: Datasets) -> None:
        super().check(datasets)
        if sum(len(self.places(dataset)) for dataset in datasets) > _MOST_SERIES and len(datasets) > 1:
            raise InputError(f"At most {_MOST_SERIES:,} series can be compared across diseases. Choose or sum places.")


class DiseaseRanking(Row):
    """What the ranking allows to be said. A p is NaN with one disease, or too few years."""

    shared_from: pd.Timestamp | None  # None unless the diseases are compared on shared dates
    shared_to: pd.Timestamp | None
    lead_p_value: float  # of the first disease over the second
    range_p_value: float  # of the first over the last, allowing for the number of pairs
    lead_verdict: Verdict
    range_verdict: Verdict


class DiseasePlace(Scored):
    data: str
    location: str


class DiseaseBox(BoxWithMean):
    data: str
    places: int
    first_year: int
    last_year: int


class WholeSeries(DiseasePlace):
    reported: int
    r0: float
    stable: bool
    selected_d: float


class AnovaTerm(Row):
    term: str
    df: float
    sum_of_squares: float
    f: float
    p_value: float


class TukeyPair(Row):
    first: str
    second: str
    difference: float
    p_value: float


class Rescaled(Row):
    data: str
    location: str
    selected_d: float
    log_length: float
    log_entropy: float
    log_entropy_shuffled: float


class Slope(Row):
    data: str
    intercept: float
    slope: float
    median_d: float


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class DiseasesResult(Result[Diseases]):
    places: pd.DataFrame = table_of(DiseasePlace)
    boxes: pd.DataFrame = table_of(DiseaseBox)
    whole: pd.DataFrame = table_of(WholeSeries)
    ranking: DiseaseRanking
    anova: pd.DataFrame | None = table_of(AnovaTerm)
    tukey: pd.DataFrame | None = table_of(TukeyPair)
    rescaled: pd.DataFrame = table_of(Rescaled)
    slopes: pd.DataFrame | None = table_of(Slope)
    mixed_model: MixedModel | None = named("model")

    @property
    def left_out(self) -> dict[str, str]:
        unscored = [dataset.title for dataset in self.datasets if dataset.title not in set(self.boxes["data"])]
        return dict.fromkeys(unscored, "it has no window with enough complete patterns here") | {
            **self.question.left_out
        }
