"""A map of the US states as a grid of tiles, which needs no outlines from the network."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...core.data.states import STATES, state_named
from . import theme
from .theme import PlotSpec, axis, plot

_FEWEST_STATES = 3
_GRID = (8, 11)


class Tile(NamedTuple):
    place: str
    value: float  # NaN leaves the tile white
    label: str  # with {postal} where the state's code goes


def on_tiles(places: pd.DataFrame) -> pd.DataFrame:
    return places[places["location"].map(state_named).notna()]


def state_tiles(tiles: Iterable[Tile], colour: str, scale: str, lowest_top: float, hover: str) -> PlotSpec | None:
    """None unless the places are states. The colours reach at least to `lowest_top`, so that small values stay pale."""
    found = {state: tile for tile in tiles if (state := state_named(tile.place))}
    if len(found) < _FEWEST_STATES:
        return None
    values = np.full(_GRID, np.nan)
    labels = np.full(_GRID, "", object)
    names = np.full(_GRID, "", object)
    blank_labels = np.full(_GRID, "", object)
    for state in STATES:
        cell = state.row, state.column
        tile = found.get(state)
        if tile is None or np.isnan(tile.value):
            blank_labels[cell] = state.postal
        else:
            values[cell] = tile.value
            names[cell] = theme.text(tile.place)
            labels[cell] = tile.label.format(postal=state.postal)
    rows = list(range(_GRID[0]))
    columns = list(range(_GRID[1]))
    spaced = {"xgap": 3, "ygap": 3, "texttemplate": "%{text}"}
    filled = theme.heat(columns, rows, values, colour, scale, **spaced)
    filled |= {"zmin": 0, "zmax": np.nanmax(values, initial=lowest_top), "customdata": names.tolist()}
    filled |= {"text": labels.tolist(), "textfont": {"size": 11}}
    filled["hovertemplate"] = f"%{{customdata}}: {hover}<extra></extra>"
    blanks = theme.heat(columns, rows, np.where(blank_labels == "", np.nan, 0), "white", "", **spaced)
    blanks |= {"text": blank_labels.tolist(), "textfont": {"size": 11, "color": theme.CHANCE}, "hoverinfo": "skip"}
    blanks |= {"colorscale": [[0, "white"], [1, "white"]], "showscale": False}
    return plot([blanks, filled], axis(visible=False), axis(visible=False, autorange="reversed"), 420)
