"""Whole analyses, in passes: one pass is one batched antropy call over the same windows, in the same run.

Chance may be remembered from the call before. Results never are.
"""

import itertools
from functools import partial

import antropy
import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from timing import medians

import epihorizon as eh

COUNTIES = 3_200
WEEKS = 520
draws = np.random.default_rng(2027)


def counties():
    season = 1.2 + np.sin(2 * np.pi * np.arange(WEEKS) / 52.18)[:, None]
    counts = draws.poisson(draws.lognormal(2, 1, COUNTIES) * season).astype(float)
    return pd.DataFrame(counts, pd.date_range("2017-01-01", periods=WEEKS, freq="7D")).add_prefix("County ")


def show(work, target, ours, windows):
    mine, peer = medians(ours, partial(antropy.perm_entropy, windows, 3, 1, True), seconds=4)
    print(f"| {work} | {mine * 1e3:,.1f} | {mine / peer:.1f} | {target} |", flush=True)


print("| Work | ms | Passes | Target |\n|---|--:|--:|--:|")
frame = counties()
yearly = np.ascontiguousarray(frame.to_numpy().T).reshape(-1, 52)
show("3,200 counties × 520 weeks: compare", 25, partial(eh.compare, frame), yearly)
show("The same: before and after", 50, partial(eh.vaccine_shift, frame, 2022), yearly)
show("The same: by length", 20, partial(eh.by_length, frame), yearly)

texas = eh.load("measles")["Texas"]
complete = pd.Series(draws.poisson(20, len(texas)).astype(float), texas.index)
for work, target, series in [("Texas measles: rolling", 8, texas), ("A complete series as long", 8, complete)]:
    # antropy gives no value for a window with a gap.
    show(work, target, partial(eh.rolling, series), sliding_window_view(series.fillna(0).to_numpy(), 52))

# Ties ranked by position make the plain analysis shuffle the series' own values too.
seeds = itertools.count()  # so that neither is remembered
weighted, plain = medians(
    lambda: eh.rolling(texas, weighted=True, seed=next(seeds)),
    lambda: eh.rolling(texas, ties="order", seed=next(seeds)),
)
print(f"\nWeighted against plain rolling, each with its own shuffles: {weighted / plain:.1f}× (target: 3× at most)")
