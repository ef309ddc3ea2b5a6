"""A result on a page: its findings, each figure with its menu, and its tables."""

from dataclasses import dataclass
from html import escape
from typing import Any
from urllib.parse import urlencode

import pandas as pd
from dash import dcc, html
from dash.development.base_component import Component

from ..core.analyses.definition import Result
from ..core.settings import Query
from . import exports
from .catalog import Entry
from .figures.figure import WORD_PAGE_SCALE, WORD_PAGE_WIDTH, Figure
from .figures.listing import Listing
from .figures.theme import CONFIG, PlotSpec

_ROWS_A_PAGE = 60
_AROUND_EMBEDDED_PLOT = 170  # pixels for the title and the source


def data(**attributes: Any) -> dict[str, Any]:
    """HTML data attributes, which the page's script acts on."""
    return {f"data-{name}": value for name, value in attributes.items()}


def address(path: str, query: Query, **changes: str) -> str:
    return f"{path}?{urlencode({**query, **changes}, doseq=True)}".removesuffix("?")


def graph(plot: PlotSpec, name: str, description: str) -> Component:
    drawn = dcc.Graph({"figure": name}, figure=plot, config=CONFIG, style={"height": plot["layout"]["height"]})  # type: ignore[arg-type]
    labelled: dict[str, Any] = {"aria-label": description}
    return html.Div(drawn, role="img", **labelled)


def problem(message: str, reset: str | None = None) -> Component:
    again = html.P(html.A("Start again from the usual settings", href=reset)) if reset else None
    return html.Div([html.H2("No result yet"), html.P(message), again], className="card problem", role="alert")


@dataclass(frozen=True)
class View:
    entry: Entry
    result: Result[Any]
    query: Query  # the settings in the address
    paging: Query  # how its tables are sorted and paged

    def summary(self) -> Component:
        answer, *rest = self.result.findings
        tools: list[Any] = [
            html.A(
                "Report",
                href=address(f"report/{self.entry.analysis.name}", self.query),
                className="button",
                **data(action="download"),
            )
        ]
        if self.result.private:
            tools.append(dcc.Checklist([{"label": "Raw counts in downloads", "value": "yes"}], [], id="counts"))
        text = html.Div([html.P(answer, className="answer"), *map(html.P, rest)])
        return html.Div([text, html.Div(tools, className="tools")], className="findings")

    def figures(self, figures: dict[str, Figure] | None = None) -> Component:
        figures = self.entry.figures(self.result) if figures is None else figures
        return html.Div([self.card(name, figure) for name, figure in figures.items()], className="figures")

    def card(self, name: str, figure: Figure) -> Component:
        head = html.Div(
            [html.H2(figure.title, className="figure-title"), self._menu(name, figure)], className="card-head"
        )
        return html.Figure(
            [
                head,
                html.P(figure.reading, className="reading"),
                graph(figure.plot, f"{self.entry.analysis.name}-{name}", figure.title),
                html.Figcaption(figure.footer, className="source"),
            ],
            className="card" + " half" * figure.half,
        )

    def _menu(self, name: str, figure: Figure) -> Component:
        analysis, query = self.entry.analysis.name, self.query
        caption = f"{figure.title}. {figure.reading} {figure.footer}"
        words = f"Caption: {caption}\n\nAlt text: Chart. {figure.title}. {' '.join(self.result.findings[:2])}"
        height = figure.plot["layout"]["height"] + _AROUND_EMBEDDED_PLOT
        frame = (
            f'<iframe src="@" title="{escape(figure.title)}" width="100%" height="{height}" style="border:0"></iframe>'
        )
        image = {
            "url": address(f"api/{analysis}.plotly", query, figure=name),
            "name": exports.file_name(self.result, name),
        }
        image |= {"width": str(WORD_PAGE_WIDTH), "action": "image"}
        download = data(action="download")
        items: list[Any] = [
            html.Button("Copy link", **data(action="copy", url=address(self.entry.path, query))),
            html.Button(
                "Copy embed code",
                **data(action="show", text=frame, url=address(f"embed/{analysis}", query, figure=name)),
            ),
            html.Button("Copy caption and alt text", **data(action="show", text=words)),
            html.Button("PNG for Word", **data(**image, format="png", scale=WORD_PAGE_SCALE)),
            html.Button("SVG", **data(**image, format="svg", scale=1)),
            html.A("Standalone HTML", href=address(f"api/{analysis}.html", query, figure=name), **download),
            html.A("CSV", href=address(f"api/{analysis}.csv", query, table=figure.table), **download),
            html.Button(
                "Reproduce in Python",
                **data(action="show", text=exports.python_snippet(self.result, name, figure.table)),
            ),
        ]
        if self.result.private:
            warning = (
                "A link or embed opens this whole data set to anyone who has it. Downloads leave out the raw counts."
            )
            items.insert(0, html.P(warning, className="help"))
        return html.Details([html.Summary("Share"), html.Div(items)], className="menu")

    def tables(self, place_page: str | None = None) -> list[Component]:
        """With `place_page`, each place links to itself there."""
        return [self._table(listing, table, place_page) for listing, table in self.entry.listed(self.result)]

    def _table(self, listing: Listing, table: pd.DataFrame, place_page: str | None) -> Component:
        path = self.entry.path
        columns, order = listing.shown(table), self.paging.get("sort", [""])[0]
        if order.lstrip("-") in columns:
            table = table.sort_values(order.lstrip("-"), ascending=order[0] != "-", kind="stable")
        pages = -(-len(table) // _ROWS_A_PAGE)
        asked = self.paging.get("page", ["1"])[0]
        page = max(min(int(asked) if asked.isdecimal() and len(asked) < 9 else 1, pages), 1)

        def heading(name: str) -> Component:
            state: dict[str, Any] = {"aria-sort": {name: "ascending", f"-{name}": "descending"}.get(order, "none")}
            words_first = listing.columns[name].holds_words
            following = name if order == f"-{name}" or (words_first and order != name) else f"-{name}"
            link = html.A(columns[name], href=address(path, self.query, sort=following))
            return html.Th(link, scope="col", className="words" * words_first, **state)

        def cell(name: str, text: str) -> Component:
            link = (
                html.A(text, href=f"{place_page}&{urlencode({'location': text})}")
                if place_page and name == "location"
                else text
            )
            return html.Td(link, className="words" if listing.columns[name].holds_words else None)

        rows = listing.rows(table[(page - 1) * _ROWS_A_PAGE : page * _ROWS_A_PAGE], columns)
        body = html.Tbody([html.Tr(list(map(cell, columns, row))) for row in rows])
        turns = [
            html.A(label, href=address(path, self.query, sort=order, page=str(number)), className="button")
            for label, number in (("‹ Previous", page - 1), ("Next ›", page + 1))
            if 1 <= number <= pages
        ]
        csv = address(f"api/{self.entry.analysis.name}.csv", self.query, table=listing.table)
        head = [
            html.H2(listing.title, className="figure-title"),
            html.A("CSV", href=csv, className="button", **data(action="download")),
        ]
        return html.Section(
            [
                html.Div(head, className="card-head"),
                html.P(listing.note, className="reading"),
                html.Div(html.Table([html.Thead(html.Tr(list(map(heading, columns)))), body]), className="scroll"),
                html.Div([html.Span(f"Page {page} of {pages}"), *turns], className="pager") if pages > 1 else None,
            ],
            className="card",
        )
