"""Telling places from details about single people or households, which are never kept."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from ...arrays import Bools, Ints
from ...phrases import counted
from ..states import is_country, state_named
from . import words
from .cells import as_texts, matching
from .choices import ALL, NONE, Reading
from .sheet import Sheet

MANY_CASES = 10  # more than a household has
_FEW_ROWS = 2  # a label on no more may be a slip of the keyboard
_SAMPLE = 300  # different texts by which a column is judged

_STREET_AFTER_NUMBER = (
    "street|st|road|rd|avenue|ave|lane|ln|drive|dr|court|ct|way|boulevard|blvd|close|crescent|terrace|place|pl"
    "|square|highway|hwy|circle|trail|parkway|gardens"
)
_STREET_BEFORE_NUMBER = r"stra(ss|ß)e|str\.|weg|gasse|allee|platz|straat|laan|gatan|vägen|vej|street|road"
_STREET_BEFORE_NAME = r"rue|chemin|avenue|boulevard|calle|avenida|rua|via|ul\.|ulica"
_DETAILS = (
    rf"\d+\w?,? (\S+ ){{1,4}}({_STREET_AFTER_NUMBER})\b",
    rf"({_STREET_BEFORE_NUMBER}),? ?\d",
    rf"\d,? ({_STREET_BEFORE_NAME}) |\b({_STREET_BEFORE_NAME}) .*\d",
    r"\b(apt|apartment|flat|box)\.? ?#?\d",
    r"\S@\S+\.\S",
    r"\d{2,4}\)?[ .-]\d{3,4}[ .-]\d{3,4}|\+\d[\d ]{8}",  # a telephone number
    r"(^|[^\d.:]|\D:)\d+\.\d{4}",  # a coordinate, to ten metres, and not 07.01.2023 or 12:00:00.0000
    # Postcodes of a few houses: British, American, Canadian and Dutch.
    r"\b[a-z]{1,2}\d[a-z\d]? \d[a-z]{2}\b|\b\d{5}-\d{4}\b|\b[a-z]\d[a-z] ?\d[a-z]\d\b|^\d{4} ?[a-z]{2}$",
)
_DETAIL = f"(?i).*({'|'.join(_DETAILS)}).*"


def are_mostly_details(texts: list[str]) -> bool:
    """Addresses, telephone numbers and the like. A few may be chance: "29510 East St Louis"."""
    return bool(2 * matching(as_texts(texts), _DETAIL).sum() > len(texts))


def is_geography(sheet: Sheet, column: int) -> bool:
    """Whether the texts themselves are states or countries, or say that they are areas: "Lake County", "Region 4"."""
    texts = sheet.distinct(column, _SAMPLE)
    return 2 * sum(map(_is_known_place, texts)) > len(texts) or sheet.mostly(column, words.AREA_IN_A_NAME)


def _is_known_place(text: str) -> bool:
    # Ward and Parish are surnames too.
    is_called_an_area = re.fullmatch(r"[^\d,(]+ (county|province|district|region|borough)", text.lower())
    return bool(state_named(text) or is_country(text) or is_called_an_area)


def is_area(sheet: Sheet, column: int) -> bool:
    """An area holds many people, however few of them are cases."""
    named = sheet.is_named(column, words.AREA) and not sheet.is_named(column, "street")
    return named or is_geography(sheet, column)


def cases_in_each(sheet: Sheet, column: int) -> "pd.Series[int]":
    """How many rows hold each text but the empty one, by its code."""
    counts = pd.Series(sheet.codes[:, column]).value_counts()
    return counts[counts.index > 0]


def describes_people(sheet: Sheet) -> bool:
    return any(map(sheet.is_case_id, sheet.describing)) or any(
        sheet.is_named(column, words.AGE) if sheet.numeric[column] else _is_plainly_personal(sheet, column, False)
        for column in sheet.describing
    )


def is_thin(sheet: Sheet, column: int, periods: int) -> bool:
    """Whether a table that is read for its values is like a line list: many dates, but few rows for each text."""
    has_case_id = any(sheet.is_case_id(other) for other in sheet.describing)
    rows_per_text = len(sheet) / sheet.variety(column)
    if rows_per_text >= periods / 4:
        return False
    return has_case_id or (rows_per_text < MANY_CASES and not _counts_by_place(sheet, column))


def may_hold_strays(sheet: Sheet, column: int, periods: int) -> bool:
    """Whether a table that is read for its values is a line list at heart, as one with a column of ones is."""
    lists_people = periods >= MANY_CASES and is_area(sheet, column) and describes_people(sheet)
    return lists_people or is_thin(sheet, column, periods)


def _counts_by_place(sheet: Sheet, column: int) -> bool:
    """A rare disease has few rows for each place too. But they hold counts, and nothing about any one person."""
    numbers = [other for other in sheet.describing if sheet.numeric[other] and sheet.variety(other) > 1]
    name = words.PLAINLY_A_VALUE + (f"|{words.COUNT}|{words.A_CASE}" if is_area(sheet, column) else "")
    has_counts = any(sheet.is_named(other, name) for other in numbers)
    is_a_place = is_area(sheet, column) or (
        sheet.is_named(column, words.PLACE) and not _is_numbered_like_houses(sheet, column)
    )
    return has_counts and is_a_place and not describes_people(sheet)


def is_personal(sheet: Sheet, column: int, rows_are_people: bool) -> bool:
    if _is_plainly_personal(sheet, column, rows_are_people):
        return True
    if not rows_are_people or is_geography(sheet, column):
        return False
    return _is_numbered_like_houses(sheet, column) or _is_seldom_shared(sheet, column)


def filter_is_personal(sheet: Sheet, column: int, texts: list[str], reading: Reading) -> bool:
    if matching(as_texts(texts), _DETAIL).any() and not sheet.numeric[column]:
        return True
    periods = sheet.told_apart(sheet.columns(sheet.present(reading.choices.time), "time"))
    rows_are_people = reading.counts_rows or is_thin(sheet, column, periods)
    if texts and is_area(sheet, column) and (reading.counts_rows or may_hold_strays(sheet, column, periods)):
        never, rare = strays(sheet, column)
        hidden = sheet.texts.take([*never, *rare.index[~_are_confirmed(rare, reading)]])
        if hidden.str.casefold().isin([text.casefold() for text in texts]).any():
            return True
    # An age group is written much as a house is, "65 and over", and a version may have a single row.
    is_harmless = sheet.holds_results(column) or sheet.is_named(
        column, f"{words.AGES}|{words.VERSION}|{words.REPORTED}.*date"
    )
    return is_personal(sheet, column, rows_are_people and not is_harmless)


def _is_plainly_personal(sheet: Sheet, column: int, rows_are_people: bool) -> bool:
    texts = sheet.distinct(column, _SAMPLE)
    if are_mostly_details(texts):
        return True
    if sheet.is_named(column, "zip") and any(re.fullmatch(r"\d{9}(\.0)?", text) for text in texts):
        return True  # ZIP+4, without its hyphen
    named = sheet.is_named(column, words.PERSONAL) or (rows_are_people and sheet.is_named(column, words.PERSON))
    return named and not is_area(sheet, column)


def _is_numbered_like_houses(sheet: Sheet, column: int) -> bool:
    """Such as "12 Oakfield" and "Lindenhof 3", but not "Clinic 3" among clinics, nor an area's code before its name."""
    texts = sheet.distinct(column, _SAMPLE)
    leading = [found for text in texts if (found := re.match(r"(\d+)[A-Za-z]?,? ([^\W\d]{3}.*)", text))]
    if 2 * len(leading) > len(texts):
        numbers = {found[1] for found in leading}
        names = {found[2] for found in leading}
        are_codes = len(numbers) == len(names) == len(leading) and len(set(map(len, numbers))) == 1
        return not (are_codes and (is_area(sheet, column) or min(numbers).startswith("0")))
    stems = [found[1] for text in texts if (found := re.fullmatch(r"(\D{4,}) \d{1,4}[A-Za-z]?(,.*)?", text))]
    if 2 * len(stems) > len(texts) and len(set(stems)) > 1:
        return True
    long_numbers = [text for text in texts if re.search(r"\d{7}", text)]
    return 2 * len(long_numbers) > len(texts) and not is_area(sheet, column)


