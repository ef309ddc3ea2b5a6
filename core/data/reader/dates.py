"""Dates, weeks, months, quarters and years as people write them."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..calendar import week_starts
from ..periods import MONTH, QUARTER, WEEK, YEAR, Period
from .choices import Reading, UnclearError

YEARS = range(1500, 2201)
WEEK_WORD = r"week|\bwk|semana|semaine|woche|\b(kw|se|ew)\b"
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, 9)}
_LETTERS = dict.fromkeys(("w", "wk", "week", "ew", "kw", "se"), "W") | {"q": "Q", "m": ""}
_NOISE = re.compile(r"[T ]+\d{1,2}:\d\d.*|(?<=\d)(st|nd|rd|th)\b|^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b", re.I)
_EXCEL_ZERO = date(1899, 12, 30)

# The shape of a label (Y: four digits, n: one or two, M: a month's name) → its kind and where y, m and d stand.
_SHAPES = {
    **dict.fromkeys(("Ynn", "YMn"), ("day", 0, 1, 2)),
    **dict.fromkeys(("nMY", "nMn"), ("day", 2, 1, 0)),
    **dict.fromkeys(("MnY", "Mnn"), ("day", 2, 0, 1)),
    **dict.fromkeys(("nnY", "nnn"), ("either-first", 2, 1, 0)),
    **dict.fromkeys(("MY", "Mn"), ("month", 1, 0, 0)),
    **dict.fromkeys(("YWn", "YWnn"), ("week", 0, 2, 0)),
    "YM": ("month", 0, 1, 0),
    "WnY": ("week", 2, 1, 0),
    "YQn": ("quarter", 0, 2, 0),
    "QnY": ("quarter", 2, 1, 0),
    "Yn": ("numbered", 0, 1, 0),
    "nY": ("numbered", 1, 0, 0),
    "Y": ("year", 0, 0, 0),
}


class Label(NamedTuple):
    kind: str
    year: int
    part: int  # the month, week or quarter
    day: int


def label(text: str, serial: bool = False) -> Label | None:
    """What a text says about time. With `serial`, five digits are a spreadsheet's day number."""
    if len(text) > 50:
        return None
    text = text.removesuffix(".0")
    if serial and re.fullmatch(r"[0-9]{5}(\.[0-9]+)?", text):
        return Label("day", *(_EXCEL_ZERO + timedelta(int(text[:5]))).timetuple()[:3])
    if re.fullmatch(r"-?\d*[.,]\d+|-\d+", text):
        return None
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)?$", r"\1 \2 \3", _NOISE.sub("", text).lower())
    tokens = [token for token in re.findall(r"[0-9]+|[^\W0-9_]+", text) if _LETTERS.get(token) != ""]
    numbers = [int(token) if token.isascii() and token.isdigit() else _MONTHS.get(token, 0) for token in tokens]
    shape = "".join(
        {1: "n", 2: "n", 4: "Y"}.get(len(token), "?")
        if token.isascii() and token.isdigit()
        else _LETTERS.get(token, "M" if token in _MONTHS else "?")
        for token in tokens
    )
    if shape not in _SHAPES:
        return None
    kind, *positions = _SHAPES[shape]
    year, part, day = (numbers[position] for position in positions)
    if "Y" not in shape:
        year += 2000 if 2000 + year <= date.today().year + 1 else 1900
    if kind in ("year", "numbered") and not (year in YEARS and (kind == "year" or part <= 53)):
        return None
    return Label(kind, year, part, day)


def number_of(text: str) -> int:
    """The number of a week or month, written alone; 0 if it is neither."""
    found = re.fullmatch(r"(?:w|wk|week|q)? ?(\d{1,2})", text.lower())
    return int(found[1]) if found else _MONTHS.get(text.lower().rstrip("."), 0)


def parse(texts: Sequence[str], header: str, reading: Reading) -> tuple[pd.DatetimeIndex, Period | None]:
    """A date for each text (NaT where there is none), and the period if the spelling implies one."""
    labels = [label(text, serial=True) for text in texts]
    kinds = Counter(found.kind for found in labels if found)
    kinds["day"] += kinds.pop("either-first", 0)
    kind = kinds.most_common(1)[0][0]
    if kind == "day":
        return _days(labels, texts, reading), None
    years, parts = np.array([found[1:3] if found and found.kind == kind else (0, 0) for found in labels]).T
    if kind == "numbered" and reading.choices.per in ("week", "month"):
        kind = reading.choices.per
    elif kind == "numbered":
        kind = "week" if parts.max() > 12 or re.search(WEEK_WORD, header) else "month"
    if kind == "week":
        return _weeks(years, parts, "iso" in header or any(re.search(r"\d-?[Ww]\d", t) for t in texts), reading), WEEK
    period, months = {"month": (MONTH, parts), "quarter": (QUARTER, 3 * parts - 2)}.get(kind, (YEAR, 0 * parts + 1))
    return _index([_date(year, month, 1) for year, month in zip(years, months, strict=True)]), period


def _days(labels: list[Label | None], texts: Sequence[str], reading: Reading) -> pd.DatetimeIndex:
    def read(found: Label | None, swap: bool) -> date | None:
        if found is None or found.kind not in ("day", "either-first"):
            return None
        swapped = swap and found.kind == "either-first"
        return _date(found.year, found.day, found.part) if swapped else _date(*found[1:])

    readings = {order: [read(found, order == "month-first") for found in labels] for order in _ORDERS}
    if readings["day-first"] == readings["month-first"]:
        return _index(readings["day-first"])
    only = {
        order: [
            text for text, own, rival in zip(texts, readings[order], readings[other], strict=True) if own and not rival
        ]
        for order, other in _ORDERS.items()
    }
    order = reading.choices.dates or max(only, key=lambda order: len(only[order]))
    if against := only[_ORDERS[order]]:
        raise UnclearError(
            f"“{against[0]}” is no {order} date. Write all dates one way, or choose dates: {_ORDERS[order]}.", "dates"
        )
    if not reading.choices.dates and not only[order]:
        example = next(text for text, *both in zip(texts, *readings.values(), strict=True) if both[0] != both[1])
        raise UnclearError(
            f"The date “{example}” is ambiguous, and no other date settles it. Choose dates: day-first or month-first.",
            "dates",
        )
    reading.settle(dates=order)
    return _index(readings[order])


_ORDERS = {"day-first": "month-first", "month-first": "day-first"}


def _weeks(years: np.ndarray, weeks: np.ndarray, looks_iso: bool, reading: Reading) -> pd.DatetimeIndex:
    """Where the two calendars differ on which years have a week 53, the file's own weeks decide."""
    systems = [reading.choices.weeks] if reading.choices.weeks else ["iso", "mmwr"] if looks_iso else ["mmwr", "iso"]
    starts = {system: week_starts(years, weeks, system) for system in systems}
    system = min(starts, key=lambda system: np.count_nonzero(starts[system].isna()))
    if not reading.choices.weeks:
        first_day = {"mmwr": "Sunday", "iso": "Monday"}[system]
        reading.notes.append(f"Week numbers were read as {system.upper()} weeks, which start on {first_day}.")
    reading.settle(weeks=system)
    return starts[system]


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _index(dates: list[date | None]) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(np.array(dates, "datetime64[D]").astype("datetime64[s]"))
