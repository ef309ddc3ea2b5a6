"""The frame around every page, and the callbacks that follow the address.

Dash Pages would rebuild the whole page on each change of address, and so take the focus from the control in use.
Here the script writes two stores instead: `frame` when the controls must be rebuilt, `view` for every result.
"""

from typing import Any
from urllib.parse import parse_qs

import flask
import orjson
from dash import ALL, ClientsideFunction, Input, Output, State, callback, clientside_callback, dcc, html

from ..components import carrying, exports
from ..components.cards import address, data, problem
from ..components.catalog import data_names
from ..core.data import library
from ..core.settings import Query
from . import compare, forecast, how, length, rolling, simulate, study, vaccine
from . import data as your_data
from .page import Page

MAIN = [rolling.PAGE, length.PAGE, vaccine.PAGE]
MORE = [compare.PLACES, forecast.PAGE, your_data.PAGE, study.PAGE, simulate.PAGES[0], how.PAGE]
PAGES = {page.path: page for page in [*MAIN, *MORE, compare.DISEASES, *simulate.PAGES]}

_NOT_FOUND = Page(
    path="",
    label="",
    title="There is no such page",
    intro="",
    body=lambda query: [problem("Check the address, or pick a page above.")],
)

LAYOUT = html.Main(
    [
        *(dcc.Store(name) for name in ("frame", "view", "switch", "switched")),
        dcc.Interval("poll", 500, disabled=True),
        html.Div(id="heading"),
        html.Div(
            [
                html.Div(id="controls", className="sidebar"),
                html.Div([html.Div(id="progress"), html.Div(id="results", tabIndex="-1")], id="output"),
            ],
            className="columns",
        ),
    ],
    id="main",
)


def _located(location: dict[str, str]) -> tuple[Page, Query]:
    return PAGES.get(location["path"].strip("/") or MAIN[0].path, _NOT_FOUND), parse_qs(location["search"])


@callback(
    Output("heading", "children"), Output("controls", "children"), Input("frame", "data"), prevent_initial_call=True
)
def show_frame(location: dict[str, str]) -> tuple[list[Any], list[Any] | None]:
    page, query = _located(location)
    tabs = [
        html.A(
            other.tab, href=other.path, className="current" * (other is page), **data(carries=" ".join(other.carries))
        )
        for other in PAGES.values()
        if page.tab and other.label == page.label
    ]
    labelled: dict[str, Any] = {"aria-label": page.label}
    heading = [html.H1(page.title), html.P(page.intro, className="intro")]
    return [html.Nav(tabs, className="tabs", **labelled) if tabs else None, *heading], page.controls and page.controls(
        query
    )


@callback(
    Output("results", "children"),
    Input("view", "data"),
    running=[(Output("poll", "disabled"), False, True)],
    prevent_initial_call=True,
)
def show_results(location: dict[str, str]) -> orjson.Fragment:
    page, query = _located(location)
    flask.g.page = f"/{page.path}"
    return orjson.Fragment(exports.to_browser(page.body(query)))  # Dash's own encoder takes ten times as long


@callback(
    Output("progress", "children"), Input("poll", "n_intervals"), State("view", "data"), prevent_initial_call=True
)
def show_progress(_: int, location: dict[str, str]) -> Any:
    page, query = _located(location)
    share = page.progress(query)
    bar = html.Progress() if share is None else html.Progress(value=str(share))
    return html.Label(["Working… " + ("" if share is None else f"{share:.0%}"), bar])


@callback(Output("switched", "data"), Input("switch", "data"), prevent_initial_call=True)
def switch_data(location: dict[str, str]) -> str:
    """The address for newly picked data: it keeps the places that they have, and drops what suited only the old."""
    page, query = _located(location)
    datasets, _ = library.load_available(data_names(query))
    kept = carrying.for_new_data(page.entry, query, datasets) if page.entry else query
    return address(page.path, {key: texts for key, texts in kept.items() if key not in ("sort", "page")})


def _script(name: str) -> ClientsideFunction:
    return ClientsideFunction("epihorizon", name)


clientside_callback(_script("start"), Input("main", "id"))
clientside_callback(_script("arrive"), Input("results", "children"), prevent_initial_call=True)
clientside_callback(_script("followSwitch"), Input("switched", "data"), prevent_initial_call=True)
clientside_callback(_script("changeSetting"), Input({"role": "setting", "name": ALL, "part": ALL}, "value"))
