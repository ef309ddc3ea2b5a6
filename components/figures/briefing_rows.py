"""The briefing's rows, as its page and its printed sheet show them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...core.analyses import formats
from ...core.analyses.briefing import words
from ...core.analyses.briefing.result import BriefingResult, Signal
from ...core.analyses.briefing.words import Cell
from ...core.analyses.horizon.result import QUOTED_LEADS
from ...core.data.dataset import Dataset
from ...core.settings import Query
from .briefing import colour_of, years_of_signal


class Sketch(NamedTuple):
    """A small chart as SVG paths in a square of 100 by 100, which prints sharply and needs no script."""

    latest: str
    last_point: str
    earlier: list[str]
    top: str  # the highest value drawn
    first_month: str
    last_month: str


@dataclass(frozen=True)
class SignalRow:
    dataset: Dataset
    selection: Query  # what gives the row's numbers on other pages
    unit: str
    colour: str
    old: str  # how old its data are, if too old
    sketch: Sketch | None  # none where private values are withheld
    latest: Cell
    predictability: Cell
    horizon: Cell
    misses: list[Cell]


def signal_rows(result: BriefingResult) -> list[SignalRow]:
    return [_signal_row(result, row) for row in Signal.of(result.signals)]


def _signal_row(result: BriefingResult, row: Signal) -> SignalRow:
    dataset = result.dataset_titled(row.data)
    years = list(years_of_signal(result, row.data).values())
    end = result.settings.end_in(dataset)
    return SignalRow(
        dataset=dataset,
        selection={"data": [dataset.name], "location": [row.location], "end": [end] if end else []},
        unit=row.unit,
        colour=colour_of(result, row.data),
        old=f"{words.age(row)} old" if row.old else "",
        sketch=_sketch(years, dataset) if years else None,
        latest=words.latest_cell(row, dataset),
        predictability=words.predictability_cell(row, dataset),
        horizon=words.horizon_cell(row, dataset),
        misses=[words.miss_cell(row, dataset, lead) for lead in QUOTED_LEADS],
    )


def _sketch(years: list[pd.DataFrame], dataset: Dataset) -> Sketch:
    """`years` has the latest first."""
    values = pd.concat(years)["value"]
    bottom = min(values.min(), 0)
    height = (values.max() - bottom) or 1
    first = years[0]["aligned"].iloc[0]
    last = years[0]["aligned"].iloc[-1]

    def path(year: pd.DataFrame) -> str:
        across = 100 * (year["aligned"] - first).dt.days / max((last - first).days, 1)
        down = 100 * (1 - (year["value"] - bottom) / height)
        # After a gap the pen is lifted. "h0" leaves a dot where a value stands alone.
        steps = np.where(year["value"].shift().isna(), "M{:.1f} {:.1f}h0", "L{:.1f} {:.1f}")
        return "".join(step.format(x, y) for step, x, y in zip(steps, across, down, strict=True) if not np.isnan(y))

    return Sketch(
        latest=path(years[0]),
        last_point=path(years[0].tail(1)),
        earlier=[path(year) for year in years[1:]],
        top=words.level(values.max(), dataset),
        first_month=formats.day(first).partition(" ")[2],
        last_month=formats.last_day(dataset, last).partition(" ")[2],
    )
