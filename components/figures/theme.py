"""The look that every figure shares. Figures are plain dicts: Plotly's validation would cost more than the analysis."""

from html import escape
from typing import Any

import numpy as np
import pandas as pd

from ...core.analyses.formats import inside_sentence
from ...core.data.dataset import Dataset

Trace = dict[str, Any]
PlotSpec = dict[str, Any]

INK = "#1f2a37"
MUTED = "#5b6675"
GRID = "#e8ebef"
CHANCE = "#78828f"
CHANCE_FILL = "rgba(120,130,143,0.28)"
REFERENCE = "#b07d00"
FONT = "Inter, system-ui, -apple-system, Segoe UI, Helvetica, Arial, sans-serif"
CONFIG = {"displayModeBar": False, "showSendToCloud": False, "responsive": True, "showTips": False}
LABELS = {
    "predictability": "Predictability (1 − H)",
    "above_chance": "Predictability above chance",
    "entropy": "Entropy H",
}

# From Okabe and Ito's and Paul Tol's palettes, which hold up under colour blindness.
PALETTE = ["#0072b2", "#d55e00", "#009e73", "#882255", "#e69f00", "#332288", "#56b4e9", "#999933", "#cc79a7", "#44aa99"]
_DISEASES = {"measles": 0, "pertussis": 1, "whooping": 1, "influenza": 2, "polio": 3, "dengue": 4, "mumps": 5}
_DISEASES |= {"hepatitis": 6, "gonorrhea": 7, "chlamydia": 8, "covid-19": 5, "rsv": 4}
_OTHER = 9
_WIDEST_BAND = 0.4  # a wider one would flatten everything else in the chart


def text(value: Any) -> str:
    """Plotly reads tags in every label, so users' text is escaped."""
    return escape(str(value), quote=False)


def colours(datasets: Any) -> dict[str, str]:
    """Each data set's own colour by title, unless an earlier one has taken it."""
    taken: list[str] = []
    for dataset in datasets:
        usual = PALETTE[_DISEASES.get(dataset.title.lower().partition(" ")[0], _OTHER if len(datasets) > 1 else 0)]
        taken.append(next((colour for colour in [usual, *PALETTE] if colour not in taken), usual))
    return {dataset.title: colour for dataset, colour in zip(datasets, taken, strict=True)}


def colour_of(dataset: Dataset) -> str:
    return colours([dataset])[dataset.title]


def place_colours(dataset: Dataset) -> list[str]:
    """For its places, in the order in which they are drawn."""
    return list(dict.fromkeys([colour_of(dataset), *PALETTE]))


def faded(colour: str, opacity: float) -> str:
    return f"rgba({','.join(str(int(colour[start : start + 2], 16)) for start in (1, 3, 5))},{opacity})"


def numbers(values: Any) -> np.ndarray[Any, Any]:
    """Single precision is finer than a pixel, and halves what is sent."""
    return np.ascontiguousarray(values, np.float32)


def along(periods: Any) -> Trace:
    """The x of a trace over consecutive periods: a start and a step, where the steps are equal."""
    index = pd.Index(periods)
    if not isinstance(index, pd.DatetimeIndex):
        return {"x": index.to_numpy()}
    steps = np.diff(index.to_numpy("datetime64[ms]").astype(np.int64))
    if len(steps) and (steps == steps[0]).all():
        return {"x0": str(index[0].date()), "dx": int(steps[0])}
    return {"x": index.strftime("%Y-%m-%d").tolist()}


def xs_of(trace: Trace) -> np.ndarray[Any, Any]:
    """A trace's x, whichever way `along` gave it."""
    if "x" in trace:
        return np.asarray(trace["x"])
    days = np.datetime64(trace["x0"], "ms") + np.arange(len(trace["y"])) * np.timedelta64(trace["dx"], "ms")
    return np.asarray(days.astype("datetime64[D]"))


def line(x: Trace, y: Any, name: str, colour: str, dash: str = "solid", width: float = 2, **more: Any) -> Trace:
    style = {"mode": "lines", "line": {"color": colour, "width": width, "dash": dash}}
    return {"type": "scatter", **x, "y": numbers(y), "name": text(name), **style, **more}


def dots(x: Any, y: Any, name: str, colour: str, labels: Any = None, marker: Trace | None = None, **more: Any) -> Trace:
    trace = {"type": "scatter", "mode": "markers", "x": x, "y": y, "name": text(name)}
    hover = {} if labels is None else {"text": [text(label) for label in labels]}
    return trace | hover | {"marker": {"color": colour, "size": 7} | (marker or {})} | more


def band(x: Trace, low: Any, high: Any, name: str = "", fill: str = CHANCE_FILL, **more: Any) -> list[Trace]:
    """The area between two curves. It closes to nothing across gaps, which Plotly would otherwise bridge."""
    known = ~np.isnan(low)
    latest_known = np.maximum.accumulate(np.where(known, np.arange(len(known)), known.argmax()))
    floor = np.asarray(low)[latest_known]
    edge = {
        "type": "scatter",
        **x,
        "mode": "lines",
        "line": {"width": 0},
        "hoverinfo": "skip",
        "legendgroup": name,
    } | more
    top = {"y": numbers(np.where(np.isnan(high), floor, high)), "fill": "tonexty", "fillcolor": fill}
    return [edge | {"y": numbers(floor), "showlegend": False}, edge | top | {"name": name, "showlegend": bool(name)}]


