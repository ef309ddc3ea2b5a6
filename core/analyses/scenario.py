"""The simulated vaccination scenario, as a table to look at before analysing it like any data set."""

from dataclasses import dataclass

import pandas as pd

from ..data.simulated import Scenario, simulate
from ..findings import simulations as words
from .definition import Analysis, AnalysisSettings, Question, Result, named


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


def compute(question: Question[ScenarioSettings]) -> ScenarioResult:
    year = question.settings.year
    dataset = simulate(question.settings)
    return ScenarioResult(
        question=question,
        values=dataset.table.melt(var_name="location", ignore_index=False).reset_index(),
        weekly_cases=WeeklyCases(
            before=dataset.values[:, dataset.years < year].mean(), after=dataset.values[:, dataset.years > year].mean()
        ),
    )


SCENARIO = Analysis(
    name="scenario",
    title="What does a vaccine do to a simulated disease?",
    settings=ScenarioSettings,
    result=ScenarioResult,
    compute=compute,
    cost=lambda question: 0.02 * question.settings.regions,
    memory=lambda question: 5e5 * question.settings.regions,
    findings=words.scenario_findings,
    methods=words.scenario_methods,
    default_data=(),
)
