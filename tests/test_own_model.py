import numpy as np
import pandas as pd
import pytest
from samples import drifting

import epihorizon as eh
from epihorizon.components.catalog import ENTRIES
from epihorizon.core.forecast.horizon import Track
from epihorizon.core.forecast.model import Forecaster
from epihorizon.core.forecast.series import Series

CODES = {"Alabama": "01", "Ohio": "39", "Utah": "49"}
DATA = drifting(0.9, 260, 3).set_axis(list(CODES), axis=1)


def hub_rows(predicted, codes=CODES, leads=(1, 2, 3, 4)):
    """`predicted(lead)` has the forecast of each week. Dates are Saturdays, and horizon 0 is a lead of one week."""
    parts = []
    for lead in leads:
        rows = predicted(lead)[-104:].rename(columns=codes).melt(var_name="location", ignore_index=False)
        ending = rows.index + pd.Timedelta(days=6)
        made_on = ending - pd.Timedelta(weeks=lead - 1)
        parts.append(rows.assign(reference_date=made_on, horizon=lead - 1, target_end_date=ending))
    return pd.concat(parts, ignore_index=True).assign(target="cases", output_type="quantile", output_type_id=0.5)


LAST_VALUE = hub_rows(DATA.shift)


def test_a_model_that_repeats_the_last_value_misses_as_that_does():
    leads = eh.horizon(DATA, forecasts=LAST_VALUE).model_leads
    assert leads["lead"].tolist() == [1, 2, 3, 4] and (leads["forecasts"] == 3 * 104).all()
    np.testing.assert_allclose(leads[["model", "model_error"]], leads[["last_value", "last_value_error"]], 1e-5)


def as_folder(path):
    for day, rows in LAST_VALUE.groupby("reference_date"):
        tails = [rows.assign(output_type_id=level, value=rows["value"] * 2 * level) for level in (0.1, 0.9)]
        pd.concat([rows, *tails]).to_csv(path / f"{day.date()}-team-model.csv", index=False)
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
    assert "clearly worse in Ohio." in " ".join(result.findings)
    assert ENTRIES["horizon"].figure(result).plot["data"][0]["name"] == "&lt;b&gt;Mine&lt;/b&gt;"


def test_the_place_asked_for_gets_its_own_verdict():
    rows = hub_rows(lambda lead: DATA * [1.05, 5, 1.05])
    for place, verdict in [("Ohio", "clearly worse"), ("Utah", "clearly better")]:
        findings = eh.horizon(DATA, forecasts=rows, location=place).findings
        assert any(f"in {place} alone" in sentence and verdict in sentence for sentence in findings)


def test_each_verdict_has_its_own_dots_and_no_place_is_listed_twice():
    result = eh.horizon(DATA, forecasts=hub_rows(lambda lead: DATA * [1.05, 5, 5]))
    traces = ENTRIES["horizon"].figure(result, "model-places").plot["data"][1:]
    places = {trace["name"]: sorted(trace["hovertext"]) for trace in traces}
    assert places["Model clearly better"] == ["Alabama"] and places["Model clearly worse"] == ["Ohio", "Utah"]
    assert "clearly worse in each of them." in " ".join(result.findings)


def test_forecasts_of_weeks_are_not_scored_against_longer_periods():
    with pytest.raises(eh.InputError, match="shorter periods than the data, which are read as two-weekly"):
        eh.horizon(DATA, forecasts=LAST_VALUE, period="2-week")


def test_a_model_as_good_as_the_outlook_is_rarely_called_different():
    """The model misses by as much as the outlook does on another series of the same kind."""
    verdicts = []
    for seed in range(100):
        data = drifting(0.9, 416, 1, seed).set_axis(["Ohio"], axis=1)
        twin = drifting(0.9, 416, 1, 1_000 + seed).to_numpy()
        errors = Track.of(Forecaster(Series(twin, 365.25 / 7), 4), np.array([0]), 4).errors[0, ..., 0]
        rows = hub_rows(lambda lead: (data + 1) * np.exp(errors[lead - 1])[:, None] - 1)  # noqa: B023
        verdicts.append(eh.horizon(data, forecasts=rows, shuffles=19).model.verdict)
    assert verdicts.count("unclear") >= 90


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
        (pd.concat([LAST_VALUE, LAST_VALUE.assign(value=1)]), "different medians"),
        (pd.concat([LAST_VALUE.assign(age="young"), LAST_VALUE.assign(age="old")]), "more than one age"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_forecasts_get_the_cause(forecasts, cause):
    with pytest.raises(eh.InputError, match=cause):
        eh.horizon(DATA, forecasts=forecasts)


def test_a_whole_hub_needs_a_model_named(tmp_path):
    LAST_VALUE.to_csv(tmp_path / "2024-01-06-a-first.csv", index=False)
    (tmp_path / "2024-01-06-b-second.parquet").write_text("not Parquet")
    with pytest.raises(eh.InputError, match="several models: “a-first”, “b-second”"):
        eh.horizon(DATA, forecasts=tmp_path)
    assert eh.horizon(DATA, forecasts=tmp_path, forecasts_where={"model_id": "a-first"}).model.model == "a-first"
    with pytest.raises(eh.InputError, match="cannot be read"):
        eh.horizon(DATA, forecasts=tmp_path, forecasts_where={"model_id": "b-second"})


def test_an_address_cannot_name_a_file():
    with pytest.raises(eh.InputError, match="no setting “forecasts”"):
        ENTRIES["horizon"].ask({"forecasts": ["mine.csv"]})


def test_the_flusight_ensemble_matches_the_prototype(mirror):
    states = eh.load("cdc-flu").drop(columns=["Puerto Rico", "United States"])
    leads = eh.horizon(states, forecasts=mirror / "flusight-ensemble-medians.parquet").model_leads
    assert leads["model_error"].tolist() == pytest.approx([0.30, 0.41, 0.51, 0.62], rel=0.1)
    assert (leads["simple_error"] < leads["model_error"]).all()  # on revised data, which favours the outlook
    assert leads["last_value_error"].tolist() == pytest.approx([0.33, 0.52, 0.72, 0.91], rel=0.1)
