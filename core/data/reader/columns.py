"""Sorting the columns that are not time: those that say what a row is about, and those that measure something."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...arrays import Ints
from ..states import is_country, state_named
from . import filters, places, version_column, words
from .choices import Reading
from .sheet import Sheet
from .times import DatedRows

_FEWEST_ROWS = 8  # with fewer, measurements can look like codes or row numbers by accident


class Columns(NamedTuple):
    labels: list[int]
    measures: list[int]
    version: int | None  # says when a value was published


def sort_out(rows: DatedRows, reading: Reading) -> Columns:
    sheet = rows.sheet
    named_values = sheet.columns(reading.choices.value, "value")
    named_labels = {*places.chosen(sheet, reading), *filters.wanted(sheet, reading)}
    version = version_column.named(rows, reading)
    free = [column for column in rows.free if column != version]
    measures = [
        column
        for column in free
        if column in named_values or (column not in named_labels and _may_measure(sheet, column))
    ]
    measuring = set(measures)
    doubtful = [column for column in sheet.describing if column in measuring and column not in named_values]
    numbering = [column for column in doubtful if sheet.is_case_id(column) or numbers_rows(sheet, column)]
    constant = [column for column in doubtful if _is_constant(sheet, column)]
    unheaded = [column for column in doubtful if sheet.is_named(column, words.UNHEADED)]
    beside_the_table = [column for column in unheaded if 2 * sheet.filled[column] < len(sheet)]
    for unlikely in (numbering, constant, beside_the_table):
        measures = [column for column in measures if column not in unlikely] or measures
    measured = {*measures, *numbering, version, *rows.other_times, *rows.time}
    labels = [column for column in sheet.describing if column not in measured]
    if len(measures) > 1:
        slots = rows.times.which if version is None else sheet.groups([version], rows.times.which)
        codes = _codes(sheet, [column for column in doubtful if column in measures], labels, slots)[: len(measures) - 1]
        labels = sorted([*labels, *codes])
        measures = [column for column in measures if column not in codes]
    return Columns(labels, measures, version)


def _may_measure(sheet: Sheet, column: int) -> bool:
    described = sheet.is_named(column, words.DESCRIPTION) or sheet.is_named(column, words.FLAG)
    return bool(sheet.numeric[column]) and not described


def numbers_rows(sheet: Sheet, column: int) -> bool:
    named = sheet.is_named(column, words.ROW_NUMBER)
    if sheet.is_named(column, words.MEASURE) or (len(sheet) < _FEWEST_ROWS and not named):
        return False
    if not named:
        first_rows = sheet.texts.take(sheet.codes[:50, column]).tolist()
        start = int(first_rows[0]) if first_rows[0].isdecimal() and len(first_rows[0]) < 20 else 0
        return first_rows == [str(start + row) for row in range(len(first_rows))]
    # An exported index may have been filtered, sorted or joined to another since.
    numbers = sheet.numbers(column)
    steps = np.diff(numbers)
    is_shuffled = sheet.variety(column) == len(sheet) and numbers.max() <= 2 * len(sheet)
    return bool((steps > 0).all() or (steps == 1).mean() > 0.8 or is_shuffled)


def _is_constant(sheet: Sheet, column: int) -> bool:
    """A code or a size, written on every row. Zeros throughout may be a place with no cases."""
    if len(sheet) < _FEWEST_ROWS or sheet.variety(column) > 1 or sheet.labels(column) == ["0"]:
        return False
    name = sheet.names[column]
    return not (sheet.is_named(column, words.PLAINLY_A_VALUE) or state_named(name) or is_country(name))


def _codes(sheet: Sheet, columns: list[int], labels: list[int], slots: Ints) -> list[int]:
    """The columns of numbers that tell rows apart as names do: the same few come back in every period."""
    columns = [column for column in columns if not sheet.is_named(column, words.MEASURE)]
    periods = sheet.told_apart([], slots)
    if not columns or periods == len(sheet):
        return []
    named = [column for column in columns if places.is_named_place_outright(sheet, column)]
    codes = [column for column in named if sheet.told_apart([column], slots) > 1.1 * periods]
    groups = sheet.groups([*labels, *codes], slots)
    for column in sorted(set(columns) - set(codes), key=sheet.variety, reverse=True):
        largest_group = np.bincount(groups).max()
        if largest_group == 1:
            break
        if not 1 < sheet.variety(column) <= min(2 * largest_group, len(sheet) / 4):
            continue
        finer = sheet.groups([column], groups)
        in_every_group = finer.max() + 1 >= 0.9 * sheet.variety(column) * (groups.max() + 1)
        if len(sheet) >= _FEWEST_ROWS and (in_every_group or pd.Index(finer).is_unique):
            codes.append(column)
            groups = finer
    return codes
