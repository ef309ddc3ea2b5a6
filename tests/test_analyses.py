import re
import subprocess
import sys
from dataclasses import replace
from urllib.parse import parse_qs, urlencode

import numpy as np
import oracle
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import seasonal_counts, weekly

import epihorizon as eh
from epihorizon.components.catalog import ENTRIES
from epihorizon.components.server.report import report
from epihorizon.core.analyses.definition import Result
from epihorizon.core.data import summing
from epihorizon.core.data.periods import FOUR_WEEKS, MONTH, WEEK
from epihorizon.core.data.reader import frames
from epihorizon.core.kinds import Choice, Day, Flag, Names, Real, Span, Whole, Wholes

ON_DATA = ["rolling", "length", "vaccine", "compare", "diseases", "horizon", "forecast", "markov"]


def test_texas_measles_matches_the_prototype():
    early, late = (eh.rolling(eh.load("measles")["Texas"], start=a, end=b) for a, b in [(1940, 1962), (1975, 1981)])
    assert early[["predictability", "chance"]].mean().tolist() == pytest.approx([0.27, 0.05], abs=0.02)
    assert late[["predictability", "chance"]].mean().tolist() == pytest.approx([0.06, 0.045], abs=0.02)
    assert (early["p_value"] <= 0.05).mean() > 0.9 and (late["p_value"] <= 0.05).mean() < 0.3


def test_measles_vaccine_matches_the_prototype():
    result = eh.vaccine_shift(eh.load("measles"), year=1963)
    medians = result.pairs.groupby("comparison")["js"].median()
    assert medians.tolist() == pytest.approx([0.056, 0.079, 0.046], abs=0.01) == result.boxes["median"].tolist()
    assert result.overall.loc[0, ["d", "tau"]].tolist() == [3, 4]
    assert result.locations[["before", "after"]].mean().tolist() == pytest.approx([0.09, 0.02], abs=0.02)
    assert (result.locations["after"] < result.locations["before"]).sum() >= 47


@pytest.mark.parametrize(
    ("name", "expected"),
    [("measles", [0.39, 0.24, 0.11, 0.05, 0.08, 0.02]), ("pertussis", [0.25, 0.23, 0.06, 0.05, 0.03, 0.02])],
)
def test_by_length_matches_the_prototype(name, expected):
    curve = eh.by_length(eh.load(name))
    assert curve.loc[[16, 52, 104], ["predictability", "chance"]].to_numpy().ravel() == pytest.approx(
        expected, abs=0.02
    )


@pytest.mark.parametrize("group", ["length", "reported"])
def test_by_length_matches_the_oracle(group):
    values = np.random.default_rng(0).normal(size=80)
    values[[20, 45]] = np.nan
    scores = pd.DataFrame(
        {
            "length": length if group == "length" else np.isfinite(window).sum(),
            "score": 1 - oracle.search(window, None, [(3, 1), (3, 2)])[0],
        }
        for length in (12, 30)
        for window in np.lib.stride_tricks.sliding_window_view(values, length)
    )
    expected = scores.dropna().groupby("length")["score"].describe()[["count", "mean", "25%", "75%"]]
    found = eh.by_length(values, lengths=[12, 30], tau=(1, 2), group=group)[["windows", "predictability", "q25", "q75"]]
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_a_date_range_selects_windows_and_changes_none():
    texas = eh.load("measles")["Texas"]
    pd.testing.assert_frame_equal(
        eh.rolling(texas, start=1950, end="1970-06-06"), eh.rolling(texas)["1950":"1970-05-31"]
    )


@pytest.mark.parametrize(("day", "last_period"), [("1999-12-15", "1999-12-05"), ("1999-12-18", "1999-12-12")])
def test_a_period_counts_once_it_has_ended(day, last_period):
    frame = seasonal_counts()
    found = [
        eh.rolling(frame, end=day).index[-1],
        eh.analyse("rolling", frame, at=day).inspected.period,
        eh.compare(frame, end=day).ranking.last_period,
        eh.horizon(frame, end=day).places["period"][0],
    ]
    assert found == [pd.Timestamp(last_period)] * 4


