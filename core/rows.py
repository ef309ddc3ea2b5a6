"""A table's columns, declared once: their names, their types, and whether they may leave with private data."""

from dataclasses import dataclass, fields
from functools import cache
from math import nan
from typing import Annotated, Any, ClassVar, Self, TypeVar, dataclass_transform, get_origin

import pandas as pd

T = TypeVar("T")
Private = Annotated[T, "a raw value, or one that gives raw values away"]
Start = pd.Timestamp | int  # a period's first day, or its position in undated data


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Row:
    """Each subclass is a frozen dataclass, with a field for each column. A number that could not be had is NaN."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)

    @classmethod
    @cache
    def columns(cls) -> list[str]:
        return [item.name for item in fields(cls)]

    @classmethod
    def shareable(cls) -> list[str]:
        return [item.name for item in fields(cls) if get_origin(item.type) is not Annotated]

    @classmethod
    def of(cls, table: pd.DataFrame) -> list[Self]:
        """Its rows. A column that is absent, because it was withheld or not asked for, reads as NaN."""
        names = table.columns.tolist()
        absent = dict.fromkeys(cls.columns(), nan)
        rows = [object.__new__(cls) for _ in range(len(table))]
        # `to_dict("records")` takes ten times as long on a page's small tables.
        for row, values in zip(rows, table.to_numpy(object).tolist(), strict=True):
            vars(row).update(absent | dict(zip(names, values, strict=True)))
        return rows

    @classmethod
    def table(cls, rows: list[Self]) -> pd.DataFrame:
        return pd.DataFrame({name: [getattr(row, name) for row in rows] for name in cls.columns()})
