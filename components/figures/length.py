"""Predictability against window length."""

from typing import Any

import numpy as np
import pandas as pd

from ...core.analyses.definition import Result
from ...core.analyses.length import Length
from ...core.findings import formats
from . import theme
from .chart import Figure, FigureBuilder
from .theme import PlotSpec, Trace, axis, band, line, numbers, plot, value_axis

_MOST_BANDS, _SAME_CHANCE = 4, 0.03


def curves_plot(
    curves: dict[str, pd.DataFrame],
    colours: dict[str, str],
    show: str,
    x_title: str,
    references: list[Trace] | None = None,
) -> PlotSpec:
    """Mean curves with their interquartile bands, over the grey of chance."""
    above, bands, lines = show == "above_chance", [], []
    own_chances = not above and _chances_differ(curves)
    for name, curve in curves.items():
        x, baseline = {"x": curve["length"].to_numpy()}, curve["chance"] if above else 0
        if len(curves) <= _MOST_BANDS:
            # Overlapping fills would mix to the grey that stands for chance, so several bands are outlined instead.
            edge = {"line": {"width": 1, "dash": "dot", "color": colours[name]}} if len(curves) > 1 else {}
            fill, group = theme.faded(colours[name], 0.04 if edge else 0.16), colours[name]
            bands += band(x, curve["q25"] - baseline, curve["q75"] - baseline, "", fill, legendgroup=group, **edge)
        lines.append(line(x, curve[show], name, colours[name], width=2.4, legendgroup=colours[name]))
        if own_chances:
            own: Trace = {"legendgroup": colours[name], "showlegend": False}
            lines.append(line(x, curve["chance"], f"Chance, {name}", colours[name], "dash", 1, **own))
    chance = pd.concat(curves.values()).groupby("length")["chance"].min() * (not above)
    grey: Trace = {"fill": "tozeroy", "fillcolor": theme.CHANCE_FILL, "legendrank": 2000}
    bands.insert(0, line({"x": chance.index.to_numpy()}, chance, "Chance", theme.CHANCE, width=1.5, **grey))
    layout: PlotSpec = {"hovermode": "x unified", "height": 440}
    return plot(bands + lines + (references or []), axis(x_title), value_axis(theme.LABELS[show]), **layout)


def _chances_differ(curves: dict[str, pd.DataFrame]) -> bool:
    """Whether one grey area would misstate some curve's own chance."""
    by_length = pd.concat(curves.values()).groupby("length")["chance"]
    return bool((by_length.max() - by_length.min()).max() > _SAME_CHANCE)


def by_length(result: Result[Length]) -> Figure:
    settings, colours = result.settings, theme.colours(result.datasets)
    curves = {str(title): curve for title, curve in result.curve.groupby("data", sort=False)}
    above, references, marks = settings.show == "above_chance", [], []
    for title, curve in curves.items() if settings.walk else ():
        name = "Random walk" if len(curves) == 1 else f"Random walk, {title}"
        scores = curve["random_walk"] - curve["chance"] * above
        references.append(line({"x": curve["length"].to_numpy()}, scores, name, theme.INK, "dot", 1.5))
    if "sir" in result.tables:
        scores = result.sir["median"] - result.sir["chance"] * above
        references.append(
            line({"x": result.sir["length"].to_numpy()}, scores, "SIR outbreak", "#b07d00", "dashdot", 1.5)
        )
    for row in result.horizons.to_dict("records"):
        heights = curves[row["data"]].set_index("length")[settings.show]
        for key, symbol, label in (("peak", "circle", "Peak"), ("half_length", "circle-open", "Half-length")):
            if np.isfinite(row[key]):
                marker: dict[str, Any] = {"size": 10, "symbol": symbol, "line": {"width": 2 * (key != "peak")}}
                dot = theme.dots([row[key]], numbers([heights[row[key]]]), label, colours[row["data"]], marker=marker)
                references.append(dot | {"showlegend": False, "hoverinfo": "skip", "legendgroup": colours[row["data"]]})
                marks.append(theme.marker_line(row[key], f"{label}<br> {row[key]:.0f}", theme.MUTED))
    nouns = result.dataset.period.nouns
    x_title = (
        f"Window length ({nouns})" if settings.group == "length" else f"{nouns.capitalize()} reported in the window"
    )
    drawn = curves_plot(curves, colours, settings.show, x_title, references)
    drawn["layout"]["shapes"] = marks if len(curves) == 1 else []
    baseline = "its own dashed chance" if not above and _chances_differ(curves) else "the grey"
    subject = formats.subject(result.dataset, settings.places(result.dataset)) if len(curves) == 1 else "Diseases"
    return Figure(
        f"{subject}: predictability by window length",
        f"Lines are means{', and their bands hold the middle half of all windows' * (len(curves) <= _MOST_BANDS)}. "
        f"Only a line’s height above {baseline} counts."
        + " A filled dot marks a peak above chance, an open one where it has halved."
        * bool(marks),
        drawn,
        "curve",
    )


CHARTS: dict[str, FigureBuilder] = {"length": by_length}
