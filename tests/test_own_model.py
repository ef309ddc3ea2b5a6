from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scoringrules
from click.testing import CliRunner
from samples import CODES, as_counts, drifting, hub_rows, with_ranges

import epihorizon as eh
from epihorizon.cli import main
from epihorizon.components.catalog import ENTRIES
from epihorizon.components.figures.viewing import Viewing
from epihorizon.core import library
from epihorizon.core.data.dataset import Archive
from epihorizon.core.data.published import parsing
from epihorizon.core.data.published.sources import SOURCES
from epihorizon.core.forecast import comparing
from epihorizon.core.forecast.forecasts import HUB_QUANTILES, Tasks
from epihorizon.core.forecast.model import Forecaster
from epihorizon.core.forecast.series import Series

FORMATS = Path(__file__).parent / "formats"
LEVELS = [0.025, 0.25, 0.5, 0.75, 0.975]
DATA = drifting(0.9, 260, 3).set_axis(list(CODES), axis=1)


def scored(data, rows, **options):
    return eh.horizon(data, forecasts=rows, shuffles=19, **options)


def with_versions(table, first_reported):
    """A version each Wednesday, whose last week holds this share of its final value."""
    final = replace(as_counts(table.to_numpy()), table=table)

    def read(day):
        then = table[: day - pd.Timedelta(days=10)].copy()
        then.iloc[-1] = (first_reported * then.iloc[-1]).round()
        return replace(final, table=then)

    return replace(final, archive=Archive(table.index[30:] + pd.Timedelta(days=10), read))


LAST_VALUE = hub_rows(DATA.shift)


def test_a_model_that_repeats_the_last_value_misses_as_that_does():
    leads = eh.horizon(DATA, forecasts=LAST_VALUE).model_leads
    assert leads["lead"].tolist() == [1, 2, 3, 4] and (leads["forecasts"] == 3 * 104).all()
    np.testing.assert_allclose(leads[["model", "model_error"]], leads[["last_value", "last_value_error"]], 1e-5)


def as_folder(path):
    for day, rows in LAST_VALUE.groupby("reference_date"):
        others = rows.assign(target="rate change", output_type="pmf", output_type_id="stable", horizon=None)
        peak = rows.assign(target="peak", horizon="NA", target_end_date=None)
        rows = pd.concat([rows, others, peak]).assign(model_id="Your model")
        if day.day % 2:
            rows.to_csv(path / f"{day.date()}-team-model.csv", index=False, encoding="utf-8-sig")
        else:
            rows.astype({"horizon": str, "output_type_id": str}).to_parquet(path / f"{day.date()}-team-model.parquet")
    return path


def as_parquet(path):
    LAST_VALUE.assign(output_type="median", output_type_id=None).to_parquet(path / "mine.parquet")
    return path / "mine.parquet"


@pytest.mark.parametrize(
    "written",
    [
        as_folder,
        as_parquet,
        lambda _: hub_rows(DATA.shift, {}),
        lambda _: hub_rows(DATA.shift, {"Alabama": 1, "Ohio": "OH", "Utah": "utah"}),
        lambda _: LAST_VALUE.drop(columns="target_end_date"),
        lambda _: LAST_VALUE.rename(columns={"reference_date": "origin_date", "target_end_date": "target_date"}),
        lambda _: pd.concat([LAST_VALUE, LAST_VALUE.assign(output_type="median", output_type_id=None, value=1)]),
        lambda _: pd.concat([LAST_VALUE, LAST_VALUE]),
        lambda _: LAST_VALUE.drop(columns="horizon").assign(location_name=LAST_VALUE["location"] + "!"),
        lambda _: LAST_VALUE.assign(
            origin_date=LAST_VALUE["reference_date"] - pd.Timedelta(weeks=1), horizon=LAST_VALUE["horizon"] + 1
        ).drop(columns="reference_date"),
    ],
)
def test_every_form_gives_the_same_comparison(tmp_path, written):
    expected = eh.horizon(DATA, forecasts=LAST_VALUE).model_places
    pd.testing.assert_frame_equal(eh.horizon(DATA, forecasts=written(tmp_path)).model_places, expected)


