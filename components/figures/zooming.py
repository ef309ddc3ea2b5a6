"""A chart of time, cut to some of its dates."""

import numpy as np

from .theme import PlotSpec, Trace, xs_of

_HEADROOM = 1.06


def zoomed(plot: PlotSpec, first: str, last: str) -> PlotSpec:
    """Plotly scales heights to the whole series, so a peak out of sight would flatten what is in sight."""
    ends = [first, last if last > first else f"{last} 23:59"]
    layout = plot["layout"] | {"xaxis": plot["layout"]["xaxis"] | {"range": ends}}
    tops: dict[str, float] = {}
    for trace in plot["data"]:
        if trace.get("visible", True) is True:
            axis = trace.get("yaxis", "y").replace("y", "yaxis")
            heights = np.asarray(trace["y"], float)[in_sight(trace, first, last)]
            tops[axis] = np.fmax.reduce(heights, initial=tops.get(axis, 0))
    for axis, top in tops.items():
        if top > 0:
            layout[axis] = layout[axis] | {"autorangeoptions": {"clipmax": float(_HEADROOM * top)}}
    return plot | {"layout": layout}


def in_sight(trace: Trace, first: str, last: str) -> slice:
    """A line runs on to the next point on either side. Dots do not."""
    days = xs_of(trace).astype("datetime64[D]")
    start = int(days.searchsorted(np.datetime64(first)))
    stop = int(days.searchsorted(np.datetime64(last), "right"))
    beyond = trace.get("mode") == "lines" and start < len(days) and stop > 0
    return slice(max(start - beyond, 0), stop + beyond)
