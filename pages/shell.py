"""The frame around every page, and what the script asks of the server as the address changes.

Dash Pages would rebuild the whole page on each change of address, and so take the focus from the control in use.
Here Dash builds the frame, only when the script writes the `frame` store. Results come as a stream of their own.
"""

from typing import Any
from urllib.parse import parse_qs, urlencode

import flask
from dash import ALL, ClientsideFunction, Input, Output, callback, clientside_callback, dcc, html

from ..components import carrying
from ..components.addresses import data_names
from ..components.controls.cards import data
from ..components.server import live
from ..components.server.lane import this_ticket
from ..components.server.templating import templates
from ..core import library
from . import briefing, compare, forecast, horizon, how, length, rolling, simulate, study, vaccine
from . import data as your_data
from .page import Page

_MAIN = [rolling.PAGE, length.PAGE, vaccine.PAGE]
_MORE = [
    horizon.PAGE,
    briefing.PAGE,
    compare.PLACES,
    compare.DISEASES,
    your_data.PAGE,
    how.PAGE,
    study.PAGE,
    forecast.PAGE,
    *simulate.PAGES,
]
PAGES = {page.path: page for page in [*_MAIN, *_MORE]}

_NOT_FOUND = Page(
    path="",
    label="",
    title="There is no such page",
    intro="Check the address, or pick a page above.",
    body=lambda _: [],
)
_RESULTS = html.Div([html.Div(id="body"), html.Div(id="live")], id="results", tabIndex="-1")
_SIDEBAR = [
    html.Button("Settings", id="settings", className="button primary", **data(action="settings")),
    html.Div(id="controls", className="sidebar"),
]
LAYOUT = html.Main(
    [
        dcc.Store("frame"),
        html.Div(id="heading"),
        html.Div([*_SIDEBAR, html.Div([html.Div(id="progress"), _RESULTS], id="output")], className="columns"),
    ],
    id="main",
)

routes = flask.Blueprint("pages", __name__)


def index(base: str) -> str:
    rules = {path: _rules(page) for path, page in PAGES.items()}
    return templates.get_template("index.html").render(base=base, main=_firsts(_MAIN), more=_firsts(_MORE), rules=rules)


def _rules(page: Page) -> dict[str, Any]:
    """What the script needs to know of a page."""
    resets = carrying.resets(page.entry) if page.entry else {}
    parts = {"live": page.results is not None, "controls": page.controls is not None}
    selection = {"carries": page.carries, "showsAnyway": page.shows_anyway, "readsAs": page.reads_as}
    return {"label": page.label, "resets": resets, "withOwnData": page.with_own_data, **selection, **parts}


def _firsts(pages: list[Page], row: int | None = None) -> list[Page]:
    """The first page under each label, or under each tab in a row."""
    firsts: dict[str, Page] = {}
    for page in pages:
        firsts.setdefault(page.label if row is None else page.tabs[row], page)
    return list(firsts.values())


def _page_at(path: str) -> Page:
    return PAGES.get(path.strip("/"), _NOT_FOUND)


@callback(
    Output("heading", "children"),
    Output("controls", "children"),
    Output("body", "children"),
    Input("frame", "data"),
    prevent_initial_call=True,
)
def show_frame(location: dict[str, str]) -> tuple[list[Any], list[Any] | None, list[Any] | None]:
    page = _page_at(location["path"])
    query = parse_qs(location["search"])
    heading = [*(_tab_row(page, row) for row in range(len(page.tabs))), html.H1(page.title)]
    onward: list[Any] = [" ", html.A(page.leads_to[0], href=page.leads_to[1])] if page.leads_to else []
    return (
        [*heading, html.P([page.intro, *onward], className="intro")],
        page.controls(query) if page.controls else None,
        page.body(query) if page.body else None,
    )


def _tab_row(page: Page, row: int) -> html.Nav:
    siblings = [other for other in PAGES.values() if other.label == page.label and other.tabs[:row] == page.tabs[:row]]
    links = []
    for other in _firsts(siblings, row):
        state: dict[str, Any] = {"aria-current": "page"} if other.tabs[row] == page.tabs[row] else {}
        links.append(html.A(other.tabs[row], href=other.path, **data(page=other.path), **state))
    labelled: dict[str, Any] = {"aria-label": (page.label, *page.tabs)[row]}
    return html.Nav(links, className="tabs", **labelled)


@routes.get("/results/<path:path>")
def results(path: str) -> flask.Response:
    page = _page_at(path)
    if page.results is None:
        flask.abort(404)
    return live.streamed(page.results(parse_qs(flask.request.query_string.decode("latin-1")), live.Screen()))


@routes.get("/switch/<path:path>")
def switch_data(path: str) -> flask.Response:
    """The settings that go on with newly picked data."""
    entry = _page_at(path).entry
    query = flask.request.args.to_dict(flat=False)
    this_ticket().admit_data(data_names(query))
    datasets, _ = library.load_available(data_names(query))
    kept = carrying.for_new_data(entry, query, datasets) if entry else query
    return flask.Response(urlencode(kept, doseq=True), mimetype="text/plain")


def _script(name: str) -> ClientsideFunction:
    return ClientsideFunction("epihorizon", name)


_SETTING = {"role": "setting", "name": ALL, "part": ALL}
clientside_callback(_script("start"), Input("main", "id"))
clientside_callback(_script("frameArrived"), Input("heading", "children"), prevent_initial_call=True)
clientside_callback(_script("controlChanged"), Input(_SETTING, "value"))