def boxes(positions: list[Any], table: pd.DataFrame, colour: str, name: str = "", **more: Any) -> Trace:
    """Boxes from `five_numbers`: the whiskers cover everything."""
    parts = {"lowerfence": "low", "q1": "q25", "median": "median", "q3": "q75", "upperfence": "high"}
    style = {"line": {"color": colour, "width": 1.5}, "fillcolor": faded(colour, 0.25), "showlegend": bool(name)}
    values = {part: numbers(table[column]) for part, column in parts.items()}
    return {"type": "box", "x": positions, "name": text(name), "orientation": "v", **values, **style, **more}


def error_bars(values: Any, low: Any, high: Any, colour: str, thickness: float = 1.5) -> dict[str, Any]:
    """For a trace's `error_x` or `error_y`."""
    reach = {"array": numbers(high) - numbers(values), "arrayminus": numbers(values) - numbers(low)}
    return reach | {"color": colour, "width": 0, "thickness": thickness}


def mean_with_interval(
    x: list[Any], mean: float, low: float, high: float, name: str, colour: str, **more: Any
) -> list[Trace]:
    """A level line between two x, inside its 95% band. `name` must give the interval, as a wide band is left out."""
    level = line({"x": x}, [mean] * 2, name, INK, width=1.6, hoverinfo="skip", legendgroup=name, **more)
    if not high - low <= _WIDEST_BAND:
        return [level]
    return [*band({"x": x}, [low] * 2, [high] * 2, "", faded(colour, 0.14), legendgroup=name), level]


def shade(first: Any, last: Any, colour: str, name: str, **more: Any) -> dict[str, Any]:
    """A stretch of the x axis, named in the legend."""
    area = {"type": "rect", "x0": first, "x1": last, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    return area | {"fillcolor": colour, "line": {"width": 0}, "name": name, "showlegend": True, **more}


def chance_marks(positions: list[Any], values: Any, **more: Any) -> Trace:
    marker = {"symbol": "diamond", "size": 10, "line": {"color": "white", "width": 1}}
    return dots(positions, numbers(values), "Chance", CHANCE, marker=marker, **more)


def heat(x: list[Any], y: list[Any], z: Any, colour: str, label: str, **more: Any) -> Trace:
    bar = {
        "title": {"text": label, "side": "right", "font": {"size": 11}},
        "orientation": "h",
        "thickness": 10,
        "outlinewidth": 0,
    }
    bar |= {
        "len": 250,
        "lenmode": "pixels",
        "x": 1,
        "xanchor": "right",
        "y": 1,
        "yanchor": "bottom",
        "nticks": 4,
        "ypad": 4,
    }
    scale = {"colorscale": [[0, "#eef1f5"], [1, colour]], "colorbar": bar, "hoverongaps": False}
    return {"type": "heatmap", "x": x, "y": y, "z": numbers(z), **scale, **more}


def axis(title: str = "", **more: Any) -> dict[str, Any]:
    titled = {"title": {"text": text(title), "font": {"size": 12, "color": MUTED}, "standoff": 12}}
    look = {"gridcolor": GRID, "zerolinecolor": "#c5ccd6", "tickfont": {"color": MUTED}, "automargin": True}
    return titled | look | {"fixedrange": True} | more


def value_axis(title: str, **more: Any) -> dict[str, Any]:
    return axis(title, **{"hoverformat": ".3f", "rangemode": "tozero"} | more)


def marker_line(x: Any, label: str, colour: str = INK, position: str = "end") -> dict[str, Any]:
    """A labelled vertical line."""
    font = {"size": 11, "color": colour}
    caption = {"text": f" {label} ", "font": font, "textposition": position, "textangle": 0, "xanchor": "left"}
    caption["yanchor"] = "top" if position == "end" else "bottom"
    style = {"line": {"color": colour, "width": 1, "dash": "dot"}, "label": caption}
    return {"type": "line", "yref": "paper", "x0": x, "x1": x, "y0": 0, "y1": 1, **style}


def plot(traces: list[Trace], xaxis: dict[str, Any], yaxis: dict[str, Any], height: int = 360, **more: Any) -> PlotSpec:
    layout = {
        "height": height,
        "font": {"family": FONT, "size": 12, "color": INK},
        "margin": {"l": 10, "r": 12, "t": 12, "b": 10},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "traceorder": "normal"},
        "hoverlabel": {"bgcolor": "white", "bordercolor": GRID, "font": {"color": INK}, "namelength": -1},
        "xaxis": {"showgrid": False, "ticks": "outside", "tickcolor": GRID, "ticklen": 4, "zeroline": False} | xaxis,
        "yaxis": yaxis,
    }
    layout |= more
    if layout.get("hovermode") == "x unified":
        traces = [_with_unit(trace, layout) for trace in traces]
    return {"data": traces, "layout": layout}


def _with_unit(trace: Trace, layout: dict[str, Any]) -> Trace:
    """A tooltip gives each number with the title of its axis."""
    title = layout[trace.get("yaxis", "y").replace("y", "yaxis")]["title"]["text"]
    if "hoverinfo" in trace or not title:
        return trace
    unit = inside_sentence(title).replace("%{", "% {")  # Plotly would read a placeholder in users' text
    return {"hovertemplate": f"%{{y}} {unit}"} | trace
