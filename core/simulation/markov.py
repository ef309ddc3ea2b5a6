"""Markov chains fitted to a series' patterns."""

import numpy as np

from ..arrays import Floats, Ints, kernel


def chain_histograms(codes: Ints, bins: int, chains: int, draws: np.random.Generator) -> Floats:
    """Pattern counts of chains as long as the complete `codes`, with the same chance of each transition."""
    linked = (codes[:-1] < bins) & (codes[1:] < bins)
    sources = codes[:-1][linked]
    targets = codes[1:][linked]
    bounds = np.concatenate([[0], np.bincount(sources, minlength=bins).cumsum()])
    return _walk(codes[codes < bins], targets[np.argsort(sources, kind="stable")], bounds, chains, draws)


@kernel
def _walk(observed: Ints, successors: Ints, bounds: Ints, chains: int, draws: np.random.Generator) -> Floats:
    histograms = np.zeros((chains, len(bounds) - 1))
    for chain in range(chains):
        first = ways = 0
        for _ in range(len(observed)):
            # With no way on, the chain starts again at a random pattern of the series.
            pick = draws.random()
            code = successors[first + int(pick * ways)] if ways else observed[int(pick * len(observed))]
            histograms[chain, code] += 1
            first = bounds[code]
            ways = bounds[code + 1] - bounds[code]
    return histograms
