"""A table's rows under the names of its columns, and what each column holds."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats, Ints
from . import words
from .questions import Answer, UnclearError, column_answers

_SAMPLE = 100  # different texts by which a column is judged
_MOST_RESULTS = 20
_ENDS = 60  # columns; between these, a table is wide because of its values


@dataclass(frozen=True)
class Sheet:
    names: list[str]
    codes: Ints  # cell (row, column) holds texts[codes[row, column]]; 0 is the empty text
    lines: Ints  # each row's number in the file
    texts: "pd.Series[str]"
    number: Bools  # for each text
    mark: Bools  # for each text: whether it would mean "no value" among numbers
    separator: str

    def __len__(self) -> int:
        return len(self.codes)

    def keep(self, rows: Bools) -> "Sheet":
        if rows.all():
            return self
        return replace(self, codes=self.codes.T.compress(rows, axis=1).T, lines=self.lines[rows])

    def columns(self, names: Sequence[str], choice: str) -> list[int]:
        """The columns with these names, in whatever letter case they were typed."""
        known = {name.casefold(): column for column, name in enumerate(self.names)}
        known |= {name: column for column, name in enumerate(self.names)}
        found = []
        for name in names:
            tidy = " ".join(name.split())
            column = known.get(tidy, known.get(tidy.casefold()))
            if column is None:
                answers = self._in_place_of(name, names, choice)
                raise UnclearError(f"There is no column “{tidy}”.", choice, answers, self.names[:_ENDS])
            found.append(column)
        return found

    def _in_place_of(self, absent: str, names: Sequence[str], choice: str) -> list[Answer]:
        """The answers keep the other columns of a list."""
        others = [name for name in names if name != absent]
        if not others:
            return column_answers(choice, self.names[:_ENDS])
        unused = [new for new in self.names if new not in names][:_ENDS]
        renamed = [Answer(new, {choice: [new if name == absent else name for name in names]}) for new in unused]
        return [Answer(f"Go on without “{absent}”", {choice: others}), *renamed]

    def present(self, names: Iterable[str]) -> list[str]:
        """Without those that no column has, as when an answer about last week's file meets this week's."""
        known = {name.casefold() for name in self.names}
        return [name for name in names if " ".join(name.split()).casefold() in known]

    def names_of(self, columns: Iterable[int]) -> list[str]:
        return [self.names[column] for column in columns]

    def is_named(self, column: int, pattern: str) -> bool:
        return bool(re.search(pattern, self.words[column]))

    def is_case_id(self, column: int) -> bool:
        return self.is_named(column, words.CASE_ID) and 2 * self.variety(column) > self.filled[column] > 0

    def mostly(self, column: int, pattern: str) -> bool:
        """Whether most of the different texts in a column hold this pattern, in either letter case."""
        texts = self.distinct(column, _SAMPLE)
        return 2 * sum(bool(re.search(pattern, text, re.I)) for text in texts) > len(texts)

    def holds_results(self, column: int) -> bool:
        """Such as positive and negative, or confirmed, probable and discarded."""
        if self.variety(column) > _MOST_RESULTS:
            return False
        if not any(re.search(f"{words.A_CASE}|negati", text.lower()) for text in self.distinct(column)):
            return self.is_named(column, words.RESULT)
        is_named = self.is_named(column, f"{words.RESULT}|status")
        return is_named or self.mostly(column, f"{words.A_CASE}|{words.NO_CASE}")

    def numbers(self, column: int) -> Floats:
        """A rough reading, to judge a column by: whatever is not a plain number is NaN."""
        texts = self.texts.take(self.used_codes(column)).str.replace(r"[, ](\d{3})\b", r"\1", regex=True)
        by_code = np.full(len(self.texts), np.nan)
        by_code[texts.index] = pd.to_numeric(texts.str.replace(",", "."), errors="coerce").to_numpy(float)
        return np.asarray(by_code[self.codes[:, column]])

    def used_codes(self, column: int) -> Ints:
        """In the order of their first rows."""
        if column not in self._used_codes:
            self._used_codes[column] = pd.unique(self.codes[:, column])
        return self._used_codes[column]

    def variety(self, column: int) -> int:
        """How many different texts a column holds, the empty one included."""
        return len(self.used_codes(column))

    def distinct(self, column: int, most: int | None = None) -> list[str]:
        """The different texts in a column, but for missing-value marks."""
        codes = self.used_codes(column)
        return self.texts.take(codes[~self.mark[codes]][:most]).tolist()

    def labels(self, column: int, most: int | None = None) -> list[str]:
        """Every different text in a column: among labels, 0-4 is an age and NA may be Namibia."""
        return self.texts.take(self.used_codes(column)[:most]).tolist()

    def rows_as_text(self, rows: Sequence[int] | Ints) -> list[list[str]]:
        return self._as_text(self.codes[rows])

    def groups(self, columns: Iterable[int], within: Ints | None = None) -> Ints:
        """A number for each row, shared by the rows that agree on these columns, counted from 0 in order."""
        groups = np.zeros(len(self), np.int64) if within is None else within.astype(np.int64, copy=False)
        columns = list(columns)
        for column in columns:
            groups = pd.factorize(groups * len(self.texts) + self.codes[:, column])[0]
        return groups if columns or within is None else pd.factorize(groups)[0]

    def told_apart(self, columns: Iterable[int], within: Ints | None = None) -> int:
        """How many groups these columns make."""
        return int(self.groups(columns, within).max()) + 1

    def telling_apart(self, keys: Ints, columns: list[int]) -> list[int]:
        """The fewest of these columns that tell apart the rows that share a key."""
        untold = self.told_apart([], keys)
        varying = [
            column for column in columns if self.variety(column) > 1 and self.told_apart([column], keys) > untold
        ]
        most = self.told_apart(varying, keys)
        # Of two that say the same, the one with more values or with codes is the worse to ask about.
        for column in sorted(varying, key=lambda column: (self.variety(column), self.numeric[column]), reverse=True):
            others = [other for other in varying if other != column]
            if self.told_apart(others, keys) == most:
                varying = others
        return varying

    def joined(self, columns: Sequence[int]) -> tuple[Ints, list[list[str]]]:
        """Each row's group, and each group's texts."""
        groups = self.groups(columns)
        first_rows = np.searchsorted(np.maximum.accumulate(groups), np.arange(groups.max() + 1))
        return groups, self._as_text(self.codes[first_rows[:, None], np.array(columns, int)])

    def first_of_its_kind(self) -> Bools:
        """False for each row that repeats an earlier one exactly."""
        return ~pd.Series(self.groups(range(len(self.names)))).duplicated().to_numpy()

    @cached_property
    def words(self) -> list[str]:
        """The column names in lower case, with their words apart."""
        spaced = [re.sub(r"(?<=[a-z])(?=[A-Z])|[_.]", " ", name).lower().strip() for name in self.names]
        abbreviated = [bool(re.fullmatch("[A-Z]{2}", name)) for name in self.names]
        if sum(abbreviated) < max(3, len(spaced) / 2):
            return spaced
        # Among such columns ID is Idaho and SE is Sweden.
        return ["" if is_code else text for text, is_code in zip(spaced, abbreviated, strict=True)]

    @cached_property
    def filled(self) -> Ints:
        return self._count(~self.mark)

    @cached_property
    def numeric(self) -> Bools:
        return np.asarray(self._count(self.number) > self.filled / 2)

    @cached_property
    def describing(self) -> list[int]:
        """The columns that may say what a row is about."""
        every = range(len(self.names))
        if len(every) <= 2 * _ENDS:
            return list(every)
        worded = np.flatnonzero(~self.numeric & (self.filled > 0))[:_ENDS].tolist()
        return sorted({*every[:_ENDS], *every[-5:], *worded})

    @cached_property
    def _used_codes(self) -> dict[int, Ints]:
        return {}

    def _count(self, of_texts: Bools) -> Ints:
        return np.array([np.count_nonzero(of_texts[column]) for column in self.codes.T])

    def _as_text(self, codes: Ints) -> list[list[str]]:
        return list(self.texts.take(codes.ravel()).to_numpy(object).reshape(codes.shape).tolist())
