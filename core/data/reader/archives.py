"""The earlier versions in a file that dates them. Each is read only when it is asked for."""

from dataclasses import replace
from functools import lru_cache

import pandas as pd

from ...errors import InputError
from ..dataset import Archive, Dataset
from . import tables, times
from .choices import Reading
from .layouts import Layout


def gather(layout: Layout, reading: Reading) -> Dataset:
    """`tables.gather`, with the archive if there is one."""
    dataset = tables.gather(layout, reading)
    published = _published(layout, reading)
    dates = published.dropna().unique().sort_values()
    if dates.empty:
        return dataset
    # The whole file has settled what there was to ask.
    choices = replace(reading.choices, absent=reading.choices.absent or "missing")

    def read(day: pd.Timestamp) -> Dataset:
        known = layout.keep(~(published > day))
        # Periods that no row had reached were not yet zeros.
        line = known.line._replace(starts=known.line.starts[: known.slots.max() + 1])
        return tables.gather(replace(known, line=line), Reading(choices))

    return replace(dataset, archive=Archive(dates, lru_cache(1)(read)), version=str(dates[-1].date()))


def _published(layout: Layout, reading: Reading) -> pd.DatetimeIndex:
    """Each row's day of publication. A version that is named after a week or month counts once that has ended."""
    if layout.columns.version is None:
        return pd.DatetimeIndex([])
    try:
        published = times.row_times(layout.sheet, [layout.columns.version], reading.aside())
    except InputError:  # versions that are only numbered
        return pd.DatetimeIndex([])
    days = published.period.last_day(published.dates) if published.period else published.dates
    return pd.DatetimeIndex(days[published.which])
