"""What chance gives: the same analysis on shuffled copies of the series."""

from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, kernel
from .estimates import shuffled
from .method import Method
from .pool import in_parallel
from .series import Series, Windows

_CHUNK = 1024  # windows at a time, which bounds memory however long the series


class Chance(NamedTuple):
    """By window, and NaN where the data have no estimate."""

    mean: Floats
    low: Floats  # the 5–95% band
    high: Floats
    p_value: Floats
    overall_p: float  # for the mean predictability of the counted windows


def chance(
    series: Series, windows: Windows, method: Method, copies: int, block: int, observed: Floats, counted: Bools
) -> Chance:
    """Compare the `observed` predictability of each window with that of its copies."""
    observed = observed.astype(np.float32)  # as the copies are, so that equal values stay equal
    known = np.flatnonzero(~np.isnan(observed))
    summary, counted = np.full((4, len(observed)), np.nan), counted & ~np.isnan(observed)

    def compare(part: slice) -> Floats:
        table = shuffled(series, windows.take(part), method, copies, block)
        by_window, held, mean, p_value, by_copy = _tally(table, observed[part], counted[part])
        by_window.sort(axis=1)
        summary[:, part] = mean, quantile(by_window, held, 0.05), quantile(by_window, held, 0.95), p_value
        return by_copy

    # Long stretches with no estimate are passed over.
    stretches = np.split(known, np.flatnonzero(np.diff(known) > 2 * block) + 1) if len(known) else []
    size = max(_CHUNK, 4 * block)
    parts = [slice(at, min(at + size, own[-1] + 1)) for own in stretches for at in range(own[0], own[-1] + 1, size)]
    by_copy = sum(in_parallel(compare, parts), np.zeros((2, copies)))
    mean, low, high, p_value = np.where(np.isnan(observed), np.nan, summary)
    excess, held = by_copy
    return Chance(mean, low, high, p_value, p_among(excess[held > 0] >= 0) if counted.any() else np.nan)


def p_among(at_least_as_extreme: Bools) -> float:
    return float((1 + at_least_as_extreme.sum()) / (1 + len(at_least_as_extreme)))


def mean_of_copies(table: Floats) -> Floats:
    """Each window's mean over the copies that have an estimate."""
    held = (~np.isnan(table)).sum(axis=0)
    return np.asarray(np.nansum(table, axis=0, dtype=np.float64) / np.where(held, held, np.nan))


@kernel
def _tally(table: Floats, observed: Floats, counted: Bools) -> tuple[Floats, Ints, Floats, Floats, Floats]:
    copies, size = table.shape
    by_window, by_copy = np.empty((size, copies), np.float32), np.zeros((2, copies))
    held, at_least, total = np.zeros(size, np.int32), np.zeros(size, np.int32), np.zeros(size)
    for copy in range(copies):
        row = table[copy]
        for w in range(size):
            value = row[w]
            held[w] += value == value
            at_least[w] += value >= observed[w]
            total[w] += value if value == value else 0.0
    for w in range(size):
        own, mine = by_window[w], observed[w]
        for copy in range(copies):
            own[copy] = table[copy, w]
        for copy in range(copies if counted[w] else 0):
            value = own[copy]
            by_copy[0, copy] += value - mine if value == value else 0.0
            by_copy[1, copy] += value == value
    return by_window, held, total / held, (1 + at_least) / (1 + held), by_copy


def quantile(ordered: Floats, held: Ints, share: float | Floats) -> Floats:
    """Of the first `held` values in each sorted row."""
    position, rows = share * np.maximum(held - 1, 0), np.arange(len(held))
    below, above = ordered[rows, position.astype(int)], ordered[rows, np.ceil(position).astype(int)]
    return np.asarray(below + (above - below) * (position % 1))
