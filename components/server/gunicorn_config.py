"""Production settings: gunicorn -c python:epihorizon.components.server.gunicorn_config epihorizon.app:server"""

import socket
import struct
from typing import Any

from ...core import environment

_SILENCE_SECONDS = 60

workers = environment.workers()
worker_class = "gthread"
threads = 12  # more than the heavy requests that a worker admits, so that light ones always find one
preload_app = True  # kernels load once, and workers share that memory
limit_request_line = 8_190
keepalive = 75  # longer than a proxy's, so that the proxy is the one to hang up
control_socket_disable = True


def when_ready(server: Any) -> None:
    """Give up on a client that stops sending or receiving. It would keep its thread and its memory for ever."""
    # Connections inherit these. `settimeout` would limit a whole `sendall`, and cut off a large report on a slow line.
    timeval = struct.pack("ll", _SILENCE_SECONDS, 0)
    for listener in server.LISTENERS:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, timeval)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, timeval)
