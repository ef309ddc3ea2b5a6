"""The public API against antropy's fastest route to the same numbers, and how the cost grows."""

import tracemalloc
from functools import partial

import antropy
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from timing import medians

import epihorizon as eh

draws = np.random.default_rng(2027)


def rolling(values, window, d):
    return eh.rolling(values, window, d=d, tau=1, ties="order", shuffles=0)["entropy"]


def antropy_rolling(values, window, d):
    windows = sliding_window_view(values, window)
    return (
        antropy.perm_entropy(windows, d, 1, True)
        if d <= 4
        else [antropy.perm_entropy(one, d, 1, True) for one in windows]
    )


def compare(work, target, ours, theirs):
    np.testing.assert_allclose(ours(), theirs(), atol=1e-9)
    mine, peer = medians(ours, theirs)
    print(f"| {work} | {mine * 1e3:.3g} | {peer * 1e3:,.4g} | {peer / mine:,.1f}× | {target}× |", flush=True)


def peak_megabytes(function):
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


print("| Work | EpiHorizon, ms | antropy, ms | Ratio | Target |\n|---|--:|--:|--:|--:|")
for window, d, target in [(52, 3, 30), (52, 4, 30), (260, 5, 500)]:
    arguments = draws.normal(size=100_000), window, d
    compare(
        f"Rolling, 100,000 points, window {window}, d = {d}",
        target,
        partial(rolling, *arguments),
        partial(antropy_rolling, *arguments),
    )
for size, d, target in [*((1_000_000, d, 8) for d in range(3, 8)), (1_000, 3, 2)]:
    values = draws.normal(size=size)
    ours = partial(eh.permutation_entropy, values, d, ties="order")
    compare(f"One series, {size:,} points, d = {d}", target, ours, partial(antropy.perm_entropy, values, d, 1, True))

print("\n| Default rolling analysis | ms | Peak MB |\n|---|--:|--:|")
for size, options in [
    *((10_000 * 10**power, {}) for power in range(3)),
    *((100_000, options) for options in ({"window": 520}, {"window": 5_200}, {"expanding": True}, {"weighted": True})),
]:
    work = partial(eh.rolling, draws.poisson(20, size).astype(float), **options)
    described = ", ".join([f"{size:,} points", *(f"{name}={value}" for name, value in options.items())])
    print(f"| {described} | {medians(work, seconds=0)[0] * 1e3:,.0f} | {peak_megabytes(work):,.0f} |", flush=True)
