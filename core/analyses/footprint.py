"""Bytes that the engine's steps take at their peak, rounded up from measurements. Analyses add them up."""

from math import ceil

from .. import environment
from ..data.dataset import Dataset

_BATCH = 100_000  # sampled windows that one thread scores at a time


def threads_for(parts: float) -> int:
    """Each thread holds a part of the work."""
    return min(environment.cores(), ceil(parts))


def of_places(dataset: Dataset, places: int) -> float:
    """A panel with its tie-breaks, the passes over it, and a row of results a place."""
    return places * (30 * len(dataset.table) + 3_000)


def of_years(dataset: Dataset, places: int, window: int, shuffles: int) -> float:
    """Separate windows scored in every place."""
    windows = len(dataset.table) / min(window, dataset.period.per_year)
    return of_places(dataset, places) + windows * (100 * places + 10 * shuffles * threads_for(places))


def of_rolling_copies(length: int, window: int, shuffles: int) -> float:
    """The copies of a stretch of rolling windows, and the same again sorted."""
    stretch = min(length, max(1_024, 4 * window))
    return 9 * shuffles * stretch * threads_for(length / stretch)


def of_curve(places: int, starts: int, lengths: int, longest: int, years: float) -> float:
    """Every sampled window's score is kept, and each batch of them has a table of sums by year and length."""
    windows = places * starts * lengths
    batches = ceil(places / max(_BATCH // (starts * lengths), 1))
    in_progress = threads_for(batches) * windows / batches * 70
    sums = (2 * batches + 1) * 16 * (years + 1) * longest
    return 5 * windows + in_progress + sums
