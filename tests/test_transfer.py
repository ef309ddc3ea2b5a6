"""Downloads against servers on loopback that misbehave."""

import gzip
import select
import socket
import ssl
import time
from contextlib import suppress

import pytest
import trustme
from servers import Files, eventually, serving, stalling

from epihorizon.core.data.published import transfer
from epihorizon.core.data.published.failures import DownloadError

CONTENT = b"date,location,value\n" * 10_000


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "file").write_bytes(CONTENT)
    return tmp_path


def answering(*replies):
    """Gives these statuses and headers first, and then the file."""
    waiting = list(replies)

    class Scripted(Files):
        def do_GET(self):
            return self.reply(*waiting.pop(0)) if waiting else super().do_GET()

    return Scripted


class Compressing(Files):
    def do_GET(self):
        body = gzip.compress(CONTENT)
        self.reply(200, {"Content-Encoding": "gzip", "Content-Length": len(body)})
        self.wfile.write(body)


class BreakingOff(Files):
    def do_GET(self):
        self.reply(200, {"Content-Length": len(CONTENT)})
        self.wfile.write(CONTENT[:100])


class Trickling(Files):
    def do_GET(self):
        self.reply(200, {"Content-Length": len(CONTENT)})
        with suppress(OSError):
            for _ in range(1_000):
                self.wfile.write(b"x")
                time.sleep(0.01)


class Tunnelling(Files):
    """A proxy that reaches only this machine."""

    def do_CONNECT(self):
        with socket.create_connection(("127.0.0.1", int(self.path.rpartition(":")[2]))) as far, suppress(OSError):
            self.reply(200)
            other_end = {far: self.connection, self.connection: far}
            while True:
                ready = select.select(list(other_end), [], [])[0][0]
                if not (piece := ready.recv(2**16)):
                    break
                other_end[ready].sendall(piece)


@pytest.mark.parametrize(
    "handler",
    [
        answering((301, {"Location": "/moved"}), (302, {"Location": "/file"})),
        answering((429, {"Retry-After": 1}), (503,)),
        Compressing,
    ],
    ids=["redirects", "429 and 503", "gzip"],
)
def test_the_file_arrives(folder, handler):
    with serving(folder, handler) as url:
        assert transfer.content_of(f"{url}file") == CONTENT


@pytest.mark.parametrize(
    ("handler", "cause"),
    [
        (answering(*[(429,)] * 3), "answered 429 Too Many Requests"),
        (answering((403,)), "answered 403 Forbidden"),
        (answering(*[(302, {"Location": "/file"})] * 40), "redirects in a circle"),
        (BreakingOff, "broke off"),
        (Trickling, "too slow"),
    ],
)
def test_a_failure_names_its_cause(folder, monkeypatch, handler, cause):
    if handler is Trickling:
        monkeypatch.setattr(transfer, "_DEADLINE_SECONDS", 0.1)
    with serving(folder, handler) as url, pytest.raises(DownloadError, match=cause):
        transfer.content_of(f"{url}file")


def test_a_silent_server_is_tried_three_times(folder, monkeypatch):
    monkeypatch.setattr(transfer, "_SILENCE_SECONDS", 0.1)
    with stalling(folder) as source:
        with pytest.raises(DownloadError, match="timed out"):
            transfer.content_of(f"{source.url}file")
        eventually(lambda: len(source.asked) == 3)


@pytest.mark.parametrize("through_proxy", [False, True])
def test_a_private_certificate_is_trusted_once_the_system_has_it(folder, monkeypatch, through_proxy):
    authority = trustme.CA()
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with serving(folder, tls=tls) as url, serving(folder, Tunnelling) as proxy:
        if through_proxy:
            monkeypatch.setenv("https_proxy", proxy)
            monkeypatch.setenv("no_proxy", "none.invalid")
        with pytest.raises(DownloadError, match="certificate is not trusted"):
            transfer.content_of(f"{url}file")
        authority.cert_pem.write_to_path(folder / "system.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(folder / "system.pem"))  # OpenSSL's store, which requests ignores
        assert transfer.content_of(f"{url}file") == CONTENT
        with pytest.raises(DownloadError, match="certificate is not trusted"):
            transfer.content_of(f"{url}file".replace("127.0.0.1", "localhost"))
