"""Your data: drop a file, see how it was understood, correct any guess, keep it."""

from typing import Any

import numpy as np
from dash import ALL, ClientsideFunction, Input, clientside_callback, dcc, html

from ..components.cards import address, data, graph
from ..components.controls import Controls, field, folded
from ..components.figures.preview import preview_plot
from ..components.server.upload_routes import own_uploads
from ..core import environment
from ..core.data.dataset import Dataset
from ..core.data.periods import DAY, PERIODS
from ..core.data.reader import Reading
from ..core.data.reader.cells import MAX_FILE_BYTES
from ..core.data.reader.choices import UnclearError
from ..core.data.reader.timeline import MAX_PLACES
from ..core.findings import formats
from ..core.phrases import counted, quoted
from ..core.settings import Query
from .page import Page

_IN_VIEW = ("time", "location", "value", "where")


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
    rows = []
    for upload in own_uploads():
        header = upload.header
        about = f"{PERIODS[header['period']].adjective}, {counted(len(header['places']), 'place')}, to {header['last']}"
        actions = [
            html.Button("Replace", className="button", **data(action="choose", id=upload.id)),
            html.Button("Delete", className="button", **data(action="remove", id=upload.id, title=header["title"])),
        ]
        link = html.A(header["title"], href=address("rolling", {"data": [upload.id]}))
        rows.append(
            html.Li(
                [html.Div([link, html.P(about.capitalize(), className="help")]), html.Div(actions, className="pager")]
            )
        )
    note = html.P(
        "Replacing keeps the link and the column choices, so next week’s export drops straight in.", className="reading"
    )
    return (
        html.Section(
            [html.H2("Your data sets", className="figure-title"), note, html.Ul(rows)], className="card stored"
        )
        if rows
        else None
    )


def show_reading(reading: Reading, title: str, replacing: bool) -> Any:
    outcome = reading.outcome
    if isinstance(outcome, Dataset):
        name = field("Name", dcc.Input(title, "text", id="upload-title", maxLength=80))
        accept = html.Button(
            "Replace the data" if replacing else "Use this data", className="button primary", **data(action="accept")
        )
        verdict = [
            html.H2("Here is how your file was read", className="figure-title"),
            html.P(_facts(outcome), className="answer"),
            graph(preview_plot(outcome), "preview", "The values that were read"),
        ]
        ending = [html.Div([name, accept], className="accept")]
    else:
        verdict = [
            html.Div([html.H2("This file needs your help"), html.P(str(outcome))], className="problem", role="alert")
        ]
        ending = []
    notes = html.Ul([html.Li(note) for note in reading.notes + _advice(outcome)], className="notes")
    return html.Div(
        [html.Div(_choices(reading), className="sidebar"), html.Div([*verdict, notes, *ending], className="card")],
        className="columns",
    )


def _facts(dataset: Dataset) -> str:
    span = f"from {formats.day(dataset.table.index[0])} to {formats.day(dataset.last_day)}"
    return (
        f"{dataset.period.adjective.capitalize()} {dataset.measure} for {counted(len(dataset.places), 'place')}: "
        f"{dataset.period.count(len(dataset.table))} {span}, with {np.isnan(dataset.values).mean():.1%} missing."
    )


def _advice(outcome: Dataset | Exception) -> list[str]:
    if not isinstance(outcome, Dataset):
        return []
    advice = [f"Places: {quoted(outcome.places)}."]
    if outcome.period == DAY:
        advice.append(
            "Daily values are analysed by week unless you ask otherwise, so weekend dips do not count as a pattern."
        )
    elif len(outcome.table) < outcome.period.default_window:
        advice.append(
            f"The series is shorter than the usual window of {outcome.period.count(outcome.period.default_window)}."
        )
    return advice


def _choices(reading: Reading) -> list[Any]:
    controls, texts = Controls("choice"), reading.choices.query()
    lists = dict.fromkeys(("time", "location", "value"), reading.columns)
    lists["where"] = [f"{column}={value}" for column, value in reading.filters]
    hints = {
        "time": "In the column names",
        "location": "No place column",
        "value": "Every number column",
        "where": "All rows",
    }
    fields = {}
    for name, spec in reading.choices.options().items():
        value, chosen = getattr(reading.choices, name), texts.get(name, [])
        if name in lists:
            hint = "Rows are counted" if name == "value" and reading.choices.rows == "cases" else hints[name]
            hint = hint if isinstance(reading.outcome, Dataset) or name == "where" else "Choose"
            options = list(dict.fromkeys(lists[name] + chosen))
            fields[name] = controls.dropdown(name, spec.label, options, chosen, multi=True, placeholder=hint)
        elif name != "sheet":
            fields[name] = controls.of(spec, value, folded=True, placeholder="Automatic")
        elif len(reading.sheets) > 1 or value:
            fields[name] = controls.dropdown(name, spec.label, reading.sheets, value)
    needed = [reading.outcome.choice] if isinstance(reading.outcome, UnclearError) else []
    shown = [fields.pop(name) for name in dict.fromkeys([*needed, "sheet", *_IN_VIEW]) if name in fields]
    return [html.Div(shown, className="fields"), folded("More about this file", list(fields.values()), False)]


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
