"""A page's results as a stream of JSON lines, so that the browser draws each part as soon as it is ready.

A line holds one of: `progress`, a `figure` with its plot, the page's `html`, `again` if newer data are
to come, or `done`.
"""

import logging
import time
import zlib
from collections.abc import Iterator
from hashlib import blake2b
from typing import Any

from flask import Response, request, stream_with_context

from ...core import library
from ...core.analyses.definition import Result
from ...core.errors import InputError, UnavailableError
from ...core.settings import Query
from .. import carrying, exports
from ..addresses import address
from ..catalog import Entry
from ..figures.figure import Figure
from ..figures.theme import PlotSpec
from ..figures.viewing import Viewing, is_zoomable
from . import runner, sharing, warm_up
from .lane import this_ticket
from .paging import Paged
from .templating import templates

_STEPS_BEFORE_NOTICE = 10  # a second
_GZIP = 31  # zlib's code for that wrapper
_log = logging.getLogger("epihorizon")


class Screen:
    """What one browser shows. Its methods give the lines that bring it up to date."""

    def __init__(self) -> None:
        self._drawn = set(request.headers.get("X-Drawn", "").split())

    def plot(self, name: str, plot: PlotSpec) -> Iterator[str]:
        written = exports.to_browser(plot)
        digest = blake2b(f"{name} {written}".encode(), digest_size=8).hexdigest()
        if digest not in self._drawn:
            self._drawn.add(digest)
            yield f'{{"figure":"{name}","digest":"{digest}","plot":{written}}}'

    def html(self, template: str, **context: Any) -> Iterator[str]:
        yield exports.to_browser({"html": templates.get_template(template).render(context)})

    def first_start(self) -> Iterator[str]:
        self._drawn.clear()  # the notice takes their place
        return self.html("first_start.html")

    def problem(self, message: str, **context: Any) -> Iterator[str]:
        return self.html("problem.html", message=message, **context)


def results(entry: Entry, query: Query, screen: Screen) -> Iterator[str]:
    settings = entry.settings_in(query)
    asked_at = time.time()
    try:
        viewing = Viewing.of(query)
        for number, step in enumerate(runner.follow(entry, settings, this_ticket())):
            if isinstance(step, float):
                if number == _STEPS_BEFORE_NOTICE and warm_up.is_under_way():
                    yield from screen.first_start()
                yield exports.to_browser({"progress": step})
            else:
                yield from _show(entry, step, query, viewing, screen)
                if library.may_have_changed(step.datasets, asked_at):
                    yield '{"again":true}'
    except UnavailableError as error:
        yield from screen.problem(str(error), may_pass=True)
    except InputError as error:
        data = {"data": settings["data"]} if "data" in settings and len(query) > 1 else {}
        reset = address(entry.path, data) if query else None
        yield from screen.problem(str(error), reset=reset, resets_data="data" in settings and not data)


def _show(entry: Entry, result: Result[Any], query: Query, viewing: Viewing, screen: Screen) -> Iterator[str]:
    """The first figure goes out before anything else is even built."""
    figures: dict[str, Figure] = {}

    def plot(name: str) -> Iterator[str]:
        return screen.plot(name, viewing.figure(figures[name], stay_in_legend=True).plot)

    for name, figure in entry.shown(result):
        figures[name] = figure
        if len(figures) == 1:
            yield from plot(name)
    shared = {**entry.settings_in(query), **viewing.query()}
    yield from screen.html(
        entry.template,
        entry=entry,
        result=result,
        query=query,
        shared=shared,
        figures=figures,
        offers={name: sharing.offers(entry, result, shared, name, figure) for name, figure in figures.items()},
        zoomed=[name for name, figure in figures.items() if viewing.zoom and is_zoomable(figure)],
        tables=[Paged(listing, table, query) for listing, table in entry.listed(result)],
        place_page=carrying.page_of_a_place(entry, result, query),
    )
    for name in list(figures)[1:]:
        yield from plot(name)


def streamed(lines: Iterator[str]) -> Response:
    headers = {"X-Accel-Buffering": "no"}
    chunks: Iterator[bytes] = (f"{line}\n".encode() for line in _to_the_end(lines))
    if request.accept_encodings["gzip"]:
        headers["Content-Encoding"] = "gzip"
        chunks = _compressed(chunks)
    return Response(stream_with_context(chunks), mimetype="application/x-ndjson", headers=headers)


def _to_the_end(lines: Iterator[str]) -> Iterator[str]:
    """The status has been sent by now, so a fault is told in the stream. Without `done`, the browser asks again."""
    try:
        yield from lines
    except Exception:
        _log.exception("a page's results failed")
        yield from Screen().problem("EpiHorizon met a fault of its own here. The server's log has the details.")
    yield '{"done":true}'


def _compressed(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Flask-Compress would hold lines back until it had enough of them."""
    gzip = zlib.compressobj(1, wbits=_GZIP)
    for chunk in chunks:
        yield gzip.compress(chunk) + gzip.flush(zlib.Z_SYNC_FLUSH)
    yield gzip.flush()
