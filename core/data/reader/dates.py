"""A column of labels as dates. The column as a whole settles what one label cannot."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
import pandas as pd

from ...arrays import Bools, Ints
from ..calendar import week_starts
from ..periods import MONTH, QUARTER, WEEK, YEAR, Period
from . import words
from .choices import Reading
from .labels import DAY_KINDS, Label, labels_of
from .questions import Answer, UnclearError

_OTHER_ORDER = {"day-first": "month-first", "month-first": "day-first"}
_LONGEST_RANGE = timedelta(31)  # unless it is made of whole months


@dataclass(frozen=True)
class Times:
    """Row n is dated `dates[which[n]]`, so that work on dates is done once for each."""

    dates: pd.DatetimeIndex
    which: Ints
    period: Period | None = None  # if the spelling implies one
    edge: str = ""  # "start" or "end", if the file says which day of its period a date is

    @property
    def undated(self) -> Bools:
        return np.asarray(self.dates.isna()[self.which])

    def keep(self, rows: Bools | Ints) -> "Times":
        """The times of these rows, with each date listed once and in order."""
        which = self.which[rows]
        used = np.bincount(which, minlength=len(self.dates)) > 0
        dates = self.dates[used].unique().sort_values()
        return replace(self, dates=dates, which=dates.get_indexer(self.dates)[which])


def parse(texts: Sequence[str], header: str, reading: Reading) -> Times:
    """A date for each text, or NaT where there is none."""
    labels = labels_of(texts, serial=True)
    kinds = Counter(found.kind for found in labels if found)
    kinds["day"] += kinds.pop("either-first", 0)
    kind = kinds.most_common(1)[0][0]
    each = np.arange(len(texts))
    if kind == "day":
        return Times(_days(labels, texts, reading), each, edge=_edge(labels, header))
    years = np.array([found.year if found and found.kind == kind else 0 for found in labels])
    parts = np.array([found.part if found and found.kind == kind else 0 for found in labels])
    if kind == "numbered" and reading.choices.per in ("week", "month"):
        kind = reading.choices.per
    elif kind == "numbered":
        kind = "week" if parts.max() > 12 or re.search(words.WEEK, header) else "month"
    if kind == "week":
        looks_iso = "iso" in header or any(re.search(r"\d-?[Ww]\d", text) for text in texts)
        return Times(_weeks(years, parts, looks_iso, reading), each, WEEK)
    period = {"month": MONTH, "quarter": QUARTER}.get(kind, YEAR)
    months = np.ones_like(parts) if period == YEAR else (parts - 1) * period.months + 1
    return Times(_index([_date(year, month, 1) for year, month in zip(years, months, strict=True)]), each, period)


def _edge(labels: list[Label | None], header: str) -> str:
    spelled = {found.edge for found in labels if found and found.edge}
    if spelled:
        return min(spelled)
    if re.search(words.END, header):
        return "end"
    return "start" if re.search(words.START, header) else ""


def _days(labels: list[Label | None], texts: Sequence[str], reading: Reading) -> pd.DatetimeIndex:
    if not any(found and found.kind == "either-first" for found in labels):
        return _index([_first_day(found, "day-first") for found in labels])
    days = {order: [_first_day(found, order) for found in labels] for order in _OTHER_ORDER}
    if days["day-first"] == days["month-first"]:
        return _index(days["day-first"])
    fitting_only = {
        order: [text for text, day, rival in zip(texts, days[order], days[other], strict=True) if day and not rival]
        for order, other in _OTHER_ORDER.items()
    }
    order = reading.choices.dates or max(fitting_only, key=lambda order: len(fitting_only[order]))
    other = _OTHER_ORDER[order]
    if fitting_only[other] and fitting_only[order]:
        raise UnclearError(
            f"“{fitting_only[order][0]}” is {order}, but “{fitting_only[other][0]}” is {other}. "
            "Write all dates one way."
        )
    if fitting_only[other]:
        answer = Answer(other.replace("-", " ").capitalize(), {"dates": other})
        raise UnclearError(f"“{fitting_only[other][0]}” is no {order} date.", "dates", [answer])
    if not reading.choices.dates and not fitting_only[order]:
        if monthly := [order for order in days if _open_months(days[order])]:
            reading.settle(dates=monthly[0])
            return _index(days[monthly[0]])
        example = next(row for row in range(len(texts)) if days[order][row] != days[other][row])
        raise UnclearError(
            f"The date “{texts[example]}” is ambiguous, and no other date settles it. Is it day-first or month-first?",
            "dates",
            [Answer(f"{days[order][example]:%d %B %Y}".lstrip("0"), {"dates": order}) for order in _OTHER_ORDER],
        )
    reading.settle(dates=order)
    return _index(days[order])


def _open_months(days: list[date | None]) -> bool:
    """The first of each month, for over a year. Read the other way, they would be a few days of every January."""
    known = {day for day in days if day}
    return len(known) > 12 and all(day.day == 1 for day in known)


def _first_day(found: Label | None, order: str) -> date | None:
    if found is None or found.kind not in DAY_KINDS:
        return None
    if found.kind == "either-first" and order == "month-first":
        first = _date(found.year, found.day, found.part)
    else:
        first = _date(found.year, found.part, found.day)
    if first is None or found.until is None:
        return first
    last = _first_day(found.until, order)
    if last is None or last == date.max:
        return None
    if first > last:  # 31 Dec – 6 Jan 2024 names only the later year
        first = _date(first.year - 1, first.month, first.day) or first
    whole_months = first.day == 1 and (last + timedelta(1)).day == 1
    return first if first <= last and (whole_months or last - first <= _LONGEST_RANGE) else None


def _weeks(years: Ints, weeks: Ints, looks_iso: bool, reading: Reading) -> pd.DatetimeIndex:
    """Where the two calendars differ on which years have a week 53, the file's own weeks decide."""
    system = reading.choices.weeks
    if not system:
        systems = ["iso", "mmwr"] if looks_iso else ["mmwr", "iso"]
        system = min(systems, key=lambda system: np.count_nonzero(week_starts(years, weeks, system).isna()))
        first_day = {"mmwr": "Sunday", "iso": "Monday"}[system]
        reading.notes.append(f"Week numbers were read as {system.upper()} weeks, which start on {first_day}.")
        reading.settle(weeks=system)
    # Beside the calendar year, the January days of a week 53 stand under a year that has no such week.
    exists = np.asarray(week_starts(years, weeks, system).notna())
    in_january = (weeks == 53) & ~exists & np.isin(years - 1, years[(weeks == 53) & exists])
    if in_january.any():
        reading.notes.append(f"{years[in_january][0]} has no week 53, so that is the week 53 of the year before.")
    return week_starts(years - in_january, weeks, system)


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _index(dates: list[date | None]) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(np.array(dates, "datetime64[D]").astype("datetime64[s]"))
