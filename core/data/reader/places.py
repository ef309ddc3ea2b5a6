"""Which columns name the place, and each row's place."""

import re
from itertools import combinations

import numpy as np

from ...arrays import Ints
from ...errors import InputError
from ...phrases import quoted
from . import filters, personal, words
from .choices import NO_PLACE, Reading
from .questions import Answer, UnclearError
from .sheet import Sheet

_LONGEST_NAME = 200
_SAMPLE = 100  # different texts by which a column is judged
_CASES_IN_AN_AREA = 5  # an area with fewer is used only when the user confirms it
_ONE_SERIES = Answer("No place: one series", {"location": NO_PLACE})


def chosen(sheet: Sheet, reading: Reading) -> list[int]:
    return [] if reading.one_series else sheet.columns(reading.choices.location, "location")


def of_cases(sheet: Sheet, free: list[int], reading: Reading) -> list[int]:
    """A line list's place columns. They must be shared by many cases, or be areas that the user confirms."""
    if reading.one_series:
        return []
    named = [column for column in _likely(sheet, free) if not sheet.numeric[column] or _is_a_code(sheet, column)]
    safe = [column for column in named if not personal.is_personal(sheet, column, rows_are_people=True)]
    varying = [column for column in safe if sheet.variety(column) > 1]
    candidates = _one_of_each(sheet, varying) or safe[:1]
    answers = [*_answers(sheet, candidates), _ONE_SERIES]
    if reading.choices.location:
        columns = chosen(sheet, reading)
        _refuse_personal(sheet, columns, True, answers)
        return columns
    if passed_over := sheet.names_of(column for column in named if column not in safe):
        reading.notes.append(f"Left out {quoted(passed_over)}, as detail about single people or households.")
    names = sheet.names_of(candidates)
    if len(candidates) > 1:
        raise UnclearError("Several columns could name the place. Which does?", "location", answers, names)
    if candidates and (doubt := _doubt_about(sheet, candidates[0])):
        question = (
            "Are these the areas of the cases, such as counties, that hold many people? Their names will be kept."
        )
        raise UnclearError(f"{doubt} {question}", "location", answers, names)
    return candidates


def _doubt_about(sheet: Sheet, column: int) -> str:
    """Why a line list's only possible place is not taken unasked, if it is not."""
    name = sheet.names[column]
    if not _is_shared(sheet, column):
        return f"Few cases share each place under “{name}”."
    if 2 * np.count_nonzero(sheet.codes[:, column]) < len(sheet):
        return f"Most cases have nothing under “{name}”."
    if not _is_headed_by_a_place(sheet, column) and not personal.is_geography(sheet, column):
        return f"“{name}” may hold something other than places."
    return ""


def _is_headed_by_a_place(sheet: Sheet, column: int) -> bool:
    """As "home county" and "county of residence" are. A "district nurse" is a person."""
    heading = re.split(r" (?:of|at|d[aeiou]) | ?[(/]", sheet.words[column])[0]
    last_word = heading.rpartition(" ")[2]
    return bool(re.search(rf"{words.PLACE}|{words.CODE}|^name$|\d", last_word))


def _is_a_code(sheet: Sheet, column: int) -> bool:
    """Other numbers may have a place in their name too, such as "days in the area"."""
    return sheet.is_named(column, words.CODE) or is_named_place_outright(sheet, column)


def is_named_place_outright(sheet: Sheet, column: int) -> bool:
    return bool(re.fullmatch(rf"({words.PLACE})\w{{0,3}}", sheet.words[column]))


def _is_shared(sheet: Sheet, column: int) -> bool:
    cases = personal.cases_in_each(sheet, column)
    return cases[cases >= _CASES_IN_AN_AREA].sum() >= 0.8 * cases.sum() or personal.is_geography(sheet, column)


def _answers(sheet: Sheet, candidates: list[int]) -> list[Answer]:
    choices = [[column] for column in candidates]
    choices += [list(pair) for pair in combinations(candidates[:4], 2) if _parts_namesakes(sheet, *pair)]
    return [as_places(sheet, columns) for columns in choices]


def as_places(sheet: Sheet, columns: list[int]) -> Answer:
    names = sheet.names_of(columns)
    return Answer(" and ".join(names), {"location": names if len(names) > 1 else names[0]})


