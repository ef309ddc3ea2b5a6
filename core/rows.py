"""A table's rows as plain dicts, for sentences and cells."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

Row = Mapping[Any, Any]


def rows_of(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """`to_dict("records")` builds a Series for each column, which takes ten times as long on a page's small tables."""
    names = table.columns.tolist()
    return [dict(zip(names, row, strict=True)) for row in table.to_numpy(object).tolist()]
