"""Jensen–Shannon divergence between pattern frequencies, and whether two windows differ."""

from itertools import combinations, pairwise
from math import log2

import numpy as np

from ..arrays import Floats, Ints, kernel
from ..inference.significance import ROUNDING, p_among

_BLOCKS = 4
_GROUPS = np.array(
    [[block in group for block in range(2 * _BLOCKS)] for group in combinations(range(2 * _BLOCKS), _BLOCKS)]
)


@kernel
def divergences(frequencies: Floats, first: Ints, second: Ints) -> Floats:
    """JS divergence in bits between rows first[i] and second[i] of `frequencies`, one for each i.

    `frequencies` has shape (histograms, patterns), and its rows need not sum to one.
    """
    shares = np.zeros(frequencies.shape)
    entropy = np.zeros(len(frequencies))
    for row in range(len(frequencies)):
        total = frequencies[row].sum()
        for code in range(frequencies.shape[1]):
            share = shares[row, code] = frequencies[row, code] / total
            entropy[row] -= 0.0 if share == 0 else share * log2(share)
    result = np.empty(len(first))
    for i in range(len(first)):
        p = shares[first[i]]
        q = shares[second[i]]
        mixed = 0.0
        for code in range(len(p)):
            share = (p[code] + q[code]) / 2
            mixed -= 0.0 if share == 0 else share * log2(share)
        excess = mixed - (entropy[first[i]] + entropy[second[i]]) / 2
        result[i] = 0.0 if excess <= 0 else 1.0 if excess > 1 else excess
    return result


def row_divergences(first: Floats, second: Floats) -> Floats:
    """JS divergence between each row of `first` and the same row of `second`, both of shape (rows, patterns)."""
    rows = np.arange(len(first))
    return divergences(np.vstack([first, second]).astype(np.float64), rows, rows + len(first))


def block_test(codes: list[Ints], weights: list[Floats], bins: int) -> float:
    """p for a difference between two windows, each given as the codes and weights of its complete patterns.

    Consecutive blocks are regrouped, so that their serial order survives. `bins` is the number of possible patterns.
    """
    blocks = np.array(
        [
            np.bincount(window_codes[block], window_weights[block], bins)
            for window_codes, window_weights in zip(codes, weights, strict=True)
            for block in np.array_split(np.arange(len(window_codes)), _BLOCKS)
        ]
    )
    regrouped = row_divergences(_GROUPS @ blocks, ~_GROUPS @ blocks)
    return float(np.mean(~(regrouped < regrouped[0] - ROUNDING)))


def multinomial_test(histograms: Floats, held: Ints, draws: np.random.Generator, rounds: int = 999) -> float:
    """The study's p for the mean divergence between successive windows, all drawn from one fitted multinomial.

    `histograms` has shape (windows, patterns), and `held` is each window's number of patterns.
    """
    pooled = histograms.sum(axis=0)
    drawn = [draws.multinomial(count, pooled[pooled > 0] / pooled.sum(), rounds).astype(float) for count in held]
    simulated = np.mean([row_divergences(*pair) for pair in pairwise(drawn)], axis=0)
    return p_among(simulated >= row_divergences(histograms[:-1], histograms[1:]).mean() - ROUNDING)
