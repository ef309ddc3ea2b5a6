"""Copies of a series in which nothing is predictable. There are two sources.

Under the default options, shuffled values fall in a uniformly random order. A copy can then be any random order
around the series' gaps: it is remembered by those gaps, and places share it. Otherwise a copy shuffles the place's own
values, and is remembered by their digest. A copy depends on the seed and its number alone, never on what is remembered.
"""

import threading
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from math import ceil
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from ..arrays import Bools, Floats, Ints, kernel
from ..draws import stream_of
from ..pool import in_parallel
from . import kernels
from .kernels import SIDE_BY_SIDE
from .measuring import WORTH_A_THREAD, rules_for
from .method import Method
from .panel import Panel, read_only
from .windows import Windows

# What a window's copies are made from.
COMPLETE = 0
GAPS = 1
VALUES = 2

_REMEMBERED_BYTES = 64 * 2**20
_COPY_OVERHEAD = 200  # a copy of any length costs as much as this many values more
_FEWEST_SIDE_BY_SIDE = 8  # fewer are quicker one by one
_NO_BLOCKS = np.empty(0, np.int64)


@dataclass(frozen=True)
class Copies:
    """Predictability in each copy (rows) and window (columns); NaN where a copy has no estimate."""

    table: Floats

    @cached_property
    def mean(self) -> Floats:
        return _column_means(self.table)

    @cached_property
    def band(self) -> Floats:
        """Each window's 5% and 95% points, as two rows."""
        ordered = np.ascontiguousarray(self.table.T)
        ordered.sort(axis=1)
        return _quantiles(ordered, np.array([0.05, 0.95]))

    def p_values(self, observed: Floats) -> Floats:
        # Rounded as the copies are, so that equal scores stay equal.
        return _share_reaching(self.table, observed.astype(np.float32))


def sources(panel: Panel, windows: Windows) -> Ints:
    """What each window's copies are made from: COMPLETE, GAPS or VALUES, with shape (places, windows)."""
    if panel.method.depends_on_values:
        return np.full((len(panel), len(windows)), VALUES, np.int8)
    return _sources(panel.values, np.atleast_2d(windows.starts), np.atleast_2d(windows.ends))


class _Original(NamedTuple):
    """All that copies depend on, but for their numbers."""

    values: Floats  # from `origin` on. For random orders, only their gaps
    origin: int
    windows: Windows  # with no blocks, for random orders
    method: Method
    stream: int

    def identity(self, numbers: range) -> tuple[object, ...]:
        arrays = self.values, self.windows.starts, self.windows.ends, self.windows.blocks
        digest = sha256(b"".join(array.tobytes() for array in arrays)).digest()
        rules = *self.method.method_keywords.values(), self.method.reports_selection_score
        return digest, *map(len, arrays), self.origin, rules, self.stream, numbers


def of_place(panel: Panel, place: int, windows: Windows, source: int, numbers: range, shared: bool = True) -> Copies:
    """Score the copies with these `numbers` in one place's `windows`: a table of shape (copies, windows).

    `source` is GAPS or VALUES. If not `shared`, the copies are independent of other places', and are not remembered.
    """
    values = panel.values[place]
    stream = int(panel.streams[place])
    if source == VALUES:
        original = _to_shuffle(values, windows, panel.method, stream)
    else:
        gaps = np.isnan(values[windows.starts.min() : windows.ends.max()])
        original = _to_order(gaps, windows, panel.method, None if shared else stream)
    return _remembered(original, numbers) if shared else _copy(original, numbers)


def of_complete(windows: Windows, method: Method, numbers: range) -> Copies:
    """Score the copies with these `numbers` in a series with no gaps: a table of shape (copies, windows)."""
    gaps = np.zeros(windows.ends.max() - windows.starts.min(), bool)
    return _remembered(_to_order(gaps, windows, method, None), numbers)


def _to_order(gaps: Bools, windows: Windows, method: Method, stream: int | None) -> _Original:
    values = read_only(np.where(gaps, np.nan, 0.0))
    stream = stream_of(method.seed, "orders") if stream is None else stream
    return _Original(values, int(windows.starts.min()), replace(windows, blocks=_NO_BLOCKS), method, stream)


