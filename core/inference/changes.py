"""Did the level of yearly scores change, and when? Arrays have a row a place and a column a year, with NaN for none.

Yearly scores follow on from each other, so permuting them would be too generous. Instead an AR(2) model is fitted to a
place's scores as if nothing had changed, and series are drawn from it.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, kernel
from ..draws import draws_for
from ..pool import in_parallel, in_parts
from . import significance
from .estimates import Estimate, mean_of, ratio, summarise, t_test
from .significance import SIGNIFICANT, by_drawing
from .verdicts import Verdict

FEWEST_YEARS = 3  # on each side
FEWEST_PLACES = 5  # to tell how much their changes differ
FEWEST_DRAWS = 999
SMALLEST_CHANGE = 0.01  # more gaps alone can move a seasonal series' score by up to this
_DATE_CRITERION = 7.35  # 95% point of the likelihood ratio for a change's date (Hansen 2000, Econometrica 68:575)
_AT_ONCE = 2_000_000  # drawn scores


class Dates(NamedTuple):
    """The column in which each place's new level begins, and the 95% range for it. −1 with too few years."""

    best: Ints
    earliest: Ints
    latest: Ints


class Changes(NamedTuple):
    """By place. The interval and the p-values are NaN with too few years on a side."""

    before: Estimate
    after: Estimate
    change: Floats
    low: Floats
    high: Floats
    p_value: Floats
    q_value: Floats


def verdict(change: float, p_value: float) -> Verdict:
    return significance.verdict(change, p_value) if abs(change) >= SMALLEST_CHANGE else "unclear"


def explained(yearly: Floats) -> Floats:
    """The share of a place's variation that a change at the start of each year would explain."""
    known = ~np.isnan(yearly)
    centred = np.nan_to_num(yearly - mean_of(yearly, axis=1)[:, None])
    before = known.cumsum(axis=1) - known
    after = known.sum(axis=1, keepdims=True) - before
    between = ratio((centred.cumsum(axis=1) - centred) ** 2 * (before + after), before * after)
    shares = np.nan_to_num(ratio(between, (centred**2).sum(axis=1, keepdims=True)))
    return np.where(known & (np.minimum(before, after) >= FEWEST_YEARS), shares, np.nan)


def dates(yearly: Floats) -> Dates:
    """The best split, and those that fit nearly as well."""
    shares = explained(yearly)
    best = np.nan_to_num(shares, nan=-1).argmax(axis=1)
    found = np.full((3, len(yearly)), -1)
    for place in np.flatnonzero(~np.isnan(shares).all(axis=1)):
        years = np.flatnonzero(~np.isnan(yearly[place]))
        eras = np.split(yearly[place, years], [np.searchsorted(years, best[place])])
        persistence = max(_autocorrelation(np.concatenate([era - era.mean() for era in eras]), 1), 0)
        # Years that follow on from each other count as fewer.
        independent_years = (len(years) - 2) * (1 - persistence) / (1 + persistence)
        top = shares[place, best[place]]
        close = np.flatnonzero(independent_years * (top - shares[place]) <= _DATE_CRITERION * max(1 - top, 0))
        found[:, place] = best[place], close[0], close[-1]
    return Dates(*found)


