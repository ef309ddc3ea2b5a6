"""The settings that every analysis of a data set shares: where, when and over what window."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Bools, Ints
from ..data.dataset import Dataset
from ..data.periods import DAY, PERIODS, WEEK
from ..data.summing import to_period, to_region
from ..engine.method import Method
from ..engine.series import Series
from ..errors import InputError
from ..settings import Choice, Day, Flag, Names, Whole, option
from .definition import AnalysisSettings, Datasets

WINDOW = Whole(4, 100_000)
MOST_SHUFFLES = 9_999
LOW_COUNT = 5  # a median below this leaves mostly ties and sampling noise
SIGNIFICANT = 0.05


def shuffles_option(default: int, fewest: int) -> Any:
    return option(default, Whole(fewest, MOST_SHUFFLES), "Shuffles", "Shuffled copies that show what chance gives.")


def show_option(default: str) -> Any:
    kind = Choice({"predictability": "Predictability", "above_chance": "Above chance"})
    return option(default, kind, "Show", "Short windows score high even on noise. Above chance subtracts that.")


@dataclass(frozen=True, kw_only=True)
class Selection(Method, AnalysisSettings):
    location: tuple[str, ...] = option((), Names(), "Place", "A state, or another place in the data.")
    window: int = option(52, WINDOW, "Window", "How many periods each estimate looks at.")
    start: str | None = option(None, Day("01-01"), "From", "A year or a date. It selects windows and changes none.")
    end: str | None = option(None, Day("12-31"), "To", "A year or a date.")
    period: str | None = option(
        None,
        Choice({name: period.adjective.capitalize() for name, period in PERIODS.items()}),
        "Period",
        "Longer periods help with small counts. Daily data start out weekly.",
    )
    combine: bool = option(False, Flag(), "Sum the places", "Add the chosen places, or all, into one region.")

    def shape(self, dataset: Dataset) -> Dataset:
        if self.combine:
            dataset = to_region(dataset, dataset.find(self.location) or dataset.parts)
        default = WEEK if dataset.period == DAY else dataset.period
        return to_period(dataset, PERIODS[self.period] if self.period else default)

    def suggested(self, datasets: Datasets) -> dict[str, Any]:
        period = datasets[0].period
        # Values a week apart share a weekday, so weekend dips make no pattern.
        return {"window": period.default_window, "tau": (7, 7) if period == DAY else (1, 4)}

    def check(self, datasets: Datasets) -> None:
        if len({dataset.period for dataset in datasets}) > 1:
            raise InputError("These data sets have different periods. Choose one period that all can be summed to.")
        if (self.start or self.end) and not datasets[0].period.dated:
            raise InputError("These values have no dates. Leave out start and end, or slice the values instead.")
        if self.start and self.end and self.start > self.end:
            raise InputError(f"The date range starts ({self.start}) after it ends ({self.end}). Swap the two.")
        for dataset in datasets:
            self.chosen(dataset)
        self.check_length(datasets)

    def check_length(self, datasets: Datasets) -> None:
        self.check_window(self.window)
        for dataset in datasets:
            if len(dataset.table) < self.window:
                raise too_short(dataset, self.window, self.shortest_window)

    def chosen(self, dataset: Dataset) -> list[str]:
        """The places that were asked for by name."""
        return dataset.places[:1] if self.combine else dataset.find(self.location)

    def places(self, dataset: Dataset) -> list[str]:
        """Those asked for, or else all."""
        return self.chosen(dataset) or dataset.parts

    def focus(self, dataset: Dataset) -> str:
        """The one place to single out: the first asked for, the study's example, or else the best reported."""
        if chosen := self.chosen(dataset):
            return chosen[0]
        reported = (~np.isnan(dataset.values)).sum(axis=1)
        if "Texas" in np.array(dataset.places)[reported > 0.8 * reported.max()] and dataset.parts == dataset.places:
            return "Texas"
        return dataset.places[int(np.lexsort([np.nansum(dataset.values, axis=1), reported])[-1])]

    def series(self, dataset: Dataset, place: str) -> Series:
        return Series.prepare(dataset.values_of(place), place, dataset.days, self)

    def in_range(self, dataset: Dataset) -> Bools:
        """Which periods start within the date range."""
        inside = np.ones(len(dataset.table), bool)
        if self.start:
            inside &= dataset.table.index >= pd.Timestamp(self.start)
        if self.end:
            inside &= dataset.table.index <= pd.Timestamp(self.end)
        return inside

    def no_estimate(self, dataset: Dataset, places: list[str], needs: str = "") -> InputError:
        """Why these places gave no estimate, and what to change."""
        values = np.array([dataset.values_of(place) for place in places])[:, self.in_range(dataset)]
        subject = places[0] if len(places) == 1 else dataset.title
        if np.isnan(values).all():
            remedy = "Widen the date range" if self.start or self.end else "Choose another place"
            return InputError(f"{subject} has no reported values here. {remedy}.")
        if not (np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)).any():
            return InputError(f"{subject} has one constant value, which forms no pattern. Choose data that vary.")
        return InputError(
            f"{subject} has no window with enough complete patterns of varying values{needs}. "
            "Try another window size or date range, lower d or τ, or count gaps as zero if that is what they mean."
        )


def too_short(dataset: Dataset, needed: int, shortest: int) -> InputError:
    length = len(dataset.table)
    remedy = f"Choose a window of at most {length}" if length >= shortest else f"At least {shortest} are needed"
    return InputError(
        f"The series is too short: it has {dataset.period.count(length)}, and the window is {needed:,}. {remedy}."
    )


def yearly_starts(dataset: Dataset, window: int, from_end: bool = False) -> Ints:
    """Starts of windows that never overlap and keep to one time of year: its beginning, or where the data end.

    Steps of 52 weeks would drift against the seasons, and an unchanged annual cycle would then test as a shift.
    """
    size, step = len(dataset.table), -(-window // dataset.period.per_year)
    year_starts = np.flatnonzero(np.diff(dataset.years, prepend=dataset.years[0] - 1))
    if len(year_starts) > 1 and year_starts[1] < dataset.period.per_year:
        year_starts[0] = year_starts[1] - dataset.period.per_year  # that year began before the data
    starts = year_starts + (size - window - year_starts[-1] if from_end else 0)
    starts = starts[(starts >= 0) & (starts + window <= size)]
    return np.asarray(starts[::-1][::step][::-1] if from_end else starts[::step])
