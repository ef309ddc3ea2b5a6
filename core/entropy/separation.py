"""Do the patterns of two eras differ? Pairs of years share windows, so it is the years' labels that are permuted.

Labels have a row for each year and a column for each labelling, so that loops vectorise across labellings.
Matrix products are avoided: BLAS's own threads would fight the engine's.
"""

from math import factorial
from typing import NamedTuple

import numpy as np
from numpy import uint64

from ..arrays import Bools, Floats, Ints, inner, kernel
from ..draws import draws_for
from ..inference.significance import ROUNDING, Tested, by_drawing, p_among
from ..pool import in_parallel, in_parts
from .divergence import divergences
from .yearly import Yearly

PERMUTATIONS = 999
YEARS_IN_A_RUN = 4
_FEWEST_RUNS = 4  # in the shorter era
_PAIRS_AT_ONCE = 20_000


class Divergences(NamedTuple):
    """The JS divergence by place, year and year; 0 where a year is absent."""

    plain: Floats
    levelled: Floats  # with equally many patterns in every year, so that a change in gaps is not an effect


class Separation(NamedTuple):
    """Mean divergence between the eras minus the average of the means within them."""

    by_place: Floats
    tested: Tested
    pooled_p_value: float


def between_years(yearly: Yearly, present: Bools) -> Divergences:
    """The divergence of every two years, with shape (places, years, years), at the method's one pair.

    Only those count that are `present`, which has shape (places, years).
    """
    panel = yearly.scores.panel
    windows = yearly.scores.windows
    d, tau = panel.method.pairs[0]
    year_of = np.unique(yearly.groups, return_inverse=True)[1]
    used = yearly.counted & present[:, year_of]
    held = np.add.reduceat(yearly.scores.found.patterns * used, yearly.first_windows, axis=1).astype(np.int64)
    fewest = held.min(axis=1, where=present, initial=held.max())
    last_starts = windows.ends - (d - 1) * tau
    found = Divergences(*np.zeros((2, *present.shape, present.shape[1])))
    every_first, every_second = (np.ascontiguousarray(side) for side in np.triu_indices(present.shape[1], 1))
    for place in np.flatnonzero(present.any(axis=1)).tolist():
        codes, weights = panel.patterns(place)
        years = np.where(used[place], year_of, -1)
        both = _histograms(
            codes,
            weights,
            factorial(d),
            windows.starts,
            last_starts,
            years,
            held[place],
            fewest[place],
            panel.streams[place],
        )
        for matrices, frequencies in zip(found, both, strict=True):
            _fill_symmetric(
                matrices[place], every_first, every_second, divergences(frequencies, every_first, every_second)
            )
    return found


