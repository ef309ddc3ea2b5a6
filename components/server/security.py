"""Who is answered, with which headers, and what a request leaves in the log and in memory."""

import gc
import logging
import re
import time
from collections.abc import Sequence
from typing import NoReturn

from flask import Flask, Response, g, request

from ...core import environment, library
from ...core.data import uploads

_LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1")
_HOST = re.compile(r"(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?")
_MAX_REQUEST_BYTES = 2**20  # uploads raise it for themselves
_UNKNOWN_HOST = """This server does not answer to the name {host} yet. If you run it, start it again with:

    EPIHORIZON_HOSTS={host}

With Docker: docker run -e EPIHORIZON_HOSTS={host} …
Separate several names with commas.
"""
_log = logging.getLogger("epihorizon")


class WithoutIds(logging.Formatter):
    """An upload's id opens its data, so it stays out of every log line and traceback."""

    def format(self, record: logging.LogRecord) -> str:
        return uploads.ID.sub("upload-…", super().format(record))


def start_logging() -> None:
    logging.basicConfig()
    logging.captureWarnings(True)
    _log.setLevel(logging.INFO)
    for handler in [*logging.getLogger().handlers, *logging.getLogger("gunicorn.error").handlers]:
        handler.setFormatter(WithoutIds("%(asctime)s %(levelname)s %(message)s"))


def leave_to_the_log(error: Exception) -> NoReturn:
    """Dash's error handler. With none, Dash prints a callback's error itself, past `WithoutIds`."""
    raise error


def _asked_host() -> str | None:
    """`request.host` is empty for a name with an underscore, which containers and Windows machines may have."""
    match = _HOST.fullmatch(request.headers.get("Host", request.host).lower())
    return (match[1] or match[2]) if match else None


def protect(server: Flask, script_hashes: Sequence[str]) -> None:
    hosts = {*_LOCAL_HOSTS, *environment.hosts()}
    embedders = environment.frame_ancestors()
    policy = (
        f"default-src 'self'; script-src 'self' {' '.join(script_hashes)}; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data: blob:; base-uri 'self'; form-action 'self'; object-src 'none'"
    )
    server.config["MAX_CONTENT_LENGTH"] = _MAX_REQUEST_BYTES

    @server.before_request
    def check_host() -> Response | None:
        # Otherwise any web page could reach a local server, by pointing its own name at 127.0.0.1.
        g.started = time.perf_counter()
        host = _asked_host()
        if request.endpoint == "health" or host in hosts:
            return None
        return Response(_UNKNOWN_HOST.format(host=host or "NAME"), 400, mimetype="text/plain")

    @server.after_request
    def finish(response: Response) -> Response:
        ancestors = embedders if request.endpoint == "results.embed" else "'none'"
        # "*" would still bar an embed from a report that is opened as a local file.
        framing = "" if ancestors == "*" else f"; frame-ancestors {ancestors}"
        response.headers["Content-Security-Policy"] = policy + framing
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "no-referrer"
        path = request.path.removeprefix(environment.base_path())
        if path.startswith("vendor/") or (path.startswith("assets/") and request.query_string):
            response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        elif not path.startswith(("assets/", "_dash-component-suites/")):
            response.headers["Cache-Control"] = "no-store"
            if request.endpoint != "health":
                asked = f"{request.method} {request.path!a} {response.status_code}"
                started = g.get("started", time.perf_counter())
                # A stream's work comes after this, so it is timed when it ends.
                response.call_on_close(lambda: _log.info("%s %.0f ms", asked, 1_000 * (time.perf_counter() - started)))
        return response

    @server.teardown_request
    def release_uploads(error: BaseException | None) -> None:
        # A template with macros leaves its data in a reference cycle, which an idle worker might never collect.
        if any(library.holds_upload(name) for name in uploads.ID.findall(request.query_string.decode("latin-1"))):
            gc.collect()
