"""Numbers as people write them, and the marks that stand for none."""

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats, Ints
from ...errors import InputError
from ...phrases import counted, quoted
from .choices import Reading, UnclearError


def _spelling(decimal: str, thousands: str) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands} '’][0-9]{{2,3}})*[{thousands} '’][0-9]{{3}})"
    return rf"[-+−]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)? ?[%*†‡]*"


_SPELLINGS = {"point": _spelling(".", ","), "comma": _spelling(",", ".")}
_SUPPRESSED = r"(?:[<>≤≥]=? ?[0-9.,]+|[0-9] ?(?:-|–|to) ?[0-9]{1,2})\*?"
_MISSING_CODES = (-99, -999, -9999)  # where no other value is negative
_MARK = r"(?i)[^\pL0-9]*|#.*|n[./]?[adr]\.?|<na>|nan|nat|null|none|missing|unknown|suppressed|[xnu]|n[np]"


def is_number(texts: "pd.Series[str]") -> Bools:
    return texts.str.fullmatch("|".join(_SPELLINGS.values())).to_numpy(bool)


def is_mark(texts: "pd.Series[str]") -> Bools:
    """Empty, or a usual way to write that nothing is known."""
    return texts.str.fullmatch(f"{_MARK}|{_SUPPRESSED}").to_numpy(bool)


def parse(codes: Ints, all_texts: "pd.Series[str]", separator: str, lines: Ints, reading: Reading) -> Floats:
    """The numbers in these cells. Words and suppressed counts are missing; a garbled number is refused."""
    uses = np.bincount(codes.ravel(), minlength=len(all_texts))
    texts = all_texts[uses > 0]
    decimal = reading.choices.decimal or _decimal_mark(texts, all_texts, separator, reading)
    valid = texts.str.fullmatch(_SPELLINGS[decimal])
    plain = texts[valid].str.replace("[, '’%*†‡]" if decimal == "point" else "[. '’%*†‡]", "", regex=True)
    numbers = np.full(len(all_texts), np.nan)
    numbers[plain.index] = plain.str.replace(",", ".").str.replace("−", "-").astype(float)
    if (numbers < 0).any() and np.isin(numbers[numbers < 0], _MISSING_CODES).all():
        valid &= numbers[texts.index] >= 0
        numbers[numbers < 0] = np.nan
    others = texts[~valid]
    garbled = others[
        others.str.contains(r"(?i)[0-9]|^[-+]?inf(?:inity)?$") & ~is_mark(others) & ~others.str.fullmatch(r"-9+(\.0+)?")
    ].index
    for code in [*garbled[:1], *np.flatnonzero(np.isinf(numbers))[:1]]:
        raise InputError(
            f"“{all_texts[code][:40]}” in row {lines[(codes == code).any(axis=1).argmax()]:,} is not a finite number "
            f"with a decimal {decimal}. Correct it, or choose another value column or decimal mark."
        )
    if len(marks := others[others != ""]):
        reading.notes.append(f"{counted(uses[marks.index].sum(), 'cell')} marked {quoted(marks)} read as missing.")
    return np.asarray(numbers[codes])


def _decimal_mark(texts: "pd.Series[str]", all_texts: "pd.Series[str]", separator: str, reading: Reading) -> str:
    punctuated = texts[texts.str.contains("[.,]") & is_number(texts)]
    if punctuated.empty:
        return "point"
    for sample in (punctuated, all_texts) if separator else (punctuated,):
        point, comma = (sample.str.fullmatch(spelling) for spelling in _SPELLINGS.values())
        only_point, only_comma = (point & ~comma).sum(), (comma & ~point).sum()
        if (only_point != only_comma and sample is punctuated) or bool(only_point) != bool(only_comma):
            return "point" if only_point > only_comma else "comma"
    example = punctuated.iloc[0]
    beside_whole_numbers = "." in example and texts.str.fullmatch("[1-9][0-9]{1,2}").any()
    if separator not in (",", "") or (separator and beside_whole_numbers):
        raise UnclearError(
            f"The number “{example}” is ambiguous: its mark may part decimals or thousands. "
            "Choose decimal: point or comma.",
            "decimal",
        )
    if separator or "," in example:
        reading.notes.append(f"Numbers were read with a decimal point, so “{example}” is {example.replace(',', '')}.")
    return "point"