def _is_seldom_shared(sheet: Sheet, column: int) -> bool:
    cases = cases_in_each(sheet, column)
    if is_area(sheet, column):
        # Even a rare disease comes to some area twice.
        return len(cases) >= MANY_CASES and len(cases) > 0.9 * cases.sum()
    return bool(2 * cases[cases >= MANY_CASES].sum() < cases.sum())


def without_strays(sheet: Sheet, whole: Sheet, columns: list[int], reading: Reading) -> Sheet:
    """Empty the cells of these place columns that could point to someone. `whole` is the table before any filter."""
    kept = []
    for column in columns:
        never, rare = strays(whole, column)
        is_confirmed = _are_confirmed(rare, reading)
        kept += rare[is_confirmed].tolist()
        reading.rare_places += rare.tolist()
        hidden = np.isin(sheet.codes[:, column], [*never, *rare.index[~is_confirmed]])
        if hidden.any():
            codes = sheet.codes.copy(order="F")
            codes[hidden, column] = 0
            sheet = replace(sheet, codes=codes)
            advice = (
                "" if is_confirmed.all() else " Labels on one or two rows are kept if you confirm them as rare places."
            )
            reading.notes.append(
                f"The place of {counted(hidden.sum(), 'row')}, from row {sheet.lines[hidden][0]:,} on, is given as "
                f"unknown, because what stands under “{sheet.names[column]}” could point to one person.{advice}"
            )
    # By name, so that next week's export does not inherit the confirmation for its own slips.
    reading.settle(rare_places=kept or ([NONE] if NONE in reading.choices.rare_places else []))
    return sheet


