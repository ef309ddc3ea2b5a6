"""Between a Dataset and the arrays and pandas objects of the Python API."""

from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from .calendar import on_calendar
from .dataset import Dataset, Measure
from .periods import STEP

_DESCRIPTION = (
    "name",
    "measure",
    "title",
    "unit",
    "source",
    "vaccine_year",
    "r0",
    "provisional_from",
    "private",
)
UNNAMED = "series"


def to_frame(dataset: Dataset) -> pd.DataFrame:
    """The table, carrying its description in `attrs` so that slices of it keep their unit and source."""
    frame = dataset.table.copy()
    frame.attrs = {key: getattr(dataset, key) for key in _DESCRIPTION}
    return frame


def to_floats(data: Any) -> np.ndarray[Any, np.dtype[np.float64]]:
    try:
        if isinstance(data, pd.Series | pd.DataFrame):
            return np.asarray(data.to_numpy(np.float64, na_value=np.nan))
        if isinstance(data, np.ma.MaskedArray):
            return np.asarray(np.ma.filled(data.astype(np.float64), np.nan))
        return np.asarray(data, np.float64)
    except (TypeError, ValueError):
        raise InputError("The data must be numbers, with NaN or None for a missing value.") from None


def to_dataset(data: Any) -> Dataset:
    """A list, array, Series or DataFrame (one column a place) as a Dataset."""
    values = to_floats(data)
    if values.ndim not in (1, 2) or values.size == 0:
        raise InputError("The data are empty or not a table. Give one series, or one column a place.")
    values = values.reshape(len(values), -1)
    if isinstance(data, pd.DataFrame):
        places = [str(place) for place in data.columns]
    elif values.shape[1] == 1:
        name = getattr(data, "name", None)
        places = [UNNAMED if name is None else str(name)]
    else:
        places = [str(number) for number in range(values.shape[1])]
    index = data.index if isinstance(data, pd.Series | pd.DataFrame) else None
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    table, period = pd.DataFrame(values, index, pd.Index(places, dtype=object), copy=False), STEP
    if table.index.inferred_type in ("datetime64", "datetime", "date"):
        table, period = on_calendar(table)
    described = {key: value for key, value in getattr(data, "attrs", {}).items() if key in _DESCRIPTION}
    described["measure"] = described.get("measure") or measure_of(values)
    return Dataset(table=table, period=period, **described)


def measure_of(values: np.ndarray[Any, Any]) -> Measure:
    """Whole numbers are taken for counts."""
    # The head settles most rates without a pass over everything.
    fractional = any((np.rint(part) != part)[np.isfinite(part)].any() for part in (values[:64], values))
    return "rates" if fractional else "counts"
