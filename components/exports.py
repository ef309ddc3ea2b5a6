"""A result as CSV, JSON or Python, and the names of exported files."""

import io
import re
import struct
import zlib
from typing import Any

import numpy as np
import orjson
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from ..core.analyses.definition import Result

_FORMULA = r"^([=+\-@\t\r])"
_PNG_HEADER_BYTES = 33
_300_DPI = b"pHYs" + struct.pack(">IIB", 11_811, 11_811, 1)  # pixels a metre
PNG_DPI_CHUNK = struct.pack(">I", 9) + _300_DPI + struct.pack(">I", zlib.crc32(_300_DPI))


def to_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    words = table.select_dtypes(["object", "str", "category"]).astype("str")
    columns: dict[Any, Any] = {name: text.str.replace(_FORMULA, r"'\1", regex=True) for name, text in words.items()}
    needs_quotes = any(text.str.contains('[",\r\n]').any() for text in columns.values())
    columns |= {name: dates.astype("date32[pyarrow]") for name, dates in table.select_dtypes("datetime").items()}
    # pyarrow writes numbers ten times as fast as pandas does.
    options = csv.WriteOptions(quoting_style="needed" if needs_quotes else "none", quoting_header="none")
    written = io.BytesIO()
    csv.write_csv(pa.Table.from_pandas(table.assign(**columns), preserve_index=False), written, options)
    return written.getvalue().decode()


def to_csv_file(table: pd.DataFrame) -> bytes:
    """Excel reads accents right only after a byte-order mark, which plain text is better without."""
    text = to_csv(table)
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def to_json(table: pd.DataFrame) -> bytes:
    dates = {str(name): column.dt.strftime("%Y-%m-%d") for name, column in table.select_dtypes("datetime").items()}
    return orjson.dumps(table.assign(**dates).to_dict("records"), default=lambda missing: None)


def to_browser(content: Any) -> str:
    """Figures or Dash components as JSON that is safe inside a script element."""

    def plain(value: Any) -> Any:
        return value.tolist() if isinstance(value, np.ndarray) else value.to_plotly_json()

    return orjson.dumps(content, plain, orjson.OPT_SERIALIZE_NUMPY).decode().replace("<", "\\u003c")


def file_name(result: Result[Any], part: str) -> str:
    """Plain letters and digits, whatever the data are called, and never an upload's id."""
    titles = [dataset.title for dataset in result.datasets] if len(result.datasets) == 1 else []
    words = [*titles, *getattr(result.settings, "location", ())[:2], result.analysis.name, part]
    return re.sub(r"[^a-z0-9]+", "-", "-".join(dict.fromkeys(words)).lower()).strip("-")[-100:]


def with_dpi(png: bytes) -> bytes:
    return png[:_PNG_HEADER_BYTES] + PNG_DPI_CHUNK + png[_PNG_HEADER_BYTES:]
