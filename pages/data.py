"""Your data: drop a file, see how it was understood, correct any guess, keep it."""

from typing import Any

from dash import ALL, ClientsideFunction, Input, clientside_callback, html

from ..components.addresses import address
from ..components.controls.cards import data
from ..components.server.ownership import owned_uploads
from ..core import environment
from ..core.data.periods import PERIODS
from ..core.data.reader.limits import MAX_FILE_BYTES, MAX_PLACES
from ..core.data.uploads import Upload
from ..core.phrases import counted, listed
from ..core.settings import Query
from .page import Page


def _body(query: Query) -> list[Any]:
    if not environment.uploads_enabled():
        return [html.P("Uploads are switched off on this server. The command line and Python read the same files.")]
    limits = f"CSV, TSV, Excel or Parquet, up to {MAX_FILE_BYTES >> 20} MB and {MAX_PLACES:,} places"
    drop = [html.Strong("Drop a file here, or choose one"), html.Span(limits)]
    privacy = (
        "Only the table of periods and places is stored, never your file. It is listed in this browser alone, and only "
        "this browser can replace or delete it. Anyone who has its link can open all of it."
    )
    template = html.A("Download a template", href="uploads/template.csv", **data(action="download"))
    return [
        html.Button(drop, className="drop", id="drop", **data(action="choose", limit=MAX_FILE_BYTES)),
        html.P(
            ["Long or wide tables, dates as columns and line lists all work. ", template, ". ", privacy],
            className="prose help",
        ),
        html.Div(id="reading"),
        _stored(),
    ]


def _stored() -> Any:
    rows = [_stored_row(upload) for upload in owned_uploads()]
    if not rows:
        return None
    note = "Replacing keeps the link and your answers, so next week’s export drops straight in."
    heading = html.H2("Your data sets", className="figure-title")
    return html.Section([heading, html.P(note, className="reading"), html.Ul(rows)], className="card stored")


def _stored_row(upload: Upload) -> Any:
    name: Any
    if upload.is_readable:
        title = upload.header["title"]
        signals = upload.header["signals"]
        name = html.A(title, href=address("briefing" if len(signals) > 1 else "rolling", {"data": [upload.id]}))
        held = listed([signal["title"] for signal in signals]) + ": " if len(signals) > 1 else ""
        places = counted(len({place for signal in signals for place in signal["places"]}), "place")
        last = max(signal["last"] for signal in signals)
        about = f"{held}{PERIODS[signals[0]['period']].adjective}, {places}, to {last}"
    else:
        title = "A data set that cannot be read"
        name = html.Strong(title)
        about = "It is damaged, or from a newer release. Replace it to keep its link, or delete it."
    actions = [
        html.Button("Replace", className="button", **data(action="choose", id=upload.id)),
        html.Button("Delete", className="button", **data(action="remove", id=upload.id, title=title)),
    ]
    described = html.Div([name, html.P(about[0].upper() + about[1:], className="help")])
    return html.Li([described, html.Div(actions, className="pager")])


PAGE = Page(
    path="data",
    label="Your data",
    title="How predictable are your own data?",
    intro="Add a surveillance export, and it works on every page like a built-in one.",
    body=_body,
)

clientside_callback(
    ClientsideFunction("epihorizon", "correctReading"),
    Input({"role": "choice", "name": ALL, "part": ALL}, "value"),
)
