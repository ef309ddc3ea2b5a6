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
from ...inference.verdicts import Verdict
from ...kinds import Choice, Day, Flag, Kind
from ...rows import Private, Row, Start
from ...settings import option
from ..as_known import AsKnown
from ..definition import Datasets, Result, named, table_of
from ..selection import NEW_DATA, Selection, show_option, shuffles_option, years_of
from ..tables import Circumstances, PlaceScore, Scored, Value

MOST_DRAWN = 4
FEWEST_SHUFFLES = 19  # for a p to reach 0.05


@dataclass(frozen=True, kw_only=True)
class Rolling(AsKnown, Selection):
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
        "The window to look inside is the last that had ended by this date. On the page, click the chart.",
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


class Window(Scored):
    location: str
    period: Start  # its last
    entropy: float
    p_value: float
    beats_chance: bool
    chance_low: float
    chance_high: float
    d: int | None
    tau: int | None
    patterns: int
    reason: str | None  # why it has no estimate
    partial: bool


class RollingWindow(Window):
    score: float  # what the study's rule chose the pair by
    value: Private[float]


class InspectedWindow(Window):
    first_period: Start
    periods: int
    share_missing: float
    share_tied: float = np.nan
    # Against the year before. If either is partial, both are scored on the `shared_periods` that both report.
    verdict: Literal["easier", "harder", "unclear"] = "unclear"
    verdict_p_value: float = np.nan
    verdict_margin: float = np.nan  # a larger difference is clear
    this_year: float = np.nan
    previous_year: float = np.nan
    previous_window: float = np.nan  # the year before as it is drawn, with all its periods
    previous_partial: bool = False
    earlier_years: int = 0
    shared_periods: int | None = None
    # Its patterns against those of the same season in that year.
    compared_with: Start | None = None
    js: float = np.nan
    js_p_value: float = np.nan
    patterns_differ: bool = False


class LargestStep(Circumstances):
    """A place's largest step or, where there are no clear eras, the likeliest. Only a clear one has a `change_date`."""

    change_verdict: Verdict
    likeliest_date: Start
    change_date: Start
    change_earliest: Start
    change_latest: Start
    change_p_value: float
    before: float
    before_low: float
    before_high: float
    after: float
    after_low: float
    after_high: float


class PlaceStory(LargestStep, PlaceScore):
    first_period: Start
    last_period: Start
    windows: int
    share_significant: float
    random_walk: float
    walk_verdict: Verdict


class Era(Row):
    location: str
    first_period: Start
    last_period: Start
    above_chance: float
    low: float
    high: float


class YearlyWindow(Scored):
    location: str
    period: Start


class Season(Row):
    period: Start
    above_chance: float


class ReferenceWindow(Season):
    reference: str
    entropy: float
    predictability: float


class Pattern(Row):
    pattern: str
    share: float
    share_before: float


class Pair(Row):
    d: int
    tau: int
    entropy: float
    chosen: bool


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class RollingResult(Result[Rolling]):
    windows: pd.DataFrame = table_of(RollingWindow)
    places: pd.DataFrame = table_of(PlaceStory)
    eras: pd.DataFrame | None = table_of(Era)
    values: pd.DataFrame | None = table_of(Value, private=True)
    years: pd.DataFrame = table_of(YearlyWindow)
    references: pd.DataFrame | None = table_of(ReferenceWindow)
    inspected: InspectedWindow = named("window")
    seasons: pd.DataFrame | None = table_of(Season)
    patterns: pd.DataFrame | None = table_of(Pattern)
    grid: pd.DataFrame | None = table_of(Pair)

    @cached_property
    def drawn_places(self) -> Sequence[PlaceStory]:
        return PlaceStory.of(self.places)[:MOST_DRAWN]

    def eras_of(self, place: str) -> list[Era]:
        return [] if self.eras is None else Era.of(self.eras[self.eras["location"] == place])
