"""A chart of time, cut to some of its dates."""

import numpy as np

from ...core.arrays import Floats
from .theme import PlotSpec, Trace

_HEADROOM = 1.06


def zoomed(plot: PlotSpec, first: str, last: str) -> PlotSpec:
    """Plotly scales heights to the whole series, so a peak out of sight would flatten what is in sight."""
    ends = [first, last if last > first else f"{last} 23:59"]
    layout = plot["layout"] | {"xaxis": plot["layout"]["xaxis"] | {"range": ends}}
    tops: dict[str, float] = {}
    for trace in plot["data"]:
        if trace.get("visible", True) is True:
            axis = trace.get("yaxis", "y").replace("y", "yaxis")
            tops[axis] = np.fmax.reduce(_heights_between(trace, first, last), initial=tops.get(axis, 0))
    for axis, top in tops.items():
        if top > 0:
            layout[axis] = layout[axis] | {"autorangeoptions": {"clipmax": float(_HEADROOM * top)}}
    return plot | {"layout": layout}


def _heights_between(trace: Trace, first: str, last: str) -> Floats:
    heights = np.asarray(trace["y"], float)
    if "x" in trace:
        days = np.array(trace["x"], "datetime64[ms]")
    else:
        days = np.datetime64(trace["x0"], "ms") + np.arange(len(heights)) * np.timedelta64(trace["dx"], "ms")
    start, stop = np.searchsorted(days, np.array([first, last], "datetime64[ms]"))
    # A line runs on to the next point on either side. Dots do not.
    beyond = trace.get("mode") == "lines"
    return heights[max(start - beyond, 0) : stop + beyond]
