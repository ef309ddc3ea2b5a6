"""Places, years and periods compared."""

import numpy as np

from ...core.analyses import formats
from ...core.analyses.compare import words
from ...core.analyses.compare.result import LOW_COUNT, CompareResult, RankedPlace
from ...core.analyses.selection import years_of
from ...core.data.periods import PERIODS
from ...core.data.states import state_named
from . import listing, theme
from .figure import Cells, Figure, FigureBuilder
from .listing import Column, Listing
from .theme import axis, dots, numbers, plot, text, value_axis
from .tiles import Tile, on_tiles, state_tiles

_MOST_ROWS = 60
_MOST_RANKS = 20
_LOWEST_TOP = 0.1  # of the colour scale, so that noise stays pale


def tile_map(result: CompareResult) -> Figure | None:
    tiles = [
        Tile(row.location, row.above_chance, "<b>{postal}</b>" if row.beats_chance else "({postal})")
        for row in RankedPlace.of(result.places)
    ]
    drawn = state_tiles(tiles, theme.colour_of(result.dataset), "Above chance", _LOWEST_TOP, "%{z:.2f}")
    if drawn is None:
        return None
    others = "" if all(map(state_named, result.places["location"])) else " Other places are in the table."
    return Figure(
        f"{result.dataset.title}: predictability by state {words.when(result)}",
        f"States in brackets cannot be told from noise; white ones have no score.{others}",
        drawn,
        "places",
        lambda: on_tiles(result.places),
        half=True,
        on_click="openPlace",
    )


def ranks(result: CompareResult) -> Figure:
    """The leading places, and the chosen one wherever it stands."""
    ranked = result.ranked
    leading = np.arange(len(ranked)) < _MOST_RANKS
    table = ranked[leading | (ranked["location"] == result.settings.focus(result.dataset))]
    colour = theme.colour_of(result.dataset)
    names = [text(f"{rank}. {place}") for rank, place in zip(table["rank"], table["location"], strict=True)]
    marker = {"size": 8, "symbol": np.where(table["beats_chance"], "circle", "circle-open").tolist()}
    trace = dots(numbers(table["above_chance"]), names, "", colour, marker=marker, showlegend=False)
    trace["error_x"] = theme.error_bars(table["above_chance"], table["low"], table["high"], theme.faded(colour, 0.45))
    trace["customdata"] = [text(place) for place in table["location"]]
    traces = [trace]
    reading = ["Lines are 95% intervals."] if table["low"].notna().any() else []
    if table["chance_band"].notna().any():
        noise = {"type": "bar", "orientation": "h", "x": numbers(table["chance_band"]), "y": names, "hoverinfo": "skip"}
        traces.insert(
            0, noise | {"name": "Chance (to 95%)", "marker": {"color": theme.CHANCE_FILL}, "showlegend": True}
        )
        reading.append("A place with one window has its chance band in grey, and no interval.")
    yaxis = axis(type="category", range=[len(table) - 0.5, -0.5], dtick=1, tickfont={"size": 11}, showgrid=False)
    xaxis = value_axis(theme.LABELS["above_chance"], showgrid=True, zeroline=True, hoverformat=".2f")
    which = "places ranked" if leading.all() else f"the first {_MOST_RANKS} of {len(ranked):,} places"
    return Figure(
        f"{result.dataset.title}: {which} {words.when(result)}",
        " ".join([*reading, "Open dots cannot be told from noise."]),
        plot(traces, xaxis, yaxis, max(min(100 + 30 * len(table), 420), 200)),
        "places",
        lambda: table,
        {"Chance (to 95%)": Cells(["chance_band"])},
        half=True,
        trivial=len(table) < 2,
        on_click="openPlace",
    )


