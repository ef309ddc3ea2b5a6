"""Reporting outages that a publisher shows as zeros."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..dataset import Dataset

_SHORTEST = 4  # periods


@lru_cache(maxsize=8)
def as_gaps(dataset: Dataset, *witnesses: Dataset) -> Dataset:
    """`dataset` without the runs of periods in which every witness reads 0 for a place."""
    first = witnesses[0].table
    zero = np.all([witness.table.reindex_like(first).to_numpy() == 0 for witness in witnesses], axis=0)
    padded = np.pad(zero, [(_SHORTEST - 1, _SHORTEST - 1), (0, 0)])
    ends_run = sliding_window_view(padded, _SHORTEST, axis=0).all(axis=-1)
    in_run = np.asarray(sliding_window_view(ends_run, _SHORTEST, axis=0).any(axis=-1))
    return replace(dataset, table=dataset.table.mask(first.where(in_run).reindex_like(dataset.table).notna()))
