"""Which columns name the place, and each row's place."""

import re
from itertools import combinations

import numpy as np

from ...arrays import Ints
from ...errors import InputError
from ...phrases import counted, quoted
from . import filters, personal, words
from .choices import ALL, NONE, Reading
from .questions import Answer, UnclearError
from .sheet import Sheet

_LONGEST_NAME = 200
_SAMPLE = 100  # different texts by which a column is judged
_MANY_RARE = 0.1  # of the rows
_ONE_SERIES = Answer("No place: one series", {"location": NONE})


def chosen(sheet: Sheet, reading: Reading) -> list[int]:
    return [] if reading.one_series else sheet.columns(reading.choices.location, "location")


def of_cases(sheet: Sheet, wanted: Sheet, free: list[int], reading: Reading) -> list[int]:
    """A line list's place columns. Whether many cases share them is judged before any filter has left the `wanted`."""
    if reading.one_series:
        return []
    named = [column for column in _likely(sheet, free) if not sheet.numeric[column] or _is_a_code(sheet, column)]
    safe = [column for column in named if not personal.is_personal(sheet, column, rows_are_people=True)]
    candidates = _one_of_each(sheet, [column for column in safe if wanted.variety(column) > 1]) or safe[:1]
    others = could_be_places(sheet, [column for column in free if column not in named], rows_are_people=True)
    answers = [*_answers(sheet, candidates), *_answers(sheet, others), _ONE_SERIES]
    names = sheet.names_of(candidates + others)
    if reading.choices.location:
        candidates = chosen(sheet, reading)
        _refuse_personal(sheet, candidates, True, answers)
    elif len(candidates) > 1:
        raise UnclearError("Several columns could name the place. Which does?", "location", answers, names)
    elif candidates and (doubt := _doubt_about(sheet, candidates[0])):
        raise UnclearError(f"{doubt} Which column has the areas of the cases?", "location", answers, names)
    elif passed_over := sheet.names_of(column for column in named if column not in safe):
        reading.notes.append(f"Left out {quoted(passed_over)}, as detail about single people or households.")
    if others and not reading.choices.location and all(sheet.variety(column) == 1 for column in candidates):
        reading.notes.append(
            f"No column plainly tells places apart. If {quoted(sheet.names_of(others))} does, choose it."
        )
    for column in candidates:
        _check_rare_places(sheet, column, answers, reading)
    return candidates


def _check_rare_places(sheet: Sheet, column: int, other_answers: list[Answer], reading: Reading) -> None:
    """A few rare labels count as unknown, with a note. Where they hold many of the cases, the user must say."""
    rare = personal.strays(sheet, column)[1]
    if reading.choices.rare_places or np.isin(sheet.codes[:, column], rare.index).mean() <= _MANY_RARE:
        return
    name = sheet.names[column]
    reading.rare_places = rare.tolist()
    raise UnclearError(
        f"{counted(len(rare), 'label')} under “{name}” stand on only one or two rows: {quoted(rare)}. Are they all "
        "areas that hold many people, such as counties, and none a person’s name?",
        "rare_places",
        [
            Answer("All are areas: keep their names", {"rare_places": ALL}),
            Answer("Count them under Unknown", {"rare_places": NONE}),
            *(answer for answer in other_answers if answer.label != name),
        ],
        [name],
    )


def narrowing(sheet: Sheet, place: list[int], reading: Reading) -> list[int]:
    """The filtered columns that pick places, as a state does its counties. Other filters pick cases within them."""
    return [
        column
        for column in filters.wanted(sheet, reading)
        if not sheet.holds_results(column)
        and (_names_places(sheet, column) or sheet.told_apart([*place, column]) == sheet.told_apart(place))
    ]


def could_be_places(sheet: Sheet, columns: list[int], rows_are_people: bool) -> list[int]:
    """Whatever they are called: the columns of words that many rows share."""
    return [
        column
        for column in columns
        if not sheet.numeric[column]
        and 1 < sheet.variety(column) <= len(sheet) / 2
        and not (_names_kinds(sheet, column) or _holds_lists(sheet, column) or sheet.is_named(column, words.GROUP))
        and not sheet.mostly(column, "^(yes|no|y|n|true|false)$")
        and not (holds_measures(sheet, column) or personal.is_personal(sheet, column, rows_are_people))
    ]


def _doubt_about(sheet: Sheet, column: int) -> str:
    """Why a line list's only possible place is not taken unasked, if it is not."""
    name = sheet.names[column]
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
        answers = [*_answers(sheet, could_be_places(sheet, labels, rows_are_people=True) or likely[:1]), _ONE_SERIES]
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

    def doubts(column: int) -> tuple[int, ...]:
        variety = sheet.variety(column)
        is_wider = personal.is_geography(sheet, column)
        return variety == 1, _holds_codes(sheet, column), -variety, not sheet.is_named(column, "name"), is_wider

    return sorted((column for column in columns if _names_places(sheet, column)), key=doubts)


def _names_places(sheet: Sheet, column: int) -> bool:
    if not sheet.filled[column] or _names_kinds(sheet, column) or _holds_lists(sheet, column):
        return False
    return sheet.is_named(column, words.PLACE) or (not sheet.numeric[column] and personal.is_geography(sheet, column))


def _names_kinds(sheet: Sheet, column: int) -> bool:
    """Such as "region type", or any column that holds "county" and "state"."""
    are_kinds = sheet.mostly(column, rf"^({words.AREA}|nation)\w*$")
    return are_kinds or sheet.is_named(column, words.KIND) or sheet.holds_results(column)


def _holds_lists(sheet: Sheet, column: int) -> bool:
    """Such as the counties that share a hospital. A place's own name has at most a county, a state and a country."""
    texts = sheet.distinct(column, _SAMPLE)
    return 10 * sum(text.count(",") > 3 for text in texts) > len(texts)


def _holds_codes(sheet: Sheet, column: int) -> bool:
    return sheet.is_named(column, words.CODE) or sheet.mostly(column, r"^((?-i:[A-Z]{1,3}(-[A-Z]{1,3})?)|\S*\d\S*)$")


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
        are_stages = sheet.holds_results(column) or sheet.mostly(column, f"{words.A_CASE}|{words.COURSE}")
        if not (are_stages or holds_measures(sheet, column) or _is_personal(sheet, column, slots)):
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
        problem = f"A text under {quoted(sheet.names_of(columns))} is over {_LONGEST_NAME} characters, and so no place."
        raise UnclearError(f"{problem} Correct it, or choose another place column.", "location")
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