def test_a_series_a_frame_and_a_name_agree():
    frame = eh.load("measles")
    alone = eh.rolling(frame["Utah"])
    together = eh.rolling(frame[["Ohio", "Utah"]]).query("location == 'Utah'").drop(columns="location")
    pd.testing.assert_frame_equal(together, alone, check_freq=False)
    pd.testing.assert_frame_equal(eh.rolling("measles", location="utah"), alone)


def test_an_absent_row_is_a_gap():
    series = seasonal_counts()["North"]
    pd.testing.assert_frame_equal(
        eh.rolling(series.drop(series.index[100])[::-1]), eh.rolling(series.mask(series.index == series.index[100]))
    )


def test_windows_without_an_estimate_say_why():
    windows = eh.rolling(np.concatenate([np.arange(60.0), np.full(60, np.nan), np.zeros(60)]))
    assert windows["reason"].iloc[[60, -1]].tolist() == ["too few complete patterns", "all reported values are equal"]
    assert (windows["reason"].isna() == windows["above_chance"].notna()).all()


def test_seasons_are_compared_on_the_periods_that_both_report():
    series = pd.concat([seasonal_counts(52)["North"]] * 2, ignore_index=True)
    series[30:45] = np.nan
    result = eh.analyse("rolling", series, ties="order")
    window = result.window.iloc[0]
    assert result.windows["partial"].iloc[[0, -1]].tolist() == [True, False]
    assert abs(result.windows["above_chance"].iloc[0] - window["above_chance"]) > 0.03
    assert window["this_year"] == pytest.approx(window["previous_year"], abs=0.015)
    assert result.seasons["above_chance"].tolist() == [window["previous_year"], window["this_year"]]
    assert window["verdict"] == "unclear"
    assert "on the 37 steps that both report" in result.findings[1] and "misleads" in result.findings[2]


def test_thinning_shows_what_fewer_cases_alone_do():
    frame = seasonal_counts(1_040)
    frame["2000":] = np.random.default_rng(0).binomial(frame["2000":].astype(int), 0.03)
    places = eh.vaccine_shift(frame, 2000).locations.mean(numeric_only=True)
    assert places["before"] > 2 * places["after"] and places["thinned"] == pytest.approx(places["after"], abs=0.02)


@pytest.mark.parametrize("analysis", ON_DATA)
@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([], "empty"),
        ([5.0] * 600, "constant"),
        ([np.nan] * 600, "missing"),
        ([1.0, np.inf, 2.0] * 200, "infinite"),
        ([1.0, 3.0, 2.0], "too short|enough complete"),
        (["a", "b"], "numbers|no data set"),
    ],
    ids=lambda case: case if isinstance(case, str) else "",
)
def test_unusable_series_get_a_sentence(analysis, values, cause):
    with pytest.raises(eh.InputError, match=cause):
        eh.analyse(analysis, values, **({"year": 5} if analysis == "vaccine" else {}))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"d": 8}, "2-7"),
        ({"d": (5, 3)}, "rising"),
        ({"d": 3.5}, "whole"),
        ({"tau": 27}, "1-26"),
        ({"window": 8}, "Lengthen the window"),
        ({"window": 10**6}, "100000"),
        ({"d": 6}, "lower d"),
        ({"shuffles": 10_000}, "9999"),
        ({"gaps": "fill"}, "skip, zero, compare"),
        ({"start": 1970, "end": 1960}, "Swap"),
        ({"start": 2050}, "Widen"),
        ({"location": "Texsa"}, "Try Texas"),
        ({"combine": True}, "rates"),
        ({"period": "month"}, "4-week"),
        ({"windw": 52}, "no setting"),
    ],
    ids=str,
)
def test_impossible_settings_get_a_sentence(options, cause):
    with pytest.raises(eh.InputError, match=cause):
        eh.rolling("measles", **options)


