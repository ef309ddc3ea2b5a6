"""Permutation tests between two eras. Pairs share windows, so it is the windows' labels that are permuted.

Labels have a row for each window and a column for each labelling, so that loops vectorise across labellings.
Matrix products are avoided: BLAS's own threads would fight the engine's.
"""

import numpy as np

from ..arrays import Bools, Floats, Ints, kernel
from .chance import p_among
from .divergence import ROUNDING

FEWEST_WINDOWS = 3  # on each side
PERMUTATIONS = 999
_RUN, _FEWEST_RUNS = 4, 4  # years in a run; runs in the shorter era


def orderings(before: Bools, after: Bools, usual_era: float, draws: np.random.Generator) -> Ints:
    """The years of both eras in their true order (column 0) and in random ones, shared because states move together.

    Epidemic years follow on from each other, so where eras are long enough a second set moves the years in runs.
    """
    years = np.flatnonzero(before | after)
    rows = [years[None]]
    for run in (1, _RUN) if usual_era >= _FEWEST_RUNS * _RUN else (1,):
        runs = (np.arange(len(years)) - before.sum()) // run
        keys = draws.random((PERMUTATIONS, runs[-1] - runs[0] + 1))[:, runs - runs[0]]
        rows.append(years[np.argsort(keys, axis=1, kind="stable")])
    return np.ascontiguousarray(np.vstack(rows).T)


@kernel
def relabel(orderings: Ints, position: Ints, size: int, before: int) -> Floats:
    """Each ordering of all the years marks the place's first `before` windows in it with 1.

    `position` gives each year's place among the `size` windows, or −1, which lands in a spare last row.
    """
    labels, taken = np.empty((size + 1, orderings.shape[1])), np.zeros(orderings.shape[1], np.int64)
    for years in orderings:
        for column in range(len(years)):
            window = position[years[column]]
            labels[window, column] = taken[column] < before
            taken[column] += window >= 0
    return labels[:size]


@kernel
def _within(divergence: Floats, labels: Floats) -> Floats:
    """The sum over the pairs of labelled windows."""
    total, partial = np.zeros(labels.shape[1]), np.empty(labels.shape[1])
    for first in range(1, len(labels)):
        partial[:] = 0.0
        for second in range(0, first, 2):
            # Two rows a pass. Where the second is `first` itself, its divergence is zero.
            one, other = labels[second], labels[second + 1]
            to_one, to_other = divergence[first, second], divergence[first, second + 1]
            for column in range(len(total)):
                partial[column] += to_one * one[column] + to_other * other[column]
        own = labels[first]
        for column in range(len(total)):
            total[column] += partial[column] * own[column]
    return total


def separation(divergence: Floats, before: Floats, after: Floats | None = None) -> Floats:
    """Mean divergence between the eras minus the average of the means within them. `after` defaults to the rest."""
    within_before, n_before = _within(divergence, before), before.sum(axis=0)
    if after is None:
        between = np.einsum("i,ij->j", divergence.sum(axis=1), before) - 2 * within_before
        within_after, n_after = divergence.sum() / 2 - within_before - between, len(before) - n_before
    else:
        within_after, n_after = _within(divergence, after), after.sum(axis=0)
        between = _within(divergence, before + after) - within_before - within_after
    within = within_before / (n_before * (n_before - 1)) + within_after / (n_after * (n_after - 1))
    return np.asarray(between / (n_before * n_after) - within)


def change(values: Floats, before: Floats) -> Floats:
    """The mean after minus the mean before."""
    count, total = before[:, 0].sum(), np.einsum("i,ij->j", values, before)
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
