"""Zero or missing: what a blank stands for, and which zeros are really gaps."""

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats
from ...phrases import counted, quoted
from ..periods import Period
from . import numbers, words
from .choices import Reading
from .questions import Answer, UnclearError
from .sheet import Sheet

_FEWEST_PERIODS = 20
_MANY_HOLES = 0.19  # about a fifth
_FEW_ZEROS = 0.01


def withheld(sheet: Sheet, columns: list[int], values: Floats, reading: Reading) -> Bools:
    """The cells whose value is said not to be known: by a mark, by a flag, or by a zero out of zero."""
    is_blank = sheet.texts.isin(numbers.BLANKS).to_numpy()
    unknown = np.isnan(values)
    if unknown.any():
        unknown &= ~is_blank[sheet.codes[:, columns]]
    others = sorted(set(sheet.describing) - set(columns))
    for number, column in enumerate(columns):
        flag = _flag_of(sheet, column, others, is_only_value=len(columns) == 1)
        if flag is not None:
            unknown[:, number] |= _flagged(sheet, flag, values[:, number], is_blank, reading)
    if len(columns) == 1 and (values == 0).any():
        unknown[:, 0] |= _zeros_out_of_zero(sheet, others, values[:, 0], reading)
    return unknown


def _flag_of(sheet: Sheet, column: int, others: list[int], is_only_value: bool) -> int | None:
    if not is_only_value and column + 1 not in others:
        return None
    named = [other for other in others if sheet.is_named(other, words.FLAG)]
    for other in named:
        if sheet.words[other].startswith(sheet.words[column]):
            return other
    if column + 1 in named or (column + 1 in others and not sheet.filled[column + 1] and is_only_value):
        return column + 1
    return named[0] if is_only_value and len(named) == 1 else None


def _flagged(sheet: Sheet, flag: int, values: Floats, is_blank: Bools, reading: Reading) -> Bools:
    """A flag that also stands beside real counts, such as "provisional", withholds nothing."""
    codes = sheet.codes[:, flag]
    empty = np.isnan(values)
    is_mark = sheet.mark[codes]
    never_beside_a_count = ~np.isin(codes, codes[values > 0])
    never_beside_a_number = ~np.isin(codes, codes[~empty])
    flagged = ~is_blank[codes] & ((is_mark & (empty | never_beside_a_count)) | never_beside_a_number)
    if flagged.any():
        marks = sheet.texts.take(pd.unique(codes[flagged]))
        reading.notes.append(
            f"{counted(flagged.sum(), 'value')} flagged {quoted(marks)} under “{sheet.names[flag]}” read as missing."
        )
    return np.asarray(flagged)


def _zeros_out_of_zero(sheet: Sheet, others: list[int], values: Floats, reading: Reading) -> Bools:
    def sizes(name: str) -> dict[int, Floats]:
        fitting = [column for column in others if sheet.numeric[column] and sheet.is_named(column, name)]
        return {column: sheet.numbers(column) for column in fitting if not sheet.is_named(column, words.OUTCOME)}

    denominators = sizes(words.REPORTERS)
    examined = sizes(words.EXAMINED)
    if examined:
        everyone = max(examined, key=lambda column: np.nansum(examined[column]))
        holds_the_cases = reading.choices.measure == "rates" or np.nansum(examined[everyone]) > np.nansum(values)
        if holds_the_cases and not _is_a_running_total(examined[everyone]):
            denominators[everyone] = examined[everyone]
    gaps = np.zeros(len(values), bool)
    for column, size in denominators.items():
        nobody = (size == 0) & (values == 0) & ~gaps
        # Cases among nobody show that the column is no denominator.
        if nobody.sum() > 10 * ((size == 0) & (values > 0)).sum():
            gaps |= nobody
            reading.notes.append(
                f"{counted(nobody.sum(), 'zero')} read as missing, because “{sheet.names[column]}” is zero there too."
            )
    return gaps


def _is_a_running_total(sizes: Floats) -> bool:
    """Tests to date are no single row's denominator. The rows may run either way in time."""
    steps = np.sign(np.diff(sizes[~np.isnan(sizes)]))
    return len(steps) >= _FEWEST_PERIODS and bool(abs(steps.mean()) > 0.9)


def check_holes(values: Floats, holes: Bools, period: Period, reading: Reading) -> None:
    """Ask what the holes mean, if there are many and hardly any zeros. Both arrays have one column a place."""
    reported = ~np.isnan(values)
    if reading.choices.absent or reading.choices.measure != "counts" or not holes.any():
        return
    if np.count_nonzero(values == 0) >= _FEW_ZEROS * np.count_nonzero(reported):
        return
    share = _share_of_holes(reported, holes)
    if share >= _MANY_HOLES:
        raise UnclearError(
            f"Up to {share:.0%} of a series’ {period.nouns} are blank, a dash or absent, and hardly any count is "
            "zero. Many publishers write no zeros. Does an empty one mean no cases, or that nothing is known?",
            "absent",
            [Answer("Zero: no cases", {"absent": "zero"}), Answer("Missing: not known", {"absent": "missing"})],
            reading.choices.value,
        )


def _share_of_holes(reported: Bools, holes: Bools) -> float:
    """Of the whole table, or of one place between its first value and its last if that is more."""
    spans = np.logical_or.accumulate(reported) & np.logical_or.accumulate(reported[::-1])[::-1]
    lengths = spans.sum(axis=0)
    long_enough = lengths >= _FEWEST_PERIODS
    within_places = (holes & spans).sum(axis=0)[long_enough] / lengths[long_enough]
    first, last = np.flatnonzero(reported.any(axis=1))[[0, -1]]
    if last - first + 1 < _FEWEST_PERIODS:
        return 0
    return float(max(holes[first : last + 1].mean(), within_places.max(initial=0)))
