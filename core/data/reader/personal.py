"""Telling places from details about single people or households, which are never kept."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from ...arrays import Bools, Ints
from ...phrases import counted
from ..states import is_country, state_named
from . import words
from .cells import as_texts, matching
from .choices import Reading
from .sheet import Sheet

MANY_CASES = 10  # more than a household has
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
    r"\d\.\d{4}",  # a coordinate, to ten metres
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
    known = [state_named(text) or is_country(text) or re.search(words.AREA_IN_A_NAME, text.lower()) for text in texts]
    return 2 * sum(map(bool, known)) > len(texts)


def is_area(sheet: Sheet, column: int) -> bool:
    """An area holds many people, however few of them are cases."""
    named = sheet.is_named(column, words.AREA) and not sheet.is_named(column, "street")
    return named or is_geography(sheet, column)


def cases_in_each(sheet: Sheet, column: int) -> "pd.Series[int]":
    """How many rows hold each text but the empty one, by its code."""
    counts = pd.Series(sheet.codes[:, column]).value_counts()
    return counts[counts.index > 0]


def is_thin(sheet: Sheet, column: int, periods: int) -> bool:
    """Whether a table that is read for its values is like a line list: many dates, but few rows for each text."""
    has_case_id = any(sheet.is_case_id(other) for other in sheet.describing)
    rows_per_text = len(sheet) / sheet.variety(column)
    return (has_case_id or rows_per_text < MANY_CASES) and rows_per_text < periods / 4


def is_personal(sheet: Sheet, column: int, rows_are_people: bool) -> bool:
    if _is_plainly_personal(sheet, column, rows_are_people):
        return True
    if not rows_are_people or is_geography(sheet, column):
        return False
    return _is_numbered_like_houses(sheet, column) or _is_seldom_shared(sheet, column)


def filter_is_personal(sheet: Sheet, column: int, texts: list[str], reading: Reading) -> bool:
    if matching(as_texts(texts), _DETAIL).any() and not sheet.numeric[column]:
        return True
    periods = sheet.told_apart(sheet.columns(reading.choices.time, "time"))
    rows_are_people = reading.counts_rows or is_thin(sheet, column, periods)
    # An age group is written much as a house is, "65 and over", and a version may have a single row.
    is_harmless = sheet.is_named(column, f"{words.AGES}|{words.VERSION}")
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


def without_strays(sheet: Sheet, columns: list[int], reading: Reading) -> Sheet:
    """Empty the cells of these place columns that could point to someone, such as an address typed as a county."""
    for column in columns:
        hidden = np.isin(sheet.codes[:, column], _strays(sheet, column))
        if hidden.any():
            codes = sheet.codes.copy(order="F")
            codes[hidden, column] = 0
            sheet = replace(sheet, codes=codes)
            reading.notes.append(
                f"The place of {counted(hidden.sum(), 'row')} is given as unknown, because what stands under "
                f"“{sheet.names[column]}” could point to one person or household."
            )
    return sheet


def _strays(sheet: Sheet, column: int) -> Ints:
    cases = cases_in_each(sheet, column)
    texts = sheet.texts.take(cases.index.to_numpy())
    rare = cases.to_numpy() < MANY_CASES
    if is_area(sheet, column):
        numbered = matching(texts, r".*\d.*")
        rare &= (numbered & (numbered.mean() < 0.5)) | _typed_freely(texts, cases.to_numpy())
    return np.asarray(cases.index[rare | matching(texts, _DETAIL)])


def _typed_freely(texts: "pd.Series[str]", cases: Ints) -> Bools:
    """Where nearly all cases are in shared areas: a text with one case, and more words than any of those."""
    alone = cases == 1
    if alone.sum() > cases.sum() / 20:
        return np.zeros(len(texts), bool)
    spaces = texts.str.count(" ").to_numpy()
    odd = alone & (spaces > spaces[~alone].max(initial=0))
    odd[odd] = [not (state_named(text) or is_country(text)) for text in texts[odd]]
    return np.asarray(odd)
