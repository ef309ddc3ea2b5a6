"""From dated values to a period-by-place table."""

import re

import numpy as np
import pandas as pd

from ...arrays import Ints
from ...errors import InputError
from ...phrases import counted, quoted
from ..calendar import SUNDAY, calendar, infer_period, period_starts
from ..periods import PERIODS, WEEK, YEAR, Period
from .choices import Reading
from .dates import WEEK_WORD, YEARS, number_of, parse
from .roles import MONTH_WORD

MAX_PLACES = 5_000
MAX_VALUES = 10_000_000
_FEWEST_CHANGES = 5  # a shorter rise says nothing about running totals


def place_in_time(
    moments: pd.DatetimeIndex, implied: Period | None, reading: Reading
) -> tuple[Ints, pd.DatetimeIndex, Period]:
    """Each date's position on a regular calendar, that calendar, and its period."""
    distinct = moments.unique().sort_values()
    _refuse_stray_years(distinct)
    period = PERIODS[reading.choices.per] if reading.choices.per else implied
    period = period or (WEEK if reading.choices.rows == "cases" else infer_period(distinct))
    if implied and not implied.fits_into(period):
        raise InputError(f"{implied.adjective.capitalize()} values cannot be read per {period.noun}.")
    mondays = reading.choices.weeks == "iso" or (not reading.choices.weeks and (distinct.day_of_week == 0).all())
    origin = SUNDAY + pd.Timedelta(days=int(mondays))
    if period.days > WEEK.days:
        origin = distinct[0]
    starts = period_starts(moments, period, origin)
    if period == WEEK and reading.choices.rows != "cases" and (starts != moments).any():
        reading.notes.append(f"Each date was placed in its calendar week, which starts on {origin.day_name()}.")
    periods = calendar(starts.min(), starts.max(), period)
    return periods.get_indexer(starts), periods, period


def crowds_a_period(moments: pd.DatetimeIndex) -> bool:
    """Whether a mistyped day has put two different dates in one period."""
    distinct = moments.dropna().unique()
    return not period_starts(distinct, infer_period(distinct)).is_unique


def _refuse_stray_years(distinct: pd.DatetimeIndex) -> None:
    for stray_day in distinct[~distinct.year.isin(YEARS)][:1]:
        raise InputError(f"The date {stray_day.date()} is not in a plausible year. Correct the mistyped year.")
    days = distinct.to_numpy("datetime64[D]").astype(np.int64)
    if len(days) < 6:
        return
    widest = int(np.diff(days).argmax())
    stray, rest = sorted([distinct[: widest + 1], distinct[widest + 1 :]], key=len)
    if len(stray) <= 3 and days[widest + 1] - days[widest] > max(5 * 365, (rest[-1] - rest[0]).days):
        raise InputError(
            f"The date {stray[0].date()} lies far from the others, which run from {rest[0].date()} to "
            f"{rest[-1].date()}. Correct the mistyped year, or remove the row."
        )


def check_size(periods: int, places: int) -> None:
    if places > MAX_PLACES:
        raise InputError(
            f"There are {places:,} places; the limit is {MAX_PLACES:,}. Check the place column, or filter."
        )
    if periods * places > MAX_VALUES:
        raise InputError(
            f"{periods:,} periods in {places:,} places is more than {MAX_VALUES:,} values. "
            "Keep fewer places or years, and look for a mistyped year."
        )


def unfolded(table: pd.DataFrame, period: Period, reading: Reading) -> tuple[pd.DataFrame, Period]:
    """A grid of years by months or weeks is one series, not a set of places."""
    numbers, header = [number_of(name) for name in table.columns], " ".join(reading.choices.location).lower()
    if period != YEAR or len(numbers) < 4 or not all(0 < number <= 53 for number in numbers):
        return table, period
    if header and not re.search(f"{WEEK_WORD}|{MONTH_WORD}", header):
        return table, period
    labels = [f"{year}-{number}" for year in period.years(table.index) for number in numbers]
    moments, finer = parse(labels, header, reading)
    values = pd.Series(table.to_numpy().ravel(), moments).dropna()
    if values.index.hasnans or not values.index.is_unique or values.empty or not finer:
        raise InputError("The grid of years holds a week or month that is repeated, or does not exist. Remove it.")
    reading.notes.append(f"The grid of years and {finer.nouns} was read as one series.")
    return values.reindex(calendar(values.index.min(), values.index.max(), finer)).to_frame("All"), finer


def increases(table: pd.DataFrame, period: Period, reading: Reading) -> pd.DataFrame:
    """Running totals become increases. They are recognised when under a tenth of their changes are falls."""
    changes = np.diff(table.ffill().to_numpy(), axis=0)
    falls, rises = (changes < 0).sum(), (changes > 0).sum()
    if reading.choices.cumulative is None:
        rising = min(len(changes), rises) >= _FEWEST_CHANGES and 10 * falls < falls + rises
        reading.settle(cumulative=bool(rising and not re.match("new[ _]", " ".join(reading.choices.value), re.I)))
    if not reading.choices.cumulative:
        return table
    result, note = table.diff(), "The values are running totals, so they were turned into increases"
    new_year = np.diff(period.years(table.index), prepend=9999) > 0
    opening, closing = table[new_year].to_numpy(), table.ffill().shift()[new_year].to_numpy()
    if (opening < closing / 2).sum() > (closing > 0).sum() / 2:
        result[new_year], note = table[new_year], note + ", starting afresh each year"
    negative = (result < 0).to_numpy().sum()
    reading.notes.append(note + (f"; {negative:,} of them negative, where a total was revised." if negative else "."))
    return result


def trimmed(table: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """Without places that have no values, and without empty periods at either end."""
    reported = table.notna().to_numpy()
    if not reported.any():
        raise InputError("Every value is missing. Choose another value column or filter.")
    if len(empty := table.columns[np.flatnonzero(~reported.any(axis=0))]):
        reading.notes.append(f"Left out {counted(len(empty), 'place')} with no values: {quoted(empty)}.")
    rows = np.flatnonzero(reported.any(axis=1))
    return table.iloc[rows[0] : rows[-1] + 1].drop(columns=empty)
