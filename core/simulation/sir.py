"""A stochastic SIR model, with optional births, seasons, imported cases and vaccination."""

from dataclasses import dataclass
from math import cos, exp, pi
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, inner, kernel
from ..draws import draws_for
from ..kinds import Real, Share, Whole
from ..pool import in_parallel
from ..settings import Settings, option

DAYS_A_YEAR = 365.25
REFERENCE_OUTBREAKS = 20_000
REFERENCE_WEEKS = 104
_EXACT_BELOW = 20  # infectious people
_BATCH = 1_000  # outbreaks that share a random stream, whatever the number of threads


@dataclass(frozen=True, kw_only=True)
class Disease(Settings):
    r0: float = option(1.5, Real(0, 25), "R0", "Cases that one case causes when everyone is susceptible.")
    infectious_days: float = option(7.0, Real(1, 60), "Infectious days", "The mean infectious period.")
    population: int = option(100_000, Whole(100, 10**9), "Population", "People in one well-mixed place.")
    reporting: float = option(0.5, Share(0.001, 1), "Share reported", "The chance that a case is reported.")


class Forces(NamedTuple):
    """Rates are per day."""

    transmission: float
    recovery: float
    population: int
    births: float = 0.0  # and deaths, per person
    seasonality: float = 0.0
    imports: float = 0.0
    coverage: float = 0.0  # of births
    vaccine_week: int = 0

    @classmethod
    def of(cls, disease: Disease) -> "Forces":
        return cls(disease.r0 / disease.infectious_days, 1 / disease.infectious_days, disease.population)


@inner
def _one_day(
    susceptible: int, infectious: int, contact: float, recovery: float, draws: np.random.Generator
) -> tuple[int, int]:
    """New infections and recoveries. While cases are few each event is drawn, so that extinction is exact."""
    infected = recovered = 0
    remaining = 1.0
    while 0 < infectious + infected - recovered < _EXACT_BELOW:
        pressure = contact * (susceptible - infected)
        remaining -= draws.standard_exponential() / ((pressure + recovery) * (infectious + infected - recovered))
        if remaining <= 0:
            return infected, recovered
        if draws.random() * (pressure + recovery) < pressure:
            infected += 1
        else:
            recovered += 1
    current = infectious + infected - recovered
    if current:
        infected += draws.binomial(susceptible - infected, 1 - exp(-contact * current * remaining))
        recovered += draws.binomial(current, recovery * remaining)
    return infected, recovered


@kernel
def infections(
    forces: Forces, start: tuple[int, int], runs: int, weeks: int, draws: np.random.Generator
) -> tuple[Ints, Bools]:
    """New infections in each week of each run from `start` = (susceptible, infectious), and which runs go on."""
    running = np.zeros(runs, np.bool_)
    weekly = np.zeros((runs, weeks), np.int64)
    for run in range(runs):
        susceptible, infectious = start
        for day in range(7 * weeks):
            contact = forces.transmission / forces.population
            if forces.births:
                contact *= 1 + forces.seasonality * cos(2 * pi * day / DAYS_A_YEAR)
                unprotected = 1 - forces.coverage if day >= 7 * forces.vaccine_week else 1.0
                susceptible -= draws.binomial(susceptible, forces.births)
                susceptible += draws.poisson(forces.births * forces.population * unprotected)
                infectious += draws.poisson(forces.imports)
            elif not infectious:
                break
            infected, recovered = _one_day(susceptible, infectious, contact, forces.recovery, draws)
            susceptible -= infected
            infectious += infected - recovered
            weekly[run, day // 7] += infected
        running[run] = infectious > 0
    return weekly, running


def reported(weekly: Ints, share: float, draws: np.random.Generator) -> Floats:
    cases = np.zeros(weekly.shape)
    cases[weekly > 0] = draws.binomial(weekly[weekly > 0], share)
    return cases


def outbreaks(disease: Disease, first_cases: int, runs: int, weeks: int, seed: int) -> tuple[Floats, Floats, Bools]:
    """Weekly reported cases (one row an outbreak), how many people each infected, and which have not ended."""

    def batch(first: int) -> tuple[Floats, Floats, Bools]:
        draws = draws_for(seed, f"outbreaks {first}")
        start = disease.population - first_cases, first_cases
        weekly, running = infections(Forces.of(disease), start, min(_BATCH, runs - first), weeks, draws)
        return reported(weekly, disease.reporting, draws), first_cases + weekly.sum(axis=1, dtype=float), running

    cases, sizes, running = zip(*in_parallel(batch, range(0, runs, _BATCH)), strict=True)
    return np.vstack(cases), np.concatenate(sizes), np.concatenate(running)


def reference_outbreaks(seed: int) -> Floats:
    """The outbreaks behind the by-length reference line. Ten first cases keep nearly all from dying out."""
    return outbreaks(Disease(), 10, REFERENCE_OUTBREAKS, REFERENCE_WEEKS, seed)[0]


def final_share(r0: float) -> float:
    """The share that a large outbreak infects in theory: the root of z = 1 − exp(−R0·z)."""
    from scipy.special import lambertw

    return 1 + float(lambertw(-r0 * exp(-r0)).real) / r0 if r0 > 1 else 0.0


def extinction_chance(r0: float, first_cases: int) -> float:
    return float(r0**-first_cases) if r0 > 1 else 1.0
