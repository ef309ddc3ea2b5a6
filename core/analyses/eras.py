"""A place's eras. Through time and Before and after both take them from here, so that they agree."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from ..arrays import Floats, Ints
from ..data.dataset import Dataset
from ..entropy import windows
from ..entropy.panel import Panel
from ..entropy.scoring import score
from ..entropy.yearly import Yearly
from ..inference import eras
from ..inference.eras import FEWEST_YEARS, WINDOWS_A_YEAR, Eras
from ..inference.estimates import mean_of, ratio
from .selection import Selection, years_of

_COPIES = 32  # only their mean is used, and that over many windows
_MOST_YEARS = 200  # the search takes their square, so a longer series goes by runs of years


@dataclass(frozen=True)
class YearScores:
    """Each year's score: the mean of the windows centred in it, whatever their length."""

    above_chance: Floats  # one row a place and one column a year
    starts: Ints  # each year's first period
    ends: Ints  # and the one after its last
    window_years: float
    seed: int

    def eras(self, among_many: bool = False) -> Eras:
        return eras.find(self.above_chance, self.window_years, self.seed, among_many)

    def date_range(self, found: Eras, place: int, step: int) -> tuple[int, int]:
        return eras.date_range(self.above_chance[place], found.starts[place], step, self.window_years)

    def around(self, found: Eras, place: int, step: int) -> tuple[slice, slice]:
        """The periods of the eras on each side of a step."""
        before, after = eras.by_era(self.above_chance[[place]], found.starts[[place]])[0, step : step + 2]
        return self.span(before), self.span(after)

    def span(self, scores: Floats) -> slice:
        """The periods from the first to the last year that has one of these scores."""
        years = np.flatnonzero(~np.isnan(scores))
        return slice(self.starts[years[0]], self.ends[years[-1]])


def score_for_eras(dataset: Dataset, panel: Panel, settings: Selection) -> YearScores | None:
    """None if the date range is too short for two eras."""
    years = years_of(dataset)
    inside = settings.in_range(dataset)
    laid_out, year_of_window = windows.centred(settings.window, years, WINDOWS_A_YEAR)
    year_ends = np.append(years.starts[1:], len(years))
    kept = inside[laid_out.ends - 1] & (year_ends[year_of_window] > inside.argmax())
    year_of_window = year_of_window[kept]
    if len(set(year_of_window.tolist())) < 2 * FEWEST_YEARS:
        return None
    run = ceil((year_of_window[-1] + 1 - year_of_window[0]) / _MOST_YEARS)
    yearly = Yearly(
        score(panel.for_mean_of(FEWEST_YEARS * WINDOWS_A_YEAR), laid_out.take(kept), 0),
        year_of_window // run,
        settings.keep_partial,
    )
    yearly = yearly.with_chance(_COPIES)
    counted = np.add.reduceat(yearly.counted.astype(int), yearly.first_windows, axis=1)
    has_half = 2 * counted >= run * min(WINDOWS_A_YEAR, years.per_year)
    starts = years.starts[year_of_window[yearly.first_windows]]
    return YearScores(
        above_chance=np.where(has_half, yearly.above_chance, np.nan),
        starts=starts.clip(inside.argmax()),
        ends=np.append(starts[1:], min(year_ends[year_of_window[-1]], np.flatnonzero(inside)[-1] + 1)),
        window_years=settings.window / years.per_year / run,
        seed=settings.seed,
    )


def circumstances(before: Floats, after: Floats) -> dict[str, Floats]:
    """The columns of `Circumstances`, from the values (one row a place) on each side of a change."""
    return {
        "value_ratio": ratio(mean_of(np.abs(after), axis=1), mean_of(np.abs(before), axis=1)),
        "missing_before": np.isnan(before).mean(axis=1),
        "missing_after": np.isnan(after).mean(axis=1),
    }
