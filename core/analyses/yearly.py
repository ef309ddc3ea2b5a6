"""A place's score over a span of years. Every page takes it from here, so that they agree."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..data.dataset import Dataset
from ..entropy import windows
from ..entropy.panel import Panel
from ..entropy.scoring import score
from ..entropy.yearly import Yearly
from ..inference.estimates import mean_of, summarise
from ..inference.significance import is_clear
from .selection import Selection, years_of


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
    year_ends = years.starts + years.per_year - 1
    year_end = int(year_ends[max(int(np.searchsorted(year_ends, last, side="right")) - 1, 0)])
    # A range that ends with a year may take in a week that counts as the next year's first.
    ends_with_year = str(settings.end).endswith("-12-31") and 0 <= last - year_end <= 1 and inside[year_end]
    if by_calendar or ends_with_year:
        last = year_end
    laid_out, groups = windows.yearly(settings.window, years, last)
    kept = inside[laid_out.ends - 1]
    if not kept.any():
        return None
    observed = Yearly(score(panel, laid_out.take(kept), 0), groups[kept], settings.keep_partial)
    return observed.with_chance(shuffles, shared)


def place_columns(yearly: Yearly, places: Sequence[str]) -> dict[str, Any]:
    """The columns of `PlaceScore`. With no shuffles, `low` and `high` are those of the predictability."""
    scores = yearly.scores
    predictability = summarise(yearly.by_year(scores.predictability))
    above = summarise(yearly.above_chance)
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
