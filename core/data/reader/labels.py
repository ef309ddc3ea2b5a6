"""What one text says about time: a date, a range of dates, a week, a month, a quarter or a year."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from ..calendar import YEARS
from .months import month_named

_LONGEST = 70  # characters
_EXCEL_ZERO = date(1899, 12, 30)
_LETTERS = dict.fromkeys(("w", "wk", "week", "ew", "kw", "se"), "W") | {"q": "Q"}
_FILLERS = {"m", "de", "del", "of", "er", "o", "r", "г", "to", "through", "bis", "du", "au", "a", "al"}  # noqa: RUF001
_NOISE = re.compile(r"([T ]+|(?<=\d{4}):)\d{1,2}:\d\d(:[\d.]+)?( ?[AP]M)?( ?[A-Z]{1,4})?( ?[-+]\d\d:?\d\d$)?", re.I)
_WORDED_NOISE = re.compile(r"(?<=\d)(st|nd|rd|th)\b|\b(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?\b")
_EDGES = {
    "end": re.compile(r"^(week end(ing|ed)|w/e)\b"),
    "start": re.compile(r"^(week (of|starting|beginning|commencing)|w/c)\b"),
}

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
# The shape of a range → the tokens that spell its first day, and its last.
_RANGES = {
    **dict.fromkeys(("nnMY", "nnnY"), ((0, 2, 3), (1, 2, 3))),
    **dict.fromkeys(("nMnMY", "MnMnY", "nnnnY"), ((0, 1, 4), (2, 3, 4))),
    **{2 * shape: ((0, 1, 2), (3, 4, 5)) for shape in ("Ynn", "YMn", "nMY", "nMn", "MnY", "nnY", "nnn")},
    "MnnY": ((0, 1, 3), (0, 2, 3)),
}
DAY_KINDS = ("day", "either-first")


class Label(NamedTuple):
    kind: str
    year: int
    part: int  # the month, week or quarter
    day: int
    edge: str = ""  # "start" or "end", if the text says which day of its period it gives
    until: "Label | None" = None  # the last day of a range


def label(text: str, serial: bool = False) -> Label | None:
    """With `serial`, five digits are a spreadsheet's day number."""
    if len(text) > _LONGEST or not re.search(r"[0-9]{2}", text):
        return None
    text = as_plain_number(text) if serial else text.removesuffix(".0")
    if serial and re.fullmatch(r"[0-9]{5}(\.[0-9]+)?", text):
        day = _EXCEL_ZERO + timedelta(int(text[:5]))
        return Label("day", day.year, day.month, day.day)
    if re.fullmatch(r"-?\d*[.,]\d+|-\d+", text):
        return None
    text = _WORDED_NOISE.sub("", without_time_of_day(text).replace("İ", "I").lower())
    for edge, opening in _EDGES.items():
        if opening.match(text):
            found = _spelled(opening.sub("", text))
            return found._replace(edge=found.edge or edge) if found else None
    in_brackets = re.search(r"\((.+)\)", text)
    return _spelled(text) or (_spelled(in_brackets[1]) if in_brackets and "w" in text else None)


def labels_of(texts: Sequence[str], serial: bool = False) -> list[Label | None]:
    """Alone, 22-Jan is a day with no year. Among texts that then make a run of months, it is January 2022."""
    found = [label(text, serial) for text in texts]
    turned = (re.fullmatch(r"([0-9]{2})[- /](\w{3,9})\.?", text) for text in texts)
    months = [label(f"{parts[2]} {parts[1]}") if parts and parts[2].isalpha() else None for parts in turned]
    run = {12 * month.year + month.part for month in months if month}
    if len(run) < 3 or 2 * len(run) < max(run) - min(run):
        return found
    return [first or month for first, month in zip(found, months, strict=True)]


def as_plain_number(text: str) -> str:
    """Exports write a year as they do any number: 2019.0, or 2,019."""
    return text.replace(",", "") if re.fullmatch(r"[12],[0-9]{3}", text) else text.removesuffix(".0")


def without_time_of_day(text: str) -> str:
    return _NOISE.sub("", text) if ":" in text else text


def number_of(text: str) -> int:
    """The number of a week, month or quarter that is written alone; 0 if it is none of them."""
    found = re.fullmatch(r"(?:w|wk|week|kw|se|semana|q)? ?(\d{1,2})(?:\.0)?", text.lower())
    return int(found[1]) if found else month_named(text)


def _spelled(text: str) -> Label | None:
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)?$", r"\1 \2 \3", text)
    tokens = [token for token in re.findall(r"[0-9]+|[^\W0-9_]+", text) if token not in _FILLERS]
    if len(tokens) > 6:
        return None
    shape = "".join(map(_shape_of, tokens))
    if shape not in _RANGES:
        return _single(tokens, shape)
    first, last = (
        _single([tokens[position] for position in end], "".join(shape[position] for position in end))
        for end in _RANGES[shape]
    )
    return first._replace(edge="start", until=last) if first and last else None


def _shape_of(token: str) -> str:
    if token.isascii() and token.isdigit():
        return {1: "n", 2: "n", 4: "Y"}.get(len(token), "?")
    return _LETTERS.get(token) or ("M" if month_named(token) else "?")


def _single(tokens: list[str], shape: str) -> Label | None:
    if shape not in _SHAPES:
        return None
    kind, *positions = _SHAPES[shape]
    if len(tokens[positions[0]]) == 1:  # no year is written with one digit
        return None
    year, part, day = (
        month_named(tokens[position]) if shape[position] == "M" else int(tokens[position]) for position in positions
    )
    if "Y" not in shape:
        year += 2000 if 2000 + year <= date.today().year + 1 else 1900
    if kind in ("year", "numbered") and year not in YEARS:
        return None
    return None if kind == "numbered" and part > 53 else Label(kind, year, part, day)
