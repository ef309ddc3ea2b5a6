"""The briefing's rows and its other places, as its page and its printed sheet show them."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...core.analyses.briefing import words
from ...core.analyses.briefing.result import BriefingResult, PlaceTrend, Signal
from ...core.arrays import Floats
from ...core.data.dataset import Dataset
from ...core.data.states import STATES, State, state_named
from ...core.settings import Query
from . import theme
from .briefing import years_of_signal

_FEWEST_STATES = 10  # for a map
_MOST_NAMED = 3  # places
_MOST_TICKS = 6
_ROOM_FOR_YEAR = 16  # of a sketch's height


class Sketch(NamedTuple):
    """A small chart in a square of 100 by 100. As SVG paths, it prints sharply and needs no script."""

    recent: str
    last_point: str
    left_out: str  # a value that is probably incomplete
    median: str
    band: str
    earlier: list[str]
    years: list[tuple[float, str]]  # how far down each earlier one is named
    top: str
    ticks: list[tuple[float, str]]


@dataclass(frozen=True)
class SignalRow:
    signal: Signal
    selection: Query  # what gives the row's numbers on other pages
    colour: str
    value: str  # empty where private values are withheld, as is the sketch
    when: str
    direction: str
    standing: list[str]
    sketch: Sketch | None
    likely: list[tuple[str, str]]
    reach: str
    warnings: list[str]
    places: dict[str, int]  # how many have each trend
    fastest: list[str]  # of those that rise


class Board(NamedTuple):
    rows: list[SignalRow]
    mapped: str  # the title of the signal on the map
    tiles: list[tuple[State, str]]  # with its trend. Empty unless the places are states


def board(result: BriefingResult) -> Board:
    places = PlaceTrend.of(result.places[result.places["data"] == result.lead.data])
    states = {state: row.trend for row in places if (state := state_named(row.location))}
    is_mapped = len(states) >= _FEWEST_STATES and not result.lead.old
    tiles = [(state, states.get(state, "absent")) for state in STATES] if is_mapped else []
    return Board([_row(result, row) for row in Signal.of(result.signals)], result.lead.data, tiles)


def _row(result: BriefingResult, row: Signal) -> SignalRow:
    dataset = result.dataset_titled(row.data)
    years = years_of_signal(result, row.data)
    day = result.settings.other_day
    places = result.places[result.places["data"] == row.data]
    rising = places[(places["trend"] == "rising") & (places["location"] != row.location)]
    return SignalRow(
        signal=row,
        selection={"data": [dataset.name], "location": [row.location], "as_of": [day] if day else []},
        colour=theme.colour_of(dataset),
        value=words.level(row.level, dataset) if years else "",
        when=words.when(row, dataset),
        direction=words.direction(row, dataset),
        standing=words.standing(row, dataset),
        sketch=_sketch(years, row, dataset) if years else None,
        likely=words.likely(row, dataset),
        reach=words.reach(row, dataset),
        warnings=words.warnings(row, dataset),
        places=Counter(places["trend"]) if len(places) > 1 and not row.old else {},
        fastest=rising.nlargest(_MOST_NAMED, "change")["location"].tolist(),
    )


def _sketch(years: list[pd.DataFrame], row: Signal, dataset: Dataset) -> Sketch:
    """`years` has the latest first."""
    latest, *earlier = years
    bottom = min(0, *(year["value"].min() for year in years))
    top = _round_above(np.nanmax([latest["high_80"].max(), *(year["value"].max() for year in years)]))
    days = dataset.period.last_day(pd.DatetimeIndex(latest["aligned"]))
    across = np.linspace(0, 100, len(days))

    def down(values: Any) -> Floats:
        return np.asarray(100 * (top - np.asarray(values)) / (top - bottom))

    def path(values: Any, xs: Floats = across) -> str:
        """An earlier year may lack its first periods, so the values line up at the right."""
        ys = down(values)
        # After a gap the pen is lifted. "h0" leaves a dot where a value stands alone.
        steps = np.where(np.isnan([np.nan, *ys])[:-1], "M{:.1f} {:.1f}h0", "L{:.1f} {:.1f}")
        points = zip(steps, xs[len(xs) - len(ys) :], ys, strict=True)
        return "".join(step.format(x, y) for step, x, y in points if not np.isnan(y))

    labels: list[tuple[float, str]] = []
    for year in earlier:
        height = down(year["value"])[-1]
        opening, closing = (day.year - year["years_back"].iloc[0] for day in (days[0], days[-1]))
        if not np.isnan(height) and all(abs(height - taken) > _ROOM_FOR_YEAR for taken, _ in labels):
            labels.append((height, f"{opening}–{closing % 100:02}" if opening < closing else str(opening)))
    months = pd.date_range(days[0], days[-1], freq="MS")
    months = months[:: 1 + (len(months) - 1) // _MOST_TICKS]
    names = months.strftime("%b" if dataset.period.per_year >= 12 else "%Y")
    values = latest["value"].to_numpy()
    ahead = latest["median"].notna().to_numpy()
    outline = [*latest["high_80"][ahead], *latest["low_80"][ahead][::-1]]
    return Sketch(
        recent=path(np.where(days <= row.level_day, values, np.nan)),
        last_point=path(np.where(days == row.level_day, values, np.nan)),
        left_out=path(np.where(days > row.level_day, values, np.nan)),
        median=path(latest["median"]),
        band=path(outline, np.concatenate([across[ahead], across[ahead][::-1]])),
        earlier=[path(year["value"]) for year in earlier],
        years=labels,
        top=words.level(top, dataset),
        ticks=list(zip(100 * (months - days[0]).days / (days[-1] - days[0]).days, names, strict=True)),
    )


def _round_above(value: float) -> float:
    """The next multiple of half the value's power of ten."""
    step = 10 ** np.floor(np.log10(value)) / 2 if value > 0 else 1
    return float(max(np.ceil(value / step), 1) * step)
