"""The entropy of windows, and the patterns behind it."""

from functools import lru_cache
from math import factorial, log

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..pool import in_parallel
from . import kernels, windows
from .kernels import Entropies
from .method import Method
from .panel import Panel, read_only
from .windows import Windows

WORTH_A_THREAD = 250_000  # values; less is done before another thread wakes
_PART = 25_000  # windows or values at a time. Their scratch memory is reused, where fresh pages cost more than counting


def measure(panel: Panel, windows: Windows) -> Entropies:
    """Search the (d, τ) range in every window of every place. Each array found has shape (places, windows).

    Where values tie, the entropy is the mean over the panel's tie-breaks.
    """
    shape = len(panel), len(windows)
    entropy = np.empty(shape)
    selection_score = np.empty(shape) if panel.method.select == "observed" else entropy
    found = Entropies(entropy, selection_score, np.empty(shape, np.int32), np.empty(shape, np.int32))
    if entropy.size:
        starts = np.atleast_2d(windows.starts)
        ends = np.atleast_2d(windows.ends)
        rules = rules_for(panel.method, windows)
        in_parallel(
            lambda part: kernels.search_places(
                panel.values, panel.keys, starts, ends, rules, panel.tie_breaks, part, found
            ),
            _parts(panel, windows),
        )
    return found


def _parts(panel: Panel, windows: Windows) -> list[tuple[int, int, int, int]]:
    """Several short series at a time, or a stretch of a long one."""
    width = _PART if windows.rolling and 4 * windows.lengths[0] <= _PART else len(windows)
    height = max(_PART // max(panel.values.shape[1], len(windows)), 1)
    return [
        (top, min(top + height, len(panel)), left, min(left + width, len(windows)))
        for top in range(0, len(panel), height)
        for left in range(0, len(windows), width)
    ]


def rules_for(method: Method, windows: Windows) -> kernels.Rules:
    """The method as the kernels take it, with a table of n·log n that reaches the longest window."""
    longest = max(windows.lengths) if windows.lengths else int((windows.ends - windows.starts).max())
    return kernels.Rules(
        pairs=np.array(method.pairs),
        skip_gaps=method.gaps != "compare",
        by_observed=method.select == "observed",
        reports_selection_score=method.reports_selection_score,
        weighted=method.weighted or None,
        differences=method.differences,
        longest=longest,
        n_log_n=_n_log_n(longest.bit_length()),
    )


@lru_cache(maxsize=16)
def _n_log_n(bits: int) -> Ints:
    """n·log n below 2**bits in fixed point, then its unit: as fine as leaves room for the sums in an int64."""
    unit = 2 ** (56 - max(bits, 10))
    n = np.arange(1, 2**bits + 1)
    return np.concatenate([[0], np.rint(n * np.log(n) * unit).astype(np.int64), [unit]])


def histograms(panel: Panel, place: int, windows: Windows) -> Floats:
    """One place's pattern frequencies at the method's first pair, with shape (windows, d!)."""
    d, tau = panel.method.pairs[0]
    codes, weights = panel.patterns(place)
    spans = [
        slice(start, max(end - (d - 1) * tau, start)) for start, end in zip(windows.starts, windows.ends, strict=True)
    ]
    return np.array([np.bincount(codes[span], weights[span], factorial(d) + 1)[:-1] for span in spans], float)


def textbook_entropy(values: Floats, name: str, days: Ints | None, method: Method) -> float:
    """H of one series at the method's one pair, with no minimum count. Its `name` and `days` fix the tie-break."""
    if len(method.pairs) > 1:
        raise InputError("permutation_entropy takes one d and one tau. To search a range, use rolling.")
    d, tau = method.pairs[0]
    keys = np.empty(0, np.int32)
    if method.ties == "random" or method.gaps == "zero" or method.weighted or method.differences:
        _refuse_infinite(bool(np.isinf(values).any()))
        panel = Panel.prepare(values, [name], days, method)
        if method.weighted or method.differences:
            return normalised_entropy(histograms(panel, 0, windows.whole(len(values)))[0], d)
        values = panel.values[0]
        keys = panel.keys[0]
    values = read_only(values)

    def count(start: int) -> Ints:
        part = slice(start, start + WORTH_A_THREAD + (d - 1) * tau)
        counts = kernels.count_patterns(values[part], keys[part], d, tau, method.gaps != "compare")
        _refuse_infinite(not len(counts))
        return counts

    first, *rest = in_parallel(count, range(0, len(values) or 1, WORTH_A_THREAD))
    return normalised_entropy(sum(rest, first).astype(np.float64), d)


def normalised_entropy(frequencies: Floats, d: int) -> float:
    """H, from 0 to 1, of the frequencies of d! patterns. NaN if there are none."""
    return min(kernels.shannon(frequencies) / log(factorial(d)), 1.0) + 0.0


def _refuse_infinite(found: bool) -> None:
    if found:
        raise InputError("The data hold an infinite value. Replace it with a number or mark it missing.")
