"""A table as it is shown."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...core.analyses import formats
from ...core.analyses.definition import Result
from ...core.rows import Row, rows_of

Cell = Callable[[Row, str], str]  # takes a row and the column's name


def words(row: Row, name: str) -> str:
    return str(row[name])


def number(spec: str) -> Cell:
    return lambda row, name: format(row[name], spec).replace("-", "−")


def p_value(row: Row, name: str) -> str:
    return formats.p_number(row[name])


def level(row: Row, name: str) -> str:
    return f"{row[name]:,.0f}" if abs(row[name]) >= 100 else f"{row[name]:.3g}"


def flag(label: str) -> Cell:
    return lambda row, name: label if row[name] else ""


def estimate(row: Row, name: str) -> str:
    """A score with the interval in `<name>_low` and `<name>_high`, or else in `low` and `high`."""
    prefix = f"{name}_" if f"{name}_low" in row else ""
    return formats.estimate(row[name], row[f"{prefix}low"], row[f"{prefix}high"])


def place_score(row: Row, name: str) -> str:
    if pd.isna(row["chance_band"]):
        return estimate(row, name)
    return f"{formats.score(row[name])} (noise: under {formats.score(row['chance_band'])})"


class Column(NamedTuple):
    heading: str
    cell: Cell = words

    @property
    def holds_words(self) -> bool:
        return self.cell is words


@dataclass(frozen=True)
class Listing:
    title: str
    table: str
    columns: Mapping[str, Column]
    note: str = ""
    labels: Mapping[str, str] = field(default_factory=dict)  # for codes in its cells
    adapt: Callable[[Any, pd.DataFrame], pd.DataFrame] = lambda result, table: table  # before it is shown

    def of(self, result: Result[Any]) -> pd.DataFrame | None:
        return self.adapt(result, result.tables[self.table]) if self.table in result.tables else None

    def shown(self, table: pd.DataFrame) -> dict[str, str]:
        """The headings of the columns that hold anything."""
        filled = [name for name in self.columns if name in table and _holds_anything(table[name].to_numpy())]
        return {name: self.columns[name].heading for name in filled}

    def rows(self, table: pd.DataFrame, names: Mapping[str, str]) -> list[dict[str, str]]:
        return [{name: self._cell(row, name) for name in names} for row in rows_of(table)]

    def _cell(self, row: Row, name: str) -> str:
        if pd.isna(row[name]):
            return "–"
        written = self.columns[name].cell(row, name)
        return self.labels.get(written, written)


def _holds_anything(column: np.ndarray) -> bool:
    return bool((column if column.dtype == bool else pd.notna(column)).any())
