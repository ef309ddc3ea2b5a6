"""Keeping the rows that a user asks for."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ...arrays import Bools
from ...phrases import counted, quoted
from . import personal, times, words
from .choices import Reading
from .questions import MOST_ANSWERS, Answer, UnclearError
from .sheet import Sheet
from .times import DatedRows

ANY = "(any)"
_MOST_TEXTS_OFFERED = 5_000  # for all columns together
_MOST_NUMBERS_OFFERED = 60  # in one column; more are measurements, not codes


def wanted(sheet: Sheet, reading: Reading) -> dict[int, list[str]]:
    """The filtered columns, each with the texts to keep."""
    texts: dict[int, list[str]] = {}
    for name, text in reading.choices.where:
        # Written as column=value, a name with an equals sign of its own was cut short.
        for whole_name in sheet.names if "=" in text and name not in sheet.names else ():
            if f"{name}={text}".startswith(f"{whole_name}="):
                text = f"{name}={text}".removeprefix(f"{whole_name}=")
                name = whole_name
                break
        if not sheet.present([name]):
            raise UnclearError(f"There is no column “{name}”.", "where", [_removing(name, reading)], sheet.names)
        texts.setdefault(sheet.columns([name], "where")[0], []).append(" ".join(text.split()))
    return texts


def applied(sheet: Sheet, reading: Reading) -> Sheet:
    """The rows that match every filtered column, in any of the texts given for it."""
    for column, texts in wanted(sheet, reading).items():
        name = sheet.names[column]
        kept = passing(sheet, [column], reading)
        if not kept.any():
            labels = sheet.labels(column)
            raise UnclearError(
                f"No row has {quoted(texts)} under “{name}”. It holds {quoted(labels)}.",
                "where",
                [keeping([(name, label)], reading) for label in labels[:MOST_ANSWERS]],
                [name],
            )
        reading.notes.append(f"Kept the {counted(kept.sum(), 'row')} with {quoted(texts)} under “{name}”.")
        sheet = sheet.keep(kept)
    return sheet


def passing(sheet: Sheet, columns: Iterable[int], reading: Reading) -> Bools:
    """The rows that pass the filters on these columns."""
    passes = np.ones(len(sheet), bool)
    for column in columns:
        spellings = {_spelling(text) for text in wanted(sheet, reading)[column]}
        labelled = zip(sheet.used_codes(column), sheet.labels(column), strict=True)
        codes = [code for code, label in labelled if ANY in spellings or _spelling(label) in spellings]
        passes &= np.isin(sheet.codes[:, column], codes)
    return passes


def before_filters(whole: Sheet, rows: DatedRows, reading: Reading) -> DatedRows:
    """The dated rows that give the file its span, which only a filter on time or version shortens."""
    if rows.whole is whole:
        return rows
    about_time = f"{words.SEASON}|{words.VERSION}"
    timed = [
        column for column in wanted(whole, reading) if column not in rows.free or whole.is_named(column, about_time)
    ]
    sheet = whole.keep(passing(whole, timed, reading))
    found = times.row_times(sheet, rows.time, reading.aside())
    return replace(rows, sheet=sheet, times=found).keep(~found.undated)


def _spelling(text: str) -> str:
    return text.casefold().removesuffix(".0")


def keeping(pairs: list[tuple[str, str]], reading: Reading) -> Answer:
    """The answer that filters on these columns and texts, and leaves the filters on other columns as they are."""
    label = ", ".join(f"{name}: {text or '(empty)'}" for name, text in pairs)
    return Answer(label, {"where": [*_without([name for name, _ in pairs], reading), *pairs]})


def _removing(name: str, reading: Reading) -> Answer:
    return Answer("Remove this filter", {"where": _without([name], reading)})


def _without(names: list[str], reading: Reading) -> list[tuple[str, str]]:
    dropped = {name.casefold() for name in names}
    return [(name, text) for name, text in reading.choices.where if name.casefold() not in dropped]


def refuse_personal(sheet: Sheet, reading: Reading) -> None:
    """A filter is saved with an upload, so it must not hold a detail about someone."""
    for column, texts in wanted(sheet, reading).items():
        if texts != [ANY] and personal.filter_is_personal(sheet, column, texts, reading):
            name = sheet.names[column]
            raise UnclearError(
                f"“{name}” holds details of single people or households, which are never kept, even in a filter.",
                "where",
                [_removing(name, reading)],
                [name],
            )


def offered(reading: Reading) -> list[tuple[str, str]]:
    """Each column and text that a page can list as a filter."""
    sheet = reading.sheet
    if sheet is None:
        return []
    in_use = {*reading.choices.time, *reading.choices.value}
    room = _MOST_TEXTS_OFFERED
    offers = {}
    for column in sorted(sheet.describing, key=sheet.variety):
        most = min(room, _MOST_NUMBERS_OFFERED) if sheet.numeric[column] else room
        if sheet.names[column] in in_use or not 1 < sheet.variety(column) <= most:
            continue
        is_a_series = sheet.numeric[column] and sheet.variety(column) > len(sheet) / 2
        if not is_a_series and not personal.filter_is_personal(sheet, column, [], reading):
            offers[column] = sorted(sheet.labels(column))
            room -= sheet.variety(column)
    return [(sheet.names[column], text) for column in sorted(offers) for text in offers[column]]
