"""A figure with the words that go around it."""

import textwrap
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from ...core.analyses import formats
from ...core.analyses.definition import Datasets, Result
from ...core.entropy.method import Method
from .theme import INK, MUTED, PlotSpec, text

# 6.5 inches at 300 dpi.
WORD_PAGE_WIDTH = 780
WORD_PAGE_SCALE = 2.5
# Pixels.
_TITLE_BASELINE = 26
_TITLE_LINE = 21
_FOOTER_LINE = 14
_AXIS_ROOM = 62

METHOD_SETTINGS = tuple(name for name in Method.options() if name != "seed")
_NEVER_IN_FOOTER = ("location", "show", "at", "at_location", "lengths", "starts", "references", "walk", "sir", "part")
_ALWAYS_IN_FOOTER = ("d", "tau", "window", "r0", "infectious_days", "population", "coverage")


class Cells(NamedTuple):
    """The part of a figure's rows that goes blank when one of its lines is hidden."""

    columns: Sequence[str] = ()  # by default the rows go altogether
    rows: pd.Index | None = None  # by default all
    apart: bool = False  # the line outlasts these rows, or pools them, so its own points are exported too


@dataclass(frozen=True)
class Figure:
    title: str  # names the disease and place, so that it stands alone
    reading: str  # how to read it
    plot: PlotSpec
    table: str  # holds its numbers
    rows: Callable[[], pd.DataFrame] | None = None  # those that it draws, unless that is the table as it stands
    lines: Mapping[str, Cells] = field(default_factory=dict)  # by name or `meta`; a place or data set needs none
    half: bool = False  # fits beside another
    trivial: bool = False  # says nothing on these data, so pages and reports leave it out
    withheld: bool = False  # holds only a notice that its values are private
    on_click: str = ""  # a function of the page's script
    settings: str = ""  # by default, all of the result's
    source: str = ""

    @property
    def footer(self) -> str:
        return " ".join(filter(None, [self.source, self.settings]))

    def titled(self) -> PlotSpec:
        """The plot with its title and source inside, for use away from the page."""
        title = _wrapped(self.title, 76)
        footer = _wrapped(f"{self.reading} {self.footer}", 112)
        layout = self.plot["layout"]
        top = 20 + _TITLE_LINE * len(title)
        bottom = 16 + _FOOTER_LINE * len(footer)
        height = layout["height"] + top + bottom
        heading = {
            "text": "<br>".join(title),
            "font": {"size": 16, "color": INK, "weight": 600},
            "xref": "container",
            "yref": "container",
            "x": 0.012,
            "y": 1 - _TITLE_BASELINE / height,
            "yanchor": "bottom",  # of the first line. Any other anchor moves with the number of lines
        }
        note = {"text": "<br>".join(footer), "font": {"size": 10, "color": MUTED}, "align": "left", "showarrow": False}
        note |= {"xref": "paper", "yref": "paper", "x": 0, "y": 0, "xanchor": "left", "yanchor": "top"}
        under_title = {"yref": "container", "y": 1 - top / height, "yanchor": "top"}
        traces = [
            trace | {"colorbar": trace["colorbar"] | under_title} if "colorbar" in trace else trace
            for trace in self.plot["data"]
        ]
        framed = {
            "title": heading,
            "height": height,
            "legend": layout["legend"] | under_title,
            "margin": layout["margin"] | {"t": top, "b": _AXIS_ROOM + bottom},
            "annotations": [*layout.get("annotations", []), note | {"yshift": -_AXIS_ROOM}],
        }
        return {"data": traces, "layout": layout | framed}


def blankable(table: pd.DataFrame) -> pd.DataFrame:
    """With flags and whole numbers that stay so beside an empty cell."""
    kinds = {"b": "boolean", "i": "Int64"}
    return table.astype({name: kinds[dtype.kind] for name, dtype in table.dtypes.items() if dtype.kind in kinds})


def _wrapped(words: str, width: int) -> list[str]:
    return [text(line) for line in textwrap.wrap(words, width)]


FigureBuilder = Callable[[Any], Figure | None]  # takes a result, and gives None if that has nothing for it


def source_line(result: Result[Any]) -> str:
    if not result.datasets:
        return "Simulated by EpiHorizon, not real data."
    sources = dict.fromkeys(part for dataset in result.datasets for part in dataset.source.split("; ") if part)
    last_days = [dataset.last_day for dataset in result.datasets if dataset.last_day]
    parts = [f"Source: {'; '.join(sources)}."] if sources else []
    if last_days:
        end = getattr(result.settings, "end", None)
        last_day = min(max(last_days), pd.Timestamp(end)) if end else max(last_days)
        parts.append(f"Data to {formats.day(last_day)}{_revised(result.datasets)}.")
    return " ".join(parts)


def _revised(datasets: Datasets) -> str:
    revised = [dataset.since_revised for dataset in datasets]
    return f", {'' if all(revised) else 'some '}as since revised" if any(revised) else ""


def settings_line(result: Result[Any], without: Collection[str] = (), **instead: Any) -> str:
    """The settings that a figure used: the result's, `without` those that it ignores and with some others `instead`."""
    settings = result.settings
    parts = []
    for name, spec in settings.options().items():
        value = instead.get(name, getattr(settings, name))
        usual = value in (spec.default, None) and name not in _ALWAYS_IN_FOOTER
        if usual or name in without or name in _NEVER_IN_FOOTER:
            continue
        if name in ("d", "tau"):
            parts.append(f"{'τ' if name == 'tau' else name}\u00a0=\u00a0{formats.span(value)}")
        elif name == "window":
            parts.append(f"{spec.label.lower()} {result.dataset.period.count(value)}")
        elif name == "r0":
            parts.append(f"R0 {value:g}")
        elif value is True:
            parts.append(name.replace("_", " "))
        else:
            written = f"{value:g}" if isinstance(value, float) else spec.kind.text(value)[0]
            parts.append(f"{name.replace('_', ' ')} {written}")
    if not parts and "seed" not in settings.options():
        return ""
    line = ", ".join(parts or [f"seed {settings.seed}"]) + "."
    return line if line.startswith(("d\u00a0", "τ")) else formats.capitalised(line)
