"""A model's forecasts in the hubverse's model-output format, read as one median a place, date and lead."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.states import STATES
from ..errors import InputError
from ..phrases import quoted

_SUFFIXES = (".csv", ".parquet")
_DATED_FILE = re.compile(r"\d{4}-\d\d-\d\d-(.+)")  # the round's date, then the model
_MADE_ON = ("reference_date", "origin_date", "forecast_date")
_NEEDED = ("location", "output_type", "value")
_NOT_A_CHOICE = {*_MADE_ON, *_NEEDED, "horizon", "target_end_date", "output_type_id"}
_UNNAMED = "Your model"
_PLACE_CODES = {"us": "united states", "72": "puerto rico", "pr": "puerto rico"} | {
    code.casefold().lstrip("0"): state.name.casefold() for state in STATES for code in (state.fips, state.postal)
}


@dataclass(frozen=True)
class HubForecasts:
    model: str
    medians: pd.DataFrame  # location, made_on, value, and one or both of horizon and target_end_date
    made_on: str  # the name of the column that dated the forecasts

    def for_dataset(self, dataset: Dataset) -> pd.DataFrame:
        """Those for the data's places and dates: location, position (of the period forecast), lead and value."""
        if dataset.days is None:
            raise InputError("Forecasts can only be compared with dated data. Give the data a date index.")
        places = {_place_key(place): place for place in dataset.places}
        location = self.medians["location"].map(_place_key).map(places)
        if location.isna().all():
            raise InputError(
                f"The forecasts are for {quoted(self.medians['location'].unique(), 3)}, and {dataset.title} has none "
                f"of those places: it has {quoted(dataset.places, 3)}."
            )
        made_in = _positions(self.medians["made_on"], dataset)
        if "target_end_date" in self.medians:
            position = _positions(self.medians["target_end_date"], dataset)
        else:
            position = made_in + self.medians["horizon"]
        if self.made_on == "origin_date" and "horizon" in self.medians:
            lead = self.medians["horizon"]  # such hubs count from the last period known
        else:
            lead = position - made_in + 1  # the period in which a forecast is made is not yet reported
        table = pd.DataFrame({"location": location, "position": position, "lead": lead, "value": self.medians["value"]})
        if table.assign(made_on=self.medians["made_on"]).dropna().duplicated(["location", "made_on", "position"]).any():
            raise InputError(
                f"The forecasts are for shorter periods than the data, which are read as {dataset.period.adjective}. "
                "Set the period to that of the forecasts, with --period or period= in Python."
            )
        table = table[table["lead"] >= 1].dropna()
        return table[table["position"].between(0, len(dataset.table) - 1)].astype({"position": int, "lead": int})


def read(source: str | Path | pd.DataFrame, where: Mapping[str, object]) -> HubForecasts:
    """A file, a folder of files or a table. `where` keeps the rows with these values, such as one target's."""
    if not isinstance(source, str | Path | pd.DataFrame):
        raise InputError("Give the forecasts as the path of a file or folder, or as a DataFrame.")
    if isinstance(source, pd.DataFrame):
        rows = _medians(source, "The table of forecasts")
    else:
        rows = pd.concat([_file_medians(path) for path in _files(Path(source), where)], ignore_index=True)
    if rows.empty:
        raise InputError("The forecasts hold no medians. Rows need the output_type “median”, or “quantile” at 0.5.")
    made_on = next(name for name in _MADE_ON if name in rows)
    rows = _chosen(_dated(rows), where)
    medians = pd.DataFrame({"location": rows["location"].astype(str), "made_on": _dates(rows[made_on])})
    if "horizon" in rows:
        medians["horizon"] = _numbers(rows["horizon"])
    if "target_end_date" in rows:
        medians["target_end_date"] = _dates(rows["target_end_date"])
    task = list(medians.columns)
    medians["value"] = _numbers(rows["value"])
    medians = medians.drop_duplicates()  # a median may also be given as a quantile
    if (repeated := medians[medians.duplicated(task)]).size:
        raise InputError(
            f"There are different medians for the same forecast, such as that for “{repeated['location'].iloc[0]}” "
            f"made on {repeated['made_on'].iloc[0].date()}. Keep one of each."
        )
    names = rows["model_id"].dropna().tolist() if "model_id" in rows else []
    return HubForecasts(str(next(iter(names), _UNNAMED)), medians, made_on)


