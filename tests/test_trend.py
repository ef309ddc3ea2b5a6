"""The trend: how often it cries wolf, and how early it calls a season."""

import numpy as np
import pytest

from epihorizon.core import library
from epihorizon.core.analyses.outlook.result import series_of
from epihorizon.core.forecast.series import Series
from epihorizon.core.forecast.trend import stand_out, trends

NOISE = {
    "few cases": lambda draws, shape: draws.poisson(1, shape),
    "some cases": lambda draws, shape: draws.poisson(5, shape),
    "many cases": lambda draws, shape: draws.poisson(500, shape),
    "overdispersed": lambda draws, shape: draws.negative_binomial(3, 3 / 53, shape),
    "clustered": lambda draws, shape: draws.negative_binomial(1, 1 / 11, shape),
    "rates": lambda draws, shape: draws.lognormal(0, 0.3, shape),
    "rates with spikes": lambda draws, shape: np.exp(0.2 * draws.standard_t(3, shape)),
}


def latest(values, back=0):
    return trends(Series(values.astype(float), 52.18), np.full(values.shape[1], len(values) - 1 - back))


def share_called(noise, weeks):
    """Of rows, and of headlines over six signals. Those also name a rise of the week before that has ended."""
    values = NOISE[noise](np.random.default_rng(7), (weeks, 6_000))
    now, before = latest(values), latest(values, back=1)
    named_now, named_before = (np.apply_along_axis(stand_out, 1, one.p_value.reshape(-1, 6)) for one in (now, before))
    named_before &= (before.trend == "rising").reshape(-1, 6).any(axis=1)
    return np.isin(now.trend, ["rising", "falling"]).mean(), (named_now | named_before).mean()


@pytest.mark.parametrize("weeks", [4, 12, 160])
@pytest.mark.parametrize("noise", NOISE)
def test_noise_has_a_trend_in_at_most_one_week_and_one_headline_in_ten(noise, weeks):
    assert max(share_called(noise, weeks)) <= 0.1


def after(levels, seed=0):
    """Overdispersed counts around 100 for two years, and then at these levels."""
    means = np.concatenate([np.full(104, 100), levels])[:, None]
    return np.random.default_rng(seed).negative_binomial(50, 50 / (50 + means), (len(means), 1_000))


@pytest.mark.parametrize(("change", "weeks", "trend"), [(0.4, 3, "rising"), (0.12, 8, "rising"), (-0.3, 4, "falling")])
def test_a_change_is_called_with_its_rate(change, weeks, trend):
    found = latest(after(100 * (1 + change) ** np.arange(1, weeks + 1)))
    assert (found.trend == trend).mean() > 0.85
    assert np.median(found.change) == pytest.approx(change, rel=0.25)


def test_a_report_that_is_a_quarter_short_is_no_fall():
    counts = np.random.default_rng(0).poisson(1_000, (104, 1_000)).astype(float)
    assert (latest(counts).trend == "steady").mean() > 0.9
    counts[-1] *= 0.75
    assert (latest(counts).trend == "falling").mean() < 0.05


def test_a_missing_report_among_small_counts_is_no_fall():
    counts = np.random.default_rng(0).poisson(6, (104, 1_000))
    counts[-1] = 0
    assert (latest(counts).trend == "falling").mean() < 0.1


def test_four_values_can_show_a_steep_rise():
    found = latest(np.array([[90], [125], [176], [329]]))
    assert found.trend.item() == "rising" and stand_out(found.p_value)


def test_a_turn_ends_a_rise():
    assert (latest(after([150, 230, 350, 520, 780, 1100, 550])).trend == "rising").mean() < 0.05


def test_the_rate_is_the_slope_of_the_logs_across_a_gap_and_ignores_what_follows():
    values = np.array([*[50.5] * 30, 50.5, 70, np.nan, 150, 200, 5])
    found = latest(values[:, None], back=1)
    slope = np.polyfit([0, 1, 3, 4], np.log([50.5, 70, 150, 200]), 1)[0]
    assert found.span.item() == 5 and found.change.item() == pytest.approx(np.expm1(slope))


def weeks_of_warning(winter):
    """From the start of each state's unbroken run of “rising” to the week that reached half of its peak."""
    dataset = library.load("cdc-flu")
    series = series_of(dataset)
    weeks = np.flatnonzero(dataset.table.index.to_series().between(f"{winter}-08", f"{winter + 1}-04"))
    values = np.nan_to_num(series.values[weeks])
    rising = np.array([trends(series, np.full(values.shape[1], week)).trend == "rising" for week in weeks])
    half = (values >= values.max(axis=0) / 2).argmax(axis=0)
    return np.array([rising[week::-1, place].argmin() - 1 for place, week in enumerate(half)])


@pytest.mark.parametrize("winter", [2022, 2023, 2024, 2025])
def test_a_real_season_is_called_weeks_before_it_is_half_way_up(mirror, winter):
    warning = weeks_of_warning(winter)
    assert np.median(warning) >= 3 and (warning >= 0).mean() > 0.9
