"""A result as CSV, JSON or Python, and the names of exported files."""

import codecs
import io
import re
import struct
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import orjson
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from ..core.analyses.definition import Result

_FORMULA = r"^([=+\-@\t\r])"
_CELLS_AT_ONCE = 10_000

_PNG_HEADER_BYTES = 33
_300_DPI = b"pHYs" + struct.pack(">IIB", 11_811, 11_811, 1)  # pixels a metre
PNG_DPI_CHUNK = struct.pack(">I", 9) + _300_DPI + struct.pack(">I", zlib.crc32(_300_DPI))


def to_csv(table: pd.DataFrame) -> str:
    return to_csv_file(table).decode("utf-8-sig")


def to_csv_file(table: pd.DataFrame) -> bytes:
    return b"".join(csv_pieces(table))


def to_json(table: pd.DataFrame) -> bytes:
    return b"".join(json_pieces(table))


def csv_pieces(table: pd.DataFrame) -> Iterator[bytes]:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    different_texts = (str(text) for _, column in _words(table).items() for text in column.unique())
    all_text = "".join(different_texts)
    quoting = "needed" if re.search('[",\r\n]', all_text) else "none"
    # Excel reads accents right only after a byte-order mark, which plain text is better without.
    if not "".join([all_text, *map(str, table.columns)]).isascii():
        yield codecs.BOM_UTF8
    for number, rows in enumerate(_pieces(table)):
        words = _words(rows).astype("str")
        columns: dict[Any, Any] = {name: text.str.replace(_FORMULA, r"'\1", regex=True) for name, text in words.items()}
        columns |= {name: dates.astype("date32[pyarrow]") for name, dates in rows.select_dtypes("datetime").items()}
        # pyarrow writes numbers ten times as fast as pandas does.
        options = csv.WriteOptions(include_header=number == 0, quoting_style=quoting, quoting_header="none")
        written = io.BytesIO()
        csv.write_csv(pa.Table.from_pandas(rows.assign(**columns), preserve_index=False, nthreads=1), written, options)
        yield written.getvalue()


def json_pieces(table: pd.DataFrame) -> Iterator[bytes]:
    """One array of records."""
    for number, rows in enumerate(_pieces(table)):
        dates = {str(name): column.dt.strftime("%Y-%m-%d") for name, column in rows.select_dtypes("datetime").items()}
        records = orjson.dumps(rows.assign(**dates).to_dict("records"), default=lambda missing: None)
        yield (b"," if number else b"[") + records[1:-1]
    yield b"]"


def _pieces(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """A few rows at a time, because as text a table takes twenty times its own memory. An empty one is one piece."""
    height = max(_CELLS_AT_ONCE // max(len(table.columns), 1), 1)
    return (table.iloc[top : top + height] for top in range(0, max(len(table), 1), height))


def _words(table: pd.DataFrame) -> pd.DataFrame:
    return table.select_dtypes(["object", "str", "category"])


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
