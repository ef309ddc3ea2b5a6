"""Encoding, counting and shuffling. These kernels call each other, so they share a file (see `kernel`).

A pattern's code is its Lehmer code, from 0 to d! − 1. The code d! marks a pattern that is not counted.
Hot loops index with unsigned numbers or from zero, which spares numba's negative-index test.
"""

from math import log
from typing import NamedTuple

import numpy as np
from numpy import uint64

from ..arrays import Bools, Floats, Ints, kernel

TOO_FEW, CONSTANT = -1, -2  # in place of a pair's number
_FACTORIAL = (1, 1, 2, 6, 24, 120, 720, 5040)
_PER_LOG = 1 / np.log(np.arange(_FACTORIAL[-1] + 1).clip(2))
_EQUAL = 1e-13  # scores this close differ by rounding alone
_CHUNK = 2048  # values encoded at a time, to stay in the first-level cache


class Rules(NamedTuple):
    skip_gaps: bool
    by_observed: bool
    weighted: bool
    differences: bool


@kernel
def mix(state: np.uint64) -> np.uint64:
    """The SplitMix64 finaliser: a random number that depends on its input alone."""
    state = (state ^ (state >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> uint64(27))) * uint64(0x94D049BB133111EB)
    return state ^ (state >> uint64(31))


@kernel
def tie_keys(stream: int, days: Ints) -> Ints:
    keys = np.empty(len(days), np.int32)
    for i in range(len(days)):
        keys[i] = mix(uint64(stream) + uint64(days[i]) * uint64(0x9E3779B97F4A7C15)) >> uint64(33)
    return keys


@kernel
def encode(values: Floats, keys: Ints, d: int, tau: int, skip_gaps: bool) -> Ints:
    """One code for each pattern start. Without keys, the earlier of two equal values is the smaller.

    Overlapping patterns share their comparisons, so d − 1 vectorised passes do the work of d(d − 1)/2.
    """
    codes = np.zeros(max(len(values) - (d - 1) * tau, 0), np.uint16)
    smaller_later = np.zeros(len(values), np.uint16)
    for step in range(1, d):
        later, later_keys = values[step * tau :], keys[step * tau :]
        if len(keys):
            for i in range(len(later)):
                smaller_later[i] += (values[i] > later[i]) | ((values[i] == later[i]) & (keys[i] > later_keys[i]))
        else:
            for i in range(len(later)):
                smaller_later[i] += values[i] > later[i]
        digits, radix = smaller_later[(d - 1 - step) * tau :], _FACTORIAL[step]
        for i in range(len(codes)):
            codes[i] += radix * digits[i]
    if skip_gaps:
        gap, uncounted = smaller_later, np.uint16(_FACTORIAL[d])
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
    weights = np.zeros(max(len(values) - (d - 1) * tau, 0))
    for i in range(len(weights)):
        total = squares = 0.0
        for step in range(1, d):
            # Measured from the first value, so that a high level cancels exactly.
            rise = values[i + step * tau] - values[i]
            total += rise
            squares += rise * rise
        variance = (squares - total * total / d) / d
        weights[i] = variance if variance > 0 else 0.0
    return weights


@kernel
def count_patterns(values: Floats, keys: Ints, d: int, tau: int, skip_gaps: bool) -> Ints:
    """How often each pattern occurs. Empty if a value is infinite."""
    bins, span = _FACTORIAL[d] + 1, (d - 1) * tau
    # Few patterns are counted two at a time, which halves the dependent writes.
    paired = d <= 4 and len(values) > _CHUNK
    counts = np.zeros(bins, np.int64)
    couples = np.zeros(bins * bins if paired else 0, np.int64)
    for start in range(0, len(values), _CHUNK):
        chunk = values[start : start + _CHUNK + span]
        unusual = 0
        for i in range(len(chunk)):
            unusual += not abs(chunk[i]) < np.inf
        for i in range(len(chunk) if unusual else 0):
            if np.isinf(chunk[i]):
                return counts[:0]
        codes = encode(chunk, keys[start : start + _CHUNK + span], d, tau, skip_gaps and unusual > 0)
        half = len(codes) // 2 if paired else 0
        second, rest = codes[half:], codes[2 * half :]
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
    total, entropy = frequencies.sum(), 0.0
    for frequency in frequencies:
        if frequency > 0:
            entropy -= frequency / total * log(frequency / total)
    return entropy if total > 0 else np.nan


@kernel
def _sweep(
    codes: Ints, bins: int, span: int, starts: Ints, ends: Ints, n_log_n: Ints, nats: Floats, held: Ints, seen: Ints
) -> None:
    """Each window's n·entropy, its n and its distinct patterns, updating the counts as the window moves.

    `n_log_n` is in fixed point, with its unit last, so equal histograms give exactly equal sums.
    """
    counts = np.zeros(bins + 1, np.uint32)
    one, gap = uint64(1), uint64(bins)
    low = high = uint64(0)
    total = distinct = 0
    for window in range(len(starts)):
        start, end = uint64(starts[window]), uint64(max(ends[window] - span, starts[window]))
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
        uncounted = uint64(counts[gap])
        complete = high - low - uncounted
        nats[window] = n_log_n[complete] + n_log_n[uncounted] - total
        held[window] = complete
        seen[window] = distinct - (uncounted > 0)


