"""Which rows count: filters, dates, places, and rows that compete for one place and period."""

import re

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats, Ints
from ...errors import InputError
from ...phrases import counted, quoted
from ..periods import Period
from . import dates, roles
from .choices import Reading, UnclearError
from .sheet import Sheet

_MOST_FILTER_VALUES = 60
_LONGEST_NAME = 200
_LENGTH_CLASSES = [4, 11, 20, 45, 135]  # days: a day, a week, two weeks, a month, a quarter, longer


def offer_filters(sheet: Sheet) -> list[tuple[str, str]]:
    values = {name: sheet.distinct(column) for column, name in enumerate(sheet.names[:_MOST_FILTER_VALUES])}
    most = [5 if numeric else _MOST_FILTER_VALUES for numeric in sheet.numeric]
    return [
        (name, text)
        for (name, texts), limit in zip(values.items(), most, strict=False)
        for text in (sorted(texts) if 1 < len(texts) <= limit else ())
    ]


def filtered(sheet: Sheet, reading: Reading) -> Sheet:
    """Rows that match every filtered column, in any of the values given for it."""
    wanted: dict[int, list[str]] = {}
    for name, text in reading.choices.where:
        wanted.setdefault(sheet.columns([name], "where")[0], []).append(text.strip())
    for column, texts in wanted.items():
        spellings = [text.lower().removesuffix(".0") for text in texts]
        kept = sheet.texts.str.lower().str.removesuffix(".0").isin(spellings).to_numpy()[sheet.codes[:, column]]
        if not kept.any():
            raise UnclearError(
                f"No row has {quoted(texts)} under “{sheet.names[column]}”. It holds {quoted(sheet.distinct(column))}.",
                "where",
            )
        reading.notes.append(
            f"Kept the {counted(kept.sum(), 'row')} with {quoted(texts)} under “{sheet.names[column]}”."
        )
        sheet = sheet.keep(kept)
    return sheet


def row_dates(sheet: Sheet, columns: list[int], reading: Reading) -> tuple[pd.DatetimeIndex, Period | None]:
    columns = sorted(columns, key=lambda column: roles.holds_time(sheet, column) != "year")
    groups, parts = sheet.joined(columns)
    header = " ".join(sheet.words[column] for column in columns)
    if len(columns) > 1:
        parts = [[part.removesuffix(".0") for part in own] for own in parts]
    if roles.holds_seasons(sheet, columns[0]):
        parts = _in_calendar_years(parts, sheet.names[columns[0]], reading)
    for word, letter in {dates.WEEK_WORD: "week ", roles.QUARTER_WORD: "Q"}.items():
        if len(columns) == 2 and re.search(word, sheet.words[columns[1]]):
            parts = [[year, letter + re.sub(r"^\D+", "", number)] for year, number in parts]
    # Cutting the time of day first leaves few texts to parse.
    codes, texts = pd.factorize(pd.Series(map(" ".join, parts)).str.replace(r"[T ]\d{1,2}:\d\d.*", "", regex=True))
    found, period = dates.parse(texts.tolist(), header, reading)
    return found[codes][groups], period


def _in_calendar_years(parts: list[list[str]], name: str, reading: Reading) -> list[list[str]]:
    opening = reading.choices.season_start
    if len(parts[0]) > 1 and not opening:
        raise UnclearError(
            f"“{name}” holds years that run across New Year. Give the week or month in which they start "
            "(season_start).",
            "season_start",
        )

    def moved(season: str, *rest: str) -> list[str]:
        year = re.search(r"\d{4}", season)
        return (
            [str(int(year[0]) + (bool(rest) and dates.number_of(rest[0]) < (opening or 0))), *rest]
            if year
            else [""] * (1 + len(rest))
        )

    return [moved(*own) for own in parts]


def dated_rows(sheet: Sheet, columns: list[int], moments: pd.DatetimeIndex, reading: Reading) -> Bools:
    undated = np.asarray(moments.isna())
    if undated.all():
        names = quoted([sheet.names[column] for column in columns])
        raise UnclearError(f"No dates were found under {names}. Choose another time column.", "time")
    if undated.mean() > 0.75 and undated.sum() > 30 and reading.choices.rows != "cases":
        raise UnclearError(
            f"{undated.sum():,} of {len(undated):,} rows have no date. If it is written only once for a group of rows, "
            "fill it down. Otherwise choose another time column, or rows: cases for a line list.",
            "time",
        )
    if undated.any():
        texts = [text for own in sheet.keep(undated).joined(columns)[1] if (text := " ".join(own).strip())]
        reading.notes.append(
            f"Left out {counted(undated.sum(), 'undated row')}, from row {sheet.lines[undated][0]:,} on"
            + (f": {quoted(texts, 3)}." if texts else ".")
        )
    return ~undated


