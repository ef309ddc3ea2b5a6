"""Files that keep every version of a value, under a column such as as_of or issue."""

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats, Ints
from ...phrases import counted
from . import times
from .choices import Reading
from .sheet import Sheet


def latest(sheet: Sheet, column: int, keys: Ints, reading: Reading) -> Bools:
    """For each row, whether no row with its key was published later."""
    ranks = order(sheet, column, reading)
    kept = np.asarray(ranks == pd.Series(ranks).groupby(keys).transform("max").to_numpy())
    if not kept.all():
        reading.notes.append(
            f"Took each period’s latest version under “{sheet.names[column]}”, and left out "
            f"{counted((~kept).sum(), 'earlier row')}."
        )
    return kept


def order(sheet: Sheet, column: int, reading: Reading) -> Floats:
    """Rises with the version. A row with none comes first."""
    if sheet.numeric[column]:
        return np.nan_to_num(sheet.numbers(column), nan=-np.inf)
    published = times.row_times(sheet, [column], reading.aside())
    days = published.dates.to_numpy("datetime64[D]").astype(np.int64)[published.which]
    # Within a day, a later time of day is the later text.
    within_day = pd.Series(sheet.labels(column)).rank(pct=True).to_numpy()[sheet.groups([column])] / 2
    return np.asarray(np.where(published.undated, -np.inf, days + within_day))
