"""What is asked, and the tables that answer it."""

from dataclasses import dataclass

import pandas as pd

from ...entropy.method import Method
from ...kinds import Whole
from ...settings import option
from ...simulation import sir
from ..definition import AnalysisSettings, Datasets, Result, named


@dataclass(frozen=True, kw_only=True)
class Outbreaks(Method, sir.Disease, AnalysisSettings):
    first_cases: int = option(2, Whole(1, 100), "First cases", "Infectious people on the first day.")
    runs: int = option(2_000, Whole(10, 50_000), "Outbreaks", "How many outbreaks to simulate.")
    weeks: int = option(52, Whole(10, 260), "Weeks", "How many weeks each outbreak is followed for.")

    def check(self, datasets: Datasets) -> None:
        self.check_window(self.weeks)


@dataclass(frozen=True, kw_only=True)
class Outcomes:
    """Shares of the outbreaks, beside theory. One that still has infectious people has neither died out nor ended."""

    died_out: float
    died_out_theory: float
    final_share: float  # of the population, in the large outbreaks that have ended; NaN unless most have
    final_share_theory: float
    still_running: float


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class OutbreaksResult(Result[Outbreaks]):
    curve: pd.DataFrame
    course: pd.DataFrame
    sizes: pd.DataFrame
    outcomes: Outcomes = named("theory")

    @property
    def theory(self) -> pd.DataFrame:
        """`outcomes`, as a table of one row."""
        return self.table("theory")
