"""Epidemics on simplicial activity-driven networks: each step, every active node meets a fresh group."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from ..arrays import Floats, Ints, inner, kernel

RECOVERY = 0.1
SEEDS = 5
CONTACTS = {"Regular": 0.0, "Irregular": 0.4}  # the coefficient of variation of the number met
_MET = 4.0
_EXPONENT = 2.2
_MEAN_ACTIVITY = 0.01
_LOWEST_ACTIVITY = 0.01  # of the highest possible, before rescaling


@dataclass(frozen=True)
class Network:
    activity: Floats
    variation: float

    @classmethod
    def draw(cls, nodes: int, variation: float, draws: np.random.Generator) -> "Network":
        activity = (1 + draws.random(nodes) * (_LOWEST_ACTIVITY ** (1 - _EXPONENT) - 1)) ** (1 / (1 - _EXPONENT))
        return cls(activity * _MEAN_ACTIVITY / activity.mean(), variation)

    @property
    def threshold(self) -> float:
        """Mean-field λc: the ratio of transmission to recovery above which outbreaks take off."""
        met = np.arange(1, 21)
        # The chance of each number met, as `_run` rounds it: a normal density on a fine grid.
        grid = np.linspace(-6, 6, 12_001)
        rounded = np.maximum(np.rint(_MET * (1 + self.variation * grid)), 1).astype(int)
        chances = np.bincount(rounded, np.exp(-(grid**2) / 2), len(met) + 1)[1:]
        pairs, others = (np.average(moment, weights=chances) for moment in (met * (met + 1), met))
        steady = pairs * self.activity.mean()
        return float(2 / (steady + sqrt(steady**2 + 4 * others**2 * self.activity.var())))

    def run(self, transmission: float, steps: int, draws: np.random.Generator) -> tuple[Ints, int]:
        """New infections in each step, and the number of outbreaks."""
        return _run(self.activity.cumsum(), self.variation, transmission, steps, draws)

    def simulated_threshold(self, steps: int, draws: np.random.Generator) -> float:
        """λ at which outbreaks would grow without bound, extrapolated from their size below the threshold.

        A seed causes cλ / (1 − λ/λc) infections, so λ over that number falls in a line to zero at λc.
        """
        ratios = np.minimum(self.threshold, 1 / RECOVERY) * np.array([0.1, 0.2, 0.3, 0.4, 0.5])
        runs = [self.run(ratio * RECOVERY, steps, draws) for ratio in ratios]
        slope, intercept = np.polyfit(ratios, ratios * [count / infected.sum() for infected, count in runs], 1)
        return float(-intercept / slope)


@kernel
def _run(
    cumulative: Floats, variation: float, transmission: float, steps: int, draws: np.random.Generator
) -> tuple[Ints, int]:
    nodes = len(cumulative)
    infected_at = np.empty(nodes, np.int64)
    recovers_at = np.empty(nodes, np.int64)
    incidence = np.zeros(steps, np.int64)
    group = np.empty(nodes, np.int64)
    last_recovery = outbreaks = 0
    for step in range(steps):
        if step >= last_recovery:
            infected_at[:] = steps
            recovers_at[:] = -1
            outbreaks = outbreaks + 1
            _draw_distinct(group, 0, SEEDS, nodes, draws)
            for seed in group[:SEEDS]:
                infected_at[seed] = step - 1
                recovers_at[seed] = step + draws.geometric(RECOVERY)
                last_recovery = max(last_recovery, recovers_at[seed])
        for _ in range(draws.poisson(cumulative[-1])):
            size = 1 + max(round(_MET * (1 + variation * draws.standard_normal())), 1)
            group[0] = np.searchsorted(cumulative, draws.random() * cumulative[-1])
            _draw_distinct(group, 1, size, nodes, draws)
            sources = 0
            for member in range(size):
                sources += infected_at[group[member]] < step < recovers_at[group[member]]
            for member in range(size if sources else 0):
                node = group[member]
                if infected_at[node] == steps and draws.random() > (1 - transmission) ** sources:
                    infected_at[node] = step
                    recovers_at[node] = step + 1 + draws.geometric(RECOVERY)
                    last_recovery = max(last_recovery, recovers_at[node])
                    incidence[step] += 1
    return incidence, outbreaks


@inner
def _draw_distinct(group: Ints, filled: int, size: int, nodes: int, draws: np.random.Generator) -> None:
    while filled < size:
        group[filled] = int(draws.random() * nodes)
        repeats = 0
        for member in range(filled):
            repeats += group[member] == group[filled]
        filled += repeats == 0
