"""Frames and arrays from Python go through the same door as files."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from samples import seasonal_counts

import epihorizon as eh
from epihorizon.core.data.reader import frames

COUNTS = seasonal_counts(200, ["Ohio", "Texas"]).drop(pd.Timestamp("1990-03-04")).rename_axis("period")
SHUFFLED = COUNTS.sample(frac=1, random_state=0)
LONG = COUNTS.melt(var_name="state", value_name="cases", ignore_index=False)
SAME_DATA = {
    "a date column": COUNTS.reset_index(),
    "a column of date objects": SHUFFLED.assign(day=SHUFFLED.index.date).reset_index(drop=True),
    "a column of date strings": SHUFFLED.assign(day=SHUFFLED.index.astype(str)).reset_index(drop=True),
    "dates in the index and in a column": COUNTS.assign(day=COUNTS.index),
    "another library's frame": pa.Table.from_pandas(COUNTS.reset_index()),
    "an index of date strings": SHUFFLED.set_axis(SHUFFLED.index.strftime("%d %b %Y")),
    "an index of categories": SHUFFLED.set_axis(pd.CategoricalIndex(SHUFFLED.index.astype(str))),
    "nullable numbers": COUNTS.astype("Int64"),
    "a long frame": LONG.reset_index(),
    "a MultiIndex": LONG.set_index("state", append=True),
    "a Series with a MultiIndex": COUNTS.stack(),
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("shape", SAME_DATA)
def test_the_dates_are_the_time_however_they_are_given(shape):
    pd.testing.assert_frame_equal(eh.rolling(SAME_DATA[shape]), eh.rolling(COUNTS))
    assert sorted(eh.compare(SAME_DATA[shape]).places["location"]) == ["Ohio", "Texas"]


def test_columns_of_years_and_weeks_are_no_places():
    frame = pd.DataFrame({"year": 2020, "week": np.arange(1, 53), "flu": COUNTS["Ohio"].to_numpy()[:52]})
    with pytest.warns(UserWarning, match="MMWR weeks"):
        assert frames.to_dataset(frame).places == ["flu"]


def test_columns_with_several_levels_are_joined():
    assert frames.to_dataset(pd.concat({"flu": COUNTS}, axis=1)).places == ["flu, Ohio", "flu, Texas"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pd.Series([1, 2, 3], ["01/02/2024", "01/03/2024", "01/04/2024"]), "day-first or month-first.*to_datetime"),
        (pd.Series([1, 2, 3], ["2024-01-07", "2024-01-14", "Total"]), "“Total” is no date"),
        (pd.Series(COUNTS.index), "must be numbers"),
        (COUNTS.index.to_numpy(), "must be numbers"),
        (pd.Series([1, 2], pd.MultiIndex.from_tuples([("a", "x"), ("b", "y")])), "No dates"),
    ],
)
def test_what_cannot_be_put_in_order_is_refused(data, cause):
    with pytest.raises(eh.InputError, match=cause):
        eh.rolling(data)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_question_about_a_frame_is_answered_through_read():
    frame = LONG.rename(columns={"cases": "flu"}).assign(rsv=LONG["cases"] + 1)
    with pytest.raises(eh.InputError, match=r"value='flu'.*eh\.read"):
        eh.compare(frame)
    assert eh.read(frame, value="flu").sum().equals(COUNTS.sum())


def test_divided_counts_are_rates():
    counts = frames.to_frame(frames.to_dataset(COUNTS))
    counts.attrs["unit"] = "Admissions"
    assert (frames.to_dataset(counts[:50]).measure, frames.to_dataset(counts[:50]).unit) == ("counts", "Admissions")
    assert (frames.to_dataset(counts / 1e5).measure, frames.to_dataset(counts / 1e5).unit) == ("rates", "")
    with pytest.raises(eh.InputError, match="cannot be added"):
        eh.rolling(counts / 1e5, combine=True)


def test_estimates_that_were_declared_counts_stay_counts():
    assert frames.to_dataset(eh.read(COUNTS + 0.5, measure="counts")[["Ohio"]]).measure == "counts"


def test_every_column_of_an_array_is_analysed():
    windows = eh.rolling(seasonal_counts(200, list("abc")).to_numpy())
    assert windows["location"].value_counts().to_dict() == {"0": 149, "1": 149, "2": 149}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("heading", ["week_ending", "date"])
def test_dates_under_a_heading_are_read_as_in_a_file(heading):
    saturdays = COUNTS.set_axis(COUNTS.index + pd.Timedelta(days=6)).rename_axis(heading)
    for data in (saturdays, saturdays.reset_index(), saturdays["Ohio"]):
        assert frames.to_dataset(data).table["Ohio"].dropna().to_dict() == COUNTS["Ohio"].to_dict()


@pytest.mark.parametrize("shape", ["frame", "series", "handed out", "a small place handed out"])
def test_running_totals_in_a_frame_become_increases(shape):
    counts = seasonal_counts(200, ["Ohio", "Texas"]) * [1, 1_000]
    handed_out = frames.to_frame(frames.to_dataset(counts))
    data = {"frame": counts, "series": counts["Ohio"], "handed out": handed_out}.get(shape, handed_out["Ohio"])
    with pytest.warns(UserWarning, match="running totals"):
        assert frames.to_dataset(data.cumsum()).table["Ohio"].tolist() == counts["Ohio"][1:].tolist()


def test_a_rise_that_may_be_running_totals_is_asked_about():
    with pytest.raises(eh.InputError, match="cumulative=True"):
        eh.rolling(COUNTS[:20].cumsum(), window=15)
    with pytest.raises(eh.InputError, match="running totals"):
        eh.rolling(COUNTS["Ohio"].cumsum().reset_index(drop=True))


@pytest.mark.filterwarnings("error::UserWarning")
def test_what_is_no_running_total_or_is_settled_stays_as_it_is():
    totals = seasonal_counts(200).cumsum()
    walk = totals * 0 + np.random.default_rng(0).normal(0.3, 1, totals.shape).cumsum(axis=0)
    settled = eh.read(totals, cumulative=False)
    for data in (totals.to_numpy(), walk, walk.reset_index(drop=True), settled, settled[50:], settled["North"]):
        assert np.array_equal(frames.to_dataset(data).table.squeeze(), np.squeeze(np.asarray(data)))
    assert np.array_equal(frames.to_dataset(settled.reset_index()).table, totals)
    assert eh.permutation_entropy(totals["North"]) == 0
