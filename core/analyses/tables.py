"""Rows that several analyses' tables share."""

import numpy as np

from ..arrays import Floats
from ..rows import Row, Start


class Scored(Row):
    predictability: float
    chance: float
    above_chance: float


class PlaceScore(Scored):
    """A place's mean over years, as `yearly.place_columns` gives it."""

    location: str
    low: float
    high: float
    chance_band: float  # in place of an interval, for a lone window
    p_value: float
    q_value: float  # allowing for the number of places
    beats_chance: bool
    years: int
    partial: bool


class Circumstances(Row):
    """What else differs on the two sides of a change."""

    value_ratio: float  # the mean value after, over that before
    missing_before: float
    missing_after: float


class Value(Row):
    location: str
    period: Start
    value: float


class CurvePoint(Scored):
    """The windows of one length."""

    length: int
    q25: float
    median: float
    q75: float
    windows: int
    low: float  # the interval of `above_chance`
    high: float


class Box(Row):
    low: float
    q25: float
    median: float
    q75: float
    high: float
    chance: float


class BoxWithMean(Box):
    above_chance: float
    above_chance_low: float
    above_chance_high: float


def five_numbers(values: Floats) -> dict[str, float]:
    """The parts of a `Box`."""
    quantiles = np.quantile(np.sort(values), [0, 0.25, 0.5, 0.75, 1]).tolist()
    return dict(zip(Box.columns(), quantiles, strict=False))
