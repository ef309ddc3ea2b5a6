"""Data as they were known on a date, and how their last values are usually revised."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from math import comb
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from .dataset import Archive, Dataset

_SETTLED_AFTER = 4  # periods
_VERSIONS_COMPARED = 26
_PERIODS_COMPARED = 2  # the last of each version
_BY_CHANCE = 0.05
_LEAST_RISE = 0.02


def known_on(dataset: Dataset, day: Any) -> Dataset:
    """The version of that day, with the periods that had ended. With no such version it is `since_revised`."""
    if not dataset.period.dated:
        raise InputError("These values have no dates, so as_of cannot apply. Give the values a date index.")
    day = pd.Timestamp(day)
    archive = dataset.archive
    if archive and archive.dates[0] <= day < archive.dates[-1]:
        then = archive.as_of(day)
        revised = ("table", "provisional_from", "archive", "version", "disputed")
        dataset = replace(dataset, **{name: getattr(then, name) for name in revised})
    was_known = day.date() >= date.today() or (dataset.version is not None and pd.Timestamp(dataset.version) <= day)
    ended = dataset.table[dataset.ended_by(str(day))]
    if np.isnan(ended.to_numpy()).all():
        raise InputError(f"Nothing is reported in {dataset.title} by {day.date()}. Choose a later date.")
    if was_known:
        return dataset if len(ended) == len(dataset.table) else replace(dataset, table=ended)
    return replace(dataset, table=ended, archive=None, since_revised=True, known_totals=dataset.totals)


@dataclass(frozen=True)
class Rise:
    """How much a value is usually raised after it is published."""

    periods_back: int  # 0 for a version's last period
    share: float  # the median, as a share of the value as it then stood


def usual_rises(dataset: Dataset, place: str) -> list[Rise]:
    """For those of the last periods that are raised more often than not. No later version than `dataset` is used."""
    if dataset.archive is None:
        return []
    now = dataset.table[place]
    earlier = [version.table[place] for version in _settled(dataset.archive, dataset) if place in version.places]
    rises = []
    for back in range(_PERIODS_COMPARED):
        # Versions that end in the same period tell of it once.
        then = pd.Series({values.index[-1 - back]: values.iloc[-1 - back] for values in earlier if len(values) > back})
        shares = (now.reindex(then.index) / then[then > 0] - 1).dropna().to_numpy(np.float64)
        if _more_than_half(int((shares > 0).sum()), len(shares)) and np.median(shares) >= _LEAST_RISE:
            rises.append(Rise(back, float(np.median(shares))))
    return rises


def _settled(archive: Archive, dataset: Dataset) -> list[Dataset]:
    """A version a period, going back from the last one whose values have had time to be revised."""
    ages = dataset.period.mean_days * (_SETTLED_AFTER + np.arange(_VERSIONS_COMPARED))
    positions = archive.dates.searchsorted(archive.dates[-1] - pd.to_timedelta(ages, "D"), "right") - 1
    versions = []
    for day in archive.dates[np.unique(positions[positions >= 0])]:
        with suppress(InputError):  # an early version may hold no whole period
            versions.append(archive.read(day))
    return versions


def _more_than_half(count: int, total: int) -> bool:
    """A one-sided sign test."""
    return sum(comb(total, more) for more in range(count, total + 1)) < _BY_CHANCE * (1 << total)
