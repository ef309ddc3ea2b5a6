"""Getting a file's bytes from an address or a folder, or saying in plain words why that failed."""

import ssl
import time
from collections.abc import Iterator
from http.client import responses
from pathlib import Path
from typing import Any

import requests
import truststore
from requests.adapters import HTTPAdapter
from urllib3 import Retry, exceptions

from .failures import DownloadError

_CONNECT_SECONDS = 10
_SILENCE_SECONDS = 20
_DEADLINE_SECONDS = 180  # ends a transfer that trickles
_MOST_BYTES = 200 * 2**20
_RETRY = Retry(
    total=2,
    other=0,  # a refused certificate stays refused
    status_forcelist=(429, 500, 502, 503, 504),
    backoff_factor=0.25,
    retry_after_max=10,
    raise_on_status=False,
)
# The first kind found among an error's causes names it. To urllib3 a failed connection is a kind of time-out.
_CAUSES: list[tuple[type[BaseException], str]] = [
    (
        ssl.SSLCertVerificationError,
        "the server’s certificate is not trusted; if a proxy inspects traffic, add its certificate to the system’s",
    ),
    (ssl.SSLError, "no secure connection could be made"),
    (exceptions.ProxyError, "the proxy could not be reached, or refused the request"),
    (exceptions.NameResolutionError, "the server’s name could not be looked up"),
    (exceptions.NewConnectionError, "the server could not be reached"),
    (exceptions.TimeoutError, "the server timed out"),
    (exceptions.ProtocolError, "the connection broke off"),
    (requests.TooManyRedirects, "the address redirects in a circle"),
]


class _SystemTrust(HTTPAdapter):
    """Trusts the system's certificates, where an organisation installs that of its inspecting proxy."""

    def build_connection_pool_key_attributes(self, *arguments: Any, **options: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*arguments, **options)
        return host, {**pool, "ssl_context": truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}


def content_of(origin: str) -> bytes:
    if not origin.startswith(("http://", "https://")):
        try:
            return Path(origin).read_bytes()
        except OSError as error:
            raise DownloadError(f"the mirror did not supply it ({error.strerror})") from error
    try:
        return _get(origin)
    except (OSError, exceptions.HTTPError) as error:
        raise DownloadError(_cause(error)) from error


def _get(url: str) -> bytes:
    deadline = time.monotonic() + _DEADLINE_SECONDS
    with requests.Session() as session:
        session.mount("https://", _SystemTrust(max_retries=_RETRY))
        session.mount("http://", HTTPAdapter(max_retries=_RETRY))
        with session.get(url, stream=True, timeout=(_CONNECT_SECONDS, _SILENCE_SECONDS)) as response:
            if response.status_code != 200:
                status = f"{response.status_code} {responses.get(response.status_code, '')}"
                raise DownloadError(f"the server answered {status.strip()}")
            content = bytearray()
            # Unlike `iter_content`, this returns whatever has arrived, so the deadline is seen in time.
            while piece := response.raw.read1(2**16, decode_content=True):
                content += piece
                if time.monotonic() > deadline:
                    raise DownloadError("the transfer was too slow, and timed out")
                if len(content) > _MOST_BYTES:
                    raise DownloadError(f"the file has over {_MOST_BYTES >> 20} MB, far more than expected")
            return bytes(content)


def _cause(error: BaseException) -> str:
    """Never the error's own text, which may quote a mirror's or a proxy's password."""
    chain = list(_chain(error))
    for kind, cause in _CAUSES:
        if any(isinstance(link, kind) for link in chain):
            return cause
    return f"the download failed ({type(error).__name__})"


def _chain(error: BaseException) -> Iterator[BaseException]:
    """requests and urllib3 wrap an error as a cause, or as an argument."""
    yield error
    for inner in (error.__cause__, *error.args):
        if isinstance(inner, BaseException):
            yield from _chain(inner)
