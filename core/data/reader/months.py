"""The names of the months in the main European languages."""

import unicodedata
from collections import defaultdict
from functools import cache

from babel.dates import get_month_names

_LANGUAGES = (
    "en",
    "fr",
    "de",
    "es",
    "pt",
    "it",
    "nl",
    "pl",
    "cs",
    "ro",
    "hu",
    "sv",
    "da",
    "fi",
    "el",
    "ru",
    "uk",
    "tr",
)


def month_named(word: str) -> int:
    """The month's number, or 0 if the word names none."""
    plain = _plain(word)
    return _numbers(_LANGUAGES[:1]).get(plain) or _numbers(_LANGUAGES).get(plain, 0)


@cache
def _numbers(languages: tuple[str, ...]) -> dict[str, int]:
    meanings = defaultdict(set)
    for language in languages:
        for context in ("format", "stand-alone"):
            for number, name in get_month_names("wide", context, language).items():
                meanings[_plain(name)].add(number)
            for number, name in get_month_names("abbreviated", context, language).items():
                # Spreadsheets cut some abbreviations shorter.
                meanings[_plain(name)].add(number)
                meanings[_plain(name)[:3]].add(number)
    return {name: min(numbers) for name, numbers in meanings.items() if len(numbers) == 1}


def _plain(word: str) -> str:
    """In lower case, without accents or a full stop."""
    letters = unicodedata.normalize("NFKD", word.casefold().rstrip("."))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
