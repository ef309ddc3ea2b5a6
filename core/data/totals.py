"""Finding the series that are sums of others, by name and by arithmetic."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import Bools, Floats, Ints
from .states import is_country, state_named

_TOTAL = re.compile(
    r"\b(sub-?)?totale?s?\b|(^|, )(sum|overall|(ins)?gesamt|national|(state|nation|country|county|city)-?wide"
    r"|all( (age|age group|region|state|area|district|place|location|sex|countie|countrie)s| sexes)?|both sexes)($|, )",
    re.I,
)
_NATION = ("united states", "us", "usa")
_TOLERANCE = 0.01
_FEWEST_PERIODS = 6  # with several parts above zero; fewer could match by accident
_PERIODS_COMPARED = 400
_MOST_SEARCHED = 200  # series among which any subset may be the parts


def is_named_total(name: str) -> bool:
    return bool(_TOTAL.search(name.replace("_", " ")))


def totals_among(values: Floats, names: Sequence[str]) -> set[str]:
    """`values` has one row for each name."""
    named = {name for name in names if is_named_total(name)}
    nation = {name for name in names if name.casefold() in _NATION}
    if nation and not _are_countries([name for name in names if name not in nation]):
        named |= nation
    return named | sums_among(values, names).keys()


def _are_countries(names: Sequence[str]) -> bool:
    return 2 * sum(is_country(name) and not state_named(name) for name in names) > len(names)


def sums_among(values: Floats, names: Sequence[str]) -> dict[str, list[str]]:
    """Each series that stays within 1% of the sum of others, with those parts. No part is itself a sum."""
    if len(names) < 3 or values.shape[1] < _FEWEST_PERIODS:
        return {}
    values = _sample(values)
    filled = np.nan_to_num(values)
    sizes = filled.sum(axis=1)
    within = _named_within(names)
    # From the smallest up, so that subtotals are set aside before the total above them is tried.
    order = np.argsort(sizes, kind="stable")
    products = _products(values) if len(names) <= _MOST_SEARCHED else None
    is_worth_trying = np.array([name in within for name in names])
    is_worth_trying[order[-3:]] = True
    if products is not None:
        is_worth_trying |= _fits_the_smaller_ones(products, order)
    is_part = np.array([not is_named_total(name) for name in names]) & filled.any(axis=1)
    sums = {}
    for rank in np.flatnonzero(is_worth_trying[order]):
        candidate = order[rank]
        smaller = order[:rank][is_part[order[:rank]]]
        named_parts = smaller[np.isin(smaller, within.get(names[candidate], []))]
        alongside = np.einsum("ij,j->i", filled, ~np.isnan(values[candidate]))  # sizes where the candidate is reported
        for parts in _possible_parts(candidate, smaller, named_parts, values, products):
            sizes_match = len(parts) > 1 and 0.5 * sizes[candidate] < alongside[parts].sum() < 2 * sizes[candidate]
            if sizes_match and _adds_up(values[candidate], values[parts]):
                sums[names[candidate]] = [names[part] for part in parts]
                is_part[candidate] = False
                break
    return sums


def _products(values: Floats) -> Floats:
    """Of each series with each other, for least squares. A blank counts as zero if too few periods have none."""
    blank = np.isnan(values)
    complete = ~blank[~blank.all(axis=1)].any(axis=0)
    compared = np.nan_to_num(values[:, complete] if complete.sum() > 2 * len(values) else values)
    compared /= abs(compared).max() or 1  # so that squares cannot overflow
    # On a busy server, waking the threads behind `@` takes longer than the sums do.
    products = np.einsum("ik,jk->ij", compared, compared)
    ridge = np.diag(1e-9 * np.diag(products) + 1e-30)  # keeps the equations solvable, though sums are among them
    return np.asarray(products + ridge)


def _fits_the_smaller_ones(products: Floats, order: Ints) -> Bools:
    """Which series some mix of smaller ones comes close to. One factoring answers for all, and spares most a search."""
    misfits = np.empty(len(order))
    misfits[order] = np.diag(np.linalg.cholesky(products[np.ix_(order, order)]))
    return np.asarray(misfits <= 3 * _TOLERANCE * np.sqrt(np.diag(products)))


def _sample(values: Floats) -> Floats:
    if values.shape[1] <= _PERIODS_COMPARED:
        return values
    # A few series are enough to show which periods have anything to compare.
    busy = np.flatnonzero((values[:: max(len(values) // 50, 1)] > 0).any(axis=0))
    periods = busy if len(busy) >= _PERIODS_COMPARED else np.arange(values.shape[1])
    return values[:, periods[:: max(len(periods) // _PERIODS_COMPARED, 1)]]


def _named_within(names: Sequence[str]) -> dict[str, list[int]]:
    """For "Ohio", the series with names such as "Lake, Ohio"."""
    within = defaultdict(list)
    for number, name in enumerate(names):
        if ", " in name:
            for piece in name.split(", "):
                within[piece].append(number)
    return dict(within)


def _possible_parts(
    candidate: int, smaller: Ints, named_parts: Ints, values: Floats, products: Floats | None
) -> Iterator[Ints]:
    yield named_parts
    if len(smaller) < 2:
        return
    # No part exceeds its total, but for a slip now and then.
    exceeding = (values[smaller] > values[candidate] * (1 + _TOLERANCE)).mean(axis=1)
    fitting = smaller[exceeding <= 0.05]
    yield fitting
    if products is not None and 2 < len(fitting) < values.shape[1]:
        # In the least-squares fit of a sum, its parts weigh 1 and all else 0.
        weights = np.linalg.solve(products[np.ix_(fitting, fitting)], products[fitting, candidate])
        yield fitting[weights > 0.5]


def _adds_up(total: Floats, parts: Floats) -> bool:
    summed = np.nansum(parts, axis=0)
    agrees = abs(total - summed) <= _TOLERANCE * abs(total)
    if np.count_nonzero(agrees) < _FEWEST_PERIODS:
        return False
    telling = agrees & ((parts > 0).sum(axis=0) > 1)
    if telling.sum() < _FEWEST_PERIODS or len(np.unique(total[telling])) < 3:
        return False
    largest = parts[np.nansum(parts, axis=1).argmax()]
    is_copy = (total == largest)[telling].mean() > 0.5
    # A blank part may be a zero, or a suppressed count that the total includes.
    compared = ~np.isnan(total) & ((total != 0) | (summed != 0)) & ~np.isnan(parts).all(axis=0)
    complete = compared & ~np.isnan(parts).any(axis=0)
    agrees_when_complete = (telling & complete).sum() >= _FEWEST_PERIODS and agrees[complete].mean() >= 0.9
    return not is_copy and bool(agrees_when_complete or agrees[compared].mean() >= 0.9)
