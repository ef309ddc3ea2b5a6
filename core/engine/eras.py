"""Permutation tests between two eras. Pairs share windows, so it is the windows' labels that are permuted."""

import numpy as np

from epihorizon.core.arrays import Bools, Floats, Ints, kernel
from epihorizon.core.engine.chance import p_among
from epihorizon.core.engine.divergence import ROUNDING

FEWEST_WINDOWS = 3  # on each side
PERMUTATIONS = 999
_RUN, _FEWEST_RUNS = 4, 4  # years in a run; runs in the shorter era


def orderings(before: Bools, after: Bools, usual_era: float, draws: np.random.Generator) -> Ints:
    """The years of both eras in their true order (row 0) and in random ones, shared because states move together.

    Epidemic years follow on from each other, so where eras are long enough a second set moves the years in runs.
    """
    years = np.flatnonzero(before | after)
    rows = [years[None]]
    for run in (1, _RUN) if usual_era >= _FEWEST_RUNS * _RUN else (1,):
        runs = (np.arange(len(years)) - before.sum()) // run
        keys = draws.random((PERMUTATIONS, runs[-1] - runs[0] + 1))[:, runs - runs[0]]
        rows.append(years[np.argsort(keys, axis=1, kind="stable")])
    return np.vstack(rows)


@kernel
def relabel(orderings: Ints, position: Ints, size: int, before: int) -> Floats:
    """Row i marks as "before" the place's first `before` windows in ordering i of all the years.

    `position` gives each year's place among the `size` windows, or −1.
    """
    labels = np.zeros((len(orderings), size))
    for row in range(len(orderings)):
        left = before
        for year in orderings[row]:
            if position[year] >= 0:
                labels[row, position[year]] = 1.0
                left -= 1
                if left == 0:
                    break
    return labels


def separation(divergence: Floats, before: Floats, after: Floats) -> Floats:
    """For each row of labels: mean divergence between the eras minus the average of the means within them."""
    from_before = before @ divergence
    n_before, n_after = before.sum(axis=1), after.sum(axis=1)
    between = np.einsum("ij,ij->i", from_before, after) / (n_before * n_after)
    within_before = np.einsum("ij,ij->i", from_before, before) / (n_before * (n_before - 1))
    within_after = np.einsum("ij,ij->i", after @ divergence, after) / (n_after * (n_after - 1))
    return np.asarray(between - (within_before + within_after) / 2)


def change(values: Floats, before: Floats) -> Floats:
    """For each row of labels: the mean after minus the mean before."""
    count = before[0].sum()
    total = before @ values
    return np.asarray((values.sum() - total) / (len(values) - count) - total / count)


def p_of_first(statistics: Floats) -> float:
    """The first statistic is the data's, the others follow `orderings`. Of two sets, the more cautious counts."""
    return max(map(p_among, statistics[1:].reshape(-1, PERMUTATIONS) >= statistics[0] - ROUNDING))


def benjamini_hochberg(p_values: Floats) -> Floats:
    """Adjusted p-values. NaN stays NaN and is not counted."""
    tested: Bools = ~np.isnan(p_values)
    order = np.argsort(p_values)[: tested.sum()]
    scaled = p_values[order] * len(order) / np.arange(1, len(order) + 1)
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return adjusted
