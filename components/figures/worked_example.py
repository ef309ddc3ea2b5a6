"""The picture that teaches the method, scored by the real engine."""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from ...core.entropy import windows
from ...core.entropy.measuring import histograms
from ...core.entropy.method import Method
from ...core.entropy.panel import Panel
from ...core.entropy.scoring import score
from . import theme
from .one_window import shapes
from .theme import PALETTE, PlotSpec, axis, line, plot

_CASES = np.array([4, 2, 7, 12, 20, 31, 44, 55, 62, 54, 45, 33, 24, 28, 17, 11, 6, 3], float)
_PICKED = {3: "rising", 7: "a peak", 14: "falling"}  # by the position of their first value


class Example(NamedTuple):
    plot: PlotSpec
    patterns: int
    entropy: float
    chance: float
    above_chance: float


def worked_example() -> Example:
    panel = Panel.prepare(_CASES, ["example"], None, Method(d=(3, 3), tau=(1, 1)))
    window = windows.whole(len(_CASES))
    codes, _ = panel.patterns(0)
    counts = histograms(panel, 0, window)[0]
    scores = score(panel, window, 999)

    weeks = np.arange(1, len(_CASES) + 1)
    marked: theme.Trace = {"mode": "lines+markers", "hoverinfo": "skip"}
    traces = [line({"x": weeks}, _CASES, "", "#aab2bd", **marked)]
    bar_colours = ["#aab2bd"] * len(counts)
    labels = []
    for (start, name), colour in zip(_PICKED.items(), PALETTE, strict=False):
        traces.append(
            line(
                {"x": weeks[start : start + 3]},
                _CASES[start : start + 3],
                name,
                colour,
                width=4,
                marker={"size": 9},
                **marked,
            )
        )
        bar_colours[codes[start]] = colour
        place = {
            "x": start + 2,
            "y": _CASES[start + 1],
            "xanchor": "right" if name == "rising" else "left",
            "yshift": 12,
        }
        labels.append({"text": f"  {name}  ", "font": {"color": colour, "weight": 600}, "showarrow": False, **place})
    bars = {
        "type": "bar",
        "x": np.arange(len(counts)),
        "y": counts,
        "marker": {"color": bar_colours},
        "hoverinfo": "skip",
    }
    traces.append(
        bars | {"xaxis": "x2", "yaxis": "y2", "texttemplate": "%{y}", "textposition": "outside", "cliponaxis": False}
    )
    traces.append(shapes(["".join(ranks) for ranks in permutations("123")], theme.INK, xaxis="x2", yaxis="y3"))
    layout = {
        "xaxis2": axis(visible=False, anchor="y2"),
        "yaxis2": axis("Times seen", domain=[0.11, 0.38], anchor="x2", nticks=3),
        "yaxis3": axis(visible=False, domain=[0, 0.09], anchor="x2", range=[-0.2, 1.2]),
    }
    drawn = plot(
        traces, axis("Week"), axis("Cases", domain=[0.54, 1]), 480, showlegend=False, annotations=labels, **layout
    )
    return Example(
        drawn, int(counts.sum()), scores.found.entropy.item(), scores.chance.item(), scores.above_chance.item()
    )
