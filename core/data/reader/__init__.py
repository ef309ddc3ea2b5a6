"""One reader for surveillance tables: long, wide, dates as columns, grids of years, or one row a case.

The values decide where they can. Where they cannot, the reader raises a question that offers the candidates.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import inf
from pathlib import Path

from ...errors import InputError
from ..dataset import Dataset
from . import archives, filters, layouts, line_lists, signals, tables, times, version_column
from .choices import Choices, Reading
from .columns import sort_out
from .formats import read_cells
from .header import find_table
from .limits import MAX_FILE_BYTES
from .questions import UnclearError
from .sheet import Sheet

__all__ = ["Choices", "Reading", "UnclearError", "content_of", "read", "read_file", "read_named"]


def read(content: bytes, choices: Choices, most_values: float = inf, seeks_signals: bool = False) -> Reading:
    """Raises `TooLargeError` rather than take the memory of more than `most_values`.

    A file is read as several signals if the choices say so, or if the caller `seeks_signals` and it plainly has them.
    """
    reading = Reading(choices, most_values)
    with _problem_as_outcome(reading):
        reading.sheet = find_table(read_cells(content, reading), reading)
        whole = layouts.without_staircase(reading.sheet, reading)
        if seeks_signals:
            signals.guess(whole, reading)
        reading.outcome = (
            signals.read_each(whole, reading, _read_one) if reading.has_signals else _dataset(whole, reading)
        )
    if seeks_signals and isinstance(reading.outcome, UnclearError):
        reading.outcome = signals.offering(reading.outcome, reading)
    return reading


def read_file(file: str | Path | bytes, choices: Choices) -> tuple[Dataset, list[str]]:
    """The data of one signal, and the reader's notes."""
    reading = read_named(file, choices)
    return reading.dataset(), reading.notes


def read_named(file: str | Path | bytes, choices: Choices, seeks_signals: bool = False) -> Reading:
    """A file's only signal takes the file's name."""
    reading = read(content_of(file), choices, seeks_signals=seeks_signals)
    if isinstance(reading.outcome, Dataset) and not isinstance(file, bytes):
        reading.outcome = replace(reading.outcome, title=Path(Path(file).name.removesuffix(".gz")).stem)
    return reading


def content_of(file: str | Path | bytes) -> bytes:
    """For the command line and Python, which alone may open paths."""
    if isinstance(file, bytes):
        return file
    try:
        with Path(file).expanduser().open("rb") as opened:
            return opened.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"“{file}” cannot be opened: {error.strerror}.") from None


def _read_one(whole: Sheet, reading: Reading) -> None:
    with _problem_as_outcome(reading):
        reading.outcome = _dataset(whole, reading)


@contextmanager
def _problem_as_outcome(reading: Reading) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        # A traceback would keep every frame, and so the whole file, in a reference cycle.
        reading.outcome = error.with_traceback(None)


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
