import math
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
import oracle
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare, false_discovery_control

import epihorizon as eh
from epihorizon.core.engine import eras
from epihorizon.core.engine.chance import chance
from epihorizon.core.engine.estimates import estimate, own_shuffles, shuffled
from epihorizon.core.engine.method import Method
from epihorizon.core.engine.pool import in_parallel, reporting, serially
from epihorizon.core.engine.series import Series, Windows

REFERENCE = Path(__file__).parent / "reference"
values = st.lists(st.sampled_from([0.0, 0.0, 1.0, 2.0, 3.5, -7.0, 40.0, 1e6, math.nan]), min_size=30, max_size=70)
methods = st.builds(
    Method,
    d=st.sampled_from([2, 3, (2, 4), (3, 7)]),
    tau=st.sampled_from([1, (1, 3), 9]),
    gaps=st.sampled_from(["skip", "zero", "compare"]),
    ties=st.sampled_from(["random", "order"]),
    select=st.sampled_from(["entropy", "observed"]),
    weighted=st.booleans(),
    differences=st.booleans(),
)


def rolling_windows(size, window):
    return Windows(np.arange(size - window + 1), np.arange(window, size + 1))


@given(values, methods, st.sampled_from(["rolling", "expanding", "scattered"]), st.integers(4, 30))
def test_every_window_matches_the_oracle(raw, method, kind, window):
    series, windows = Series.prepare(np.array(raw), "x", None, method), rolling_windows(len(raw), window)
    if kind == "expanding":
        windows = Windows(0 * windows.starts, windows.ends)
    elif kind == "scattered":
        starts = np.random.default_rng(window).permutation(windows.starts)
        windows = Windows(starts, np.minimum(starts + window + starts % 7, len(raw)))
    found = estimate(series, windows, method)
    analysed = np.diff(series.values, prepend=np.nan) if method.differences else series.values
    for start, end, entropy, pair in zip(*windows, found.entropy, found.pair, strict=True):
        expected, chosen = oracle.search(
            analysed[start:end].tolist(),
            series.keys[start:end].tolist(),
            method.pairs,
            method.gaps,
            method.select,
            method.weighted,
        )
        assert entropy == pytest.approx(expected, abs=1e-11, nan_ok=True)
        assert math.isnan(entropy) or (0 <= entropy <= 1 and math.copysign(1, entropy) == 1)
        assert method.weighted or (method.pairs[pair] if pair >= 0 else None) == chosen


@given(values, st.integers(2, 7), st.integers(1, 12), st.sampled_from(["skip", "compare"]), st.booleans())
def test_textbook_entropy_matches_the_oracle(raw, d, tau, gaps, weighted):
    weights, _ = oracle.histogram(raw, d, tau, gaps=gaps, weighted=weighted)
    expected = oracle.shannon(weights.values()) / math.log(math.factorial(d))
    found = eh.permutation_entropy(raw, d, tau, ties="order", gaps=gaps, weighted=weighted)
    assert found == pytest.approx(expected, abs=1e-11, nan_ok=True)


@pytest.mark.parametrize("row", [*pd.read_csv(REFERENCE / "expected.csv").itertuples()], ids=lambda row: str(row[1:5]))
def test_values_from_r(row):
    series = pd.read_csv(REFERENCE / "series.csv")[row.series]
    if row.quantity == "observed_criterion":
        found = eh.rolling(series, len(series), d=(2, 5), tau=(1, 3), ties="order", select="observed", shuffles=0).iloc[
            0
        ]
        assert (found["d"], found["tau"], found["score"]) == (row.d, row.tau, pytest.approx(row.value, abs=1e-12))
    else:
        options = {"d": row.d, "tau": row.tau, "ties": "order", "weighted": row.quantity == "weighted_entropy"}
        assert eh.permutation_entropy(series, **options) == pytest.approx(row.value, abs=1e-12)
        whole = eh.rolling(series, len(series), select="observed", shuffles=0, **options)
        assert whole["entropy"].iloc[0] == pytest.approx(row.value, abs=1e-12)


@pytest.mark.parametrize(("d", "tau"), [(2, 1), (3, 1), (4, 3), (5, 2), (7, 26)])
def test_agrees_with_antropy_and_ordpy(d, tau):
    import antropy
    import ordpy

    long = np.random.default_rng(d).poisson(3, 450_001).astype(float)  # spans chunks and threads
    assert eh.permutation_entropy(long, d, tau, ties="order") == pytest.approx(
        antropy.perm_entropy(long, d, tau, True), abs=1e-12
    )
    short = np.random.default_rng(d).normal(size=600)
    assert eh.permutation_entropy(short, d, tau, ties="order") == pytest.approx(
        ordpy.permutation_entropy(short, dx=d, taux=tau), abs=1e-12
    )


@pytest.mark.parametrize("options", [{}, {"select": "observed", "differences": True}], ids=str)
def test_a_long_series_scores_as_its_parts_do(options):
    long = np.random.default_rng(0).poisson(0.05, 60_000).astype(float)
    whole, part = (eh.rolling(own, shuffles=0, **options) for own in (long, long[:30_000]))
    pd.testing.assert_frame_equal(whole[: len(part)], part)


