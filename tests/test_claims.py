"""Each kind of claim must be rare where it is false, and common where it is true. `pytest -s` prints the rates."""

import numpy as np
import pandas as pd
import pytest
from samples import season, varying_seasons, weekly
from scipy.signal import lfilter

import epihorizon as eh

pytestmark = pytest.mark.slow

AT_MOST = 0.07
KINDS = ["noise", "seasonal counts", "autocorrelated", "growing gaps", "varying seasons"]


def unchanged(kind, seed, places=1, years=12):
    draws = np.random.default_rng(seed)
    shape = int(years * 52.18), places
    if kind == "noise":
        return weekly(draws.normal(size=shape))
    if kind == "autocorrelated":
        return weekly(lfilter([1], [1, -0.9], draws.normal(size=shape), axis=0))
    if kind in ("varying seasons", "national seasons"):
        expected = varying_seasons(draws, *shape, shared=0.5 * (kind == "national seasons"))
        return weekly(draws.poisson(expected).astype(float))
    counts = draws.poisson(30 + 20 * season(shape[0]), shape).astype(float)
    if kind == "growing gaps":
        counts[draws.random(shape) < np.linspace(0, 0.15, shape[0])[:, None]] = np.nan
    return weekly(counts)


def falling(seed, places, years):
    """Cases fall by 95% halfway through."""
    draws = np.random.default_rng(seed)
    expected = varying_seasons(draws, int(years * 52.18), places)
    expected[len(expected) // 2 :] *= 0.05
    return weekly(draws.poisson(expected).astype(float))


@pytest.fixture
def rate(request):
    def measured(claims, label=""):
        print(f"\nRATE {request.node.name} {label}: {np.mean(claims):.1%} of {len(claims)}")
        return np.mean(claims)

    return measured


def through_time(frame, **options):
    return eh.analyse("rolling", frame, location=frame.columns, **options).places


def latest_verdicts(frame):
    return np.array([eh.analyse("rolling", frame, location=place, shuffles=39).inspected.verdict for place in frame])


@pytest.mark.parametrize("years", [2.1, 12])
@pytest.mark.parametrize("kind", KINDS)
def test_intervals_cover_the_long_run_mean(kind, years, rate):
    places = eh.compare(unchanged(kind, 0, 600, years), shuffles=39).places.dropna(subset="low")
    long_run = places["above_chance"].mean()
    assert 0.9 <= rate((places["low"] <= long_run) & (long_run <= places["high"])) <= 0.99


@pytest.mark.parametrize(("years", "window"), [(8, 52), (12, 52), (40, 52), (20, 26), (20, 53), (20, 104)])
@pytest.mark.parametrize("kind", KINDS)
def test_eras_are_rarely_found_where_nothing_changes(kind, years, window, rate):
    places = eh.vaccine_shift(unchanged(kind, years, 1_000, years), "search", window=window, shuffles=9).locations
    assert rate(places["best_year_p_value"] <= 0.05) <= (AT_MOST if window == 52 else 0.1)


def test_both_pages_find_the_same_eras():
    frame = falling(0, 20, 20)
    alone = through_time(frame)
    together = eh.vaccine_shift(frame, "search").locations
    assert alone["change_p_value"].tolist() == pytest.approx(together["best_year_p_value"].tolist(), abs=0.001)
    assert (alone["change_verdict"] == "lower").any()


@pytest.mark.parametrize(("years", "power"), [(12, 1 / 3), (40, 0.95)])
def test_eras_find_a_fall_in_cases(years, power, rate):
    assert rate(through_time(falling(1, 150, years), shuffles=19)["change_verdict"] == "lower") >= power


@pytest.mark.parametrize("kind", [*KINDS, "national seasons"])
def test_no_change_before_and_after_is_claimed(kind, rate):
    results = [eh.vaccine_shift(unchanged(kind, seed, 4), 1996, shuffles=19) for seed in range(200)]
    assert rate([result.pooled.verdict != "unclear" for result in results], "at the year") <= AT_MOST
    assert rate([result.pooled.best_year_verdict != "unclear" for result in results], "any year") <= AT_MOST
    assert rate([result.pooled.patterns_differ for result in results], "patterns") <= AT_MOST
    assert rate([(result.locations["verdict"] != "unclear").any() for result in results], "any place") <= AT_MOST


def test_a_change_before_and_after_is_found(rate):
    results = [eh.vaccine_shift(falling(seed, 4, 12), 1996, shuffles=19) for seed in range(40)]
    assert rate([result.pooled.verdict == "lower" for result in results], "at the year") >= 0.8
    assert rate([result.pooled.patterns_differ for result in results], "patterns") >= 0.25


@pytest.mark.parametrize("years", [2.1, 4, 12])
@pytest.mark.parametrize("kind", [*KINDS, "national seasons"])
def test_the_latest_year_rarely_differs_from_a_like_one(kind, years, rate):
    verdicts = np.concatenate([latest_verdicts(unchanged(kind, seed, 10, years)) for seed in range(20)])
    assert rate(verdicts != "unclear") <= AT_MOST


@pytest.mark.parametrize(("years", "power"), [(2, 0.5), (10, 0.8)])
def test_a_last_year_of_noise_is_harder(years, power, rate):
    weeks = 52 * years + 1
    frame = weekly(np.random.default_rng(0).poisson(100 * np.exp(1.5 * season(weeks)), (weeks, 600)).astype(float))
    noisy = frame.columns[3::10]
    frame.loc[frame.index[-52:], noisy] = np.random.default_rng(1).poisson(60, (52, len(noisy)))
    results = [eh.analyse("rolling", frame, location=place, shuffles=39) for place in noisy]
    assert rate([result.inspected.verdict == "harder" for result in results]) >= power


@pytest.mark.parametrize("years", [2.1, 8])
@pytest.mark.parametrize("kind", KINDS)
def test_nothing_is_claimed_of_like_places(kind, years, rate):
    results = [eh.compare(unchanged(kind, seed, 12, years), shuffles=19) for seed in range(150)]
    assert rate([result.ranking.lead_verdict != "unclear" for result in results], "leader") <= AT_MOST
    assert rate([result.ranking.size_verdict != "unclear" for result in results], "size") <= AT_MOST
    if kind == "noise":  # seasons really do score otherwise at longer periods
        assert rate([(result.periods["verdict"] != "unclear").any() for result in results], "period") <= AT_MOST


def test_a_leader_size_and_longer_periods_are_found(rate):
    def of_sizes(seed, sizes):
        expected = np.array(sizes) * (1.2 + season(417))
        return eh.compare(weekly(np.random.default_rng(seed).poisson(expected).astype(float)), shuffles=19)

    graded = [of_sizes(seed, np.geomspace(1, 300, 12)) for seed in range(30)]
    assert rate([result.ranking.size_verdict == "higher" for result in graded], "size") >= 0.9
    small = [of_sizes(seed, [300] + [1] * 11) for seed in range(30)]
    assert rate([result.ranking.lead_verdict == "higher" for result in small], "leader") >= 0.9
    assert rate([(result.periods["verdict"] == "higher").any() for result in small], "period") >= 0.7


def differ(diseases):
    ranking = eh.analyse("diseases", diseases).ranking
    return "higher" in (ranking.lead_verdict, ranking.range_verdict)


@pytest.mark.parametrize("kind", KINDS)
def test_no_difference_is_claimed_between_like_diseases(kind, rate):
    claims = [differ({name: unchanged(kind, (seed, ord(name))) for name in "ABC"}) for seed in range(60)]
    assert rate(claims) <= AT_MOST


def test_unlike_diseases_differ(rate):
    assert rate([differ({kind: unchanged(kind, seed) for kind in KINDS[::4]}) for seed in range(10)]) >= 0.9


def forecast_verdict(frame):
    return eh.forecast_check(frame, shuffles=19).correlations.set_index("measure")["verdict"]["above_chance"]


@pytest.mark.parametrize("kind", KINDS)
def test_the_forecast_check_rarely_says_yes_on_unchanged_series(kind, rate):
    assert rate([forecast_verdict(unchanged(kind, seed, 8)) == "yes" for seed in range(60)]) <= AT_MOST


def test_the_forecast_check_says_yes_where_places_differ(rate):
    def half_seasonal(seed):
        return weekly(np.random.default_rng(seed).poisson(100 + season(626) * ([0] * 6 + [90] * 6)).astype(float))

    assert rate([forecast_verdict(half_seasonal(seed)) == "yes" for seed in range(10)]) >= 0.8


def test_only_more_than_drift_beats_the_random_walk_reference(rate):
    def verdicts(frame):
        return np.array([through_time(frame[[place]], walk=True, shuffles=19)["walk_verdict"][0] for place in frame])

    assert rate(verdicts(unchanged("noise", 0, 600).cumsum()) != "unclear", "walks") <= AT_MOST
    assert rate(verdicts(weekly(season(626) + 0.02 * unchanged("noise", 0, 20).to_numpy())) == "higher", "sines") >= 0.9


@pytest.mark.parametrize("kind", ["poisson", *KINDS[:1], *KINDS[3:]])
def test_markov_chains_match_series_with_no_long_memory(kind, rate):
    poisson = weekly(np.random.default_rng(0).poisson(500, (2_600, 100)).astype(float))
    frame = poisson if kind == "poisson" else unchanged(kind, 0, 100)
    assert rate(~eh.markov_surrogates(frame)["matched"]) <= 0.1


def test_markov_chains_miss_a_lasting_change_of_direction(rate):
    drift = np.repeat([3.0, -3.0], 1_300)[:, None]
    frame = weekly((drift + np.random.default_rng(0).normal(size=(2_600, 50))).cumsum(axis=0))
    assert rate(~eh.markov_surrogates(frame)["matched"]) >= 0.5


NO_VACCINE = [
    {},
    {"seasonality": 0.25},
    {"population": 200_000},
    {"births": 35, "imports": 100},
    {"births": 35, "imports": 2},
]


@pytest.mark.parametrize("scenario", NO_VACCINE, ids=str)
def test_no_change_is_put_at_the_year_of_no_vaccine(scenario, rate):
    frames = [eh.simulate_vaccination(coverage=0, regions=8, seed=seed, **scenario) for seed in range(30)]
    results = [eh.vaccine_shift(frame, 1995, shuffles=19) for frame in frames]
    places = pd.concat([result.locations for result in results])
    rate(places["best_year_p_value"] <= 0.05, "regions, any year")
    assert rate(places["change_p_value"] <= 0.05, "regions") <= 0.08
    assert rate([result.pooled.verdict != "unclear" for result in results], "pooled") <= 0.1


def test_the_simulated_vaccine_is_found_and_dated_within_two_years(rate):
    frames = [eh.simulate_vaccination(regions=20, seed=seed) for seed in range(3)]
    assert rate(pd.concat([eh.vaccine_shift(frame, 1995).locations for frame in frames])["verdict"] == "lower") >= 0.9
    dates = pd.concat([through_time(frame) for frame in frames])["change_date"]
    assert rate((dates - pd.Timestamp("1995-07-01")).abs() <= pd.Timedelta(days=2 * 366), "dated") >= 0.8
