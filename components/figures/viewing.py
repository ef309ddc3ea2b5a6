"""The zoom and the hidden lines. They change what is shown and never what is computed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from html import unescape
from itertools import compress
from typing import Any, Self

import pandas as pd

from ...core.analyses import formats
from ...core.analyses.definition import Result
from ...core.kinds import Days, Names
from ...core.phrases import listed
from ...core.settings import Query, Settings, option
from .figure import Cells, Figure, blankable
from .theme import PlotSpec, Trace, xs_of
from .zooming import in_sight, zoomed

_NAMING_COLUMNS = ["location", "data", "contacts"]


@dataclass(frozen=True, kw_only=True)
class Viewing(Settings):
    zoom: tuple[str, str] | None = option(
        None, Days(), "Zoom", "The first and last date that a chart of time shows.", reset_by=("data", "start", "end")
    )
    hide: tuple[str, ...] = option(
        (), Names(), "Hide", "Lines to leave out, by their names in the legend.", reset_by=("data", "location")
    )

    @classmethod
    def of(cls, query: Query) -> Self:
        return cls.build(cls.keywords({name: query[name] for name in cls.options() if name in query}))

    def figure(self, figure: Figure, stay_in_legend: bool = False) -> Figure:
        """The figure as it is shown, with words that say what is left out."""
        layout = dict(figure.plot["layout"])
        hidden = {"visible": "legendonly" if stay_in_legend else False}
        layout["shapes"] = self._marked(layout.get("shapes", []), hidden)
        layout["annotations"] = self._marked(layout.get("annotations", []), {"visible": False})
        plot: PlotSpec = {"data": self._marked(figure.plot["data"], hidden), "layout": layout}
        reading = [figure.reading]
        if zoom := self._zoom_of(figure):
            plot = zoomed(plot, *zoom)
            reading.append(f"Shown from {' to '.join(formats.day(pd.Timestamp(day)) for day in zoom)}.")
        absent = legend(item for item in [*plot["data"], *layout["shapes"]] if "visible" in item)
        # The title must not promise a line that is not there.
        promised = [name for name in absent if name.casefold() in figure.title.casefold()]
        title = f"{figure.title} ({listed(promised)} not shown)" if promised else figure.title
        if others := [name for name in absent if name not in promised]:
            reading.append(f"Not shown: {'; '.join(others)}.")
        return replace(figure, title=title, reading=" ".join(reading), plot=plot)

    def _zoom_of(self, figure: Figure) -> tuple[str, str] | None:
        return self.zoom if is_zoomable(figure) else None

    def _marked(self, items: list[Trace], mark: dict[str, Any]) -> list[Trace]:
        """A line of the legend takes its group with it: its band, its faint stretches and its values."""
        named = [not _names(item).isdisjoint(self.hide) for item in items]
        leading = [item for item in compress(items, named) if item.get("showlegend", True)]
        groups = {item["legendgroup"] for item in leading if item.get("legendgroup")}
        return [
            item | mark if is_named or item.get("legendgroup") in groups else item
            for item, is_named in zip(items, named, strict=True)
        ]

    def rows(self, result: Result[Any], figure: Figure) -> pd.DataFrame:
        """What a figure shows: its rows, and then the points of the lines that those do not hold."""
        table = blankable(figure.rows() if figure.rows else result.table(figure.table))
        lines = _named_rows(table) | dict(figure.lines)
        traces = self.figure(figure).plot["data"]
        hidden = {name for trace in traces if "visible" in trace and _leads(trace) for name in _names(trace)}
        for cells in map(lines.__getitem__, hidden & lines.keys()):
            where = table.index.isin(table.index if cells.rows is None else cells.rows)
            if cells.columns:
                table.loc[where, table.columns.intersection(list(cells.columns))] = None
            else:
                table = table[~where]
        if zoom := self._zoom_of(figure):
            # A period counts if any of its days is within the zoom.
            starts = table["period"]
            ends = result.dataset.period.last_day(starts) if result.datasets else starts
            table = table[(ends >= zoom[0]) & (starts <= zoom[1])]
        held = {name for name, cells in lines.items() if not cells.apart}
        return pd.concat([table, *_points(traces, held, zoom)], ignore_index=True)


def _names(item: Trace) -> set[str]:
    """A line whose name quotes a number also goes by its `meta`, which does not change with the settings."""
    return {unescape(item[key]) for key in ("name", "meta") if item.get(key)}


def _leads(item: Trace) -> bool:
    return bool(item.get("name") and item.get("showlegend", True))


def legend(items: Iterable[Trace]) -> list[str]:
    return list(dict.fromkeys(unescape(item["name"]) for item in items if _leads(item)))


def _named_rows(table: pd.DataFrame) -> dict[str, Cells]:
    groups = [table.groupby(column).groups for column in table.columns.intersection(_NAMING_COLUMNS)]
    return {str(name): Cells(rows=rows) for group in groups for name, rows in group.items()}


def _points(traces: list[Trace], held: set[str], zoom: tuple[str, str] | None) -> Iterator[pd.DataFrame]:
    """Those of each line that is shown and not `held`. The nameless edges of a band go by the line of their group."""
    leaders = {trace["legendgroup"]: trace for trace in traces if trace.get("legendgroup") and _leads(trace)}
    for trace in traces:
        owner = trace if trace.get("name") else leaders.get(trace.get("legendgroup"))
        if owner is None or "visible" in trace or _names(owner) & held:
            continue
        edge = "" if owner is trace else ", high" if "fill" in trace else ", low"
        points = {"line": unescape(owner["name"]) + edge, "line_x": xs_of(trace), "line_y": trace["y"]}
        yield pd.DataFrame(points)[in_sight(trace, *zoom) if zoom else slice(None)]


def is_zoomable(figure: Figure) -> bool:
    xaxis = figure.plot["layout"]["xaxis"]
    return xaxis.get("type") == "date" and not xaxis["fixedrange"]
