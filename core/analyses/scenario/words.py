"""The vaccination scenario, in words."""

from .result import ScenarioResult


def findings(result: ScenarioResult) -> list[str]:
    settings = result.settings
    cases = result.weekly_cases
    return [
        f"In this simulation, with {settings.coverage:.0%} of births vaccinated from {settings.year}, a region "
        f"averaged {cases.before:,.1f} cases a week before and {cases.after:,.1f} after.",
        "Open it in the other pages to see what a real change looks like. Set the coverage to 0 to see what no "
        "change looks like.",
    ]


def methods(result: ScenarioResult) -> str:
    settings = result.settings
    return (
        f"Weekly cases were simulated from a stochastic SIR model in {settings.regions} independent regions of "
        f"{settings.population:,} people (R0 = {settings.r0:g}, infectious for {settings.infectious_days:g} days, "
        f"{settings.births:g} births per 1,000, seasonal forcing {settings.seasonality:g}, {settings.imports:g} "
        f"imported cases a year, {settings.reporting:.0%} reported; seed {settings.seed}), with "
        f"{settings.coverage:.0%} of births vaccinated from {settings.year}."
    )
