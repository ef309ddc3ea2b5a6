"""A figure in words, for those who cannot see it."""

from html import unescape

import numpy as np
import pandas as pd

from ...core.analyses import formats
from ...core.phrases import listed
from .figure import Figure
from .theme import Trace
from .viewing import is_zoomable, legend
from .zooming import in_sight

_KINDS = {"heatmap": "Heat map", "box": "Box plot", "bar": "Bar chart", "lines": "Line chart", "markers": "Dot plot"}
_MOST_RANGES = 6


def alt_text(shown: Figure, zoom: tuple[str, str] | None, with_numbers: bool) -> str:
    """Its kind, its axes, its lines and how far each ranges. `shown` is what `Viewing.figure` gives."""
    layout = shown.plot["layout"]
    traces = [trace for trace in shown.plot["data"] if "visible" not in trace]
    forms = {form for trace in traces for form in (trace["type"], trace.get("mode", "").partition("+")[0])}
    sentences = [next((kind for form, kind in _KINDS.items() if form in forms), "Chart"), shown.title]
    zoom = zoom if is_zoomable(shown) else None
    dates = f"dates from {' to '.join(formats.day(pd.Timestamp(day)) for day in zoom)}" if zoom else "dates"
    across = dates if layout["xaxis"].get("type") == "date" else _title(layout["xaxis"])
    upward = [_title(axis) for name, axis in layout.items() if name.startswith("yaxis")]
    axes = {"Across": across, "Up": "; ".join(filter(None, upward))}
    sentences += [f"{direction}: {title}" for direction, title in axes.items() if title]
    if names := legend(traces):
        sentences.append(f"It shows {listed(names)}")
    if with_numbers:
        sentences += _ranges(traces, zoom)[:_MOST_RANGES]
    return ". ".join(sentences) + "."


def _title(axis: Trace) -> str:
    return unescape(axis["title"]["text"])


def _ranges(traces: list[Trace], zoom: tuple[str, str] | None) -> list[str]:
    """Of what a tooltip would give, which leaves out bands and guides. A faint stretch counts with its line."""
    heights: dict[str, list[float]] = {}
    panels: dict[str, str] = {}
    for trace in traces:
        if trace.get("hoverinfo") == "skip":
            continue
        name = unescape(trace.get("meta") or trace.get("name") or ("Medians" if "median" in trace else "Values"))
        if panels.setdefault(name, trace.get("yaxis", "y")) != trace.get("yaxis", "y"):
            continue
        arrays = (np.asarray(trace[key]) for key in ("z", "median", "y", "x") if key in trace)
        values = next(array for array in arrays if array.dtype.kind != "U")
        values = values[in_sight(trace | {"mode": ""}, *zoom)] if zoom else values
        heights.setdefault(name, []).extend(values[np.isfinite(values)].tolist())
    return [f"{name}: {_span(min(values), max(values))}" for name, values in heights.items() if values]


def _span(*ends: float) -> str:
    return " to ".join(dict.fromkeys(f"{end:,.0f}" if abs(end) >= 100 else f"{end:.3g}" for end in ends))
