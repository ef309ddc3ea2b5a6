"""The outlook: recent values, and a range that widens into the usual one."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd

from ...core.analyses import formats
from ...core.analyses.outlook import words
from ...core.analyses.outlook.result import Step, WithOutlook
from . import theme
from .figure import Cells, Figure, FigureBuilder
from .rolling import time_axis
from .theme import Trace, axis, band, dots, line, numbers, plot, value_axis

_HEIGHT = 420
_USUAL_FILL = "rgba(120,130,143,0.17)"
_FLATTENED = 6  # a range that reaches so many times the last value leaves that no room on a plain axis
_LINES = {
    "Usual range": Cells(["usual_low", "usual_high"]),
    "80% range": Cells(["low_80", "high_80"]),
    "50% range": Cells(["low_50", "high_50"]),
    "Outlook": Cells(["median"]),
}
_LATER_MARKERS: dict[str, Trace] = {
    "Probably incomplete": {"symbol": "x", "size": 9},
    "What then happened": {"color": "white", "line": {"color": theme.INK, "width": 1.6}},
}


def fan(result: WithOutlook, horizon: tuple[int, str] | None = None) -> Figure:
    """`horizon` is a lead to mark, with its label."""
    dataset = result.dataset
    made_on = formats.last_day(dataset, result.origin.period)
    title = f"{formats.subject(dataset, [result.origin.location])}: the outlook from {made_on}"
    if result.course is None:
        notice = {"text": "<br>".join(textwrap.wrap(words.WITHHELD, 60)), "showarrow": False}
        empty = plot([], axis(visible=False), axis(visible=False), 160, annotations=[notice])
        return Figure(title, "", empty, "origin", trivial=True, withheld=True)
    course = result.course.set_index("lead", drop=False)
    # The ranges open from the last value.
    course.loc[0, ["low_80", "low_50", "median", "high_50", "high_80"]] = course["value"][0]
    days = dataset.period.last_day(course["period"])
    course["x"] = days.dt.strftime("%Y-%m-%d") if dataset.period.dated else days
    colour = theme.colour_of(dataset)
    traces = [*_usual(course), *_ranges(result, course, colour), *_values(result, course)]
    marks = [theme.marker_line(course["x"][horizon[0]], horizon[1])] if horizon else []
    for mark in marks:
        mark["label"]["xanchor"] = "right"
    yaxis = _value_axis(result, course)
    reading = ["Values should fall in the dark range half of the time, and in the light one eight times in ten."]
    if course["usual_low"].notna().any():
        reading.append("Grey is what one would expect without recent data.")
    if yaxis["type"] == "log":
        reading.append("The scale is logarithmic, so steady growth is a straight line.")
    xaxis = time_axis(dataset) | {"tickangle": 0, "nticks": 6}
    if dataset.period.days:
        xaxis["tickformat"] = "%-d %b\n%Y"
    drawn = plot(traces, xaxis, yaxis, _HEIGHT, shapes=marks, hovermode="x unified")
    values = {name: Cells(["value"], rows.index) for name, rows in _kinds_of_value(result, course).items()}
    return Figure(title, " ".join(reading), drawn, "course", lambda: course.drop(columns="x"), _LINES | values)


def _x(rows: pd.DataFrame) -> Trace:
    return {"x": rows["x"].tolist()}


def _usual(course: pd.DataFrame) -> list[Trace]:
    if course["usual_low"].isna().all():
        return []
    low, high = course["usual_low"], course["usual_high"]
    return band(_x(course), low, high, "Usual range", _USUAL_FILL, legendgroup="usual", legendrank=9)


def _ranges(result: WithOutlook, course: pd.DataFrame, colour: str) -> list[Trace]:
    ahead = course.loc[0:]
    x = _x(ahead)
    hover = [f"{words.between(step, result.dataset)} (80%)" for step in Step.of(ahead.loc[1:])]
    unseen = {"marker": {"opacity": 0}, "showlegend": False, "hovertemplate": "%{text}", "meta": "Outlook"}
    return [
        *band(
            x, ahead["low_80"], ahead["high_80"], "80% range", theme.faded(colour, 0.22), legendgroup="80", legendrank=4
        ),
        *band(
            x, ahead["low_50"], ahead["high_50"], "50% range", theme.faded(colour, 0.38), legendgroup="50", legendrank=3
        ),
        line(x, ahead["median"], "Outlook", colour, width=2.4, hoverinfo="skip", legendrank=2),
        dots(x["x"][1:], numbers(ahead["median"].loc[1:]), "Likely", colour, hover) | unseen,
    ]


def _kinds_of_value(result: WithOutlook, course: pd.DataFrame) -> dict[str, pd.DataFrame]:
    later = course.loc[1:].dropna(subset="value")
    doubtful = int(result.origin.incomplete)
    return {
        "Reported": course.loc[:0],
        "Probably incomplete": later.iloc[:doubtful],
        "What then happened": later.iloc[doubtful:],
    }


def _values(result: WithOutlook, course: pd.DataFrame) -> list[Trace]:
    kinds = _kinds_of_value(result, course)
    past = kinds["Reported"]
    reported = line(_x(past), past["value"], "Reported", theme.INK, mode="lines+markers", marker={"size": 5})
    traces = [reported | {"legendrank": 1, "cliponaxis": False}]
    for name, marker in _LATER_MARKERS.items():
        if len(rows := kinds[name]):
            more = {"legendrank": 5, "cliponaxis": False}
            traces.append(dots(rows["x"].tolist(), numbers(rows["value"]), name, theme.INK, None, marker, **more))
    return traces


def _value_axis(result: WithOutlook, course: pd.DataFrame) -> dict[str, Any]:
    dataset = result.dataset
    central = course[["value", "median"]]
    top = course[["value", "high_80", "usual_high"]].max().max()
    unit = dataset.unit_in(result.origin.location) or "Value"
    share = formats.is_share(dataset)
    written = {"tickformat": ".3~%" if share else ",~r", "hoverformat": ".3~%" if share else ",.4~r"}
    if central.min().min() > 0 and top > _FLATTENED * course["value"][0]:
        lowest = central.min().min()
        bottom = np.clip(course["low_80"].min() / 1.2, lowest / 10, lowest / 2)
        limits = np.log10([bottom, 1.3 * top])
        return axis(unit, type="log", range=limits.tolist(), dtick="D2" if np.ptp(limits) < 3.5 else 1, **written)
    # With zeros there is no log scale, so the widest ranges run off the top.
    top = min(top, 2 * max(central.max().max(), course["high_80"][2]))
    return value_axis(unit, type="linear", range=[0, 1.08 * float(top) or 1], **written)


FIGURES: dict[str, FigureBuilder] = {"outlook": fan}
