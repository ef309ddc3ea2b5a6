"""The statistics on top of the scores, each against its definition."""

from itertools import combinations, product

import numpy as np
import oracle
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from scipy import stats

from epihorizon.core.entropy import separation
from epihorizon.core.entropy.divergence import multinomial_test
from epihorizon.core.inference import eras
from epihorizon.core.inference.correlation import rank_correlation
from epihorizon.core.inference.estimates import compare_paired, difference, moderated, of_overlapping, pooled, summarise
from epihorizon.core.inference.significance import by_drawing

seeds = st.integers(0, 40)


@given(seeds)
def test_intervals_and_paired_tests_match_scipy(seed):
    first, second = np.random.default_rng(seed).normal(0.1, 0.05, (2, 9))
    first[seed % 9] = np.nan
    found = summarise(first)
    expected = stats.ttest_1samp(first, 0, nan_policy="omit").confidence_interval()
    assert (found.low, found.high, found.years) == pytest.approx((*expected, 8))
    assert compare_paired(first, second).p_value == pytest.approx(stats.ttest_rel(first, second, nan_policy="omit")[1])


def test_a_place_that_joins_late_is_no_change():
    scores = np.array([[0.1] * 8, [0.1] * 8, [np.nan] * 4 + [0.4] * 4])
    assert np.ptp(pooled(scores)) < 1e-6


@given(seeds)
def test_the_best_splits_match_trying_them_all(seed):
    scores = np.random.default_rng(seed).normal(size=14)
    scores -= scores.mean()
    gains, cuts = eras.best_splits(scores[:, None].copy())
    for steps in (1, 2, 3):
        allowed = [split for split in combinations(range(14), steps) if np.diff([0, *split, 14]).min() >= 3]
        explained = [sum(part.sum() ** 2 / len(part) for part in np.split(scores, split)) for split in allowed]
        assert gains[steps - 1, 0] == pytest.approx(max(explained))
        assert tuple(cuts[0, steps - 1, :steps]) == allowed[np.argmax(explained)]
    assert eras.explained(scores)[3:12] == pytest.approx([oracle.explained(scores, split) for split in range(3, 12)])


def test_eras_pass_over_missing_years_and_small_steps():
    scores = np.repeat([[0.1, 0.3, 0.02], [0.1, 0.104, 0.108]], 10, axis=1)
    scores += np.random.default_rng(0).normal(0, 0.001, scores.shape)
    scores[:, 19:22] = np.nan
    found = eras.find(scores, 1, 0)
    assert found.clear.tolist() == [True, False] and found.p_value[1] == 1
    assert found.starts[0].tolist() == [10, 22, 30] and found.largest[0] == 1


@given(seeds)
def test_a_difference_has_welchs_interval(seed):
    first, second = np.random.default_rng(seed).normal(0.1, [[0.02], [0.05]], (2, 12))
    found = difference(summarise(first[:7]), summarise(second))
    expected = stats.ttest_ind(first[:7], second, equal_var=False).confidence_interval()
    assert (found.low, found.high) == pytest.approx(expected, abs=5e-4)  # its degrees of freedom are rounded down


def test_few_years_borrow_their_spread_or_have_no_interval():
    years = np.array([[0.1, 0.2, np.nan, np.nan], [0.1, 0.2, 0.1, 0.2]])
    margin = stats.t.ppf(0.975, 9) * np.sqrt((0.005 + 8 * 0.0016) / 9 / 2)
    assert moderated(years, 0.0016).high[0] == pytest.approx(0.15 + margin)
    assert np.isnan(moderated(years, np.nan).low).tolist() == [True, False]


def test_the_interval_of_overlapping_years_holds_their_mean():
    contributions = np.random.default_rng(0).normal(0, 0.1, (2_000, 22))
    found = of_overlapping(sliding_window_view(contributions, 3, axis=1).mean(axis=2), 3)
    assert 0.93 < ((found.low < 0) & (found.high > 0)).mean() < 0.98


def test_the_separation_of_eras_matches_its_definition():
    draws = np.random.default_rng(0)
    present = np.arange(8) != 2
    matrix = np.triu(draws.random((8, 8)), 1) * np.outer(present, present)
    matrix += matrix.T
    orderings = np.array([draws.permutation(8) for _ in range(20)])
    expected = []
    for ordering in orderings:
        before, after = np.split(ordering[present[ordering]], [3])
        within = [np.mean([matrix[pair] for pair in combinations(era, 2)]) for era in (before, after)]
        expected.append(matrix[before][:, after].mean() - np.mean(within))
    found = separation._separations(matrix[None], present[None], np.arange(8) < 4, orderings.T.copy())
    assert found[0] == pytest.approx(expected)


def test_the_multinomial_test_matches_the_exact_sum():
    counts = np.array([[7.0, 1], [3, 5]])
    chance = stats.binom(8, 10 / 16).pmf
    exact = sum(
        chance(first) * chance(second)
        for first, second in product(range(9), repeat=2)
        if oracle.js([first, 8 - first], [second, 8 - second]) >= oracle.js(*counts) - 1e-9
    )
    found = multinomial_test(counts, np.array([8, 8]), np.random.default_rng(0), 40_000)
    assert found == pytest.approx(exact, abs=0.005)


def test_rank_correlations_match_least_squares():
    draws = np.random.default_rng(0)
    cases = pd.DataFrame(draws.normal(size=(200, 3)).cumsum(axis=1), columns=["rival", "measure", "outcome"])
    groups = pd.Series(np.arange(200))
    found = rank_correlation(cases["measure"], cases["outcome"], cases["rival"], groups % 20, groups // 20, 0)
    rival, measure, outcome = cases.rank().to_numpy().T
    left_over = [ranks - np.polyval(np.polyfit(rival, ranks, 1), rival) for ranks in (measure, outcome)]
    assert found.correlation == pytest.approx(stats.spearmanr(measure, outcome)[0])
    assert found.adjusted == pytest.approx(np.corrcoef(left_over)[0, 1])
    assert found.adjusted_low < found.adjusted < found.adjusted_high


def test_only_places_at_the_floor_get_more_draws():
    drawn = np.zeros(100)

    def count_reaching(places, numbers):
        drawn[places] += len(numbers)
        return np.where(places == 0, 0, len(numbers) // 2)

    tested = by_drawing(count_reaching, np.ones(100, bool), 99)
    assert tested.q_value[0] <= 0.05 and drawn[0] > 2_000 and (drawn[1:] == 99).all()