def separation(divergence: Floats, present: Bools, before: Bools, after: Bools, seed: int, fewest: int) -> Separation:
    """Test whether the years `before` differ from those `after`, in each place and in all together.

    `divergence` has shape (places, years, years), `present` (places, years), and the two sides (years,). Places share
    their `fewest` or more orderings, as states move together.
    """
    testable = np.asarray(present.any(axis=1))
    if not testable.any():
        untested = np.full(len(present), np.nan)
        return Separation(untested, Tested(untested, untested), np.nan)
    shorter_era = np.minimum(present[:, before].sum(axis=1), present[:, after].sum(axis=1))
    # Epidemic years follow on from each other, so where eras are long enough the years also move in runs.
    long_eras = np.median(shorter_era[testable]) >= _FEWEST_RUNS * YEARS_IN_A_RUN
    run_lengths = (1, YEARS_IN_A_RUN) if long_eras else (1,)
    years = np.flatnonzero(before | after)

    def statistics(places: Ints, orderings: Ints) -> Floats:
        parts = in_parts(places, _PAIRS_AT_ONCE // len(years) ** 2)
        return np.vstack(
            in_parallel(lambda part: _separations(divergence[part], present[part], before, orderings), parts)
        )

    observed = np.full(len(present), np.nan)
    observed[testable] = statistics(np.flatnonzero(testable), years[:, None].copy())[:, 0]
    pooled_reached: dict[int, list[Bools]] = {run: [] for run in run_lengths}

    def count_reaching(places: Ints, numbers: range) -> Ints:
        counts = []
        for run in run_lengths:
            permuted = statistics(places, _orderings(years, int(before.sum()), run, seed, numbers))
            counts.append((permuted >= observed[places, None] - ROUNDING).sum(axis=1))
            if len(places) == testable.sum():
                pooled_reached[run].append(permuted.mean(axis=0) >= observed[places].mean() - ROUNDING)
        return np.asarray(np.max(counts, axis=0))  # the more cautious counts

    tested = by_drawing(count_reaching, testable, max(fewest, PERMUTATIONS))
    return Separation(observed, tested, max(p_among(np.concatenate(reached)) for reached in pooled_reached.values()))


def _orderings(years: Ints, before: int, run: int, seed: int, numbers: range) -> Ints:
    """The years in random orders, one a column, with each run of years kept together."""
    runs = (np.arange(len(years)) - before) // run
    runs -= runs[0]
    keys = draws_for(seed, f"eras {run} {numbers.start}").random((len(numbers), runs[-1] + 1))
    return np.ascontiguousarray(years[np.argsort(keys[:, runs], axis=1, kind="stable")].T)


@kernel
def _histograms(
    codes: Ints, weights: Floats, bins: int, starts: Ints, ends: Ints, years: Ints, held: Ints, keep: int, stream: int
) -> Floats:
    """Each year's pattern frequencies (0), and those of a random `keep` of its `held` patterns (1)."""
    frequencies = np.zeros((2, len(held), bins))
    remaining = held.copy()
    wanted = np.full(len(held), keep)
    state = uint64(stream)
    for window in np.flatnonzero(years >= 0):
        year = years[window]
        for i in range(starts[window], ends[window]):
            if codes[i] < bins:
                state = state * uint64(6364136223846793005) + uint64(1442695040888963407)
                taken = np.int64(((state >> uint64(32)) * uint64(remaining[year])) >> uint64(32)) < wanted[year]
                frequencies[0, year, codes[i]] += weights[i]
                frequencies[1, year, codes[i]] += weights[i] * taken
                remaining[year] -= 1
                wanted[year] -= taken
    return frequencies


@kernel
def _fill_symmetric(matrix: Floats, first: Ints, second: Ints, values: Floats) -> None:
    for i in range(len(values)):
        if not np.isnan(values[i]):
            matrix[first[i], second[i]] = matrix[second[i], first[i]] = values[i]


@inner
def _relabel(orderings: Ints, present: Bools, before: int) -> Floats:
    """Each ordering marks the first `before` years in it that are present with 1."""
    labels = np.zeros((len(present), orderings.shape[1]))
    taken = np.zeros(orderings.shape[1], np.int64)
    for years in orderings:
        for column in range(len(years)):
            year = uint64(years[column])
            labels[year, column] = present[year] & (taken[column] < before)
            taken[column] += present[year]
    return labels


@kernel
def _separations(divergence: Floats, present: Bools, before: Bools, orderings: Ints) -> Floats:
    """One row a place and one column an ordering."""
    size = orderings.shape[1]
    found = np.empty((len(divergence), size))
    partial = np.empty(size)
    for place in range(len(divergence)):
        matrix = divergence[place]
        years = np.flatnonzero(present[place])
        years_before = (present[place] & before).sum()
        years_after = len(years) - years_before
        labels = _relabel(orderings, present[place], years_before)
        within_before = np.zeros(size)
        from_before = np.zeros(size)  # to every year, in either era
        for number, year in enumerate(years):
            partial[:] = 0.0
            for earlier in range(0, number, 2):
                # Two rows a pass. Where the second is this year itself, its divergence is zero.
                one = labels[years[earlier]]
                other = labels[years[earlier + 1]]
                to_one = matrix[year, years[earlier]]
                to_other = matrix[year, years[earlier + 1]]
                for column in range(size):
                    partial[column] += to_one * one[column] + to_other * other[column]
            labelled = labels[year]
            to_all = matrix[year].sum()
            for column in range(size):
                within_before[column] += partial[column] * labelled[column]
                from_before[column] += to_all * labelled[column]
        between = from_before - 2 * within_before
        within_after = matrix.sum() / 2 - within_before - between
        found[place] = (
            between * (1 / (years_before * years_after))
            - within_before * (1 / (years_before * (years_before - 1)))
            - within_after * (1 / (years_after * (years_after - 1)))
        )
    return found