def check_one_length(
    sheet: Sheet, time: list[int], starts: pd.DatetimeIndex, others: list[int], reading: Reading
) -> None:
    """Rows with start and end dates may mix weeks with years, even where no two share a date."""
    ends = [
        other for other in others if {"start", "end"} <= {*sheet.words[other].split(), *sheet.words[time[0]].split()}
    ]
    if not ends:
        return
    days = (
        (pd.Series(row_dates(sheet, ends[:1], Reading(reading.choices))[0] - starts).dt.days.abs() + 1).ffill().bfill()
    )
    classes = np.digitize(days, _LENGTH_CLASSES)
    if classes.min() == classes.max():
        return

    def confusion(column: int) -> tuple[int, int]:
        return -pd.crosstab(sheet.codes[:, column], classes).max(axis=1).sum(), len(sheet.distinct(column))

    telling = sorted(sheet.columns(list(dict(reading.filters)), "where"), key=confusion)
    raise UnclearError(
        f"The rows cover periods of different lengths, from {days.min():.0f} to {days.max():.0f} days. Keep one kind "
        f"with a filter (where){f', such as on “{sheet.names[telling[0]]}”' if telling else ''}.",
        "where",
    )


def row_places(sheet: Sheet, columns: list[int]) -> tuple[Ints, list[str]]:
    """Each row's place, and the sorted names. Spellings that differ only in case or a final mark are one place."""
    groups, parts = sheet.joined(columns)
    names = [", ".join(part for part in own if part and (len(own) == 1 or part != "NA")) or "Unknown" for own in parts]
    if max(map(len, names)) > _LONGEST_NAME:
        raise UnclearError(f"Place names may have {_LONGEST_NAME} characters. Choose another place column.", "location")
    _, first, merged = np.unique(
        [name.casefold().rstrip(".*†‡") for name in names], return_index=True, return_inverse=True
    )
    return merged[groups], [names[number] for number in first]


def one_row_each(sheet: Sheet, keys: Ints, values: Floats, used: list[int], reading: Reading) -> tuple[Ints, Floats]:
    """One row of values for each key. Identical rows are one; rows that differ are added only on request."""
    repeated = pd.Series(keys).duplicated(keep=False).to_numpy()
    if not repeated.any():
        return keys, values
    rivals, copies = sheet.keep(repeated), np.zeros(len(keys), bool)
    copies[repeated] = pd.DataFrame(rivals.codes).assign(key=keys[repeated]).duplicated()
    if reading.choices.add_rows:
        return _added(sheet, keys, values, used, reading)
    if copies.any():
        reading.notes.append(f"Left out {counted(copies.sum(), 'exact repeat')} of an earlier row.")
        return one_row_each(sheet.keep(~copies), keys[~copies], values[~copies], used, reading)
    first, second = rivals.lines[keys[repeated] == keys[repeated][0]][:2]
    varying = _varying(rivals, keys[repeated], used)
    named = [sheet.names[column] for column in varying if not sheet.numeric[column]] or [
        sheet.names[c] for c in varying
    ]
    remedy = (
        f"They differ in {quoted(named)}: keep one kind with a filter (where)" if named else "Remove the wrong ones"
    )
    if reading.choices.measure == "counts":
        remedy += ", choose rows: cases if each row is one case, or add the counts up (add_rows)"
    raise UnclearError(
        f"Several different rows give the same place and period, such as rows {first:,} and {second:,}. {remedy}.",
        "where",
    )


def _varying(sheet: Sheet, keys: Ints, used: list[int]) -> list[int]:
    count, others = len(pd.unique(keys)), sorted(set(range(len(sheet.names))) - set(used))
    return [column for column in others if sheet.groups([column], keys).max() >= count]


def _added(sheet: Sheet, keys: Ints, values: Floats, used: list[int], reading: Reading) -> tuple[Ints, Floats]:
    if reading.choices.measure == "rates":
        raise InputError("These values are rates, which are never added. Keep one kind of row with a filter (where).")
    for column in _varying(sheet, keys, used):
        for total in filter(roles.TOTAL.fullmatch, sheet.distinct(column)):
            raise UnclearError(
                f"Adding the rows would count cases twice, as “{sheet.names[column]}” includes “{total}”. "
                "Keep those rows with a filter (where) instead.",
                "where",
            )
    sums = pd.DataFrame(values).groupby(keys).sum(skipna=False)
    reading.notes.append(f"Added {len(keys):,} rows into {len(sums):,}. A sum with a missing part is missing.")
    return sums.index.to_numpy(), sums.to_numpy()
