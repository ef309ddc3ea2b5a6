import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import seasonal_counts, weekly

import epihorizon as eh
from epihorizon.core.data.published.sources import STUDY
from epihorizon.core.forecast import backtest


def smoothed(values, constant):
    return pd.Series(values).ewm(alpha=constant, adjust=False, ignore_na=True).mean().to_numpy()


@given(st.integers(0, 30), st.integers(1, 4))
def test_forecasts_and_skill_match_pandas(seed, ahead):
    draws = np.random.default_rng(seed)
    values = draws.normal(size=70).cumsum() + draws.normal(size=70)
    values[draws.integers(11, 70, 5)] = np.nan
    known = values[10 : 41 - ahead]
    constant = min(np.arange(1, 11) / 10, key=lambda c: np.nansum(abs(known[ahead:] - smoothed(known, c)[:-ahead])))
    series = pd.Series(values)
    levels = [pd.Series(smoothed(values[10:], constant), range(10, 70)), series.ffill()]
    expected = [*(level.shift(ahead) for level in levels), series.shift(12), series.rolling(12, 1).mean().shift(ahead)]
    expected = np.array([forecast.loc[40:51] for forecast in expected])
    np.testing.assert_allclose(backtest.forecasts(values, 10, 40, 12, 12, ahead), expected)
    errors = abs(expected - values[40:52])
    skills = [1 - np.nansum(row) / errors[3][~np.isnan(row)].sum() for row in errors[:3]]
    np.testing.assert_allclose(backtest.skills(values, np.array([10]), 30, 12, 12)[0, :, ahead - 1], skills)


@given(st.integers(55, 110), st.integers(1, 4))
def test_a_forecast_never_sees_later_values(changed_from, ahead):
    values = np.random.default_rng(0).normal(size=120).cumsum()
    changed = np.where(np.arange(120) >= changed_from, -50.0, values)
    unaffected = max(changed_from + ahead - 60, 0)
    first, second = (backtest.forecasts(row, 8, 60, 52, 52, ahead)[:, :unaffected] for row in (values, changed))
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize("window", [52, 104])
def test_later_values_never_change_an_earlier_window(window):
    frame = seasonal_counts(780)
    changed = frame.copy()
    changed["1998-03-01":] = np.random.default_rng(1).poisson(3, changed["1998-03-01":].shape)
    first, second = (eh.forecast_check(row, window=window).windows for row in (frame, changed))
    before = first["period"] < "1998-03-01"
    measures = ["above_chance", "track_record", "spectral", "published"]
    pd.testing.assert_frame_equal(first.loc[before, measures], second.loc[before, measures])
    checked = first["period"] < "1997-03-01"
    pd.testing.assert_series_equal(first.loc[checked, "skill"], second.loc[checked, "skill"])
    assert (first.loc[~before, "above_chance"] != second.loc[~before, "above_chance"]).all()


def test_noise_shows_no_relation():
    result = eh.forecast_check(weekly(np.random.default_rng(0).poisson(20, (1_300, 100))))
    found = result.correlations.set_index("measure")["correlation"]
    assert found[["above_chance", "spectral", "published"]].abs().max() < 0.06
    # A lucky run can mislead the choice of smoothing constant, so this one may fall a little below zero.
    assert found["track_record"] < 0.06
    assert not result.findings[0].startswith("Yes")


def test_little_history_is_said_to_be_little():
    assert "too little history" in eh.forecast_check(seasonal_counts(420)).findings[3]
    with pytest.raises(eh.InputError, match="too little history"):
        eh.forecast_check(seasonal_counts(120))


def test_spectral_measure_separates_a_sine_from_noise():
    rows = np.array([np.sin(np.arange(52) * np.pi / 13), np.random.default_rng(0).normal(size=52)])
    sine, noise = backtest.spectral_predictability(rows)
    assert sine == pytest.approx(1) and noise < 0.25


@pytest.mark.parametrize(("window", "expected"), [(52, [0.55, 0.74, -0.04]), (104, [0.65, 0.74, -0.04])])
def test_correlations_match_the_prototype(mirror, window, expected):
    found = eh.forecast_check(STUDY, window=window).correlations.set_index("measure")["correlation"]
    assert found[["above_chance", "spectral", "published"]].tolist() == pytest.approx(expected, abs=0.05)


def test_the_track_record_foretells_skill_as_in_the_prototype(mirror):
    found = eh.forecast_check(STUDY).correlations.set_index("measure")["correlation"]
    assert found["track_record"] == pytest.approx(0.80, abs=0.05) and found.idxmax() == "track_record"


@pytest.mark.parametrize(("model", "lag"), [("last", 2), ("seasonal", 52)])
def test_the_track_record_is_the_weighted_skill_so_far(model, lag):
    frame = seasonal_counts(780)
    logs = np.log1p(frame["North"])
    missed = (logs - logs.shift(lag)).abs()
    missed_by_mean = (logs - logs.rolling(52, 1).mean().shift(2)).abs().where(missed.notna())
    expected = 1 - missed.ewm(halflife=104).mean() / missed_by_mean.ewm(halflife=104).mean()
    found = eh.forecast_check(frame, model=model, ahead=2).windows.query("location == 'North'")[1:]
    np.testing.assert_allclose(found["track_record"], expected[found["period"]])


def test_data_too_coarse_for_a_track_record_are_still_checked():
    quarters = pd.period_range("1960", periods=200, freq="Q")
    result = eh.forecast_check(pd.Series(np.random.default_rng(0).poisson(50, 200), quarters))
    assert result.windows["track_record"].isna().all() and "track record" not in " ".join(result.findings)


def test_one_season_that_size_explains_is_no_yes(mirror):
    result = eh.forecast_check("cdc-flu")
    row = result.correlations.iloc[0]
    assert row[["correlation", "adjusted"]].tolist() == pytest.approx([0.59, 0.03], abs=0.05)
    assert row["seasons"] == 1 and result.findings[0].startswith("Too early")
    assert eh.forecast_check("measles").findings[0].startswith("Yes")


def test_a_wide_interval_is_no_reason_to_say_no():
    result = eh.forecast_check(weekly(np.random.default_rng(0).poisson(20, 780)))
    row = result.correlations.iloc[0]
    assert row["adjusted_low"] < 0 and row["adjusted_high"] > 0.2
    assert result.findings[0].startswith("Unclear")


def test_the_track_record_is_quoted_allowing_for_size_as_the_answer_is():
    result = eh.forecast_check("measles")
    adjusted = result.correlations.set_index("measure").loc["track_record", "adjusted"]
    assert f"or {adjusted:.2f} (" in result.findings[2] and result.findings[2].endswith("allowing for size.")


def test_two_diseases_are_both_named():
    findings = eh.forecast_check(["measles", "pertussis"]).findings
    assert "measles" in findings[0] and "pertussis" in findings[0]
    assert all(
        any(sentence.startswith(f"{name} in Texas") for sentence in findings) for name in ("Measles", "Pertussis")
    )
