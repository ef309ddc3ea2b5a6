"""An analyst may quote any sentence: its numbers are in the tables, and the same on every page."""

import re

import numpy as np
import pandas as pd
import pytest
from samples import seasonal_counts

import epihorizon as eh
from epihorizon.components.catalog import ENTRIES
from epihorizon.core.analyses import formats
from epihorizon.core.data.reader import frames

NUMBER = re.compile(r"(?<![\w.])−?\d+\.\d+")
CONSTANTS = {"0.001", "0.01"}  # the smallest p that is written, and the smallest change that counts
ON_DATA = [name for name, entry in ENTRIES.items() if entry.analysis.default_data and name != "study"]
ASKED = [
    *((name, data) for name in ON_DATA for data in ["measles", "pertussis", "study-influenza", "cdc-flu", "counts"]),
    *((name, None) for name in ENTRIES if name not in ON_DATA),
]
TOO_SHORT = {("vaccine", "cdc-flu")}


def data_for(name):
    return seasonal_counts(1_040, [f"District {letter}" for letter in "ABCDEFGHI"]) if name == "counts" else name


@pytest.mark.parametrize(("analysis", "data"), [pair for pair in ASKED if pair not in TOO_SHORT])
def test_each_number_in_a_sentence_is_in_a_table(mirror, analysis, data):
    result = eh.analyse(analysis, data_for(data), **({"runs": 4} if analysis == "network" else {}))
    # Tables with a row for every window would hold any number by accident.
    summaries = [table for table in result.tables.values() if len(table) <= 250]
    held = np.concatenate(
        [table.select_dtypes("number").to_numpy(float, na_value=np.nan).ravel() for table in summaries]
    )
    for text in set(NUMBER.findall(" ".join(result.findings))) - CONSTANTS:
        digits = len(text.partition(".")[2])
        assert (np.abs(np.abs(held) - abs(float(text.replace("−", "-")))) <= 0.5001 * 10**-digits).any(), text
    if data:
        title = result.dataset.title.lower()
        assert title in result.findings[0].lower()
        assert all(title in figure.title.lower() for _, figure in ENTRIES[analysis].shown(result))


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ("measles", {"start": 1940, "end": 1962}),
        ("measles", {"window": 26, "tau": 2}),
        ("pertussis", {"weighted": True, "end": 1950, "shuffles": 39}),
        ("cdc-flu", {"start": "2025-10-01", "end": "2026-04-30"}),
        ("counts", {"period": "2-week"}),
    ],
    ids=str,
)
def test_a_place_scores_the_same_on_its_own_page_and_among_all(mirror, data, options):
    columns = ["above_chance", "low", "high", "predictability", "chance", "years"]
    compared = eh.compare(data_for(data), **options).places.dropna(subset="above_chance").set_index("location")
    places = compared.index[:: len(compared) // 4]
    for place in places:
        alone = eh.analyse("rolling", data_for(data), location=place, **options).places.iloc[0]
        assert alone[columns].tolist() == pytest.approx(compared.loc[place, columns].tolist(), nan_ok=True)


def test_the_years_before_score_as_those_dates_do_through_time():
    before = eh.vaccine_shift("measles", 1963).locations.set_index("location")["before"]
    compared = eh.compare("measles", end=1962).places.set_index("location")["above_chance"]
    pd.testing.assert_series_equal(before, compared[before.index], check_names=False)


def test_the_pooled_scores_are_about_the_means_of_the_places_in_the_table():
    result = eh.vaccine_shift("measles")
    means = result.locations[["before", "after"]].mean().tolist()
    assert [result.pooled.before, result.pooled.after] == pytest.approx(means, abs=0.01)


@pytest.mark.parametrize(("data", "options"), [("cdc-covid", {}), ("measles", {"start": 1975, "end": 1975})], ids=str)
def test_a_lone_window_has_one_score_and_one_p(mirror, data, options):
    result = eh.analyse("rolling", data, location="Ohio", **options)
    quoted = result.places.iloc[0]
    assert quoted["years"] == 1
    assert (quoted["above_chance"], quoted["p_value"]) == (result.inspected.above_chance, result.inspected.p_value)


def test_pages_agree_on_the_latest_well_reported_window():
    latest = eh.forecast_check("measles").latest.set_index("location")["period"]
    assert all(eh.analyse("rolling", location=place).inspected.period == latest[place] for place in ("Texas", "Ohio"))


@pytest.mark.parametrize(
    ("first", "last", "words"),
    [
        ("1990-01-07", "1992-12-20", "from 1990 to 1992"),
        ("1990-12-30", "1991-12-29", "in 1991"),
        ("1990-12-16", "1992-01-05", "from Dec 1990 to Jan 1992"),
    ],
)
def test_a_bare_year_stands_only_for_the_whole_year(first, last, words):
    assert formats.stretch(frames.to_dataset(seasonal_counts()), pd.Timestamp(first), pd.Timestamp(last)) == words


def test_a_states_verdict_follows_its_adjusted_p():
    locations = eh.vaccine_shift("study-polio", "search").locations
    assert ((locations["change_p_value"] <= 0.05) & (locations["change_q_value"] > 0.05)).any()
    assert ((locations["verdict"] != "unclear") == (locations["change_q_value"] <= 0.05)).all()


def test_a_place_that_cannot_be_tested_gets_no_other_places_figure():
    result = eh.vaccine_shift("measles", 1950, location="Alaska")
    assert "Measles in Alaska cannot be tested" in " ".join(result.findings)
    assert not any("Alabama" in figure.title for _, figure in ENTRIES["vaccine"].shown(result))


def test_a_methods_paragraph_without_shuffles_speaks_of_no_copies():
    assert "copies" not in eh.analyse("rolling", "measles", shuffles=0).methods


def test_the_shaded_window_and_the_average_end_where_the_words_say():
    months = pd.date_range("2008-01-01", periods=180, freq="MS")
    result = eh.analyse("rolling", pd.Series(np.random.default_rng(0).poisson(40, 180), months))
    plot = dict(ENTRIES["rolling"].shown(result))["rolling"].plot
    average = next(trace for trace in plot["data"] if trace.get("name", "").startswith("Average"))
    assert {plot["layout"]["shapes"][0]["x1"][:10], average["x"][1][:10]} == {"2022-12-31"}


def test_the_outbreak_page_first_answers_its_own_question():
    result = eh.analyse("sir", runs=50)
    figures = [figure for _, figure in ENTRIES["sir"].shown(result)]
    assert "above chance" in result.findings[0] and "predictability" in figures[0].title


@pytest.mark.parametrize(("analysis", "words"), [("sir", "R0 1.5, infectious days 7,"), ("scenario", "coverage 0.95")])
def test_a_simulations_figures_name_its_model(analysis, words):
    for _, figure in ENTRIES[analysis].shown(eh.analyse(analysis)):
        assert words in figure.footer and not re.search(r"\. [a-z]{2}", figure.footer)


def test_a_population_may_be_written_as_in_r():
    assert eh.analyse("sir", population="1e4", runs=20).settings.population == 10_000


@pytest.mark.parametrize("name", ["whole", "d"])
def test_a_title_counts_only_the_diseases_that_are_drawn(mirror, name):
    result = eh.analyse("diseases", ["study-measles", "study-polio", "study-mumps"], shared_dates=False)
    assert "Mumps" not in result.whole.dropna(subset="predictability")["data"].tolist()
    assert ENTRIES["diseases"].figure(result, name).title.startswith("2 of 3 diseases in")


@pytest.mark.parametrize(
    ("period", "step", "earlier"), [("day", "D", "2021-12-31"), ("month", "MS", "2021-12-01")], ids=str
)
def test_a_year_earlier_is_a_year(period, step, earlier):
    dates = pd.date_range("2017-01-01", "2022-12-31", freq=step)
    series = pd.Series(np.random.default_rng(0).poisson(40, len(dates)), dates)
    back, forward = ENTRIES["rolling"].sections(eh.analyse("rolling", series, period=period))[1].links
    assert eh.analyse("rolling", series, period=period, **back.settings).inspected.period == pd.Timestamp(earlier)
    assert forward.settings is None
