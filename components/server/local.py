"""Serving for one analyst. waitress runs on every system, Windows included."""

import logging
import socket

import waitress
from flask import Flask
from waitress.adjustments import Adjustments

from ...core.data.reader.limits import MAX_FILE_BYTES
from ...core.environment import base_path
from ...core.errors import InputError

_LARGEST_BODY = MAX_FILE_BYTES + 2**20


def serve(server: Flask, host: str = "127.0.0.1", port: int = 8050) -> None:
    running = waitress.create_server(
        server,
        sockets=_listening(host, port),
        threads=12,
        clear_untrusted_proxy_headers=False,  # only X-Forwarded-Proto is read, to mark the cookie Secure
        channel_request_lookahead=1,  # reading on is how waitress learns that a browser has hung up
        inbuf_overflow=_LARGEST_BODY,  # bodies stay in memory: an uploaded file must never touch the disk
        outbuf_overflow=_LARGEST_BODY,  # nor may results: waitress pauses a response long before this
        max_request_body_size=_LARGEST_BODY,
    )
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    print(f"EpiHorizon is running at http://{host}:{port}{base_path()} (Ctrl+C stops it)", flush=True)
    running.run()


def _listening(host: str, port: int) -> list[socket.socket]:
    """waitress would bind with SO_REUSEADDR, which on Windows takes a port that another server is using."""
    try:
        addresses = Adjustments(host=host, port=port).listen
    except ValueError:
        raise InputError(f"“{host}” is no address of this machine. Try 127.0.0.1, or 0.0.0.0 for all.") from None
    try:
        return [socket.create_server(address, family=family) for family, _, _, address in addresses]
    except OSError as error:
        raise InputError(
            f"Port {port} cannot be used: {error.strerror}. Try “epihorizon serve --port {port + 1}”."
        ) from None
