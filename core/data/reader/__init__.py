"""One reader for surveillance tables: long, wide, dates as columns, grids of years, or one row a case.

The values decide where they can. Where they cannot, the reader raises a question that offers the candidates.
"""

from dataclasses import replace
from math import inf
from pathlib import Path

from ...errors import InputError
from ..dataset import Dataset
from . import archives, filters, layouts, line_lists, tables, times, version_column
from .choices import Choices, Reading
from .columns import sort_out
from .formats import read_cells
from .header import find_table
from .limits import MAX_FILE_BYTES
from .questions import UnclearError
from .sheet import Sheet

__all__ = ["Choices", "Reading", "UnclearError", "read", "read_file"]


def read(content: bytes, choices: Choices, most_values: float = inf) -> Reading:
    """Raises `TooLargeError` rather than take the memory of more than `most_values`."""
    reading = Reading(choices, most_values)
    try:
        reading.sheet = find_table(read_cells(content, reading), reading)
        reading.outcome = _dataset(layouts.without_staircase(reading.sheet, reading), reading)
    except InputError as error:
        # A traceback would keep every frame, and so the whole file, in a reference cycle.
        reading.outcome = error.with_traceback(None)
    return reading


def read_file(file: str | Path | bytes, choices: Choices) -> tuple[Dataset, list[str]]:
    """For the command line and Python, which alone may open paths. Returns the data and the reader's notes."""
    if isinstance(file, bytes):
        reading = read(file, choices)
        return reading.dataset(), reading.notes
    try:
        with Path(file).expanduser().open("rb") as opened:
            content = opened.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"“{file}” cannot be opened: {error.strerror}.") from None
    reading = read(content, choices)
    title = Path(Path(file).name.removesuffix(".gz")).stem
    return replace(reading.dataset(), title=title), reading.notes


def _dataset(whole: Sheet, reading: Reading) -> Dataset:
    sheet = filters.applied(whole, reading)
    if dated := layouts.date_columns(sheet, reading):
        filters.refuse_personal(whole, reading)
        return tables.gather(layouts.dates_as_columns(sheet, dated, reading), reading)
    rows = times.dated_rows(sheet, reading)
    if parts := layouts.parts_of_a_year(rows, reading):
        filters.refuse_personal(whole, reading)
        return tables.gather(layouts.years_as_rows(rows, parts, reading), reading)
    columns = sort_out(rows, reading)
    if not reading.choices.rows:
        reading.settle(rows="cases" if line_lists.is_line_list(rows, columns, reading) else "values")
    filters.refuse_personal(whole, reading)
    if reading.counts_rows:
        line_lists.check_results(rows, reading)
        times.check_date_of_cases(rows, reading)
        return line_lists.count(filters.before_filters(whole, rows, reading), rows.sheet, whole, reading)
    times.check_filled_down(rows)
    if columns.version is None:
        columns = columns._replace(version=version_column.restating(rows, columns.labels, columns.measures, reading))
    return archives.gather(layouts.dates_as_rows(rows, columns, whole, reading), reading)
