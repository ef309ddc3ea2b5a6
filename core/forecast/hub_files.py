"""The hubverse's model-output files, read as one row a forecast."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow
from pyarrow import csv, parquet

from ..arrays import Bools, Ints
from ..errors import InputError
from ..phrases import quoted
from ..pool import in_parallel

Source = str | Path | pd.DataFrame

_DATED_FILE = re.compile(r"\d{4}-\d\d-\d\d-(.+)")  # the round's date, then the model
_MADE_ON = ("reference_date", "origin_date", "forecast_date")
_MADE_FOR = ("target_end_date", "target_date")
_TASK = ("model_id", "target", "location", "horizon", *_MADE_ON, *_MADE_FOR)
_OUTPUT = ("output_type", "output_type_id", "value")
_LABEL = pyarrow.dictionary(pyarrow.int32(), pyarrow.string())  # keeps "01" and Namibia's "NA" as they are
_CSV_TYPES = dict.fromkeys([*_TASK, *_OUTPUT], _LABEL) | {"value": pyarrow.float64()}
_ROW_NUMBERS = ("", "__index_level_0__")  # as R and pandas write them
_BLANK = ("", "NA")
_UNNAMED = "Your model"


@dataclass(frozen=True)
class Submitted:
    # model_id, target, location, made_on, made_for and horizon; whether the forecast is `disputed`, by rows that
    # differ; and whether its model `counts_from_origin`, with an origin_date and no horizon under 1
    tasks: pd.DataFrame
    quantiles: pd.DataFrame  # the same rows, with one column a level
    faults: Mapping[str, str]  # why a model or file could not be read


def read(source: Source, where: Mapping[str, object]) -> Submitted:
    """A file, a folder of files or a table. `where` keeps the rows with these values, such as one target's."""
    if isinstance(source, pd.DataFrame):
        return _joined(_by_model(source, where))
    if not isinstance(source, str | Path):
        raise InputError("Give the forecasts as the path of a file or folder, or as a DataFrame.")
    files = _files_by_model(Path(source))
    if where.get("model_id") in files:
        files = {model: paths for model, paths in files.items() if model == where["model_id"]}
    # A hub's folder holds gigabytes, so each model's rows are gathered before the next are read.
    models = in_parallel(lambda model: _read_model(model, files[model], where), list(files))
    return _joined([part for parts in models for part in parts])


def _fault(name: str, message: object) -> Submitted:
    """One team's fault must not stop the scoring of a whole hub."""
    return Submitted(pd.DataFrame(), pd.DataFrame(), {name: str(message)})


def _joined(parts: list[Submitted]) -> Submitted:
    faults = {name: fault for part in parts for name, fault in part.faults.items()}
    parts = [part for part in parts if len(part.tasks)]
    if not parts:
        raise InputError(next(iter(faults.values()), "The forecasts have no rows."))
    tasks = pd.concat([part.tasks for part in parts], ignore_index=True)
    return Submitted(tasks, pd.concat([part.quantiles for part in parts], ignore_index=True), faults)


def choose_one(name: str, values: Any) -> InputError:
    return InputError(
        f"The forecasts have more than one {name}: {quoted(values)}. Choose one with "
        f'--forecasts-where "{name}=…", or forecasts_where= in Python.'
    )


def _files_by_model(source: Path) -> dict[str, list[Path]]:
    if not source.exists():
        raise InputError(f"There is no file or folder “{source}”.")
    inside = sorted(path for path in source.rglob("*") if path.suffix.lower() in (".csv", ".parquet"))
    files = defaultdict(list)
    for path in inside if source.is_dir() else [source]:
        named = _DATED_FILE.fullmatch(path.stem)
        files[named[1] if named else _UNNAMED].append(path)
    if not files:
        raise InputError(f"The folder “{source}” holds no CSV or Parquet file.")
    return files


def _read_model(model: str, paths: list[Path], where: Mapping[str, object]) -> list[Submitted]:
    tables = []
    parts = []
    for path in paths:
        try:
            tables += _read_file(path, model)
        except (OSError, ValueError, pyarrow.ArrowException) as error:
            parts.append(_fault(path.name, f"“{path.name}” cannot be read as a file of forecasts. {str(error)[:200]}"))
    try:
        if tables:
            rows = pyarrow.concat_tables(tables, promote_options="default").to_pandas(use_threads=False)
            tables.clear()
            pyarrow.default_memory_pool().release_unused()  # or it keeps a second copy's worth
            parts += _by_model(rows, where)
    except InputError as error:
        parts.append(_fault(model, error))
    return parts


def _read_file(path: Path, model: str) -> list[pyarrow.Table]:
    """In pieces, so that a file of all models is never held as text."""
    if path.suffix.lower() == ".parquet":
        pieces = parquet.ParquetFile(path).iter_batches(use_threads=False)
    else:
        options = csv.ConvertOptions(column_types=_CSV_TYPES)
        pieces = csv.read_csv(path, csv.ReadOptions(use_threads=False), None, options).to_batches()
    return [_as_labels(piece, model) for piece in pieces]


def _as_labels(table: pyarrow.RecordBatch, model: str) -> pyarrow.Table:
    """Files of one model must agree in their types."""
    _check_columns(table.column_names)
    columns = {"model_id": pyarrow.DictionaryArray.from_arrays(np.zeros(len(table), np.int32), [model])}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name == "value":
            columns[name] = column.cast("float64")
        elif name not in _ROW_NUMBERS:
            columns[name] = column if column.type == _LABEL else column.cast("string").dictionary_encode()
    return pyarrow.table(columns)


def _check_columns(names: Any) -> None:
    for choices in (["location"], ["output_type"], ["value"], _MADE_ON, [*_MADE_FOR, "horizon"]):
        if not any(name in names for name in choices):
            raise InputError(f"There is no column “{choices[0]}”, which the hubverse’s model-output format needs.")