def test_the_place_where_a_model_does_worse_is_named():
    result = eh.horizon(DATA, forecasts=hub_rows(lambda lead: DATA * [1.05, 5, 1.05]).assign(model_id="<b>Mine</b>"))
    assert result.model_places.set_index("location")["verdict"].to_dict() == {
        "Ohio": "worse",
        "Alabama": "better",
        "Utah": "better",
    }
    assert "clearly worse than the outlook" in " ".join(result.findings) and "in Ohio." in " ".join(result.findings)
    assert ENTRIES["horizon"].figure(result).plot["data"][0]["name"] == "&lt;b&gt;Mine&lt;/b&gt;"


def test_the_place_asked_for_gets_its_own_verdict():
    rows = hub_rows(lambda lead: DATA * [1.05, 5, 1.05])
    for place, verdict in [("Ohio", "clearly worse"), ("Utah", "clearly better")]:
        findings = eh.horizon(DATA, forecasts=rows, location=place).findings
        assert any(f"In {place} alone" in sentence and verdict in sentence for sentence in findings)


def test_each_verdict_has_its_own_dots_and_no_place_is_listed_twice():
    result = eh.horizon(DATA, forecasts=hub_rows(lambda lead: DATA * [1.05, 5, 5]))
    traces = ENTRIES["horizon"].figure(result, "model-places").plot["data"][1:]
    places = {trace["name"]: sorted(trace["hovertext"]) for trace in traces}
    assert places["Clearly better"] == ["Alabama"] and places["Clearly worse"] == ["Ohio", "Utah"]


def test_forecasts_of_weeks_are_not_scored_against_longer_periods():
    with pytest.raises(eh.InputError, match="shorter periods than the data, which are read as two-weekly"):
        eh.horizon(DATA, forecasts=LAST_VALUE, period="2-week")


def test_daily_forecasts_are_scored_against_days_alone():
    days = DATA.set_axis(pd.date_range("2024-01-07", periods=len(DATA)))
    rows = days[-60:].melt(var_name="location", ignore_index=False).reset_index(names="target_date")
    rows = rows.assign(horizon=rows.index % 3 + 1, output_type="median")
    rows["origin_date"] = rows["target_date"] - pd.to_timedelta(rows["horizon"], "D")
    with pytest.raises(eh.InputError, match="shorter periods"):
        scored(days, rows)
    model = scored(days, rows, period="day").model
    assert (model.forecasts, model.wis, model.lead_is_horizon) == (180, 0, True)
    with pytest.raises(eh.InputError, match="other periods"):
        scored(days, LAST_VALUE, period="day")


def test_the_result_says_how_leads_were_counted():
    result = scored(DATA, LAST_VALUE.rename(columns={"reference_date": "origin_date"}), forecasts_where={"horizon": 1})
    assert not result.model.lead_is_horizon and result.model_leads["lead"].tolist() == [2]
    assert "lead is 1 for the week that holds its date" in " ".join(result.findings)


def test_scores_match_an_outside_oracle():
    rows = with_ranges(LAST_VALUE, 0.7)
    wide = rows.pivot_table("value", ["location", "target_end_date", "horizon"], "output_type_id")
    actual = DATA.rename(columns=CODES).shift(6, "D").unstack().reindex(wide.index.droplevel(2)).to_numpy()
    wide = wide.to_numpy()
    model = scored(DATA, rows).model
    for found, scale in [(model.wis, np.asarray), (model.log_wis, np.log1p)]:
        assert found == pytest.approx(scoringrules.crps_quantile(scale(actual), scale(wide), HUB_QUANTILES).mean())
    alphas = 2 * HUB_QUANTILES[:11]
    intervals = scoringrules.interval_score(actual, wide[:, :11], wide[:, :11:-1], alphas)
    assert model.wis == pytest.approx((np.abs(actual - wide[:, 11]) / 2 + intervals @ alphas / 2).mean() / 11.5)
    assert model.coverage_50 == pytest.approx(((wide[:, 6] <= actual) & (actual <= wide[:, 16])).mean())
    assert model.coverage_95 == pytest.approx(((wide[:, 1] <= actual) & (actual <= wide[:, 21])).mean())


