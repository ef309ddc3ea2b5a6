"""Real servers on loopback, for the tests and the benchmarks."""

import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

GUNICORN = ["gunicorn", "-c", "python:epihorizon.components.server.gunicorn_config", "epihorizon.app:server"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(command, port, log, env=None):
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, cwd=log.parent, env=os.environ | (env or {}))
    try:
        deadline = time.monotonic() + 300
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        yield SimpleNamespace(url=f"http://127.0.0.1:{port}/", port=port, process=process, log=log)
    finally:
        process.terminate()
        process.wait(60)


@contextmanager
def running_app(folder, gunicorn=False, **env):
    port = free_port()
    command = [*GUNICORN, "--bind", f"127.0.0.1:{port}"] if gunicorn else ["epihorizon", "serve", "--port", str(port)]
    env = {"EPIHORIZON_HOME": str(folder / "home")} | env
    with running([sys.executable, "-m", *command], port, folder / f"{port}.log", env) as server:
        server.home = folder / "home"
        yield server


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextmanager
def serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()
