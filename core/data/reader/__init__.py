"""One reader for surveillance tables: long, wide, dates as columns, or one row a case."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ...arrays import Floats, Ints
from ...errors import InputError
from ...phrases import counted, quoted
from ..dataset import Dataset, Measure
from ..frames import measure_of
from ..periods import Period
from . import dates, numbers, roles, rows, timeline
from .cells import MAX_FILE_BYTES, read_cells
from .choices import Choices, Reading, UnclearError
from .sheet import Sheet

__all__ = ["Choices", "Reading", "read", "read_file"]


def read(content: bytes, choices: Choices) -> Reading:
    reading = Reading(choices)
    try:
        sheet = Sheet.find(read_cells(content, reading), reading)
        reading.columns, reading.filters = sheet.names, rows.offer_filters(sheet)
        sheet = rows.filtered(sheet, reading)
        dated = [] if choices.time else roles.date_columns(sheet)
        table, period = _dates_as_columns(sheet, dated, reading) if dated else _dates_in_rows(sheet, reading)
        table, period = timeline.unfolded(table, period, reading)
        table = timeline.trimmed(timeline.increases(table, period, reading), reading)
        measure: Measure = "rates" if reading.choices.measure == "rates" else "counts"
        unit = reading.choices.value[0] if len(reading.choices.value) == 1 else {"counts": "Cases"}.get(measure, "Rate")
        reading.outcome = Dataset(table=table, period=period, measure=measure, unit=unit, private=True)
    except InputError as error:
        reading.outcome = error
    return reading


def read_file(file: str | Path | bytes, choices: Choices) -> tuple[Dataset, list[str]]:
    """For the command line and Python, which alone may open paths. Returns the data and the reader's notes."""
    if isinstance(file, bytes):
        content, title = file, Dataset.title
    else:
        try:
            with Path(file).expanduser().open("rb") as opened:
                content, title = opened.read(MAX_FILE_BYTES + 1), Path(file).stem
        except OSError as error:
            raise InputError(f"“{file}” cannot be opened: {error.strerror}.") from None
    reading = read(content, choices)
    return replace(reading.dataset(), title=title), reading.notes