def is_answered(analysis, data):
    draws = np.random.default_rng(data.draw(st.integers(0, 99)))
    size = data.draw(st.sampled_from([700, 9, 40, 130, 1_100]))
    step = data.draw(st.sampled_from(["7D", "MS", "D", None]))
    values = draws.poisson(data.draw(st.sampled_from([5, 0.01])), (size, 3)).astype(float)
    values[draws.random(values.shape) < [data.draw(st.sampled_from([0, 0.3, 1])), 0.02, 0.02]] = np.nan
    frame = pd.DataFrame(
        values, step and pd.date_range("1990-01-07", periods=size, freq=step), ["Ohio", "Iowa", "Utah"]
    )
    choices = {
        "window": [12, 26, 110],
        "d": [2, "2-4"],
        "tau": [1, 9],
        "select": ["observed"],
        "gaps": ["zero", "compare"],
    }
    choices |= {"weighted": [True], "differences": [True], "start": [1991], "year": [5, 1996], "shuffles": [0, 19]}
    choices |= {"expanding": [True], "references": [True], "walk": [True], "show": ["predictability"], "at": [1990]}
    choices |= {
        "combine": [True],
        "location": ["Ohio"],
        "period": ["4-week"],
        "whole_as_study": [True],
        "group": ["reported"],
    }
    known = ENTRIES[analysis].analysis.settings.options()
    options = data.draw(
        st.fixed_dictionaries({}, optional={k: st.sampled_from(v) for k, v in choices.items() if k in known})
    )
    try:
        result = eh.analyse(analysis, frame, **options)
    except eh.InputError as error:
        assert str(error).endswith(".")
        return False
    assert not re.search(r"\b(nan|None|NaT)\b", " ".join(result.findings))
    assert result.analysis.title in report([result])
    return True


@pytest.mark.parametrize("analysis", [*ON_DATA, "briefing"])
def test_any_data_give_a_report_or_a_sentence(analysis):
    answered = []

    @settings(max_examples=80)
    @given(st.data())
    def ask(data):
        answered.append(is_answered(analysis, data))

    ask()
    assert sum(answered) >= 8 and not all(answered)


def values_of(kind):
    match kind:
        case Whole():
            return st.integers(kind.low, kind.high)
        case Real():
            return st.floats(kind.low, kind.high)
        case Span(single=True):
            return st.integers(kind.low, kind.high)
        case Span():
            return st.lists(st.integers(kind.low, kind.high), min_size=2, max_size=2).map(sorted)
        case Wholes():
            return st.lists(st.integers(kind.low, kind.high))
        case Choice():
            return st.sampled_from(list(kind.labels))
        case Flag():
            return st.booleans()
        case Day():
            return st.dates() | st.integers(1000, 9999)
        case Names():
            return st.lists(st.text(min_size=1))
    return st.text(min_size=1)


@pytest.mark.parametrize("name", ENTRIES)
@settings(max_examples=25)
@given(data=st.data())
def test_any_settings_survive_the_trip_through_an_address(name, data):
    kind = ENTRIES[name].analysis.settings
    chosen = kind.build({key: data.draw(values_of(spec.kind)) for key, spec in kind.options().items()})
    assert kind.build(kind.keywords(parse_qs(urlencode(chosen.query(), doseq=True)))) == chosen


def test_private_data_leave_only_with_what_is_declared():
    frame = seasonal_counts()
    frame.attrs["private"] = True
    result = eh.compare(frame)
    with_new_column = replace(result, places=result.places.assign(cases=7))
    assert {"cases", "level"}.isdisjoint(with_new_column.for_export(False).places)
    assert {"cases", "level"} <= set(with_new_column.for_export(True).places)
    assert "values" not in eh.analyse("rolling", frame).for_export(False).tables


@pytest.mark.parametrize("analysis", ON_DATA)
def test_a_private_report_is_whole_and_holds_no_count(analysis):
    frame = seasonal_counts(1_040) + 987_000
    frame.attrs["private"] = True
    result = eh.analyse(analysis, frame).for_export(False)
    assert isinstance(result, Result) and result.analysis.title in report([result])
    assert not any((table.select_dtypes("number") > 900_000).any(axis=None) for table in result.tables.values())


def test_the_peak_and_half_length_are_read_off_the_curve():
    curve = eh.by_length("measles")
    found = curve.attrs["horizons"][0]
    above = curve["above_chance"]
    assert found["peak"] == above.idxmax()
    assert found["half_length"] == min(n for n in above.index if n > found["peak"] and above[n] <= above.max() / 2)