def test_a_median_alone_is_set_against_a_median_and_says_so():
    result = scored(DATA, LAST_VALUE)
    assert result.model.median_only == 1 and np.isnan(result.model.coverage_95)
    assert result.model.against_outlook == pytest.approx(result.model.relative_error)
    assert "only a median" in " ".join(result.findings)


def test_ranges_decide_the_verdict_where_medians_are_the_same():
    sensible, narrow = (scored(DATA, with_ranges(LAST_VALUE, width)).model for width in (1, 0.001))
    assert (sensible.verdict, sensible.too_narrow) == ("unclear", False)
    assert (narrow.verdict, narrow.too_narrow) == ("worse", True)


def as_hub(path):
    models = {
        "Hub-baseline": with_ranges(LAST_VALUE),
        "Hub-ensemble": with_ranges(hub_rows(lambda lead: np.sqrt(DATA * DATA.shift(lead))), 0.5),
        "A-baseline": with_ranges(LAST_VALUE, 3),
        "B-lucky": with_ranges(hub_rows(lambda lead: DATA)[:20], 0.1, [0.025, 0.5, 0.975]),
    }
    for name, rows in models.items():
        (path / name).mkdir()
        rows.to_csv(path / name / f"2024-01-06-{name}.csv", index=False)
    (path / "2024-01-06-C-broken.parquet").write_text("not Parquet")
    return path


def test_a_whole_hub_is_ranked_against_its_baseline(tmp_path):
    result = scored(DATA, as_hub(tmp_path))
    models = result.table("model").set_index("model_id")
    assert models.index.tolist() == ["Hub-ensemble", "B-lucky", "outlook", "Hub-baseline", "A-baseline"]
    assert set(models["relative_to"]) == {"Hub-baseline"}
    whole = models.drop("B-lucky")
    np.testing.assert_allclose(whole["relative_wis"], whole["wis"] / whole["wis"]["Hub-baseline"])
    assert set(result.model_leads["model_id"]) == set(result.model_places["model_id"]) == set(models.index)
    assert "Nothing is scored from 2024-01-06-C-broken.parquet" in " ".join(result.findings)
    assert scored(DATA, tmp_path, forecasts_focus="A-baseline").findings[0].startswith("A-baseline did worse")
    alone = scored(DATA, tmp_path, forecasts_where={"model_id": "Hub-ensemble"}).model
    assert alone.relative_to == "outlook" and alone.relative_wis == pytest.approx(alone.wis / models["wis"]["outlook"])
    with pytest.raises(eh.InputError, match="cannot be read"):
        scored(DATA, tmp_path, forecasts_where={"model_id": "C-broken"})
    with pytest.raises(eh.InputError, match="Choose from: “B-lucky”"):
        scored(DATA, tmp_path, forecasts_focus="Mine")


def test_a_figures_numbers_are_those_of_the_model_that_it_draws(tmp_path):
    result = scored(DATA, as_hub(tmp_path))
    for figure, count in {"model-places": 3, "model-ranges": 4}.items():
        rows = ENTRIES["horizon"].rows(result, Viewing(), None, figure)[1]
        assert rows.loc[rows["line"].isna(), "model_id"].tolist() == ["Hub-ensemble"] * count
    rows = ENTRIES["horizon"].rows(result, Viewing(hide=("Hub-baseline",)), None, "model")[1]
    assert set(rows["model_id"].dropna()) == set(result.models["model_id"]) - {"Hub-baseline", "outlook"}
    assert rows["line"].dropna().tolist() == ["The outlook"] * 2


