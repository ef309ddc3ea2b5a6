"""Previewing, storing and deleting uploads. The file arrives as the request's body and is never written to disk."""

import secrets
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from flask import Blueprint, Response, abort, jsonify, request

from ...core import environment
from ...core.data import reader, uploads
from ...core.data.reader.cells import MAX_FILE_BYTES, check_file_size
from ..exports import to_browser
from . import cache, runner

_COOKIE = "epihorizon_owner"
_COOKIE_SECONDS = 400 * 24 * 3600  # the most that browsers allow
_NOT_CHOICES = ("title", "replacing")
_LARGE = 2 * 2**20  # reading more takes enough time and memory to wait its turn
_TEMPLATE = "date,location,cases\n" + "".join(
    f"2026-01-{day:02},{place},{cases}\n"
    for place, counts in (("North", (12, 19, 31, 26)), ("South", (4, "", 9, 15)))
    for day, cases in zip((4, 11, 18, 25), counts, strict=True)
)


def own_uploads() -> list[uploads.Upload]:
    """Those that this browser added."""
    owner = request.cookies.get(_COOKIE)
    return uploads.owned_by(owner) if owner and environment.uploads_enabled() else []


def remove(upload: uploads.Upload) -> None:
    uploads.delete(upload)
    cache.forget(upload.id)


def upload_routes(show: Callable[[reader.Reading, str, bool], Any]) -> Blueprint:
    """`show` lays a reading out, given its title and whether it replaces an upload."""
    routes = Blueprint("uploads", __name__)

    @routes.before_request
    def check() -> None:
        if not environment.uploads_enabled():
            _forbid("Uploads are switched off on this server.")
        # Another site's page cannot set a header without this server's leave.
        if request.method != "GET" and "X-EpiHorizon" not in request.headers:
            _forbid("Send the header X-EpiHorizon.")

    @routes.get("/uploads/template.csv")
    def template() -> Response:
        return Response(_TEMPLATE, mimetype="text/csv", headers={"Content-Disposition": "attachment"})

    @routes.post("/uploads/preview")
    def preview() -> Response:
        reading, title, replacing = _read()
        return Response(to_browser(show(reading, title, bool(replacing))), mimetype="application/json")

    @routes.post("/uploads")
    def save() -> Response:
        reading, title, replacing = _read()
        owner = request.cookies.get(_COOKIE) or secrets.token_urlsafe(32)
        upload = uploads.save(reading.dataset(), title, reading.choices.query(), owner, replacing)
        cache.forget(upload.id)
        response, secure = jsonify(id=upload.id), request.headers.get("X-Forwarded-Proto", request.scheme) == "https"
        response.set_cookie(
            _COOKIE,
            owner,
            _COOKIE_SECONDS,
            path=environment.base_path(),
            secure=secure,
            httponly=True,
            samesite="Strict",
        )
        return response

    @routes.delete("/uploads")
    def delete() -> tuple[str, int]:
        remove(_owned(request.args.get("id", "")))
        return "", 204

    return routes


def _owned(upload_id: str) -> uploads.Upload:
    owned = {upload.id: upload for upload in own_uploads()}
    if upload_id not in owned:
        _forbid("Only the browser that added a data set can replace or delete it.")
    return owned[upload_id]


def _forbid(reason: str) -> None:
    abort(Response(f"{reason}\n", 403, mimetype="text/plain"))


def _read() -> tuple[reader.Reading, str, uploads.Upload | None]:
    check_file_size(request.content_length or 0)
    request.max_content_length = MAX_FILE_BYTES
    replacing = _owned(request.args["replacing"]) if "replacing" in request.args else None
    earlier: dict[str, Any] = replacing.header if replacing else {"choices": {}, "title": ""}
    query = earlier["choices"] | {key: texts for key, texts in request.args.lists() if key not in _NOT_CHOICES}
    choices, content = reader.Choices.build(reader.Choices.keywords(query)), request.get_data(cache=False)
    with runner.heavy_turn() if len(content) > _LARGE else nullcontext():
        return reader.read(content, choices), request.args.get("title") or earlier["title"], replacing
