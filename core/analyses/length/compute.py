"""From the question to its result."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...data.dataset import Dataset
from ...entropy import curves
from ...pool import in_stages, stage
from ...simulation.sir import reference_outbreaks
from .. import footprint
from ..definition import Analysis, Question
from ..selection import years_of
from . import words
from .result import Length, LengthResult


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
