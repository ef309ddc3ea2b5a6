"""A result as CSV, JSON or Python, and the names of exported files."""

import io
import re
from typing import Any

import numpy as np
import orjson
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from ..core.analyses.definition import Result
from ..core.data import uploads
from ..core.data.dataset import Dataset
from ..core.data.reader.choices import Choices


def to_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    words = table.select_dtypes(["object", "str", "category"]).astype("str")
    columns: dict[Any, Any] = {
        name: own.str.replace(r"^([=+\-@\t\r])", r"'\1", regex=True) for name, own in words.items()
    }
    needs_quotes = any(own.str.contains('[",\r\n]').any() for own in columns.values())
    columns |= {name: own.astype("date32[pyarrow]") for name, own in table.select_dtypes("datetime").items()}
    # pyarrow writes numbers ten times as fast as pandas does.
    options, written = (
        csv.WriteOptions(quoting_style="needed" if needs_quotes else "none", quoting_header="none"),
        io.BytesIO(),
    )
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


def python_snippet(result: Result[Any], figure: str, table: str) -> str:
    lines, settings = ["import epihorizon as eh", ""], result.settings
    arguments = [repr(result.analysis.name)]
    if result.datasets:
        loads = [_loading(dataset) for dataset in result.datasets]
        lines.append(f"data = {loads[0]}" if len(loads) == 1 else f"data = [{', '.join(loads)}]")
        arguments.append("data")
    for name, spec in settings.options().items():
        value = getattr(settings, name)
        if value != spec.default or name in ("window", "d", "tau", "seed"):
            arguments.append(f"{name}={value!r}")
    lines += [f"result = eh.analyse({', '.join(arguments)})", f"table = result.table({table!r})"]
    return "\n".join([*lines, f"figure = eh.figure(result, name={figure!r})", "print(table)", ""])


def _loading(dataset: Dataset) -> str:
    if not dataset.private:
        return f"eh.load({dataset.name!r})"
    choices = Choices.keywords(uploads.find(dataset.name).header["choices"])
    return f"eh.read('your-file.csv', {', '.join(f'{name}={value!r}' for name, value in choices.items())})"
