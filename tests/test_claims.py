"""Each kind of claim must be rare where it is false, and common where it is true."""

import numpy as np
import pandas as pd
import pytest
from samples import season, weekly
from scipy.signal import lfilter

import epihorizon as eh

SERIES = 200
KINDS = ["noise", "seasonal counts", "autocorrelated", "growing gaps"]


def unchanged(kind, seed, places=1, years=12):
    draws = np.random.default_rng(seed)
    shape = int(years * 52.18), places
    if kind == "noise":
        return weekly(draws.normal(size=shape))
    if kind == "autocorrelated":
        return weekly(lfilter([1], [1, -0.9], draws.normal(size=shape), axis=0))
    counts = draws.poisson(30 + 20 * season(shape[0]), shape).astype(float)
    if kind == "growing gaps":
        counts[draws.random(shape) < np.linspace(0, 0.15, shape[0])[:, None]] = np.nan
    return weekly(counts)


def share_saying(results, *phrases):
    return np.mean([any(phrase in " ".join(result.findings) for phrase in phrases) for result in results])


@pytest.fixture(scope="module", params=KINDS)
def through_time(request):
    frame = unchanged(request.param, 0, 2 * SERIES)
    return [eh.analyse("rolling", frame[place]) for place in frame]


def test_intervals_cover_the_long_run_mean(through_time):
    places = pd.concat([result.places for result in through_time])
    long_run = places["above_chance"].mean()
    assert 0.9 <= ((places["low"] <= long_run) & (long_run <= places["high"])).mean() <= 0.99


def test_no_change_through_time_is_claimed(through_time):
    assert share_saying(through_time, " became ") <= 0.1
    assert np.mean([result.inspected.verdict != "unclear" for result in through_time]) <= 0.1


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("year", [1996, None])
def test_no_change_before_and_after_is_claimed(kind, year):
    results = [eh.vaccine_shift(unchanged(kind, seed, 4), year) for seed in range(SERIES // 2)]
    assert np.mean([" became " in result.findings[0] for result in results]) <= 0.1
    for claim in ("point to a new level", "clearly became", "traced differ"):
        assert share_saying(results, claim) <= 0.1


@pytest.mark.parametrize("kind", KINDS)
def test_no_leader_is_claimed_among_like_places(kind):
    results = [eh.compare(unchanged(kind, seed, 8, years=8)) for seed in range(SERIES // 2)]
    for measure in ("lead_p_value", "size_p_value"):
        assert np.mean([getattr(result.ranking, measure) <= 0.05 for result in results]) <= 0.1
    if kind == "noise":
        assert np.mean([result.ranking.period_lead_p_value <= 0.05 for result in results]) <= 0.1


@pytest.mark.parametrize("kind", KINDS)
def test_no_difference_is_claimed_between_like_diseases(kind):
    results = [
        eh.analyse("diseases", {name: unchanged(kind, (seed, ord(name)), 2) for name in "ABC"})
        for seed in range(SERIES // 4)
    ]
    assert np.mean(["no clear difference" not in result.findings[0] for result in results]) <= 0.1


@pytest.mark.parametrize("kind", KINDS[:3])
def test_the_forecast_check_rarely_says_yes_on_unchanged_series(kind):
    results = [eh.forecast_check(unchanged(kind, seed, 8)) for seed in range(SERIES // 2)]
    assert np.mean([result.findings[0].startswith("Yes") for result in results]) <= 0.1


def test_a_random_walk_rarely_beats_the_random_walk_reference():
    frame = unchanged("noise", 0, SERIES).cumsum()
    assert share_saying([eh.analyse("rolling", frame[place], walk=True) for place in frame], "scored clearly") <= 0.1


NO_VACCINE = [
    {},
    {"seasonality": 0.25},
    {"population": 200_000},
    {"births": 35, "imports": 100},
    {"births": 35, "imports": 2},
]


@pytest.mark.parametrize("scenario", NO_VACCINE, ids=str)
def test_no_change_is_claimed_in_scenarios_with_no_vaccine(scenario):
    frames = [eh.simulate_vaccination(coverage=0, regions=5, seed=seed, **scenario) for seed in range(SERIES // 5)]
    results = [eh.vaccine_shift(frame, 1995) for frame in frames]
    assert (pd.concat([result.locations for result in results])["change_p_value"] <= 0.05).mean() <= 0.15
    assert np.mean([" became " in result.findings[0] for result in results]) <= 0.15


def test_the_fall_of_measles_is_found_and_dated():
    result = eh.vaccine_shift("measles")
    assert ((result.locations["change_q_value"] <= 0.05) & (result.locations["change"] < 0)).sum() >= 36
    frame = eh.load("measles")
    frame.attrs.clear()
    searched = eh.vaccine_shift(frame)
    assert 1965 <= searched.pooled.year <= 1968 and "became less predictable around" in searched.findings[0]


def test_a_year_that_the_data_do_not_point_to_is_no_change():
    assert "no clear change" in eh.vaccine_shift("pertussis", 1997).findings[0]
    assert "later than 1950" in eh.vaccine_shift("measles", 1950).findings[1]


def test_the_simulated_vaccine_is_dated_within_two_years():
    frames = [eh.simulate_vaccination(regions=20, seed=seed) for seed in range(3)]
    places = pd.concat([eh.analyse("rolling", frame, location=frame.columns).places for frame in frames])
    assert ((places["change_date"] - pd.Timestamp("1995-07-01")).abs() <= pd.Timedelta(days=2 * 366)).mean() >= 0.8


def test_a_last_year_of_noise_is_harder():
    frame = weekly(np.random.default_rng(0).poisson(100 * np.exp(1.5 * season(520)), (520, 100)).astype(float))
    frame[-52:] = np.random.default_rng(1).poisson(60, (52, 100))
    assert np.mean([eh.analyse("rolling", frame[place]).inspected.verdict == "harder" for place in frame]) >= 0.8
