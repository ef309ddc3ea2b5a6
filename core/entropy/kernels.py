"""Encoding, counting and copying. These kernels call each other, so they share a file (see `kernel`).

A pattern's code is its Lehmer code, from 0 to d! − 1. The code d! marks a pattern that is not counted.
Hot loops index with unsigned numbers or from zero, which spares numba's negative-index test.
Plain loops stand in for NumPy's functions and for assignments of arrays, which take numba seconds to compile.
"""

from math import log
from typing import Literal, NamedTuple

import numpy as np
from numpy import uint64

from ..arrays import Floats, Ints, inner, kernel

# In place of a pair's number.
TOO_FEW = -1
CONSTANT = -2

_FACTORIAL = (1, 1, 2, 6, 24, 120, 720, 5040)
_PER_LOG = 1 / np.log(np.arange(_FACTORIAL[-1] + 1).clip(2))
_EQUAL = 1e-13  # scores this close differ by rounding alone
_CHUNK = 2048  # values encoded at a time, to stay in the first-level cache
_SHORTEST_RUN = 16  # of sliding windows, on average, for their own kernels to pay
_GOLDEN = uint64(0x9E3779B97F4A7C15)
NEXT_TIE_BREAK = np.int32(741_103_597)  # a multiplier that scatters 32-bit keys well (L'Ecuyer 1999)
# Six counts of ten bits fit in one number.
_PACKED_BINS = 6
_PACKED_BITS = 10
_PACKED_MOST = 2**_PACKED_BITS - 1
SIDE_BY_SIDE = 32  # random orders that are scored together


class Rules(NamedTuple):
    """A method, as the kernels take it."""

    pairs: Ints  # one (d, τ) a row
    skip_gaps: bool
    by_observed: bool
    reports_selection_score: bool
    weighted: (
        Literal[True] | None
    )  # numba compiles no branch that a None rules out, and the usual method is not weighted
    differences: bool
    longest: int  # window
    n_log_n: Ints  # in fixed point, with its unit last, so that equal histograms give exactly equal sums


class Entropies(NamedTuple):
    """What the search over (d, τ) finds in each window."""

    entropy: Floats  # NaN where there is no estimate
    selection_score: Floats  # what the pair was chosen by
    pair: Ints  # a position in `Method.pairs`, or TOO_FEW or CONSTANT
    patterns: Ints


class Covered(NamedTuple):
    """A series without what lies between its windows, which no copy needs."""

    kept: Ints  # the positions that remain
    kept_before: Ints  # how many of them lie before each position, and before the end
    gaps: Floats  # NaN or 0 at each of them
    starts: Ints  # of the windows, among them
    ends: Ints
    origin: int  # where the positions begin in the whole series


class _Counted(NamedTuple):
    """Each window at one pair."""

    nats: Floats
    patterns: Ints
    distinct: Ints


@inner
def _mix(state: np.uint64) -> np.uint64:
    """The SplitMix64 finaliser: a random number that depends on its input alone."""
    state = (state ^ (state >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> uint64(27))) * uint64(0x94D049BB133111EB)
    return state ^ (state >> uint64(31))


@inner
def _order_at(stream: np.uint64, position: int) -> np.int32:
    """A random number that ranks this position among the others."""
    return np.int32(_mix(stream + uint64(position) * _GOLDEN) >> uint64(33))


@inner
def _is_enough(patterns: int, bins: int, possible: int) -> bool:
    """Whether so many complete patterns give an estimate."""
    return (patterns > bins) & (2 * patterns >= possible)


@kernel
def tie_keys(streams: Ints, days: Ints) -> Ints:
    """A random number for each place and day."""
    keys = np.empty((len(streams), len(days)), np.int32)
    for place in range(len(streams)):
        row = keys[place]
        stream = uint64(streams[place])
        for i in range(len(days)):
            row[i] = _order_at(stream, days[i])
    return keys


