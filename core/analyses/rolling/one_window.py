"""Inside one window: its patterns, its (d, τ) grid, its gaps and ties, and the years before it."""

from dataclasses import replace
from itertools import combinations, permutations
from math import factorial
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats
from ...data.dataset import Dataset
from ...entropy import windows
from ...entropy.divergence import block_test, multinomial_test, row_divergences
from ...entropy.measuring import histograms, measure
from ...entropy.panel import Panel, read_only
from ...entropy.scoring import has_long_gap, score
from ...entropy.windows import Windows
from ...inference.estimates import BORROWED_YEARS, compare_latest, variance_between_years
from ...inference.significance import is_clear
from ..selection import years_of
from ..yearly import LENDERS_COPIES, lenders
from .result import InspectedWindow, Rolling, Window

_MOST_EARLIER_YEARS = 10  # recent years say best how much years differ now
_FEWEST_WITHOUT_LATEST = 3  # earlier years
_VERDICTS: dict[str, Literal["easier", "harder", "unclear"]] = {
    "higher": "easier",
    "lower": "harder",
    "unclear": "unclear",
}


class Inside(NamedTuple):
    inspected: InspectedWindow
    seasons: pd.DataFrame | None = None
    patterns: pd.DataFrame | None = None
    grid: pd.DataFrame | None = None


def look_inside(dataset: Dataset, place: str, row: "pd.Series[Any]", settings: Rolling) -> Inside:
    """`row` is the window's in the table of windows."""
    panel = settings.panel(dataset, [place])
    last = int(np.flatnonzero(dataset.table.index == row.name)[-1])
    seasons = _same_seasons(dataset, last, settings.window)
    window = seasons.take([-1])
    if settings.expanding:
        window = windows.expanding(int(np.argmax(~np.isnan(panel.values[0]))), window.ends)
    values = dataset.values_of(place)[window.starts[0] : window.ends[0]]
    given = {"location": place, "period": row.name, "beats_chance": False} | row.to_dict()
    scored: dict[Any, Any] = {name: given.get(name, np.nan) for name in Window.columns()}
    scored |= {name: None for name in ("d", "tau", "reason") if pd.isna(scored[name])}
    inspected = InspectedWindow(
        first_period=dataset.table.index[min(window.starts[0], last)],
        periods=len(values),
        share_missing=float(np.isnan(values).mean()) if len(values) else 1.0,
        **scored,
    )
    if inspected.d is None or inspected.tau is None:
        return Inside(inspected)

    d = inspected.d
    grid = _every_pair(panel, window, (d, inspected.tau))
    at_pair = panel.at_pair(d, inspected.tau)
    inspected = replace(inspected, share_tied=_share_tied(values, at_pair))
    shapes = ["".join(map(str, ranks)) for ranks in permutations(range(1, d + 1))]
    frequencies = histograms(at_pair, 0, window)[0]
    patterns = pd.DataFrame({"pattern": shapes, "share": frequencies / frequencies.sum()})
    if settings.expanding or len(seasons) < 2:
        return Inside(inspected, None, patterns, grid)

    both = seasons.take([-2, -1])
    if not np.isnan(measure(at_pair, both).entropy).any():
        counts = histograms(at_pair, 0, both)
        patterns["share_before"] = counts[0] / counts[0].sum()
        p_value = _patterns_differ(at_pair, both, counts, settings.test)
        inspected = replace(
            inspected,
            compared_with=dataset.table.index[both.ends[0] - 1],
            js=float(row_divergences(counts[:1], counts[1:])[0]),
            js_p_value=p_value,
            patterns_differ=is_clear(p_value),
        )
    inspected, compared = _against_last_year(inspected, dataset, seasons, settings)
    known = ~np.isnan(compared)
    table = pd.DataFrame({"period": dataset.table.index[seasons.ends[known] - 1], "above_chance": compared[known]})
    return Inside(inspected, None if np.isnan(inspected.previous_year) else table, patterns, grid)


def _every_pair(panel: Panel, window: Windows, chosen: tuple[int, int]) -> pd.DataFrame:
    pairs = panel.method.pairs
    lengths, delays = np.array(pairs).T
    entropy = np.array([measure(panel.at_pair(*pair), window).entropy.item() for pair in pairs])
    return pd.DataFrame({"d": lengths, "tau": delays, "entropy": entropy, "chosen": [pair == chosen for pair in pairs]})


