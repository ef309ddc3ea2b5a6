"""The kinds of value that a setting can hold, each with its reading from text and its writing to text."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any, ClassVar

import pandas as pd


class Kind:
    """A type of value. `parse` takes it as text or as a Python object, and raises ValueError otherwise."""

    repeats: ClassVar[bool] = False

    @property
    def annotation(self) -> str:
        """The Python type that a caller passes."""
        return "str"

    @property
    def expects(self) -> str:
        return "text"

    def parse(self, value: Any) -> Any:
        return str(value)

    def text(self, value: Any) -> list[str]:
        return [str(value)]


@dataclass(frozen=True)
class Whole(Kind):
    annotation = "int"

    low: int
    high: int

    @property
    def expects(self) -> str:
        return f"a whole number from {self.low} to {self.high}"

    def parse(self, value: Any) -> int:
        value = _without_separators(value)
        # R and spreadsheets write a million as 1e6.
        number = int(float(value) if isinstance(value, str) and "e" in value.lower() else value)
        if isinstance(value, bool) or float(number) != float(value) or not self.low <= number <= self.high:
            raise ValueError
        return number


class YearOrSearch(Whole):
    """A year, or the word that asks for the likeliest."""

    annotation = "int | Literal['search']"
    SEARCH = "search"

    @property
    def expects(self) -> str:
        return f"a year, or {self.SEARCH}"

    def parse(self, value: Any) -> Any:
        return self.SEARCH if str(value).strip().lower() == self.SEARCH else super().parse(value)


@dataclass(frozen=True)
class Real(Kind):
    annotation = "float"

    low: float
    high: float

    @property
    def expects(self) -> str:
        return f"a number from {self.low:g} to {self.high:g}"

    def parse(self, value: Any) -> float:
        number = float(_without_separators(value))
        if not self.low <= number <= self.high:
            raise ValueError
        return number


class Share(Real):
    """A share of one. A number above 1, or with a % sign, is a percentage."""

    @property
    def expects(self) -> str:
        return f"a share from {self.low:g} to {self.high:g}, or a percentage"

    def parse(self, value: Any) -> float:
        text = str(value).strip()
        number = float(text.removesuffix("%"))
        return super().parse(number / 100 if number > 1 or text.endswith("%") else number)


@dataclass(frozen=True)
class Span(Kind):
    """An inclusive range, held as (first, last)."""

    annotation = "int | Sequence[int] | str"

    low: int
    high: int
    single: bool = False  # both ends must be the same

    @property
    def expects(self) -> str:
        if self.single:
            return f"one whole number from {self.low} to {self.high}"
        return f"a whole number or a rising range within {self.low}-{self.high}"

    def parse(self, value: Any) -> tuple[int, int]:
        given = re.split("[-–]", value) if isinstance(value, str) else _items(value)
        ends = [Whole(self.low, self.high).parse(end) for end in given]
        if len(ends) > 2 and ends == list(range(ends[0], ends[-1] + 1)):
            ends = [ends[0], ends[-1]]
        if len(ends) not in (1, 2) or ends[0] > ends[-1] or (self.single and ends[0] != ends[-1]):
            raise ValueError
        return ends[0], ends[-1]

    def text(self, value: tuple[int, int]) -> list[str]:
        return ["-".join(map(str, dict.fromkeys(value)))]


@dataclass(frozen=True)
class Wholes(Kind):
    annotation = "int | Iterable[int]"

    low: int
    high: int

    @property
    def expects(self) -> str:
        return f"whole numbers from {self.low} to {self.high}, separated by commas"

    def parse(self, value: Any) -> tuple[int, ...]:
        given = value.split(",") if isinstance(value, str) else _items(value)
        return tuple(sorted({Whole(self.low, self.high).parse(item) for item in given}))

    def text(self, value: tuple[int, ...]) -> list[str]:
        return [",".join(map(str, value))]


@dataclass(frozen=True)
class Choice(Kind):
    labels: Mapping[str, str]

    @property
    def annotation(self) -> str:
        return f"Literal[{', '.join(map(repr, self.labels))}]"

    @property
    def expects(self) -> str:
        return "one of " + ", ".join(self.labels)

    def parse(self, value: Any) -> str:
        if str(value) not in self.labels:
            raise ValueError
        return str(value)


class Flag(Kind):
    annotation = "bool"

    @property
    def expects(self) -> str:
        return "yes or no"

    def parse(self, value: Any) -> bool:
        return bool(["no", "yes", "false", "true", "0", "1"].index(str(value).lower()) % 2)

    def text(self, value: bool) -> list[str]:
        return ["yes" if value else "no"]


@dataclass(frozen=True)
class Day(Kind):
    """A date, held as ISO text. A bare year stands for the day named in `month_day`, and a month likewise."""

    annotation = "int | str | date"

    month_day: str

    @property
    def expects(self) -> str:
        return "a year or a date such as 1963-03-21"

    def parse(self, value: Any) -> str:
        text = str(value).strip()
        if re.fullmatch(r"(\d\d? )?[A-Za-z]{3,} \d{4}", text):  # as the pages write dates
            text = str(pd.Period(text).asfreq("D", "start" if self.month_day == "01-01" else "end"))
        return date.fromisoformat(f"{text}-{self.month_day}" if len(text) == 4 else text[:10]).isoformat()

    def text(self, value: str) -> list[str]:
        return [value.removesuffix(f"-{self.month_day}")]


class Days(Kind):
    """A first and a last date."""

    annotation = "str | Sequence[int | str | date]"

    @property
    def expects(self) -> str:
        return "two years or dates in order, such as 1950,1970"

    def parse(self, value: Any) -> tuple[str, str]:
        first, last = value.split(",") if isinstance(value, str) else value
        days = Day("01-01").parse(first), Day("12-31").parse(last)
        if days[0] > days[1]:
            raise ValueError
        return days

    def text(self, value: tuple[str, str]) -> list[str]:
        return [",".join(value)]


class Names(Kind):
    """Several names. As text they repeat, because a name may hold any separator."""

    annotation = "str | Iterable[str]"
    repeats = True

    def parse(self, value: Any) -> tuple[str, ...]:
        return tuple(dict.fromkeys(str(name) for name in _items(value)))

    def text(self, value: tuple[str, ...]) -> list[str]:
        return list(value)


class Pairs(Kind):
    """A mapping, held as sorted (key, value) pairs and written as repeated `key=value`."""

    annotation = "Mapping[str, object] | str | Iterable[str]"
    repeats = True

    @property
    def expects(self) -> str:
        return "column=value"

    def parse(self, value: Any) -> tuple[tuple[str, str], ...]:
        given = value.items() if isinstance(value, Mapping) else _items(value)
        pairs = (pair.split("=", 1) if isinstance(pair, str) else pair for pair in given)
        return tuple(sorted((str(key), str(item)) for key, item in pairs))

    def text(self, value: tuple[tuple[str, str], ...]) -> list[str]:
        return [f"{key}={item}" for key, item in value]


def _without_separators(value: Any) -> Any:
    """“1,000,000” as digits. “1,5” stays as it is, and so is refused."""
    grouped = isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}([,\s]\d{3})+", value.strip())
    return re.sub(r"\D", "", value) if grouped else value


def _items(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
