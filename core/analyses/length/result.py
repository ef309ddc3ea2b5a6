"""What is asked, and the tables that answer it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...data.dataset import Dataset
from ...data.periods import WEEK
from ...entropy import curves
from ...errors import InputError
from ...kinds import Choice, Flag, Whole, Wholes
from ...rows import Row
from ...settings import option
from ..definition import Datasets, Result, table_of
from ..selection import WINDOW, Selection, show_option, too_short
from ..tables import CurvePoint

USUAL_STARTS = 1_000
_USUAL_STARTS_IN_ALL = 25_000  # a mean is then good to about 0.001
_MOST_LENGTHS = 200
_MOST_WINDOWS = 100_000_000  # each is kept for the quartiles


def usual_starts(places: int) -> int:
    return int(np.clip(_USUAL_STARTS_IN_ALL // places, 10, USUAL_STARTS))


@dataclass(frozen=True, kw_only=True)
class Length(Selection):
    unused = ("keep_partial",)

    # It bears the name of other pages' window, but means something else.
    window: int = Selection.inherit(
        "window",
        104,
        label="Longest window",
        help="The curve runs from short windows up to this length.",
        carried=False,
    )
    show: str = show_option()
    walk: bool = option(
        False, Flag(), "Random-walk reference", "Add what a drifting series with the same gaps and no seasons scores."
    )
    sir: bool = option(False, Flag(), "SIR reference", "Add the median of 20,000 simulated outbreaks, week by week.")
    starts: int = option(
        USUAL_STARTS,
        Whole(10, 10_000),
        "Starts",
        "How many windows of each length a place gives. With over 25 places the default is lower.",
        follows_data=True,
    )
    lengths: tuple[int, ...] = option(
        (), Wholes(WINDOW.low, WINDOW.high), "Lengths", "Measure only these window lengths, such as 16,52."
    )
    group: str = option(
        "length",
        Choice({"length": "Length", "reported": "Periods reported"}),
        "Group windows by",
        "Group windows by their length or, as the study does, by how many periods they report.",
    )

    def suggested(self, datasets: Datasets) -> dict[str, Any]:
        places = max(len(self.location or dataset.parts) for dataset in datasets)
        return super().suggested(datasets) | {"window": datasets[0].period.long_window, "starts": usual_starts(places)}

    def check_length(self, datasets: Datasets) -> None:
        self.check_window(self.measured[-1])
        if self.sir and datasets[0].period.per_year != WEEK.per_year:
            raise InputError("The SIR reference is weekly. Switch it off, or choose weekly data.")
        if len(self.measured) > _MOST_LENGTHS:
            raise InputError(f"At most {_MOST_LENGTHS} lengths can be measured at once. Ask for fewer.")
        needed = max(self.measured[0], self.shortest_window)
        for dataset in datasets:
            if len(dataset.table) < needed:
                raise too_short(dataset, self.measured[0], needed)
            if self.windows_in(dataset) > _MOST_WINDOWS:
                raise InputError(f"That is more than {_MOST_WINDOWS:,} windows. Ask for fewer starts or places.")

    @property
    def measured(self) -> list[int]:
        return list(self.lengths) or curves.usual_lengths(self.window)

    def windows_in(self, dataset: Dataset) -> int:
        return len(self.places(dataset)) * min(self.starts, len(dataset.table)) * len(self.measured)


class DiseaseCurvePoint(CurvePoint):
    data: str
    random_walk: float
    random_walk_above_chance: float


class Peak(Row):
    """As `curves.Horizon` has it."""

    data: str
    peak: float
    peak_above_chance: float
    low: float
    high: float
    half_length: float
    longest: float


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class LengthResult(Result[Length]):
    curve: pd.DataFrame = table_of(DiseaseCurvePoint)
    horizons: pd.DataFrame = table_of(Peak)
    sir: pd.DataFrame | None = table_of(CurvePoint)