def _same_seasons(dataset: Dataset, last: int, length: int) -> Windows:
    """The window that closes with `last`, after the separate ones at the same time of earlier years."""
    laid_out, groups = windows.yearly(length, years_of(dataset), last)
    closes_its_year = np.diff(groups, append=groups[-1] + 1) > 0
    return laid_out.take(np.flatnonzero(closes_its_year & (groups <= 0))[-_MOST_EARLIER_YEARS - 1 :])


def _against_last_year(
    inspected: InspectedWindow, dataset: Dataset, seasons: Windows, settings: Rolling
) -> tuple[InspectedWindow, Floats]:
    """The verdict, and the scores of the `seasons` that it rests on."""
    panel = settings.panel(dataset, [inspected.location])
    whole = score(panel, seasons, settings.copies)
    drawn = whole.above_chance[0]
    if np.isnan(drawn[-2:]).any():
        return inspected, drawn
    inspected = replace(
        inspected,
        this_year=drawn[-1],
        previous_year=drawn[-2],
        previous_window=drawn[-2],
        previous_partial=bool(whole.partial[0, -2]),
    )
    # A missing off-season raises a score, so every year loses the periods that either of the two lacks.
    lacking = np.isnan(panel.values[0, seasons.positions()[-2:]]).any(axis=0) & whole.partial[0, -2:].any()
    above = _on_shared_periods(panel, seasons, lacking, settings.copies)[0]
    if np.isnan(above[-2:]).any():  # too little is shared, so the whole windows stand with no verdict
        return inspected, drawn
    earlier_years = int(np.isfinite(above[:-1]).sum())
    usual_variance = np.nan
    if earlier_years < BORROWED_YEARS and len(dataset.parts) > 1:
        others = _on_shared_periods(lenders(dataset, settings), seasons, lacking, LENDERS_COPIES)
        # Places move together, so a year or two before the latest would understate how much years differ.
        usual_variance = variance_between_years(others[:, :-1] if earlier_years >= _FEWEST_WITHOUT_LATEST else others)
    comparison = compare_latest(above, usual_variance)
    judged = replace(
        inspected,
        verdict=_VERDICTS[comparison.verdict],
        verdict_p_value=comparison.p_value,
        verdict_margin=comparison.margin,
        this_year=above[-1],
        previous_year=above[-2],
        earlier_years=earlier_years,
        shared_periods=int((~lacking).sum()) if lacking.any() else None,
    )
    return judged, above


def _on_shared_periods(panel: Panel, seasons: Windows, lacking: Bools, copies: int) -> Floats:
    """Each place's scores without the `lacking` periods of every season. NaN where another long gap is left."""
    cut = seasons.positions()[:, lacking]
    values = panel.values.copy()
    values[:, cut] = 0  # for now, so that only other gaps count
    partial = has_long_gap(read_only(values), seasons.starts, seasons.ends)
    values[:, cut] = np.nan
    return np.where(partial, np.nan, score(panel.with_values(values), seasons, copies).above_chance)


def _share_tied(values: Floats, at_pair: Panel) -> float:
    """The share of complete patterns that hold two equal values."""
    d, tau = at_pair.method.pairs[0]
    if at_pair.method.differences:
        values = np.diff(values)
    columns = [values[step * tau : len(values) - (d - 1 - step) * tau] for step in range(d)]
    complete = ~np.isnan(columns).any(axis=0)
    tied = np.any([first == second for first, second in combinations(columns, 2)], axis=0)
    return float(tied[complete].mean()) if complete.any() else 0.0


def _patterns_differ(at_pair: Panel, both: Windows, counts: Floats, test: str) -> float:
    d, tau = at_pair.method.pairs[0]
    codes, weights = at_pair.patterns(0)
    inside = both.positions()[:, : -(d - 1) * tau]
    complete = [positions[codes[positions] < factorial(d)] for positions in inside]
    if test == "multinomial":
        return multinomial_test(counts, np.array(list(map(len, complete))), at_pair.draws(0, "multinomial"))
    return block_test([codes[kept] for kept in complete], [weights[kept] for kept in complete], factorial(d))
