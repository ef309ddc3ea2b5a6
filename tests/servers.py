"""Real servers on loopback, for the tests and the benchmarks."""

import os
import re
import socket
import struct
import subprocess
import sys
import threading
import time
import zipfile
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import BaseRequestHandler, UDPServer
from types import SimpleNamespace

import psutil

GUNICORN = ["gunicorn", "-c", "python:epihorizon.components.server.gunicorn_config", "epihorizon.app:server"]


def image_tuning():
    """The variables with which the image limits threads and memory."""
    dockerfile = (Path(__file__).parents[1] / "Dockerfile").read_text()
    return dict(re.findall(r"((?:ARROW|MALLOC|OMP)_\w+)=(\w+)", dockerfile))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(command, port, log, env=None, host="127.0.0.1"):
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, cwd=log.parent, env=os.environ | (env or {}))
    try:
        deadline = time.monotonic() + 300
        while True:
            with socket.socket() as probe:
                if probe.connect_ex((host, port)) == 0:
                    break
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        yield SimpleNamespace(url=f"http://{host}:{port}/", host=host, port=port, process=process, log=log)
    finally:
        process.terminate()
        process.wait(60)


@contextmanager
def running_app(folder, gunicorn=False, host="127.0.0.1", port=None, **env):
    port = port or free_port()
    local = ["epihorizon", "serve", "--host", host, "--port", str(port)]
    command = [*GUNICORN, "--bind", f"{host}:{port}"] if gunicorn else local
    env = {"EPIHORIZON_HOME": str(folder / "home")} | (image_tuning() if gunicorn else {}) | env
    with running([sys.executable, "-m", *command], port, folder / f"{host}-{port}.log", env, host) as server:
        server.home = folder / "home"
        yield server


def stored_bytes(folder):
    """Everything on disk, with archives unpacked."""
    found = []
    for path in filter(Path.is_file, folder.rglob("*")):
        found.append(path.read_bytes())
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                found += map(archive.read, archive.namelist())
    return b"".join(found)


def memory_of(server):
    """The bytes of a server and its workers, with shared pages counted once."""
    master = psutil.Process(server.process.pid)
    return sum(process.memory_full_info().pss for process in [master, *master.children()])


def eventually(condition, seconds=120):
    """Wait for another thread or process. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def reply(self, status, headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": 0} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()


@contextmanager
def serving(folder, handler=Files, tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=folder)) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def stalling(folder):
    """A source that notes each request in `asked`, and answers none until `release` is set."""
    source = SimpleNamespace(asked=[], release=threading.Event())

    class Stalled(Files):
        def do_GET(self):
            source.asked.append(self.path)
            source.release.wait(300)
            with suppress(ConnectionError):  # the client may have given up
                super().do_GET()

    with serving(folder, Stalled) as source.url:
        try:
            yield source
        finally:
            source.release.set()


@contextmanager
def name_server(addresses):
    """Stands in for Docker's: every name has the IPv4 addresses that are in the list just then."""

    class Answering(BaseRequestHandler):
        def handle(self):
            query, connection = self.request
            question = query[12 : query.index(0, 12) + 5]
            header = query[:2] + struct.pack("!5H", 0x8180, 1, len(addresses), 0, 0)
            records = [struct.pack("!3HIH", 0xC00C, 1, 1, 600, 4) + socket.inet_aton(one) for one in addresses]
            connection.sendto(b"".join([header, question, *records]), self.client_address)

    with UDPServer(("127.0.0.1", 0), Answering) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
