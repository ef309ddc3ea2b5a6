"""From dates to positions on a regular calendar."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...arrays import Ints
from ...errors import InputError
from ..calendar import MONDAY, SUNDAY, YEARS, calendar, days_later, infer_period, period_starts
from ..periods import PERIODS, WEEK, Period
from .choices import Reading
from .dates import Times


class Timeline(NamedTuple):
    position: Ints  # of each row among the starts
    starts: pd.DatetimeIndex
    period: Period


def lay_out(times: Times, reading: Reading, span: pd.DatetimeIndex | None = None) -> Timeline:
    """`times` has no undated row, and lists each date once and in order. So does `span`, which reaches further."""
    span = times.dates if span is None else span
    _refuse_stray_years(span)
    period = PERIODS[reading.choices.per] if reading.choices.per else times.period
    period = period or (_period_of_cases(times.dates) if reading.counts_rows else infer_period(times.dates))
    if times.period and not times.period.fits_into(period):
        raise InputError(f"{times.period.adjective.capitalize()} values cannot be read per {period.noun}.")
    origin = _stated_origin(times, period, reading)
    if origin is None:
        origin = _calendar_origin(times.dates, period, reading)
    starts = period_starts(times.dates, period, origin)
    first, last = period_starts(span[[0, -1]], period, origin)
    every_start = calendar(first, last, period)
    return Timeline(every_start.get_indexer(starts)[times.which], every_start, period)


def _period_of_cases(dates: pd.DatetimeIndex) -> Period:
    """Weeks, unless the dates were rounded to their month or year, as is done for privacy."""
    return infer_period(dates) if len(dates) > 3 and (dates.day == 1).all() else WEEK


def _stated_origin(times: Times, period: Period, reading: Reading) -> pd.Timestamp | None:
    """The first day of some period, if the file says that its dates start or end theirs."""
    if not times.edge or period.days < WEEK.days or (reading.counts_rows and len(times.dates) < 4):
        return None
    weekdays = times.dates.day_of_week.to_numpy()
    usual = weekdays == np.bincount(weekdays).argmax()
    if usual.mean() < 0.8:
        return None
    first: pd.Timestamp = times.dates[usual][0]
    if times.edge == "start":
        return first
    reading.notes.append(f"Each date ends its {period.noun}, on a {first.day_name()}.")
    return days_later(first, 1)


def _calendar_origin(dates: pd.DatetimeIndex, period: Period, reading: Reading) -> pd.Timestamp:
    if period.days > WEEK.days:
        return dates[0]
    all_mondays = (dates.day_of_week == MONDAY.day_of_week).all()
    origin = MONDAY if reading.choices.weeks == "iso" or (all_mondays and not reading.choices.weeks) else SUNDAY
    if period == WEEK and not reading.counts_rows and (dates.day_of_week != origin.day_of_week).any():
        reading.notes.append(f"Each date was placed in its calendar week, which starts on {origin.day_name()}.")
    return origin


def _refuse_stray_years(dates: pd.DatetimeIndex) -> None:
    # The first week of the first year may start in the year before.
    implausible = dates[(dates < pd.Timestamp(YEARS[0] - 1, 12, 25)) | (dates.year > YEARS[-1])]
    if len(implausible):
        raise InputError(f"The date {implausible[0].date()} is not in a plausible year. Correct the mistyped year.")
    if len(dates) < 6:
        return
    steps = np.diff(dates.to_numpy("datetime64[D]").astype(np.int64))
    widest = int(steps.argmax())
    stray, rest = sorted([dates[: widest + 1], dates[widest + 1 :]], key=len)
    if len(stray) <= 3 and steps[widest] > max(5 * 365, (rest[-1] - rest[0]).days):
        raise InputError(
            f"The date {stray[0].date()} lies far from the others, which run from {rest[0].date()} to "
            f"{rest[-1].date()}. Correct the mistyped year, or remove the row."
        )
