"""The simulated vaccination scenario, as a table to look at before analysing it like any data set."""

from dataclasses import dataclass

import pandas as pd

from ..data.simulated import Scenario, simulate
from .definition import Analysis, AnalysisSettings, Datasets, Result, Tables


@dataclass(frozen=True, kw_only=True)
class Vaccination(Scenario, AnalysisSettings):
    pass


def compute(datasets: Datasets, settings: Vaccination) -> Tables:
    dataset = simulate(settings)
    eras = {"before": dataset.years < settings.year, "after": dataset.years > settings.year}
    return {
        "values": dataset.table.melt(var_name="location", ignore_index=False).reset_index(),
        "eras": pd.DataFrame({era: [dataset.values[:, which].mean()] for era, which in eras.items()}),
    }


def findings(result: Result[Vaccination]) -> list[str]:
    settings, eras = result.settings, result.eras.iloc[0]
    return [
        f"In this simulation, with {settings.coverage:.0%} of births vaccinated from {settings.year}, weekly cases in "
        f"a region went from {eras['before']:,.1f} to {eras['after']:,.1f} on average.",
        "Open it in the other pages to see what a real change looks like. Set the coverage to 0 to see what no "
        "change looks like.",
    ]


def methods(result: Result[Vaccination]) -> str:
    settings = result.settings
    return (
        f"Weekly cases were simulated from a stochastic SIR model in {settings.regions} independent regions of "
        f"{settings.population:,} people (R0 = {settings.r0:g}, infectious for {settings.infectious_days:g} days, "
        f"{settings.births:g} births per 1,000, seasonal forcing {settings.seasonality:g}, {settings.imports:g} "
        f"imported cases a year, {settings.reporting:.0%} reported; seed {settings.seed}), with "
        f"{settings.coverage:.0%} of births vaccinated from {settings.year}."
    )


SCENARIO = Analysis(
    name="scenario",
    question="What does a vaccine do to a simulated disease?",
    settings=Vaccination,
    compute=compute,
    cost=lambda datasets, settings: 0.02 * settings.regions,
    findings=findings,
    methods=methods,
    default_data=(),
)