@kernel
def encode(values: Floats | Ints, keys: Ints, d: int, tau: int, skip_gaps: bool) -> Ints:
    """One code for each pattern start. Without keys, the earlier of two equal values is the smaller.

    Overlapping patterns share their comparisons, so d − 1 vectorised passes do the work of d(d − 1)/2.
    """
    codes = np.zeros(max(len(values) - (d - 1) * tau, 0), np.uint16)
    smaller_later = np.zeros(len(values), np.uint16)
    for step in range(1, d):
        later = values[step * tau :]
        later_keys = keys[step * tau :]
        if len(keys):
            for i in range(len(later)):
                smaller_later[i] += (values[i] > later[i]) | ((values[i] == later[i]) & (keys[i] > later_keys[i]))
        else:
            for i in range(len(later)):
                smaller_later[i] += values[i] > later[i]
        digits = smaller_later[(d - 1 - step) * tau :]
        radix = _FACTORIAL[step]
        for i in range(len(codes)):
            codes[i] += radix * digits[i]
    if skip_gaps:
        gap = smaller_later  # its memory is free again
        uncounted = np.uint16(_FACTORIAL[d])
        for i in range(len(values)):
            gap[i] = uncounted if np.isnan(values[i]) else 0
        for step in range(d):
            touched = gap[step * tau :]
            for i in range(len(codes)):
                codes[i] = max(codes[i], touched[i])
    return codes


@kernel
def pattern_weights(values: Floats, d: int, tau: int) -> Floats:
    """The population variance of each pattern's values; 0 where one is missing."""
    size = max(len(values) - (d - 1) * tau, 0)
    totals = np.zeros(size)
    weights = np.zeros(size)
    for step in range(1, d):
        later = values[step * tau :]
        for i in range(size):
            # Measured from the first value, so that a high level cancels exactly.
            rise = later[i] - values[i]
            totals[i] += rise
            weights[i] += rise * rise
    share = 1 / d
    for i in range(size):
        variance = (weights[i] - totals[i] * totals[i] * share) * share
        weights[i] = variance if variance > 0 else 0.0
    return weights


