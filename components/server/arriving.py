"""Receiving a file, which may take minutes, break off, or be given up by its sender."""

import io
import shutil
import socket

from flask import request
from werkzeug.exceptions import ClientDisconnected, RequestEntityTooLarge

from ...core.data.reader.limits import MAX_FILE_BYTES, check_file
from ...core.errors import InputError
from .lane import this_ticket, unwatched

_LARGE_FILE_BYTES = 8 * 2**20
_BROKE_OFF = "The file did not arrive whole, so nothing was changed. Check the connection, and send it again."


def arrived_file() -> bytes:
    """The request's whole body. Large files arrive one at a time outside the lane: a slow sender holds up no work."""
    length = request.content_length or MAX_FILE_BYTES
    check_file(length)
    if length > _LARGE_FILE_BYTES:
        this_ticket().queue_for("arrival", unwatched)
    return _body()


def drop_if_abandoned(share: float) -> None:
    """For work that sends nothing until it is done, and so would not notice that the browser has hung up."""
    if _has_hung_up():
        raise ClientDisconnected


def _has_hung_up() -> bool:
    if ask_waitress := request.environ.get("waitress.client_disconnected"):
        return bool(ask_waitress())
    if connection := request.environ.get("gunicorn.socket"):
        try:
            # The plain socket's method, because one with TLS cannot peek.
            return not socket.socket.recv(connection, 1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
        except OSError as error:
            return isinstance(error, ConnectionError)  # otherwise it is open, with nothing to read
    return False


def _body() -> bytes:
    request.max_content_length = MAX_FILE_BYTES + 1
    body = io.BytesIO()  # `request.get_data` would hold the file twice
    try:
        shutil.copyfileobj(request.stream, body)
    except RequestEntityTooLarge:  # its length was not announced
        check_file(body.tell())
    except ClientDisconnected:
        raise InputError(_BROKE_OFF) from None
    # gunicorn passes on a body that was cut short as if it had ended.
    if body.tell() < (request.content_length or 0):
        raise InputError(_BROKE_OFF)
    return body.getvalue()
