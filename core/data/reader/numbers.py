"""Numbers as people write them, and the marks that stand for none."""

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats, Ints
from ...errors import InputError
from ...phrases import counted, quoted
from .cells import matching
from .choices import Reading
from .questions import Answer, UnclearError


def _spelling(decimal: str, thousands: str) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands} '’][0-9]{{2,3}})*[{thousands} '’][0-9]{{3}})"
    return rf"[-+−]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)? ?[%*†‡]*"


_SPELLINGS = {"point": _spelling(".", ","), "comma": _spelling(",", ".")}
_ORNAMENTS = {"point": "[, '’%*†‡]", "comma": "[. '’%*†‡]"}
_SUPPRESSED = r"(?:[<>≤≥]=? ?[0-9.,]+|[0-9] ?(?:-|–|to) ?[0-9]{1,2})\*?"
_MISSING_CODES = (-99, -999, -9999)  # where no other value is negative
_MARK = r"(?i)[^\pL0-9]*|#.*|n[./]?[adr]\.?|<na>|nan|nat|null|none|missing|unknown|suppressed|[xnu]|n[np]"
BLANKS = ("", "-", "–", "—", "−")  # these may stand for zero; any other mark says that the value is not known


def is_number(texts: "pd.Series[str]") -> Bools:
    return matching(texts, "|".join(_SPELLINGS.values()))


def is_mark(texts: "pd.Series[str]") -> Bools:
    """Empty, or a usual way to write that nothing is known."""
    return matching(texts, f"{_MARK}|{_SUPPRESSED}")


def is_suppressed(texts: "pd.Series[str]") -> Bools:
    return matching(texts, rf"(?i)\*+|suppressed|{_SUPPRESSED}")


def is_fraction(texts: "pd.Series[str]") -> Bools:
    """Whether a number is plainly not whole, whichever its decimal mark."""
    return matching(texts, r".*[.,](\d{1,2}|\d{4,}) ?%?|0[.,]\d+") & ~matching(texts, r".*[.,]0+")


def parse(codes: Ints, all_texts: "pd.Series[str]", separator: str, lines: Ints, reading: Reading) -> Floats:
    """The numbers in these cells. Words and suppressed counts are missing; a garbled number is refused."""
    used = np.zeros(len(all_texts), bool)
    used[codes] = True
    texts = all_texts[used]
    decimal = reading.choices.decimal or _decimal_mark(texts, all_texts, separator, reading)
    valid = matching(texts, _SPELLINGS[decimal])
    numbers = np.full(len(all_texts), np.nan)
    numbers[texts.index[valid]] = _floats(texts[valid], decimal)

    others = texts[~valid]
    garbled = others.index[matching(others, r"(?i).*[0-9].*|[-+]?inf(inity)?") & ~is_mark(others)]
    faults = [*garbled, *np.flatnonzero(np.isinf(numbers))]
    if faults:
        line = lines[(codes == faults[0]).any(axis=1).argmax()]
        raise InputError(
            f"“{all_texts[faults[0]][:40]}” in row {line:,} is not a finite number with a decimal {decimal}. "
            "Correct it, or choose another value column or decimal mark."
        )
    if _negatives_are_codes(numbers, codes):
        numbers[numbers < 0] = np.nan
    marks = texts[np.isnan(numbers[used]) & ~texts.isin(BLANKS).to_numpy()]
    if len(marks):
        cells = np.count_nonzero(np.isin(codes, marks.index))
        reading.notes.append(f"{counted(cells, 'cell')} marked {quoted(marks)} read as missing.")
    return np.asarray(numbers[codes])


def _negatives_are_codes(numbers: Floats, codes: Ints) -> bool:
    """Such as -99, or a lone -1 that is commoner than 1. Revisions come in several sizes, and are rarer than cases."""
    negatives = np.unique(numbers[numbers < 0])
    if np.isin(negatives, _MISSING_CODES).all():
        return True
    if len(negatives) > 1 or negatives[0] % 1:
        return False
    values = numbers[codes]
    times_written = np.count_nonzero(values < 0)
    return bool(times_written > 2 and times_written > np.count_nonzero(values == -negatives[0]))


def _floats(texts: "pd.Series[str]", decimal: str) -> Floats:
    if not matching(texts, "[0-9]+" if decimal == "comma" else r"[0-9]+(\.[0-9]+)?").all():
        texts = texts.str.replace(_ORNAMENTS[decimal], "", regex=True).str.replace(",", ".").str.replace("−", "-")
    return np.asarray(texts.astype("float64[pyarrow]").to_numpy(np.float64))


def _decimal_mark(texts: "pd.Series[str]", all_texts: "pd.Series[str]", separator: str, reading: Reading) -> str:
    punctuated = texts[matching(texts, ".*[.,].*")]
    point = matching(punctuated, _SPELLINGS["point"])
    comma = matching(punctuated, _SPELLINGS["comma"])
    if not (point | comma).any():
        return "point"
    if point.sum() != comma.sum():
        return "point" if point.sum() > comma.sum() else "comma"
    example = punctuated[point | comma].iloc[0]
    if separator:  # the file's other columns may settle it
        point = matching(all_texts, _SPELLINGS["point"])
        comma = matching(all_texts, _SPELLINGS["comma"])
        if (point & ~comma).any() != (comma & ~point).any():
            return "point" if (point & ~comma).any() else "comma"
    beside_whole_numbers = "." in example and matching(texts, "[1-9][0-9]{1,2}").any()
    if separator not in (",", "") or (separator and beside_whole_numbers):
        raise UnclearError(
            f"The number “{example}” is ambiguous: its mark may part decimals or thousands. "
            "Is the decimal mark a point or comma?",
            "decimal",
            [Answer("A point: 1,234.5", {"decimal": "point"}), Answer("A comma: 1.234,5", {"decimal": "comma"})],
        )
    if separator or "," in example:
        reading.notes.append(f"Numbers were read with a decimal point, so “{example}” is {example.replace(',', '')}.")
    return "point"
