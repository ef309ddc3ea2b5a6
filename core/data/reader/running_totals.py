"""Values that add up over time, and their increases."""

import re

import numpy as np
import pandas as pd

from ..periods import Period
from .choices import Reading

_FEWEST_CHANGES = 5  # a shorter rise says nothing


def are_running(table: pd.DataFrame, reading: Reading) -> bool:
    """They are recognised when under a tenth of their changes are falls."""
    if re.match("new[ _]", " ".join(reading.choices.value), re.I):
        return False
    changes = np.diff(table.ffill().to_numpy(), axis=0)
    falls = np.count_nonzero(changes < 0)
    rises = np.count_nonzero(changes > 0)
    return bool(min(len(changes), int(rises)) >= _FEWEST_CHANGES and 10 * falls < falls + rises)


def increases(table: pd.DataFrame, period: Period, reading: Reading) -> pd.DataFrame:
    result = table.diff()
    note = "The values are running totals, so they were turned into increases"
    new_year = np.diff(period.years(table.index), prepend=9999) > 0
    opening = table[new_year].to_numpy()
    closing = table.ffill().shift()[new_year].to_numpy()
    if (opening < closing / 2).sum() > (closing > 0).sum() / 2:
        result[new_year] = table[new_year]
        note += ", starting afresh each year"
    if negative := np.count_nonzero(result.to_numpy() < 0):
        note += f"; {negative:,} of them negative, where a total was revised"
    reading.notes.append(f"{note}.")
    return result
