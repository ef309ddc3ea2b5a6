"""A table on a page: sorted and cut to a page of rows, as its address says."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil

import pandas as pd

from ...core.settings import Query
from ..figures.listing import Listing

_ROWS_A_PAGE = 60


@dataclass(frozen=True)
class Paged:
    listing: Listing
    table: pd.DataFrame
    query: Query
    rows_a_page: int = _ROWS_A_PAGE

    @cached_property
    def headings(self) -> dict[str, str]:
        return self.listing.shown(self.table)

    @property
    def order(self) -> str:
        """A column's name, after a minus sign if it descends."""
        return self.query.get("sort", [""])[0]

    @property
    def pages(self) -> int:
        return ceil(len(self.table) / self.rows_a_page)

    @property
    def page(self) -> int:
        asked = self.query.get("page", ["1"])[0]
        return min(max(int(asked[:9]), 1), self.pages) if asked.isdecimal() else 1

    @property
    def rows(self) -> list[dict[str, str]]:
        table = self.table
        column = self.order.removeprefix("-")
        if column in self.headings:
            table = table.sort_values(column, ascending=column == self.order, kind="stable")
        first = (self.page - 1) * self.rows_a_page
        return self.listing.rows(table[first : first + self.rows_a_page], self.headings)

    def sorting(self, column: str) -> str:
        """For `aria-sort`."""
        return {column: "ascending", f"-{column}": "descending"}.get(self.order, "none")

    def next_order(self, column: str) -> str:
        """Words ascend at the first click, and numbers descend."""
        first, second = (column, f"-{column}") if self.listing.columns[column].holds_words else (f"-{column}", column)
        return second if self.order == first else first
