"""The settings that every analysis of a data set shares: where, when and over what window."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Bools
from ..data.dataset import Dataset
from ..data.periods import DAY, PERIODS, WEEK
from ..data.published.sources import SOURCES
from ..data.summing import to_period, to_region
from ..entropy.method import Method
from ..entropy.panel import Panel
from ..entropy.windows import Years
from ..errors import InputError
from ..kinds import Choice, Day, Flag, Names, Whole
from ..settings import option
from .definition import AnalysisSettings, Datasets

WINDOW = Whole(4, 100_000)
NEW_DATA = ("data",)
_MOST_SHUFFLES = 9_999


def shuffles_option(fewest: int, default: int = 199) -> Any:
    help = "The fewest shuffled copies that show what chance gives. More are drawn where a verdict needs them."
    return option(default, Whole(fewest, _MOST_SHUFFLES), "Shuffles", help)


def show_option(view_only: bool = True, **more: str) -> Any:
    kind = Choice({"above_chance": "Above chance", "predictability": "Predictability", **more})
    help = "What the chart draws. Even noise has some predictability; above chance subtracts that."
    return option("above_chance", kind, "Show", help, view_only=view_only)


def _places_in_any(places: tuple[str, ...], datasets: Datasets) -> tuple[str, ...]:
    return tuple(place for place in places if any(place in dataset.places for dataset in datasets))


def _if_weekly(window: int, datasets: Datasets) -> int | None:
    """A window counts periods, so it keeps its meaning only among data of the usual period."""
    return window if all(dataset.period in (DAY, WEEK) for dataset in datasets) else None


def _if_covered(day: str, datasets: Datasets) -> str | None:
    covered = all(dataset.years[0] <= int(day[:4]) <= dataset.years[-1] for dataset in datasets)
    return day if covered else None


def years_of(dataset: Dataset) -> Years:
    return Years(dataset.years, dataset.period.per_year)


@dataclass(frozen=True, kw_only=True)
class Selection(Method, AnalysisSettings):
    location: tuple[str, ...] = option(
        (),
        Names(),
        "Place",
        "A state, or another place in the data.",
        carried=True,
        reset_by=NEW_DATA,
        survives=_places_in_any,
    )
    window: int = option(
        52,
        WINDOW,
        "Window",
        "How many periods each score looks at. The default follows the data’s period: 52 weeks, or 36 months.",
        follows_data=True,
        carried=True,
        reset_by=(*NEW_DATA, "period"),
        survives=_if_weekly,
    )
    start: str | None = option(
        None,
        Day("01-01"),
        "From",
        "The first year or date to use. It selects windows and changes none.",
        carried=True,
        reset_by=NEW_DATA,
        survives=_if_covered,
    )
    end: str | None = option(
        None,
        Day("12-31"),
        "To",
        "The last year or date to use. A period counts once it has ended.",
        carried=True,
        reset_by=NEW_DATA,
        survives=_if_covered,
    )
    period: str | None = option(
        None,
        Choice({name: period.adjective.capitalize() for name, period in PERIODS.items()}),
        "Period",
        "Sum the data to longer periods, which helps with small counts. Daily data start out weekly.",
        carried=True,
        reset_by=NEW_DATA,
    )
    combine: bool = option(
        False,
        Flag(),
        "Sum the places",
        "Add the chosen places, or all, into one region.",
        carried=True,
        reset_by=NEW_DATA,
    )

    keep_partial: bool = option(
        False,
        Flag(),
        "Count partial windows",
        "Let windows with one long gap count in a place’s mean. Such a gap tends to raise the score.",
        carried=True,
    )

    def reason_to_leave_out(self, dataset: Dataset) -> str:
        known = {place.casefold() for place in dataset.places} if self.location else set()
        absent = [name for name in self.location if name.strip().casefold() not in known]
        return f"it has no data for {absent[0]}" if absent else ""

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
        shortest = min(datasets, key=lambda dataset: len(dataset.table))
        if len(shortest.table) < self.window:
            raise too_short(shortest, self.window, self.shortest_window)

    def chosen(self, dataset: Dataset) -> list[str]:
        """The places that were asked for by name."""
        if self.combine:
            return dataset.places[:1]
        return dataset.find(self.location) if self.location else []

    def places(self, dataset: Dataset) -> list[str]:
        """Those asked for, or else all."""
        return self.chosen(dataset) or dataset.parts

    def focus(self, dataset: Dataset) -> str:
        """The one place to single out: the first asked for, the data's own example, or else the best reported."""
        if chosen := self.chosen(dataset):
            return chosen[0]
        if (source := SOURCES.get(dataset.name)) and source.example_place in dataset.places:
            return source.example_place
        reported = (~np.isnan(dataset.values)).sum(axis=1)
        return dataset.places[int(np.lexsort([np.nansum(dataset.values, axis=1), reported])[-1])]

    def panel(self, dataset: Dataset, places: Sequence[str]) -> Panel:
        return Panel.prepare(values_of(dataset, places), places, dataset.days, self)

    def in_range(self, dataset: Dataset) -> Bools:
        """Which periods lie wholly within the date range."""
        inside = np.ones(len(dataset.table), bool)
        if self.start and dataset.days is not None:
            inside &= dataset.days >= np.datetime64(self.start).astype(int)
        if self.end and dataset.days is not None:
            inside &= dataset.ended_by(self.end)
        return inside

    def no_estimate(self, dataset: Dataset, places: Sequence[str], needs: str = "") -> InputError:
        """Why these places gave no estimate, and what to change."""
        inside = self.in_range(dataset)
        values = values_of(dataset, places)[:, inside]
        subject = places[0] if len(places) == 1 and len(dataset.places) > 1 else dataset.title
        if np.isnan(values).all():
            remedy = "Widen the date range" if self.start or self.end else "Choose another place"
            return InputError(f"There are no reported values here for {subject}. {remedy}.")
        reported = np.count_nonzero(~np.isnan(values), axis=1).max()
        if 2 * reported < values.shape[1]:
            return InputError(
                f"{subject} has a value in at most {reported:,} of {dataset.period.count(values.shape[1])}. The rest "
                "are suppressed or missing, which leaves too few complete patterns. Use counts for larger places or "
                "longer periods, or count gaps as zero if that is what they mean."
            )
        if not (np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)).any():
            return InputError(f"The values of {subject} are constant, and so form no pattern. Choose data that vary.")
        return InputError(
            f"No window of {subject} has enough complete patterns of varying values{needs}. "
            "Try another window size or date range, lower d or τ, or count gaps as zero if that is what they mean."
        )


def values_of(dataset: Dataset, places: Sequence[str]) -> np.ndarray[Any, Any]:
    """One row a place."""
    if places == dataset.places:
        return dataset.values
    rows = {place: row for row, place in enumerate(dataset.places)}
    return dataset.values[[rows[place] for place in places]]


def too_short(dataset: Dataset, needed: int, shortest: int) -> InputError:
    length = len(dataset.table)
    remedy = f"Choose a window of at most {length}" if length >= shortest else f"At least {shortest} are needed"
    return InputError(
        f"The series is too short: it has {dataset.period.count(length)}, and the window is {needed:,}. {remedy}."
    )
