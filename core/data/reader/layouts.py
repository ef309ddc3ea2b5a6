"""Where in time each cell belongs: by its row, by its column, or in a grid of years by both."""

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from ...arrays import Bools, Ints
from ...errors import InputError
from ...phrases import counted, quoted
from ..periods import YEAR
from . import dates, filters, times, words
from .choices import Reading
from .columns import Columns
from .labels import DAY_KINDS, labels_of, number_of
from .questions import UnclearError
from .sheet import Sheet
from .timeline import Timeline, lay_out
from .times import DatedRows

_LENGTH_CLASSES = [4, 11, 20, 45, 135]  # days: a day, a week, two weeks, a month, a quarter, longer
_MOST_KINDS = 30
_FEWEST_STEPS = 12


@dataclass(frozen=True)
class Layout:
    """The cell in row r and the nth value column belongs at `line.position[slots[r], n]`, or nowhere if that is -1.

    With dates in rows, the value columns are yet to be chosen, and `line.position` has one column for them all.
    """

    sheet: Sheet
    slots: Ints
    line: Timeline
    columns: Columns
    dates_in_rows: bool = False
    time: list[int] = field(default_factory=list)

    def keep(self, rows: Bools) -> "Layout":
        return replace(self, sheet=self.sheet.keep(rows), slots=self.slots[rows])


def without_staircase(sheet: Sheet, reading: Reading) -> Sheet:
    """A pivot on the week or month moves each dated row's one value a column further. Those columns are one."""
    if len(sheet.names) <= _FEWEST_STEPS or {*reading.choices.value} & {*sheet.names}:
        return sheet
    steps = [column for column, name in enumerate(sheet.names) if number_of(name)]
    if len(steps) < _FEWEST_STEPS:
        return sheet
    is_number = sheet.number[sheet.codes[:, steps]]
    others = sorted(set(range(len(sheet.names))) - set(steps))
    if is_number.sum(axis=1).max() != 1 or not any(times.holds_time(sheet, column) in DAY_KINDS for column in others):
        return sheet
    rows, step = np.nonzero(is_number)
    if np.count_nonzero(abs(np.diff(step)) <= 1) < 0.8 * len(step):
        return sheet
    values = sheet.codes[:, steps].max(axis=1)  # a mark, in a row with no number
    values[rows] = sheet.codes[rows, np.take(steps, step)]
    reading.notes.append(f"Each row has one value in {len(steps)} columns, so they were read as one, “Value”.")
    codes = np.asfortranarray(np.column_stack([sheet.codes[:, others], values]))
    return replace(sheet, names=[*sheet.names_of(others), "Value"], codes=codes)


def date_columns(sheet: Sheet, reading: Reading) -> list[int]:
    """The columns whose names are dates, if the table is laid out that way."""
    if reading.choices.time:
        return []
    dated = [column for column, found in enumerate(labels_of(sheet.names)) if found]
    undated_numbers = sheet.numeric.sum() - sheet.numeric[dated].sum()
    return dated if len(dated) >= 2 and len(dated) > undated_numbers else []


def dates_as_rows(rows: DatedRows, columns: Columns, whole: Sheet, reading: Reading) -> Layout:
    _check_one_length(rows, reading)
    # Where absent rows are zeros, so are those before and after the rows that a filter keeps.
    spanning = filters.before_filters(whole, rows, reading) if reading.choices.absent == "zero" else rows
    line = lay_out(rows.times, reading, spanning.times.dates)
    each_period = np.arange(len(line.starts))[:, None]
    return Layout(rows.sheet, line.position, line._replace(position=each_period), columns, True, rows.time)


def dates_as_columns(sheet: Sheet, dated: list[int], reading: Reading) -> Layout:
    names = sheet.names_of(dated)
    if all(re.fullmatch(r"\d{4}[-/]\d\d", name) and int(name[5:]) == (int(name[:4]) + 1) % 100 for name in names):
        raise InputError(
            "The columns are seasons. Put them in one column, beside the week or month, and add the file again."
        )
    sheet = _rows_with_values(sheet, dated, reading)
    labels = sorted(set(sheet.describing) - set(dated))
    column_times = dates.parse(names, "", reading)
    if column_times.period == YEAR:
        for name, noun in ((words.WEEK, "week"), (words.MONTH, "month"), (words.QUARTER, "quarter")):
            parts = [column for column in labels if times.numbers_the_year(sheet, column, name)]
            if parts:
                return _years_as_columns(sheet, dated, parts[0], noun, reading)
    known = ~column_times.undated
    dated = np.array(dated)[known].tolist()
    line = lay_out(column_times.keep(known), reading)
    if len(set(line.position)) < len(dated):
        raise InputError(
            f"Two date columns fall in the same {line.period.noun}. Remove one, or choose a shorter period."
        )
    reading.notes.append(f"Dates are in {len(dated):,} columns.")
    slots = np.zeros(len(sheet), np.int64)
    return Layout(sheet, slots, line._replace(position=line.position[None]), Columns(labels, dated, None))


def _rows_with_values(sheet: Sheet, dated: list[int], reading: Reading) -> Sheet:
    holds_values = np.asarray(sheet.codes[:, dated].any(axis=1))
    if not holds_values.any():
        raise InputError("The columns are named like dates, but hold no values.")
    if not holds_values.all():
        reading.notes.append(f"Left out {counted((~holds_values).sum(), 'row')} with no values, such as footnotes.")
    return sheet.keep(holds_values)


