"""What is asked, and the tables that answer it."""

from dataclasses import dataclass

import pandas as pd

from ...rows import Row
from ...simulation.simulated import Scenario
from ..definition import AnalysisSettings, Result, named, table_of
from ..tables import Value


@dataclass(frozen=True, kw_only=True)
class ScenarioSettings(Scenario, AnalysisSettings):
    pass


class WeeklyCases(Row):
    """The mean of a region's reported cases."""

    before: float
    after: float


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ScenarioResult(Result[ScenarioSettings]):
    values: pd.DataFrame = table_of(Value)
    weekly_cases: WeeklyCases = named("eras")
