"""Serving for one analyst. waitress runs on every system, Windows included."""

import logging

import waitress
from flask import Flask

from ...core.data.reader.cells import MAX_FILE_BYTES
from ...core.environment import base_path
from ...core.errors import InputError


def serve(server: Flask, host: str = "127.0.0.1", port: int = 8050) -> None:
    try:
        # Bodies stay in memory up to the limit: an uploaded file must never touch the disk.
        limits = {"inbuf_overflow": MAX_FILE_BYTES + 2**20, "max_request_body_size": MAX_FILE_BYTES + 2**20}
        running = waitress.create_server(server, host=host, port=port, threads=12, **limits)
    except OSError as error:
        raise InputError(
            f"Port {port} cannot be used: {error.strerror}. Try “epihorizon serve --port {port + 1}”."
        ) from None
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    print(f"EpiHorizon is running at http://{host}:{port}{base_path()} (Ctrl+C stops it)", flush=True)
    running.run()
