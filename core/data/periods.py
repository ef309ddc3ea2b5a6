"""The lengths of time that one row can stand for."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..phrases import counted

_FEWEST_IN_WINDOW = 36  # with fewer, a plain annual cycle is often missed


@dataclass(frozen=True)
class Period:
    name: str
    adjective: str
    noun: str
    per_year: int
    days: int = 0
    months: int = 0

    @property
    def nouns(self) -> str:
        return self.noun + "s"

    @property
    def dated(self) -> bool:
        return bool(self.days or self.months)

    @property
    def mean_days(self) -> float:
        return self.days or 30.4 * self.months

    @property
    def default_window(self) -> int:
        return self.per_year * ceil(_FEWEST_IN_WINDOW / self.per_year)

    @property
    def long_window(self) -> int:
        """Where by-length curves end."""
        return max(self.default_window, 2 * self.per_year)

    def count(self, number: float) -> str:
        """For example "52 weeks"."""
        return counted(number, self.noun)

    def years(self, index: pd.Index) -> Ints:
        """The year of each period's middle, as MMWR and ISO weeks count. Undated years are numbered from 0."""
        if not self.dated:
            return np.arange(len(index)) // self.per_year
        middles = index.to_numpy("datetime64[D]") + np.timedelta64(self.days // 2, "D")
        return np.asarray(middles.astype("datetime64[Y]").astype(np.int64) + 1970)

    def last_day(self, start: Any) -> Any:
        """Of one period, or of a column of them. An undated period is a position, and ends where it starts."""
        if not self.dated:
            return start
        if self.months:
            return start + pd.DateOffset(days=-1, months=self.months)
        return start + np.timedelta64(self.days - 1, "D")

    def fits_into(self, coarser: "Period") -> bool:
        if coarser.months:
            return self.days == 1 or (self.months > 0 and coarser.months % self.months == 0)
        return 0 < self.days <= coarser.days and coarser.days % self.days == 0


DAY = Period("day", "daily", "day", 365, days=1)
WEEK = Period("week", "weekly", "week", 52, days=7)
TWO_WEEKS = Period("2-week", "two-weekly", "two-week period", 26, days=14)
FOUR_WEEKS = Period("4-week", "four-weekly", "four-week period", 13, days=28)
MONTH = Period("month", "monthly", "month", 12, months=1)
QUARTER = Period("quarter", "quarterly", "quarter", 4, months=3)
YEAR = Period("year", "yearly", "year", 1, months=12)
STEP = Period("step", "undated", "step", 52)

PERIODS = {period.name: period for period in (DAY, WEEK, TWO_WEEKS, FOUR_WEEKS, MONTH, QUARTER, YEAR)}