@kernel
def count_patterns(values: Floats, keys: Ints, d: int, tau: int, skip_gaps: bool) -> Ints:
    """How often each pattern occurs. Empty if a value is infinite."""
    bins = _FACTORIAL[d] + 1
    span = (d - 1) * tau
    # Few patterns are counted two at a time, which halves the dependent writes.
    paired = d <= 4 and len(values) > _CHUNK
    counts = np.zeros(bins, np.int64)
    couples = np.zeros(bins * bins if paired else 0, np.int64)
    for start in range(0, len(values), _CHUNK):
        chunk = values[start : start + _CHUNK + span]
        unusual = 0
        for i in range(len(chunk)):
            unusual += not abs(chunk[i]) < np.inf
        if unusual and np.isinf(chunk).any():
            return counts[:0]
        codes = encode(chunk, keys[start : start + _CHUNK + span], d, tau, skip_gaps and unusual > 0)
        half = len(codes) // 2 if paired else 0
        second = codes[half:]
        rest = codes[2 * half :]
        for i in range(half):
            codes[i] = codes[i] * bins + second[i]
        for i in range(half):
            couples[codes[i]] += 1
        for i in range(len(rest)):
            counts[rest[i]] += 1
    for couple in range(len(couples)):
        counts[couple // bins] += couples[couple]
        counts[couple % bins] += couples[couple]
    return counts[:-1]


@kernel
def shannon(frequencies: Floats) -> float:
    """Entropy in nats of unnormalised frequencies; NaN if there are none."""
    total = frequencies.sum()
    entropy = 0.0
    for frequency in frequencies:
        if frequency > 0:
            entropy -= frequency / total * log(frequency / total)
    return entropy if total > 0 else np.nan


@inner
def _count_any(codes: Ints, bins: int, span: int, starts: Ints, ends: Ints, n_log_n: Ints, counted: _Counted) -> None:
    """Each window's n·entropy, its n and its distinct patterns, updating the counts as the window moves."""
    nats, patterns, seen = counted
    counts = np.zeros(bins + 1, np.uint32)
    one = uint64(1)
    low = high = uint64(0)
    total = distinct = 0
    for window in range(len(starts)):
        start = uint64(starts[window])
        end = uint64(max(ends[window] - span, starts[window]))
        if start < low or end < high or start >= high:
            if bins < 256:
                counts[:] = 0
            else:
                for i in range(low, high):
                    counts[codes[i]] = 0
            low = high = start
            total = distinct = 0
        while high < end:
            code = codes[high]
            count = uint64(counts[code])
            counts[code] = count + one
            total += n_log_n[count + one] - n_log_n[count]
            distinct += count == 0
            high += one
        while low < start:
            code = codes[low]
            count = uint64(counts[code]) - one
            counts[code] = count
            total -= n_log_n[count + one] - n_log_n[count]
            distinct -= count == 0
            low += one
        uncounted = uint64(counts[uint64(bins)])
        complete = high - low - uncounted
        nats[window] = n_log_n[complete] + n_log_n[uncounted] - total
        patterns[window] = complete
        seen[window] = distinct - (uncounted > 0)


@inner
def _count_sliding(codes: Ints, bins: int, width: int, n_log_n: Ints, counted: _Counted) -> None:
    """`_count_any` for windows of `width` patterns that move one step at a time, in half the instructions."""
    nats, patterns, _ = counted
    counts = np.zeros(bins + 1, np.uint32)
    steps = n_log_n[1 : width + 1] - n_log_n[:width]
    total = 0
    for code in codes[: width - 1]:
        total += steps[counts[code]]
        counts[code] += 1
    entering = codes[width - 1 :]
    for window in range(len(nats)):
        new = entering[window]
        new_count = counts[new]
        counts[new] = new_count + 1
        total += steps[new_count]
        uncounted = uint64(counts[uint64(bins)])
        complete = uint64(width) - uncounted
        nats[window] = n_log_n[complete] + n_log_n[uncounted] - total
        patterns[window] = complete
        old = codes[window]
        old_count = np.uint32(counts[old] - 1)
        counts[old] = old_count
        total -= steps[old_count]


@inner
def _count_packed(
    codes: Ints, bins: int, span: int, starts: Ints, ends: Ints, n_log_n: Ints, counted: _Counted
) -> None:
    """`_count_any` for few patterns in short windows: the running counts share one number."""
    nats, patterns, _ = counted
    running = np.empty(len(codes) + 1, np.uint64)
    total = running[0] = uint64(0)
    following = running[1:]
    for i in range(len(codes)):
        total += uint64(codes[i] < bins) << (uint64(_PACKED_BITS) * uint64(codes[i]))
        following[i] = total
    for window in range(len(starts)):
        end = max(ends[window] - span, 0)
        packed = running[uint64(end)] - running[uint64(min(starts[window], end))]
        complete = uint64(0)
        terms = 0
        for code in range(_PACKED_BINS):
            count = (packed >> uint64(_PACKED_BITS * code)) & uint64(_PACKED_MOST)
            complete += count
            terms += n_log_n[count]
        nats[window] = n_log_n[complete] - terms
        patterns[window] = complete


@inner
def _times_log(x: float) -> float:
    """x·log x, and 0 at 0. The library's logarithm cannot be vectorised; this series for it can."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - 0x3FE6A09E667F3BCD) >> 52  # leaves a mantissa between √½ and √2
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    ratio = (mantissa - 1) / (mantissa + 1)
    square = ratio * ratio
    series = 1 / 15
    for odd in (13, 11, 9, 7, 5, 3, 1):
        series = series * square + 1 / odd
    return float(x * (exponent * log(2) + 2 * ratio * series))


@inner
def _weigh_any(codes: Ints, weights: Floats, bins: int, span: int, starts: Ints, ends: Ints, nats: Floats) -> None:
    """Each window's weighted entropy. A window grows or starts afresh, so no weight is subtracted."""
    mass = np.zeros(bins + 1)
    term = np.zeros(bins + 1)
    changed = np.zeros(bins + 1, np.bool_)
    low = high = uint64(0)
    total = terms = 0.0
    for window in range(len(starts)):
        start = uint64(starts[window])
        end = uint64(max(ends[window] - span, starts[window]))
        if start != low or end < high:
            for i in range(low, high):
                mass[codes[i]] = term[codes[i]] = 0.0
            low = high = start
            total = terms = 0.0
        for i in range(high, end):
            mass[codes[i]] += weights[i]
            changed[codes[i]] = True
            total += weights[i]
        for code in codes[high:end]:
            if changed[code]:
                changed[code] = False
                grown = _times_log(mass[code])
                terms += grown - term[code]
                term[code] = grown
        high = end
        nats[window] = (_times_log(total) - terms) / total


@inner
def _set_leaf(tree: Floats, code: int, term: float) -> float:
    """Change one term in a tree of partial sums, and return the new sum of all."""
    node = uint64(len(tree) // 2) + uint64(code)
    while node > 1:
        tree[node] = term
        term += tree[node ^ uint64(1)]
        node >>= uint64(1)
    return term


@inner
def _add_terms(codes: Ints, bins: int, width: int, entered: Floats, exited: Floats, sums: Floats) -> None:
    """Each sliding window's sum over the patterns of their latest terms, again without subtracting."""
    few = bins <= _PACKED_BINS
    terms = np.zeros(_PACKED_BINS + 1 if few else 2 * (bins + 1))
    for i in range(len(entered)):
        old = codes[uint64(i - width if i >= width else i)]
        if few:
            terms[old] = exited[i]
            terms[codes[i]] = entered[i]
            total = (terms[0] + terms[1]) + (terms[2] + terms[3]) + (terms[4] + terms[5])
        else:
            _set_leaf(terms, old, exited[i])
            total = _set_leaf(terms, codes[i], entered[i])
        sums[uint64(max(i - width + 1, 0))] = total


@inner
def _weigh_sliding(codes: Ints, weights: Floats, bins: int, width: int, nats: Floats) -> None:
    """`_weigh_any` for windows of `width` patterns that move one step at a time.

    No weight is ever subtracted: after a large peak that would leave rounding error. Instead each run of `width`
    windows adds what is left of its first window, summed from the right, to what has entered since.
    """
    size = len(nats)
    # At each step one pattern leaves and one enters. These are their masses afterwards.
    exited = np.empty(size + width - 1)
    entered = np.empty(size + width - 1)
    totals = np.empty(size + width - 1)
    left = np.zeros(bins + 1)
    right = np.zeros(bins + 1)
    left_after = np.zeros(width)
    total_after = np.zeros(width)
    for begin in range(0, len(entered), width):
        arriving = codes[begin : min(begin + width, len(entered))]
        arriving_weights = weights[begin:]
        leaving = codes[max(begin - width, 0) :]
        run_entered = entered[begin:]
        run_exited = exited[begin:]
        run_totals = totals[begin:]
        total = 0.0
        for i in range(len(arriving)):
            old = leaving[i]
            left[old] = left_after[i]
            run_exited[i] = left_after[i] + right[old]
            new = arriving[i]
            right[new] += arriving_weights[i]
            run_entered[i] = left[new] + right[new]
            total += arriving_weights[i]
            run_totals[i] = total_after[i] + total
        total = 0.0
        for back in range(len(arriving)):
            i = uint64(len(arriving) - 1 - back)  # type: ignore[assignment]
            code = arriving[i]
            left_after[i] = left[code]
            total_after[i] = total
            left[code] += arriving_weights[i]
            right[code] = 0.0
            total += arriving_weights[i]
    for i in range(len(entered)):
        entered[i] = _times_log(entered[i])
        exited[i] = _times_log(exited[i])
    _add_terms(codes, bins, width, entered, exited, nats)
    totals = totals[width - 1 :]
    for w in range(size):
        nats[w] = (_times_log(totals[w]) - nats[w]) / totals[w]


@inner
def _keep_lowest(number: int, scores: Floats, held: Ints, lowest: Floats, pair: Ints, patterns: Ints) -> None:
    """Take this pair where it beats the best so far. Written without branches, so that it vectorises."""
    for w in range(len(scores)):
        new = scores[w]
        old = lowest[w]
        better = np.int32(new < old - _EQUAL)
        lowest[w] = new if better else old
        pair[w] += better * (number - pair[w])
        patterns[w] += better * (held[w] - patterns[w])


@inner
def _keep_by_observed(number: int, bins: int, counted: _Counted, reports_score: bool, found: Entropies) -> None:
    """The study's rule: the lowest entropy relative to the number of patterns seen."""
    nats, held, distinct = counted
    entropy, lowest, pair, patterns = found
    for w in range(len(nats)):
        score = nats[w] * _PER_LOG[distinct[w]]
        if distinct[w] > 1 and score < lowest[w] - _EQUAL:
            lowest[w] = score
            entropy[w] = score if reports_score else nats[w] * _PER_LOG[bins]
            pair[w] = number
            patterns[w] = held[w]


@inner
def _mark_constant(values: Floats, starts: Ints, ends: Ints, entropy: Floats, pair: Ints) -> None:
    """Withdraw the estimate of windows whose reported values are all equal."""
    first_change = np.empty(len(values) + 1, np.int32)  # the first value unlike the first reported one, from here on
    following = np.nan
    following_at = change = first_change[-1] = len(values)
    for back in range(len(values)):
        i = uint64(len(values) - 1 - back)
        if not np.isnan(values[i]):
            change = change if values[i] == following else following_at
            following = values[i]
            following_at = len(values) - 1 - back
        first_change[i] = change
    for window in range(len(starts)):
        if first_change[uint64(starts[window])] >= ends[window] and pair[window] >= 0:
            entropy[window] = np.nan
            pair[window] = CONSTANT


@inner
def _sliding_runs(starts: Ints, ends: Ints, span: int) -> Ints:
    """The edges of the runs in which windows move one step at a time. Empty unless such runs are long."""
    edges = np.empty(len(starts) // _SHORTEST_RUN + 2, np.int64)
    runs = 0
    for w in range(len(starts)):
        if w == 0 or starts[w] != starts[w - 1] + 1 or ends[w] != ends[w - 1] + 1:
            if runs == len(edges) - 1 or ends[w] - starts[w] <= span:
                return edges[:0]
            edges[runs] = w
            runs += 1
    edges[runs] = len(starts)
    return edges[: runs + 1 if len(starts) > 1 else 0]


@inner
def _weigh(
    weighted: bool | None,
    values: Floats,
    codes: Ints,
    d: int,
    tau: int,
    starts: Ints,
    ends: Ints,
    edges: Ints,
    nats: Floats,
) -> None:
    """Put each window's weighted entropy in the place of its plain one, if the method is weighted."""
    if weighted is None:
        return
    bins = _FACTORIAL[d]
    span = (d - 1) * tau
    weights = pattern_weights(values, d, tau)
    if not len(edges):
        _weigh_any(codes, weights, bins, span, starts, ends, nats)
    for run in range(len(edges) - 1):
        start = starts[edges[run]]
        width = ends[edges[run]] - start - span
        _weigh_sliding(codes[start:], weights[start:], bins, width, nats[edges[run] : edges[run + 1]])


@inner
def _count(
    values: Floats, codes: Ints, d: int, tau: int, starts: Ints, ends: Ints, rules: Rules, counted: _Counted
) -> None:
    """Each window's entropy in nats at one pair, by the fastest kernel that suits the windows."""
    nats, patterns, distinct = counted
    bins = _FACTORIAL[d]
    span = (d - 1) * tau
    edges = _sliding_runs(starts, ends, span)
    if not rules.by_observed and len(edges):
        for run in range(len(edges) - 1):
            first = edges[run]
            inside = slice(first, edges[run + 1])
            part = _Counted(nats[inside], patterns[inside], distinct[inside])
            _count_sliding(codes[starts[first] :], bins, ends[first] - starts[first] - span, rules.n_log_n, part)
    elif not rules.by_observed and bins <= _PACKED_BINS and rules.longest <= _PACKED_MOST:
        _count_packed(codes, bins, span, starts, ends, rules.n_log_n, counted)
    else:
        _count_any(codes, bins, span, starts, ends, rules.n_log_n, counted)
    unit = float(rules.n_log_n[-1])
    for w in range(len(starts)):
        nats[w] /= patterns[w] * unit
    _weigh(rules.weighted, values, codes, d, tau, starts, ends, edges, nats)


@inner
def _search(values: Floats, keys: Ints, starts: Ints, ends: Ints, rules: Rules, found: Entropies) -> None:
    """Search the pairs in every window of one series. Its values may be overwritten."""
    size = len(starts)
    if rules.differences:
        for i in range(len(values) - 1, 0, -1):
            values[i] -= values[i - 1]
        values[:1] = np.nan
    missing = 0
    for i in range(len(values)):
        missing += np.isnan(values[i])
    entropy, selection_score, pair, patterns = found
    entropy[:] = np.inf
    selection_score[:] = np.inf
    pair[:] = TOO_FEW
    patterns[:] = 0
    counted = _Counted(np.empty(size), np.empty(size, np.int32), np.empty(size, np.int32))
    nats, held, _ = counted
    for number in range(len(rules.pairs)):
        d, tau = rules.pairs[number]
        bins = _FACTORIAL[d]
        codes = encode(values, keys, d, tau, rules.skip_gaps and missing > 0)
        _count(values, codes, d, tau, starts, ends, rules, counted)
        if rules.by_observed:
            _keep_by_observed(number, bins, counted, rules.reports_selection_score, found)
            continue
        scale = _PER_LOG[bins]
        for w in range(size):
            enough = _is_enough(held[w], bins, ends[w] - starts[w] - (d - 1) * tau)
            nats[w] = nats[w] * scale + (0.0 if enough else np.inf)
        _keep_lowest(number, nats, held, entropy, pair, patterns)
    for w in range(size):
        entropy[w] = min(max(entropy[w], 0.0), 1.0) + (0.0 if pair[w] >= 0 else np.nan)
    # Two successive values that are equal, or not both there, are the least that a constant window needs.
    alike = 0
    following = values[1:]
    for i in range(len(following)):
        alike += not abs(following[i] - values[i]) > 0
    if alike:
        _mark_constant(values, starts, ends, entropy, pair)


@inner
def _from_zero(positions: Ints, origin: int) -> Ints:
    shifted = np.empty(len(positions), np.int32)
    for i in range(len(positions)):
        shifted[i] = positions[i] - origin
    return shifted


@inner
def _has_ties(values: Floats, pairs: Ints) -> bool:
    """Whether any pattern holds two equal values."""
    for d, tau in pairs:
        for step in range(1, d):
            later = values[step * tau :]
            equal = 0
            for i in range(len(later)):
                equal += values[i] == later[i]
            if equal:
                return True
    return False


@inner
def _search_over_ties(
    source: Floats, keys: Ints, starts: Ints, ends: Ints, rules: Rules, tie_breaks: int, found: Entropies
) -> None:
    """The mean of `_search` over tie-breaks. A window's pair is the one that most of them choose."""
    values = source.copy()
    _search(values, keys, starts, ends, rules, found)
    if tie_breaks == 1 or not len(keys) or not _has_ties(values, rules.pairs):
        return
    size = len(starts)
    entropy, selection_score, pair, patterns = found
    again = Entropies(np.empty(size), np.empty(size), np.empty(size, np.int32), np.empty(size, np.int32))
    # Departures from the first are summed, so that a window with no ties keeps its score exactly.
    moved = np.zeros((2, size))
    votes = np.zeros((len(rules.pairs), size), np.int32)
    keys = keys.copy()
    for _ in range(1, tie_breaks):
        for i in range(len(keys)):
            keys[i] *= NEXT_TIE_BREAK
        _search(source.copy(), keys, starts, ends, rules, again)
        for w in range(size):
            chosen = again.pair[w]
            if min(chosen, pair[w]) >= 0:
                moved[0, w] += again.entropy[w] - entropy[w]
                moved[1, w] += again.selection_score[w] - selection_score[w] if rules.by_observed else 0.0
                votes[chosen, w] += 1
                if votes[chosen, w] > votes[pair[w], w]:
                    pair[w] = chosen
                    patterns[w] = again.patterns[w]
    for w in range(size):
        entropy[w] += moved[0, w] / tie_breaks
        selection_score[w] += moved[1, w] / tie_breaks


@kernel
def search_places(
    values: Floats,
    keys: Ints,
    starts: Ints,
    ends: Ints,
    rules: Rules,
    tie_breaks: int,
    part: tuple[int, int, int, int],
    found: Entropies,
) -> None:
    """Fill one `part` of `found`: (first place, last place + 1, first window, last window + 1).

    Every array has a row a place, but places that share their windows share one row of `starts` and `ends`.
    """
    top, bottom, left, right = part
    for place in range(top, bottom):
        place_starts = starts[place % len(starts), left:right]
        place_ends = ends[place % len(ends), left:right]
        low = place_starts[0]
        high = place_ends[0]
        for w in range(len(place_starts)):
            low = min(low, place_starts[w])
            high = max(high, place_ends[w])
        origin = max(low - rules.differences, 0)  # a window's first change needs the value before it
        row = Entropies(
            found.entropy[place, left:right],
            found.selection_score[place, left:right],
            found.pair[place, left:right],
            found.patterns[place, left:right],
        )
        its_starts = _from_zero(place_starts, origin)
        its_ends = _from_zero(place_ends, origin)
        _search_over_ties(
            values[place, origin:high], keys[place, origin:high], its_starts, its_ends, rules, tie_breaks, row
        )


@inner
def _shuffle(values: Floats, reported: Ints, block_ends: Ints, block_starts: Ints, stream: np.uint64) -> None:
    """Shuffle each block's reported values. A block's draws depend on where it starts, and not on other blocks."""
    begin = 0
    for block in range(len(block_ends)):
        positions = reported[begin : block_ends[block]]
        state = _mix(stream + uint64(block_starts[block]))
        for i in range(1, len(positions)):
            state = state * uint64(6364136223846793005) + uint64(1442695040888963407)
            here = positions[i]
            there = positions[((state >> uint64(32)) * uint64(i + 1)) >> uint64(32)]
            values[here], values[there] = values[there], values[here]
        begin = block_ends[block]


@inner
def _complete_patterns(gaps: Floats, d: int, tau: int) -> tuple[Ints, Ints]:
    """Where the codes of each pattern without a gap begin, and how many such patterns start before each position."""
    size = max(len(gaps) - (d - 1) * tau, 0)
    begins = np.empty(size, np.uint64)
    before = np.empty(size + 1, np.int64)
    count = before[0] = 0
    for i in range(size):
        touched = 0.0
        for step in range(d):
            touched += gaps[i + step * tau]
        begins[count] = i * SIDE_BY_SIDE
        count += not np.isnan(touched)
        before[i + 1] = count
    return begins, before


@inner
def _cell(codes: Ints, pattern: np.uint64, copy: int) -> np.uint64:
    """Where this copy's pattern is counted. Flat arrays spare the multiplications by a row's length."""
    return uint64(codes[pattern + uint64(copy)]) * uint64(SIDE_BY_SIDE) + uint64(copy)


@inner
def _keep_lowest_side_by_side(
    codes: Ints, complete: tuple[Ints, Ints], d: int, span: int, starts: Ints, ends: Ints, n_log_n: Ints, lowest: Floats
) -> None:
    """Lower each window's entropy in each copy (columns) to that at this pair. The counts follow the window."""
    patterns, patterns_before = complete
    bins = _FACTORIAL[d]
    scale = _PER_LOG[bins] / n_log_n[-1]
    steps = n_log_n[1:] - n_log_n[:-1]
    counts = np.zeros(bins * SIDE_BY_SIDE, np.uint32)
    totals = np.zeros(SIDE_BY_SIDE, np.int64)
    low = high = 0
    for w in range(len(starts)):
        possible = ends[w] - starts[w] - span
        if possible <= 0:
            continue
        start = patterns_before[starts[w]]
        end = patterns_before[ends[w] - span]
        if not _is_enough(end - start, bins, possible):
            continue
        if start < low or end < high or start >= high:
            counts[:] = 0
            totals[:] = 0
            for i in range(start, end):
                entering = patterns[i]
                for copy in range(SIDE_BY_SIDE):
                    counts[_cell(codes, entering, copy)] += 1
            for code in range(bins):
                for copy in range(SIDE_BY_SIDE):
                    totals[copy] += n_log_n[counts[code * SIDE_BY_SIDE + copy]]
            low = start
            high = end
        for i in range(low, start):
            leaving = patterns[i]
            for copy in range(SIDE_BY_SIDE):
                cell = _cell(codes, leaving, copy)
                count = np.uint32(counts[cell] - 1)
                counts[cell] = count
                totals[copy] -= steps[count]
        for i in range(high, end):
            entering = patterns[i]
            for copy in range(SIDE_BY_SIDE):
                cell = _cell(codes, entering, copy)
                count = counts[cell]
                counts[cell] = count + 1
                totals[copy] += steps[count]
        low = start
        high = end
        whole = n_log_n[end - start]
        per_pattern = scale / (end - start)
        for copy in range(SIDE_BY_SIDE):
            lowest[w, copy] = min(lowest[w, copy], (whole - totals[copy]) * per_pattern)


@kernel
def cover(source: Floats, origin: int, starts: Ints, ends: Ints, lead_in: int) -> Covered:
    """What is in a window, or in the lead-in before one. `source` begins at position `origin` of its series."""
    starts = _from_zero(starts, origin)
    ends = _from_zero(ends, origin)
    opened = np.zeros(len(source) + 1, np.int32)
    for w in range(len(starts)):
        opened[max(starts[w] - lead_in, 0)] += 1
        opened[ends[w]] -= 1
    kept = np.empty(len(source), np.uint32)
    kept_before = np.zeros(len(source) + 1, np.int32)
    gaps = np.empty(len(source))
    count = depth = 0
    for i in range(len(source)):
        depth += opened[i]
        kept[count] = i
        gaps[count] = np.nan if np.isnan(source[i]) else 0.0
        count += depth > 0
        kept_before[i + 1] = count
    for w in range(len(starts)):
        starts[w] = kept_before[starts[w]]
        ends[w] = kept_before[ends[w]]
    return Covered(kept[:count], kept_before, gaps[:count], starts, ends, origin)


@kernel
def search_side_by_side(
    covered: Covered, pairs: Ints, n_log_n: Ints, stream: int, first_copy: int, predictability: Floats
) -> None:
    """`search_copies` for many random orders. With a column a copy, counts never wait for each other."""
    kept, _, gaps, starts, ends, origin = covered
    no_keys = np.empty(0, np.int32)
    complete = [_complete_patterns(gaps, d, tau) for d, tau in pairs]
    streams = np.empty(SIDE_BY_SIDE, np.uint64)
    values = np.empty((len(gaps), SIDE_BY_SIDE), np.int32)
    lowest = np.empty((len(starts), SIDE_BY_SIDE))
    for top in range(0, len(predictability), SIDE_BY_SIDE):
        for copy in range(SIDE_BY_SIDE):
            streams[copy] = _mix(uint64(stream) + uint64(first_copy + top + copy))
        for i in range(len(kept)):
            for copy in range(SIDE_BY_SIDE):
                values[i, copy] = _order_at(streams[copy], kept[i] + origin)
        lowest[:] = np.inf
        for number in range(len(pairs)):
            d, tau = pairs[number]
            codes = encode(values.ravel(), no_keys, d, tau * SIDE_BY_SIDE, False)
            _keep_lowest_side_by_side(codes, complete[number], d, (d - 1) * tau, starts, ends, n_log_n, lowest)
        for copy in range(min(SIDE_BY_SIDE, len(predictability) - top)):
            out = predictability[top + copy]
            for w in range(len(out)):
                out[w] = max(1 - lowest[w, copy], 0.0) if lowest[w, copy] < np.inf else np.nan


@inner
def _to_shuffle(source: Floats, edges: Ints, kept_before: Ints) -> tuple[Ints, Ints]:
    """The reported positions in the blocks that a window touches, and where each block ends among them."""
    reported = np.empty(len(source), np.uint32)
    block_ends = np.empty(max(len(edges) - 1, 0), np.int64)
    count = 0
    for block in range(len(block_ends)):
        if kept_before[edges[block + 1]] > kept_before[edges[block]]:
            for i in range(edges[block], edges[block + 1]):
                reported[count] = i
                count += not np.isnan(source[i])
        block_ends[block] = count
    return reported[:count], block_ends


@inner
def _end_to_end(positions: Ints, copies: int, lead: int, width: int) -> Ints:
    """The same positions in a table of copies that is read as one series. Each row begins with `lead` other values."""
    repeated = np.empty(copies * len(positions), np.int32)
    for copy in range(copies):
        for i in range(len(positions)):
            repeated[copy * len(positions) + i] = copy * width + lead + positions[i]
    return repeated


@kernel
def search_copies(
    source: Floats,
    random_ties: bool,
    covered: Covered,
    rules: Rules,
    blocks: Ints,
    stream: int,
    first_copy: int,
    predictability: Floats,
) -> None:
    """Fill each row of `predictability` from one copy of `source`.

    A copy shuffles the values between each two edges in `blocks`, and has a tie-break of its own. With no blocks it
    takes only the gaps from `source`, and puts a random order around them.
    """
    copies = len(predictability)
    kept, kept_before, gaps, starts, ends, origin = covered
    # Short copies are laid end to end, as setting up a search takes longer than theirs would.
    together = min(max(_CHUNK // len(kept), 1), copies)
    lead = int(rules.differences)  # a gap, so that no change runs from one copy into the next
    width = lead + len(kept)
    values = np.empty(together * width)
    values[:] = np.nan
    keys = np.zeros(len(values) if random_ties else 0, np.int32)
    starts = _end_to_end(starts, together, lead, width)
    ends = _end_to_end(ends, together, lead, width)
    reported, block_ends = _to_shuffle(source, _from_zero(blocks, origin), kept_before)
    size = len(starts)
    found = Entropies(np.empty(size), np.empty(size), np.empty(size, np.int32), np.empty(size, np.int32))
    shuffled = source.copy()
    for top in range(0, copies, together):
        rows = predictability[top : top + together]
        for row in range(len(rows)):
            copy = values[row * width + lead :]
            its_stream = _mix(uint64(stream) + uint64(first_copy + top + row))
            if len(blocks):
                for position in reported:
                    shuffled[position] = source[position]
                _shuffle(shuffled, reported, block_ends, blocks, its_stream)
                for i in range(len(kept)):
                    copy[i] = shuffled[kept[i]]
                for i in range(len(kept) if random_ties else 0):
                    keys[row * width + lead + i] = _order_at(its_stream, kept[i] + origin)
            else:
                for i in range(len(kept)):
                    copy[i] = gaps[i] + _order_at(its_stream, kept[i] + origin)
        _search(values, keys, starts, ends, rules, found)
        out = rows.ravel()
        entropy = found.entropy
        for w in range(len(out)):
            out[w] = 1 - entropy[w]