def against_size(result: CompareResult) -> Figure | None:
    table = result.ranked
    # Typical levels are raw values, which exports of private data do not have.
    if np.isnan(result.ranking.size_correlation) or "level" not in table:
        return None
    colour = theme.colour_of(result.dataset)
    marker = {"size": 7, "opacity": 0.75} if len(table) < 300 else {"size": 4, "opacity": 0.35}
    trace = dots(
        numbers(table["level"].clip(lower=0.5)), numbers(table["above_chance"]), "", colour, table["location"], marker
    )
    trace["hovertemplate"] = "%{text}: %{y:.2f}<extra></extra>"
    xaxis = axis(
        f"Typical level (median a {result.dataset.period.noun})",
        type="log",
        dtick="D2" if table["level"].max() < 100 else 1,
    )
    return Figure(
        f"{formats.subject(result.dataset, table['location'].tolist())}: predictability against size "
        f"{words.when(result)}",
        f"One dot a place; the rank correlation is {formats.score(result.ranking.size_correlation)}. With few cases, "
        "random scatter hides the pattern, whatever the disease does.",
        plot([trace], xaxis, value_axis(theme.LABELS["above_chance"]), 360),
        "places",
        lambda: table,
        half=True,
    )


def by_period(result: CompareResult) -> Figure | None:
    table = result.periods
    if len(table) < 2:
        return None
    colour = theme.colour_of(result.dataset)
    names = [PERIODS[name].adjective.capitalize() for name in table["period"]]
    trace = dots(names, numbers(table["above_chance"]), "", colour, marker={"size": 11}, mode="markers+text")
    trace |= {"text": [f" {formats.score(value)}" for value in table["above_chance"]], "textposition": "middle right"}
    trace["error_y"] = theme.error_bars(table["above_chance"], table["low"], table["high"], colour)
    return Figure(
        f"{formats.subject(result.dataset, result.dataset.parts)}: the same data at longer periods",
        f"Means, with 95% intervals where there are several windows. Each holds {result.settings.window} values, so "
        "those of longer periods span more time.",
        plot([trace], axis(range=[-0.5, len(names) - 0.5]), value_axis(theme.LABELS["above_chance"]), 360),
        "periods",
        half=True,
    )


def by_year(result: CompareResult) -> Figure:
    places = result.places.dropna(subset="above_chance")["location"]
    step = years_of(result.dataset).spanned_by(result.settings.window)
    years = list(range(result.years["year"].min(), result.years["year"].max() + 1, step))
    shown = result.years[result.years["location"].isin(places.head(_MOST_ROWS))]
    grid = shown.pivot_table("above_chance", "location", "year").reindex(places.head(_MOST_ROWS), columns=years)
    cells = theme.heat(
        years, [text(name) for name in grid.index], grid, theme.colour_of(result.dataset), "Above chance"
    )
    cells |= {"zmin": 0, "zmax": max(shown["above_chance"].quantile(0.99), 2 * _LOWEST_TOP), "ygap": 1}
    cells["hovertemplate"] = "%{y}, %{x}: %{z:.2f}<extra></extra>"
    yaxis = axis(type="category", autorange="reversed", dtick=1, tickfont={"size": 11}, showgrid=False)
    xaxis = axis("Year in which the window ends", tickformat="d", **({"dtick": 1} if len(years) < 7 else {}))
    which = f"The first {_MOST_ROWS} places" if len(places) > _MOST_ROWS else "Places"
    return Figure(
        f"{result.dataset.title}: each place, year by year",
        f"{which} in the order of their ranks. White years have no score, or only a partial one.",
        plot([cells], xaxis, yaxis, max(130 + 14 * len(grid), 240)),
        "years",
        lambda: shown,
        trivial=min(grid.shape) < 2,
    )


FIGURES: dict[str, FigureBuilder] = {
    "map": tile_map,
    "ranks": ranks,
    "size": against_size,
    "periods": by_period,
    "years": by_year,
}
LISTINGS = [
    Listing(
        "Places ranked",
        "places",
        RankedPlace,
        {
            "rank": Column("Rank", listing.number(",d")),
            "location": Column("Place"),
            "above_chance": Column("Above chance", listing.place_score),
            "q_value": Column("p, adjusted", listing.p_value),
            "years": Column("Windows", listing.number(",d")),
            "partial": Column("Partial", listing.flag("all partial")),
            "reported": Column("Reported", listing.number(".0%")),
            "level": Column("Typical level", listing.level),
            "low_counts": Column("Low counts", listing.flag("low")),
        },
        "Means over separate yearly windows, with 95% intervals. Each p allows for the number of places. The typical "
        f"level is a median, and counts are low where it is under {LOW_COUNT}.",
    )
]
