"""Finding the table within a grid of cells: past the titles, under its header."""

import re

import numpy as np
import pandas as pd

from ...arrays import Bools, Ints
from ...errors import InputError
from ...phrases import counted
from . import numbers, words
from .cells import Cells
from .choices import Reading
from .labels import label
from .sheet import Sheet

_TOP = 100  # rows in which the header is sought
_COMPARED = 50  # columns that are enough to judge a row by


def find_table(cells: Cells, reading: Reading) -> Sheet:
    codes, texts, separator, _ = cells
    rows = _past_comments(np.flatnonzero(codes.any(axis=1)), cells)
    if len(rows) < 2:
        raise InputError("The file holds no table. It needs a header row and rows of data.")
    number = numbers.is_number(texts)
    header = _header(codes[rows[:_TOP]], texts, number)
    if header + 2 < len(rows) and _names_columns_again(codes[rows[header + 1]], texts):
        header += 1
    titles = codes[rows[header]]
    above = codes[rows[header - 1]] if header else np.zeros_like(titles)
    if header:
        reading.notes.append(f"Skipped {counted(header, 'title row')}.")
    rows = rows[header:]
    _refuse_split_numbers(cells, rows)
    if _is_data(titles, codes[rows[1:_TOP]], texts):
        reading.notes.append("The file has no header row, so its columns are numbered.")
        titles = np.zeros_like(titles)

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


def _past_comments(rows: Ints, cells: Cells) -> Ints:
    if not len(rows):
        return rows
    is_comment = cells.texts.take(cells.codes[rows[:_TOP], 0]).str.startswith("# ").to_numpy(bool)
    comments = int(np.logical_and.accumulate(is_comment).sum())
    return rows[comments:] if comments < len(rows) - 1 else rows


def _header(top: Ints, texts: "pd.Series[str]", number: Bools) -> int:
    """The first fullest row, or the row of labels above it if that leaves some columns unnamed."""
    filled = (top > 0).sum(axis=1)
    fullest = int(filled.argmax())
    for row in range(fullest, -1, -1):
        cells = top[row][top[row] > 0]
        dated = sum(label(text) is not None for text in texts.take(cells[:_COMPARED]))
        all_words = not number[cells].any() and not dated
        mostly_dates = dated > max(min(len(cells), _COMPARED) / 2, 1)
        if 2 * filled[row] >= filled[fullest] and (all_words or mostly_dates):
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


def _is_data(first: Ints, below: Ints, texts: "pd.Series[str]") -> bool:
    """Whether the supposed header has a date above more dates. As names, a case's details would be stored."""
    for column, text in enumerate(texts.take(first[:_COMPARED])):
        above = label(text)
        if above and above.kind != "year":
            under = [label(text) for text in texts.take(below[:5, column]) if text]
            if 2 * sum(found is not None and found.kind == above.kind for found in under) > len(under):
                return True
    return False
