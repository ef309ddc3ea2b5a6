"""The names of the months in the main European languages."""

import unicodedata
from collections import defaultdict
from functools import cache

from babel.dates import get_month_names

_LANGUAGES = "en fr de de_AT es es_PE pt it nl pl cs ro hu sv da fi el ru uk tr"
_OUTSIDE_CLDR = {"feber": 2, "mrz": 3}


def month_named(word: str) -> int:
    """The month's number, or 0 if the word names none."""
    plain = _plain(word)
    return _numbers("en").get(plain) or _numbers(_LANGUAGES).get(plain) or _OUTSIDE_CLDR.get(plain, 0)


@cache
def _numbers(languages: str) -> dict[str, int]:
    meanings = defaultdict(set)
    for language in languages.split():
        for context in ("format", "stand-alone"):
            for number, name in get_month_names("wide", context, language).items():
                meanings[_plain(name)].add(number)
            for number, name in get_month_names("abbreviated", context, language).items():
                # Spreadsheets cut some abbreviations shorter.
                meanings[_plain(name)].add(number)
                meanings[_plain(name)[:3]].add(number)
    return {name: min(numbers) for name, numbers in meanings.items() if len(numbers) == 1}


def _plain(word: str) -> str:
    """In lower case, without accents or a full stop. The capital of Turkish's dotless i is a plain I."""
    letters = unicodedata.normalize(
        "NFKD", word.casefold().rstrip(".").replace("\N{LATIN SMALL LETTER DOTLESS I}", "i")
    )
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
