"""Files with one row for each case: recognising them, and counting their cases."""

import re
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...errors import InputError
from ...phrases import counted, listed, quoted
from ..calendar import infer_period
from ..dataset import Dataset
from ..periods import DAY
from . import filters, limits, personal, places, timeline, words
from .choices import Reading
from .columns import Columns, numbers_rows
from .questions import Answer, UnclearError
from .sheet import Sheet
from .times import DatedRows

ONE_CASE_A_ROW = Answer("Each row is one case", {"rows": "cases"})
_FEWEST_ROWS = 8  # fewer can fill a calendar by accident
_MOST_ANSWERS = 12
_FEWEST_DATES = 10  # among fewer, none stands apart
_PERIODS_COMPARED = 3
_CASES_EXPECTED = 5  # none come by chance less than once in a hundred
_LONG_SILENCE = 5 * 365  # days


class _Spread(NamedTuple):
    """How rows lie in time. A table of values has one for each period and series; cases come when they come."""

    daily: bool
    collides: bool  # many rows share a date and all their labels
    fills_the_calendar: bool

    @property
    def is_regular(self) -> bool:
        return self.fills_the_calendar or not (self.daily or self.collides)


def is_line_list(rows: DatedRows, columns: Columns, reading: Reading) -> bool:
    sheet = rows.sheet
    has_case_id = any(sheet.is_case_id(column) for column in rows.free)
    has_the_value = any(sheet.is_named(column, words.PLAINLY_A_VALUE) for column in rows.free)
    if reading.choices.value or (has_the_value and not has_case_id):
        return False
    ids = [column for column in sheet.describing if column in rows.free and _identifies_rows(sheet, column)]
    measures = [column for column in columns.measures if column not in ids]
    # With no measures, the value may be among the numbers that were taken to describe a row.
    labels = [column for column in columns.labels if column not in ids and (measures or not sheet.numeric[column])]
    spread = _spread(rows, labels, columns.version)

    if has_the_value:
        verdict = False if spread.is_regular else None
    elif has_case_id:
        may_hold_values = not all(_counts_up(sheet, column) for column in columns.measures)
        verdict = None if may_hold_values and (spread.is_regular if measures else spread.fills_the_calendar) else True
    elif not measures:
        verdict = None if spread.fills_the_calendar and (len(sheet) >= _FEWEST_ROWS or columns.measures) else True
    else:
        verdict = False if spread.is_regular else _verdict_from_hints(rows, measures, bool(ids), spread)
    if verdict is None:
        raise _what_is_a_row(sheet, rows.free)
    return verdict


def _spread(rows: DatedRows, labels: list[int], version: int | None) -> _Spread:
    sheet = rows.sheet
    dates = rows.times.dates
    slots = rows.times.which if version is None else sheet.groups([version], rows.times.which)
    telling = sheet.telling_apart(slots, labels)
    filled = sheet.told_apart(telling, slots)
    period = rows.times.period or infer_period(dates)
    periods = (dates[-1] - dates[0]).days / period.mean_days + 1
    collides = filled < 0.9 * len(sheet)
    series = sheet.told_apart([*telling, *(column for column in labels if sheet.is_named(column, words.AREA))])
    return _Spread(period == DAY, collides, not collides and filled > 0.6 * periods * series)


def _verdict_from_hints(rows: DatedRows, measures: list[int], has_an_id: bool, spread: _Spread) -> bool | None:
    """For irregular rows with numbers: whether they are cases, or None if that cannot be told."""
    sheet = rows.sheet
    describes_people = personal.describes_people(sheet)
    if any(sheet.is_named(column, words.MEASURE) or _mostly_ones(sheet, column) for column in measures):
        return None if describes_people or (spread.daily and has_an_id) else False
    hints_at_cases = has_an_id or any(sheet.is_named(column, "onset") for column in rows.time)
    one_row_each = sheet.told_apart(column for column in sheet.describing if column not in measures) == len(sheet)
    if describes_people or (hints_at_cases and spread.collides and (has_an_id or not one_row_each)):
        return True
    return None if hints_at_cases or (spread.daily and spread.collides) else False


def _what_is_a_row(sheet: Sheet, free: list[int]) -> UnclearError:
    numeric = [column for column in free if sheet.numeric[column]]
    names = sheet.names_of([column for column in numeric if not sheet.is_case_id(column)] or numeric)
    answers = [Answer(f"The value is “{name}”", {"value": name}) for name in names[:_MOST_ANSWERS]]
    if len(names) > 1:
        answers.append(Answer("Each row holds counts or rates", {"rows": "values"}))
    problem = "Is each row one case, or does it hold a count or rate?"
    if not names:
        problem = "No column holds numbers, yet there is one row for each period. Is each row one case?"
    return UnclearError(problem, "rows", [ONE_CASE_A_ROW, *answers], names)


