"""An endemic disease that meets a vaccine, as a data set whose name holds its settings."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..data.calendar import calendar
from ..data.dataset import Dataset
from ..data.periods import WEEK
from ..draws import draws_for, seed_option
from ..kinds import Real, Share, Whole
from ..pool import in_parallel
from ..settings import option
from .sir import DAYS_A_YEAR, Disease, Forces, infections, reported

NAME = "simulated"
_FIRST_WEEK = pd.Timestamp("1970-01-04")
_LAST_WEEK = pd.Timestamp("2019-12-22")
_SETTLING_WEEKS = 1_565  # thirty years, run first and thrown away


@dataclass(frozen=True, kw_only=True)
class Scenario(Disease):
    """The defaults resemble measles."""

    r0: float = Disease.inherit("r0", 15.0)
    infectious_days: float = Disease.inherit("infectious_days", 13.0)
    population: int = Disease.inherit("population", 1_000_000)
    coverage: float = option(0.95, Share(0, 1), "Coverage", "The share of births protected. 0 shows no change.")
    year: int = option(1995, Whole(1973, 2016), "Vaccine year", "When vaccination starts.")
    births: float = option(20.0, Real(1, 60), "Births per 1,000", "A year. Deaths match them.")
    seasonality: float = option(0.1, Real(0, 0.9), "Seasonality", "How far transmission swings over the year.")
    imports: float = option(20.0, Real(0, 10_000), "Imported cases", "Infectious visitors a year, in each region.")
    regions: int = option(8, Whole(1, 20), "Regions", "Independent places with the same settings.")
    seed: int = seed_option()

    @property
    def name(self) -> str:
        """For example "simulated:coverage=0.5:year=1990"."""
        given = Scenario(**{key: getattr(self, key) for key in Scenario.options()}).query().items()
        usual = Scenario().query()
        return ":".join([NAME, *(f"{key}={texts[0]}" for key, texts in given if texts != usual[key])])

    @classmethod
    def named(cls, name: str) -> Self:
        return cls.build(dict(part.partition("=")[::2] for part in name.split(":")[1:]))


@lru_cache(maxsize=8)
def simulate(scenario: Scenario) -> Dataset:
    weeks = calendar(_FIRST_WEEK, _LAST_WEEK, WEEK)
    forces = Forces.of(scenario)._replace(
        births=scenario.births / 1_000 / DAYS_A_YEAR,
        seasonality=scenario.seasonality,
        imports=scenario.imports / DAYS_A_YEAR,
        coverage=scenario.coverage,
        vaccine_week=_SETTLING_WEEKS + int(np.searchsorted(WEEK.years(weeks), scenario.year)),
    )
    # The endemic equilibrium, so that there is little left to settle.
    susceptible = scenario.population / max(scenario.r0, 1)
    start = int(susceptible), int((scenario.population - susceptible) * forces.births / forces.recovery)

    def region(name: str) -> Floats:
        draws = draws_for(scenario.seed, name)
        weekly, _ = infections(forces, start, 1, _SETTLING_WEEKS + len(weeks), draws)
        return reported(weekly, scenario.reporting, draws)[0, _SETTLING_WEEKS:]

    names = [f"Region {number + 1}" for number in range(scenario.regions)]
    table = pd.DataFrame(np.transpose(in_parallel(region, names)), weeks, names)
    source = f"Simulated by EpiHorizon, not real data: {scenario.coverage:.0%} vaccinated from {scenario.year}"
    dataset = Dataset(table=table, period=WEEK, measure="counts", title="Simulated disease", unit="Simulated cases")
    return replace(dataset, name=scenario.name, source=source, vaccine_year=scenario.year, r0=scenario.r0 or None)
