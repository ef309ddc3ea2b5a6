"""A table as it is shown."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...core.analyses import formats
from ...core.analyses.definition import Result
from ...core.analyses.tables import PlaceScore
from ...core.rows import Row

Cell = Callable[[Any, str], str]  # takes a row and the column's name


def words(row: Row, name: str) -> str:
    return str(getattr(row, name))


def number(spec: str) -> Cell:
    return lambda row, name: format(getattr(row, name), spec).replace("-", "−")


def p_value(row: Row, name: str) -> str:
    return formats.p_number(getattr(row, name))


def level(row: Row, name: str) -> str:
    return f"{getattr(row, name):,.0f}" if abs(getattr(row, name)) >= 100 else f"{getattr(row, name):.3g}"


def flag(label: str) -> Cell:
    return lambda row, name: label if getattr(row, name) else ""


def estimate(row: Row, name: str) -> str:
    """A score with the interval in `<name>_low` and `<name>_high`, or else in `low` and `high`."""
    prefix = f"{name}_" if hasattr(row, f"{name}_low") else ""
    return formats.estimate(getattr(row, name), getattr(row, f"{prefix}low"), getattr(row, f"{prefix}high"))


def place_score(row: PlaceScore, name: str) -> str:
    if pd.isna(row.chance_band):
        return estimate(row, name)
    return f"{formats.score(row.above_chance)} (noise: under {formats.score(row.chance_band)})"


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
    row: type[Row]
    columns: Mapping[str, Column]
    note: str = ""
    labels: Mapping[str, str] = field(default_factory=dict)  # for codes in its cells
    adapt: Callable[[Any, pd.DataFrame], pd.DataFrame] = lambda result, table: table  # before it is shown

    def __post_init__(self) -> None:
        assert self.columns.keys() <= set(self.row.columns())

    def of(self, result: Result[Any]) -> pd.DataFrame | None:
        return self.adapt(result, result.tables[self.table]) if self.table in result.tables else None

    def shown(self, table: pd.DataFrame) -> dict[str, str]:
        """The headings of the columns that hold anything."""
        filled = [name for name in self.columns if name in table and _holds_anything(table[name].to_numpy())]
        return {name: self.columns[name].heading for name in filled}

    def rows(self, table: pd.DataFrame, names: Mapping[str, str]) -> list[dict[str, str]]:
        return [{name: self._cell(row, name) for name in names} for row in self.row.of(table)]

    def _cell(self, row: Row, name: str) -> str:
        if pd.isna(getattr(row, name)):
            return "–"
        written = self.columns[name].cell(row, name)
        return self.labels.get(written, written)


def _holds_anything(column: np.ndarray) -> bool:
    return bool((column if column.dtype == bool else pd.notna(column)).any())