def between(before: Floats, after: Floats, searched: bool, seed: int, fewest: int = 0) -> Changes:
    """Test each place's change from its scores `before` to its scores `after`.

    If the split was `searched` for, so is each draw's. The interval holds 0 just when the test finds nothing.
    """
    yearly = np.hstack([before, after])
    earlier = summarise(before)
    later = summarise(after)
    testable = np.minimum(earlier.years, later.years) >= FEWEST_YEARS
    longest = (earlier.years + later.years).max()
    critical = np.full(len(yearly), np.nan)

    def count_reaching(places: Ints, numbers: range) -> Ints:
        shocks = draws_for(seed, f"changes {numbers.start}").standard_normal((longest, len(numbers)))

        def count(part: Ints) -> Ints:
            counts, points = _against_draws(yearly[part], earlier.years[part], searched, shocks)
            if numbers.start == 0:
                critical[part] = points
            return counts

        return np.concatenate(in_parallel(count, in_parts(places, _AT_ONCE // shocks.size)))

    tested = by_drawing(count_reaching, testable, max(fewest, FEWEST_DRAWS))
    left_over = np.nansum((before - earlier.mean[:, None]) ** 2, axis=1)
    left_over += np.nansum((after - later.mean[:, None]) ** 2, axis=1)
    # The change that would just explain the critical share of the variation.
    margin = np.sqrt(
        ratio(critical, 1 - critical) * left_over * ratio(earlier.years + later.years, earlier.years * later.years)
    )
    change = later.mean - earlier.mean
    return Changes(earlier, later, change, np.maximum(change - margin, -1), np.minimum(change + margin, 1), *tested)


def shared_by(pooled: Changes, by_place: Floats) -> Changes:
    """A pooled change must also stand out among the places' own: a few that drift for decades can move their mean."""
    if len(by_place) < FEWEST_PLACES:
        return pooled
    across = summarise(by_place)
    margin = across.high - across.mean
    return pooled._replace(
        low=np.minimum(pooled.low, pooled.change - margin),
        high=np.maximum(pooled.high, pooled.change + margin),
        p_value=np.maximum(pooled.p_value, t_test(pooled.change, across.error, len(by_place) - 1)),
    )


def searching(yearly: Floats, seed: int) -> tuple[Dates, Changes]:
    """Each place's likeliest date for a change, and the test of it that allows for the search."""
    found = dates(yearly)
    is_before = np.arange(yearly.shape[1]) < found.best[:, None]
    return found, between(np.where(is_before, yearly, np.nan), np.where(is_before, np.nan, yearly), True, seed)


@kernel
def _autocorrelation(centred: Floats, lag: int) -> float:
    squares = (centred * centred).sum()
    return float((centred[lag:] * centred[:-lag]).sum() / squares) if squares > 0 else 0.0


@kernel
def _draw_series(centred: Floats, shocks: Floats) -> Floats:
    """One column a draw, from the stationary AR(2) model with the same first two autocorrelations."""
    lag1 = _autocorrelation(centred, 1)
    lag2 = _autocorrelation(centred, 2)
    second = (lag2 - lag1**2) / (1 - lag1**2)
    first = lag1 * (1 - second)
    noise = np.sqrt(1 - first * lag1 - second * lag2)
    drawn = np.empty((len(centred), shocks.shape[1]))
    drawn[0] = shocks[0]
    drawn[1] = lag1 * shocks[0] + np.sqrt(1 - lag1**2) * shocks[1]
    for year in range(2, len(drawn)):
        for draw in range(shocks.shape[1]):
            drawn[year, draw] = (
                first * drawn[year - 1, draw] + second * drawn[year - 2, draw] + noise * shocks[year, draw]
            )
    return drawn


@kernel
def _most_explained(series: Floats, fewest_before: int, most_before: int) -> Floats:
    """Each column's largest share of variation explained, over splits with so many years before them."""
    years, draws = series.shape
    means = np.zeros(draws)
    for year in range(years):
        for draw in range(draws):
            means[draw] += series[year, draw] * (1 / years)
    squares = np.zeros(draws)
    running = np.zeros(draws)
    most = np.zeros(draws)
    for year in range(years):
        weight = years / (year * (years - year)) if fewest_before <= year <= most_before else 0.0
        for draw in range(draws):
            most[draw] = max(most[draw], weight * running[draw] ** 2)
            centred = series[year, draw] - means[draw]
            running[draw] += centred
            squares[draw] += centred**2
    return most / squares


@kernel
def _against_draws(yearly: Floats, before: Ints, searched: bool, shocks: Floats) -> tuple[Ints, Floats]:
    """How many draws explain as much as each place's split does, and the share that one draw in twenty explains."""
    counts = np.empty(len(yearly), np.int64)
    critical = np.empty(len(yearly))
    for place in range(len(yearly)):
        scores = yearly[place][~np.isnan(yearly[place])]
        observed = _most_explained(scores.reshape(-1, 1), before[place], before[place])[0]
        fewest = FEWEST_YEARS if searched else before[place]
        most = len(scores) - FEWEST_YEARS if searched else before[place]
        drawn = _most_explained(_draw_series(scores - scores.mean(), shocks), fewest, most)
        # Scores that never vary explain nothing: NaN, which every draw reaches.
        counts[place] = (~(drawn < observed)).sum()
        critical[place] = _upper_point(drawn)
    return counts, critical


@kernel
def _upper_point(shares: Floats) -> float:
    """The point that a share must pass to be significant among these. Bisection is faster than sorting them."""
    allowed = int(SIGNIFICANT * (len(shares) + 1)) - 1
    low = 0.0
    high = 1.0
    for _ in range(16):
        middle = (low + high) / 2
        reaching = 0
        for i in range(len(shares)):
            reaching += shares[i] >= middle
        if reaching > allowed:
            low = middle
        else:
            high = middle
    return high