def _files(source: Path, where: Mapping[str, object]) -> list[Path]:
    if not source.exists():
        raise InputError(f"There is no file or folder “{source}”.")
    if not source.is_dir():
        return [source]
    files = sorted(path for path in source.rglob("*") if path.suffix.lower() in _SUFFIXES and path.is_file())
    if not files:
        raise InputError(f"The folder “{source}” holds no CSV or Parquet file.")
    # A hub's folder holds gigabytes, so the model is settled from the files' names before any is read.
    models = sorted({model for path in files if (model := _model_of(path))})
    if len(models) < 2:
        return files
    if where.get("model_id") not in models:
        raise InputError(f"“{source}” holds several models: {quoted(models)}. Name one model’s folder.")
    return [path for path in files if _model_of(path) == where["model_id"]]


def _model_of(path: Path) -> str | None:
    named = _DATED_FILE.fullmatch(path.stem)
    return named[1] if named else None


def _file_medians(path: Path) -> pd.DataFrame:
    try:
        # As text, so that FIPS codes keep their leading zero.
        rows = pd.read_parquet(path) if path.suffix.lower() == ".parquet" else pd.read_csv(path, dtype=str)
    except (OSError, ValueError):
        raise InputError(f"“{path.name}” cannot be read as a CSV or Parquet file.") from None
    if "model_id" not in rows and (model := _model_of(path)):
        rows["model_id"] = model
    return _medians(rows, f"“{path.name}”")


def _medians(rows: pd.DataFrame, subject: str) -> pd.DataFrame:
    for choices in [*([name] for name in _NEEDED), _MADE_ON, ["target_end_date", "horizon"]]:
        if not any(name in rows for name in choices):
            raise InputError(
                f"{subject} is not in the hubverse’s model-output format: it has no column “{choices[0]}”."
            )
    level = pd.to_numeric(rows.get("output_type_id", pd.Series(np.nan, rows.index)), errors="coerce")
    is_median = (rows["output_type"] == "median") | ((rows["output_type"] == "quantile") & np.isclose(level, 0.5))
    return rows[is_median].reset_index(drop=True)


def _dated(rows: pd.DataFrame) -> pd.DataFrame:
    """Without targets such as the season's peak, which belong to no date."""
    dated = rows.dropna(subset="target_end_date" if "target_end_date" in rows else "horizon")
    if dated.empty:
        raise InputError("No forecast is for a date. Fill in target_end_date or horizon.")
    return dated


def _chosen(rows: pd.DataFrame, where: Mapping[str, object]) -> pd.DataFrame:
    """The rows of one model and target. Mixing them would compare unlike things."""
    for name, value in where.items():
        if name not in rows:
            raise InputError(f"The forecasts have no column “{name}”. Choose from: {quoted(rows.columns, 12)}.")
        matching = rows[name].astype(str) == str(value)
        if not matching.any():
            raise InputError(f"No forecast has the {name} “{value}”. Choose from: {quoted(rows[name].unique())}.")
        rows = rows[matching]
    task = [name for name in rows.columns if name in _NOT_A_CHOICE - {"value"}]
    for name in rows.columns.difference(list(_NOT_A_CHOICE)):
        # Other columns, such as a place's name, are a choice only if they tell two forecasts of one task apart.
        if rows[name].nunique() > 1 and (name in ("model_id", "target") or _varies_within(rows, task, name)):
            raise InputError(
                f"The forecasts have more than one {name}: {quoted(rows[name].unique())}. Choose one with "
                f'--forecasts-where "{name}=…", or forecasts_where= in Python.'
            )
    return rows


def _varies_within(rows: pd.DataFrame, task: list[str], name: str) -> bool:
    return len(rows.drop_duplicates([*task, name])) > len(rows.drop_duplicates(task))


def _dates(column: "pd.Series[str]") -> "pd.Series[pd.Timestamp]":
    dates = pd.to_datetime(column.astype(str).str[:10], format="%Y-%m-%d", errors="coerce")
    if dates.isna().any():
        raise InputError(
            f"The forecasts’ {column.name} must be dates such as 2025-01-04, not {quoted(column[dates.isna()], 1)}."
        )
    return dates


def _numbers(column: "pd.Series[str]") -> "pd.Series[float]":
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    unreadable = column.notna() & ~np.isfinite(numbers)
    if unreadable.any():
        raise InputError(f"The forecasts’ {column.name} must be numbers, not {quoted(column[unreadable], 1)}.")
    return numbers


def _place_key(place: str) -> str:
    """The same for a state's name, postal code and FIPS code, and for a code with or without its leading zero."""
    key = place.strip().casefold()
    key = key.lstrip("0") if key.isdigit() else key
    return _PLACE_CODES.get(key, key)


def _positions(dates: "pd.Series[pd.Timestamp]", dataset: Dataset) -> "pd.Series[int]":
    """The period that holds each date, counted from the data's first and on past their last."""
    first = dataset.table.index[0]
    if dataset.period.days:
        return pd.Series((dates - first).dt.days // dataset.period.days)
    return pd.Series((12 * (dates.dt.year - first.year) + dates.dt.month - first.month) // dataset.period.months)
