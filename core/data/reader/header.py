"""Finding the table within a grid of cells: past the titles, under its header."""

import re

import numpy as np
import pandas as pd

from ...arrays import Bools, Ints
from ...errors import InputError
from ...phrases import counted, quoted
from . import numbers, words
from .cells import Cells
from .choices import Reading
from .labels import label
from .questions import Answer, UnclearError
from .sheet import Sheet

_TOP = 100  # rows in which the header is sought
_ROWS_OFFERED = 3
_COMPARED = 50  # columns that are enough to judge a row by


def find_table(cells: Cells, reading: Reading) -> Sheet:
    codes, texts, separator, _ = cells
    rows = np.flatnonzero(codes.any(axis=1))
    if len(rows) < 2:
        raise InputError("The file holds no table. It needs a header row and rows of data.")
    number = numbers.is_number(texts)
    top, has_header = _top_of_table(cells, rows, number, reading)
    titles = codes[rows[top]] * has_header
    above = codes[rows[top - 1]] if top else np.zeros_like(titles)
    if top:
        reading.notes.append(f"Skipped {counted(top, 'title row')}.")
    if not has_header:
        reading.notes.append("The file has no header row, so its columns are numbered.")
    rows = rows[top:]
    _refuse_split_numbers(cells, rows)

    in_body = np.zeros(len(codes), bool)
    in_body[rows] = True
    in_body &= (codes != titles).any(axis=1)  # joined exports repeat their header
    if not in_body.any():
        raise InputError("The file has a header but no rows of data.")
    body = codes.T.compress(in_body, axis=1).T
    columns = np.flatnonzero(body.any(axis=0) | (titles > 0))
    if len(columns) < body.shape[1]:
        body = body.T[columns].T
    names = _unique_names(_titles(texts, titles[columns], above[columns]), columns)
    mark = np.zeros(len(texts), bool)
    mark[~number] = numbers.is_mark(texts[~number])
    return Sheet(names, body, np.flatnonzero(in_body) + 1, texts, number, mark, separator)


def _refuse_split_numbers(cells: Cells, rows: Ints) -> None:
    """Unquoted, 1,204 is two cells, and its row is longer than the header, which is the first of `rows`."""
    if cells.separator != "," or rows[0] >= len(cells.widths):
        return
    longer = rows[cells.codes[rows, cells.widths[rows[0]] :].any(axis=1)]
    if not len(longer):
        return
    is_digits = cells.texts.str.isdecimal().to_numpy(bool)[cells.codes[longer]]
    split = longer[(is_digits[:, :-1] & is_digits[:, 1:]).any(axis=1) & is_digits[:, cells.widths[rows[0]]]]
    if len(split):
        raise InputError(
            f"Line {split[0] + 1:,} has more cells than the header, as when a number such as 1,204 is not in quotes. "
            "Export the file again, or take the commas out of its numbers."
        )


def _top_of_table(cells: Cells, rows: Ints, number: Bools, reading: Reading) -> tuple[int, bool]:
    """Which of `rows` is the table's first, and whether it names the columns."""
    texts = cells.texts
    if named := reading.choices.header:
        if named - 1 not in rows:
            raise UnclearError(f"Row {named:,} is empty, so it cannot be the header.", "header")
        return int(np.searchsorted(rows, named - 1)), True
    codes = cells.codes[rows[: 2 * _TOP]]
    top = _header(codes[:_TOP], texts, number)
    if top + 2 < len(rows) and _names_columns_again(codes[top + 1], texts):
        top += 1
    if not _is_data(codes[top:], texts):
        return top, reading.choices.header is None
    while top and _is_data(codes[top - 1 :], texts):
        top -= 1
    if top and reading.choices.header is None:
        answers = [
            Answer(f"Row {row + 1}: {quoted(texts.take(names[names > 0]), 3)}", {"header": int(row) + 1})
            for row, names in zip(rows[:top], codes, strict=False)
        ]
        raise UnclearError(
            f"The values start in row {rows[top] + 1:,}. Does a row above them name the columns?",
            "header",
            [*answers[-_ROWS_OFFERED:], Answer("No: number the columns", {"header": 0})],
        )
    return top, False


def _header(top: Ints, texts: "pd.Series[str]", number: Bools) -> int:
    """The first fullest row, or the row of labels above it if that leaves some columns unnamed."""
    is_comment = np.logical_and.accumulate(texts.take(top[:, 0]).str.startswith("# ").to_numpy(bool))
    filled = (top > 0).sum(axis=1) * ~is_comment
    fullest = int(filled.argmax())
    usual = np.median(filled[fullest:])  # a calculation beside the table makes a few rows fuller
    for row in range(fullest, -1, -1):
        cells = top[row][top[row] > 0]
        dated = sum(label(text) is not None for text in texts.take(cells[:_COMPARED]))
        all_words = not number[cells].any() and not dated
        mostly_dates = dated > max(min(len(cells), _COMPARED) / 2, 1) and not _is_data(top[row:], texts)
        if 2 * filled[row] >= usual and (all_words or mostly_dates):
            is_title = filled[row] == 1 < filled[fullest] and top[row, 0] > 0
            return fullest if is_title else row
    return fullest


def _names_columns_again(row: Ints, texts: "pd.Series[str]") -> bool:
    """Whether the row under the supposed header is the real one, so that the first only groups the columns."""
    cells = texts.take(row[:_COMPARED]).str.lower()
    all_words = not cells.str.contains("[0-9]").any() and not numbers.is_mark(cells).any()
    return all_words and any(re.search(rf"\b({words.TIME})\b", cell.replace("_", " ")) for cell in cells)


def _titles(texts: "pd.Series[str]", header: Ints, above: Ints) -> list[str]:
    """Names that repeat are told apart by the group names in the row above, each of which reaches to the next."""
    titles = texts.take(header).tolist()
    if len(set(header[header > 0])) == np.count_nonzero(header) or np.count_nonzero(above) < 2:
        return titles
    groups = texts.take(above).replace("", None).ffill().fillna("")
    return [f"{group} {title}".strip() for group, title in zip(groups, titles, strict=True)]


def _unique_names(titles: list[str], columns: Ints) -> list[str]:
    names: dict[str, None] = {}
    for column, title in zip(columns, titles, strict=True):
        name = title or f"Column {column + 1}"
        while name in names:
            name = f"{name} ({column + 1})"
        names[name] = None
    return list(names)


def _is_data(rows: Ints, texts: "pd.Series[str]") -> bool:
    """Whether the first row has a date above more dates. As names, a case's details would be stored."""
    for column, text in enumerate(texts.take(rows[0, :_COMPARED])):
        above = label(text)
        if not above:
            continue
        under = [label(text) for text in texts.take(rows[1:6, column]) if text]
        alike = [found for found in under if found and found.kind == above.kind]
        # A year may also head counts near 2,000.
        if 2 * len(alike) > len(under) and (
            above.kind != "year" or (column == 0 and abs(alike[0].year - above.year) < 2)
        ):
            return True
    return False