def test_one_report_holds_a_teams_answers(tmp_path):
    DATA.to_csv(tmp_path / "truth.txt", index_label="week_start")
    command = ["report", "--data", tmp_path / "truth.txt", "--forecasts", as_hub(tmp_path)]
    done = CliRunner().invoke(main, [*map(str, command), "--forecasts-focus", "A-baseline"])
    for part in ("A-baseline did worse", "The model at each lead", "The model in each place", "how often the ranges"):
        assert part in done.stdout


def test_places_where_nobody_does_well_are_put_down_to_the_data():
    data = (DATA ** [0.5, 2, 0.5]).round()
    places = scored(data, hub_rows(data.shift)).model_places
    assert places["location"][places["hard"]].tolist() == ["Ohio"]


def test_the_outlook_is_read_back_from_its_submission(tmp_path):
    path = tmp_path / "1994-09-03-outlook.csv"
    done = CliRunner().invoke(main, ["outlook", "--end", "1950", "--table", "submission", "--out", str(path)])
    assert done.exit_code == 0 and pd.read_csv(path, dtype=str)["location"][0] == "01"
    result = scored("measles", path, end=1951)
    assert result.model_leads["lead"].tolist() == [1, 2, 3, 4] and result.model.model == "outlook (submitted)"
    result = scored(DATA, eh.outlook(DATA[:-10]).submission)
    assert result.model.forecasts == 12 and result.model.relative_wis == pytest.approx(1, abs=1e-3)


def test_the_outlook_is_replayed_on_the_first_version_of_each_week():
    data = with_versions(DATA, 0.7)
    week = DATA.index[-20]
    rows = eh.outlook(data, as_of=week + pd.Timedelta(days=10)).submission
    model = scored(data, rows).model
    assert model.revised == 0 and model.against_outlook == pytest.approx(1)
    skipped = replace(data, archive=replace(data.archive, dates=data.archive.dates.delete(-20)))
    model = scored(skipped, rows).model
    assert model.revised == 1 and model.against_outlook != pytest.approx(1, abs=0.05)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("read", [lambda path: path, pd.read_csv], ids=["file", "frame"])
def test_made_up_hub_files(read):
    truth = pd.read_csv(FORMATS / "forecast_truth.csv", index_col=0, parse_dates=True)
    places = scored(truth, read(FORMATS / "forecasts_for_NA.csv")).model_places
    assert places.set_index("location")["forecasts"].to_dict() == {"NA": 90, "ZA": 90}

    result = scored(truth, read(FORMATS / "forecasts_horizon_disagrees_with_date.csv"))
    assert (result.model.forecasts, result.model.left_out) == (90, 1)
    assert "1 dated at odds with the horizon (“ZA” on 9 Dec 2023 with horizon 1)" in " ".join(result.findings)

    leads = scored(truth, read(FORMATS / "forecasts_made_on_mondays.csv")).model_leads
    assert leads["lead"].tolist() == [1, 2]
    np.testing.assert_allclose(leads["model_error"], leads["last_value_error"], 1e-5)


def test_countries_are_matched_by_their_codes():
    data = DATA.set_axis(["Germany", "Malta", "Czechia"], axis=1)
    rows = hub_rows(data.shift, {"Germany": "DE", "Malta": "MT", "Czechia": "CZ"})
    assert set(scored(data, rows).model_places["location"]) == set(data)


def test_each_forecast_that_is_left_out_has_its_own_reason():
    rows = pd.concat([LAST_VALUE, LAST_VALUE[:5].assign(location="Atlantis")])
    result = scored(DATA, rows, start=str(DATA.index[-100].date()))
    reasons = result.model_left_out.set_index("reason")["forecasts"].to_dict()
    assert reasons == {"outside the chosen dates": 48, "for a place that the data lack": 5}


