"""A page says what its chart shows. A missed finding is a wrong answer too."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from samples import seasonal_counts

import epihorizon as eh
from epihorizon.components.catalog import ENTRIES


def test_through_time_leads_with_the_eras_that_it_draws():
    result = eh.analyse("rolling", "measles")
    eras = result.eras
    assert eras["above_chance"].tolist() == pytest.approx([0.08, 0.21, 0.02], abs=0.02)
    assert (eras["first_period"].iloc[1:].array - eras["last_period"].iloc[:-1].array == pd.Timedelta(days=7)).all()
    step = result.places.iloc[0]
    assert [step["before"], step["after"]] == eras["above_chance"].tolist()[1:]
    assert step["change_date"] == eras["first_period"].iloc[-1]
    assert f"{step['before']:.2f}" in result.findings[0] and f"{step['above_chance']:.2f}" not in result.findings[0]
    assert "coincides with a fall" in result.findings[2]
    plot = ENTRIES["rolling"].figure(result).plot
    levels = [trace["y"][0] for trace in plot["data"] if trace.get("meta") == "Average"]
    assert levels == pytest.approx(eras["above_chance"].tolist())


def test_the_falls_of_texas_and_ohio_hardly_move_with_the_settings():
    places = [
        eh.analyse("rolling", "measles", location=["Texas", "Ohio"], window=window, start=start, shuffles=19).places
        for window, start in product([40, 52, 53, 78, 104], [None, 1930, 1940])
    ]
    for _, rows in pd.concat(places).groupby("location"):
        years = (rows["change_date"] + pd.Timedelta(days=3)).dt.year
        assert (rows["change_verdict"] == "lower").all() and 1965 <= years.min() <= years.max() <= years.min() + 3


def test_an_uncertain_step_is_given_but_not_dated():
    result = eh.analyse("rolling", "measles", location="Alaska")
    row = result.places.iloc[0]
    assert row["change_verdict"] == "unclear" and pd.isna(row["change_date"]) and len(result.eras) == 1
    assert any(f"{row['after']:.2f}" in sentence and "uncertain" in sentence for sentence in result.findings)


def test_the_fall_of_measles_is_put_at_its_vaccine_and_at_no_other_year():
    result = eh.vaccine_shift("measles")
    assert (result.pooled.verdict, result.pooled.timing) == ("lower", "at")
    assert result.pooled.change_low < result.pooled.change < result.pooled.change_high < 0
    assert (result.locations["best_year_verdict"] == "lower").sum() >= 36
    early = eh.vaccine_shift("measles", 1950)
    assert (early.pooled.verdict, early.pooled.timing) == ("unclear", "later")
    assert f"{early.pooled.best_year - 1950} years later than 1950" in early.findings[0]
    assert eh.vaccine_shift("measles", 1975).pooled.timing == "earlier"
    assert eh.vaccine_shift("pertussis", 1997).pooled.verdict == "unclear"


def test_a_roll_out_is_named_and_counts():
    result = eh.vaccine_shift("measles", 1958, rollout=8)
    assert result.pooled.verdict == "lower" and "roll-out to 1966" in result.findings[0]


@pytest.mark.parametrize("options", [{"year": "search"}, {"start": 1970}, {"end": 1960}, {"year": 1950, "start": 1955}])
def test_the_year_is_searched_for_when_asked_or_excluded(options):
    pooled = eh.vaccine_shift("measles", **options).pooled
    assert pooled.searched and pooled.year == pooled.best_year
    assert options != {"year": "search"} or 1965 <= pooled.year <= 1968


@pytest.mark.parametrize("year", [None, 1973, 1980])
def test_a_page_claims_no_date_that_its_search_rejects(mirror, year):
    pooled = eh.vaccine_shift("study-mumps", year).pooled
    assert pooled.verdict in ("unclear", pooled.best_year_verdict)
    assert pooled.change_p_value >= pooled.best_year_p_value


def test_two_seasons_of_influenza_are_named_and_have_usable_intervals(mirror):
    result = eh.compare("cdc-flu")
    places = result.ranked
    assert (places["high"] - places["low"]).max() < 0.25 and (places["low"] > 0).mean() > 0.5
    assert "Jun 2023 and Jun 2026" in result.findings[0]


def test_a_few_years_with_nothing_to_borrow_are_quoted_singly():
    result = eh.analyse("rolling", seasonal_counts(160, ["North"]))
    assert np.isnan(result.places["low"][0]) and len(result.years) == 3
    assert all(f"{score:.2f}" in result.findings[0] for score in result.years["above_chance"])


@pytest.mark.parametrize("name", ["cdc-flu", "cdc-flu-visits"])
def test_the_latest_influenza_season_is_set_against_the_last(mirror, name):
    for place in eh.load(name).columns[::6]:
        result = eh.analyse("rolling", name, location=place)
        window = result.inspected
        assert np.isfinite(window.verdict_p_value)
        assert f"{window.this_year:z.2f} above chance against".replace("-", "−") in result.findings[1]
        assert abs(window.this_year - window.above_chance) < 0.05 or "misleads" in result.findings[2]


def test_a_window_of_53_weeks_keeps_every_year(mirror):
    years = [eh.compare("cdc-flu-visits", window=window).years["year"].unique().tolist() for window in (52, 53)]
    assert years[0] == years[1]


def test_years_that_share_too_little_are_compared_with_a_warning(mirror):
    result = eh.analyse("rolling", "cdc-flu", location="Ohio", end="2025-06-30")
    assert np.isnan(result.inspected.verdict_p_value) and "share too few periods" in result.findings[2]


def test_eras_keep_within_the_dates():
    assert eh.analyse("rolling", "measles", start=1955, end=1975).eras["first_period"].min().year == 1955


def test_longer_periods_are_compared_with_the_datas_own():
    assert eh.compare("pertussis").periods.set_index("period")["verdict"]["4-week"] == "higher"


def test_outbreaks_that_cannot_take_off_draw_no_epidemic():
    result = eh.simulate_sir(r0=0.9)
    assert result.outcomes.shown == result.settings.runs and result.course["median"].iloc[4:].max() == 0
    assert eh.simulate_sir(r0=2, runs=200).outcomes.shown < 200


@pytest.mark.slow
def test_the_networks_headline_does_not_flip_with_the_runs():
    assert len({eh.simulate_network(runs=runs).findings[0].partition(":")[0] for runs in (10, 20, 40)}) == 1


def test_diseases_with_no_data_in_the_dates_are_left_out_for_that(mirror):
    result = eh.analyse("diseases", start=1940, end=1950)
    assert result.ranking.shared_from is not None and len(result.boxes) == 4
    assert result.findings[-1].endswith("are each left out: nothing is reported in these dates.")


def test_missing_downloads_share_a_sentence_and_a_remedy(home, monkeypatch):
    monkeypatch.setenv("EPIHORIZON_MIRROR", str(home / "nowhere"))
    findings = eh.analyse("diseases").findings
    assert sum("left out" in sentence for sentence in findings) == 1 and "epihorizon fetch" in findings[-1]
