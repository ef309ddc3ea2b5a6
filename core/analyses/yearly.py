"""A place's score over a span of years. Every page takes it from here, so that they agree."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np

from ..data.dataset import Dataset
from ..entropy import windows
from ..entropy.panel import Panel
from ..entropy.scoring import score
from ..entropy.yearly import Yearly
from ..inference.estimates import BORROWED_YEARS, mean_of, moderated, variance_between_years
from ..inference.significance import is_clear
from .selection import Selection, years_of

LENDERS_COPIES = 32
_MOST_LENDERS = 30
_MOST_QUOTED = 5  # years
_MANY_YEARS = 8


def score_years(
    dataset: Dataset,
    panel: Panel,
    settings: Selection,
    shuffles: int,
    *,
    by_calendar: bool = False,
    shared: bool = True,
) -> Yearly | None:
    """Separate windows that end within the date range, or None if none does.

    They are counted back from the range's last period, so that the latest season counts, or end with calendar years.
    """
    inside = settings.in_range(dataset)
    if not inside.any():
        return None
    years = years_of(dataset)
    last = int(np.flatnonzero(inside)[-1])
    if by_calendar:
        last = int(years.starts[-1]) + years.per_year - 1
    laid_out, groups = windows.yearly(settings.window, years, last)
    kept = inside[laid_out.ends - 1]
    if not kept.any():
        return None
    # The same for any long range, so that a place's years score alike on every page. A few may be quoted singly.
    panel = panel if len(set(groups[kept].tolist())) <= _MOST_QUOTED else panel.for_mean_of(_MANY_YEARS)
    observed = Yearly(score(panel, laid_out.take(kept), 0), groups[kept], settings.keep_partial)
    return observed.with_chance(shuffles, shared)


def lenders(dataset: Dataset, settings: Selection) -> Panel:
    """The places whose spread between years stands in where a place has too few years to know its own."""
    places = dataset.parts[:: ceil(len(dataset.parts) / _MOST_LENDERS)]
    return settings.panel(dataset, places).for_mean_of(min(len(places), _MANY_YEARS))


def _usual_variance(dataset: Dataset, settings: Selection) -> float:
    yearly = score_years(dataset, lenders(dataset, settings), settings, LENDERS_COPIES)
    return np.nan if yearly is None else variance_between_years(yearly.above_chance)


def place_columns(dataset: Dataset, settings: Selection, yearly: Yearly, places: Sequence[str]) -> dict[str, Any]:
    """The columns of `PlaceScore`. With no shuffles, `low` and `high` are those of the predictability."""
    scores = yearly.scores
    by_year = yearly.by_year(scores.predictability)
    has_few_years = np.isin((~np.isnan(by_year)).sum(axis=1), range(2, BORROWED_YEARS))
    usual_variance = _usual_variance(dataset, settings) if has_few_years.any() else np.nan
    predictability = moderated(by_year, usual_variance)
    above = moderated(yearly.above_chance, usual_variance)
    quoted = above if scores.shuffles else predictability
    tested = yearly.against_chance()
    return {
        "location": places,
        "above_chance": above.mean,
        "low": quoted.low,
        "high": quoted.high,
        "chance_band": _single_window_band(yearly),
        "predictability": predictability.mean,
        "chance": mean_of(yearly.by_year(scores.chance), axis=1),
        "p_value": tested.p_value,
        "q_value": tested.q_value,
        "beats_chance": is_clear(tested.q_value),
        "years": quoted.years,
        "partial": yearly.only_partial,
    }


def _single_window_band(yearly: Yearly) -> np.ndarray:
    """A lone window has no interval. It has instead the score above chance that noise stays under, 19 times in 20."""
    band = np.full(len(yearly.counted), np.nan)
    lone = yearly.counted.sum(axis=1) == 1
    if lone.any():
        scores = yearly.scores
        again = score(scores.panel.take(lone), scores.windows, scores.shuffles, tested=True)
        band[lone] = again.band_above_chance[1][yearly.counted[lone]]
    return band