def test_weights_survive_a_huge_peak():
    series = np.random.default_rng(0).random(300)
    series[100] = 1e14
    after = eh.rolling(series, 40, tau=1, weighted=True, shuffles=0)["entropy"].iloc[-1]
    assert after == pytest.approx(eh.permutation_entropy(series[-40:], weighted=True), abs=1e-12)


def test_shuffling_is_uniform_and_keeps_gaps_in_place():
    method, raw = Method(d=2, tau=1), np.array([1.0, 2, 3, np.nan, 4, 5])
    _, copies = own_shuffles(Series.prepare(raw, "x", None, method), np.array([0]), 6, method, 12_000)
    exact = [
        1 - oracle.search([*order[:3], math.nan, *order[3:]], None, [(2, 1)])[0] for order in permutations(range(5))
    ]
    seen, expected = (np.unique(np.round(scores, 4), return_counts=True) for scores in (copies.astype(float), exact))
    assert seen[0] == pytest.approx(expected[0])
    assert chisquare(seen[1], expected[1] * 100).pvalue > 0.01


@given(values, methods)
def test_copies_of_a_window_do_not_depend_on_the_other_windows(raw, method):
    series, windows = Series.prepare(np.array(raw), "x", None, method), rolling_windows(len(raw), 12)
    whole, part = shuffled(series, windows, method, 3, 12), shuffled(series, windows.take(slice(14, 17)), method, 3, 12)
    np.testing.assert_allclose(part, whole[:, 14:17], atol=1e-6)


def test_chance_summarises_the_copies():
    raw = np.random.default_rng(0).poisson(0.03, 2_500).astype(float)  # some copies have no estimate
    method, windows = Method(), rolling_windows(len(raw), 52)
    series = Series.prepare(raw, "x", None, method)
    observed = 1 - estimate(series, windows, method).entropy
    known = ~np.isnan(observed)
    found, copies = (
        chance(series, windows, method, 39, 52, observed, known),
        shuffled(series, windows, method, 39, 52)[:, known],
    )
    assert np.isnan(copies).any() and np.isnan(found.mean[~known]).all()
    np.testing.assert_allclose(found.mean[known], np.nanmean(copies, axis=0), atol=1e-6)
    np.testing.assert_allclose(
        [found.low[known], found.high[known]], np.nanquantile(copies, [0.05, 0.95], axis=0), atol=1e-6
    )
    at_least = (copies >= observed[known].astype(np.float32)).sum(axis=0)
    np.testing.assert_allclose(found.p_value[known], (1 + at_least) / (1 + (~np.isnan(copies)).sum(axis=0)))


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=24))
def test_divergence_matches_the_oracle(counts):
    p, q = zip(*counts, (1, 0), (0, 1), strict=True)
    assert eh.js_divergence(p, q) == pytest.approx(oracle.js(p, q), abs=1e-12)
    assert eh.js_divergence(p, p) == 0


def test_era_statistics_match_their_definitions():
    draws = np.random.default_rng(0)
    matrix, scores = draws.random((7, 7)), draws.random(7)
    matrix = np.triu(matrix, 1) + np.triu(matrix, 1).T
    position, orderings = np.array([0, 1, -1, 2, 3, 4, 5, 6]), np.array([draws.permutation(8) for _ in range(20)])
    labels = eras.relabel(orderings.T.copy(), position, 7, 3)
    expected = []
    for ordering in orderings:
        own = [position[year] for year in ordering if position[year] >= 0]
        before, after = own[:3], own[3:]
        within = [np.mean([matrix[pair] for pair in combinations(era, 2)]) for era in (before, after)]
        expected.append(
            [matrix[before][:, after].mean() - np.mean(within), scores[after].mean() - scores[before].mean()]
        )
    separations, changes = np.transpose(expected)
    assert eras.separation(matrix, labels) == pytest.approx(separations) == eras.separation(matrix, labels, 1 - labels)
    assert eras.change(scores, labels) == pytest.approx(changes)
    assert eras.benjamini_hochberg(np.append(scores, np.nan))[:-1] == pytest.approx(false_discovery_control(scores))


@pytest.mark.parametrize("analysis", ["rolling", "length", "vaccine", "compare"])
def test_results_depend_on_the_seed_and_not_on_threads(analysis):
    frame = eh.load("measles")[["Texas", "Ohio", "Maine"]]
    with serially():
        alone = eh.analyse(analysis, frame).table()
    pd.testing.assert_frame_equal(eh.analyse(analysis, frame).table(), alone)
    assert not eh.analyse(analysis, frame, seed=1).table().equals(alone)


def test_spreading_keeps_order_reports_progress_and_raises():
    shares = []
    with reporting(shares.append):
        assert in_parallel(lambda number: number * 2, range(50)) == list(range(0, 100, 2))
    assert max(shares) == 1
    with pytest.raises(ZeroDivisionError):
        in_parallel(lambda number: 1 / (number - 30), range(50))
