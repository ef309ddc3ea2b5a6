"""p-values from random draws, for one place or many, and the verdicts that they allow."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from .verdicts import Verdict

SIGNIFICANT = 0.05
ROUNDING = 1e-12  # statistics this close count as equal
_NEAR_FLOOR = 3  # a p of at most this many steps is too coarse to be corrected
_GROWTH = 4
_AT_ONCE = 5_000  # draws, which bounds memory


class Tested(NamedTuple):
    """By place, and NaN for a place that was not tested."""

    p_value: Floats
    q_value: Floats  # allowing for the number of places


def is_clear(p_values: Floats | float) -> Any:
    """For one p or many. NaN is not clear."""
    return p_values <= SIGNIFICANT


def verdict(difference: float, p_value: float) -> Verdict:
    """The direction of a difference, if its p is clear."""
    if not is_clear(p_value):
        return "unclear"
    return "higher" if difference > 0 else "lower"


def p_among(at_least_as_extreme: Bools) -> float:
    """The p of data that some of these random draws are at least as extreme as."""
    return float((1 + at_least_as_extreme.sum()) / (1 + len(at_least_as_extreme)))


def adjusted(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's adjusted p-values. NaN stays NaN and is not counted."""
    tested = ~np.isnan(p_values)
    q_values = p_values.copy()
    if tested.sum() > 1:
        from scipy.stats import false_discovery_control  # slow to import

        q_values[tested] = false_discovery_control(p_values[tested])
    return q_values


def by_drawing(count_reaching: Callable[[Ints, range], Ints], testable: Bools, fewest: int) -> Tested:
    """Test each place. `count_reaching(places, numbers)` counts the draws that are as extreme as each one's data.

    A p can be no smaller than 1 / (1 + draws), which may be too coarse to pass the correction. Places near that floor
    then get more draws. The fewer they are the more they need, so no round costs much more than 200 draws a place.
    """
    reached = np.zeros(len(testable))
    p_values = np.full(len(testable), np.nan)
    places = np.flatnonzero(testable)
    numbers = range(fewest)
    while len(places):
        for first in numbers[::_AT_ONCE]:
            reached[places] += count_reaching(places, range(first, min(first + _AT_ONCE, numbers.stop)))
        p_values[places] = (1 + reached[places]) / (1 + numbers.stop)
        found = max(int(is_clear(adjusted(p_values)).sum()), 1)
        enough = round(_NEAR_FLOOR * testable.sum() / (found * SIGNIFICANT))
        if numbers.stop >= enough:
            break
        places = places[reached[places] < _NEAR_FLOOR]
        numbers = range(numbers.stop, min(_GROWTH * numbers.stop, enough))
    return Tested(p_values, adjusted(p_values))
