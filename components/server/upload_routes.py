"""Previewing, storing and deleting uploads. The file arrives as the request's body and is never written to disk."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from flask import Blueprint, Response, abort, jsonify, request
from werkzeug.exceptions import ClientDisconnected

from ...core import environment
from ...core.data import reader, uploads
from ...core.data.uploads import answers
from ...core.errors import TooLargeError
from ..exports import to_browser
from . import cache, lane
from .arriving import arrived_file, drop_if_abandoned
from .ownership import has_owner, owned_uploads, remove, this_owner, with_owner

_NOT_CHOICES = ("title", "replacing")
_TEMPLATE = "date,location,cases\n" + "".join(
    f"2026-01-{day:02},{place},{cases}\n"
    for place, counts in (("North", (12, 19, 31, 26)), ("South", (4, "", 9, 15)))
    for day, cases in zip((4, 11, 18, 25), counts, strict=True)
)


def upload_routes(show: Callable[[reader.Reading, str, uploads.Upload | None], Any]) -> Blueprint:
    """`show` lays a reading out, given its title and the upload that it replaces."""
    routes = Blueprint("uploads", __name__)
    uploads.discard_draft()

    @routes.before_request
    def check() -> None:
        if not environment.uploads_enabled():
            _forbid("Uploads are switched off on this server.")
        # Another site's page cannot set a header without this server's leave.
        if request.method != "GET" and "X-EpiHorizon" not in request.headers:
            _forbid("Send the header X-EpiHorizon.")

    @routes.errorhandler(ClientDisconnected)
    def to_nobody(error: ClientDisconnected) -> tuple[str, int]:
        # Flask would answer with the error itself, whose traceback keeps the file in a reference cycle.
        return "", 400

    @routes.errorhandler(reader.UnclearError)
    def unanswered(question: reader.UnclearError) -> Response:
        return Response(f"{question.problem}\n", 400, mimetype="text/plain")  # its own text speaks Python

    @routes.get("/uploads/template.csv")
    def template() -> Response:
        return Response(_TEMPLATE, mimetype="text/csv", headers={"Content-Disposition": "attachment"})

    @routes.post("/uploads/preview")
    def preview() -> Response:
        answered = _answered(drop_if_abandoned)
        shown = show(answered.reading, request.args.get("title") or answered.earlier_title, answered.replacing)
        response = Response(to_browser(shown), mimetype="application/json")
        # With an owner from here on, two saves that cross cannot each make their own.
        return response if has_owner() else with_owner(response, this_owner())

    @routes.post("/uploads")
    def save() -> Response:
        owner = this_owner()
        upload = _answered().save(request.args.get("title", ""), owner)
        cache.forget(upload.id)
        return with_owner(jsonify(id=upload.id), owner)

    @routes.delete("/uploads")
    def delete() -> tuple[str, int]:
        remove(_owned(request.args.get("id", "")))
        return "", 204

    return routes


def _owned(upload_id: str) -> uploads.Upload:
    owned = {upload.id: upload for upload in owned_uploads()}
    if upload_id not in owned:
        _forbid("Only the browser that added a data set can replace or delete it.")
    return owned[upload_id]


def _forbid(reason: str) -> None:
    abort(Response(f"{reason}\n", 403, mimetype="text/plain"))


def _answered(watch: lane.Watcher = lane.unwatched) -> answers.Answered:
    """The request's file as it was read."""
    replacing = _owned(request.args["replacing"]) if "replacing" in request.args else None
    given = {key: texts for key, texts in request.args.lists() if key not in _NOT_CHOICES}
    content = arrived_file()
    if replacing:
        lane.this_ticket().admit_data([replacing.id], watch)  # it is opened, to say what would be lost
    answered = answers.read(lambda choices: _read(content, choices, watch), given, replacing)
    watch(1)
    return answered


def _read(content: bytes, choices: reader.Choices, watch: lane.Watcher) -> reader.Reading:
    """A file's length says little about its size, so one that proves large is begun again in the lane."""
    watch(0)
    with suppress(TooLargeError), lane.ordinary_work:
        return reader.read(content, choices, lane.ordinary_values(), seeks_signals=True)
    lane.this_ticket().enter_lane(watch)
    with suppress(TooLargeError):
        return reader.read(content, choices, lane.most_values(), seeks_signals=True)
    refusal = lane.too_large("Reading this file", "Remove rows or columns that are not needed.")
    return reader.Reading(choices, outcome=refusal)
