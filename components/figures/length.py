"""Predictability against window length."""

from typing import Any

import numpy as np
import pandas as pd

from ...core.analyses import formats
from ...core.analyses.length.result import LengthResult, Peak
from ...core.phrases import listed
from . import listing, theme
from .figure import Cells, Figure, FigureBuilder, settings_line
from .listing import Column, Listing
from .theme import PlotSpec, Trace, axis, band, line, numbers, plot, value_axis

_MOST_BANDS = 4
_MOST_NAMED = 3  # diseases
_SAME_CHANCE = 0.03
CHANCE_LINE = {"Chance": Cells(["chance"], apart=True)}


def curves_plot(
    curves: dict[str, pd.DataFrame],
    colours: dict[str, str],
    show: str,
    x_title: str,
    references: list[Trace] | None = None,
) -> PlotSpec:
    """Mean curves over the grey of chance. Bands are 95% intervals above chance, and else the middle half."""
    above = show == "above_chance"
    bands: list[Trace] = []
    lines = []
    for name, curve in curves.items():
        x = {"x": curve["length"].to_numpy()}
        colour = colours[name]
        low, high = curve[["low", "high"] if above else ["q25", "q75"]].to_numpy().T
        if len(curves) <= _MOST_BANDS and not np.isnan(low).all():
            # Overlapping fills would mix to the grey that stands for chance, so several bands are outlined instead.
            edge = {"line": {"width": 1, "dash": "dot", "color": colour}} if len(curves) > 1 else {}
            bands += band(x, low, high, "", theme.faded(colour, 0.04 if edge else 0.16), legendgroup=colour, **edge)
        lines.append(line(x, curve[show], name, colour, width=2.4, legendgroup=colour))
        if not above and _chances_differ(curves):
            lines.append(
                line(x, curve["chance"], f"Chance, {name}", colour, "dash", 1, legendgroup=colour, showlegend=False)
            )
    chance = pd.concat(curves.values()).groupby("length")["chance"].min()
    grey: Trace = {"fill": "tozeroy", "fillcolor": theme.CHANCE_FILL, "legendrank": 2000}
    heights = np.zeros(len(chance)) if above else chance
    bands.insert(0, line({"x": chance.index.to_numpy()}, heights, "Chance", theme.CHANCE, width=1.5, **grey))
    return plot(
        bands + lines + (references or []), axis(x_title), value_axis(theme.LABELS[show]), 440, hovermode="x unified"
    )


def _chances_differ(curves: dict[str, pd.DataFrame]) -> bool:
    """Whether one grey area would misstate some curve's chance."""
    if len(curves) == 1:
        return False
    by_length = pd.concat(curves.values()).groupby("length")["chance"]
    return bool((by_length.max() - by_length.min()).max() > _SAME_CHANCE)


def by_length(result: LengthResult) -> Figure:
    settings = result.settings
    above = settings.show == "above_chance"
    colours = theme.colours(result.datasets)
    curves = {str(title): curve for title, curve in result.curve.groupby("data", sort=False)}
    # Peaks are those of the curve above chance, and would not sit on the other curve's highest point.
    dots, marks = _peaks(result, curves, colours) if above else ([], [])
    nouns = result.dataset.period.nouns
    x_title = (
        f"Window length ({nouns})" if settings.group == "length" else f"{nouns.capitalize()} reported in the window"
    )
    drawn = curves_plot(curves, colours, settings.show, x_title, _references(result, curves) + dots)
    drawn["layout"]["shapes"] = marks if len(curves) == 1 else []
    reading = ["Lines are means over all windows of each length."]
    if len(curves) <= _MOST_BANDS:
        reading.append("Bands are 95% intervals." if above else "Bands hold the middle half of the windows.")
    if not above:
        reading.append(
            f"Only a line’s height above {'its dashed chance' if _chances_differ(curves) else 'the grey'} counts."
        )
    if dots:
        reading.append("A filled dot marks the peak, and an open one where it has halved.")
    longest = int(result.curve["length"].max()) if settings.group == "length" else settings.measured[-1]
    title = f"{_subject(result)}: predictability by window length"
    walks = {
        _walk_name(title, curves): Cells(["random_walk", "random_walk_above_chance"], curve.index, apart=True)
        for title, curve in curves.items()
    }
    lines = CHANCE_LINE | walks
    return Figure(title, " ".join(reading), drawn, "curve", lines=lines, settings=settings_line(result, window=longest))


def _subject(result: LengthResult) -> str:
    first, *others = result.datasets
    if not others:
        return formats.subject(first, result.settings.places(first))
    names = [first.title, *(formats.inside_sentence(dataset.title) for dataset in others)]
    diseases = listed(names) if len(names) <= _MOST_NAMED else f"{len(names)} diseases"
    return f"{diseases} {formats.in_places(result.settings.chosen(first))}"


def _walk_name(title: str, curves: dict[str, pd.DataFrame]) -> str:
    return "Random walk" if len(curves) == 1 else f"Random walk, {title}"


def _references(result: LengthResult, curves: dict[str, pd.DataFrame]) -> list[Trace]:
    above = result.settings.show == "above_chance"
    traces = []
    if result.settings.walk:
        for title, curve in curves.items():
            name = _walk_name(title, curves)
            scores = curve["random_walk_above_chance" if above else "random_walk"]
            traces.append(line({"x": curve["length"].to_numpy()}, scores, name, theme.INK, "dot", 1.5))
    if result.sir is not None:
        scores = result.sir["median"] - result.sir["chance"] if above else result.sir["median"]
        traces.append(
            line({"x": result.sir["length"].to_numpy()}, scores, "SIR outbreak", theme.REFERENCE, "dashdot", 1.5)
        )
    return traces


def _peaks(
    result: LengthResult, curves: dict[str, pd.DataFrame], colours: dict[str, str]
) -> tuple[list[Trace], list[dict[str, Any]]]:
    """A dot and a labelled line for each peak and half-length."""
    dots = []
    marks = []
    for row in Peak.of(result.horizons):
        heights = curves[row.data].set_index("length")["above_chance"]
        colour = colours[row.data]
        for length, symbol, label in ((row.peak, "circle", "Peak"), (row.half_length, "circle-open", "Halved")):
            if np.isfinite(length) and row.peak < row.longest:
                marker: dict[str, Any] = {"size": 10, "symbol": symbol, "line": {"width": 0 if label == "Peak" else 2}}
                dot = theme.dots([length], numbers([heights[length]]), label, colour, marker=marker)
                dots.append(dot | {"showlegend": False, "hoverinfo": "skip", "legendgroup": colour})
                marks.append(theme.marker_line(length, f"{label}<br> {length:.0f}", theme.MUTED, "start"))
    return dots, marks


FIGURES: dict[str, FigureBuilder] = {"length": by_length}
LISTINGS = [
    Listing(
        "Peaks",
        "horizons",
        Peak,
        {
            "data": Column("Disease"),
            "peak": Column("Peak at", listing.number(".0f")),
            "peak_above_chance": Column("Above chance there", listing.estimate),
            "half_length": Column("Halved at", listing.number(".0f")),
        },
        "Lengths are in periods, and intervals are 95%. A dash means no clear peak, or that it had not halved.",
        adapt=lambda result, table: table if len(table) > 1 and table["peak"].notna().any() else table[:0],
    )
]