def _parts_namesakes(sheet: Sheet, column: int, wider: int) -> bool:
    """Whether `wider` tells apart some places of the same name, as a state does for its counties."""
    places = sheet.variety(column)
    return sheet.variety(wider) < places < sheet.told_apart([column, wider]) < 2 * places


def _refuse_personal(sheet: Sheet, columns: list[int], rows_are_people: bool, answers: list[Answer]) -> None:
    for column in columns:
        if personal.is_personal(sheet, column, rows_are_people):
            raise UnclearError(
                f"“{sheet.names[column]}” holds details of single people or households, or too few cases share each "
                "of its values. It is never kept, so it cannot be the place.",
                "location",
                answers,
                [sheet.names[column]],
            )


def of_values(sheet: Sheet, labels: list[int], slots: Ints, reading: Reading) -> list[int]:
    """The place columns of a table of values. Rows with the same number in `slots` cover the same time."""
    filtered = filters.wanted(sheet, reading)
    labels = [column for column in labels if column not in filtered or _still_a_place(sheet, column)]
    likely = [column for column in _likely(sheet, labels) if not _is_personal(sheet, column, slots)]
    if reading.choices.location and not reading.one_series:
        columns = chosen(sheet, reading)
        answers = [*_answers(sheet, likely[:1]), _ONE_SERIES]
        for column in columns:
            _refuse_personal(sheet, [column], _is_thin(sheet, column, slots), answers)
        wider = [column for column in likely if len(columns) == 1 and _parts_namesakes(sheet, columns[0], column)]
        return _telling_more_apart(sheet, columns, wider, slots)
    if varying := [column for column in likely if sheet.variety(column) > 1]:
        columns = _telling_more_apart(sheet, varying[:1], varying[1:], slots)
        if len(columns) > 1 and not _holds_codes(sheet, columns[-1]):
            alone_is_enough = sheet.told_apart(columns[-1:], slots) == sheet.told_apart(columns, slots)
            columns = columns[-1:] if alone_is_enough else columns
        return [_plainest_twin(sheet, column, labels, slots) for column in columns]
    single = [column for column in likely if not sheet.numeric[column]][:1]
    if reading.one_series or (single and reading.choices.add_rows):
        return single
    return _separating(sheet, labels, slots, reading) or single


def _still_a_place(sheet: Sheet, filtered_column: int) -> bool:
    """Filtered on a state, a series keeps the state's name. Filtered on anything else, the column has done its work."""
    return sheet.variety(filtered_column) > 1 or (
        not sheet.numeric[filtered_column] and _names_places(sheet, filtered_column)
    )


def _is_thin(sheet: Sheet, column: int, slots: Ints) -> bool:
    return personal.is_thin(sheet, column, int(np.count_nonzero(np.bincount(slots))))


def _is_personal(sheet: Sheet, column: int, slots: Ints) -> bool:
    return personal.is_personal(sheet, column, _is_thin(sheet, column, slots))


def _likely(sheet: Sheet, columns: list[int]) -> list[int]:
    """The columns that name places, the best first: a name before a code, and a finer place before a wider one."""

    def doubts(column: int) -> tuple[bool, bool, int, bool]:
        single = sheet.variety(column) == 1
        return single, _holds_codes(sheet, column), -sheet.variety(column), not sheet.is_named(column, "name")

    return sorted((column for column in columns if _names_places(sheet, column)), key=doubts)


def _names_places(sheet: Sheet, column: int) -> bool:
    if not sheet.filled[column] or _names_kinds(sheet, column):
        return False
    return sheet.is_named(column, words.PLACE) or (not sheet.numeric[column] and personal.is_geography(sheet, column))


def _names_kinds(sheet: Sheet, column: int) -> bool:
    """Such as "region type", or any column that holds "county" and "state"."""
    texts = sheet.distinct(column, _SAMPLE)
    kinds = [text for text in texts if re.fullmatch(rf"({words.AREA}|nation)\w*", text.lower())]
    return sheet.is_named(column, words.KIND) or 2 * len(kinds) > len(texts)


def _holds_codes(sheet: Sheet, column: int) -> bool:
    texts = sheet.distinct(column, _SAMPLE)
    codes = [text for text in texts if re.fullmatch(r"[A-Z]{1,3}(-[A-Z]{1,3})?|\S*\d\S*", text)]
    return sheet.is_named(column, words.CODE) or 2 * len(codes) > len(texts)


