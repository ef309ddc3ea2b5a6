"""Predictability against the length of history looked at (the study's Fig. 2)."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.periods import WEEK
from ..engine import curves
from ..engine.pool import in_parallel, in_stages, stage
from ..engine.series import read_only
from ..errors import InputError
from ..findings import formats
from ..settings import Choice, Flag, Whole, Wholes, option
from ..simulation.sir import reference_outbreaks
from .definition import Analysis, Datasets, Result, Tables
from .selection import WINDOW, Selection, show_option, too_short

_MOST_LENGTHS = 200
_MOST_WINDOWS = 100_000_000  # each is kept for the quartiles
_USUAL_STARTS, _USUAL_STARTS_IN_ALL = 1_000, 500_000


@dataclass(frozen=True, kw_only=True)
class Length(Selection):
    view_only = ("show",)

    window: int = option(104, WINDOW, "Longest window", "The curve runs from short windows up to this length.")
    show: str = show_option("predictability")
    walk: bool = option(False, Flag(), "Random-walk reference", "A drifting series with the same gaps and no seasons.")
    sir: bool = option(False, Flag(), "SIR reference", "The median of 20,000 simulated outbreaks, week by week.")
    starts: int = option(_USUAL_STARTS, Whole(10, 10_000), "Starts", "Random starting points in each place.")
    lengths: tuple[int, ...] = option((), Wholes(WINDOW.low, WINDOW.high), "Lengths", "Exact lengths, such as 16,52.")
    group: str = option(
        "length",
        Choice({"length": "Length", "reported": "Periods reported"}),
        "Group windows by",
        "The study groups by how many periods were reported.",
    )

    def suggested(self, datasets: Datasets) -> dict[str, Any]:
        period, places = datasets[0].period, max(len(self.places(dataset)) for dataset in datasets)
        return super().suggested(datasets) | {
            "window": period.long_window,
            "starts": int(np.clip(_USUAL_STARTS_IN_ALL // places, 10, _USUAL_STARTS)),
        }

    def check_length(self, datasets: Datasets) -> None:
        self.check_window(self.measured[-1])
        if self.sir and datasets[0].period.per_year != WEEK.per_year:
            raise InputError("The SIR reference is weekly. Switch it off, or choose weekly data.")
        if len(self.measured) > _MOST_LENGTHS:
            raise InputError(f"At most {_MOST_LENGTHS} lengths can be measured at once. Ask for fewer.")
        for dataset in datasets:
            if len(dataset.table) < max(self.measured[0], self.shortest_window):
                raise too_short(dataset, self.measured[0], max(self.measured[0], self.shortest_window))
            if self.windows_in(dataset) > _MOST_WINDOWS:
                raise InputError(f"That is more than {_MOST_WINDOWS:,} windows. Ask for fewer starts or places.")

    @property
    def measured(self) -> list[int]:
        return list(self.lengths) or curves.usual_lengths(self.window)

    def windows_in(self, dataset: Dataset) -> int:
        return len(self.places(dataset)) * min(self.starts, len(dataset.table)) * len(self.measured)

    def samples(self, dataset: Dataset, places: list[str]) -> list[curves.Sample]:
        lengths, inside = np.array(self.measured), self.in_range(dataset)
        drawn = (curves.Sample.draw(self.series(dataset, p), lengths, self.starts, inside, self.window) for p in places)
        return [replace(sample, by_reported=self.group == "reported") for sample in drawn]


def compute(datasets: Datasets, settings: Length) -> Tables:
    parts = in_stages(lambda dataset: _one_dataset(dataset, settings), datasets)
    tables = {name: pd.concat([part[name] for part in parts], ignore_index=True) for name in parts[0]}
    if settings.sir:
        tables["sir"] = _sir_curve(settings)
    return tables


def _one_dataset(dataset: Dataset, settings: Length) -> Tables:
    places = settings.places(dataset)
    samples = settings.samples(dataset, places)
    with stage(0, 0.8):
        table = curves.with_chance(samples, settings)
    if settings.group == "reported":  # its extremes are reached by a handful of windows
        table = table[table["windows"] >= table["windows"].median() / 20]
    if table.empty:
        raise settings.no_estimate(dataset, places)
    if settings.walk:
        table["random_walk"] = curves.observed(in_parallel(_walk, samples), settings)["predictability"][table["length"]]
    table.insert(0, "data", dataset.title)
    with stage(0.8, 1):
        horizon = curves.horizon(table["length"].to_numpy(), table["above_chance"].to_numpy(), samples, settings)
    return {"curve": table, "horizons": pd.DataFrame([{"data": dataset.title, **horizon._asdict()}])}


def _walk(sample: curves.Sample) -> curves.Sample:
    steps = sample.series.draws("walk").normal(size=len(sample.series.values))
    values = np.where(np.isnan(sample.series.values), np.nan, steps.cumsum())
    return replace(sample, series=replace(sample.series, values=read_only(values)))


def _sir_curve(settings: Length) -> pd.DataFrame:
    outbreaks = reference_outbreaks(settings.seed)
    lengths = [length for length in settings.measured if length <= outbreaks.shape[1]] or [outbreaks.shape[1]]
    return curves.of_outbreaks(outbreaks, np.array(lengths), settings)


def cost(datasets: Datasets, settings: Length) -> float:
    longest, lengths = settings.measured[-1], len(settings.measured)

    def one(dataset: Dataset) -> float:
        starts = settings.windows_in(dataset) / lengths
        scanned = (2 + settings.walk) * starts + 19 * min(starts, 2_000) + (20_000 if starts < 20_000 else 0)
        encoded = 23 * len(dataset.table) * len(settings.places(dataset))
        return settings.scan_cost(scanned * longest / 2 + encoded, scanned * lengths)

    return sum(map(one, datasets)) + settings.sir * (1 + settings.scan_cost(40_000 * longest, 40_000 * lengths))


def findings(result: Result[Length]) -> list[str]:
    sentences, period = [], result.dataset.period
    for dataset, row in zip(result.datasets, result.horizons.to_dict("records"), strict=True):
        subject = formats.subject(dataset, result.settings.chosen(dataset))
        if np.isnan(row["peak"]):
            sentences.append(f"{subject} showed no peak: no length was clearly more predictable than chance.")
            continue
        halved = (
            f"had not halved by {period.count(row['longest'])}, the longest measured"
            if np.isnan(row["half_length"])
            else f"had halved by {period.count(row['half_length'])}"
        )
        sentences.append(
            f"{subject} looked most predictable over {period.count(row['peak'])} "
            f"({formats.score(row['peak_above_chance'])} above chance), and that {halved}."
        )
    if result.horizons["peak"].notna().any():
        sentences.append(
            "These are lengths of history, not how far ahead one can forecast. They move with the τ range, and a "
            "random walk has a peak too: switch on that reference to compare."
        )
    return sentences


def methods(result: Result[Length]) -> str:
    settings, period = result.settings, result.dataset.period
    return (
        f"{formats.method_paragraph(settings, period)} From up to {settings.starts:,} random starts in each place, "
        f"windows of {settings.measured[0]} to {period.count(settings.measured[-1])} were scored and grouped by "
        f"{'length' if settings.group == 'length' else 'the number of periods reported'}. A peak was accepted if it "
        f"reached {curves.SMALLEST_PEAK} above chance and exceeded the peaks of 19 shuffled copies."
    )


LENGTH = Analysis(
    name="length",
    question="Over how long a stretch is it most predictable?",
    settings=Length,
    compute=compute,
    cost=cost,
    findings=findings,
    methods=methods,
    several=True,
)
