"""A figure with the words that go around it, and a table as it is shown."""

import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ...core.analyses.definition import Result
from ...core.engine.method import Method
from ...core.findings import formats
from .theme import INK, MUTED, PlotSpec, text

WORD_PAGE_WIDTH, WORD_PAGE_SCALE = 780, 2.5  # 6.5 inches at 300 dpi


@dataclass(frozen=True)
class Figure:
    title: str
    reading: str  # how to read it
    plot: PlotSpec
    table: str  # holds its numbers
    half: bool = False  # fits beside another
    settings: str = ""
    source: str = ""

    @property
    def footer(self) -> str:
        return " ".join(filter(None, [self.source, self.settings]))

    def titled(self) -> PlotSpec:
        """The plot with its title and source inside, for use away from the page."""
        title, footer = _wrapped(self.title, 78), _wrapped(f"{self.reading} {self.footer}", 112)
        layout, top, bottom = self.plot["layout"], 24 + 21 * len(title), 16 + 14 * len(footer)
        heading = {"text": "<br>".join(title), "font": {"size": 16, "color": INK, "weight": 600}, "x": 0.012}
        heading |= {"xref": "container", "yref": "container", "y": 1, "yanchor": "top", "pad": {"t": 26, "b": 8}}
        note = {"text": "<br>".join(footer), "font": {"size": 10, "color": MUTED}, "align": "left", "showarrow": False}
        note |= {"xref": "paper", "yref": "paper", "x": 0, "y": 0, "xanchor": "left", "yanchor": "top", "yshift": -62}
        framed = {
            "title": heading | {"automargin": True},
            "height": layout["height"] + top + bottom,
            "margin": layout["margin"] | {"t": top, "b": 62 + bottom},
            "annotations": [*layout.get("annotations", []), note],
        }
        return {"data": self.plot["data"], "layout": layout | framed}


def _wrapped(words: str, width: int) -> list[str]:
    return [text(line) for line in textwrap.wrap(words, width)]


FigureBuilder = Callable[[Result[Any]], Figure | None]  # None where the result has nothing for it


def source_line(result: Result[Any]) -> str:
    if not result.datasets:
        return "Simulated by EpiHorizon, not real data."
    sources = dict.fromkeys(part for dataset in result.datasets for part in dataset.source.split("; ") if part)
    last_days = [dataset.last_day for dataset in result.datasets if dataset.last_day]
    credit = f"Source: {'; '.join(sources)}. " * bool(sources)
    return credit + (f"Data to {formats.day(max(last_days))}." if last_days else "")


def settings_line(result: Result[Any]) -> str:
    settings = result.settings
    parts = [f"seed {settings.seed}"]
    if isinstance(settings, Method):
        parts = [f"d\u00a0=\u00a0{formats.span(settings.d)}", f"τ\u00a0=\u00a0{formats.span(settings.tau)}"]
    for name, texts in settings.query().items():
        spec = settings.options()[name]
        if name == "window":
            parts.append(f"{spec.label.lower()} {result.dataset.period.count(int(texts[0]))}")
        elif (
            name not in ("d", "tau", "location", "show", "at", "lengths", "references")
            and getattr(settings, name) != spec.default
        ):
            parts.append(name.replace("_", " ") + ("" if texts == ["yes"] else f" {texts[0]}"))
    return ", ".join(parts) + "."


@dataclass(frozen=True)
class Listing:
    """`columns` gives each shown column its heading and its format."""

    title: str
    table: str
    columns: Mapping[str, tuple[str, str]]
    note: str = ""
    labels: Mapping[str, str] = field(default_factory=dict)  # for codes in its cells

    def shown(self, table: pd.DataFrame) -> dict[str, str]:
        return {name: heading for name, (heading, _) in self.columns.items() if name in table}

    def rows(self, table: pd.DataFrame) -> list[list[str]]:
        names, records = list(self.shown(table)), table.replace(dict(self.labels)).to_dict("records")
        return [[_cell(row[name], self.columns[name][1]) for name in names] for row in records]


def _cell(value: Any, spec: str) -> str:
    if pd.isna(value):
        return "–"
    if spec == "p":
        return "< 0.001" if value < 0.001 else f"{value:.3f}"
    if spec == "level":
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    if isinstance(value, bool):
        return spec * value
    return format(value, f"z{spec}" if spec.endswith("f") else spec).replace("-", "−" if spec else "-")
