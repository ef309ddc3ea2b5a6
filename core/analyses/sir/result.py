"""What is asked, and the tables that answer it."""

from dataclasses import dataclass

import pandas as pd

from ...entropy.method import Method
from ...kinds import Whole
from ...rows import Row
from ...settings import option
from ...simulation import sir
from ..definition import AnalysisSettings, Datasets, Result, named, table_of
from ..tables import CurvePoint


@dataclass(frozen=True, kw_only=True)
class Outbreaks(Method, sir.Disease, AnalysisSettings):
    first_cases: int = option(2, Whole(1, 100), "First cases", "Infectious people on the first day.")
    runs: int = option(2_000, Whole(10, 50_000), "Outbreaks", "How many outbreaks to simulate.")
    weeks: int = option(52, Whole(10, 260), "Weeks", "How many weeks each outbreak is followed for.")

    def check(self, datasets: Datasets) -> None:
        self.check_window(self.weeks)


class Outcomes(Row):
    """Shares of the outbreaks, beside theory. One that still has infectious people has neither died out nor ended."""

    died_out: float
    died_out_theory: float
    final_share: float  # of the population, in the large outbreaks that have ended; NaN unless most have
    final_share_theory: float
    still_running: float
    shown: int  # the outbreaks that the course and the curve rest on


class Week(Row):
    week: int
    q25: float
    median: float
    q75: float
    example: float


class Size(Row):
    share_infected: float
    outbreaks: int


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class OutbreaksResult(Result[Outbreaks]):
    curve: pd.DataFrame = table_of(CurvePoint)
    course: pd.DataFrame = table_of(Week)
    sizes: pd.DataFrame = table_of(Size)
    outcomes: Outcomes = named("theory")
