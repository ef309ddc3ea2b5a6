"""Which columns give the time, and each row's date."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

import numpy as np
import pandas as pd

from ...arrays import Bools
from ...errors import InputError
from ...phrases import counted, quoted
from ..calendar import infer_period, period_starts
from . import dates, limits, words
from .choices import Reading
from .dates import Times
from .labels import DAY_KINDS, as_plain_number, labels_of, number_of, without_time_of_day
from .questions import Answer, UnclearError
from .sheet import Sheet

_SAMPLE = 100  # different texts by which a column is judged
_A_LIFE_EARLIER = 8  # years between the middles of a column of births and a column of events
_NEAR_MIDNIGHT_IN_UTC = r"\d{4}[-/]\d\d[-/]\d\d[T ](2[123]|00):00[:.0]* ?(Z|UTC|\+00:?(00)?)"
_LAYOUT = (
    "No dates were found, in a column or in the names of columns. Give each row or column its date or its week, year "
    "included: for example, the header “week,place,cases” above rows such as “2026-W01,North,12”, or the header "
    "“place,2026-W01,2026-W02” above rows such as “North,12,19”."
)


@dataclass(frozen=True)
class DatedRows:
    sheet: Sheet
    times: Times
    time: list[int]  # the columns that give them
    other_times: list[int]
    whole: Sheet  # with the undated rows
    is_a_guess: bool

    @property
    def free(self) -> list[int]:
        """The columns that are not about time."""
        taken = {*self.time, *self.other_times}
        return [column for column in range(len(self.sheet.names)) if column not in taken]

    def keep(self, rows: Bools) -> "DatedRows":
        return replace(self, sheet=self.sheet.keep(rows), times=self.times.keep(rows))


def dated_rows(sheet: Sheet, reading: Reading) -> DatedRows:
    possible = _candidates(sheet)
    is_a_guess = not reading.choices.time
    time, times = _choose(sheet, possible, reading)
    spoken_for = {*time, *sheet.columns(reading.choices.value, "value")}
    others = sorted({column for columns in possible for column in columns} - spoken_for)
    rows = DatedRows(sheet, times, time, others, sheet, is_a_guess)
    return rows.keep(_have_dates(sheet, time, times, possible, reading))


def check_date_of_cases(rows: DatedRows, reading: Reading) -> None:
    """A case has many dates. Its onset is taken unasked, if most cases have one; no other wins by its position."""
    sheet = rows.whole
    if not rows.is_a_guess or len(rows.time) > 1:
        return
    (taken,) = rows.time
    earliest = _middle_year(sheet, taken) - _A_LIFE_EARLIER
    rivals = [
        column
        for column in rows.other_times
        if sheet.variety(column) > 1
        and not sheet.is_named(column, f"{words.BIRTH}|{words.VERSION}")
        and holds_time(sheet, column) in DAY_KINDS
        and _middle_year(sheet, column) >= earliest
    ]
    if sheet.is_named(taken, "onset"):
        rivals = [column for column in rivals if sheet.filled[column] > 2 * len(rows.sheet)]
    if not rivals:
        return
    columns = sorted([taken, *rivals], key=lambda column: -sheet.filled[column])
    answers = [
        Answer(
            f"{sheet.names[column]} ({sheet.filled[column]:,} of {len(sheet):,} rows)", {"time": sheet.names[column]}
        )
        for column in columns
    ]
    reading.settle(time=())
    reading.notes.clear()  # they are about the guess
    raise UnclearError(
        "The cases have several dates. By which are they counted?", "time", answers, sheet.names_of(columns)
    )


def check_filled_down(rows: DatedRows) -> None:
    """A pivot table writes a date once for its group of rows. Leaving the others out would lose whole places."""
    sheet = rows.whole
    among_dated = (sheet.lines > rows.sheet.lines[0]) & (sheet.lines < rows.sheet.lines[-1])
    blank = np.count_nonzero(among_dated & ~sheet.codes[:, rows.time].all(axis=1))
    if blank > max(len(rows.sheet) / 2, 3):
        raise InputError(
            f"{blank:,} of {len(sheet):,} rows have no date under {quoted(sheet.names_of(rows.time))}. If it is "
            "written only once for a group of rows, fill it down. Otherwise remove those rows."
        )


def holds_seasons(sheet: Sheet, column: int) -> bool:
    """Years that run across New Year: written as 2021-22, or under a name such as "fiscal year"."""
    named = sheet.is_named(column, words.SEASON)
    if sheet.numeric[column] and not named:
        return False
    texts = sheet.distinct(column, _SAMPLE)
    years = [re.fullmatch(r"(?:FY ?)?(\d{4})(?: ?[-/–] ?(\d\d|\d{4}))?", text) for text in texts]
    spans = [bool(year and year[2] and (int(year[2]) - int(year[1])) % 100 == 1) for year in years]
    return bool(years) and all(years) and (named or (len(years) > 1 and all(spans)))


def holds_time(sheet: Sheet, column: int) -> str | None:
    """The kind of time that most of a column holds. Bare numbers count only under a fitting name, or up front."""
    if holds_seasons(sheet, column):
        return "year"
    named = sheet.is_named(column, f"{words.TIME}|{words.VERSION}")
    bare_numbers = sheet.numeric[column] and not named
    if bare_numbers and column > 0:
        return None
    texts = sheet.distinct(column, _SAMPLE)
    kinds = [found.kind for found in labels_of(texts, serial=named) if found]
    if not kinds or len(kinds) < len(texts) * (0.9 if bare_numbers else 0.5):
        return None
    return max(dict.fromkeys(kinds), key=kinds.count)


def numbers_the_year(sheet: Sheet, column: int, name: str) -> bool:
    """Whether a column holds the weeks, months, quarters or days that `name` stands for, without their year."""
    if name == words.MONTH and not sheet.numeric[column] and 2 < sheet.variety(column) <= 30:
        texts = [text for text in sheet.distinct(column) if text.rstrip(".").isalpha()]
        if len(texts) > 2 and sum(number_of(text) > 0 for text in texts) > 0.75 * sheet.variety(column):
            return True
    if not sheet.is_named(column, name) or not 1 < sheet.variety(column) <= 120:
        return False
    # "Cases this week" is no week.
    numbers = [number_of(text) or int(re.sub(r"\D", "", text)[:9] or 0) for text in sheet.distinct(column)]
    return sum(1 <= number <= 53 for number in numbers) > 0.7 * len(numbers)


def _candidates(sheet: Sheet) -> list[list[int]]:
    """Every column, or set of columns, that could give the time."""
    kinds = {column: kind for column in sheet.describing if (kind := holds_time(sheet, column))}
    found = [[column] for column, kind in kinds.items() if kind != "year"]
    years = [column for column, kind in kinds.items() if kind == "year"]
    if not years:
        return found
    year = min(years, key=lambda column: (sheet.is_named(column, words.BIRTH), holds_seasons(sheet, column)))

    def part(name: str) -> list[int]:
        fitting = [
            column for column in sheet.describing if column not in kinds and numbers_the_year(sheet, column, name)
        ]
        return sorted(fitting, key=lambda column: not sheet.is_named(column, words.ONLY_TIME))[:1]

    month = part(words.MONTH)
    finer = [part(words.WEEK), month + part(words.DAY) if month else [], part(words.QUARTER)]
    return [*found, *([year, *columns] for columns in finer if columns), [year]]


def _choose(sheet: Sheet, possible: list[list[int]], reading: Reading) -> tuple[list[int], Times]:
    if reading.choices.time:
        ranked = [sheet.columns(reading.choices.time, "time")]
    elif possible:
        ranked = _ranked(sheet, possible)
    else:
        raise UnclearError(_LAYOUT)
    while True:
        columns, *others = ranked
        reading.settle(time=sheet.names_of(columns))
        times = row_times(sheet, columns, reading)
        if not (others and _crowds_a_period(times) and sheet.told_apart(others[0]) == sheet.told_apart(columns)):
            return columns, times
        reading.notes.append(f"Passed over “{sheet.names[columns[0]]}”, which puts two of its dates in one week.")
        ranked = others


def _ranked(sheet: Sheet, possible: list[list[int]]) -> list[list[int]]:
    """The likeliest first. When a value was published, or a patient born, is no one's time axis."""
    if len(possible) == 1:
        return possible
    middles = {columns[0]: _middle_year(sheet, columns[0]) for columns in possible}
    sizes = {tuple(columns): sheet.told_apart(columns) for columns in possible}
    latest = max((middles[columns[0]] for columns in possible if sizes[tuple(columns)] > 10), default=0)

    def is_aside(columns: list[int]) -> bool:
        born = sheet.is_named(columns[0], words.BIRTH) or middles[columns[0]] < latest - _A_LIFE_EARLIER
        is_version = sheet.is_named(columns[0], words.VERSION) or reports_on_other_dates(columns)
        return (born and sizes[tuple(columns)] > len(sheet) / 2) or is_version

    def reports_on_other_dates(columns: list[int]) -> bool:
        if not sheet.is_named(columns[0], words.REPORTED):
            return False
        others = [other for other in possible if not sheet.is_named(other[0], words.REPORTED) and not is_aside(other)]
        return any(sheet.told_apart(columns + other) > 1.2 * sizes[tuple(columns)] for other in others)

    finest = max((sizes[tuple(columns)] for columns in possible if not is_aside(columns)), default=0)

    def doubts(columns: list[int]) -> tuple[bool, ...]:
        aside = is_aside(columns) or sheet.is_named(columns[0], words.BIRTH)
        return aside, 2 * sizes[tuple(columns)] < finest, not sheet.is_named(columns[0], "onset")

    return sorted(possible, key=doubts)


