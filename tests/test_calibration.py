"""Where nothing is predictable or nothing changes, the tests must fire about as often as they say."""

import numpy as np
import pandas as pd
import pytest
from samples import season, weekly

import epihorizon as eh

pytestmark = pytest.mark.slow

NOISE = {
    "gaussian": lambda draws, size: draws.normal(size=size),
    "sparse": lambda draws, size: draws.poisson(0.1, size).astype(float),
    "heavy-tailed": lambda draws, size: draws.standard_cauchy(size),
}


def with_gaps(values, share, draws):
    return np.where(draws.random(values.shape) < share, np.nan, values)


@pytest.mark.parametrize("options", [{}, {"weighted": True}, {"differences": True}, {"d": (2, 4)}], ids=str)
@pytest.mark.parametrize("gaps", [0, 0.08])
@pytest.mark.parametrize("kind", NOISE)
def test_noise_is_at_chance(kind, gaps, options):
    draws = np.random.default_rng(1)
    windows = eh.rolling(with_gaps(NOISE[kind](draws, 40_000), gaps, draws), shuffles=39, **options).dropna(
        subset="entropy"
    )
    assert abs(windows["above_chance"].mean()) < 0.005
    # A mean over tie-breaks strays less than the copies do, each with one, so among many ties p is cautious.
    assert (0 if kind == "sparse" else 0.03) <= windows["beats_chance"].mean() < 0.07


def test_the_verdict_on_noise_is_rarely_wrong():
    series = np.random.default_rng(0).poisson(200, (200, 200))
    assert 0.01 < np.mean([eh.analyse("rolling", one, shuffles=19).places["beats_chance"][0] for one in series]) < 0.1


def test_weekend_dips_do_not_look_predictable():
    days = pd.date_range("2015-01-01", periods=3_650)
    counts = pd.Series(np.random.default_rng(0).poisson(np.where(days.day_of_week > 4, 20, 100)), days)
    assert abs(eh.rolling(counts)["above_chance"].mean()) < 0.01
    assert abs(eh.rolling(counts, period="day")["above_chance"].mean()) < 0.01


def unchanged(kind, seed, years=24, places=5):
    draws = np.random.default_rng(seed)
    weeks = int(years * 52.18)
    values = draws.normal(size=(weeks, places))
    if kind == "national":
        values = 0.4 * values + np.convolve(draws.normal(size=weeks), np.ones(6) / 2, "same")[:, None]
    if kind in ("annual", "annual, growing gaps"):
        values += 3 * season(weeks)
    return weekly(with_gaps(values, np.linspace(0, 0.2, weeks)[:, None] * ("gaps" in kind), draws))


@pytest.mark.parametrize("kind", ["noise", "annual", "national", "growing gaps", "annual, growing gaps"])
def test_vaccine_tests_hold_their_rate(kind):
    results = [eh.vaccine_shift(unchanged(kind, seed), 2002, shuffles=9) for seed in range(200)]
    places = pd.concat([result.locations for result in results])
    assert 0.01 <= np.mean([result.overall["p_value"][0] <= 0.05 for result in results]) <= 0.09
    assert (places[["p_value", "best_year_p_value"]] <= 0.05).mean().between(0.02, 0.08).all()


def test_vaccine_tests_find_a_real_change():
    frame = pd.concat([unchanged("annual", 0)[:"2001"], unchanged("noise", 0)["2002":]])
    result = eh.vaccine_shift(frame, 2002)
    assert result.overall["p_value"][0] <= 0.01 and (result.locations["q_value"] <= 0.05).all()
    assert result.pooled.verdict == "lower"
    assert result.pooled.best_year == 2002


@pytest.mark.parametrize("kind", ["noise", "growing gaps"])
def test_noise_rarely_has_a_peak(kind):
    curves = [eh.by_length(unchanged(kind, seed, years=3, places=1), window=40) for seed in range(100)]
    assert np.mean([np.isfinite(curve.attrs["horizons"][0]["peak"]) for curve in curves]) <= 0.1


def test_a_cycle_has_a_peak():
    assert 10 <= eh.by_length(unchanged("annual", 0)).attrs["horizons"][0]["peak"] <= 52


def test_places_of_noise_are_not_flagged():
    places = eh.compare(weekly(np.random.default_rng(0).poisson(0.5, (260, 600)))).places
    assert (places["p_value"] <= 0.05).mean() < 0.07
    assert not places["beats_chance"].any() and places["low_counts"].all()


def test_two_windows_of_one_process_rarely_differ():
    from scipy.signal import lfilter

    series = lfilter([1], [1, -0.9], np.random.default_rng(0).normal(size=(300, 140)))
    p_values = [eh.analyse("rolling", one, tau=4, shuffles=0).window["js_p_value"][0] for one in series]
    assert 0.005 < np.mean(np.array(p_values) <= 0.05) < 0.08
