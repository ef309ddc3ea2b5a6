"""The statistics on top of the scores, each against its definition."""

from itertools import combinations, product

import numpy as np
import oracle
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.linalg import toeplitz

from epihorizon.core.entropy import separation as eras
from epihorizon.core.entropy.divergence import multinomial_test
from epihorizon.core.inference import changes
from epihorizon.core.inference.correlation import rank_correlation
from epihorizon.core.inference.estimates import compare_paired, pooled, summarise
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
def test_explained_variation_matches_the_oracle(seed):
    scores = np.random.default_rng(seed).normal(size=14)
    expected = [oracle.explained(scores, split) for split in range(3, 12)]
    assert changes.explained(scores[None])[0, 3:12] == pytest.approx(expected)
    assert changes._most_explained(scores[:, None].copy(), 3, 11)[0] == pytest.approx(max(expected))
    assert changes.dates(scores[None]).best[0] == 3 + np.argmax(expected)


def test_drawn_series_follow_the_fitted_model():
    draws = np.random.default_rng(0)
    scores = draws.normal(size=40).cumsum()
    centred = scores - scores.mean()
    shocks = draws.normal(size=(40, 20_000))
    drawn = changes._draw_series(centred, shocks)
    correlations = np.correlate(centred, centred, "full")[39:42] / (centred @ centred)
    coefficients = np.linalg.solve(toeplitz(correlations[:2]), correlations[1:])
    noise = np.sqrt(1 - coefficients @ correlations[1:])
    np.testing.assert_allclose(
        drawn[2:], coefficients[0] * drawn[1:-1] + coefficients[1] * drawn[:-2] + noise * shocks[2:]
    )
    assert drawn.std(axis=1) == pytest.approx(1, abs=0.03)


@given(seeds)
def test_a_changes_interval_holds_zero_just_when_its_test_finds_nothing(seed):
    draws = np.random.default_rng(seed)
    found = changes.between(draws.normal(0.2, 0.05, (1, 12)), draws.normal(0.15, 0.05, (1, 12)), False, seed)
    assert (found.low <= 0 <= found.high) == (found.p_value > 0.05)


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
    found = eras._separations(matrix[None], present[None], np.arange(8) < 4, orderings.T.copy())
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
