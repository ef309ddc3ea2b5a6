"""Which uploads are this browser's: a cookie says so."""

import secrets
from contextlib import suppress

from flask import Response, request

from ...core import environment
from ...core.data import uploads
from ...core.errors import UnavailableError
from . import cache

_COOKIE = "epihorizon_owner"
_COOKIE_SECONDS = 400 * 24 * 3600  # the most that browsers allow


def owned_uploads() -> list[uploads.Upload]:
    """Those that this browser added, damaged ones included."""
    uploads.discard_draft()
    owner = request.cookies.get(_COOKIE)
    return uploads.owned_by(owner) if owner and environment.uploads_enabled() else []


def usable_uploads() -> list[uploads.Upload]:
    with suppress(UnavailableError):  # a page's controls must still be built
        return [upload for upload in owned_uploads() if upload.is_readable]
    return []


def remove(upload: uploads.Upload) -> None:
    uploads.delete(upload)
    cache.forget(upload.id)


def has_owner() -> bool:
    return _COOKIE in request.cookies


def this_owner() -> str:
    return request.cookies.get(_COOKIE) or secrets.token_urlsafe(32)


def with_owner(response: Response, owner: str) -> Response:
    # Each proxy in a chain may add its own scheme. The first is the browser's.
    secure = request.headers.get("X-Forwarded-Proto", request.scheme).lower().startswith("https")
    path = environment.base_path()
    response.set_cookie(_COOKIE, owner, _COOKIE_SECONDS, path=path, secure=secure, httponly=True, samesite="Strict")
    return response
