"""Values that add up over time, and their increases."""

import re

import numpy as np
import pandas as pd

from ...arrays import Bools
from ...phrases import counted
from ..periods import YEAR, Period
from . import words
from .choices import Reading
from .questions import Answer, UnclearError

_FEWEST_CHANGES = 5  # a shorter rise says nothing
_LONGEST_OUTBREAK_RISE = 100  # periods; new cases do not climb for longer
_ANSWERS = [
    Answer("Each period stands alone", {"cumulative": False}),
    Answer("Running totals: take the increases", {"cumulative": True}),
]


def are_running(table: pd.DataFrame, period: Period, reading: Reading) -> bool:
    """Running totals hardly ever fall. Nor does a growing outbreak, so a short or broken rise is asked about."""
    name = " ".join(reading.choices.value).lower()
    if re.match("new[ _]", name) or not hardly_falls(table):
        return False
    if re.search(words.CUMULATIVE, name):
        return True
    restarts = _restarts(table, period) & ~_opens_a_year(table, period)
    is_long = period != YEAR and (table > 0).any(axis=1).sum() >= _LONGEST_OUTBREAK_RISE
    if is_long and not restarts.any():
        return True
    drops = f", but for {counted(restarts.sum(), 'sharp drop')}" if restarts.any() else ""
    raise UnclearError(
        f"The values rise nearly all the time{drops}. Does each {period.noun} stand alone, or are they running totals?",
        "cumulative",
        _ANSWERS,
        reading.choices.value,
    )


def hardly_falls(table: pd.DataFrame) -> bool:
    changes = np.diff(table.ffill().to_numpy(), axis=0)
    falls = np.count_nonzero(changes < 0)
    rises = np.count_nonzero(changes > 0)
    return bool(min(len(changes), int(rises)) >= _FEWEST_CHANGES and 10 * falls < falls + rises)


def _opens_a_year(table: pd.DataFrame, period: Period) -> Bools:
    return np.asarray(np.diff(period.years(table.index), prepend=9999) > 0)


def _restarts(table: pd.DataFrame, period: Period) -> Bools:
    """The periods in which most totals start afresh: at New Year, or whenever they fall by half and stay down."""
    values = table.to_numpy()
    before = table.ffill().shift().to_numpy()
    halved = values < before / 2
    running = before > 0
    # One report of zero, with the old total back in the next, is a slip.
    recovered = table.shift(-1).to_numpy() >= before
    restarts = 2 * (halved & ~recovered).sum(axis=1) > running.sum(axis=1)
    new_year = _opens_a_year(table, period)
    only_at_new_year = not restarts[~new_year].any()
    each_year = only_at_new_year and 2 * halved[new_year].sum() > running[new_year].sum()
    return new_year if each_year else np.asarray(restarts)


def increases(table: pd.DataFrame, period: Period, reading: Reading) -> pd.DataFrame:
    result = table.diff()
    note = "The values are running totals, so they were turned into increases"
    restarts = _restarts(table, period)
    if restarts.any():
        result[restarts] = table[restarts]
        yearly = np.array_equal(restarts, _opens_a_year(table, period))
        note += f", starting afresh {'each year' if yearly else counted(restarts.sum(), 'time')}"
    if negative := np.count_nonzero(result.to_numpy() < 0):
        note += f"; {negative:,} of them negative, where a total was revised"
    reading.notes.append(f"{note}.")
    return result
