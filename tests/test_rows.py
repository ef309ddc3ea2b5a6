import numpy as np
import pandas as pd
import pytest

from epihorizon.core.rows import Row


class Example(Row):
    absent: float


@pytest.mark.parametrize("columns", [["place", "day", "score", "years", "partial"], ["day"], ["years", "score"]])
def test_rows_hold_what_pandas_records_do(columns):
    table = pd.DataFrame(
        {
            "place": ["Ohio", "Utah"],
            "day": pd.to_datetime(["2020-01-05", None]),
            "score": np.array([0.25, 0.5], np.float32),
            "years": [3, 40],
            "partial": [True, False],
        }
    )[columns]
    read = [{name: getattr(row, name) for name in columns} for row in Example.of(table)]
    assert repr(read) == repr(table.to_dict("records"))
    assert np.isnan(Example.of(table)[0].absent)
