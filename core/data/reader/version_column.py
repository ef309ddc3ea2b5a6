"""Which column, if any, says when each value was published."""

import pandas as pd

from ...arrays import Ints
from . import times, versions, words
from .choices import NONE, Reading
from .questions import Answer, UnclearError
from .sheet import Sheet


def named(rows: times.DatedRows, reading: Reading) -> int | None:
    """The column that the user names, or that is headed as_of, issue or the like."""
    sheet = rows.sheet
    if chosen := reading.choices.versions:
        return None if chosen == NONE else sheet.columns([chosen], "versions")[0]
    headed = [
        column
        for column in sheet.describing
        if column not in rows.time
        and sheet.is_named(column, words.VERSION)
        and (column in rows.other_times or (sheet.numeric[column] and not sheet.is_named(column, words.MEASURE)))
    ]
    return max(headed, key=sheet.variety, default=None)


def restating(rows: times.DatedRows, labels: list[int], measures: list[int], reading: Reading) -> int | None:
    """In a table of values, a second date under which the same periods come again, if it restates their values."""
    sheet = rows.sheet
    dated = [column for column in rows.other_times if not sheet.is_named(column, f"{words.START}|{words.END}")]
    if reading.choices.versions or not dated or not measures:
        return None
    kinds = [column for column in labels if not sheet.is_named(column, f"{words.FLAG}|{words.DELAY}")]
    keys = sheet.groups(kinds, rows.times.which)
    for column in sheet.telling_apart(keys, dated):
        is_reported = sheet.is_named(column, words.REPORTED)
        crosses_periods = sheet.told_apart([column], rows.times.which) > sheet.variety(column)
        if not times.holds_time(sheet, column) or not (is_reported or crosses_periods):
            continue
        value = sheet.columns(reading.choices.value, "value") or measures
        settled = _share_that_settle(sheet, column, value[0], keys, reading)
        if is_reported and settled >= 0.9:
            return column
        if reading.choices.add_rows and settled < 0.5:
            return None
        name = sheet.names[column]
        answers = [Answer("Versions: take the latest", {"versions": name})]
        if settled < 0.9:
            answers.append(Answer("More cases: add them up", {"versions": NONE, "add_rows": True}))
        problem = f"The same periods come again under “{name}”. Are their rows versions of one value, or more cases?"
        raise UnclearError(problem, "versions", answers, [name])
    return None


def _share_that_settle(sheet: Sheet, column: int, value: int, keys: Ints, reading: Reading) -> float:
    """A restated value levels off near its highest. Increments die away or jump about, and are often 1."""
    in_order = versions.order(sheet, column, reading).argsort(kind="stable")
    reports = pd.DataFrame({"key": keys, "value": sheet.numbers(value)}).take(in_order).dropna()
    is_last = ~reports["key"].duplicated(keep="last")
    highest_before = reports[~is_last].groupby("key")["value"].max()
    growth = (reports[is_last].set_index("key")["value"] / highest_before[highest_before > 2]).dropna()
    return float(growth.between(0.9, 1.5).mean()) if len(growth) else 0
