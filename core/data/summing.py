"""Summing over time and over places: the remedy for small counts. A sum with a missing part is missing."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ..errors import InputError
from .calendar import SUNDAY, calendar, days_later, period_starts
from .dataset import Dataset, in_every_version
from .periods import DAY, PERIODS, Period
from .totals import sums_among


def coarser_periods(period: Period) -> list[Period]:
    return [coarser for coarser in PERIODS.values() if period.fits_into(coarser)]


def to_period(dataset: Dataset, period: Period) -> Dataset:
    """Add counts, or average rates, into longer periods."""
    return dataset if period == dataset.period else in_every_version(dataset, lambda one: _to_period(one, period))


def _to_period(dataset: Dataset, period: Period) -> Dataset:
    if not dataset.period.fits_into(period):
        choices = ", ".join(coarser.name for coarser in coarser_periods(dataset.period)) or "none"
        raise InputError(
            f"{dataset.period.adjective.capitalize()} data cannot be summed to {period.nouns}. "
            f"Periods to choose from: {choices}."
        )
    dates = pd.DatetimeIndex(dataset.table.index)
    # A fixed origin keeps the groups the same when a later export starts on another date.
    origin = SUNDAY if dataset.period == DAY else days_later(SUNDAY, (dates[0].day_of_week + 1) % 7)
    groups = dataset.table.groupby(period_starts(dates, period, origin))
    table = groups.sum(skipna=False) if dataset.measure == "counts" else groups.mean(skipna=False)
    starts_whole = table.index[0] == dates[0]
    ends_whole = period.last_day(table.index[-1]) == dataset.period.last_day(dates[-1])
    table = table.iloc[0 if starts_whole else 1 : None if ends_whole else -1]
    if table.isna().to_numpy().all():
        raise InputError(f"No {period.noun} is fully reported. Choose the period “{dataset.period.name}”.")
    table = table.set_axis(calendar(table.index[0], table.index[-1], period))
    return replace(dataset, table=table, period=period, known_totals=dataset.totals)


def to_region(dataset: Dataset, places: Sequence[str]) -> Dataset:
    """Replace the places by their sum, which becomes the first column."""
    return in_every_version(dataset, lambda one: _to_region(one, places))


def _to_region(dataset: Dataset, places: Sequence[str]) -> Dataset:
    if dataset.measure == "rates":
        raise InputError(
            f"{dataset.title} holds rates, which cannot be added across places. "
            "Switch off summing, or choose a data set of counts."
        )
    places = _without_overlap(dataset, places)
    total = dataset.table.reindex(columns=list(places)).sum(axis=1, skipna=False)
    if total.isna().all():
        raise InputError(f"These places never all report in the same {dataset.period.noun}. Sum fewer of them.")
    name = " + ".join(places) if len(places) <= 3 else f"{len(places):,} places summed"
    table = pd.concat([total.rename(name), dataset.table.drop(columns=list(places), errors="ignore")], axis=1)
    return replace(dataset, table=table, known_totals=dataset.totals)


def _without_overlap(dataset: Dataset, places: Sequence[str]) -> Sequence[str]:
    """A total that is added to its own parts would count their cases twice."""
    totals = [place for place in places if place in dataset.totals]
    if not totals or len(places) == 1:
        return places
    if set(dataset.parts) <= set(places):
        return dataset.parts
    found = sums_among(dataset.values, dataset.places)
    covered = [part for place in places for part in found.get(place, [place])]
    if any(total not in found for total in totals) or len(set(covered)) < len(covered):
        raise InputError(f"“{totals[0]}” is a total of other places, so adding it may count cases twice. Leave it out.")
    return places