def _are_twins(sheet: Sheet, column: int, other: int) -> bool:
    return sheet.variety(column) == sheet.variety(other) == sheet.told_apart([column, other])


def _one_of_each(sheet: Sheet, columns: list[int]) -> list[int]:
    """Without the columns that only spell an earlier one another way."""
    return [
        column
        for number, column in enumerate(columns)
        if not any(_are_twins(sheet, column, earlier) for earlier in columns[:number])
    ]


def _plainest_twin(sheet: Sheet, column: int, labels: list[int], slots: Ints) -> int:
    """A place's name beats its code, whatever the column of names is called."""
    for other in labels if _holds_codes(sheet, column) else ():
        is_twin = sheet.variety(other) == sheet.variety(column) and _are_twins(sheet, column, other)
        is_a_name = is_twin and not _holds_codes(sheet, other) and not _names_kinds(sheet, other)
        if is_a_name and not sheet.is_named(other, words.FLAG) and not _is_personal(sheet, other, slots):
            return other
    return column


def _telling_more_apart(sheet: Sheet, columns: list[int], others: list[int], slots: Ints) -> list[int]:
    told = sheet.told_apart(columns, slots) if others else len(sheet)
    for other in others:
        if told < len(sheet) and (more := sheet.told_apart([*columns, other], slots)) > told:
            columns = [*columns, other]
            told = more
    return columns


def _separating(sheet: Sheet, labels: list[int], slots: Ints, reading: Reading) -> list[int]:
    """With no column that is known to hold places: the one that alone gives each row a series of its own."""
    only_row = len(sheet) == 1 and not slots.any()
    if sheet.told_apart([], slots) == len(sheet) and not only_row:
        return []
    dates_are_columns = not slots.any()
    worded = [column for column in labels if not sheet.numeric[column] or (dates_are_columns and column == 0)]
    different_rows = sheet.told_apart(labels, slots)
    for column in sorted(worded, key=lambda column: (_names_kinds(sheet, column), _holds_codes(sheet, column))):
        repeats = dates_are_columns or 1 < sheet.variety(column) < len(sheet)
        if not repeats or sheet.told_apart([column], slots) < different_rows:
            continue
        if not holds_measures(sheet, column) and not _is_personal(sheet, column, slots):
            reading.notes.append(f"Each value under “{sheet.names[column]}” is a series of its own.")
            return [column]
    return []


def holds_measures(sheet: Sheet, column: int) -> bool:
    """Such as "cases", "deaths" and "rate", which can be neither pooled nor added."""
    texts = [text.lower().replace("_", " ") for text in sheet.distinct(column, _SAMPLE)]
    measures = [re.search(words.MEASURE, text) for text in texts]
    return 2 * sum(map(bool, measures)) > len(texts) and len({found and found[0] for found in measures}) > 1


def row_places(sheet: Sheet, columns: list[int], reading: Reading) -> tuple[Ints, list[str]]:
    """Each row's place, and the sorted names. Spellings that differ only in case or a final mark are one place."""
    if not reading.one_series:
        reading.settle(location=sheet.names_of(columns))
    groups, parts = sheet.joined(columns)
    names = [_name(texts) for texts in parts]
    if max(map(len, names)) > _LONGEST_NAME:
        raise UnclearError(f"Place names may have {_LONGEST_NAME} characters. Choose another place column.", "location")
    spellings = np.array([name.casefold().rstrip(".*†‡") for name in names], object)
    _, first, merged = np.unique(spellings, return_index=True, return_inverse=True)
    return merged[groups], [names[number] for number in first]


def _name(texts: list[str]) -> str:
    # Alone, NA may be Namibia.
    return ", ".join(text for text in texts if text and (len(texts) == 1 or text != "NA")) or "Unknown"


def check_filled_down(sheet: Sheet, columns: list[int]) -> None:
    unnamed = np.count_nonzero(~sheet.codes[:, columns].any(axis=1)) if columns else 0
    if unnamed > len(sheet) / 2:
        raise InputError(
            f"{unnamed:,} rows name no place. If it is written only once for a group of rows, fill it down."
        )
