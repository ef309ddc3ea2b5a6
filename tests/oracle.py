"""The method, written the slow and obvious way."""

import math
from collections import Counter
from itertools import groupby
from statistics import pvariance

import numpy as np


def histogram(values, d, tau, keys=None, gaps="skip", weighted=False):
    """Weights by pattern, and how many patterns were counted."""
    keys = range(len(values)) if keys is None or not len(keys) else keys
    weights = Counter()
    count = 0
    for start in range(len(values) - (d - 1) * tau):
        points = [(values[i], keys[i]) for i in range(start, start + d * tau, tau)]
        missing = any(math.isnan(value) for value, _ in points)
        if missing and gaps != "compare":
            continue
        pattern = tuple(
            sum(a > b or (a == b and key > other) for b, other in points[i + 1 :]) for i, (a, key) in enumerate(points)
        )
        weights[pattern] += (0 if missing else pvariance([value for value, _ in points])) if weighted else 1
        count += 1
    return weights, count


def shannon(weights):
    total = sum(weights)
    return -sum(weight / total * math.log(weight / total) for weight in weights if weight) if total else math.nan


def search(values, keys, pairs, gaps="skip", select="entropy", weighted=False):
    """One window's entropy and chosen pair."""
    best = math.inf, math.nan, None
    if len({value for value in values if not math.isnan(value)}) < 2:
        return best[1:]
    for d, tau in sorted(pairs, key=lambda pair: pair[::-1]):
        weights, count = histogram(values, d, tau, keys, gaps, weighted)
        entropy = shannon(weights.values()) / math.log(math.factorial(d))
        if select == "observed":
            score = shannon(weights.values()) / math.log(len(weights)) if len(weights) > 1 else math.inf
        else:
            score = entropy if count > math.factorial(d) and 2 * count >= len(values) - (d - 1) * tau else math.inf
        if score < best[0] - 1e-12:
            best = score, entropy, (d, tau)
    return best[1:]


def js(p, q):
    shares = list(zip(np.divide(p, sum(p)), np.divide(q, sum(q)), strict=True))
    return sum(share * math.log2(2 * share / sum(pair)) / 2 for pair in shares for share in pair if share)


def longest_gap(values):
    return max((len(list(run)) for missing, run in groupby(values, math.isnan) if missing), default=0)


def explained(scores, split):
    """The share of the variation that two means, before and from `split`, explain."""
    left_over = sum(len(era) * np.var(era) for era in (scores[:split], scores[split:]))
    return 1 - left_over / (len(scores) * np.var(scores))
