"""From each publisher's file to a table of periods by places."""

import csv
import io
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow
from pyarrow import compute, parquet

from ...arrays import Floats, Ints
from .. import reader
from ..calendar import calendar, on_calendar, period_starts, week_starts
from ..dataset import Archive, Dataset, measure_of
from ..periods import WEEK
from ..states import FIPS_NAMES
from .failures import CUT_SHORT, DownloadError

_Versions = Callable[[int], Dataset]  # by their number


def _read(place_name: Callable[[str], str], content: bytes, **choices: Any) -> Dataset:
    dataset = reader.read(content, reader.Choices(absent="missing", **choices)).dataset()
    return replace(dataset, table=dataset.table.rename(columns=place_name))


tycho_cases = partial(_read, lambda name: name.title().replace(" Of ", " of "), weeks="mmwr", cumulative=False)
dengue_cases = partial(_read, lambda name: "San Juan", time="week_start_date", value="total_cases")


def incidence(disease: str, content: bytes) -> Dataset:
    columns = {"Year": "int32", "Week": "int32", "State": "category", disease: "float64"}
    rows = pd.read_csv(io.BytesIO(content), compression="gzip", usecols=list(columns), dtype=columns).dropna()
    weeks, position = np.unique(rows["Year"] * 100 + rows["Week"], return_inverse=True)
    values = np.full((len(weeks), len(rows["State"].cat.categories)), np.nan)
    values[position, rows["State"].cat.codes] = rows[disease]
    table = pd.DataFrame(values, week_starts(weeks // 100, weeks % 100, "mmwr"), rows["State"].cat.categories)
    table, period = on_calendar(table)
    return Dataset(table=table, period=period, measure="rates")


def hub_latest(content: bytes) -> Dataset:
    """A forecast hub's CSV file, which holds one target as it now stands."""
    rows = _csv_rows(content, {"date": "str", "location": "str", "value": "float64"})
    return _hub(np.zeros(len(rows), np.int64), rows["date"], rows["location"], rows["value"])(0)


def hub_versions(target: str, content: bytes) -> Dataset:
    """A hub's Parquet file, which holds each week's version of several targets, whole."""
    # Read at once, or with plain strings, the file takes several times the memory.
    file = parquet.ParquetFile(io.BytesIO(content), read_dictionary=["target", "location"])
    batches = [
        batch.filter(compute.field("target") == target).drop_columns("target")
        for batch in file.iter_batches(use_threads=False)
    ]
    rows = pyarrow.Table.from_batches(batches).to_pandas(date_as_object=False, use_threads=False)
    which, days = pd.factorize(rows["as_of"], sort=True, use_na_sentinel=False)
    dates = pd.DatetimeIndex(days).dropna()
    version = _hub(which, rows["target_end_date"], rows["location"], rows["observation"])
    return Archive(dates, lambda day: version(int(dates.searchsorted(day)))).as_of(dates[-1])


def erviss(indicator: str, content: bytes) -> Dataset:
    """ECDC's consultation rates, for all ages together."""
    texts = dict.fromkeys(["countryname", "yearweek", "indicator", "age"], "str")
    rows = _csv_rows(content, texts | {"value": "float64"})
    rows = rows[(rows["indicator"] == indicator) & (rows["age"] == "total")]
    years, weeks = rows["yearweek"].str.split("-W", expand=True).to_numpy(np.int64).T
    mondays = week_starts(years, weeks, "iso")
    dataset = _weekly(np.zeros(len(rows), np.int64), mondays, rows["countryname"], rows["value"].to_numpy())(0)
    return replace(dataset, measure="rates")


def _csv_rows(content: bytes, columns: dict[str, str]) -> pd.DataFrame:
    lines = content.decode().strip().splitlines()
    header, last = csv.reader([lines[0], lines[-1]])
    if len(last) < len(header):
        raise DownloadError(CUT_SHORT)
    return pd.read_csv(io.BytesIO(content), usecols=list(columns), dtype=columns)


def _hub(versions: Ints, days: "pd.Series[Any]", codes: "pd.Series[Any]", values: "pd.Series[Any]") -> _Versions:
    which, distinct = pd.factorize(days, use_na_sentinel=False)
    starts = period_starts(pd.DatetimeIndex(distinct), WEEK)[which]
    places = codes.astype("category").map(lambda code: FIPS_NAMES.get(code, code), na_action="ignore")
    return _weekly(versions, starts, places, values.to_numpy(np.float64))


def _weekly(versions: Ints, starts: pd.DatetimeIndex, places: "pd.Series[Any]", values: Floats) -> _Versions:
    """All four have an item a row. Rows that agree count once, and rows that disagree leave a gap."""
    rows, weeks = pd.factorize(starts, sort=True)
    columns, names = pd.factorize(places)
    shape = versions.max() + 1, len(weeks), len(names)
    placed = (rows >= 0) & (columns >= 0)
    cells = np.ravel_multi_index((versions[placed], rows[placed], columns[placed]), shape)
    lowest, highest = np.full(shape, np.nan), np.full(shape, np.nan)
    np.fmin.at(lowest.ravel(), cells, values[placed])
    np.fmax.at(highest.ravel(), cells, values[placed])
    disputed = lowest < highest
    lowest[disputed] = np.nan
    counts = disputed.sum(axis=(1, 2))
    labels = pd.Index(list(names))

    def version(number: int) -> Dataset:
        reported = ~np.isnan(lowest[number])
        in_time, in_space = reported.any(axis=1), reported.any(axis=0)
        table = pd.DataFrame(lowest[number][in_time][:, in_space], weeks[in_time], labels[in_space])
        if not table.empty:
            table = table.reindex(calendar(table.index[0], table.index[-1], WEEK), columns=table.columns.sort_values())
        return Dataset(table=table, period=WEEK, measure=measure_of(lowest[number]), disputed=int(counts[number]))

    return version
