import re

import numpy as np
import pandas as pd
import pytest
from samples import drifting, season, seasonal_counts, weekly

import epihorizon as eh
from epihorizon.components.catalog import ENTRIES
from epihorizon.components.figures.briefing_rows import signal_rows
from epihorizon.core.analyses.horizon.result import Horizon

SIGNALS = {"Coughs": seasonal_counts(), "Fevers": drifting(0.9, 500, 2).set_axis(["North", "South"], axis=1)}


def test_each_row_has_the_numbers_of_the_other_pages():
    signals = eh.briefing(SIGNALS, location="south").signals.set_index("data")
    for title, frame in SIGNALS.items():
        row = signals.loc[title]
        window = eh.analyse("rolling", frame, location="South").inspected
        assert (row["above_chance"], row["this_year"]) == (window.above_chance, window.this_year)
        assert row["verdict"] == window.verdict
        assert row["verdict_p_value"] == window.verdict_p_value
        place = eh.horizon(frame, location="South").place_row
        assert all(row[name] == getattr(place, name) for name in Horizon.columns())
        assert row["latest"] == frame["South"].iloc[-1]
        assert row["last_day"] == frame.index[-1] + pd.Timedelta(days=6)


def test_earlier_years_lie_on_the_same_time_of_year():
    curves = eh.briefing(SIGNALS["Coughs"], location="North").curves
    assert curves["years_back"].value_counts().tolist() == [52] * 5
    shift = (curves["aligned"] - curves["period"]).dt.days - 365.25 * curves["years_back"]
    assert shift.abs().max() <= 7
    np.testing.assert_array_equal(curves["value"], SIGNALS["Coughs"]["North"][curves["period"]])


def test_old_data_are_flagged_by_the_briefings_date():
    result = eh.briefing(SIGNALS, as_of="2000-01-03")
    assert result.signals["age_days"].tolist() == [9, 149] and result.signals["old"].tolist() == [False, True]
    assert "The data on fevers in North are old: they end on 7 Aug 1999." in result.findings
    assert eh.briefing(SIGNALS, as_of="2000-01-03", max_age=8).signals["old"].all()
    assert eh.briefing(SIGNALS).signals["old"].all()


def test_a_horizon_from_old_data_carries_their_date():
    assert eh.briefing(SIGNALS["Fevers"]).findings[0].endswith("ahead, on data to 7 Aug 1999.")
    assert eh.briefing(SIGNALS["Fevers"], as_of="1999-08-09").findings[0].endswith("ahead.")


def test_a_past_briefing_knows_nothing_later():
    changed = {
        title: frame.mask(np.outer(frame.index > "1996-06-01", [1, 1]) > 0, 5) for title, frame in SIGNALS.items()
    }
    first = eh.briefing(SIGNALS, location="North", as_of="1996-06-01")
    second = eh.briefing(changed, location="North", as_of="1996-06-01")
    pd.testing.assert_frame_equal(first.signals, second.signals)
    pd.testing.assert_frame_equal(first.curves, second.curves)


def test_a_week_that_has_not_ended_is_left_out():
    days = [
        eh.briefing(SIGNALS["Coughs"], as_of=day).signals["age_days"].item() for day in ("1996-05-31", "1996-06-01")
    ]
    assert days == [6, 0]


def test_one_unusable_signal_never_blocks_the_rest():
    months = pd.date_range("1992-01-01", periods=96, freq="MS")
    signals = SIGNALS | {
        "Elsewhere": seasonal_counts(places=["East", "West"]),
        "New": seasonal_counts(10),
        "Constant": seasonal_counts() * 0,
        "Monthly": pd.Series(drifting(0.9, 96)[0].to_numpy(), months),
    }
    result = eh.briefing(signals, location="North")
    rows = result.signals.set_index("data")
    assert rows.index.tolist() == ["Coughs", "Fevers", "New", "Constant", "Monthly"]
    assert "too short" in rows.loc["New", "no_horizon"] and "constant" in rows.loc["Constant", "no_predictability"]
    assert rows.loc["Monthly", "horizon"] > 0
    assert "Elsewhere is left out: it has no data for North." in result.findings
    assert not re.search(r"\b(nan|None|NaT)\b", " ".join(result.findings))


def test_offline_it_shows_the_built_in_data_and_says_why(home, monkeypatch):
    monkeypatch.setenv("EPIHORIZON_MIRROR", str(home / "empty"))
    result = eh.briefing(location="Ohio")
    assert result.signals["data"].tolist() == ["Measles", "Pertussis"]
    said = " ".join(result.findings)
    assert "Only built-in data are shown" in said and "RSV admissions is left out" in said


def test_the_default_is_six_signals_with_an_outage_as_a_gap(mirror):
    result = eh.briefing(location="Iowa", as_of="2026-07-06")
    rows = result.signals.set_index("data")
    assert len(rows) == 6 and rows[["above_chance", "horizon", "miss_1", "miss_4"]].notna().all(axis=None)
    assert rows["old"].tolist() == [False, True] * 3
    assert (rows["last_day"][rows["old"]] == "2026-05-09").all()


def test_only_private_values_are_withheld():
    private = seasonal_counts() + 987_000
    private.attrs["private"] = True
    result = eh.briefing({"Mine": private, "Published": seasonal_counts()}, location="North")
    exported = result.for_export(False)
    assert exported.signals["latest"].isna().tolist() == [True, False]
    assert set(exported.curves["data"]) == {"Published"}
    assert result.for_export(True).signals["latest"].notna().all()
    alone = eh.briefing(private).for_export(False)
    assert "latest" not in alone.signals and alone.curves is None


def test_a_run_of_zeros_gets_no_horizon_as_on_its_own_page():
    result = eh.briefing("measles", location="Ohio")
    assert result.signals["horizon"].item() > 0
    assert result.findings[0] == "There is little to forecast for measles in Ohio: values are nearly all zero."
    assert signal_rows(result)[0].horizon == ("–", ["Nearly all zeros"])


def test_years_with_a_gap_are_compared_in_one_remark():
    counts = seasonal_counts()
    counts.iloc[-80:-65] = np.nan
    result = eh.briefing(counts)
    row = result.signals.iloc[0]
    compared = f"On 37 weeks in common, {row['this_year']:.2f} against {row['usual_low']:.2f} to"
    assert any(remark.startswith(compared) for remark in signal_rows(result)[0].predictability.remarks)


def test_the_figure_shows_a_latest_value_that_follows_a_gap():
    counts = seasonal_counts()
    counts.iloc[-10:-1] = np.nan
    last = ENTRIES["briefing"].figure(eh.briefing(counts, location="North")).plot["data"][-1]
    assert last["mode"] == "markers" and list(last["y"]) == [counts["North"].iloc[-1]]


def test_a_last_year_of_noise_is_called_harder():
    level = 60 + 50 * season(520)
    level[-52:] = 60
    counts = weekly(np.random.default_rng(0).poisson(level), ["North"])
    assert "to 25 Dec 1999 was harder to predict" in eh.briefing(counts).findings[1]


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (SIGNALS, {"location": "Nroth"}, "Try North"),
        (SIGNALS, {"as_of": 1980}, "Nothing is reported"),
        (np.arange(200), {}, "dated"),
    ],
)
def test_mistakes_get_their_cause(data, options, cause):
    with pytest.raises(eh.InputError, match=cause):
        eh.briefing(data, **options)
