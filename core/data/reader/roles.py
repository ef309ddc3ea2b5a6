"""Guessing which columns hold the time, the place and the value."""

import re

import numpy as np

from ...arrays import Ints
from ...phrases import quoted
from .choices import Reading, UnclearError
from .dates import WEEK_WORD, label
from .sheet import Sheet

TOTAL = re.compile(r"(grand |sub-?)?totale?s?:?|all( ages| regions| states| areas)?|sum|overall|(ins)?gesamt", re.I)
SUBTOTAL = re.compile(rf"^({TOTAL.pattern}|all \w+|(state|nation|country|county)-?wide)$|\b(sub-?)?total\b", re.I)
RATE = r"rate|%|percent|pct|\bprop|\bper\b|ratio|share|100 ?(k|,?000)|inc ?100|taxa|tasa|taux"
MONTH_WORD = r"month|\b(mes|mês|mois|monat)\b"
QUARTER_WORD = r"quarter|qtr|trimestre|quartal"
_YEAR_WORD = r"year|\b(yr|ano|año|anno|année|annee|jahr)\b"
_DAY_WORD = r"^(day|dia|día|jour|tag)$"
_TIME_WORD = rf"date|time|period|fecha|\bdata\b|datum|{WEEK_WORD}|{MONTH_WORD}|{_YEAR_WORD}"
_PLACE_WORD = (
    r"state|region|count(r?y|ies)|locat|locali|\barea|place|provin|district|city|town|munic|jurisd|\bgeo|\badm(in)? ?\d"
    r"|territor|fips|\bsite|zone|\bzip|canton|depart|land\b|kreis|estado|pays|pa[ií]s"
)
_DESCRIPTIVE = (
    r"^(column \d+|unnamed.*|index|v1|x|no|row|lat(itude)?|lon(g|gitude)? ?)$"
    r"|\b(u?id|age|edad|idade|alter|âge|weight|code|fips|zip)$"
)
_CASE_RECORD = r"(case|patient|record|person) ?(id|no|number)|onset"
_VALUE_WORD = (
    rf"\b(cases?|casos|cas|f[aä]lle|counts?|value|n|observation|inc|incidence|admissions|deaths)\b|total|{RATE}"
)
# Among value columns, words that speak for and against one.
_PREFERENCE = {
    _VALUE_WORD: 2,
    r"^(cases|casos|count|value|observation|inc)$|\b(new|current)\b": 2,
    "total": 1,
    rf"{RATE}|\bcum|\b(est|min|max|low|up|lower|upper|previous)\b": -1,
    r"\bpop|patients|providers|tests|visits": -2,
}
_SEARCHED = 60  # columns; a wider table is wide because of its values


def date_columns(sheet: Sheet) -> list[int]:
    """The columns whose names are dates, if the table is laid out that way."""
    dated = [column for column, name in enumerate(sheet.names) if label(name)]
    undated_numbers = sheet.numeric.sum() - sheet.numeric[dated].sum()
    return dated if len(dated) >= 2 and len(dated) > undated_numbers else []


def holds_seasons(sheet: Sheet, column: int) -> bool:
    """Years that run across New Year: written as 2021-22, or under a name such as "fiscal year"."""
    named = re.search(r"season|saison|temporada|fiscal|\bfy\b", sheet.words[column])
    if sheet.numeric[column] and not named:
        return False
    years = [re.fullmatch(r"(?:FY ?)?(\d{4})(?: ?[-/–] ?(\d\d|\d{4}))?", text) for text in sheet.distinct(column)[:200]]
    spans = [bool(year and year[2] and (int(year[2]) - int(year[1])) % 100 == 1) for year in years]
    return bool(years) and all(years) and (bool(named) or (len(years) > 1 and all(spans)))


def holds_time(sheet: Sheet, column: int) -> str | None:
    """The kind of time that most of a column holds. Bare numbers count only under a fitting name, or up front."""
    if holds_seasons(sheet, column):
        return "year"
    named = bool(re.search(_TIME_WORD, sheet.words[column]))
    bare_numbers = sheet.numeric[column] and not named
    texts = [] if bare_numbers and column > 0 else sheet.distinct(column)[:200]
    kinds = [found.kind for text in texts if (found := label(text, serial=named))]
    if not kinds or len(kinds) < len(texts) * (0.9 if bare_numbers else 0.5):
        return None
    return max(kinds, key=kinds.count)