def _middle_year(sheet: Sheet, column: int) -> float:
    """Of rows spread through the file, so that their order does not matter."""
    codes = sheet.codes[:: max(len(sheet) // _SAMPLE, 1), column]
    years = [found.year for found in labels_of(sheet.texts.take(codes).tolist(), serial=True) if found]
    return median(years) if years else 0


def _crowds_a_period(times: Times) -> bool:
    """Whether a mistyped day has put two different dates in one period."""
    distinct = times.dates.dropna().unique()
    return not period_starts(distinct, infer_period(distinct)).is_unique


def row_times(sheet: Sheet, columns: list[int], reading: Reading) -> Times:
    if len(columns) > 1:
        columns = sorted(columns, key=lambda column: holds_time(sheet, column) != "year")
    limits.check_size(20 * sheet.variety(columns[0]), reading)  # each becomes several Python objects
    groups, parts = sheet.joined(columns)
    if len(columns) > 1:
        parts = [[as_plain_number(text) for text in texts] for texts in parts]
    if holds_seasons(sheet, columns[0]) or _turns_mid_year(parts):
        parts = in_calendar_years(parts, sheet.names[columns[0]], reading)
    for name, letters in {words.WEEK: "week ", words.QUARTER: "Q"}.items():
        if len(columns) == 2 and sheet.is_named(columns[1], name):
            parts = [[year, letters + re.sub(r"^\D+", "", number)] for year, number in parts]
            break
    stamps = _local_midnights([" ".join(texts) for texts in parts], reading)
    # Cutting the time of day first leaves few texts to parse.
    codes, spellings = pd.factorize(np.array([without_time_of_day(stamp) for stamp in stamps], object))
    times = dates.parse(spellings.tolist(), " ".join(sheet.words[column] for column in columns), reading)
    return replace(times, which=codes[groups])


def _local_midnights(stamps: list[str], reading: Reading) -> list[str]:
    """East of Greenwich, a day that a database keeps in UTC starts on the evening before."""
    if not all(re.fullmatch(_NEAR_MIDNIGHT_IN_UTC, stamp) for stamp in stamps if stamp):
        return stamps
    hours = {int(stamp[11:13]) or 24 for stamp in stamps if stamp}
    if not hours - {24} or max(hours) - min(hours) > 1:  # summer time moves midnight by one hour
        return stamps
    reading.notes.append("The times are local midnights written in UTC, so each evening stands for the next day.")
    moments = pd.to_datetime([stamp[:16] for stamp in stamps], format="ISO8601", errors="coerce")
    return list(moments.round("D").strftime("%Y-%m-%d").fillna(""))


def _turns_mid_year(parts: list[list[str]]) -> bool:
    """Whether rows run from 2021 week 52 to 2021 week 1, and from 2021 week 39 to 2022 week 40, either way up."""
    if len(parts[0]) != 2:
        return False
    dated = [(int(year), number_of(part)) for year, part in parts if re.fullmatch("[0-9]{4}", year)]
    steps = [sorted(pair) for pair in pairwise(dated)]
    wraps = any(year == next_year and part == 1 and last in (12, 52, 53) for (year, part), (next_year, last) in steps)
    return wraps and any(later == (year + 1, part + 1) for (year, part), later in steps if part)


def in_calendar_years(parts: list[list[str]], name: str, reading: Reading) -> list[list[str]]:
    opening = reading.choices.season_start
    if len(parts[0]) > 1 and not opening:
        numbers = [number_of(texts[1]) for texts in parts]
        usual = [40, 27, 1] if max(numbers) > 12 else [7, 10, 4, 1]
        noun = "Week" if max(numbers) > 12 else "Month"
        offered = [number for number in dict.fromkeys([numbers[0], *usual]) if 1 <= number <= 53]
        raise UnclearError(
            f"“{name}” holds years that run across New Year. In which {noun.lower()} do they start?",
            "season_start",
            [Answer(f"{noun} {number}", {"season_start": number}) for number in offered],
            [name],
        )

    def moved(season: str, *rest: str) -> list[str]:
        first_year = re.search(r"\d{4}", season)
        if not first_year:
            return ["" for _ in (season, *rest)]
        after_new_year = bool(rest) and number_of(rest[0]) < (opening or 0)
        return [str(int(first_year[0]) + after_new_year), *rest]

    return [moved(*texts) for texts in parts]


def _have_dates(sheet: Sheet, columns: list[int], times: Times, possible: list[list[int]], reading: Reading) -> Bools:
    undated = times.undated
    if not undated.any():
        return ~undated
    names = sheet.names_of(columns)
    other_times = [
        Answer(" and ".join(sheet.names_of(other)), {"time": sheet.names_of(other)})
        for other in possible
        if other != columns
    ]
    if undated.all():
        advice = "" if possible else " Each needs its year, as in 2026-01-04 or 2026-W01."
        if possible and not other_times:
            raise UnclearError(f"No dates were found under {quoted(names)}. Check how they are written.")
        raise UnclearError(f"No dates were found under {quoted(names)}.{advice}", "time", other_times, names)
    if undated.mean() > 0.75 and undated.sum() > 30 and not reading.counts_rows:
        raise UnclearError(
            f"{undated.sum():,} of {len(undated):,} rows have no date under {quoted(names)}. If it is written only "
            "once for a group of rows, fill it down. Otherwise choose another time column, or count a line list.",
            "time",
            [*other_times, Answer("Count the dated rows as cases", {"rows": "cases"})],
            names,
        )
    first_rows = np.flatnonzero(undated)[:_SAMPLE]
    cells = [" ".join(texts[column] for column in columns).strip() for texts in sheet.rows_as_text(first_rows)]
    examples = list(dict.fromkeys(filter(None, cells)))
    reading.notes.append(
        f"Left out {counted(undated.sum(), 'undated row')}, from row {sheet.lines[first_rows[0]]:,} on"
        + (f": {quoted(examples, 3)}." if examples else ".")
    )
    return ~undated
