"""When did the level of yearly scores change? Arrays have a row a place and a column a year, with NaN for none.

Whether there are eras, and how many, is decided on a place's ranks, against one process that is the same every year and
whose years are alike only as far as their windows overlap. Nothing is fitted, so a large change cannot hide itself.
The dates are the least-squares split of the scores themselves: ranks would pull a step toward the middle of a decline.
"""

from functools import lru_cache
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints, kernel
from ..draws import draws_for
from .estimates import mean_of
from .significance import ROUNDING, by_drawing, is_clear

FEWEST_YEARS = 3  # in an era
MOST_STEPS = 3
SMALLEST_STEP = 0.01  # more gaps alone can move a seasonal series' score by up to this
WINDOWS_A_YEAR = 4
DRAWS = 999
_FINENESS = 8  # windows within this fraction of a year share their draws
_DATE_CRITERION = 7.35  # 95% point of the likelihood ratio for a change's date (Hansen 2000, Econometrica 68:575)


class Eras(NamedTuple):
    """One row a place. Where the eras are not `clear`, the likeliest single step is given all the same."""

    starts: Ints  # MOST_STEPS columns: the year in which each new era begins, rising. Unused ones lie past the end
    steps: Floats  # the change of level there; NaN where unused
    p_value: Floats  # NaN with too few years, and 1 if no step reaches SMALLEST_STEP
    q_value: Floats  # allowing for the number of places
    clear: Bools

    @property
    def largest(self) -> Ints:
        """Which of each place's steps is the largest."""
        return np.asarray(np.nan_to_num(np.abs(self.steps), nan=-1).argmax(axis=1))

    def verdicts(self, chosen: Ints) -> NDArray[np.str_]:
        """The `Verdict` on one chosen step of each place."""
        rising = self.steps[np.arange(len(chosen)), chosen] > 0
        return np.where(self.clear, np.where(rising, "higher", "lower"), "unclear")


def find(yearly: Floats, window_years: float, seed: int, among_many: bool = False) -> Eras:
    """The eras of each place in `yearly`, of shape (places, years).

    A year's score is the mean of WINDOWS_A_YEAR windows, each `window_years` long. With `among_many`, a place's eras
    are clear only if they are so allowing for the number of places.
    """
    places, years = yearly.shape
    window_years = ceil(_FINENESS * window_years) / _FINENESS
    held = (~np.isnan(yearly)).sum(axis=1)
    starts = np.full((places, MOST_STEPS), years)
    likeliest = starts.copy()
    evidence = np.full(places, np.nan)
    for count in np.unique(held[held >= 2 * FEWEST_YEARS]).tolist():
        rows = np.flatnonzero(held == count)
        columns = np.nonzero(~np.isnan(yearly[rows]))[1].reshape(len(rows), count)
        scores = yearly[rows[:, None], columns]
        standardised = _standardised(best_splits(ranks(scores))[0], count, window_years, seed)
        cuts = best_splits(np.ascontiguousarray(scores.T - scores.mean(axis=1)))[1]
        evidence[rows] = standardised.max(axis=0)
        columns = np.pad(columns, ((0, 0), (0, 1)), constant_values=years)
        chosen = cuts[np.arange(len(rows)), standardised.argmax(axis=0)]
        starts[rows] = np.take_along_axis(columns, chosen, axis=1)
        likeliest[rows] = np.take_along_axis(columns, cuts[:, 0], axis=1)
    starts = _without_small_steps(yearly, starts)
    evidence[(starts[:, 0] == years) & ~np.isnan(evidence)] = -np.inf

    def count_reaching(rows: Ints, numbers: range) -> Ints:
        reaching = np.empty(len(rows), int)
        for count in np.unique(held[rows]).tolist():
            alike = held[rows] == count
            drawn = _standardised(_unchanged_gains(count, window_years, seed, numbers), count, window_years, seed)
            below = np.searchsorted(np.sort(drawn.max(axis=0)), evidence[rows[alike]] - ROUNDING)
            reaching[alike] = len(numbers) - below
        return reaching

    tested = by_drawing(count_reaching, ~np.isnan(evidence), DRAWS)
    clear = is_clear(tested.q_value if among_many else tested.p_value)
    starts = np.where(clear[:, None], starts, likeliest)
    return Eras(starts, _steps(yearly, starts), *tested, clear)


def by_era(yearly: Floats, starts: Ints) -> Floats:
    """`yearly` cut at each place's `starts`, with shape (places, MOST_STEPS + 1, years) and NaN outside each era."""
    era_of_year = (np.arange(yearly.shape[1])[:, None] >= starts[:, None, :]).sum(axis=2)
    return np.where(era_of_year[:, None, :] == np.arange(MOST_STEPS + 1)[:, None], yearly[:, None, :], np.nan)


def _steps(yearly: Floats, starts: Ints) -> Floats:
    return np.diff(mean_of(by_era(yearly, starts), axis=2))


