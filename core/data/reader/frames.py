"""Between a Dataset and the arrays and pandas objects of the Python API."""

import re
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_numeric_dtype

from ...arrays import Floats
from ...errors import InputError
from ..calendar import on_calendar
from ..dataset import Dataset, measure_of
from ..periods import STEP
from . import Choices, Reading, UnclearError, dates, read_file

_DESCRIPTION = (
    *("name", "measure", "title", "unit", "place_units", "source", "vaccine_year", "r0", "private"),
    *("provisional_from", "version", "since_revised"),
)
UNNAMED = "series"
_DATES = ("datetime64", "datetime", "date", "period")
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty")
_TIME_IN_NUMBERS = r"^(mmwr|epi|iso)?[ _]?(date|year|quarter|month|week|year[ _]?week)$"
_SPELLED_LIKE_A_DATE = r"\d{4}|\d[-/.]\d"


def to_frame(dataset: Dataset) -> pd.DataFrame:
    """The table, carrying its description in `attrs` so that slices of it keep their unit and source."""
    frame = dataset.table.copy()
    frame.attrs = {key: getattr(dataset, key) for key in _DESCRIPTION}
    frame.attrs["whole_numbers"] = measure_of(dataset.values) == "counts"
    return frame


def to_floats(data: Any) -> np.ndarray[Any, np.dtype[np.float64]]:
    try:
        if isinstance(data, np.ma.MaskedArray):
            return np.asarray(np.ma.filled(data.astype(np.float64), np.nan))
        values = np.asarray(data)
        if values.dtype.kind in "mM":  # NumPy would count their nanoseconds
            raise TypeError
        if values.dtype == object and isinstance(data, pd.Series | pd.DataFrame):
            return np.asarray(data.astype("Float64").to_numpy(np.float64, na_value=np.nan))
        return np.asarray(values, np.float64)
    except (TypeError, ValueError):
        raise InputError("The data must be numbers, with NaN or None for a missing value.") from None


def to_dataset(data: Any) -> Dataset:
    """A list, array, Series or DataFrame as a Dataset. Other libraries' frames must have `to_pandas`."""
    if hasattr(data, "to_pandas"):
        data = data.to_pandas()
    attrs = getattr(data, "attrs", {})
    if isinstance(data, pd.DataFrame):
        data = _with_dates_as_index(data)
    if isinstance(data, pd.Series | pd.DataFrame) and _needs_the_reader(data):
        return _read(data)
    values = to_floats(data)
    if values.ndim not in (1, 2) or values.size == 0:
        raise InputError("The data are empty or not a table. Give one series, or one column a place.")
    values = values.reshape(len(values), -1)
    index = data.index if isinstance(data, pd.Series | pd.DataFrame) else None
    table = pd.DataFrame(values, index, pd.Index(_places(data, values.shape[1]), dtype=object), copy=False)
    dates = _as_dates(table.index)
    period = STEP
    if dates is not None:
        table, period = on_calendar(table.set_axis(dates))
    return Dataset(table=table, period=period, **_description(attrs, values))


def as_file(data: Any) -> bytes:
    """A frame as a Parquet file, for the reader. An index that says anything becomes columns."""
    frame = pd.DataFrame(data.to_pandas() if hasattr(data, "to_pandas") else data)
    frame = frame.set_axis(_places(frame, frame.shape[1]), axis=1)
    only_counts_rows = frame.index.dtype.kind in "iu" and frame.index.name is None
    frame = frame.reset_index(drop=only_counts_rows, allow_duplicates=True)
    if not frame.columns.is_unique:
        raise InputError("Two columns have the same name. Rename one of them.")
    plain = {}
    for name, column in frame.items():
        if isinstance(column.dtype, pd.PeriodDtype):
            column = column.dt.to_timestamp()
        plain[str(name)] = column if column.dtype.kind in "iufM" else column.astype("str")
    return pd.DataFrame(plain).to_parquet(index=False)


