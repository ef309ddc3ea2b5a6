"""From the question to its result."""

from ...simulation.simulated import simulate
from ...size import Size
from ..definition import Analysis, Question
from . import words
from .result import ScenarioResult, ScenarioSettings, WeeklyCases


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
    size=lambda question: Size(12_500 * question.settings.regions, 2e6 * question.settings.regions),
    findings=words.findings,
    methods=words.methods,
    default_data=(),
)
