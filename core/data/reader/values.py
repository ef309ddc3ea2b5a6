"""Which columns hold the values: one, or in a wide table one for each place."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd

from ...arrays import Ints
from ...phrases import quoted
from ..states import is_country, state_named
from ..totals import is_named_total
from . import numbers, words
from .choices import Reading
from .line_lists import ONE_CASE_A_ROW
from .questions import Answer, UnclearError, column_answers
from .sheet import Sheet

_STEADY = 0.15  # a standard deviation below this share of the mean: more like a count of sites than of cases
_MOST_ANSWERS = 60
_JUDGED = 200  # columns
_FEW_COLUMNS = 8  # among more, one steady column may be chance
_FEWEST_ROWS = 15


def choose(sheet: Sheet, measures: list[int], where: Ints, has_place_column: bool, reading: Reading) -> list[int]:
    """`where` numbers each row's place."""
    has_places = bool(where.any())
    if reading.choices.value:
        return _named(sheet, has_places, reading)
    if not measures:
        raise UnclearError("No column holds counts or rates, or they are all suppressed.", "value", [ONE_CASE_A_ROW])
    if len(measures) == 1:
        return measures
    lead = _clear_lead(sheet, measures, where)
    if lead is not None and _is_headed_twice(sheet, lead):
        raise _which_value(sheet, measures, has_places)
    if lead is not None:
        others = sheet.names_of(column for column in measures if column != lead)
        reading.notes.append(f"Took the values from “{sheet.names[lead]}”, not from {quoted(others, 4)}.")
        return [lead]
    if not has_places and (
        _are_known_places(sheet, measures) or (not has_place_column and _are_alike(sheet, measures))
    ):
        return measures
    raise _which_value(sheet, measures, has_places)


def _named(sheet: Sheet, has_places: bool, reading: Reading) -> list[int]:
    columns = sheet.columns(reading.choices.value, "value")
    names = sheet.names_of(columns)
    if has_places and len(columns) > 1:
        raise UnclearError("With a place column, there is one value column.", "value", column_answers("value", names))
    for column in columns:
        one_each = sheet.variety(column) > 0.9 * len(sheet) and not sheet.is_case_id(column)
        if one_each and sheet.is_named(column, words.PERSONAL):
            raise UnclearError(f"“{sheet.names[column]}” is a detail of single people, which is never kept.", "value")
    return columns


def _clear_lead(sheet: Sheet, measures: list[int], where: Ints) -> int | None:
    """The one column that is called the value outright, or is all that is left, if its values bear that out."""
    leads = next((found for name in words.THE_VALUE if (found := _called(sheet, measures, name))), [])
    if not leads:
        aside = _called(sheet, measures, words.ASIDE)
        left = [column for column in measures if column not in aside]
        if where.any():
            left = [column for column in left if not _is_fixed(sheet, column, where)]
        stands_out = _called(sheet, left, f"{words.COUNT}|{words.RATE}") or (where.any() and not aside)
        leads = left if stands_out else []
    if len(leads) != 1:
        return None
    lead = leads[0]
    mostly_empty = 2 * sheet.filled[lead] < sheet.filled[measures].max()
    # "Value" and "count" could be of anything.
    vague = not sheet.is_named(lead, "|".join(words.THE_VALUE[:2]))
    rivals = (column for column in measures if column != lead)
    if vague and _is_steady(sheet, lead, where) and not all(_is_steady(sheet, rival, where) for rival in rivals):
        return None
    return None if mostly_empty else lead


def _is_headed_twice(sheet: Sheet, column: int) -> bool:
    """As when tables stand side by side. A repeated heading has been given its column's number."""
    return any(re.fullmatch(rf"{re.escape(sheet.names[column])} \(\d+\)", name) for name in sheet.names)


def _called(sheet: Sheet, columns: list[int], name: str) -> list[int]:
    return [column for column in columns if sheet.is_named(column, name)]


def _is_fixed(sheet: Sheet, column: int, where: Ints) -> bool:
    """Whether a column describes each place, like its size or its code, and never changes."""
    places = where.max() + 1
    has_history = len(sheet) >= 4 * places
    return bool(has_history and sheet.variety(column) <= places and sheet.told_apart([column], where) == places)


def _is_steady(sheet: Sheet, column: int, where: Ints) -> bool:
    by_place = pd.Series(sheet.numbers(column)).groupby(where)
    return bool((by_place.std() / by_place.mean().abs()).median() < _STEADY)