def _to_shuffle(values: Floats, windows: Windows, method: Method, stream: int) -> _Original:
    # Only the blocks that the windows touch are read, so any part of a long series can be copied alone.
    low = max(windows.starts.min() - method.differences, 0)
    first = np.searchsorted(windows.blocks, low, side="right") - 1
    last = np.searchsorted(windows.blocks, windows.ends.max())
    blocks = windows.blocks[first : last + 1]
    touched = slice(blocks[0], blocks[-1])
    return _Original(values[touched], int(blocks[0]), replace(windows, blocks=blocks), method, stream)


def _copy(original: _Original, numbers: range) -> Copies:
    values, origin, windows, method, stream = original
    table = np.empty((len(numbers), len(windows)), np.float32)
    rules = rules_for(method, windows)
    height = max(WORTH_A_THREAD // (max(len(windows), len(values)) + _COPY_OVERHEAD), 1)
    if not len(windows.blocks):  # random orders take a quarter of the time
        height = SIDE_BY_SIDE * ceil(4 * height / SIDE_BY_SIDE)
    covered = kernels.cover(values, origin, windows.starts, windows.ends, int(rules.differences))
    random_ties = method.ties == "random" and len(windows.blocks) > 0
    are_plain_orders = not len(windows.blocks) and rules.skip_gaps and not rules.by_observed

    def fill(top: int) -> None:
        rows = table[top : top + height]
        if are_plain_orders and len(rows) >= _FEWEST_SIDE_BY_SIDE:
            kernels.search_side_by_side(covered, rules.pairs, rules.n_log_n, stream, numbers[top], rows)
        else:
            kernels.search_copies(values, random_ties, covered, rules, windows.blocks, stream, numbers[top], rows)

    in_parallel(fill, range(0, len(numbers), height))
    return Copies(table)


def _bytes_held(copies: Copies) -> int:
    """The table, its mean and band once they are asked for, and the objects around them."""
    return int(copies.table.nbytes + 24 * copies.table.shape[1] + 2_000)


_remembered = cached(LRUCache(_REMEMBERED_BYTES, _bytes_held), _Original.identity, condition=threading.Condition())(
    _copy
)


@kernel
def _sources(values: Floats, starts: Ints, ends: Ints) -> Ints:
    found = np.zeros((len(values), starts.shape[1]), np.int8)
    gaps_before = np.zeros(values.shape[1] + 1, np.int32)
    for place in range(len(values)):
        for i in range(values.shape[1]):
            gaps_before[i + 1] = gaps_before[i] + np.isnan(values[place, i])
        if gaps_before[-1] == 0:
            continue
        place_starts = starts[place % len(starts)]
        place_ends = ends[place % len(ends)]
        for w in range(len(place_starts)):
            has_gaps = gaps_before[np.uint32(place_ends[w])] > gaps_before[np.uint32(place_starts[w])]
            found[place, w] = GAPS if has_gaps else COMPLETE
    return found


@kernel
def _column_means(table: Floats) -> Floats:
    totals = np.zeros(table.shape[1])
    held = np.zeros(table.shape[1])
    for row in table:
        for w in range(len(row)):
            known = not np.isnan(row[w])
            totals[w] += row[w] if known else 0.0
            held[w] += known
    return totals / held


@kernel
def _share_reaching(table: Floats, observed: Floats) -> Floats:
    reaching = np.ones(table.shape[1], np.int32)
    held = np.ones(table.shape[1], np.int32)
    for row in table:
        for w in range(len(row)):
            reaching[w] += row[w] >= observed[w]
            held[w] += not np.isnan(row[w])
    return reaching / held


@kernel
def _quantiles(ordered: Floats, shares: Floats) -> Floats:
    """`np.nanquantile` of sorted rows, which that function would visit one by one in Python."""
    found = np.full((len(shares), len(ordered)), np.nan)
    for w in range(len(ordered)):
        held = ordered.shape[1]
        while held and np.isnan(ordered[w, held - 1]):
            held -= 1
        for number in range(len(shares) if held else 0):
            position = shares[number] * (held - 1)
            below = ordered[w, int(position)]
            above = ordered[w, min(int(position) + 1, held - 1)]
            found[number, w] = below + (above - below) * (position % 1)
    return found
