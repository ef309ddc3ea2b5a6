"""A result over HTTP: its numbers, one figure alone, or a report. A bad setting gets 400 and a sentence."""

from collections.abc import Iterator
from functools import cache
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, Response, request

from ...core import environment
from ...core.analyses.definition import Result
from ...core.errors import InputError, UnavailableError
from ...core.kinds import Flag
from ...core.settings import Option, Query
from .. import exports
from ..catalog import Entry, entry_named
from ..figures.figure import Figure
from ..figures.viewing import Viewing
from . import report, runner
from .lane import leave_once_sent, this_ticket
from .templating import PLOTLY, PLOTLY_PATH

routes = Blueprint("results", __name__)
routes.after_app_request(leave_once_sent)

_COUNTS = Option("counts", False, Flag(), "Counts", "Include an upload’s raw values.")
_OUTPUT_KEYS = ("table", "figure", _COUNTS.name)


def _query() -> Query:
    return {key: texts for key, texts in request.args.lists() if key not in _OUTPUT_KEYS}


def _answer(entry: Entry) -> Result[Any]:
    settings = {key: texts for key, texts in _query().items() if key not in Viewing.options()}
    return runner.answer(entry, settings, this_ticket())


def _exported(name: str) -> tuple[Entry, Result[Any]]:
    entry = entry_named(name)
    return entry, _answer(entry).for_export(_COUNTS.parse(request.args.get(_COUNTS.name, "no")))


def _figure(entry: Entry, result: Result[Any]) -> Figure:
    return Viewing.of(_query()).figure(entry.figure(result, request.args.get("figure")))


def _download(content: str | Iterator[bytes], mimetype: str, name: str) -> Response:
    return Response(content, mimetype=mimetype, headers={"Content-Disposition": f"attachment; filename={name}"})


@routes.get("/api/<name>.<any(csv, json):form>")
def numbers(name: str, form: str) -> Response:
    entry, result = _exported(name)
    part, table = entry.rows(result, Viewing.of(_query()), request.args.get("table"), request.args.get("figure"))
    if form == "json":
        return Response(exports.json_pieces(table), mimetype="application/json")
    return _download(exports.csv_pieces(table), "text/csv", f"{exports.file_name(result, part)}.csv")


@routes.get("/api/<name>.<any(html, plotly):form>")
def one_figure(name: str, form: str) -> Response:
    entry, result = _exported(name)
    figure = _figure(entry, result)
    if form == "plotly":
        return Response(exports.to_browser(figure.titled()), mimetype="application/json")
    file_name = exports.file_name(result, request.args.get("figure", ""))
    return _download(report.standalone(figure), "text/html", f"{file_name}.html")


@routes.get("/api/<path:_>")
def unknown_form(_: str) -> Response:
    advice = "Ask for /api/<analysis>.csv, .json, .html or .plotly. Images come from Share, or from a command’s --out."
    return Response(f"There is no such format. {advice}\n", 404, mimetype="text/plain")


@routes.get("/report/<name>")
def whole_report(name: str) -> Response:
    _, result = _exported(name)
    written = report.report([result], viewing=Viewing.of(_query()))
    return _download(written, "text/html", f"{exports.file_name(result, 'report')}.html")


@routes.get("/embed/<name>")
def embed(name: str) -> tuple[str, int]:
    try:
        entry = entry_named(name)
        figure = _figure(entry, _answer(entry))
    except InputError as error:
        return report.embed(None, environment.base_path(), "", str(error)), _status(error)
    return report.embed(figure, environment.base_path(), f"{entry.path}?{urlencode(_query(), doseq=True)}"), 200


@routes.get(f"/{PLOTLY_PATH}")
def plotly() -> Response:
    return Response(_plotly_source(), mimetype="text/javascript")


@cache
def _plotly_source() -> bytes:
    return PLOTLY.read_bytes()


@routes.app_errorhandler(InputError)
def refuse(error: InputError) -> Response:
    return Response(f"{error}\n", _status(error), mimetype="text/plain")


def _status(error: InputError) -> int:
    return 503 if isinstance(error, UnavailableError) else 400
