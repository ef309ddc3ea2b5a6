import horizon_oracle as oracle
import numpy as np
import pandas as pd
import pytest
from samples import as_counts, drifting, season, seasonal_counts, weekly
from scipy.signal import lfilter

import epihorizon as eh
from epihorizon.components.catalog import ENTRIES
from epihorizon.core import library
from epihorizon.core.analyses.horizon import words
from epihorizon.core.analyses.horizon.result import Horizon
from epihorizon.core.forecast.horizon import Track, every_task, horizons_of
from epihorizon.core.forecast.model import Forecaster
from epihorizon.core.forecast.series import Series

WEEKS_A_YEAR = 365.25 / 7


def track_of(values, year=WEEKS_A_YEAR):
    forecaster = Forecaster(Series(values[:, None], year), int(year) // 2)
    return forecaster, Track.of(forecaster, np.array([0]), int(year) // 2, whole=True)


@pytest.mark.parametrize(
    ("year", "length", "scale", "leads"),
    [(12.0, 90, 1, range(1, 7)), (12.0, 150, 7, [1, 6]), (WEEKS_A_YEAR, 180, 1, [1, 5, 26])],
)
def test_the_track_record_matches_the_oracle(year, length, scale, leads):
    draws = np.random.default_rng(length)
    level = np.sin(2 * np.pi * np.arange(length) / year) + lfilter([1], [1, -0.85], draws.normal(0, 0.4, length))
    values = draws.poisson(8 * np.exp(level)) / scale
    values[[0, 1, 20, 21, 22, 23, 24, 25, 50]] = np.nan
    forecaster, track = track_of(values, year)
    offsets = oracle.offsets(values, counts=scale == 1)
    np.testing.assert_allclose(track.series.offsets[:, 0], offsets, rtol=1e-6)
    medians = forecaster.medians(every_task(track.series, track.places, max(leads))).values[0, :, :, 0, 0]
    for lead in leads:
        made = [medians[lead - 1], *oracle.references(values, offsets, lead, year)]
        errors = np.array([oracle.errors(forecasts, values, offsets, lead, year) for forecasts in made])
        np.testing.assert_allclose(track.errors[:, lead - 1, :, 0], errors, atol=1e-4)
        records = [oracle.track_record(errors[:, :end], year) for end in range(1, length + 1)]
        np.testing.assert_allclose(track.records[lead - 1, :, 0], records, atol=1e-4)
        assert track.latest_records[lead - 1, 0] == pytest.approx(records[-1], abs=1e-4)
        miss = track.recent_miss(track.errors[0])[lead - 1, 0]
        assert miss == pytest.approx(oracle.typical_miss(errors[0], year), rel=1e-4)
    horizons = horizons_of(track.records)[:, 0]
    np.testing.assert_array_equal(horizons, [oracle.horizon(column) for column in track.records[..., 0].T])
    assert np.nanmax(horizons) > 0


def test_the_range_matches_an_independent_resampling():
    _, track = track_of(drifting(0.9)[0].to_numpy())
    weighted = np.nan_to_num(track.errors[..., 0]) * oracle.weights_at(519, WEEKS_A_YEAR)
    quarters = weighted[:, :, 52:].reshape(3, 26, -1, 13).sum(axis=3)
    sums = quarters[:, :, np.random.default_rng(0).integers(36, size=(2_000, 36))].sum(axis=3)
    horizons = [oracle.horizon(records) for records in (1 - sums[0] / sums[1:].min(axis=0)).T]
    assert track.horizon_range(0)[:, 0] == pytest.approx(np.quantile(horizons, [0.1, 0.9]), abs=1)


@pytest.mark.parametrize("scale", [1, 0.37])
@pytest.mark.parametrize("end", ["1992-02-01", "1996-08-17"])
def test_later_values_never_change_an_earlier_statement(scale, end):
    frame = drifting(0.9, places=3) * scale
    frame.iloc[150:170, 0] = np.nan
    changed = frame.copy()
    changed[end:] = np.random.default_rng(1).poisson(2, changed[end:].shape) * scale
    stated = eh.horizon(frame, end=end, location="0")
    for other in (eh.horizon(changed, end=end, location="0"), eh.horizon(frame[:end], location="0")):
        assert other.findings == stated.findings
        for name, table in stated.tables.items():
            unseen = ["value"] if name == "course" else []  # it shows what then happened
            pd.testing.assert_frame_equal(other.tables[name].drop(columns=unseen), table.drop(columns=unseen))
    history = eh.horizon(changed, location="0").history
    pd.testing.assert_frame_equal(history[: len(stated.history)], stated.history)
    assert stated.history["horizon"].iloc[-1] == stated.place_row.horizon > 0


def unforecastable(kind, weeks):
    draws = np.random.default_rng(weeks)
    shape = (weeks, 200)
    values = {
        "gaussian": lambda: draws.normal(100, 10, shape),
        "sparse": lambda: draws.poisson(0.3, shape),
        "rare": lambda: draws.poisson(0.03, shape),
        "sparse rates": lambda: draws.poisson(0.5, shape) * draws.uniform(0.1, 0.3, shape),
        "season": lambda: draws.poisson(60 + 50 * season(weeks), shape),
        "growing gaps": lambda: np.where(
            draws.random(shape) < np.linspace(0, 0.3, weeks)[:, None], np.nan, draws.poisson(20, shape)
        ),
    }
    return weekly(values[kind]().astype(float))


@pytest.mark.parametrize("kind", ["gaussian", "sparse", "season"])
def test_noise_and_a_fixed_season_have_no_horizon(kind):
    assert (eh.horizon(unforecastable(kind, 520)).places["horizon"] == 0).mean() >= 0.98


@pytest.mark.parametrize("weeks", [78, 104, 156, 520])
@pytest.mark.parametrize("kind", ["gaussian", "sparse", "rare", "sparse rates", "season", "growing gaps"])
def test_recent_data_are_rarely_said_to_help_when_they_cannot(kind, weeks):
    unscored = {"growing gaps": 40, "sparse rates": 8}.get(kind, 0)  # rates have no scale before a positive value
    places = eh.horizon(unforecastable(kind, weeks + unscored)).places.dropna(subset="horizon")
    assert len(places) >= 180
    assert np.mean([words.helps(row) for row in Horizon.of(places)]) <= 0.1


@pytest.mark.parametrize(("phi", "expected"), [(0.7, 2), (0.8, 3), (0.9, 7)])
def test_autocorrelated_series_have_their_known_horizon(phi, expected):
    """The whole part of ln 0.19 / (2 ln φ)."""
    places = eh.horizon(drifting(phi, places=200)).places
    assert places["horizon"].median() == pytest.approx(expected, abs=1)
    assert (places["horizon_low"] > 0).mean() > 0.9
    assert ((places["horizon_low"] <= expected) & (expected <= places["horizon_high"])).mean() >= 0.7


def test_a_horizon_of_zero_says_why():
    draws = np.random.default_rng(0)
    assert "keeps to its usual level" in eh.horizon(seasonal_counts()).findings[1]
    assert "is erratic" in eh.horizon(weekly(draws.lognormal(5, 1, 520).round())).findings[1]
    assert "nearly all zero" in eh.horizon(weekly(draws.poisson(0.05, 520))).findings[0]


def test_a_disease_that_has_gone_is_described_at_its_height():
    counts = drifting(0.9, 1_040)[0].rename("North")
    counts["1994":"1996"] *= 5
    counts["2003":] = 0
    result = eh.horizon(counts)
    stated = result.stated_row
    assert result.place_row.mostly_zero and stated.period.year in (1996, 1997)
    then = eh.horizon(counts, end=str((stated.period + pd.Timedelta(days=6)).date()))
    assert result.findings[0] == then.findings[1] and "by 12 Dec 2009" in result.findings[1]
    for name in ("stated", "leads", "stretches", "held"):
        pd.testing.assert_frame_equal(result.tables[name], then.tables[name])


def test_the_opening_page_has_an_answer_and_its_main_figure():
    result = eh.analyse("horizon")
    assert result.findings[0].startswith("Recent data help") and "nearly all values were zero" in result.findings[1]
    assert list(dict(ENTRIES["horizon"].shown(result)))[:2] == ["outlook", "leads"]


@pytest.mark.slow
def test_measles_is_described_on_a_long_record_in_every_state():
    for state in library.load("measles").places:
        result = eh.horizon("measles", location=state, shuffles=19)
        assert result.has_gone and result.stated_row.forecasts >= 100 and result.origin.reports >= 3 * 52, state


def shown_places(result):
    listing, table = ENTRIES["horizon"].listed(result)[-1]
    headings = listing.shown(table)
    return pd.DataFrame(listing.rows(table, headings)).rename(columns=headings).set_index("Place")


def test_no_horizon_is_shown_for_a_run_of_zeros():
    frame = drifting(0.9, 1_040, 2).set_axis(["Gone", "Here"], axis=1)
    frame.loc["2003":, "Gone"] = 0
    result = eh.horizon(frame, location="Gone")
    assert result.place_row.horizon > 0
    shown = shown_places(result)
    assert shown.index.tolist() == ["Here", "Gone"] and shown.loc["Gone", "Horizon, weeks"] == "–"
    assert np.isnan(ENTRIES["horizon"].figure(result, "history").plot["data"][0]["y"][-52:]).all()


def test_the_table_names_the_period_and_says_why_a_place_has_no_horizon():
    frame = drifting(0.9, 120, 2).set_axis(pd.date_range("2000", periods=120, freq="MS"))
    frame.iloc[::2, 1] = np.nan
    shown = shown_places(eh.horizon(frame))
    assert "Miss, 4 months ahead" in shown and shown.loc["1", "Remark"] == "Too few reports"


def test_a_short_record_is_not_called_three_years():
    result = eh.horizon(drifting(0.9, 90))
    assert result.origin.short and "is short: 90 weeks" in result.findings[-1]
    reading = ENTRIES["horizon"].figure(result, "stretches").reading
    assert "to Sep 1991" in reading and "3 years" not in reading
    assert "is short" not in " ".join(eh.horizon(drifting(0.9, 104)).findings)


def test_at_least_is_said_only_if_the_whole_range_agrees():
    frame = drifting(0.995, places=20)
    capped = eh.horizon(frame).places.query("open_ended")
    sentences = {
        sure: eh.horizon(frame, location=rows["location"].iloc[0]).findings[1]
        for sure, rows in capped.groupby(capped["horizon_low"] == 26)
    }
    assert "at least 26 weeks ahead," in sentences[True]
    assert "at least" not in sentences[False] and "to 26 or more)" in sentences[False]


def test_measles_matches_the_prototype():
    assert eh.horizon("measles", end=1962).places["horizon"].median() == pytest.approx(11, abs=2)


@pytest.mark.parametrize(
    ("name", "simple_misses"),
    [("cdc-flu", [1.76, 3.39]), ("cdc-covid", [1.45, 2.09]), ("cdc-rsv-visits", [1.56, 2.63])],
)
def test_on_current_data_the_outlook_misses_by_no_more_than_simple_forecasts(mirror, name, simple_misses):
    places = eh.horizon(name).places.query("location != 'United States'")
    assert places["horizon"].notna().all()
    assert (places[["miss_1", "miss_4"]].median() < 1.05 * np.array(simple_misses)).all()


def test_the_sentence_charts_and_table_give_one_horizon():
    result = eh.horizon("measles", location="Ohio", end=1962)
    horizon = int(result.place_row.horizon)
    assert f"measles in Ohio up to about {horizon} weeks ahead" in result.findings[1]
    assert result.course["lead"].max() == horizon > 4
    chart = ENTRIES["horizon"].figure(result, "leads").plot
    record, useful = (trace["y"] for trace in chart["data"])
    assert chart["layout"]["shapes"][-1]["x0"] == horizon == np.argmax(record < useful[0])


def test_the_track_record_is_the_same_on_forecast_check():
    case = eh.forecast_check("measles", ahead=2).windows.query("location == 'Ohio' and season == 1960").iloc[0]
    leads = eh.horizon("measles", location="Ohio", end=str((case["period"] + pd.Timedelta(days=6)).date())).leads
    assert case["track_record"] == pytest.approx(leads["track_record"][1], abs=0.002)


def test_a_place_has_one_horizon_and_the_same_score_as_through_time():
    result = eh.horizon("measles", location="Utah", end=1970)
    assert eh.horizon("measles", end=1970).places.equals(result.places)
    assert result.stated_row.horizon_high == result.place_row.horizon_high
    through_time = eh.rolling(library.load("measles").table["Utah"], end=1970)["above_chance"]
    np.testing.assert_array_equal(result.history["above_chance"][51:], through_time)


@pytest.mark.parametrize("position", [30, 500])
def test_one_tiny_value_among_small_counts_changes_no_miss(position):
    counts = weekly(np.random.default_rng(0).poisson(2, 520).astype(float))
    stray = counts.copy()
    stray.iloc[position] = 0.01
    for scale in (1, 0.37):
        misses = [eh.horizon(frame * scale, end=1998).place_row.miss_1 for frame in (counts, stray)]
        assert misses[1] == pytest.approx(misses[0], rel=0.02)


def test_a_stretch_is_named_by_the_time_of_the_forecast():
    values = np.concatenate([np.full(100, 1e3), 1e3 * 1.2 ** np.arange(30), np.full(40, 1e3 * 1.2**29)]).round()
    stretches = eh.horizon(as_counts(values)).stretches.query("lead == 1").set_index("stretch")
    assert stretches["forecasts"].tolist() == pytest.approx([33, 0, 85], abs=3)
    assert stretches.loc["steady", "miss"] < stretches.loc["rising", "miss"]


@pytest.mark.parametrize(("frequency", "length", "period"), [("D", 600, "day"), ("D", 600, None), ("MS", 60, None)])
def test_daily_to_monthly_data_are_answered(frequency, length, period):
    values = drifting(0.97, length)[0].to_numpy()
    result = eh.horizon(pd.Series(values, pd.date_range("2020-01-01", periods=length, freq=frequency)), period=period)
    assert len(result.leads) == result.dataset.period.per_year // 2
    assert f"One {result.dataset.period.noun} ahead" in words.background(result)


def test_too_little_data_get_the_cause():
    assert len(eh.horizon(seasonal_counts(78)).places.dropna(subset="horizon")) == 2
    assert "it takes 78 weeks" in words.background(eh.horizon(seasonal_counts(77)))
    with pytest.raises(eh.InputError, match="25 weeks, and 26 are needed"):
        eh.horizon(seasonal_counts(25))
    with pytest.raises(eh.InputError, match="later end date"):
        eh.horizon(seasonal_counts(), end="1990-05-01")
    with pytest.raises(eh.InputError, match="daily to monthly"):
        eh.horizon(pd.Series([3, 8, 5, 1] * 20, pd.period_range("1990", periods=80, freq="Q")))


def test_a_track_record_does_not_outlive_the_reports():
    frame = seasonal_counts()
    frame.loc["1995":, "South"] = np.nan
    result = eh.horizon(frame, location="South")
    assert result.places["horizon"].isna().tolist() == [False, True]
    assert result.has_gone and "end on 31 Dec 1994" in result.findings[1]