def _identifies_rows(sheet: Sheet, column: int) -> bool:
    """An id, by its name or by being a different code in nearly every row."""
    if sheet.is_case_id(column) or (sheet.is_named(column, words.ROW_NUMBER) and numbers_rows(sheet, column)):
        return True
    if sheet.variety(column) < 0.7 * len(sheet):
        return False
    if sheet.numeric[column]:
        return sheet.is_named(column, words.ID) and not sheet.is_named(column, words.MEASURE)
    coded = all(re.fullmatch(r"[\w/-]*\d[\w/-]*", text) for text in sheet.distinct(column, 50))
    return sheet.is_named(column, words.ID) or (coded and len(sheet) >= _FEWEST_ROWS)


def _counts_up(sheet: Sheet, column: int) -> bool:
    numbers = pd.to_numeric(pd.Series(sheet.distinct(column, 50)), errors="coerce")
    return sheet.is_case_id(column) and bool((numbers.diff().abs() == 1).mean() > 0.5)


def _mostly_ones(sheet: Sheet, column: int) -> bool:
    """As counts are, where a row is written only when there is a case."""
    commonest = np.bincount(sheet.codes[:, column]).argmax()
    return sheet.texts.iloc[commonest] == "1" and "0" not in sheet.labels(column)


def check_results(rows: DatedRows, reading: Reading) -> None:
    """A negative or pending test is no case. Confirmed, probable and suspected ones all are, unless filtered."""
    sheet = rows.sheet
    results = [column for column in sheet.describing if column in rows.free and sheet.holds_results(column)]
    mixed = [column for column in results if sheet.variety(column) > 1]
    if not mixed or filters.wanted(sheet, reading).keys() & {*results}:
        return
    names = sheet.names_of(mixed)
    if all(_says_a_case(text) for column in mixed for text in sheet.distinct(column)):
        statuses = quoted(sheet.distinct(mixed[0]))
        reading.notes.append(f"Cases of every status under “{names[0]}” were counted: {statuses}. Filter for fewer.")
        return
    answers = []
    for column in mixed:
        name = sheet.names[column]
        labels = sorted(sheet.labels(column), key=lambda text: not _says_a_case(text))
        answers += [filters.keeping([(name, text)], reading) for text in labels[:_MOST_ANSWERS]]
        if 1 < len(cases := [(name, text) for text in labels if _says_a_case(text)]) < len(labels):
            answers.append(filters.keeping(cases, reading)._replace(label=listed([text for _, text in cases])))
    answers.append(filters.keeping([(names[0], filters.ANY)], reading)._replace(label="Every row"))
    problem = f"The rows differ in their result or status, under {quoted(names)}. Which count as cases?"
    raise UnclearError(problem, "where", answers, names)


def _says_a_case(text: str) -> bool:
    return bool(re.search(words.A_CASE, text.lower())) and not re.search(words.NO_CASE, text.lower())


def count(rows: DatedRows, wanted: Sheet, whole: Sheet, reading: Reading) -> Dataset:
    """`rows` give the periods and places, since a negative test shows that someone looked. The `wanted` are counted."""
    reading.settle(measure="counts", cumulative=False, value=())
    rows = _without_early_strays(_in_the_past(_without_repeats(rows, reading), reading), reading)
    line = timeline.lay_out(rows.times, reading)
    described = [column for column in rows.sheet.describing if column in rows.free]
    place = places.of_cases(whole, wanted, described, reading)
    within = filters.passing(rows.sheet, places.narrowing(rows.sheet, place, reading), reading)
    sheet = rows.sheet.keep(within)
    is_case = filters.passing(sheet, filters.wanted(sheet, reading), reading)
    if not is_case.any():
        raise InputError("No case that the filter keeps is dated like the others. Check their years.")
    where, names = places.row_places(personal.without_strays(sheet, whole, place, reading), place, reading)
    limits.check_table(len(line.starts), len(names), reading)
    cells = (line.position[within] * len(names) + where)[is_case]
    counts = np.bincount(cells, minlength=len(line.starts) * len(names))
    table = pd.DataFrame(counts.reshape(-1, len(names)), line.starts, pd.Index(names if place else ["Cases"]), float)
    if _ends_unfinished(rows, line):
        reading.notes.append(
            f"Left out the last {line.period.noun} and its {counted(table.iloc[-1].sum(), 'case')}: the list ends "
            f"on {rows.times.dates[-1].date()}, before the {line.period.noun} does."
        )
        table = table.iloc[:-1]
    counted_by = quoted([*reading.choices.time, *sheet.names_of(place)])
    reading.notes.append(f"Each row is one case: {table.to_numpy().sum():,.0f} were counted by {counted_by}.")
    return Dataset(table=table, period=line.period, measure="counts", unit="Cases", private=True)