def _places(data: Any, count: int) -> list[str]:
    if isinstance(data, pd.DataFrame):
        levels = [name if isinstance(name, tuple) else (name,) for name in data.columns]
        return [", ".join(str(level) for level in name if level != "") for name in levels]
    if count > 1:
        return [str(number) for number in range(count)]
    name = getattr(data, "name", None)
    return [UNNAMED if name is None else str(name)]


def _description(attrs: dict[str, Any], values: Floats) -> dict[str, Any]:
    """pandas keeps `attrs` through arithmetic, but counts that were divided are counts no more."""
    described = {key: value for key, value in attrs.items() if key in _DESCRIPTION}
    apparent = measure_of(values)
    were_whole = attrs.get("whole_numbers", described.get("measure") == "counts")
    if "measure" in described and were_whole and apparent == "rates":
        described |= {"measure": "rates", "unit": "", "place_units": {}}
    return {"measure": apparent} | described


def _other_than_numbers(frame: pd.DataFrame) -> list[int]:
    dtypes = frame.dtypes.tolist()
    others = {dtype for dtype in set(dtypes) if not is_numeric_dtype(dtype)}
    return [number for number, dtype in enumerate(dtypes) if dtype in others]


def _with_dates_as_index(frame: pd.DataFrame) -> pd.DataFrame:
    """If one column holds dates and all others numbers, as after `reset_index`."""
    others = _other_than_numbers(frame)
    if len(others) != 1 or frame.shape[1] == 1 or isinstance(frame.index, pd.MultiIndex):
        return frame
    try:
        dates = _as_dates(pd.Index(frame.iloc[:, others[0]]))
    except InputError:  # the reader can say more
        return frame
    if dates is None or not dates.is_unique:
        return frame
    numbers: pd.DataFrame = frame.iloc[:, np.arange(frame.shape[1]) != others[0]]
    return numbers.set_axis(dates) if _as_dates(frame.index) is None else numbers


def _needs_the_reader(data: "pd.Series[Any] | pd.DataFrame") -> bool:
    """Whether anything but a column for each place and a row for each period is in it."""
    if isinstance(data.index, pd.MultiIndex):
        return True
    if isinstance(data, pd.Series):
        return False
    has_time_columns = any(re.search(_TIME_IN_NUMBERS, str(name), re.I) for name in data.columns[:60])
    others = _other_than_numbers(data)
    return has_time_columns or any(infer_dtype(data.iloc[:, number]) not in _NUMBERS for number in others)


def _read(data: Any) -> Dataset:
    try:
        dataset, notes = read_file(as_file(data), Choices())
    except UnclearError as question:
        if not question.choice and not question.answers:
            raise
        raise InputError(f"{question} These are keywords of eh.read(frame, …): analyse what it returns.") from None
    if notes:
        warnings.warn(" ".join(notes), stacklevel=2)
    return replace(dataset, private=False)


def _as_dates(index: pd.Index) -> pd.DatetimeIndex | None:
    if isinstance(index, pd.CategoricalIndex):
        index = pd.Index(index.to_list())
    if isinstance(index, pd.PeriodIndex):
        return index.to_timestamp()
    if index.dtype.kind == "M" or index.inferred_type in _DATES:
        return pd.DatetimeIndex(index)
    if index.dtype.kind not in "OU":
        return None
    texts = index.astype("str").fillna("")
    if not texts.str.contains(_SPELLED_LIKE_A_DATE).any():
        return None
    advice = "Turn them into dates with pandas.to_datetime, or pass the values alone."
    which, spellings = pd.factorize(texts)
    try:
        parsed = dates.parse(spellings.tolist(), str(index.name or "").lower(), Reading(Choices())).dates
    except UnclearError as question:
        raise InputError(f"{question.problem} {advice}") from None
    if parsed.hasnans:
        raise InputError(f"The rows are labelled with text, and “{spellings[parsed.isna()][0]}” is no date. {advice}")
    return parsed[which]