@kernel
def _slide(codes: Ints, bins: int, width: int, n_log_n: Ints, nats: Floats, held: Ints) -> None:
    """`_sweep` for windows of `width` patterns that move one step at a time, in half the instructions."""
    counts, gap = np.zeros(bins + 1, np.uint32), uint64(bins)
    steps = np.empty(width, np.int64)
    for count in range(width):
        steps[count] = n_log_n[count + 1] - n_log_n[count]
    total = 0
    for code in codes[: width - 1]:
        total += steps[counts[code]]
        counts[code] += 1
    entering = codes[width - 1 :]
    for window in range(len(nats)):
        new, old = entering[window], codes[window]
        new_count = counts[new]
        counts[new] = new_count + 1
        total += steps[new_count]
        uncounted = uint64(counts[gap])
        complete = uint64(width) - uncounted
        nats[window], held[window] = n_log_n[complete] + n_log_n[uncounted] - total, complete
        old_count = np.uint32(counts[old] - 1)
        counts[old] = old_count
        total -= steps[old_count]


@kernel
def _keep_lowest(number: int, scores: Floats, held: Ints, score: Floats, pair: Ints, patterns: Ints) -> None:
    """Take this pair where it beats the best so far. Written without branches, so that it vectorises."""
    for w in range(len(scores)):
        new, old, old_pair, old_patterns = scores[w], score[w], pair[w], patterns[w]
        better = np.int32(new < old - _EQUAL)
        score[w] = new if better else old
        pair[w] = old_pair + better * (number - old_pair)
        patterns[w] = old_patterns + better * (held[w] - old_patterns)


@kernel
def _sweep_weighted(codes: Ints, weights: Floats, bins: int, span: int, starts: Ints, ends: Ints, nats: Floats) -> None:
    """Each window's weighted entropy, with no subtraction: after a large peak that would leave rounding error.

    A pattern's weight is a suffix sum left of `middle` plus a prefix sum right of it. A tree adds up the patterns.
    """
    left, right, left_after = np.zeros(bins + 1), np.zeros(bins + 1), np.empty(len(codes))
    mass, mass_log = np.zeros(2 * bins), np.zeros(2 * bins)
    low = middle = high = 0
    for window in range(len(starts)):
        start, end = starts[window], max(ends[window] - span, starts[window])
        if start < low or end < high or start >= high:
            for i in range(low, high):
                if left[codes[i]] + right[codes[i]] > 0:
                    left[codes[i]] = right[codes[i]] = 0.0
                    _set_mass(mass, mass_log, codes[i], 0.0)
            low = middle = high = start
        while high < end or low < start:
            if high < end:
                code = codes[high]
                right[code] += weights[high]
                high += 1
            else:
                if low == middle:
                    for i in range(high - 1, low - 1, -1):
                        left_after[i] = left[codes[i]]
                        left[codes[i]] += weights[i]
                        right[codes[i]] = 0.0
                    middle = high
                code = codes[low]
                left[code] = left_after[low]
                low += 1
            _set_mass(mass, mass_log, code, left[code] + right[code])
        nats[window] = (mass[1] * log(mass[1]) - mass_log[1]) / mass[1] if mass[1] > 0 else np.nan


