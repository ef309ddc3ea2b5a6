import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from samples import as_counts, drifting, long_csv, season, seasonal_counts, weekly

import epihorizon as eh
from epihorizon.cli import main
from epihorizon.components.catalog import ENTRIES
from epihorizon.core import library
from epihorizon.core.analyses.outlook.result import series_of
from epihorizon.core.forecast import simple
from epihorizon.core.forecast.forecasts import HUB_QUANTILES, Forecasts, Tasks, joined
from epihorizon.core.forecast.model import Forecaster
from epihorizon.core.forecast.scores import Scores
from epihorizon.core.forecast.series import Series, probably_incomplete, smoothed

WEEKS_A_YEAR = 365.25 / 7


def waves(weeks=260, places=12, seed=0):
    """Counts whose season varies in size and onset, in all places together."""
    draws = np.random.default_rng(seed)
    peaks = (np.arange(weeks // 52 + 2) * WEEKS_A_YEAR + draws.normal(20, 3, weeks // 52 + 2))[:, None]
    shape = (draws.lognormal(0, 0.4, peaks.shape) * np.exp(-(((np.arange(weeks) - peaks) / 7) ** 2))).sum(axis=0)
    return weekly(draws.poisson((0.03 + shape[:, None]) * draws.lognormal(5, 1, places)).astype(float))


def after_eight_years(*last, mean=60):
    return weekly(np.append(np.random.default_rng(0).poisson(mean, 416), last).astype(float))


def ends(result, level):
    return result.quantiles.query("quantile == @level")["value"].to_numpy()


@given(st.integers(0, 50), st.sampled_from([0.01, 0.5, 0.97]))
def test_smoothing_matches_pandas(seed, keep):
    draws = np.random.default_rng(seed)
    values = np.where(draws.random((40, 3)) < 0.3, np.nan, draws.normal(size=(40, 3)))
    np.testing.assert_allclose(smoothed(values, keep), pd.DataFrame(values).ewm(alpha=1 - keep).mean(), atol=1e-5)


def test_wis_is_the_weighted_sum_of_interval_scores():
    """As Bracher et al. (2021) define it."""
    draws = np.random.default_rng(0)
    series = Series(draws.poisson(20, (9, 2)).astype(float), WEEKS_A_YEAR)
    values = np.sort(draws.uniform(10, 30, (3, 2, 4, 2, 23)))
    tasks = Tasks(np.array([1, 3]), np.array([0, 2, 5, 6]), np.array([1, 0]))
    scores = Scores(Forecasts(("a", "b", "c"), tasks, HUB_QUANTILES, values), series)
    assert np.isnan(scores.wis[:, 1, 3]).all() and np.isnan(scores.held(0.8)[:, 1, 3]).all()
    for model, lead, origin, place in np.ndindex(3, 2, 3, 2):
        cell = model, lead, origin, place
        actual = series.values[tasks.origins[origin] + tasks.leads[lead], tasks.places[place]]
        for found, scale in ((scores.wis, np.asarray), (scores.log_wis, np.log1p)):
            y, quantiles = scale(actual), scale(values[cell])
            total = abs(y - quantiles[11]) / 2
            for tail, low, high in zip(HUB_QUANTILES[:11], quantiles, quantiles[::-1], strict=False):
                total += tail * (high - low + (max(low - y, 0) + max(y - high, 0)) / tail)
            assert found[cell] == pytest.approx(total / 11.5)
        assert scores.held(0.8)[cell] == (values[cell][3] <= actual <= values[cell][19])


@pytest.mark.parametrize("scale", [1, 0.37])
@pytest.mark.parametrize("known", [30, 61, 170])
def test_no_forecast_changes_when_later_values_do(scale, known):
    values = waves().to_numpy() * scale
    values[40:50, 0] = np.nan
    changed = values.copy()
    changed[known:] = np.random.default_rng(1).poisson(2, changed[known:].shape) * scale
    tasks = Tasks(np.arange(1, 27), np.arange(known), np.arange(12))

    def made(values):
        series = Series(values, WEEKS_A_YEAR)
        models = simple.trailing_mean, simple.usual_level, simple.last_value, simple.last_year, simple.smoothing
        return Forecaster(series, 26).quantiles(tasks).values, joined([each(series, tasks) for each in models]).values

    for other in (changed, values[:known]):
        for found, expected in zip(made(other), made(values), strict=True):
            np.testing.assert_array_equal(found, expected)


def test_every_place_gets_the_hubs_quantiles_from_its_own_last_value():
    frame = waves(26, 5)
    frame.iloc[-3:, 1] = np.nan
    frame.iloc[:-1, 2] = np.nan
    result = eh.outlook(frame)
    table = result.quantiles
    assert table.columns.tolist() == ["location", "lead", "period", "quantile", "value"] and len(table) == 5 * 4 * 23
    values = table["value"].to_numpy().reshape(-1, 23)
    assert (values >= 0).all() and (np.diff(values) >= 0).all() and result.places["short"].all()
    last = table["location"].map(frame.rename(columns=str).apply(pd.Series.last_valid_index))
    assert (table["period"] == last + pd.to_timedelta(7 * table["lead"], "D")).all()
    assert eh.outlook(frame, leads=9).quantiles.query("lead <= 4")["value"].tolist() == table["value"].tolist()


@pytest.mark.parametrize("frequency", ["D", "14D", "MS", "QS", "YS"])
def test_any_dated_data_are_forecast(frequency):
    dates = pd.date_range("1950-01-01", periods=64, freq=frequency)
    series = pd.Series(np.random.default_rng(0).poisson(500, 60), dates[:60])
    result = eh.outlook(series, period="day" if frequency == "D" else None)
    assert result.quantiles["period"].unique().tolist() == dates[60:].tolist()
    assert (ends(result, 0.05) < 500).all() and (ends(result, 0.95) > 500).all() and ends(result, 0.95).max() < 700


def replayed(series, first=26):
    tasks = Tasks(np.array([1, 4]), np.arange(first, len(series.values)), np.arange(series.values.shape[1]))
    scores = Scores(Forecaster(series, 4).quantiles(tasks), series), Scores(simple.last_value(series, tasks), series)
    held, error, last_error = (
        np.nanmean(score, axis=(0, 2, 3)) for score in (scores[0].held(0.8), *(each.error for each in scores))
    )
    return held, error / last_error


@pytest.mark.parametrize(
    ("frame", "year"),
    [
        (lambda: waves(520), WEEKS_A_YEAR),
        (lambda: drifting(0.9, places=10), WEEKS_A_YEAR),
        (lambda: library.load("measles").table["1945":"1962"], WEEKS_A_YEAR),
        (lambda: library.load("measles").table["1945":"1962"][["Ohio"]], WEEKS_A_YEAR),
        (lambda: library.load("pertussis").table[:"1955"].resample("MS").mean(), 12),
    ],
)
def test_the_range_holds_and_the_median_beats_the_last_value(frame, year):
    held, relative_error = replayed(Series(frame().to_numpy(), year))
    assert (held > 0.75).all() and (held < 0.9).all() and relative_error[1] < 1


@pytest.mark.parametrize("mean", [0.05, 0.5, 3])
def test_the_range_of_sparse_counts_holds_without_being_wide(mean):
    counts = np.random.default_rng(0).poisson(mean, (260, 20)).astype(float)
    assert (replayed(Series(counts, WEEKS_A_YEAR))[0] >= 0.8).all()
    assert np.median(ends(eh.outlook(weekly(counts)), 0.9)) <= np.quantile(counts, 0.9) + 1


def test_the_share_that_held_is_that_of_earlier_outlooks():
    frame = waves(60, 4)
    outlooks = [eh.outlook(frame[:known]).quantiles.query("location == '1' and lead == 4") for known in range(26, 57)]
    ranges = pd.concat(outlooks).pivot(index="period", columns="quantile", values="value")
    held = frame[1][ranges.index].between(ranges[0.1], ranges[0.9]).sum()
    early, late = (eh.outlook(frame[:known], location="1").held.iloc[3] for known in (29, 60))
    assert late["forecasts_in_place"] - early["forecasts_in_place"] == len(ranges)
    assert late["in_place"] * late["forecasts_in_place"] - early["in_place"] * 17 == pytest.approx(held)


@pytest.mark.parametrize("analyse", [eh.outlook, eh.horizon])
@pytest.mark.parametrize(
    "frame",
    [
        after_eight_years(107, 254, 486, 759),
        after_eight_years(107, 254, 486, 759) / 7,
        after_eight_years(8, 12, 39, 58, mean=0.1),
        weekly(np.append(np.random.default_rng(0).poisson(60 + 50 * season(401)), [20, 45, 90])),  # out of season
    ],
)
def test_a_surge_is_said_first_and_its_range_includes_further_growth(analyse, frame):
    result = analyse(frame)
    assert result.origin.outside == "above" and not result.origin.mostly_zero and "far above" in result.findings[0]
    assert "usual level" not in " ".join(result.findings)
    last, before = frame[0].iloc[[-1, -2]]
    ahead = result.course.query("1 <= lead <= 4")
    assert (ahead["median"] >= 0.999 * last).all()
    assert (ahead["high_80"] >= 0.95 * last * (last / before) ** ahead["lead"]).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("steps", [[1e3] * 100, [0] * 100, 1e3 + np.arange(100), [1e3, 1_001] * 50])
def test_a_shock_after_a_flat_record_gives_a_bounded_outlook(steps):
    values = np.concatenate([steps, 1e3 * 1.2 ** np.arange(30), [2e5] * 20]).round()
    for known in range(101, 150, 4):
        result = eh.outlook(as_counts(values[:known]), leads=26)
        assert np.isfinite(result.quantiles["value"]).all() and ends(result, 0.5)[:4].max() < 20 * values[known - 1]


def test_one_batch_of_late_reports_is_not_taken_for_a_rate_of_growth():
    assert ends(eh.outlook(after_eight_years(6_000)), 0.9)[-1] < 20 * 6_000


def test_a_collapse_is_no_calm_either():
    result = eh.outlook(after_eight_years(40, 22, 12, 7))
    assert result.origin.outside == "below" and (ends(result, 0.5) <= 7).all()


@pytest.mark.parametrize("mean", [0.1, 2, 60 + 50 * season(520), 500])
def test_noise_is_rarely_called_outside_its_record_or_incomplete(mean):
    series = Series(np.random.default_rng(0).poisson(mean, (520, 100)).astype(float), WEEKS_A_YEAR)
    assert (series.beyond[104:] != 0).mean() < 0.002 and probably_incomplete(series).mean() < 0.002


def test_real_values_are_rarely_called_incomplete_and_a_small_part_of_one_nearly_always_is(mirror):
    series = series_of(library.load("cdc-flu"))
    assert probably_incomplete(series)[series.reported].mean() < 0.005
    found = []
    for now in range(150, 230, 4):
        values = series.values[: now + 1].copy()
        values[-1] = (values[-1] / 50).round()
        found += probably_incomplete(Series(values, series.year))[-1, series.values[now] >= 50].tolist()
    assert np.mean(found) > 0.9


@pytest.mark.parametrize("analyse", [eh.outlook, eh.horizon])
def test_an_incomplete_last_period_is_flagged_and_left_out(analyse):
    late, without = analyse(after_eight_years(90, 125, 176, 329, 3)), analyse(after_eight_years(90, 125, 176, 329))
    assert late.origin.incomplete and not without.origin.incomplete and "incomplete" in " ".join(late.findings)
    pd.testing.assert_frame_equal(late.course.loc[:, "low_80":"high_80"], without.course.loc[:, "low_80":"high_80"])


def test_the_sentence_and_the_chart_give_the_table_and_what_then_happened():
    frame = seasonal_counts()
    result = eh.outlook(frame, location="South", end="1995-03-04")
    quantiles = result.quantiles.query("location == 'South'").pivot(index="lead", columns="quantile", values="value")
    low, high = (float(f"{end:.2g}") for end in quantiles.loc[2, [0.1, 0.9]])
    assert f"between {low:.0f} and {high:.0f} in two weeks" in result.findings[0]
    traces = {trace.get("name"): trace for trace in ENTRIES["outlook"].figure(result).plot["data"]}
    assert traces["80% range"]["y"][1:].tolist() == quantiles[0.9].tolist()
    assert traces["What then happened"]["y"].tolist() == frame["South"]["1995-03-05":][:4].tolist()
    assert result.course["value"].between(result.course["usual_low"], result.course["usual_high"]).mean() > 0.7


@pytest.mark.parametrize("command", ["outlook", "horizon"])
def test_a_forecast_of_private_counts_stays_private(tmp_path, command):
    (tmp_path / "clinic.csv").write_bytes(long_csv(seasonal_counts() + 7_300))
    asked = [command, "--data", str(tmp_path / "clinic.csv")]

    def written(*flags):
        out = tmp_path / "figure.html"
        runs = [
            CliRunner().invoke(main, [*asked, *flags, *more]) for more in ([], ["--figure=outlook", f"--out={out}"])
        ]
        assert [run.exit_code for run in runs] == [0, 0]
        return runs[0].output, out.read_text()

    output, figure = written()
    assert "--counts" in output and "7,3" not in output and ",73" not in output and "80% range" not in figure
    output, figure = written("--counts")
    assert "between 7,3" in output and "80% range" in figure


def test_the_outlook_starts_from_what_was_known_then(mirror):
    for analyse in (eh.outlook, eh.horizon):
        course = analyse("cdc-rsv", location="Ohio", as_of="2025-12-17").course
        assert course["value"].dropna().iloc[-1] == 86 == course.set_index("lead")["value"][0]


def test_wild_misses_give_no_range_beyond_any_population(mirror):
    quantiles = eh.outlook("study-influenza", end="1928-12-15").quantiles
    montana = quantiles[(quantiles["location"] == "Montana") & (quantiles["quantile"] == 0.9)]
    assert 6_060 < montana["value"].max() < 200_000  # the last value, and four more doublings of it


def test_an_outlook_from_reports_that_have_stopped_says_so():
    frame = seasonal_counts(200)
    frame.iloc[-20:, 0] = np.nan
    stopped, current = (" ".join(eh.outlook(frame, location=place).findings) for place in frame)
    assert "were likely" in stopped and "not of the present" in stopped
    assert "are likely" in current and "not of the present" not in current


def test_negative_values_are_not_left_out_in_silence():
    frame = seasonal_counts(200, ["North"])
    frame.iloc[-2:] = -5
    assert "leaves out 2 recent negative values" in " ".join(eh.outlook(frame).findings)


def test_a_growing_outbreak_is_asked_about_and_not_taken_for_running_totals():
    with pytest.raises(eh.InputError, match="stand alone"):
        eh.outlook(weekly(np.round(3 * 1.15 ** np.arange(40)), ["Ohio"]))
    with pytest.warns(UserWarning, match="running totals"):
        assert eh.outlook(seasonal_counts(200, ["Ohio"]).cumsum()).origin.location == "Ohio"
