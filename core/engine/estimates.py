"""The entropy of windows, in the data and in shuffled copies."""

from functools import lru_cache
from math import factorial, log
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from . import kernels
from .method import Method
from .pool import in_parallel
from .series import NO_KEYS, Series, Windows, read_only

_CHUNK = 25_000  # windows
_WORTH_A_THREAD = 250_000  # values; less is done before another thread wakes


class Estimates(NamedTuple):
    entropy: Floats  # NaN where there is no estimate
    score: Floats  # what the pair was chosen by
    pair: Ints  # a position in `Method.pairs`, or kernels.TOO_FEW or kernels.CONSTANT
    patterns: Ints


def estimate(series: Series, windows: Windows, method: Method, copy: int = 0, block: int = 1) -> Estimates:
    """Search the (d, τ) range in every window of the data (copy 0), or of one shuffled copy."""

    def scan(part: slice) -> Estimates:
        own = windows.take(part)
        return _scan(series, own, method, copy, block, np.empty((1, len(own.starts)), np.float32))

    size = len(windows.starts)
    if size < 2 * _CHUNK or windows.ends[-1] - windows.starts[-1] > _CHUNK // 4:
        return scan(slice(None))
    # In chunks the scratch memory is reused, where fresh pages would cost more than the counting.
    entropy = np.empty(size)
    score = np.empty(size) if method.select == "observed" else entropy
    found = Estimates(entropy, score, np.empty(size, np.int16), np.empty(size, np.int32))

    def fill(begin: int) -> None:
        own, part = scan(slice(begin, begin + _CHUNK)), slice(begin, begin + _CHUNK)
        found.entropy[part], found.pair[part], found.patterns[part] = own.entropy, own.pair, own.patterns
        if score is not entropy:
            score[part] = own.score

    in_parallel(fill, range(0, size, _CHUNK))
    return found


def shuffled(series: Series, windows: Windows, method: Method, copies: int, block: int, skip: int = 0) -> Floats:
    """Predictability in each window (columns) of each shuffled copy (rows), after the first `skip`."""
    table = np.empty((copies, len(windows.starts)), np.float32)
    size = max(
        len(windows.starts), int(windows.ends.max(initial=0) - windows.starts.min(initial=len(series.values))), 1
    )
    rows = -(-_WORTH_A_THREAD // size)
    in_parallel(
        lambda row: _scan(series, windows, method, skip + row + 1, block, table[row : row + rows]),
        range(0, copies, rows),
    )
    return table


def own_shuffles(series: Series, starts: Ints, length: int, method: Method, copies: int) -> tuple[Floats, Floats]:
    """Predictability of these windows, and of copies in which each window shuffles only its own values."""
    stacked, windows, block = series.stack(starts, length, method)
    return 1 - estimate(stacked, windows, method).entropy, shuffled(stacked, windows, method, copies, block)


def _scan(series: Series, windows: Windows, method: Method, first_copy: int, block: int, out: Floats) -> Estimates:
    if not len(windows.starts):
        return Estimates(np.empty(0), np.empty(0), np.empty(0, np.int32), np.empty(0, np.int32))
    # Only the blocks that the windows touch are read, so any part of a long series can be scanned alone.
    low, high = int(windows.starts.min()) - method.differences, int(windows.ends.max())
    low, high = max(low - (low - series.first) % block, 0), high + (series.first - high) % block
    return Estimates(
        *kernels.scan(
            series.values[low:high],
            series.keys[low:high],
            series.dropped[low:high],
            np.subtract(windows.starts, low, dtype=np.int64),
            np.subtract(windows.ends, low, dtype=np.int64),
            np.array(method.pairs),
            kernels.Rules(method.gaps != "compare", method.select == "observed", method.weighted, method.differences),
            _n_log_n(int((windows.ends - windows.starts).max()).bit_length()),
            (series.stream, first_copy, block, low - series.first),
            out,
        )
    )


@lru_cache(maxsize=16)
def _n_log_n(bits: int) -> Ints:
    """n·log n below 2**bits in fixed point, then its unit: as fine as leaves room for the sums in an int64."""
    unit, n = 2 ** (56 - max(bits, 10)), np.arange(1, 2**bits + 1)
    return np.concatenate([[0], np.rint(n * np.log(n) * unit).astype(np.int64), [unit]])


def textbook_entropy(values: Floats, name: str, days: Ints | None, method: Method) -> float:
    """H of the whole series at the method's one pair, with no minimum count."""
    if len(method.pairs) > 1:
        raise InputError("permutation_entropy takes one d and one tau. To search a range, use rolling.")
    (d, tau), keys = method.pairs[0], NO_KEYS
    if method.ties == "random" or method.gaps == "zero" or method.weighted or method.differences:
        _refuse_infinite(bool(np.isinf(values).any()))
        series = Series.prepare(values, name, days, method)
        if method.weighted or method.differences:
            whole = Windows(np.array([0]), np.array([len(values)]))
            return normalised_entropy(series.histograms(whole, d, tau, method)[0], d)
        values, keys = series.values, series.keys
    values, size = read_only(values), _WORTH_A_THREAD

    def count(start: int) -> Ints:
        part = slice(start, start + size + (d - 1) * tau)
        counts = kernels.count_patterns(values[part], keys[part], d, tau, method.gaps != "compare")
        _refuse_infinite(not len(counts))
        return counts

    first, *rest = in_parallel(count, range(0, len(values) or 1, size))
    return normalised_entropy(sum(rest, first).astype(np.float64), d)


def normalised_entropy(frequencies: Floats, d: int) -> float:
    return min(kernels.shannon(frequencies) / log(factorial(d)), 1.0) + 0.0


def _refuse_infinite(found: bool) -> None:
    if found:
        raise InputError("The data hold an infinite value. Replace it with a number or mark it missing.")
