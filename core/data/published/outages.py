"""Reporting outages that the CDC's shares of emergency visits show as zeros."""

from dataclasses import replace
from functools import lru_cache

import pandas as pd

from ..dataset import Dataset

AFFECTED = ("cdc-flu-visits", "cdc-covid-visits", "cdc-rsv-visits")
# RSV alone has real runs of zeros in summer, so it takes both to show an outage.
WITNESSES = ("cdc-covid-visits", "cdc-rsv-visits")
_SHORTEST = 4  # weeks


@lru_cache(maxsize=len(AFFECTED))
def as_gaps(visits: Dataset, covid: Dataset, rsv: Dataset) -> Dataset:
    """`visits` without the runs of weeks in which a place's COVID-19 and RSV visits both read 0."""
    both_zero = (covid.table + rsv.table) == 0  # shares are never negative
    outage = both_zero.apply(_in_long_run).reindex(visits.table.index, columns=visits.table.columns, fill_value=False)
    return replace(visits, table=visits.table.mask(outage))


def _in_long_run(zero: "pd.Series[bool]") -> "pd.Series[bool]":
    run = (~zero).cumsum()
    return zero & (zero.groupby(run).transform("sum") >= _SHORTEST)
