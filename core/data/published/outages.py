"""Reporting outages that a publisher shows as zeros."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..dataset import Dataset, in_every_version
from ..revisions import known_on

_SHORTEST = 4  # periods


@lru_cache(maxsize=8)
def as_gaps(dataset: Dataset, *witnesses: Dataset) -> Dataset:
    """`dataset` without the runs of periods in which every witness reads 0 for a place."""

    def without_outages(one: Dataset) -> Dataset:
        # An earlier version is judged by what the witnesses showed then.
        is_earlier = one.version != dataset.version
        return _masked(one, [known_on(witness, one.version) if is_earlier else witness for witness in witnesses])

    return in_every_version(dataset, without_outages)


def _masked(dataset: Dataset, witnesses: list[Dataset]) -> Dataset:
    first = witnesses[0].table
    zero = np.all([witness.table.reindex_like(first).to_numpy() == 0 for witness in witnesses], axis=0)
    padded = np.pad(zero, [(_SHORTEST - 1, _SHORTEST - 1), (0, 0)])
    ends_run = sliding_window_view(padded, _SHORTEST, axis=0).all(axis=-1)
    in_run = np.asarray(sliding_window_view(ends_run, _SHORTEST, axis=0).any(axis=-1))
    if not in_run.any():
        return dataset
    return replace(dataset, table=dataset.table.mask(first.where(in_run).reindex_like(dataset.table).notna()))
