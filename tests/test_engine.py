import math
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
import oracle
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import seasonal_counts, weekly
from scipy.stats import chisquare

import epihorizon as eh
from epihorizon.core.data.published.sources import SOURCES
from epihorizon.core.entropy import copies, windows
from epihorizon.core.entropy.kernels import NEXT_TIE_BREAK
from epihorizon.core.entropy.measuring import measure
from epihorizon.core.entropy.method import Method
from epihorizon.core.entropy.panel import Panel
from epihorizon.core.entropy.scoring import score
from epihorizon.core.entropy.windows import Windows, Years
from epihorizon.core.pool import in_parallel, reporting, serially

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


def panel_of(raw, method):
    return Panel.prepare(np.array(raw, float), ["x"], None, method)


def rolling_windows(size, window):
    return windows.rolling(window, size, Years(np.arange(size) // 52, 52))


def windows_of(kind, size, window):
    laid_out = rolling_windows(size, window)
    if kind == "expanding":
        return windows.expanding(0, laid_out.ends)
    if kind == "scattered":
        starts = np.random.default_rng(window).permutation(laid_out.starts)
        return Windows(starts, np.minimum(starts + window + starts % 7, size), laid_out.blocks)
    return laid_out


@given(values, methods, st.sampled_from(["rolling", "expanding", "scattered"]), st.integers(4, 30))
def test_every_window_matches_the_oracle(raw, method, kind, window):
    panel = replace(panel_of(raw, method), tie_breaks=1)
    laid_out = windows_of(kind, len(raw), window)
    found = measure(panel, laid_out)
    analysed = np.diff(panel.values[0], prepend=np.nan) if method.differences else panel.values[0]
    for start, end, entropy, pair in zip(laid_out.starts, laid_out.ends, found.entropy[0], found.pair[0], strict=True):
        inside = analysed[start:end].tolist(), panel.keys[0, start:end].tolist()
        rules = method.gaps, method.select, method.weighted
        expected, chosen = oracle.search(*inside, method.pairs, *rules)
        assert entropy == pytest.approx(expected, abs=1e-11, nan_ok=True)
        assert math.isnan(entropy) or (0 <= entropy <= 1 and math.copysign(1, entropy) == 1)
        assert (method.pairs[pair] if pair >= 0 else None) == chosen


@given(values, st.booleans(), st.booleans(), st.sampled_from(["rolling", "scattered"]))
def test_a_score_is_the_mean_over_tie_breaks(raw, weighted, differences, kind):
    panel = replace(panel_of(raw, Method(weighted=weighted, differences=differences)), tie_breaks=4)
    laid_out = windows_of(kind, len(raw), 25)
    keys = [panel.keys]
    for _ in range(3):
        keys.append(keys[-1] * NEXT_TIE_BREAK)
    each = [measure(replace(panel, keys=one, tie_breaks=1), laid_out).entropy for one in keys]
    np.testing.assert_allclose(measure(panel, laid_out).entropy, np.mean(each, axis=0), atol=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in SOURCES if name.startswith("cdc-")])
def test_the_seed_hardly_moves_a_window(mirror, name):
    frame = eh.load(name)
    latest = [eh.rolling(frame, seed=seed).groupby("location")["above_chance"].last() for seed in range(12)]
    assert (np.std(latest, axis=0, ddof=1) <= 0.01).mean() >= 0.95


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
    whole, part = (eh.rolling(series, shuffles=0, **options) for series in (long, long[:30_000]))
    pd.testing.assert_frame_equal(whole[: len(part)], part)


def test_weights_survive_a_huge_peak():
    series = np.random.default_rng(0).random(300)
    series[100] = 1e14
    after = eh.rolling(series, 40, tau=1, weighted=True, shuffles=0)["entropy"].iloc[-1]
    assert after == pytest.approx(eh.permutation_entropy(series[-40:], weighted=True), abs=1e-12)


@pytest.mark.parametrize("source", [copies.VALUES, copies.GAPS])
def test_both_sources_of_copies_are_uniform_and_keep_gaps_in_place(source):
    panel = panel_of([1, 2, 3, np.nan, 4, 5], Method(d=2, tau=1))
    drawn = copies.of_place(panel, 0, windows.whole(6), source, range(12_000)).table
    exact = [
        1 - oracle.search([*order[:3], math.nan, *order[3:]], None, [(2, 1)])[0] for order in permutations(range(5))
    ]
    seen, expected = (np.unique(np.round(scores, 4), return_counts=True) for scores in (drawn.astype(float), exact))
    assert seen[0] == pytest.approx(expected[0])
    assert chisquare(seen[1], expected[1] * 100).pvalue > 0.01


@given(values, methods, st.sampled_from([copies.VALUES, copies.GAPS]))
def test_a_copy_depends_on_neither_the_other_windows_nor_the_other_copies(raw, method, source):
    panel = panel_of(raw, method)
    source = copies.VALUES if method.depends_on_values else source
    laid_out = rolling_windows(len(raw), 12)
    whole = copies.of_place(panel, 0, laid_out, source, range(5)).table
    part = copies.of_place(panel, 0, laid_out.take(slice(14, 17)), source, range(2, 5)).table
    np.testing.assert_allclose(part, whole[2:, 14:17], atol=1e-6)


@pytest.mark.parametrize("source", [copies.VALUES, copies.GAPS])
@given(values, methods, st.sampled_from(["rolling", "expanding", "scattered"]), st.integers(4, 30))
def test_copies_score_the_same_together_as_one_by_one(source, raw, method, kind, window):
    if source == copies.GAPS:
        method = replace(method, ties="random", weighted=False, differences=False)
    panel = panel_of(raw, method)
    laid_out = windows_of(kind, len(raw), window)
    together = copies.of_place(panel, 0, laid_out, source, range(70)).table
    for copy in (0, 31, 32, 69):
        alone = copies.of_place(panel, 0, laid_out, source, range(copy, copy + 1)).table
        np.testing.assert_allclose(together[copy], alone[0], atol=1e-9)


@pytest.mark.filterwarnings("ignore:Mean of empty slice", "ignore:All-NaN slice")
def test_chance_summarises_the_copies():
    raw = np.random.default_rng(0).poisson(0.03, 2_500).astype(float)  # some copies have no estimate
    panel = panel_of(raw, Method(ties="order"))
    laid_out = rolling_windows(len(raw), 52)
    found = score(panel, laid_out, 39, tested=True)
    known = found.known[0]
    drawn = copies.of_place(panel, 0, laid_out, copies.VALUES, range(39)).table[:, known]
    assert np.isnan(drawn).any() and np.isnan(found.chance[0, ~known]).all()
    np.testing.assert_allclose(found.chance[0, known], np.nanmean(drawn, axis=0), atol=1e-6)
    band = [found.chance_low[0, known], found.chance_high[0, known]]
    np.testing.assert_allclose(band, np.nanquantile(drawn, [0.05, 0.95], axis=0), atol=1e-6)
    at_least = (drawn >= found.predictability[0, known].astype(np.float32)).sum(axis=0)
    np.testing.assert_allclose(found.p_value[0, known], (1 + at_least) / (1 + (~np.isnan(drawn)).sum(axis=0)))


def test_chance_for_a_complete_year_is_the_same_whatever_the_values():
    noise = np.random.default_rng(0).normal(size=520)
    for series in (noise, seasonal_counts()["North"]):
        found = eh.rolling(series)[["chance", "chance_low", "chance_high"]].drop_duplicates()
        assert found.to_numpy().tolist() == [pytest.approx([0.0395, 0.015, 0.079], abs=0.002)]


def test_very_sparse_series_scatter_little():
    sparse = np.random.default_rng(0).poisson(0.03, 40_000).astype(float)
    assert eh.rolling(sparse, shuffles=39)["above_chance"].std() < 0.015


def test_results_do_not_depend_on_what_is_remembered():
    frame = eh.load("measles")
    copies._remembered.cache_clear()
    fresh = eh.compare(frame, start=1950, end=1960).places
    eh.compare(frame, start=1950, end=1960, shuffles=999)
    eh.rolling(frame["Ohio"])
    pd.testing.assert_frame_equal(eh.compare(frame, start=1950, end=1960).places, fresh)


def test_the_memory_of_chance_is_bounded():
    draws = np.random.default_rng(0)
    for _ in range(5):
        eh.rolling(np.where(draws.random(25_000) < 0.05, np.nan, draws.random(25_000)))
    memory = copies._remembered.cache
    assert 0.8 * memory.maxsize < memory.currsize <= memory.maxsize <= 64 * 2**20


@given(values, st.integers(10, 30))
def test_partial_windows_match_the_oracle(raw, window):
    found = score(panel_of(raw, Method()), rolling_windows(len(raw), window), 0).partial[0]
    longest = [oracle.longest_gap(raw[start : start + window]) for start in range(len(found))]
    assert found.tolist() == [gap > window / 10 for gap in longest]


@pytest.mark.parametrize("window", [13, 52, 104])
def test_yearly_windows_keep_to_their_season_for_a_century(window):
    index = weekly(np.zeros(5_200)).index
    laid_out, groups = windows.yearly(window, Years(index.year.to_numpy(), 52), 5_000)
    closing = index[laid_out.ends[np.diff(groups, append=groups[-1] + 1) > 0][:-1] - 1]
    assert np.abs(closing.day_of_year - index[5_000].day_of_year).max() <= 7
    assert (laid_out.starts[1:] >= laid_out.ends[:-1]).all()


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=24))
def test_divergence_matches_the_oracle(counts):
    p, q = zip(*counts, (1, 0), (0, 1), strict=True)
    assert eh.js_divergence(p, q) == pytest.approx(oracle.js(p, q), abs=1e-12)
    assert eh.js_divergence(p, p) == 0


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
