"""Putting dates on a regular calendar, so that an absent period is a gap."""

import epiweeks
import numpy as np
import pandas as pd

from ..arrays import Ints
from ..errors import InputError
from .periods import DAY, FOUR_WEEKS, MONTH, QUARTER, TWO_WEEKS, WEEK, YEAR, Period

MAX_PERIODS = 50_000
YEARS = range(1500, 2201)
SUNDAY = pd.Timestamp("1970-01-04")
MONDAY = pd.Timestamp("1970-01-05")


def days_later(day: pd.Timestamp, days: int) -> pd.Timestamp:
    """Counted in days, because pandas' nanoseconds reach back only to 1677."""
    return pd.Timestamp(np.datetime64(day.date()) + np.timedelta64(days, "D"))


def infer_period(dates: pd.DatetimeIndex) -> Period:
    """The longest period that explains the steps between the dates."""
    days = np.sort(dates.to_numpy("datetime64[D]").astype(np.int64))
    steps = np.diff(days)
    steps = steps[steps > 0]
    if len(steps) == 0:
        return WEEK
    usual = np.quantile(steps, 0.25, method="lower")
    for period in (FOUR_WEEKS, TWO_WEEKS, WEEK):
        if usual == period.days and not (steps % period.days).any():
            return period
    dates = dates.normalize().unique()
    same_day_of_month = np.ptp(dates.day) <= 3
    for period in (YEAR, QUARTER, MONTH):
        if same_day_of_month and steps.min() >= 28 * period.months and period_starts(dates, period).is_unique:
            return period
    # Holidays move a weekly date by a day. Dates that fall on any weekday are days, however far apart.
    whole_weeks = np.mean(steps % WEEK.days == 0) >= 0.6
    about_a_week = np.mean(abs(steps - WEEK.days) <= 1) >= 0.6
    if usual >= 6 and (whole_weeks or about_a_week):
        return WEEK
    about_a_month = np.mean(abs(steps - 30) <= 6) >= 0.8
    return MONTH if about_a_month and period_starts(dates, MONTH).is_unique else DAY


def period_starts(dates: pd.DatetimeIndex, period: Period, origin: pd.Timestamp = SUNDAY) -> pd.DatetimeIndex:
    """The first day of each date's period. Periods made of days are counted from `origin`."""
    unit = "datetime64[M]" if period.months else "datetime64[D]"
    numbers = dates.to_numpy().astype(unit).astype(np.int64)
    offset = 0 if period.months else np.datetime64(origin.date()).astype(np.int64)
    starts = numbers - (numbers - offset) % (period.months or period.days)
    return pd.DatetimeIndex(starts.astype(unit).astype("datetime64[s]"))


def week_starts(years: Ints, weeks: Ints, system: str) -> pd.DatetimeIndex:
    """The first day of each "mmwr" or "iso" week; NaT where that year has no such week."""
    valid = (years > 1) & (years < 9999)
    distinct, which = np.unique(np.where(valid, years, 2000), return_inverse=True)
    calendars = [epiweeks.Year(int(year), "iso" if system == "iso" else "cdc") for year in distinct]
    first = np.array([year.startdate() for year in calendars], "datetime64[D]")[which]
    valid &= (weeks >= 1) & (weeks <= np.array([year.totalweeks() for year in calendars])[which])
    starts = first + np.asarray(7 * (weeks - 1)).astype("timedelta64[D]")
    return pd.DatetimeIndex(np.where(valid, starts, np.datetime64("NaT", "D")).astype("datetime64[s]"))


def calendar(first: pd.Timestamp, last: pd.Timestamp, period: Period) -> pd.DatetimeIndex:
    """Every period start from `first` to `last`, which are period starts themselves."""
    if (last - first).days / period.mean_days >= MAX_PERIODS:
        raise InputError(
            f"The dates run from {first.date()} to {last.date()}, more than {period.count(MAX_PERIODS)}. "
            "Look for a mistyped year."
        )
    step = f"{period.months}MS" if period.months else f"{period.days}D"
    return pd.date_range(first, last, freq=step, unit="s", name="period")


def on_calendar(table: pd.DataFrame) -> tuple[pd.DataFrame, Period]:
    """A date-indexed table with one row for every period, and that period."""
    dates = pd.DatetimeIndex(table.index).tz_localize(None)
    if dates.hasnans:
        raise InputError("Some rows have no date. Date them or leave them out.")
    period = infer_period(dates)
    same_weekday = np.ptp(dates.to_numpy("datetime64[D]").astype(np.int64) % 7) == 0
    starts = period_starts(dates, period, dates.min().normalize() if same_weekday else SUNDAY)
    if not starts.is_unique:
        raise InputError(
            f"Several rows fall in the {period.noun} of {starts[starts.duplicated()][0].date()}. "
            "Keep one row a period, or pass the values without their dates."
        )
    return table.set_axis(starts).reindex(calendar(starts.min(), starts.max(), period)), period