def outlook_rows(data, twin):
    """A model that misses `data` by as much as the outlook misses `twin`, a series of the same kind."""
    series = Series(twin.to_numpy(), 365.25 / 7)
    tasks = Tasks(np.arange(1, 5), np.arange(len(data)), np.arange(data.shape[1]))
    values = Forecaster(series, 4).quantiles(tasks).values[0]

    def at(level):
        def predicted(lead):
            return pd.DataFrame(values[lead - 1, ..., level], data.index, data.columns).shift(lead) * data / twin.values

        return hub_rows(predicted).assign(output_type_id=HUB_QUANTILES[level])

    return pd.concat([at(level) for level in (1, 6, 11, 16, 21)])


def claims(make, runs, rounds=104):
    """The share of runs with each claim overall, and with it at any lead or in any place."""
    found = []
    for seed in range(runs):
        data, rows = make(drifting(0.9, 260, 3, seed).set_axis(list(CODES), axis=1), seed)
        result = scored(data, rows[rows["reference_date"] > rows["reference_date"].max() - pd.Timedelta(weeks=rounds)])
        run = {}
        for scope, table in {"": result.models[:1], "lead ": result.model_leads, "place ": result.model_places}.items():
            run |= {scope + verdict: (table["verdict"] == verdict).any() for verdict in ("better", "worse")}
            run[scope + "narrow"] = table["too_narrow"].any()
        found.append(run)
    return pd.DataFrame(found).mean()


@pytest.mark.slow
@pytest.mark.parametrize("rounds", [32, 104])
def test_a_model_as_good_as_the_outlook_is_rarely_called_different(monkeypatch, rounds):
    monkeypatch.setattr(comparing, "EDGE", 0)  # as where versions are kept
    shares = claims(lambda data, seed: (data, outlook_rows(data, drifting(0.9, 260, 3, 1_000 + seed))), 100, rounds)
    assert shares.filter(regex="better|worse").max() <= 0.08


@pytest.mark.slow
@pytest.mark.parametrize("rounds", [32, 104])
def test_right_ranges_are_rarely_called_too_narrow(rounds):
    shares = claims(lambda data, _: (data, with_ranges(hub_rows(data.shift), 1, [0.025, 0.5, 0.975])), 100, rounds)
    assert shares.filter(like="narrow").max() <= 0.08