@kernel
def _set_mass(mass: Floats, mass_log: Floats, code: int, weight: float) -> None:
    node = uint64(len(mass) // 2 + code)
    if node < len(mass):
        weight_log = weight * log(weight) if weight > 0 else 0.0
        while node > 1:
            mass[node], mass_log[node] = weight, weight_log
            weight += mass[node ^ uint64(1)]
            weight_log += mass_log[node ^ uint64(1)]
            node >>= uint64(1)
        mass[1], mass_log[1] = weight, weight_log


@kernel
def _shuffle(values: Floats, reported: Ints, block_ends: Ints, first_block: int, stream: np.uint64) -> None:
    """Shuffle each block's reported values. A block's draws depend on its number alone."""
    begin = 0
    for block in range(len(block_ends)):
        places = reported[begin : block_ends[block]]
        state = mix(stream + uint64(first_block + block))
        for i in range(1, len(places)):
            state = state * uint64(6364136223846793005) + uint64(1442695040888963407)
            here, there = places[i], places[((state >> uint64(32)) * uint64(i + 1)) >> uint64(32)]
            values[here], values[there] = values[there], values[here]
        begin = block_ends[block]


@kernel
def _mark_constant(values: Floats, starts: Ints, ends: Ints, entropy: Floats, score: Floats, pair: Ints) -> None:
    """Withdraw the estimate of windows whose reported values are all equal."""
    first_change = np.empty(len(values), np.int32)  # the first value unlike the first reported one, from here on
    following, following_at, change = np.nan, len(values), len(values)
    for back in range(len(values)):
        i = uint64(len(values) - 1 - back)
        if not np.isnan(values[i]):
            change = change if values[i] == following else following_at
            following, following_at = values[i], len(values) - 1 - back
        first_change[i] = change
    for window in range(len(starts)):
        if first_change[uint64(starts[window])] >= ends[window] and pair[window] >= 0:
            entropy[window], score[window], pair[window] = np.nan, np.nan, CONSTANT


@kernel
def scan(
    source: Floats,
    keys: Ints,
    dropped: Bools,
    starts: Ints,
    ends: Ints,
    pairs: Ints,
    rules: Rules,
    n_log_n: Ints,
    shuffling: tuple[int, int, int, int],
    predictability: Floats,
) -> tuple[Floats, Floats, Ints, Ints]:
    """Search the pairs in every window of one copy for each row of `predictability`, and fill that row.

    `shuffling` is (stream, first copy, block length, position of `source` after the first block's start).
    Copy 0 is the data. Returns the last copy's entropy, selection score, pair number and pattern count.
    """
    stream, first_copy, block, position = shuffling
    size = len(starts)
    entropy, score, nats = np.empty(size), np.empty(size), np.empty(size)
    pair, patterns = np.empty(size, np.int32), np.empty(size, np.int32)
    held, seen = np.empty(size, np.int32), np.empty(size, np.int32)
    values = np.empty(len(source))
    reported, block_ends = np.empty(len(source), np.uint32), np.zeros(len(source) // block + 2, np.int64)
    found = missing = 0
    for i in range(len(source) if first_copy else 0):
        reported[found] = i
        found += not np.isnan(source[i])
        block_ends[max(position + i, 0) // block - max(position, 0) // block] = found
    for i in range(len(source)):
        missing += np.isnan(source[i])
    gappy = rules.skip_gaps and (missing > 0 or rules.differences)
    sliding, unit = not rules.by_observed, float(n_log_n[-1])
    for w in range(size):
        sliding &= (starts[w] == starts[0] + w) & (ends[w] == ends[0] + w)

    for row in range(len(predictability)):
        for i in range(len(source)):
            values[i] = source[i]
        if first_copy:
            copy_stream = mix(uint64(stream) + uint64(first_copy + row))
            _shuffle(values, reported, block_ends, max(position, 0) // block, copy_stream)
        if rules.differences:
            for i in range(len(values) - 1, 0, -1):
                values[i] -= values[i - 1]
            values[0] = np.nan
        score[:], pair[:], patterns[:] = np.inf, TOO_FEW, 0
        for number in range(len(pairs)):
            d, tau = pairs[number, 0], pairs[number, 1]
            bins, span = _FACTORIAL[d], (d - 1) * tau
            codes = encode(values, keys, d, tau, gappy)
            for i in range(min(len(dropped), len(codes))):
                codes[i] = bins if dropped[i] else codes[i]
            if sliding and ends[0] - starts[0] > span:
                _slide(codes[starts[0] :], bins, ends[0] - starts[0] - span, n_log_n, nats, held)
            else:
                _sweep(codes, bins, span, starts, ends, n_log_n, nats, held, seen)
            for w in range(size):
                nats[w] /= held[w] * unit
            if rules.weighted:
                _sweep_weighted(codes, pattern_weights(values, d, tau), bins, span, starts, ends, nats)
            scale = 1 / log(bins)
            if rules.by_observed:
                for w in range(size):
                    if seen[w] > 1 and nats[w] * _PER_LOG[seen[w]] < score[w] - _EQUAL:
                        score[w], entropy[w] = nats[w] * _PER_LOG[seen[w]], nats[w] * scale
                        pair[w], patterns[w] = number, held[w]
            else:
                for w in range(size):
                    enough = (held[w] > bins) & (2 * held[w] >= ends[w] - starts[w] - span)
                    nats[w] = nats[w] * scale + (0.0 if enough else np.inf)
                _keep_lowest(number, nats, held, score, pair, patterns)
        for w in range(size):
            reported_h, lowest_h = entropy[w], score[w]
            clipped = min(max(reported_h if rules.by_observed else lowest_h, 0.0), 1.0)
            entropy[w] = clipped + (0.0 if pair[w] >= 0 else np.nan)
        # Two successive values that are equal, or not both there, are the least that a constant window needs.
        alike, following = 0, values[1:]
        for i in range(len(following)):
            alike += not abs(following[i] - values[i]) > 0
        if alike:
            _mark_constant(values, starts, ends, entropy, score, pair)
        out = predictability[row]
        for w in range(size):
            out[w] = 1 - entropy[w]
    return entropy, score, pair, patterns
