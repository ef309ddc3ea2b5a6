"""From the question to its result."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...data.dataset import Dataset
from ...entropy import curves
from ...pool import in_stages, stage
from ...simulation.sir import reference_outbreaks
from ...size import Size
from ..definition import Analysis, Question, size_of_data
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


def size(question: Question[Length]) -> Size:
    settings = question.settings
    data = size_of_data(question, 23 * settings.passes)
    windows = (1 + settings.walk) * sum(map(settings.windows_in, question.datasets))
    longest = settings.measured[-1]
    # The test of the peak and the simulated outbreaks draw series of their own.
    series = 35 * min(sum(len(dataset.places) for dataset in question.datasets), 150) + 40_000 * settings.sir
    scanned = (2 * windows / len(settings.measured) + 60_000 + series) * longest * settings.passes
    return Size((1 + settings.walk) * data.held + windows / 4 + series * longest, data.scanned + scanned)


LENGTH = Analysis(
    name="length",
    title="Over how long a stretch is it most predictable?",
    settings=Length,
    result=LengthResult,
    compute=compute,
    size=size,
    findings=words.findings,
    methods=words.methods,
    several=True,
)