def _are_known_places(sheet: Sheet, columns: list[int]) -> bool:
    names = [sheet.names[column] for column in columns if not is_named_total(sheet.names[column])]
    return len(names) > 1 and all(state_named(name) or is_country(name) for name in names)


def _are_alike(sheet: Sheet, columns: list[int]) -> bool:
    """Whether the columns measure one thing in several places, and not several things."""
    # "Ohio confirmed" beside "Utah confirmed" is one stage of the disease.
    stages = [re.search(f"{words.A_CASE}|{words.COURSE}|negati", sheet.words[column]) for column in columns]
    are_stages = len({found and found[0] for found in stages}) > 1
    return not (are_stages or _different_measures(sheet, columns) or _odd_kind(sheet, columns))


def _odd_kind(sheet: Sheet, columns: list[int]) -> list[int]:
    return _rarer_of_whole_and_fractional(sheet, columns) or _too_steady_for_cases(sheet, columns)


def _too_steady_for_cases(sheet: Sheet, columns: list[int]) -> list[int]:
    """Chance alone gives counts of cases a variance as large as their mean. A count of sites has far less."""
    if len(columns) > _FEW_COLUMNS or len(sheet) < _FEWEST_ROWS:
        return []
    counts = pd.DataFrame({column: sheet.numbers(column) for column in columns})
    dispersion = counts.var() / counts.mean()
    steady = (dispersion < 0.25) & (counts.mean() >= 5) & (counts.fillna(0) % 1 == 0).all()
    return [int(column) for column in steady.index[steady]] if (dispersion > 0.6).any() else []


def _rarer_of_whole_and_fractional(sheet: Sheet, columns: list[int]) -> list[int]:
    is_fraction = numbers.is_fraction(sheet.texts) & sheet.number
    if not is_fraction.any():
        return []
    varying = [column for column in columns[:_JUDGED] if sheet.variety(column) > 3]
    fractions = {column: np.count_nonzero(is_fraction[sheet.codes[:, column]]) for column in varying}
    whole = [column for column in varying if not fractions[column]]
    fractional = [column for column in varying if 2 * fractions[column] > sheet.filled[column]]
    return min(fractional, whole, key=len)


def _different_measures(sheet: Sheet, columns: list[int]) -> list[int]:
    """The columns whose names, but for the words that all share, say what they measure."""
    parts = [column for column in columns if sheet.words[column] != "total"]
    names = [sheet.words[column].split() for column in parts]
    shared = set.intersection(*map(set, names)) if len(names) > 1 else set()
    rest = {
        column: " ".join(word for word in name if word not in shared) for column, name in zip(parts, names, strict=True)
    }
    # "Lower Saxony" is a place, so one such word among many names says nothing.
    derived = [column for column in parts if re.search(words.DERIVED, rest[column])]
    telling = derived if 2 * len(derived) >= len(parts) else []
    return [column for column in parts if column in telling or re.search(words.MEASURE, rest[column])]


def _as_series(sheet: Sheet, measures: list[int]) -> list[Answer]:
    """The answers that read several columns as places."""
    different = set(_different_measures(sheet, measures))
    unnamed = [column for column in measures if column not in different]
    odd = set(_odd_kind(sheet, unnamed))
    groups = [sheet.names_of(column for column in unnamed if column not in odd), sheet.names_of(unnamed if odd else [])]
    by_measure = defaultdict(list)
    for column in sorted(different):
        if found := re.search(words.MEASURE, sheet.words[column]):
            by_measure[found[0]].append(sheet.names[column])
    groups += by_measure.values()
    return [Answer(f"One series each: {quoted(names, 4)}", {"value": names}) for names in groups if len(names) > 1]


def _which_value(sheet: Sheet, measures: list[int], has_places: bool) -> UnclearError:
    def doubts(column: int) -> tuple[bool, bool]:
        mostly_empty = 2 * sheet.filled[column] < sheet.filled[measures].max()
        return sheet.is_named(column, words.ASIDE), mostly_empty

    names = sheet.names_of(sorted(measures, key=doubts))
    answers = column_answers("value", names[:_MOST_ANSWERS])
    if not has_places:
        series = _as_series(sheet, measures)
        answers = series + answers if len(measures) > _FEW_COLUMNS else answers + series
    return UnclearError("Several columns hold numbers. Which has the values?", "value", answers, names)
