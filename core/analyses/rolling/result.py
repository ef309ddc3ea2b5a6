"""What is asked, and the tables that answer it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from ...data.dataset import Dataset
from ...entropy import windows
from ...entropy.panel import Panel
from ...entropy.scoring import Scores, score
from ...kinds import Choice, Day, Flag, Kind
from ...rows import Row, rows_of
from ...settings import option
from ..definition import Datasets, Result, shareable
from ..selection import NEW_DATA, Selection, show_option, shuffles_option, years_of
from ..yearly import PLACE_COLUMNS

WINDOW_FIELDS = (
    "location first_period period periods entropy predictability chance above_chance p_value chance_low chance_high d "
    "tau patterns reason partial share_missing share_tied verdict verdict_p_value this_year previous_year "
    "verdict_margin earlier_years shared_periods compared_with js js_p_value"
)


@dataclass(frozen=True, kw_only=True)
class InspectedWindow:
    """A number that could not be had is NaN."""

    location: str
    first_period: Any
    period: Any  # its last
    periods: int
    entropy: float
    predictability: float
    chance: float = np.nan
    above_chance: float = np.nan
    p_value: float = np.nan
    chance_low: float = np.nan
    chance_high: float = np.nan
    d: int | None
    tau: int | None
    patterns: int
    reason: str | None  # why it has no estimate
    partial: bool
    share_missing: float
    share_tied: float = np.nan
    # Against the year before. If either is partial, both are scored on the `shared_periods` that both report.
    verdict: Literal["easier", "harder", "unclear"] = "unclear"
    verdict_p_value: float = np.nan
    verdict_margin: float = np.nan  # a larger difference is clear
    this_year: float = np.nan
    previous_year: float = np.nan
    earlier_years: int = 0
    shared_periods: int | None = None
    # Its patterns against those of the same season in that year.
    compared_with: Any = None
    js: float = np.nan
    js_p_value: float = np.nan


MOST_DRAWN = 4
FEWEST_SHUFFLES = 19  # for a p to reach 0.05
_WINDOW_COLUMNS = "location period entropy predictability chance above_chance p_value chance_low chance_high"


@dataclass(frozen=True, kw_only=True)
class Rolling(Selection):
    show: str = show_option(entropy="Entropy")
    walk: bool = option(
        False, Flag(), "Random-walk reference", "Add what a drifting series with the same gaps and no seasons scores."
    )
    expanding: bool = option(False, Flag(), "Expanding window", "Let each window reach back to the first value.")
    references: bool = option(
        False, Flag(), "Noise and sine references", "Add the two extremes, noise and a sine wave, scored the same way."
    )
    shuffles: int = shuffles_option(fewest=0)
    at: str | None = option(
        None,
        Day("12-31"),
        "Window ending",
        "The date on which the window to look inside ends. On the page, click the chart.",
        reset_by=(*NEW_DATA, "period"),
    )
    at_location: str | None = option(
        None, Kind(), "Window of", "Which of several places that window belongs to.", reset_by=(*NEW_DATA, "location")
    )
    test: str = option(
        "blocks",
        Choice({"blocks": "Regroup blocks", "multinomial": "As in the study"}),
        "Test against the year before",
        "How that window’s patterns are tested against the year before. The study’s test fires too often.",
    )

    def suggested(self, datasets: Datasets) -> dict[str, Any]:
        named = self.location or self.combine or len(datasets[0].places) == 1
        return super().suggested(datasets) | ({} if named else {"location": self.focus(datasets[0])})

    @property
    def copies(self) -> int:
        return max(self.shuffles, FEWEST_SHUFFLES) if self.shuffles else 0

    def score(self, dataset: Dataset, panel: Panel, copies: int) -> Scores:
        """Every window of a panel whose places begin together."""
        if not self.expanding:
            laid_out = windows.rolling(self.window, len(dataset.table), years_of(dataset) if copies else None)
            return score(panel, laid_out, copies, tested=True)
        first = int(np.argmax(~np.isnan(panel.values[0])))
        ends = np.arange(self.window, len(dataset.table) + 1)
        return score(panel, windows.expanding(first, ends), copies, tested=True)

    def rows_in_range(self, dataset: Dataset) -> slice:
        """Of a table with a row for each window."""
        inside = np.flatnonzero(self.in_range(dataset)[self.window - 1 :])
        return slice(inside[0], inside[-1] + 1) if len(inside) else slice(0, 0)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class RollingResult(Result[Rolling]):
    windows: pd.DataFrame = shareable(f"{_WINDOW_COLUMNS} d tau patterns score reason partial")
    places: pd.DataFrame = shareable(
        f"{PLACE_COLUMNS} first_period last_period windows share_significant random_walk change_date change_earliest "
        "change_latest change_p_value before before_low before_high after after_low after_high"
    )
    values: pd.DataFrame | None
    years: pd.DataFrame = shareable("location period predictability chance above_chance")
    references: pd.DataFrame | None = shareable("reference period entropy predictability above_chance")
    inspected: InspectedWindow = shareable(WINDOW_FIELDS, table="window")
    seasons: pd.DataFrame | None = shareable("period above_chance")
    patterns: pd.DataFrame | None = shareable("pattern share share_before")
    grid: pd.DataFrame | None = shareable("d tau entropy chosen")

    @property
    def window(self) -> pd.DataFrame:
        """`inspected`, as a table of one row."""
        return self.table("window")

    @cached_property
    def drawn_places(self) -> Sequence[Row]:
        return rows_of(self.places)[:MOST_DRAWN]
