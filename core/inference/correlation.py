"""Spearman's correlation between cases that share places and seasons, with a rival explanation allowed for."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, kernel
from ..draws import draws_for

RESAMPLES = 999
FEWEST_PLACES = 5
FEWEST_SEASONS = 3


class Correlation(NamedTuple):
    """Each with its 95% interval, which is NaN if places and seasons are both too few to resample."""

    correlation: float
    low: float
    high: float
    adjusted: float  # the partial correlation, given the rival
    adjusted_low: float
    adjusted_high: float


def rank_correlation(
    measure: "pd.Series[float]",
    outcome: "pd.Series[float]",
    rival: "pd.Series[float]",
    places: "pd.Series[Any]",
    seasons: "pd.Series[Any]",
    seed: int,
) -> Correlation:
    """Spearman's correlation of `measure` with `outcome`, plain and allowing for `rival`. Each has a value a case.

    The intervals resample whole `places` and whole `seasons`, which label the cases, and keep the ranks.
    """
    ranks = np.column_stack([column.rank(pct=True) - 0.5 for column in (measure, outcome, rival)])
    place, place_weights = _times_drawn(places, FEWEST_PLACES, seed)
    season, season_weights = _times_drawn(seasons, FEWEST_SEASONS, seed)
    plain, adjusted = _correlations(_moments(ranks, place, place_weights, season, season_weights))
    resampled = places.nunique() >= FEWEST_PLACES or seasons.nunique() >= 3 * FEWEST_SEASONS
    return Correlation(*_with_interval(plain, resampled), *_with_interval(adjusted, resampled))


def _times_drawn(labels: "pd.Series[Any]", fewest: int, seed: int) -> tuple[Ints, Floats]:
    """Each case's group, and how often each group (rows) is in the data (column 0) and in each resample."""
    groups, names = pd.factorize(labels)
    weights = np.ones((len(names), 1 + RESAMPLES))
    if len(names) >= fewest:
        shares = np.full(len(names), 1 / len(names))
        weights[:, 1:] = draws_for(seed, str(labels.name)).multinomial(len(names), shares, RESAMPLES).T
    return groups, weights


@kernel
def _moments(ranks: Floats, place: Ints, place_weights: Floats, season: Ints, season_weights: Floats) -> Floats:
    """Weighted sums of the products of (1, measure, outcome, rival), by resample. Only the upper triangle is filled."""
    sums = np.zeros((4, 4, place_weights.shape[1]))
    for case in range(len(ranks)):
        weights = place_weights[place[case]] * season_weights[season[case]]
        terms = (1.0, ranks[case, 0], ranks[case, 1], ranks[case, 2])
        for first in range(4):
            for second in range(first, 4):
                product = terms[first] * terms[second]
                total = sums[first, second]
                for resample in range(len(weights)):
                    total[resample] += product * weights[resample]
    return sums


def _correlations(sums: Floats) -> tuple[Floats, Floats]:
    def covariance(first: int, second: int) -> Floats:
        return np.asarray(sums[first, second] - sums[0, first] * sums[0, second] / sums[0, 0])

    def pearson(first: int, second: int) -> Floats:
        variances = np.array([covariance(first, first), covariance(second, second)])
        varying = (variances > 1e-12 * sums[0, 0]).all(axis=0)  # a constant's variance is rounding, and not quite 0
        return np.where(varying, covariance(first, second) / np.sqrt(variances.prod(axis=0)), np.nan)

    with np.errstate(divide="ignore", invalid="ignore"):
        plain = pearson(1, 2)
        measure_rival, outcome_rival = np.nan_to_num([pearson(1, 3), pearson(2, 3)]).clip(-1, 1)
        unexplained = (1 - measure_rival**2) * (1 - outcome_rival**2)
        adjusted = (plain - measure_rival * outcome_rival) / np.sqrt(np.where(unexplained > 1e-9, unexplained, np.nan))
    return plain, adjusted


def _with_interval(values: Floats, resampled: bool) -> tuple[float, float, float]:
    drawn = values[1:][np.isfinite(values[1:])]
    low, high = np.quantile(drawn, [0.025, 0.975]) if resampled and len(drawn) else (np.nan, np.nan)
    return float(values[0]), float(low), float(high)
