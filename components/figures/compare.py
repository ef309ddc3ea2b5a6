"""Places, years and periods compared."""

import numpy as np

from ...core.analyses.compare import Compare
from ...core.analyses.definition import Result
from ...core.analyses.selection import SIGNIFICANT
from ...core.data.periods import PERIODS
from ...core.data.states import STATES, state_named
from . import theme
from .chart import Figure, FigureBuilder, Listing
from .theme import axis, numbers, plot, text, value_axis

_MOST_ROWS, _FEWEST_STATES = 60, 3
_LOWEST_TOP = 0.1  # of the colour scale, so that noise stays pale
_ROWS, _COLUMNS = 8, 11


def tile_map(result: Result[Compare]) -> Figure | None:
    found = {state: row for row in result.places.to_dict("records") if (state := state_named(row["location"]))}
    if len(found) < _FEWEST_STATES:
        return None
    scores, empty = np.full((2, _ROWS, _COLUMNS), np.nan)
    labels, names = np.full((2, _ROWS, _COLUMNS), "", object)
    for state in STATES:
        tile, row = (state.row, state.column), found.get(state)
        if row is None or np.isnan(row["above_chance"]):
            empty[tile], labels[tile] = 0, state.postal
        else:
            scores[tile], names[tile] = row["above_chance"], row["location"]
            labels[tile] = f"<b>{state.postal}</b>" if row["q_value"] <= SIGNIFICANT else f"({state.postal})"
    x, y, gaps = list(range(_COLUMNS)), list(range(_ROWS)), {"xgap": 3, "ygap": 3, "texttemplate": "%{text}"}
    tiles = theme.heat(x, y, scores, theme.colour_of(result.dataset), "Above chance", **gaps)
    tiles |= {"zmin": 0, "zmax": np.nanmax(scores, initial=_LOWEST_TOP), "customdata": names.tolist()}
    tiles |= {"text": np.where(np.isnan(scores), "", labels).tolist(), "textfont": {"size": 11}}
    tiles["hovertemplate"] = "%{customdata}: %{z:.3f}<extra></extra>"
    blanks = theme.heat(x, y, empty, "white", "", **gaps, showscale=False, hoverinfo="skip")
    blanks |= {"text": np.where(np.isnan(empty), "", labels).tolist(), "colorscale": [[0, "white"], [1, "white"]]}
    blanks["textfont"] = {"size": 11, "color": theme.CHANCE}
    return Figure(
        f"{result.dataset.title}: predictability above chance by state",
        "States in brackets cannot be told from noise; white ones have no estimate."
        + " Other places are in the table." * (len(found) < len(result.places)),
        plot([blanks, tiles], axis(visible=False), axis(visible=False, autorange="reversed"), 400),
        "places",
        half=True,
    )


def by_period(result: Result[Compare]) -> Figure | None:
    table = result.periods
    if len(table) < 2:
        return None
    bars: theme.Trace = {"type": "bar", "x": [PERIODS[name].adjective.capitalize() for name in table["period"]]}
    bars |= {"y": numbers(table["above_chance"]), "marker": {"color": theme.colour_of(result.dataset)}, "name": ""}
    bars |= {"texttemplate": "%{y:.2f}", "textposition": "outside", "cliponaxis": False}
    limits = [min(table["above_chance"].min() * 1.3, 0), max(table["above_chance"].max() * 1.15, _LOWEST_TOP)]
    return Figure(
        "The same data at coarser periods",
        f"The mean over all places. Each window holds {result.settings.window} values, so coarser ones span more time.",
        plot([bars], axis(), value_axis(theme.LABELS["above_chance"], range=limits), 400, bargap=0.45),
        "periods",
        half=True,
    )


def by_year(result: Result[Compare]) -> Figure:
    places = result.places.dropna(subset="above_chance")["location"]
    years = list(range(result.years["year"].min(), result.years["year"].max() + 1))
    shown = result.years[result.years["location"].isin(places.head(_MOST_ROWS))]
    grid = shown.pivot(index="location", columns="year", values="above_chance").reindex(
        places.head(_MOST_ROWS), columns=years
    )
    cells = theme.heat(
        years, [text(name) for name in grid.index], grid, theme.colour_of(result.dataset), "Above chance"
    )
    cells |= {"zmin": 0, "zmax": max(shown["above_chance"].quantile(0.99), 2 * _LOWEST_TOP), "ygap": 1}
    cells["hovertemplate"] = "%{y}, %{x}: %{z:.3f}<extra></extra>"
    yaxis = axis(type="category", autorange="reversed", dtick=1, tickfont={"size": 11}, showgrid=False)
    xaxis = axis("Year in which the window ends", tickformat="d", **({"dtick": 1} if len(years) < 7 else {}))
    return Figure(
        f"{result.dataset.title}: each place, year by year",
        f"{f'The top {_MOST_ROWS} places' if len(places) > _MOST_ROWS else 'Most predictable places first'}. "
        "White cells have no estimate.",
        plot([cells], xaxis, yaxis, max(130 + 14 * len(grid), 240)),
        "years",
    )


CHARTS: dict[str, FigureBuilder] = {"map": tile_map, "periods": by_period, "years": by_year}
LISTINGS = [
    Listing(
        "Places ranked",
        "places",
        {
            "location": ("Place", ""),
            "above_chance": ("Above chance", ".3f"),
            "q_value": ("p, adjusted", "p"),
            "reported": ("Reported", ".0%"),
            "level": ("Typical level", "level"),
            "low_counts": ("Low counts", "low"),
            "peak": ("Peak", ".0f"),
            "half_length": ("Half-length", ".0f"),
        },
        "Peak: the window length, in periods, with the most predictability above chance. Half-length: where that has "
        "halved, blank if it never does. Counts are low where the typical level, a median, is under 5.",
    )
]