def _are_confirmed(labels: "pd.Series[str]", reading: Reading) -> Bools:
    confirmed = [text.casefold() for text in reading.choices.rare_places]
    return np.asarray(labels.str.casefold().isin(confirmed) | (ALL in confirmed))


def strays(sheet: Sheet, column: int) -> tuple[Ints, "pd.Series[str]"]:
    """The codes of the labels that are never kept, and by their codes the labels that are kept only if confirmed."""
    rows = cases_in_each(sheet, column)
    texts = sheet.texts.take(rows.index.to_numpy())
    cases = rows.groupby(texts.str.casefold().to_numpy()).transform("sum").to_numpy()
    never = cases < MANY_CASES
    if is_area(sheet, column):
        numbered = matching(texts, r".*\d.*")
        never &= (numbered & (numbered.mean() < 0.5)) | texts.index.isin(_naming_their_row(sheet, column, rows[never]))
    never |= matching(texts, _DETAIL)
    rare = texts[~never & (cases <= _FEW_ROWS)]
    return texts.index[never].to_numpy(), rare[np.array([not _is_known_place(text) for text in rare], bool)]


def _naming_their_row(sheet: Sheet, column: int, rows: "pd.Series[int]") -> list[int]:
    """Of the labels with these codes and numbers of rows, those that repeat a personal detail in half their rows."""
    if rows.empty:
        return []
    details = [
        other
        for other in sheet.describing
        if not is_area(sheet, other)
        and (_is_plainly_personal(sheet, other, True) or sheet.variety(other) > 0.7 * len(sheet))
    ]
    repeats: Counter[int] = Counter()
    suspects = np.flatnonzero(np.isin(sheet.codes[:, column], rows.index))
    for code, texts in zip(sheet.codes[suspects, column], sheet.rows_as_text(suspects), strict=True):
        label, *cells = (set(re.findall(r"\w\w+", texts[each].casefold())) for each in [column, *details])
        repeats[code] += any(cell and cell <= label for cell in cells)
    return [code for code, count in repeats.items() if 2 * count >= rows[code]]