def _by_model(rows: pd.DataFrame, where: Mapping[str, object]) -> list[Submitted]:
    _check_columns(rows.columns)
    made_on = next(name for name in _MADE_ON if name in rows)
    counts_from_origin = made_on == "origin_date" and _parsed(rows, "horizon", _numbers).min() >= 1
    rows = _chosen(rows, where)
    parts = []
    models = (
        rows.groupby("model_id", dropna=False, sort=False).indices if "model_id" in rows else {"": range(len(rows))}
    )
    for model, positions in models.items():
        try:
            parts.append(_gathered(rows.take(np.asarray(positions, int)), made_on, counts_from_origin))
        except InputError as error:
            parts.append(_fault(str(model), error))
    return parts


def _gathered(rows: pd.DataFrame, made_on: str, counts_from_origin: bool) -> Submitted:
    """One model's forecasts, from one row a quantile."""
    rows = rows[rows["output_type"].isin(["quantile", "median"])]
    made_for = next((name for name in _MADE_FOR if name in rows), _MADE_FOR[0])
    named = [name for name in _TASK if name in rows]
    task = rows.groupby(named, dropna=False, sort=False).ngroup().to_numpy()
    quantiles, disputed = _quantiles(rows, task)
    rows = rows[~pd.Series(task).duplicated().to_numpy()]
    columns = {
        "model_id": _parsed(rows, "model_id", lambda names: names.replace("", _UNNAMED)),
        "target": _parsed(rows, "target"),
        "location": _parsed(rows, "location", lambda names: names.replace("", "NA")),  # pandas reads Namibia as blank
        "made_on": _parsed(rows, made_on, _dates),
        "made_for": _parsed(rows, made_for, _dates),
        "horizon": _parsed(rows, "horizon", _numbers),
    }
    tasks = pd.DataFrame(columns).assign(disputed=disputed, counts_from_origin=counts_from_origin)
    # Targets such as the season's peak belong to no date.
    dated = tasks["made_on"].notna() & (tasks["made_for"].notna() | tasks["horizon"].notna())
    if not dated.any():
        raise InputError(f"No forecast is dated. Fill in {made_on}, and {made_for} or horizon.")
    return Submitted(tasks[dated], quantiles[dated], {})


def _chosen(rows: pd.DataFrame, where: Mapping[str, object]) -> pd.DataFrame:
    for name, value in where.items():
        if name not in rows:
            raise InputError(f"The forecasts have no column “{name}”. Choose from: {quoted(rows.columns, 12)}.")
        matching = _parsed(rows, name, lambda texts: texts == str(value)).to_numpy()  # noqa: B023
        if not matching.any():
            raise InputError(f"No forecast has the {name} “{value}”. Choose from: {quoted(rows[name].unique())}.")
        rows = rows[matching]
    return rows


def _quantiles(rows: pd.DataFrame, task: Ints) -> tuple[pd.DataFrame, Bools]:
    """By task and level, and whether each task's rows dispute a value."""
    is_median = (rows["output_type"] == "median").to_numpy()
    level = _parsed(rows, "output_type_id", lambda texts: pd.to_numeric(texts, errors="coerce").round(6))
    if not (is_median | (level == 0.5)).any():
        raise InputError("The forecasts hold no medians. Rows need the output_type “median”, or “quantile” at 0.5.")
    column, levels = pd.factorize(np.where(is_median, np.inf, level.fillna(0)))
    cell = task * len(levels) + column
    if np.bincount(cell).max() > 1:
        # Other columns, such as a place's name, are a choice only if they tell two forecasts of one task apart.
        for name in rows.columns.difference([*_TASK, *_OUTPUT]):
            if rows[name].groupby(cell).nunique().max() > 1:
                raise choose_one(name, rows[name].unique())
    given = _numbers(rows["value"]).to_numpy()
    values = np.full((task.max() + 1, len(levels)), np.nan)
    values[task, column] = given
    disputed = np.bincount(task, np.abs(values[task, column] - given) > 0) > 0
    table = pd.DataFrame(values, columns=levels).reindex(columns=np.union1d(levels, [0.5, np.inf]))
    table[0.5] = table[0.5].fillna(table[np.inf])  # the quantile is preferred to a median that differs
    return table.filter(np.union1d(levels[(levels > 0) & (levels < 1)], [0.5]).tolist()), disputed


def _parsed(rows: pd.DataFrame, name: str, parse: Callable[[Any], Any] = lambda texts: texts) -> "pd.Series[Any]":
    """Each distinct cell is parsed once, from its text. A column that is absent is blank."""
    column = rows[name] if name in rows else pd.Series(np.nan, rows.index)
    which, distinct = pd.factorize(column, use_na_sentinel=False)
    texts = pd.Series(np.asarray(distinct, object), name=name, dtype=object).astype(str).fillna("")
    return pd.Series(parse(texts).array.take(which))


def _dates(texts: "pd.Series[str]") -> "pd.Series[pd.Timestamp]":
    dates = pd.to_datetime(texts.str[:10], format="%Y-%m-%d", errors="coerce")
    if len(unreadable := texts[dates.isna() & ~texts.isin(_BLANK)]):
        raise InputError(f"The forecasts’ {texts.name} must be dates such as 2025-01-04, not {quoted(unreadable, 1)}.")
    return dates


def _numbers(column: "pd.Series[Any]") -> "pd.Series[float]":
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    unreadable = column[~np.isfinite(numbers)].dropna()
    if len(unreadable := unreadable[~unreadable.isin(_BLANK)]):
        raise InputError(f"The forecasts’ {column.name} must be numbers, not {quoted(unreadable, 1)}.")
    return numbers