def time_candidates(sheet: Sheet) -> list[list[int]]:
    """Every column, or set of columns, that could give the time; the likeliest first."""
    searched = range(min(len(sheet.names), _SEARCHED))
    kinds = {column: kind for column in searched if (kind := holds_time(sheet, column))}

    def part(word: str) -> list[int]:
        named = (column for column in searched if column not in kinds and re.search(word, sheet.words[column]))
        return [column for column in named if 1 < len(sheet.distinct(column)) <= 60][:1]

    years = [column for column, kind in kinds.items() if kind == "year"]
    years = sorted(years, key=lambda column: holds_seasons(sheet, column))[:1]
    candidates = [[column] for column, kind in kinds.items() if kind != "year"]
    month = part(MONTH_WORD)
    if years:
        candidates += [
            years + rest for rest in (part(WEEK_WORD), month and month + part(_DAY_WORD), part(QUARTER_WORD)) if rest
        ] + [years]
    # A revision date has few values, and a birth date is no one's time axis.
    sizes = [sheet.groups(columns).max() + 1 for columns in candidates]

    def doubts(number: int) -> tuple[bool, ...]:
        words = sheet.words[candidates[number][0]]
        return bool(re.search("birth|dob", words)), 2 * sizes[number] < max(sizes), "onset" not in words

    return [candidates[number] for number in sorted(range(len(candidates)), key=doubts)]


def place_columns(sheet: Sheet, free: list[int], times: Ints, reading: Reading) -> list[int]:
    """The named or likeliest place column, joined by others where it alone does not tell the rows apart."""
    free = [column for column in free[:_SEARCHED] if sheet.filled[column]]
    sizes = {column: len(sheet.distinct(column)) for column in free}
    crowded = sheet.groups([], times).max() + 1 < len(times)

    def may_be_place(column: int) -> bool:
        named = re.search(_PLACE_WORD, sheet.words[column])
        # A wide table's columns hold numbers under names such as "New York City".
        coded = crowded and re.search("fips|zip|code|id$|^location$", sheet.words[column]) and sizes[column] > 1
        return bool(named and (coded or not sheet.numeric[column]))

    def rank(column: int) -> tuple[bool, bool, int, bool]:
        single = sizes[column] == 1
        return single, sheet.numeric[column], -sizes[column], single and "name" not in sheet.words[column]

    def told_apart(columns: list[int]) -> int:
        return int(sheet.groups(columns, times).max()) + 1

    likely = sorted(filter(may_be_place, free), key=rank)
    places = sheet.columns(reading.choices.location, "location") or likely[:1]
    if reading.choices.rows == "cases":
        return places
    for column in likely:
        if told_apart(places) < len(times) and told_apart([*places, column]) > told_apart(places):
            places = [*places, column]
    if not reading.choices.location and crowded and all(sizes[column] == 1 for column in places):
        repeating = [column for column in free if not sheet.numeric[column] and sizes[column] < len(times)]
        distinct_rows = told_apart(free)
        places = [column for column in repeating if sizes[column] > 1 and told_apart([column]) == distinct_rows][
            :1
        ] or places
    if not places and not times.any():
        places = [column for column in free if not sheet.numeric[column]][:1] or free[:1]
    return places


def measured(sheet: Sheet, free: list[int]) -> list[int]:
    """The columns of numbers that do not merely describe a row."""
    return [column for column in free if sheet.numeric[column] and not re.search(_DESCRIPTIVE, sheet.words[column])]


def is_line_list(sheet: Sheet, free: list[int]) -> bool:
    numbers = measured(sheet, free)
    if any(re.search(_VALUE_WORD, sheet.words[column]) for column in numbers):
        return False
    named_value = any(re.fullmatch(_VALUE_WORD, sheet.words[column]) for column in free)
    return any(re.search(_CASE_RECORD, words) for words in sheet.words) or not (numbers or named_value)


def value_columns(sheet: Sheet, free: list[int], has_places: bool, reading: Reading) -> list[int]:
    """One column, or in a wide table one for each place."""
    if reading.choices.value:
        return sheet.columns(reading.choices.value, "value")
    numbers = measured(sheet, free)
    if not numbers:
        raise UnclearError("No column holds numbers. Choose the value column, or rows: cases for a line list.", "value")
    parts = [column for column in numbers if not TOTAL.fullmatch(sheet.names[column])]
    named = sum(bool(re.search(_VALUE_WORD, sheet.words[column])) for column in parts)
    shared_word = len(parts) > 2 and set.intersection(*(set(sheet.words[column].split()) for column in parts))
    has_total = any("total" in sheet.words[column] for column in parts)
    if not has_places and len(parts) > 1 and (not named or (shared_word and not has_total)):
        empty = [column for column in free if not sheet.filled[column] and not sheet.names[column].startswith("Column")]
        if ignored := [sheet.names[column] for column in free if column not in {*parts, *empty}]:
            reading.notes.append(f"Left out the columns {quoted(ignored)}.")
        return parts + empty
    scores = [
        sum(weight for words, weight in _PREFERENCE.items() if re.search(words, sheet.words[column]))
        for column in numbers
    ]
    best = numbers.pop(int(np.argmax(scores)))
    if numbers:
        others = quoted([sheet.names[column] for column in numbers], 4)
        reading.notes.append(f"Took the values from “{sheet.names[best]}”, not from {others}.")
    return [best]
