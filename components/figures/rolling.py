"""Predictability through time, and the inside of one window."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...core.analyses.definition import Result
from ...core.analyses.rolling import MOST_DRAWN, Rolling, notable_step
from ...core.data.dataset import Dataset
from ...core.findings import formats
from . import theme
from .chart import Figure, FigureBuilder
from .theme import Trace, along, axis, band, line, numbers, plot, value_axis

_MOST_PATTERNS = 10
_SHADE = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "line": {"width": 0}, "layer": "below"}
_REFERENCES = {"White noise": ("#3d4654", "solid"), "Sine wave": ("#b07d00", "solid")}


def through_time(result: Result[Rolling]) -> Figure:
    dataset, show = result.dataset, result.settings.show
    places = result.places["location"].head(MOST_DRAWN).tolist()
    own = theme.colour_of(dataset)
    colours = [own, *(colour for colour in theme.PALETTE if colour != own)]
    has_chance, has_values = "chance" in result.windows, "values" in result.tables
    show = "predictability" if show == "above_chance" and not has_chance else show
    bands: list[Trace] = []
    lines = []
    for number, (place, colour) in enumerate(zip(places, colours, strict=False)):
        windows = _rows_of(result.windows, number, len(result.places))
        x = along(windows["period"])
        if has_chance:
            low, high = (_as_shown(windows[edge], windows["chance"], show) for edge in ("chance_low", "chance_high"))
            fill = theme.faded(theme.CHANCE, 0.28 / len(places) ** 0.7)
            bands += band(x, low, high, "" if bands else "Chance (5–95%)", fill, legendrank=2000)
        lines.append(line(x, windows[show], place, colour, width=1.6, legendgroup=colour, showlegend=True))
        if has_values:
            values = _rows_of(result.tables["values"], number, len(result.places))
            lines += reported(values, place, colour, yaxis="y2", legendgroup=colour, showlegend=False)
    if "references" in result.tables:
        typical_chance = result.windows["chance"].mean() if has_chance else 0
        for name, windows in result.references.groupby("reference", sort=False):
            scores = _as_shown(windows["predictability"], typical_chance, show)
            bands.append(
                line(along(windows["period"]), scores, str(name), *_REFERENCES[str(name)], width=1, legendrank=3000)
            )

    span = _drawn_span(result, places)
    layout: dict[str, Any] = {"hovermode": "x unified", "hoversubplots": "axis", "shapes": _marks(result, span)}
    if has_values:
        layout["yaxis2"] = axis(
            dataset.unit or "Value", domain=[0.72, 1], rangemode="tozero", hoverformat=",.4~r", nticks=4
        )
    yaxis = value_axis(theme.LABELS[show], domain=[0, 0.66 if has_values else 1])
    yaxis["rangemode"] = "normal" if show == "entropy" else "tozero"
    xaxis = time_axis(dataset, "Last period of the window") | {"range": [str(end) for end in span]}
    side = "below" if show == "entropy" else "above"
    reading = f"Where the line is {side} the grey band, the window is more predictable than its shuffled values."
    return Figure(
        f"{formats.subject(dataset, places)}: {'entropy' if show == 'entropy' else 'predictability'} through time",
        (reading if has_chance else "No shuffles were run, so chance is not drawn.")
        + " Breaks have too many gaps, or no variation.",
        plot(bands + lines, xaxis, yaxis, 500 if has_values else 380, uirevision=str(span), **layout),
        "windows",
    )


def _rows_of(table: pd.DataFrame, number: int, places: int) -> pd.DataFrame:
    """The places follow each other, with as many rows each."""
    size = len(table) // places
    return table[number * size : (number + 1) * size]


def _as_shown(predictability: "pd.Series[float]", chance: Any, show: str) -> Any:
    return {"entropy": 1 - predictability, "above_chance": predictability - chance}.get(show, predictability)


def reported(values: pd.DataFrame, name: str, colour: str, **more: Any) -> list[Trace]:
    """A line broken at gaps, with a dot for each value that stands alone between two."""
    known = np.pad(values["value"].notna().to_numpy(), 1)
    alone = values[known[1:-1] & ~known[:-2] & ~known[2:]]
    dots = theme.dots(alone["period"].astype(str).tolist(), numbers(alone["value"]), name, colour, marker={"size": 2.5})
    return [
        line(along(values["period"]), values["value"], name, colour, width=1, **more),
        dots | more | {"hoverinfo": "skip", "showlegend": False},
    ]


def time_axis(dataset: Dataset, undated_title: str = "Position") -> dict[str, Any]:
    if dataset.period.dated:
        return axis(type="date", hoverformat="%-d %b %Y", fixedrange=False)
    return axis(undated_title, fixedrange=False)


def _drawn_span(result: Result[Rolling], places: list[str]) -> tuple[Any, Any]:
    """From the first to the last period that has anything to show."""
    table = result.tables.get("values", result.windows)
    drawn = len(table) // len(result.places) * len(places)
    periods = table["period"][:drawn][table.iloc[:drawn, 2].notna().to_numpy()]
    last = result.dataset.period.last_day(periods.max()) if result.dataset.period.dated else periods.max()
    return periods.min(), last


def _marks(result: Result[Rolling], span: tuple[Any, Any]) -> list[dict[str, Any]]:
    dataset, marks = result.dataset, []
    if dataset.period.dated and dataset.vaccine_year and span[0].year < dataset.vaccine_year <= span[1].year:
        marks.append(theme.marker_line(f"{dataset.vaccine_year}-01-01", f"Vaccine, {dataset.vaccine_year}"))
        if span[1].year - dataset.vaccine_year < (span[1].year - span[0].year) / 5:
            marks[-1]["label"]["xanchor"] = "right"
    if (step := notable_step(result)) is not None and result.settings.show != "entropy":
        direction, when = "fall" if step["after"] < step["before"] else "rise", step["step"]
        mark = theme.marker_line(
            str(when), f"Largest {direction}, {formats.last_day(dataset, when).split()[-1]}", theme.MUTED
        )
        marks.append(mark | {"yref": "y domain"})
    if dataset.provisional_from is not None and dataset.provisional_from <= span[1]:
        provisional = {"x0": str(dataset.provisional_from), "x1": str(span[1]), "fillcolor": "rgba(213,94,0,0.25)"}
        marks.append(_SHADE | provisional | {"name": "Provisional", "showlegend": True, "legendrank": 4000})
    return marks


def with_window_shaded(drawing: Figure, result: Result[Rolling]) -> Figure:
    """For the page, where the window is described below the figure."""
    window, layout = result.window.iloc[0], drawing.plot["layout"]
    shade = _SHADE | {"x0": str(window["first_period"]), "x1": str(window["period"]), "fillcolor": "#fdf0c8"}
    shade |= {"name": "Window described below", "showlegend": True, "legendrank": 5000}
    return replace(drawing, plot=drawing.plot | {"layout": layout | {"shapes": [shade, *layout["shapes"]]}})


def shapes(patterns: list[str], colour: str, **more: Any) -> Trace:
    """Each pattern as a little line, centred on x = 0, 1, 2, …"""
    ranks = np.array([[*map(int, pattern), np.nan] for pattern in patterns])
    d = ranks.shape[1] - 1
    x = np.arange(len(ranks))[:, None] + np.append(np.linspace(-0.26, 0.26, d), np.nan)
    style = {"mode": "lines+markers", "marker": {"size": 5}, "hoverinfo": "skip", "showlegend": False}
    return line({"x": numbers(x.ravel())}, ((ranks - 1) / (d - 1)).ravel(), "", colour, width=1.5) | style | more


def pattern_shares(result: Result[Rolling]) -> Figure | None:
    if "patterns" not in result.tables:
        return None
    table, window, colour = result.patterns, result.window.iloc[0], theme.colour_of(result.dataset)
    shown = table.nlargest(_MOST_PATTERNS, "share") if len(table) > _MOST_PATTERNS else table
    ranks = {"customdata": shown["pattern"].tolist(), "hovertemplate": "Ranks %{customdata}: %{y:.0%}"}
    bar = {"type": "bar", "x": np.arange(len(shown)), **ranks}
    traces = [bar | {"y": numbers(shown["share"]), "name": "This window", "marker": {"color": colour}}]
    if "share_before" in shown:
        before = {"y": numbers(shown["share_before"]), "name": "Earlier", "marker": {"color": theme.faded(colour, 0.3)}}
        traces.insert(0, bar | before)
    even = line({"x": [-0.5, len(shown) - 0.5]}, [1 / len(table)] * 2, "All equally likely", theme.CHANCE, "dash")
    traces += [even | {"hoverinfo": "skip"}, shapes(shown["pattern"].tolist(), theme.INK, yaxis="y2")]
    return Figure(
        f"Patterns in the window to {formats.last_day(result.dataset, window['period'])}",
        f"{'The commonest shapes' if len(shown) < len(table) else 'The shapes'} of {window['d']:.0f} values, "
        f"{result.dataset.period.count(window['tau'])} apart, in {window['location']}. Uneven bars mean low entropy.",
        plot(
            traces,
            axis(visible=False),
            value_axis("Share of patterns", domain=[0.2, 1], tickformat=".0%"),
            300,
            yaxis2=axis(visible=False, domain=[0, 0.17], range=[-0.2, 1.2]),
            bargap=0.3,
        ),
        "patterns",
        half=True,
    )


def pair_grid(result: Result[Rolling]) -> Figure | None:
    if "grid" not in result.tables:
        return None
    grid, colour = result.grid.pivot(index="d", columns="tau", values="entropy"), theme.colour_of(result.dataset)
    chosen = result.grid[result.grid["chosen"]].iloc[0]
    cells = theme.heat(grid.columns.tolist(), grid.index.tolist(), grid, colour, "Entropy H", xgap=3, ygap=3)
    cells |= {"reversescale": True, "zmax": 1, "zmin": min(result.grid["entropy"].min(), 0.6)}
    cells |= {"hovertemplate": "d = %{y}, τ = %{x}: H = %{z:.3f}<extra></extra>"}
    cells |= {"texttemplate": "%{z:.2f}", "textfont": {"size": 13}, "showscale": False} if grid.shape[1] <= 8 else {}
    corners = {"x0": chosen["tau"] - 0.5, "x1": chosen["tau"] + 0.5, "y0": chosen["d"] - 0.5, "y1": chosen["d"] + 0.5}
    return Figure(
        "Entropy at each d and τ",
        f"The window takes the outlined pair, d = {chosen['d']} and τ = {chosen['tau']}. Blank pairs have too few "
        "patterns.",
        plot(
            [cells],
            axis(f"Delay τ ({result.dataset.period.nouns})", dtick=1 + grid.shape[1] // 14),
            axis("Pattern length d", dtick=1, showgrid=False),
            300,
            shapes=[{"type": "rect", "line": {"color": theme.INK, "width": 2.5}, **corners}],
        ),
        "grid",
        half=True,
    )


CHARTS: dict[str, FigureBuilder] = {"rolling": through_time, "patterns": pattern_shares, "grid": pair_grid}
