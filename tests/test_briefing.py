import re

import numpy as np
import pandas as pd
import pytest
from samples import drifting, seasonal_counts, weekly

import epihorizon as eh
from epihorizon.components.catalog import ENTRIES
from epihorizon.components.figures.briefing_rows import board
from epihorizon.components.server.report import report
from epihorizon.core.analyses.briefing.result import moving
from epihorizon.core.analyses.horizon.result import Horizon

SIGNALS = {"Coughs": seasonal_counts(), "Fevers": drifting(0.9, 500, 2).set_axis(["North", "South"], axis=1)}


def ending(*values):
    """Ten years around 60, which end with these values in the North."""
    counts = weekly(np.random.default_rng(1).poisson(60, (520, 2)).astype(float), ["North", "South"])
    counts.iloc[-len(values) :, 0] = values
    return counts


def briefed(data):
    return eh.briefing(data, location="North", as_of="1999-12-27")


def test_each_row_has_the_numbers_of_the_other_pages():
    signals = eh.briefing(SIGNALS, location="south").signals.set_index("data")
    for title, frame in SIGNALS.items():
        row = signals.loc[title]
        window = eh.analyse("rolling", frame, location="South").inspected
        assert (row["above_chance"], row["this_year"]) == (window.above_chance, window.this_year)
        assert row["verdict"] == window.verdict
        assert row["verdict_p_value"] == window.verdict_p_value
        ahead = eh.horizon(frame, location="South")
        assert all(row[name] == getattr(ahead.place_row, name) for name in Horizon.columns())
        ranges = ahead.course.set_index("lead").loc[[2, 4], ["low_80", "high_80"]]
        assert row[["low_2", "high_2", "low_4", "high_4"]].tolist() == ranges.to_numpy().ravel().tolist()
        assert row[["held", "held_in_season"]].tolist() == ahead.held[["in_place", "in_season"]].iloc[3].tolist()
        assert row["latest"] == frame["South"].iloc[-1]
        assert row["last_day"] == frame.index[-1] + pd.Timedelta(days=6)


def test_earlier_years_lie_on_the_same_time_of_year():
    curves = eh.briefing(SIGNALS["Coughs"], location="North").curves
    assert curves["years_back"].value_counts().tolist() == [26] * 5
    shift = (curves["aligned"] - curves["period"]).dt.days - 365.25 * curves["years_back"]
    assert shift.abs().max() <= 7
    np.testing.assert_array_equal(curves["value"], SIGNALS["Coughs"]["North"].reindex(curves["period"]))


def test_old_data_are_flagged_by_the_briefings_date():
    result = eh.briefing(SIGNALS, as_of="2000-01-03")
    assert result.signals["age_days"].tolist() == [9, 149] and result.signals["old"].tolist() == [False, True]
    assert "The data on fevers in North are old: they end on 7 Aug 1999." in result.findings
    assert eh.briefing(SIGNALS, as_of="2000-01-03", max_age=8).signals["old"].all()
    assert eh.briefing(SIGNALS).signals["old"].all()


def test_old_data_make_no_news():
    result = eh.briefing({"Coughs": ending(90, 125, 176, 329)})
    assert result.signals["trend"].item() == "rising" and not moving(result.signals)
    assert result.findings == ["The data on coughs in North are old: they end on 25 Dec 1999."]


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
    assert "Only built-in data are shown" in said and len(result.left_out) == 6 and "RSV admissions" in said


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
    assert not (exported.signals.select_dtypes("number") > 900_000).any(axis=None)
    assert set(exported.curves["data"]) == {"Published"}
    assert result.for_export(True).signals["latest"].notna().all()
    alone = eh.briefing(private).for_export(False)
    assert "latest" not in alone.signals and alone.curves is None


def test_a_run_of_zeros_gets_no_horizon_as_on_its_own_page():
    result = eh.briefing("measles", location="Ohio")
    assert result.signals["horizon"].item() > 0
    assert board(result).rows[0].reach == "Nearly all zeros: little to forecast"


def test_the_figure_draws_its_table_and_no_more():
    result = briefed({"Coughs": ending(90, 125, 176, 329, 3), "Fevers": seasonal_counts()})
    figure = ENTRIES["briefing"].figure(result)
    drawn = np.concatenate([trace["y"] for trace in figure.plot["data"]])
    tabled = result.table(figure.table)[["value", "low_80", "median", "high_80"]].to_numpy(np.float32)
    np.testing.assert_array_equal(np.sort(drawn[~np.isnan(drawn)]), np.sort(tabled[~np.isnan(tabled)]))


def test_a_late_report_is_flagged_and_is_no_fall():
    result = briefed(ending(90, 125, 176, 329, 3))
    row = result.lead
    assert (row.latest, row.level, row.incomplete, row.trend) == (3, 329, True, "rising")
    assert "The 3 of 25 Dec 1999 is probably incomplete, and left out" in board(result).rows[0].warnings


def test_the_headline_leads_with_the_largest_rise_and_says_what_is_new():
    signals = {"Mumps": ending(48, 38, 30, 22, 15, 10), "Croup": ending(70, 85, 105, 130), "Flu": ending(60, 130, 240)}
    result = briefed(signals)
    assert (result.lead.data, [row.trend for row in moving(result.signals)]) == ("Flu", ["falling", "rising", "rising"])
    assert result.findings[0].startswith("Flu in North is rising by about 100% a week")
    assert "Croup is rising too, while mumps is falling." in result.findings[0]
    assert briefed(ending(60, 58, 72, 130)).findings[0].endswith("This is new this week.")
    assert briefed(ending(90, 140, 200, 300, 220)).findings[0].endswith("are no longer clearly rising.")


def test_the_level_is_set_against_the_same_week_and_the_peak_of_earlier_years():
    counts = ending(90, 125, 176, 329)
    counts.iloc[[-53, -80], 0] = [400, 658]
    result = briefed(counts)
    assert board(result).rows[0].standing == ["2nd highest of 5 years at this time", "50% of the Jun 1998 peak (658)"]


def test_the_sheet_keeps_the_warnings_of_how_far_ahead():
    sheet = report([briefed(ending(90, 180, 350, 700).iloc[-60:])])
    assert "The record is short" in sheet and "Far above its record" in sheet


def test_other_places_are_listed_without_totals_or_silent_ones():
    counts = ending(90, 125, 176, 329).assign(East=lambda frame: frame["South"].iloc[:-5] + 7)
    places = briefed(counts.assign(Total=counts.sum(axis=1))).places
    assert dict(zip(places["location"], places["trend"] == "rising", strict=True)) == {"North": True, "South": False}


def test_ohios_headline_follows_its_seasons(mirror):
    days = ["2025-08-18", "2025-12-15", "2026-02-16", "2026-04-13"]
    leads = [eh.briefing(location="Ohio", as_of=day).lead for day in days]
    assert [(row.data.split()[0], row.trend) for row in leads] == [
        ("COVID-19", "rising"),
        ("Influenza", "rising"),
        ("Influenza", "falling"),
        ("RSV", "falling"),
    ]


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
