"""Do the data put a change at the given year? Only if one of their eras begins there."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats, Ints
from ...inference.eras import SMALLEST_STEP, Eras, explained
from ...inference.estimates import difference, summarise
from ..eras import YearScores
from .result import YEARS_EARLY, YEARS_LATE


@dataclass(frozen=True)
class Steps:
    """For each place, the one step that bears on `year`: the largest there, or else the largest of all."""

    scores: YearScores
    eras: Eras
    year_of_period: Ints
    year: int | None  # None where it is searched for
    rollout: int

    @cached_property
    def _calendar(self) -> Ints:
        return self.year_of_period[self.scores.starts]

    @cached_property
    def _years(self) -> Ints:
        return self._calendar.take(self.eras.starts, mode="clip")

    @cached_property
    def _at_year(self) -> Bools:
        used = ~np.isnan(self.eras.steps)
        if self.year is None:
            return used
        return used & (self._years >= self.year - YEARS_EARLY) & (self._years <= self.year + self.rollout + YEARS_LATE)

    @cached_property
    def _chosen(self) -> Ints:
        there = self.eras._replace(steps=np.where(self._at_year, self.eras.steps, np.nan))
        return np.where(self._at_year.any(axis=1), there.largest, self.eras.largest)

    @property
    def best_year(self) -> Ints:
        return self._years[np.arange(len(self._chosen)), self._chosen]

    def columns(self, before: Floats, after: Floats) -> dict[str, Any]:
        """Those of `Change`, from the yearly scores on each side."""
        earlier = summarise(before)
        later = summarise(after)
        change = difference(later, earlier)
        step = self.eras.steps[np.arange(len(before)), self._chosen]
        is_there = self._at_year.any(axis=1)
        # Further eras can outweigh the step, and the two sides then say nothing for it.
        is_shown = is_there & (change.mean * np.sign(step) >= SMALLEST_STEP)
        verdicts = self.eras.verdicts(self._chosen)
        return {
            **earlier.columns("before"),
            **later.columns("after"),
            **change.columns("change"),
            "change_p_value": np.where(is_shown, self.eras.p_value, 1.0),
            "verdict": np.where(is_shown, verdicts, "unclear"),
            "best_year": self.best_year,
            "best_year_change": step,
            "best_year_p_value": self.eras.p_value,
            "best_year_verdict": verdicts,
            "timing": np.select([is_there, self.best_year < (self.year or 0)], ["at", "earlier"], "later"),
        }

    # The rest are of the first place, and so suit the pooled series.

    @property
    def around(self) -> tuple[slice, slice]:
        return self.scores.around(self.eras, 0, self._chosen[0])

    @property
    def date_range(self) -> list[int]:
        return [int(self._calendar[year]) for year in self.scores.date_range(self.eras, 0, self._chosen[0])]

    @property
    def explained(self) -> "pd.Series[float]":
        return pd.Series(explained(self.scores.above_chance[0]), self._calendar)
