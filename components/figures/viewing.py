"""The zoom and the hidden lines. They change what is shown and never what is computed."""

from dataclasses import dataclass, replace
from html import unescape
from typing import Any, Self

import pandas as pd

from ...core.analyses.definition import Result
from ...core.kinds import Days, Names
from ...core.phrases import listed
from ...core.settings import Query, Settings, option
from .figure import Figure
from .theme import Trace
from .zooming import zoomed

_NAMING_COLUMNS = ["location", "data", "reference", "contacts"]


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
        layout = dict(figure.plot["layout"])
        hidden = {"visible": "legendonly" if stay_in_legend else False}
        if "shapes" in layout:
            layout["shapes"] = self._marked(layout["shapes"], hidden)
        plot = {"data": self._marked(figure.plot["data"], hidden), "layout": layout}
        if self.zoom and is_zoomable(figure):
            plot = zoomed(plot, *self.zoom)
        return replace(figure, title=self.title(figure), plot=plot)

    def title(self, figure: Figure) -> str:
        """It must not promise a line that is not there."""
        promised = [name for name in self.hide if name.casefold() in figure.title.casefold()]
        drawn = {unescape(trace.get("name", "")) for trace in figure.plot["data"]}
        absent = [name for name in promised if name in drawn]
        return f"{figure.title} ({listed(absent)} not shown)" if absent else figure.title

    def _marked(self, items: list[Trace], mark: dict[str, Any]) -> list[Trace]:
        """A line takes its group with it: its band, its faint stretches and its values.

        A line whose name quotes a number also goes by its `meta`, which does not change with the settings.
        """
        named = [any(unescape(item[key]) in self.hide for key in ("name", "meta") if key in item) for item in items]
        groups = {item.get("legendgroup") for item, is_named in zip(items, named, strict=True) if is_named} - {None}
        return [
            item | mark if is_named or item.get("legendgroup") in groups else item
            for item, is_named in zip(items, named, strict=True)
        ]

    def rows(self, result: Result[Any], figure: Figure) -> pd.DataFrame:
        """Those of a figure's table that it shows. A period counts if any of its days is within the zoom."""
        table = result.table(figure.table)
        for column in table.columns.intersection(_NAMING_COLUMNS):
            table = table[~table[column].isin(self.hide)]
        if self.zoom and is_zoomable(figure) and "period" in table:
            starts = table["period"]
            ends = result.dataset.period.last_day(starts) if result.datasets else starts
            table = table[(ends >= self.zoom[0]) & (starts <= self.zoom[1])]
        return table


def is_zoomable(figure: Figure) -> bool:
    xaxis = figure.plot["layout"]["xaxis"]
    return xaxis.get("type") == "date" and not xaxis["fixedrange"]