def test_compares_years_and_periods_are_those_of_rolling_windows():
    frame = seasonal_counts(1_040, ["North"])
    result = eh.compare(frame)
    every = eh.rolling(frame["North"])["above_chance"]
    closing = eh.analyse("rolling", frame).years["period"]
    assert closing.iloc[-1] == frame.index[-1] and closing.diff().dropna().dt.days.isin([364, 371]).all()
    assert result.years["year"].tolist() == closing.dt.year.tolist()
    # Among many years each has fewer tie-breaks. A few may be quoted singly, and are the drawn ones.
    np.testing.assert_allclose(result.years["above_chance"], every[closing], atol=0.02)
    np.testing.assert_allclose(eh.compare(frame, start=2006).years["above_chance"], every[closing[-4:]])
    periods = result.periods.set_index("period")["above_chance"]
    for period in ("week", "2-week", "4-week"):
        assert periods[period] == pytest.approx(
            eh.compare(frame, period=period, window=52).places["above_chance"][0], abs=1e-9
        )


def test_few_places_among_many_are_found_at_the_default_shuffles():
    assert (eh.compare("measles", start=1972, end=1980).places["q_value"] <= 0.05).sum() >= 8
    frame = weekly(np.random.default_rng(0).poisson(20, (520, 3_200)).astype(float))
    frame[17] = seasonal_counts()["North"]
    places = eh.compare(frame).places
    assert places["location"][places["q_value"] <= 0.05].tolist() == ["17"]


def test_an_array_of_several_places_gives_all_their_windows():
    found = eh.rolling(np.random.default_rng(0).random((200, 3)))
    assert found["location"].value_counts().tolist() == [149] * 3


def test_sums_with_a_missing_part_are_missing_and_rates_are_averaged():
    frame = weekly(np.arange(36.0).reshape(18, 2) % 7, ["a", "b"])
    frame.iloc[7, 0] = np.nan
    counts = frames.to_dataset(frame)
    rates = frames.to_dataset(frame + 0.5)
    summed = summing.to_period(counts, FOUR_WEEKS).table
    expected = [frame[start : start + pd.Timedelta(days=27)].sum(skipna=False) for start in summed.index]
    np.testing.assert_array_equal(summed, expected)
    assert len(summed) in (3, 4) and summed["a"].isna().sum() == 1
    np.testing.assert_allclose(summing.to_period(rates, FOUR_WEEKS).table, summed / 4 + 0.5)
    np.testing.assert_array_equal(summing.to_region(counts, ["a", "b"]).table["a + b"], frame["a"] + frame["b"])


def test_days_sum_to_whole_weeks_and_months():
    days = frames.to_dataset(pd.Series(1, pd.date_range("2024-01-03", "2024-04-10")))
    assert summing.to_period(days, WEEK).values.tolist() == [[7] * 13]
    assert summing.to_period(days, MONTH).values.tolist() == [[29, 31]]


def test_defaults_follow_the_period():
    monthly = pd.Series(np.random.default_rng(0).random(100), pd.period_range("2000-01", periods=100, freq="M"))
    assert len(eh.rolling(monthly)) == 100 - 35
    assert "36 months" in eh.figure("rolling", monthly).layout.annotations[-1].text.replace("<br>", " ")


def test_importing_stays_light():
    script = "import epihorizon.cli, sys; print(sorted({'dash', 'flask', 'plotly', 'statsmodels'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_a_vaccine_from_before_the_data_is_no_default_year():
    late = eh.load("measles")["1970":]
    assert late.attrs["vaccine_year"] == 1963
    result = eh.vaccine_shift(late[["Ohio", "Texas", "California"]])
    assert result.settings.year is None and result.pooled.year == result.pooled.best_year


@pytest.mark.parametrize(("window", "would_help"), [(52, False), (104, True)])
def test_a_shorter_window_is_advised_only_where_it_adds_years(window, would_help):
    with pytest.raises(eh.InputError, match="too short") as refusal:
        eh.vaccine_shift(seasonal_counts(4 * window), window=window)
    assert ("shorter window" in str(refusal.value)) == would_help
