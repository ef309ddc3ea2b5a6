"""A file as a grid of text cells."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Bools, Ints

_PLAIN = r"[!-<>-~]+( [!-~]+)*"  # ASCII words with single spaces, which need no tidying


class Cells(NamedTuple):
    """Cell (row, column) holds texts[codes[row, column]], so that each distinct text is parsed once."""

    codes: Ints
    texts: "pd.Series[str]"
    separator: str = ""  # empty where numbers are stored as numbers
    widths: Sequence[int] = ()  # how many cells each of the first lines of a text file has


def as_texts(values: Sequence[str] | pa.Array) -> "pd.Series[str]":
    return pd.Series(pd.array(values, dtype="str"))


def matching(texts: "pd.Series[str]", pattern: str) -> Bools:
    """Which texts match in full. The pattern is RE2's; some releases of pandas would hand it to Python's `re`."""
    return np.asarray(pc.match_substring_regex(pa.array(texts), f"^(?:{pattern})$"), bool)


def tidied(codes: Ints, pieces: list["pd.Series[str]"], separator: str = "") -> Cells:
    """Fold white space, look-alike characters and Excel's ="…" quoting, and give the empty text the code 0.

    `codes` count through the pieces, one after another. They are renumbered in place.
    """
    texts = pd.concat([as_texts([""]), *map(_tidy, pieces)], ignore_index=True)
    pieces.clear()  # frees their memory
    merged, distinct = pd.factorize(texts)
    renumbered = merged[1:].astype(np.int32)
    for column in range(codes.shape[1]):
        codes[:, column] = renumbered[codes[:, column]]
    return Cells(codes, pd.Series(distinct), separator)


def _tidy(texts: "pd.Series[str]") -> "pd.Series[str]":
    untidy = ~matching(texts, _PLAIN)
    if not untidy.any():
        return texts
    # A footnote's superscript must not become one more digit.
    mended = texts[untidy].str.replace("([0-9])[¹²³⁰-⁹]+", r"\1*", regex=True).str.normalize("NFKC")
    mended = mended.str.replace("[\\s\u200b\ufeff]+", " ", regex=True).str.strip()
    mended = mended.str.replace(r'^="(.*)"$', r"\1", regex=True)
    return pd.concat([texts[~untidy], mended]).sort_index()