def _ends_unfinished(rows: DatedRows, line: timeline.Timeline) -> bool:
    """Whether the last period is still running, or is empty on closing days that the periods before had cases on."""
    if len(line.starts) <= _PERIODS_COMPARED:
        return False
    periods_ago = len(line.starts) - 1 - line.position
    day_of_period = (rows.times.dates[rows.times.which] - line.starts[line.position]).days.to_numpy()
    compared = (periods_ago > 0) & (periods_ago <= _PERIODS_COMPARED)
    later = np.bincount(periods_ago[compared & (day_of_period > day_of_period[periods_ago == 0].max())], minlength=1)
    days_with_cases = len(np.unique(rows.times.which[compared]))
    comes_daily = days_with_cases == (line.starts[-1] - line.starts[-1 - _PERIODS_COMPARED]).days
    last_day = line.period.last_day(line.starts[-1])
    is_expected = comes_daily or np.count_nonzero(later >= _CASES_EXPECTED) == _PERIODS_COMPARED
    return bool(last_day.date() > date.today() or (is_expected and rows.times.dates[-1] < last_day))


def _without_repeats(rows: DatedRows, reading: Reading) -> DatedRows:
    """Without an id, two rows that agree may well be two cases."""
    sheet = rows.sheet
    free = set(rows.free)
    named = [column for column in sheet.describing if column in free and sheet.is_named(column, words.CASE_ID)]
    ids = named or [column for column in sheet.describing if column in free and _identifies_rows(sheet, column)]
    if not ids or sheet.variety(ids[0]) == len(sheet):
        return rows
    has_no_id = sheet.mark[sheet.codes[:, ids[0]]]
    first = sheet.first_of_its_kind()
    # Under a name such as "case number", a few values that keep coming back are no ids.
    if sheet.variety(ids[0]) < (first & ~has_no_id).sum() / 2:
        return rows
    kept = first | has_no_id
    if not kept.all():
        reading.notes.append(
            f"Left out {counted((~kept).sum(), 'exact repeat')} of an earlier row, “{sheet.names[ids[0]]}” included."
        )
    if again := np.count_nonzero(kept & ~has_no_id) - len(sheet.distinct(ids[0])):
        reading.notes.append(
            f"“{sheet.names[ids[0]]}” comes again in {counted(again, 'row')} with other details. Each such row "
            "was counted as a case."
        )
    return rows.keep(kept)


def _in_the_past(rows: DatedRows, reading: Reading) -> DatedRows:
    tomorrow = pd.Timestamp(date.today() + timedelta(1))  # it is that already, further east
    future = np.asarray(rows.times.dates > tomorrow)[rows.times.which]
    if future.all():
        raise InputError(f"Every date under {quoted(reading.choices.time)} lies in the future. Check their years.")
    if future.any():
        reading.notes.append(
            f"Left out {counted(future.sum(), 'case')} dated in the future, from row "
            f"{rows.sheet.lines[future][0]:,} on."
        )
    return rows.keep(~future)


def _without_early_strays(rows: DatedRows, reading: Reading) -> DatedRows:
    """A date of birth in the wrong column, or 1900-01-01 for "unknown", would add decades of zeros."""
    if len(rows.times.dates) < _FEWEST_DATES:
        return rows
    days = rows.times.dates.to_numpy("datetime64[D]").astype(np.int64)
    # A stray is one of the earliest few dates, and further from the next than all later ones are from each other.
    few = len(days) // 10
    long_silence = np.diff(days)[:few] > np.maximum(_LONG_SILENCE, days[-1] - days[1 : few + 1])
    if not long_silence.any():
        return rows
    first = np.flatnonzero(long_silence)[-1] + 1
    stray = rows.times.which < first
    reading.notes.append(
        f"Left out {counted(stray.sum(), 'case')} dated years before the others, which start on "
        f"{rows.times.dates[first].date()}, from row {rows.sheet.lines[stray][0]:,} on."
    )
    return rows.keep(~stray)
