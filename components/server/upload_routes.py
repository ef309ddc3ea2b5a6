"""Previewing, storing and deleting uploads. The file arrives as the request's body and is never written to disk."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from flask import Blueprint, Response, abort, jsonify, request
from werkzeug.exceptions import ClientDisconnected

from ...core import environment
from ...core.data import reader, uploads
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

    @routes.get("/uploads/template.csv")
    def template() -> Response:
        return Response(_TEMPLATE, mimetype="text/csv", headers={"Content-Disposition": "attachment"})

    @routes.post("/uploads/preview")
    def preview() -> Response:
        response = Response(to_browser(show(*_reading(drop_if_abandoned))), mimetype="application/json")
        # With an owner from here on, two saves that cross cannot each make their own.
        return response if has_owner() else with_owner(response, this_owner())

    @routes.post("/uploads")
    def save() -> Response:
        owner = this_owner()
        reading, title, replacing = _reading()
        upload = uploads.save(reading.dataset(), title, reading.choices.query(), owner, replacing)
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


def _reading(watch: lane.Watcher = lane.unwatched) -> tuple[reader.Reading, str, uploads.Upload | None]:
    """The request's file as it was read, its title, and the upload that it replaces."""
    replacing = _owned(request.args["replacing"]) if "replacing" in request.args else None
    earlier: dict[str, Any] = replacing.header if replacing and replacing.is_readable else {"choices": {}, "title": ""}
    query = earlier["choices"] | {key: texts for key, texts in request.args.lists() if key not in _NOT_CHOICES}
    choices = reader.Choices.build(reader.Choices.keywords(query))
    content = arrived_file()
    if replacing:
        lane.this_ticket().admit_data([replacing.id], watch)  # it is opened, to say what would be lost
    reading = _read(content, choices, watch)
    watch(1)
    return reading, request.args.get("title") or earlier["title"], replacing


def _read(content: bytes, choices: reader.Choices, watch: lane.Watcher) -> reader.Reading:
    """A file's length says little about its size, so one that proves large is begun again in the lane."""
    watch(0)
    with suppress(TooLargeError), lane.ordinary_work:
        return reader.read(content, choices, lane.ordinary_values())
    lane.this_ticket().enter_lane(watch)
    with suppress(TooLargeError):
        return reader.read(content, choices, lane.most_values())
    refusal = lane.too_large("Reading this file", "Remove rows or columns that are not needed.")
    return reader.Reading(choices, outcome=refusal)
