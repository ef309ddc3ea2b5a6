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
from . import Choices, Reading, UnclearError, dates, read_file, running_totals, words

_DESCRIPTION = (
    *("name", "measure", "title", "unit", "place_units", "source", "vaccine_year", "r0", "private"),
    *("provisional_from", "version", "since_revised"),
)
UNNAMED = "series"
_DATES = ("datetime64", "datetime", "date", "period")
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty")
_TIME_IN_NUMBERS = rf"^(mmwr|epi|iso)?[ _]?(date|{words.YEAR}|quarter|month|week|year[ _]?week)$"
_SPELLED_LIKE_A_DATE = r"\d{4}|\d[-/.]\d"
_OUR_DATES = "period"  # the name of the index in every frame that is handed out
_PLACES_JUDGED = 50


class _Peaks(dict[str, float]):
    """Each place's highest value. pandas would copy a plain dict at every step."""

    def __deepcopy__(self, memo: Any) -> "_Peaks":
        return self


def to_frame(dataset: Dataset) -> pd.DataFrame:
    """The table, carrying its description in `attrs` so that slices of it keep their unit and source."""
    frame = dataset.table.copy()
    frame.attrs = {key: getattr(dataset, key) for key in _DESCRIPTION}
    frame.attrs["whole_numbers"] = measure_of(dataset.values) == "counts"
    frame.attrs["peaks"] = _Peaks(zip(dataset.places, np.fmax.reduce(dataset.values, axis=1).tolist(), strict=True))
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
    """A list, array, Series or DataFrame as a Dataset. Other libraries' frames must have `to_pandas`.

    A frame is read as its file would be, unless it is plainly one column for each place and one row for each period.
    """
    if hasattr(data, "to_pandas"):
        data = data.to_pandas()
    if not isinstance(data, pd.Series | pd.DataFrame):
        return as_given(data)
    if isinstance(data, pd.DataFrame) and "peaks" in data.attrs and _OUR_DATES in data and data.index.name is None:
        data = data.set_index(_OUR_DATES)
    if _needs_the_reader(data):
        return _read(data)
    dataset = as_given(data)
    if not _may_be_running_totals(dataset, data.attrs):
        return dataset
    if dataset.period.dated:
        return _as_increases(data, dataset)
    raise InputError(
        "The values rise nearly all the time, as running totals do. Analyse their increases, with .diff(), or if "
        "each value stands alone, pass them as an array."
    )


def _as_increases(data: Any, given: Dataset) -> Dataset:
    """The reader decides, or asks. It would take a lone column's name for the unit, where here it is the place."""
    read = _read(data)
    return replace(read, table=read.table.set_axis(given.places, axis=1), unit="") if len(given.places) == 1 else read


def as_given(data: Any) -> Dataset:
    """The values as they are, on a calendar if their index has dates."""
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
    return Dataset(table=table, period=period, **_description(getattr(data, "attrs", {}), values))


def _may_be_running_totals(dataset: Dataset, attrs: dict[Any, Any]) -> bool:
    """What was handed out is settled, and so is any slice of it. But `attrs` also outlive a `cumsum`."""
    judged = dataset.table.iloc[:, :: 1 + len(dataset.places) // _PLACES_JUDGED]
    return running_totals.hardly_falls(judged) and not _is_as_handed_out(judged, attrs)


def _is_as_handed_out(table: pd.DataFrame, attrs: dict[Any, Any]) -> bool:
    peaks = attrs.get("peaks", {})
    highest = max(peaks.values(), default=-np.inf)
    return not any(peak > peaks.get(place, highest) for place, peak in table.max(numeric_only=True).items())


def as_file(data: Any) -> bytes:
    """A frame as a Parquet file, for the reader. An index that says anything becomes columns."""
    data = data.to_pandas() if hasattr(data, "to_pandas") else data
    frame = pd.DataFrame(data)
    frame = frame.set_axis(_places(data if isinstance(data, pd.Series) else frame, frame.shape[1]), axis=1)
    only_counts_rows = frame.index.dtype.kind in "iu" and frame.index.name is None
    frame = frame.reset_index(drop=only_counts_rows, allow_duplicates=True)
    if not frame.columns.is_unique:
        raise InputError("Two columns have the same name. Rename one of them.")
    frame = frame.rename(columns=str)
    for name, dtype in frame.dtypes.items():
        if isinstance(dtype, pd.PeriodDtype):
            frame[name] = frame[name].dt.to_timestamp()
        elif dtype.kind not in "iufM":
            frame[name] = frame[name].astype("str")
    frame.attrs = {}
    return frame.to_parquet(index=False, compression=None, write_statistics=False)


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


def _needs_the_reader(data: "pd.Series[Any] | pd.DataFrame") -> bool:
    """Whether it has anything but numbers, or dates under a heading, which may say that they end their weeks."""
    index = data.index
    if isinstance(index, pd.MultiIndex):
        return True
    is_headed = index.name not in (None, _OUR_DATES) and "peaks" not in data.attrs
    if is_headed and not isinstance(index, pd.PeriodIndex) and _has_dates(index):
        return True
    if isinstance(data, pd.Series):
        return False
    has_time_columns = any(re.search(_TIME_IN_NUMBERS, str(name), re.I) for name in data.columns[:60])
    others = {dtype for dtype in set(data.dtypes) if not is_numeric_dtype(dtype)}
    unusual = (data.iloc[:, number] for number, dtype in enumerate(data.dtypes) if dtype in others)
    return has_time_columns or any(infer_dtype(column) not in _NUMBERS for column in unusual)


def _read(data: "pd.Series[Any] | pd.DataFrame") -> Dataset:
    choices = Choices()
    if "peaks" in data.attrs:  # it has been read before, and its gaps are known to be gaps
        is_settled = _is_as_handed_out(pd.DataFrame(data), data.attrs)
        choices = Choices(absent="missing", cumulative=False if is_settled else None)
    try:
        dataset, notes = read_file(as_file(data), choices)
    except UnclearError as question:
        if not question.choice and not question.answers:
            raise
        raise InputError(f"{question} These are keywords of eh.read(frame, …): analyse what it returns.") from None
    if notes:
        warnings.warn(" ".join(notes), stacklevel=2)
    return replace(dataset, private=bool(data.attrs.get("private")))


def _has_dates(index: pd.Index) -> bool:
    if index.dtype.kind == "M" or index.inferred_type in _DATES:
        return True
    return index.dtype.kind in "OU" and bool(index.astype("str").str.contains(_SPELLED_LIKE_A_DATE).any())


def _as_dates(index: pd.Index) -> pd.DatetimeIndex | None:
    if isinstance(index, pd.CategoricalIndex):
        index = pd.Index(index.to_list())
    if isinstance(index, pd.PeriodIndex):
        return index.to_timestamp()
    if index.dtype.kind == "M" or index.inferred_type in _DATES:
        return pd.DatetimeIndex(index)
    if not _has_dates(index):
        return None
    advice = "Turn them into dates with pandas.to_datetime, or pass the values alone."
    which, spellings = pd.factorize(index.astype("str").fillna(""))
    try:
        parsed = dates.parse(spellings.tolist(), str(index.name or "").lower(), Reading(Choices())).dates
    except UnclearError as question:
        raise InputError(f"{question.problem} {advice}") from None
    if parsed.hasnans:
        raise InputError(f"The rows are labelled with text, and “{spellings[parsed.isna()][0]}” is no date. {advice}")
    return parsed[which]