def _dates_in_rows(sheet: Sheet, reading: Reading) -> tuple[pd.DataFrame, Period]:
    candidates = roles.time_candidates(sheet)
    time, moments, implied = _time(sheet, candidates, reading)
    times = {column for columns in [time, *candidates] for column in columns}
    free = [column for column in range(len(sheet.names)) if column not in times]
    named_value = reading.choices.value
    dated = rows.dated_rows(sheet, time, moments, reading)
    sheet, moments = sheet.keep(dated), moments[dated]
    if not reading.choices.rows:
        reading.settle(rows="cases" if not named_value and roles.is_line_list(sheet, free) else "values")
    counting = reading.choices.rows == "cases"
    if not counting:
        rows.check_one_length(sheet, time, moments, sorted(times), reading)
    position, periods, period = timeline.place_in_time(moments, implied, reading)
    free = sorted(set(free) - set(sheet.columns(named_value, "value")))
    place = roles.place_columns(sheet, free, moments.to_numpy().astype(np.int64), reading)
    kept, where, names = _places(sheet, place, reading)
    sheet, keys = sheet.keep(kept), position[kept] * len(names) + where
    timeline.check_size(len(periods), len(names))
    if counting:
        reading.notes.append(f"Each row is one case: {len(keys):,} were counted by {quoted(reading.choices.time)}.")
        reading.settle(measure="counts", cumulative=False, value=())
        counts = np.bincount(keys, minlength=len(periods) * len(names)).reshape(len(periods), -1)
        return pd.DataFrame(counts, periods, pd.Index(names if place else ["Cases"]), float), period

    value = roles.value_columns(sheet, [column for column in free if column not in place], bool(place), reading)
    if len(value) == 1:
        reading.settle(value=sheet.names[value[0]])
    elif len(names) > 1:
        raise UnclearError("With a place column, choose one value column.", "value")
    if not place or len(value) > 1:
        names = [sheet.names[column] for column in value]
        timeline.check_size(len(periods), len(names))
    filled, values = _values(sheet, keys, value, [*time, *place], reading)
    table = np.full((len(periods) * len(names) // len(value), len(value)), np.nan)
    table[filled] = values
    return pd.DataFrame(table.reshape(len(periods), -1), periods, pd.Index(names)), period


def _time(
    sheet: Sheet, candidates: list[list[int]], reading: Reading
) -> tuple[list[int], pd.DatetimeIndex, Period | None]:
    if reading.choices.time:
        candidates = [sheet.columns(reading.choices.time, "time")]
    if not candidates:
        raise UnclearError(f"No dates or weeks were found in {quoted(sheet.names)}. Choose the time column.", "time")
    time, *others = candidates
    reading.settle(time=[sheet.names[column] for column in time])
    moments, implied = rows.row_dates(sheet, time, reading)
    if others and timeline.crowds_a_period(moments) and sheet.groups(others[0]).max() == sheet.groups(time).max():
        reading.notes.append(f"Passed over “{sheet.names[time[0]]}”, which puts two of its dates in one week.")
        reading.settle(time=())
        return _time(sheet, others, reading)
    return time, moments, implied


def _dates_as_columns(sheet: Sheet, dated: list[int], reading: Reading) -> tuple[pd.DataFrame, Period]:
    names = [sheet.names[column] for column in dated]
    moments, implied = dates.parse(names, "", reading)
    dated, moments = [column for column, known in zip(dated, moments.notna(), strict=True) if known], moments.dropna()
    holds_values = np.count_nonzero(sheet.codes[:, dated], axis=1) > 0
    if not holds_values.any():
        raise InputError("The columns are named like dates, but hold no values.")
    if all(re.fullmatch(r"\d{4}[-/]\d\d", name) and int(name[5:]) == (int(name[:4]) + 1) % 100 for name in names):
        raise InputError(
            "The columns are seasons. Put them in one column, beside the week or month, and add the file again."
        )
    if not holds_values.all():
        reading.notes.append(f"Left out {counted((~holds_values).sum(), 'row')} with no values, such as footnotes.")
    sheet = sheet.keep(holds_values)
    position, periods, period = timeline.place_in_time(moments, implied, reading)
    if len(set(position)) < len(position):
        raise InputError(f"Two date columns fall in the same {period.noun}. Remove one, or choose a shorter period.")
    free = sorted(set(range(len(sheet.names))) - set(dated))
    place = roles.place_columns(sheet, free, np.zeros(len(sheet.codes), np.int64), reading)
    unused = [sheet.names[column] for column in free if column not in place]
    reading.notes.append(f"Dates are in {len(dated):,} columns" + (f"; left out {quoted(unused)}." if unused else "."))
    kept, where, names = _places(sheet, place, reading)
    timeline.check_size(len(periods), len(names))
    where, values = _values(sheet.keep(kept), where, dated, place, reading)
    table = np.full((len(periods), len(names)), np.nan)
    table[np.ix_(position, where)] = values.T
    return pd.DataFrame(table, periods, pd.Index(names)), period


def _places(sheet: Sheet, columns: list[int], reading: Reading) -> tuple[Ints, Ints, list[str]]:
    """The rows that are not totals, their places, and the places' names."""
    reading.settle(location=[sheet.names[column] for column in columns])
    where, names = rows.row_places(sheet, columns)
    unnamed = np.count_nonzero(~sheet.codes[:, columns].any(axis=1)) if columns else 0
    if unnamed > len(where) / 2 and reading.choices.rows != "cases":
        raise InputError(
            f"{unnamed:,} rows name no place. If it is written only once for a group of rows, fill it down."
        )
    parts = np.array([not roles.SUBTOTAL.search(name) for name in names])
    if parts.any() and not parts.all():
        reading.notes.append(f"Left out the rows of {quoted(np.array(names)[~parts])}, which sum the other places.")
        kept = np.flatnonzero(parts[where])
        return kept, (np.cumsum(parts) - 1)[where[kept]], np.array(names)[parts].tolist()
    return np.arange(len(where)), where, names


def _values(sheet: Sheet, keys: Ints, columns: list[int], used: list[int], reading: Reading) -> tuple[Ints, Floats]:
    values = numbers.parse(sheet.codes[:, columns], sheet.texts, sheet.separator, sheet.lines, reading)
    if not reading.choices.measure:
        named_rate = all(re.search(roles.RATE, sheet.words[column]) for column in columns)
        reading.settle(measure="rates" if named_rate else measure_of(values))
    return rows.one_row_each(sheet, keys, values, [*used, *columns], reading)
