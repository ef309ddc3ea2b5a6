"""Each signal's recent values and outlook against earlier years, as one figure for embeds and slides."""

from collections import defaultdict
from math import ceil
from typing import Any

import pandas as pd

from ...core.analyses import formats
from ...core.analyses.briefing import words
from ...core.analyses.briefing.result import BriefingResult, Signal
from ...core.data.dataset import Dataset
from ...core.phrases import listed
from . import theme
from .figure import Cells, Figure, FigureBuilder
from .theme import Trace, along, axis, dots, line, numbers, plot, value_axis

_ROW_HEIGHT = 200
_MOST_NAMED = 2  # signals
_CAPTION_SHARE = 0.24  # of a row's height
_DATES_SHARE = 0.18
_INCOMPLETE = "Probably incomplete"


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
        value = "Withheld" if pd.isna(row.level) else words.level(row.level, dataset)
        latest = f"{value}, {dataset.period.noun} to {formats.day(row.level_day)}. {words.direction(row, dataset)}"
        caption = f"<b>{theme.text(row.data)}</b><br>{latest}"
        layout["annotations"].append(
            {"text": caption + (" (old)" if row.old else ""), "x": x_domain[0], "y": y_domain[1], "align": "left"}
            | {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom", "showarrow": False}
        )
        traces += [trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for trace in _years(result, row)]
    titles = [formats.inside_sentence(row.data) for row in rows]
    named = listed(titles) if len(titles) <= _MOST_NAMED else f"{len(titles)} signals"
    return Figure(
        f"{named}{words.in_place(result)}: recent values and the outlook, against earlier years",
        "Eight times in ten, values should fall in the shaded range. Grey lines are the same stretch of earlier years.",
        plot(traces, layout.pop("xaxis"), layout.pop("yaxis"), max(down * _ROW_HEIGHT, 300), **layout),
        "signals" if result.curves is None else "curves",
        settings=f"As of {words.as_of(result)}.",
        lines=_lines(result),
    )


def _years(result: BriefingResult, row: Signal) -> list[Trace]:
    """Earliest first, so that the latest lies on top. Private values that were withheld give none."""
    dataset = result.dataset_titled(row.data)
    colour = theme.colour_of(dataset)
    traces = []
    for year in reversed(years_of_signal(result, row.data)):
        days = dataset.period.last_day(year["aligned"])
        x = along(days)
        name = _name(year, dataset)
        if year["years_back"].any():
            traces.append(line(x, year["value"], name, theme.faded(theme.CHANCE, 0.55), width=1))
            continue
        ahead = year["median"].notna()
        if ahead.any():
            low, median, high = (year[name][ahead] for name in ("low_80", "median", "high_80"))
            traces += theme.band(along(days[ahead]), low, high, "80% range", theme.faded(colour, 0.22))
            traces.append(line(along(days[ahead]), median, "Outlook", colour, "dot"))
        used = days <= row.level_day
        traces.append(line(x, year["value"].where(used), name, colour, mode="lines+markers", marker={"size": 4}))
        if row.incomplete:
            doubtful = numbers(year["value"].mask(used))
            dates = days.dt.strftime("%Y-%m-%d").tolist()
            traces.append(dots(dates, doubtful, _INCOMPLETE, theme.INK, marker={"symbol": "x"}))
    return traces


def _name(year: pd.DataFrame, dataset: Dataset) -> str:
    return formats.stretch(dataset, *year["period"].iloc[[0, -1]]).partition(" ")[2]


def _lines(result: BriefingResult) -> dict[str, Cells]:
    """Signals share the names of their lines."""
    rows: dict[str, list[int]] = defaultdict(list)
    for row in Signal.of(result.signals):
        dataset = result.dataset_titled(row.data)
        for year in years_of_signal(result, row.data):
            used = dataset.period.last_day(year["period"]) <= row.level_day
            rows[_name(year, dataset)].extend(year.index[used])
            rows[_INCOMPLETE].extend(year.index[~used])
    values = {name: Cells(["value"], pd.Index(held)) for name, held in rows.items()}
    return values | {"80% range": Cells(["low_80", "high_80"]), "Outlook": Cells(["median"])}


def years_of_signal(result: BriefingResult, title: str) -> list[pd.DataFrame]:
    """Its curves, the latest year first."""
    if result.curves is None:
        return []
    return [year for _, year in result.curves[result.curves["data"] == title].groupby("years_back")]


FIGURES: dict[str, FigureBuilder] = {"curves": curves}
