"""The table within a grid of cells: its header, its rows, and what each column holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...arrays import Bools, Ints
from ...errors import InputError
from ...phrases import counted, quoted
from . import numbers
from .cells import Cells
from .choices import Reading, UnclearError
from .dates import label

_TOP = 100  # rows in which the header is sought


@dataclass(frozen=True)
class Sheet:
    names: list[str]
    codes: Ints
    lines: Ints  # each row's number in the file
    texts: "pd.Series[str]"
    number: Bools  # for each text
    mark: Bools
    separator: str

    @classmethod
    def find(cls, cells: Cells, reading: Reading) -> "Sheet":
        codes, texts = cells.codes, cells.texts
        comment = texts.str.match("# ").to_numpy(bool)[codes[:, 0]] & (np.arange(len(codes)) < _TOP)
        rows = np.flatnonzero(codes.any(axis=1))
        rows = rows[~np.logical_and.accumulate(comment[rows])] if comment[rows].sum() < len(rows) - 1 else rows
        if len(rows) < 2:
            raise InputError("The file holds no table. It needs a header row and rows of data.")
        number = numbers.is_number(texts)
        header = _header(codes[rows[:_TOP]], texts, number)
        above = codes[rows[header - 1]] * (header > 0)
        if header > 0:
            reading.notes.append(f"Skipped {counted(header, 'title row')}.")
        titles, rows = codes[rows[header]], rows[header:]
        if _is_data(texts.take(titles).tolist(), texts.take(codes[rows[-1]]).tolist()):
            reading.notes.append("The file has no header row, so its columns are numbered.")
            titles = 0 * titles
        rows = rows[(codes[rows] != titles).any(axis=1)]  # joined exports repeat their header
        if not len(rows):
            raise InputError("The file has a header but no rows of data.")
        columns = np.flatnonzero(codes[rows].any(axis=0) | (titles > 0))
        names: dict[str, None] = {}
        for column, title in zip(columns, _titles(texts, titles[columns], above[columns]), strict=True):
            names[f"{title} ({column + 1})" if title in names else title or f"Column {column + 1}"] = None
        body = np.asfortranarray(codes[rows][:, columns])
        return cls(list(names), body, rows + 1, texts, number, numbers.is_mark(texts), cells.separator)

    def keep(self, rows: Bools | Ints) -> "Sheet":
        return replace(self, codes=np.asfortranarray(self.codes[rows]), lines=self.lines[rows])

    def columns(self, names: Sequence[str], choice: str) -> list[int]:
        known = {name.casefold(): column for column, name in enumerate(self.names)}
        known |= {name: column for column, name in enumerate(self.names)}
        tidy = [" ".join(name.split()) for name in names]
        for name in tidy:
            if name not in known and name.casefold() not in known:
                raise UnclearError(f"There is no column “{name}”. Choose from {quoted(self.names, 30)}.", choice)
        return [known[name if name in known else name.casefold()] for name in tidy]

    def distinct(self, column: int) -> list[str]:
        """The different texts in a column, but for missing-value marks."""
        codes = pd.unique(self.codes[:, column])
        return self.texts.take(codes[~self.mark[codes]]).tolist()

    def groups(self, columns: Sequence[int], within: Ints | None = None) -> Ints:
        """A number for each row, shared by the rows that agree on these columns, counted from 0 in order."""
        groups = np.zeros(len(self.codes), np.int64) if within is None else pd.factorize(within)[0]
        for column in columns:
            groups = pd.factorize(groups * len(self.texts) + self.codes[:, column])[0]
        return groups

    def joined(self, columns: Sequence[int]) -> tuple[Ints, list[list[str]]]:
        """Each row's group, and each group's texts."""
        groups = self.groups(columns)
        first = np.flatnonzero(np.diff(np.maximum.accumulate(groups), prepend=-1))
        cells = self.codes[first][:, list(columns)]
        return groups, self.texts.take(cells.ravel()).to_numpy(object).reshape(cells.shape).tolist()

    @cached_property
    def words(self) -> list[str]:
        """The column names in lower case, with their words apart."""
        return [re.sub(r"(?<=[a-z])(?=[A-Z])|[_.]", " ", name).lower() for name in self.names]

    @cached_property
    def filled(self) -> Ints:
        return np.asarray((~self.mark)[self.codes].sum(axis=0))

    @cached_property
    def numeric(self) -> Bools:
        return np.asarray(self.number[self.codes].sum(axis=0) > self.filled / 2)


def _header(top: Ints, texts: "pd.Series[str]", number: Bools) -> int:
    """The first fullest row, or the row of labels above it if that leaves some columns unnamed."""
    filled = (top > 0).sum(axis=1)
    fullest = int(filled.argmax())
    for row in range(fullest, -1, -1):
        cells = top[row][top[row] > 0]
        dated = np.array([label(text) is not None for text in texts.take(cells[:50])])
        worded = not number[cells].any() and not dated.any()
        if 2 * filled[row] >= filled[fullest] and (worded or dated.sum() > max(len(dated) / 2, 1)):
            named_alone = filled[row] == 1 < filled[fullest] and top[row, 0] > 0
            return fullest if named_alone else row
    return fullest


def _titles(texts: "pd.Series[str]", header: Ints, above: Ints) -> list[str]:
    """Names that repeat are told apart by the group names in the row above, each of which reaches to the next."""
    titles = texts.take(header).tolist()
    if len(set(header[header > 0])) == np.count_nonzero(header) or np.count_nonzero(above) < 2:
        return titles
    groups = texts.take(above).replace("", None).ffill().fillna("")
    return [f"{group} {title}".strip() for group, title in zip(groups, titles, strict=True)]


def _is_data(first: list[str], last: list[str]) -> bool:
    """Whether the supposed header has a date where the last row has one too."""
    labels = [(label(above), label(below)) for above, below in zip(first[:3], last[:3], strict=True)]
    return any(above and below and above.kind == below.kind != "year" for above, below in labels)
