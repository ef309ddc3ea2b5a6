"""Before and after a vaccine."""

import numpy as np
import pandas as pd

from ...core.analyses.definition import Result
from ...core.analyses.vaccine import Vaccine
from ...core.findings import formats
from . import theme
from .chart import Figure, FigureBuilder, Listing
from .theme import axis, band, dots, line, numbers, plot, text, value_axis

MOST_ROWS = 60
_COMPARISONS = ["Both before<br>(pre–pre)", "One each side<br>(pre–post)", "Both after<br>(post–post)"]
_DIVERGENCE = "JS divergence (bits)"


def divergence_boxes(result: Result[Vaccine]) -> Figure:
    table, colour = result.boxes, theme.colour_of(result.dataset)
    traces = [theme.boxes(_COMPARISONS, table, colour)]
    if "chance" in table:
        traces.append(theme.chance_marks(_COMPARISONS, table["chance"]))
    # The whiskers reach far, so the view stops where the boxes can still be compared.
    top = min(table["high"].max(), 2.2 * table["q75"].max())
    return Figure(
        f"{result.dataset.title}: how much years differ, around {result.settings.year}",
        "Every pair of years within a place. If the patterns shifted, pairs that straddle the year differ most. "
        "Whiskers may run off the top.",
        plot(traces, axis(tickangle=0), value_axis(_DIVERGENCE, range=[0, top]), 380),
        "boxes",
        half=True,
    )


def divergence_map(result: Result[Vaccine]) -> Figure:
    place, year = result.settings.focus(result.dataset), result.settings.year
    note = ""
    if place not in result.locations["location"].to_numpy():
        note, place = f" {place} has too few windows on one side.", result.locations["location"].iloc[0]
    pairs = result.pairs[result.pairs["location"] == place]
    step = -(-result.settings.window // result.dataset.period.per_year)
    years = np.arange(pairs["first_year"].min(), pairs["second_year"].max() + 1, step)
    matrix = np.full((len(years), len(years)), np.nan)
    first, second = ((pairs[side].to_numpy() - years[0]) // step for side in ("first_year", "second_year"))
    matrix[first, second] = matrix[second, first] = pairs["js"]
    matrix[first, first] = matrix[second, second] = 0
    cells = theme.heat(years.tolist(), years.tolist(), matrix, theme.colour_of(result.dataset), _DIVERGENCE)
    cells |= {"zmin": 0, "zmax": pairs["js"].quantile(0.98), "hovertemplate": "%{x} and %{y}: %{z:.3f}<extra></extra>"}
    upright = theme.marker_line(year, "")
    level = upright | {"xref": "paper", "yref": "y", "x0": 0, "x1": 1, "y0": year, "y1": year}
    return Figure(
        f"{formats.subject(result.dataset, [place])}: year against year",
        f"Darker cells are pairs of years whose patterns differ more. The dotted lines mark {year}.{note}",
        plot([cells], axis(), axis(showgrid=False), 380, shapes=[upright, level]),
        "pairs",
        half=True,
    )


def changes(result: Result[Vaccine]) -> Figure:
    table, colour = result.locations.sort_values("change"), theme.colour_of(result.dataset)
    cut = len(table) > MOST_ROWS
    table = pd.concat([table.head(MOST_ROWS // 2), table.tail(MOST_ROWS // 2)]) if cut else table
    names = [text(name) for name in table["location"]]
    links = np.column_stack([table["before"], table["after"], np.full(len(table), np.nan)]).ravel()
    traces = [
        line({"x": numbers(links)}, [], "", "#c5ccd6", showlegend=False, hoverinfo="skip")
        | {"y": np.repeat(names, 3).tolist()},
        dots(numbers(table["before"]), names, "Before", colour, marker={"symbol": "circle-open", "line": {"width": 2}}),
        dots(numbers(table["after"]), names, "After", colour, marker={"size": 8}),
    ]
    if "thinned" in table:
        traces.append(
            dots(numbers(table["thinned"]), names, "Before, thinned", theme.INK, marker={"symbol": "x-thin-open"})
        )
    yaxis = axis(type="category", range=[len(table) - 0.5, -0.5], dtick=1, tickfont={"size": 11}, showgrid=False)
    xaxis = value_axis(theme.LABELS["above_chance"], showgrid=True, zeroline=True)
    return Figure(
        f"Each place, before and after {result.settings.year}",
        f"The mean over each era’s years, largest fall first{f'; the {MOST_ROWS} extremes' * cut}. Zero is chance.",
        plot(traces, xaxis, yaxis, max(110 + 14 * len(table), 260), hovermode="y unified"),
        "locations",
    )


def candidate_years(result: Result[Vaccine]) -> Figure:
    table, year = result.years, result.settings.year
    x, limit = {"x": table["year"].to_numpy()}, np.full(len(table), result.overall["chance_high"].iloc[0])
    traces = band(x, 0 * limit, limit, f"Chance at {year} (to 95%)", legendrank=2000)
    traces.append(line(x, table["separation"], "Shift", theme.colour_of(result.dataset), mode="lines+markers"))
    return Figure(
        "Would other years test as a shift too?",
        "The same statistic with each year in turn as the divide: divergence between the eras minus that within them.",
        plot(
            traces,
            axis("Dividing year", tickformat="d"),
            value_axis("Shift (bits)", hoverformat=".4f"),
            300,
            shapes=[theme.marker_line(year, str(year))],
            hovermode="x unified",
        ),
        "years",
    )


CHARTS: dict[str, FigureBuilder] = {
    "boxes": divergence_boxes,
    "heatmap": divergence_map,
    "years": candidate_years,
    "places": changes,
}
LISTINGS = [
    Listing(
        "Each era’s level and gaps",
        "locations",
        {
            "location": ("Place", ""),
            "before": ("Above chance before", ".2f"),
            "after": ("After", ".2f"),
            "thinned": ("Before, thinned", ".2f"),
            "change_q_value": ("p, change", "p"),
            "q_value": ("p, patterns", "p"),
            "level_before": ("Level before", "level"),
            "level_after": ("Level after", "level"),
            "missing_before": ("Gaps before", ".0%"),
            "missing_after": ("Gaps after", ".0%"),
        },
        "Level is the median value. p-values are adjusted for the number of places; below 0.05, reshuffling the years "
        "rarely gives as large a difference.",
    )
]
