"""Predictability against the length of history looked at (the study's Fig. 2)."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.periods import WEEK
from ..engine import curves
from ..engine.pool import in_stages, stage
from ..errors import InputError
from ..findings import length as words
from ..kinds import Choice, Flag, Whole, Wholes
from ..settings import option
from ..simulation.sir import reference_outbreaks
from . import footprint
from .definition import Analysis, Datasets, Question, Result, shareable
from .selection import WINDOW, Selection, show_option, too_short, years_of

USUAL_STARTS = 1_000
_USUAL_STARTS_IN_ALL = 25_000  # a mean is then good to about 0.001
_MOST_LENGTHS = 200
_MOST_WINDOWS = 100_000_000  # each is kept for the quartiles
_CURVE_COLUMNS = "length predictability q25 median q75 windows chance above_chance"


def usual_starts(places: int) -> int:
    return int(np.clip(_USUAL_STARTS_IN_ALL // places, 10, USUAL_STARTS))


@dataclass(frozen=True, kw_only=True)
class Length(Selection):
    unused = ("keep_partial",)

    # It bears the name of other pages' window, but means something else.
    window: int = Selection.inherit(
        "window",
        104,
        label="Longest window",
        help="The curve runs from short windows up to this length.",
        carried=False,
    )
    show: str = show_option()
    walk: bool = option(
        False, Flag(), "Random-walk reference", "Add what a drifting series with the same gaps and no seasons scores."
    )
    sir: bool = option(False, Flag(), "SIR reference", "Add the median of 20,000 simulated outbreaks, week by week.")
    starts: int = option(
        USUAL_STARTS,
        Whole(10, 10_000),
        "Starts",
        "How many windows of each length a place gives. With over 25 places the default is lower.",
        follows_data=True,
    )
    lengths: tuple[int, ...] = option(
        (), Wholes(WINDOW.low, WINDOW.high), "Lengths", "Measure only these window lengths, such as 16,52."
    )
    group: str = option(
        "length",
        Choice({"length": "Length", "reported": "Periods reported"}),
        "Group windows by",
        "Group windows by their length or, as the study does, by how many periods they report.",
    )

    def suggested(self, datasets: Datasets) -> dict[str, Any]:
        places = max(len(self.location or dataset.parts) for dataset in datasets)
        return super().suggested(datasets) | {"window": datasets[0].period.long_window, "starts": usual_starts(places)}

    def check_length(self, datasets: Datasets) -> None:
        self.check_window(self.measured[-1])
        if self.sir and datasets[0].period.per_year != WEEK.per_year:
            raise InputError("The SIR reference is weekly. Switch it off, or choose weekly data.")
        if len(self.measured) > _MOST_LENGTHS:
            raise InputError(f"At most {_MOST_LENGTHS} lengths can be measured at once. Ask for fewer.")
        needed = max(self.measured[0], self.shortest_window)
        for dataset in datasets:
            if len(dataset.table) < needed:
                raise too_short(dataset, self.measured[0], needed)
            if self.windows_in(dataset) > _MOST_WINDOWS:
                raise InputError(f"That is more than {_MOST_WINDOWS:,} windows. Ask for fewer starts or places.")

    @property
    def measured(self) -> list[int]:
        return list(self.lengths) or curves.usual_lengths(self.window)

    def windows_in(self, dataset: Dataset) -> int:
        return len(self.places(dataset)) * min(self.starts, len(dataset.table)) * len(self.measured)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class LengthResult(Result[Length]):
    curve: pd.DataFrame = shareable(f"data {_CURVE_COLUMNS} low high random_walk random_walk_above_chance")
    horizons: pd.DataFrame = shareable("data peak peak_above_chance low high half_length longest")
    sir: pd.DataFrame | None = shareable(_CURVE_COLUMNS)


def compute(question: Question[Length]) -> LengthResult:
    settings = question.settings
    measured = in_stages(lambda dataset: _one_dataset(dataset, settings), question.datasets)
    return LengthResult(
        question=question,
        curve=pd.concat([curve for curve, _ in measured], ignore_index=True),
        horizons=pd.DataFrame([horizon for _, horizon in measured]),
        sir=_sir_curve(settings) if settings.sir else None,
    )


def _one_dataset(dataset: Dataset, settings: Length) -> tuple[pd.DataFrame, dict[str, Any]]:
    places = settings.places(dataset)
    panel = settings.panel(dataset, places)
    lengths = np.array(settings.measured)
    sample = curves.Sample.draw(
        panel, years_of(dataset), settings.in_range(dataset), lengths, settings.starts, settings.window
    )
    sample = replace(sample, by_reported=settings.group == "reported")
    with stage(0, 0.8):
        table = curves.curve(sample)
    if sample.by_reported:  # its extremes are reached by a handful of windows
        table = table[table["windows"] >= table["windows"].median() / 20]
    if table.empty:
        raise settings.no_estimate(dataset, places)
    with stage(0.8, 1):
        if settings.walk:
            walks = curves.curve(replace(sample, panel=panel.random_walks()))
            table["random_walk"] = walks["predictability"]
            table["random_walk_above_chance"] = walks["above_chance"]
        horizon = curves.horizon(table, sample)
    table.insert(0, "data", dataset.title)
    return table, {"data": dataset.title, **horizon._asdict()}


def _sir_curve(settings: Length) -> pd.DataFrame:
    outbreaks = reference_outbreaks(settings.seed)
    lengths = [length for length in settings.measured if length <= outbreaks.shape[1]] or [outbreaks.shape[1]]
    return curves.of_outbreaks(outbreaks, np.array(lengths), settings)


def cost(question: Question[Length]) -> float:
    settings = question.settings
    longest = settings.measured[-1]
    lengths = len(settings.measured)

    def of_dataset(dataset: Dataset) -> float:
        starts = settings.windows_in(dataset) / lengths
        scanned = 2 * (1 + settings.walk) * starts + 19 * min(starts, 2_000) + (20_000 if starts < 20_000 else 0)
        encoded = 23 * len(dataset.table) * len(settings.places(dataset))
        return settings.scan_cost(scanned * longest / 2 + encoded, scanned * lengths)

    outbreaks = 1 + settings.scan_cost(40_000 * longest, 40_000 * lengths) if settings.sir else 0
    return sum(map(of_dataset, question.datasets)) + outbreaks


def memory(question: Question[Length]) -> float:
    settings = question.settings
    longest = settings.measured[-1]
    lengths = len(settings.measured)

    def of_dataset(dataset: Dataset) -> float:
        places = len(settings.places(dataset))
        starts = min(settings.starts, len(dataset.table))
        years = len(dataset.table) / dataset.period.per_year
        curve = footprint.of_curve(places, starts, lengths, longest, years)
        test_of_peak = 1_300 * min(places, 150) * longest
        return footprint.of_places(dataset, places) * (1 + settings.walk) + max(curve, test_of_peak)

    outbreaks = 140e6 + footprint.of_curve(1, 20_000, lengths, longest, 0) if settings.sir else 0
    return max(outbreaks, *map(of_dataset, question.datasets))


LENGTH = Analysis(
    name="length",
    title="Over how long a stretch is it most predictable?",
    settings=Length,
    result=LengthResult,
    compute=compute,
    cost=cost,
    memory=memory,
    findings=words.findings,
    methods=words.methods,
    several=True,
)