def _without_small_steps(yearly: Floats, starts: Ints) -> Ints:
    for _ in range(MOST_STEPS):
        sizes = np.nan_to_num(np.abs(_steps(yearly, starts)), nan=np.inf)
        dropped = (sizes == sizes.min(axis=1, keepdims=True)) & (sizes < SMALLEST_STEP)
        if not dropped.any():
            break
        starts = np.sort(np.where(dropped, yearly.shape[1], starts), axis=1)
    return starts


def explained(scores: Floats) -> Floats:
    """The share of one place's variation that a step at the start of each year would explain, with shape (years,)."""
    known = np.flatnonzero(~np.isnan(scores))
    centred = scores[known] - scores[known].mean()
    before = np.arange(FEWEST_YEARS, len(known) - FEWEST_YEARS + 1)
    shares = np.full(len(scores), np.nan)
    gains = centred.cumsum()[before - 1] ** 2 * len(known) / (before * (len(known) - before))
    shares[known[before]] = gains / max((centred**2).sum(), ROUNDING)
    return shares


def date_range(scores: Floats, starts: Ints, step: int, window_years: float) -> tuple[int, int]:
    """The first and last year in which a step fits nearly as well as at `starts[step]`, given one place's scores."""
    shares = explained(np.fmax(*by_era(scores[None], starts[None])[0, step : step + 2]))
    independent_years = (np.isfinite(shares).sum() + FEWEST_YEARS) / max(window_years, 1)
    top = float(np.nanmax(shares))
    close = np.flatnonzero(independent_years * (top - shares) <= _DATE_CRITERION * max(1 - top, 0))
    return int(min(close[0], starts[step])), int(max(close[-1], starts[step]))


def ranks(scores: Floats) -> Floats:
    """The ranks of `scores` of shape (series, years), centred on zero and with shape (years, series)."""
    ranked = np.empty(scores.shape[::-1])
    np.put_along_axis(ranked.T, scores.argsort(axis=1), np.arange(len(ranked)) - (len(ranked) - 1) / 2, axis=1)
    return ranked


def _standardised(gains: Floats, years: int, window_years: float, seed: int) -> Floats:
    usual = _unchanged_gains(years, window_years, seed, range(DRAWS))
    return np.asarray((gains - usual.mean(axis=1, keepdims=True)) / usual.std(axis=1, keepdims=True))


@lru_cache(maxsize=512)
def _unchanged_gains(years: int, window_years: float, seed: int, numbers: range) -> Floats:
    """`best_splits` of series in which every moment contributes independently to the windows that hold it."""
    lags = np.arange(years)[:, None, None] + np.subtract.outer(*[np.arange(WINDOWS_A_YEAR) / WINDOWS_A_YEAR] * 2)
    overlap = np.clip(window_years - np.abs(lags), 0, None).mean(axis=(1, 2))
    covariance = overlap[np.abs(np.subtract.outer(np.arange(years), np.arange(years)))]
    shocks = draws_for(seed, f"eras {numbers.start}").standard_normal((years, len(numbers)))
    # Not `@`: waking BLAS's threads takes longer than the sums do.
    return best_splits(ranks(np.einsum("ij,jk->ki", np.linalg.cholesky(covariance), shocks)))[0]


def best_splits(centred: Floats) -> tuple[Floats, Ints]:
    """The least-squares splits of each column of `centred`, which has a row a year.

    Returns the variation explained, by number of steps (from 1) and column; and the years in which new eras begin,
    by column, number of steps and step. Unused steps lie at the number of years.
    """
    years, size = centred.shape
    most = min(MOST_STEPS, years // FEWEST_YEARS - 1)
    sums = np.vstack([np.zeros(size), centred.cumsum(axis=0)])
    gains = np.full((most + 1, years + 1, size), -np.inf)
    gains[0, FEWEST_YEARS:] = sums[FEWEST_YEARS:] ** 2 / np.arange(FEWEST_YEARS, years + 1)[:, None]
    last_cut = np.zeros(gains.shape, np.int64)
    _add_steps(sums, gains, last_cut)
    cuts = np.full((size, most, MOST_STEPS), years)
    for steps in range(1, most + 1):
        cut = np.full(size, years)
        for step in range(steps, 0, -1):
            cut = cuts[:, steps - 1, step - 1] = last_cut[step, cut, np.arange(size)]
    return gains[1:, years].copy(), cuts


@kernel
def _add_steps(sums: Floats, gains: Floats, last_cut: Ints) -> None:
    """The most that so many steps explain of the years before each end, from the most that one fewer does."""
    years = len(sums) - 1
    for steps in range(1, len(gains)):
        for end in range(years if steps == len(gains) - 1 else 0, years + 1):
            for cut in range(steps * FEWEST_YEARS, end - FEWEST_YEARS + 1):
                share = 1 / (end - cut)
                for column in range(sums.shape[1]):
                    gain = gains[steps - 1, cut, column] + (sums[end, column] - sums[cut, column]) ** 2 * share
                    if gain > gains[steps, end, column]:
                        gains[steps, end, column] = gain
                        last_cut[steps, end, column] = cut
