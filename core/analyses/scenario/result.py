"""What is asked, and the tables that answer it."""

from dataclasses import dataclass

import pandas as pd

from ...simulation.simulated import Scenario
from ..definition import AnalysisSettings, Result, named


@dataclass(frozen=True, kw_only=True)
class ScenarioSettings(Scenario, AnalysisSettings):
    pass


@dataclass(frozen=True, kw_only=True)
class WeeklyCases:
    """The mean of a region's reported cases."""

    before: float
    after: float


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ScenarioResult(Result[ScenarioSettings]):
    values: pd.DataFrame
    weekly_cases: WeeklyCases = named("eras")

    @property
    def eras(self) -> pd.DataFrame:
        """`weekly_cases`, as a table of one row."""
        return self.table("eras")