@pytest.mark.slow
@pytest.mark.parametrize("calm", [1, 0.2])
def test_the_last_value_of_incomplete_reports_is_not_called_worse_for_them(calm):
    def make(data, _):
        data = (1_000 * data**calm).round()
        return data, hub_rows((0.8 * data).shift)

    assert claims(make, 50).filter(like="worse").max() <= 0.04


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "rows"),
    [
        ("better", lambda data: with_ranges(hub_rows(lambda lead: data**0.3 * data.shift(lead) ** 0.7), 0.7, LEVELS)),
        ("worse", lambda data: with_ranges(hub_rows(lambda lead: data.shift(lead) ** 1.7 / data**0.7), 1.7, LEVELS)),
        ("narrow", lambda data: with_ranges(hub_rows(data.shift), 0.6, LEVELS)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_real_differences_are_found(claim, rows):
    """Errors 30% smaller or 70% larger than the last value's, and ranges 40% too narrow."""
    assert claims(lambda data, _: (data, rows(data)), 30).filter(like=claim).min() >= 0.9
    assert claims(lambda data, _: (data, rows(data)), 30, rounds=32)[claim] >= 0.8


def test_with_versions_a_small_loss_is_not_excused():
    rows = with_ranges(hub_rows(lambda lead: DATA.shift(lead) ** 1.15 / DATA**0.15), 1.15, LEVELS)
    assert [scored(data, rows).model.verdict for data in (DATA, with_versions(DATA, 1))] == ["unclear", "worse"]


def test_several_targets_must_be_told_apart():
    both = pd.concat([LAST_VALUE, LAST_VALUE.assign(target="visits", value=0.1)])
    with pytest.raises(eh.InputError, match="more than one target: “cases”, “visits”"):
        eh.horizon(DATA, forecasts=both)
    assert eh.horizon(DATA, forecasts=both, forecasts_where={"target": "cases"}).model.relative_error < 1.2
    wrong = eh.horizon(DATA, forecasts=both, forecasts_where={"target": "visits"})
    assert "Check that it forecasts this quantity" in " ".join(wrong.findings)


@pytest.mark.parametrize(
    ("forecasts", "cause"),
    [
        ("no-such-folder", "no file or folder"),
        (7, "path of a file"),
        (LAST_VALUE.drop(columns="output_type"), "no column “output_type”"),
        (LAST_VALUE.assign(output_type_id=0.25), "no medians"),
        (LAST_VALUE.assign(value="many"), "must be numbers, not “many”"),
        (LAST_VALUE.assign(reference_date="last week"), "must be dates"),
        (LAST_VALUE.assign(location=LAST_VALUE["location"] + "001"), "none of those places"),
        (LAST_VALUE.assign(target_end_date=LAST_VALUE["target_end_date"] + pd.Timedelta(weeks=500)), "can be scored"),
        (pd.concat([LAST_VALUE, LAST_VALUE.assign(value=1)]), "given twice with different values"),
        (pd.concat([LAST_VALUE.assign(age="young"), LAST_VALUE.assign(age="old")]), "more than one age"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_forecasts_get_the_cause(forecasts, cause):
    with pytest.raises(eh.InputError, match=cause):
        eh.horizon(DATA, forecasts=forecasts)


def test_an_address_cannot_name_a_file():
    with pytest.raises(eh.InputError, match="no setting “forecasts”"):
        ENTRIES["horizon"].ask({"forecasts": ["mine.csv"]})


def test_the_flusight_ensemble_matches_the_prototype(mirror):
    states = eh.load("cdc-flu").drop(columns=["Puerto Rico", "United States"])
    leads = eh.horizon(states, forecasts=mirror / "flusight-ensemble-medians.parquet").model_leads
    assert leads["model_error"].tolist() == pytest.approx([0.30, 0.41, 0.51, 0.62], rel=0.1)
    assert (leads["simple_error"] < leads["model_error"]).all()  # on revised data, which favours the outlook
    assert leads["last_value_error"].tolist() == pytest.approx([0.33, 0.52, 0.72, 0.91], rel=0.1)


@pytest.mark.parametrize(
    ("hub", "forecasts", "baseline", "ensemble"),
    [
        ("FluSight", 10_712, "91.08 0.4448 82%", "62.67 0.2961 89%"),
        ("CovidHub", 6_032, "20.23 0.3795 96%", "14.90 0.2342 94%"),
    ],
)
def test_the_hubs_scores_are_matched_to_their_last_digit(mirror, hub, forecasts, baseline, ensemble):
    """Over the rounds that have a first version with half a year of history."""
    data = library.load("cdc-flu" if hub == "FluSight" else "cdc-covid")
    if hub == "FluSight":
        versions = pd.read_parquet(mirror / "flusight-admissions-versions.parquet").assign(target="flu").to_parquet()
        source = replace(SOURCES["cdc-flu"], parse=lambda content: parsing.hub_versions("flu", content))
        data = replace(data, archive=source.read(versions).archive)
    tables = [data.archive.read(day).table for day in data.archive.dates]
    rounds = {(table.index[-1] + pd.Timedelta(days=13)).date() for table in tables if len(table) >= 26}
    rows = pd.read_parquet(mirror / "hub-quantiles.parquet")
    models = scored(data, rows[rows["reference_date"].isin(rounds)]).models.set_index("model_id")
    for name, expected in {"baseline": baseline, "ensemble": ensemble}.items():
        row = models.loc[f"{hub}-{name}"]
        assert (row["forecasts"], f"{row.wis:.2f} {row.log_wis:.4f} {row.coverage_95:.0%}") == (forecasts, expected)