def parts_of_a_year(rows: DatedRows, reading: Reading) -> list[int]:
    """Beside a column of years, the columns that are named after its months, weeks or quarters."""
    if rows.times.period != YEAR or reading.choices.value or reading.counts_rows:
        return []
    parts = [column for column in rows.free if 1 <= number_of(rows.sheet.names[column]) <= 53]
    names = rows.sheet.names_of(parts)
    if len({number_of(name) for name in names}) < max(len(parts), 3):
        return []
    # A few bare numbers are as likely to be districts.
    whole_year = len(parts) == 12 or len(parts) > 20 or bool(reading.choices.per)
    return parts if whole_year or not any(name.isdigit() for name in names) else []


def years_as_rows(rows: DatedRows, parts: list[int], reading: Reading) -> Layout:
    sheet = rows.sheet
    names = sheet.names_of(parts)
    slots, years = sheet.joined(rows.time)
    cells = [[year, name] for (year,) in years for name in names]
    starts_mid_year = sum(after < before for before, after in pairwise(map(number_of, names))) == 1
    if starts_mid_year or times.holds_seasons(sheet, rows.time[0]):
        cells = times.in_calendar_years(cells, sheet.names[rows.time[0]], reading)
    first = names[0].lower()
    noun = "quarter" if first.startswith("q") else "week" if re.match(r"(w|wk|week|kw|se\w*) ?\d", first) else ""
    labels = [column for column in sheet.describing if column in rows.free and column not in parts]
    return _grid(sheet, slots, cells, noun, Columns(labels, parts, None), reading)


def _years_as_columns(sheet: Sheet, years: list[int], part: int, noun: str, reading: Reading) -> Layout:
    groups, texts = sheet.joined([part])
    sheet = sheet.keep(np.array([number_of(text) > 0 for (text,) in texts])[groups])  # not the row of totals
    slots, texts = sheet.joined([part])
    cells = [[year, text] for (text,) in texts for year in sheet.names_of(years)]
    reading.settle(location=[name for name in reading.choices.location if name != sheet.names[part]])
    labels = sorted(set(sheet.describing) - {part, *years})
    return _grid(sheet, slots, cells, noun, Columns(labels, years, None), reading)


def _grid(sheet: Sheet, slots: Ints, cells: list[list[str]], noun: str, columns: Columns, reading: Reading) -> Layout:
    """`cells` has the year and the part of it for each slot and value column in turn."""
    width = len(columns.measures)
    is_positive = sheet.number & (sheet.texts != "0").to_numpy(bool)
    has_cases = np.zeros((slots.max() + 1, width), bool)
    np.logical_or.at(has_cases, slots, is_positive[sheet.codes[:, columns.measures]])
    letter = {"week": "week ", "quarter": "Q"}.get(noun, "")
    texts = [f"{year} {letter}{number_of(part)}" for year, part in cells]
    # A grid has a week 53 for every year. Only one with cases in it shows which calendar is meant.
    texts = [text if used or not text.endswith(" 53") else "" for text, used in zip(texts, has_cases.flat, strict=True)]
    cell_times = dates.parse(texts, "", reading)
    known = ~cell_times.undated
    impossible = np.flatnonzero(has_cases.ravel() & ~known)
    if len(impossible):
        raise InputError(f"The grid has a value for {quoted([' '.join(cells[impossible[0]])])}, which does not exist.")
    line = lay_out(cell_times.keep(known), reading)
    if len(set(line.position)) < len(line.position):
        raise InputError(f"The grid gives the same {line.period.noun} twice. Write each one way, and only once.")
    position = np.full(len(cells), -1)
    position[known] = line.position
    reading.notes.append(f"The grid of years and {line.period.nouns} was read in the order of time.")
    return Layout(sheet, slots, line._replace(position=position.reshape(-1, width)), columns)


def _check_one_length(rows: DatedRows, reading: Reading) -> None:
    """Rows with start and end dates may mix weeks with years, even where no two share a date."""
    sheet = rows.sheet
    other_edge = {"start": words.END, "end": words.START}.get(rows.times.edge)
    ends = [column for column in rows.other_times if other_edge and sheet.is_named(column, other_edge)]
    if not ends:
        return
    other = times.row_times(sheet, ends[:1], reading.aside())
    lengths = (other.dates[other.which] - rows.times.dates[rows.times.which]).days.to_series().abs() + 1
    days = lengths.ffill().bfill().to_numpy()
    classes = np.digitize(days, _LENGTH_CLASSES)
    if classes.min() == classes.max():
        return

    def how_telling(column: int) -> tuple[int, int]:
        """How many rows of a less usual length have a text that goes with it. The fewer texts, the better."""
        counts = np.zeros((sheet.variety(column), len(_LENGTH_CLASSES) + 1), int)
        np.add.at(counts, (sheet.groups([column]), classes), 1)
        one_length = counts >= 0.9 * counts.sum(axis=1, keepdims=True)
        one_length[:, np.bincount(classes).argmax()] = False
        return counts[one_length].sum(), -sheet.variety(column)

    problem = f"The rows cover periods of different lengths, from {days.min():.0f} to {days.max():.0f} days."
    kinds = [column for column in rows.free if 1 < sheet.variety(column) <= _MOST_KINDS]
    if not kinds:
        raise InputError(f"{problem} Keep the rows of one length, and add the file again.")
    telling = max(kinds, key=how_telling)
    name = sheet.names[telling]
    raise UnclearError(
        f"{problem} Which kind under “{name}” should be kept?",
        "where",
        [filters.keeping([(name, text)], reading) for text in sheet.labels(telling)],
        [name, *sheet.names_of(ends[:1])],
    )
