import numpy as np
import pandas as pd
import pytest
from samples import drifting, seasonal_counts, weekly

import epihorizon as eh
from epihorizon.components.catalog import ENTRIES
from epihorizon.core.analyses.forecast.spectral import spectral_predictability
from epihorizon.core.data.published.sources import STUDY


@pytest.mark.parametrize("model", ["smoothing", "last", "seasonal"])
def test_skill_matches_pandas(model):
    frame = drifting(0.7, 780) + seasonal_counts(780, [0])
    frame.iloc[[100, 300, 301]] = np.nan
    logs = np.log1p(frame[0])
    levels = pd.concat([logs.ewm(alpha=tenths / 10).mean() for tenths in range(1, 11)], axis=1)
    past_errors = levels.shift().sub(logs, axis=0).abs().ewm(alpha=14 / 365.25).mean().fillna(0)
    best = pd.Series(levels.to_numpy()[np.arange(780), past_errors.to_numpy().argmin(axis=1)], logs.index)
    made = {"smoothing": best.shift(2), "last": logs.shift(2), "seasonal": logs.shift(52)}[model]
    missed = (logs - made).abs().where(logs.shift(2).notna())
    missed_by_mean = (logs - logs.rolling(52, 1).mean().shift(2)).abs().where(missed.notna())
    expected = 1 - (missed.rolling(52, 1).sum() / missed_by_mean.rolling(52, 1).sum()).shift(-52)
    found = eh.forecast_check(frame, model=model, ahead=2).windows
    np.testing.assert_allclose(found["skill"], expected[found["period"]], atol=1e-3)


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
    rows = np.expm1(5 + np.array([np.sin(np.arange(52) * np.pi / 13), np.random.default_rng(0).normal(size=52)]))
    sine, noise = spectral_predictability(rows)
    assert sine == pytest.approx(1) and noise < 0.25


@pytest.mark.parametrize(("window", "expected"), [(52, [0.55, 0.74, -0.04]), (104, [0.65, 0.74, -0.04])])
def test_correlations_match_the_prototype(mirror, window, expected):
    found = eh.forecast_check(STUDY, window=window).correlations.set_index("measure")["correlation"]
    assert found[["above_chance", "spectral", "published"]].tolist() == pytest.approx(expected, abs=0.05)


def test_the_track_record_foretells_skill_better_than_the_score_does(mirror):
    found = eh.forecast_check(STUDY).correlations.set_index("measure")["correlation"]
    assert found["track_record"] > found["above_chance"] + 0.1


@pytest.mark.parametrize("second", [(0, 1), (20, -10), (5, 5)])
def test_alternating_series_get_no_correlation_that_cannot_be_had(second):
    odd = np.arange(700) % 2
    result = eh.forecast_check(weekly(np.c_[5 + 5 * odd, second[0] + second[1] * odd]))
    readings = [figure.reading for _, figure in ENTRIES["forecast"].shown(result)]
    assert "nan" not in " ".join([*result.findings, *readings])
    assert not (result.correlations[["low", "high"]].abs() > 1.001).any(axis=None)


def test_data_too_coarse_for_a_track_record_are_still_checked():
    quarters = pd.period_range("1960", periods=200, freq="Q")
    result = eh.forecast_check(pd.Series(np.random.default_rng(0).poisson(50, 200), quarters))
    assert result.windows["track_record"].isna().all() and "track record" not in " ".join(result.findings)


def test_one_season_that_size_explains_is_no_yes(mirror):
    result = eh.forecast_check("cdc-flu")
    row = result.correlations.iloc[0]
    assert row[["correlation", "adjusted"]].tolist() == pytest.approx([0.59, 0.03], abs=0.05)
    assert row["seasons"] == 1 and result.findings[0].startswith("Too early")
    assert eh.forecast_check(["study-measles", "study-polio"]).correlations["verdict"][0] == "yes"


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
