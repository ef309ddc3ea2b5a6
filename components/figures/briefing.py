"""Each signal's latest year against earlier ones, as one figure for embeds and slides."""

from math import ceil
from typing import Any

import pandas as pd

from ...core.analyses import formats
from ...core.analyses.briefing import words
from ...core.analyses.briefing.result import BriefingResult, Signal
from ...core.phrases import listed
from . import theme
from .figure import Figure, FigureBuilder
from .theme import Trace, along, axis, dots, line, numbers, plot, value_axis

_ROW_HEIGHT = 200
_MOST_NAMED = 2  # signals
_CAPTION_SHARE = 0.24  # of a row's height
_DATES_SHARE = 0.18


def colour_of(result: BriefingResult, title: str) -> str:
    """A disease keeps its colour, whichever of its signals this is."""
    return theme.colour_of(result.dataset_titled(title))


def curves(result: BriefingResult) -> Figure:
    rows = Signal.of(result.signals)
    across = min(len(rows), 2)
    down = ceil(len(rows) / across)
    traces: list[Trace] = []
    layout: dict[str, Any] = {"annotations": [], "showlegend": False}
    for number, row in enumerate(rows):
        suffix = str(number + 1) if number else ""
        left = number % across / across
        top = 1 - number // across / down
        dataset = result.dataset_titled(row.data)
        x_domain = [left + 0.07 if left else 0, left + 1 / across - 0.02]
        y_domain = [top - (1 - _DATES_SHARE) / down, top - _CAPTION_SHARE / down]
        layout[f"xaxis{suffix}"] = axis(
            type="date",
            domain=x_domain,
            anchor=f"y{suffix}",
            showgrid=False,
            nticks=5,
            tickformat="%b",
            hoverformat="%-d %b",
        )
        layout[f"yaxis{suffix}"] = value_axis(
            "", domain=y_domain, anchor=f"x{suffix}", nticks=4, hoverformat=",.4~r", automargin=left == 0
        ) | ({"tickformat": ".1~%"} if formats.is_share(dataset) else {})
        latest = f"{words.latest_cell(row, dataset).value} in the {dataset.period.noun} to {formats.day(row.last_day)}"
        caption = f"<b>{theme.text(row.data)}</b><br>{latest}"
        layout["annotations"].append(
            {"text": caption + (" (old)" if row.old else ""), "x": x_domain[0], "y": y_domain[1], "align": "left"}
            | {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom", "showarrow": False}
        )
        traces += [trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for trace in _years(result, row.data)]
    titles = [formats.inside_sentence(row.data) for row in rows]
    named = listed(titles) if len(titles) <= _MOST_NAMED else f"{len(titles)} signals"
    return Figure(
        f"The latest year of {named}{words.in_place(result)}, against earlier years",
        "The coloured line is the latest year, and grey lines are the same stretch of earlier years.",
        plot(traces, layout.pop("xaxis"), layout.pop("yaxis"), max(down * _ROW_HEIGHT, 300), **layout),
        "signals",
        settings=f"As of {words.as_of(result)}.",
    )


def _years(result: BriefingResult, title: str) -> list[Trace]:
    """Earliest first, so that the latest lies on top. Private values that were withheld give none."""
    traces = []
    for years_back, year in reversed(years_of_signal(result, title).items()):
        name = formats.stretch(result.dataset_titled(title), *year["period"].iloc[[0, -1]]).partition(" ")[2]
        colour = theme.faded(theme.CHANCE, 0.55) if years_back else colour_of(result, title)
        traces.append(line(along(year["aligned"]), year["value"], name, colour, width=1 if years_back else 2.2))
        if not years_back:  # after a gap, a line alone would not show the latest value
            last = year.tail(1)
            traces.append(
                dots([str(last["aligned"].iloc[0].date())], numbers(last["value"]), name, colour, hoverinfo="skip")
            )
    return traces


def years_of_signal(result: BriefingResult, title: str) -> dict[Any, pd.DataFrame]:
    """Its curves by how many years back they lie, the latest first."""
    if result.curves is None:
        return {}
    return dict(list(result.curves[result.curves["data"] == title].groupby("years_back")))


FIGURES: dict[str, FigureBuilder] = {"curves": curves}
