"""Results shared between workers through Flask-Caching: on disk, or in Redis. Any cache error is a miss.

Each entry is encrypted under its key, and the key is stored nowhere. A result's key holds the digest of its data, so
once an upload is deleted its results cannot be read, even where a crash, a backup or a lost Redis leaves them behind.
"""

import logging
import pickle
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import sha256
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from flask import Flask
from flask_caching import Cache

from ...core import environment
from . import stores

_KEPT_FOR = 14 * 24 * 3600
_MARK = re.compile("@([0-9a-f]{8})")
_NONCE_BYTES = 12
_log = logging.getLogger("epihorizon")


def get(key: str) -> Any:
    with _as_a_miss(), suppress(InvalidTag):  # a damaged or half-written entry
        if pickled := _decrypted(key):
            return pickle.loads(pickled)
    return None


def put(key: str, value: Any, seconds: int = _KEPT_FOR) -> None:
    with _as_a_miss():
        nonce = secrets.token_bytes(_NONCE_BYTES)
        sealed = nonce + _cipher(key).encrypt(nonce, pickle.dumps(value, pickle.HIGHEST_PROTOCOL), None)
        _store().set(_name(key), sealed, seconds)


def mark(data_name: str) -> str:
    """Stands for a data set within a key, so that `forget` finds the entry. It does not give an upload's id away."""
    return f"@{_label(data_name)}"


def forget(data_name: str) -> None:
    """Free the room of a data set's results."""
    with _as_a_miss():
        _store().forget(_label(data_name))


def _decrypted(key: str) -> bytes | None:
    """A step of its own, so that the sealed bytes are freed before unpickling makes a further copy."""
    sealed = _store().get(_name(key))
    if not sealed:
        return None
    return _cipher(key).decrypt(sealed[:_NONCE_BYTES], memoryview(sealed)[_NONCE_BYTES:], None)


def _label(data_name: str) -> str:
    return sha256(data_name.encode()).hexdigest()[:8]


def _name(key: str) -> str:
    """What the store sees of a key: its marks, and a hash that is of no help in decrypting."""
    return "-".join([*_MARK.findall(key), sha256(f"name {key}".encode()).hexdigest()[:32]])


def _cipher(key: str) -> AESGCM:
    return AESGCM(sha256(f"secret {key}".encode()).digest())


@cache
def _store() -> Any:
    config: dict[str, Any] = {"CACHE_TYPE": f"{stores.__name__}.DiskStore"}
    if url := environment.redis_url():
        config = {
            "CACHE_TYPE": f"{stores.__name__}.RedisStore",
            "CACHE_REDIS_URL": url,
            "CACHE_KEY_PREFIX": "epihorizon:",
            "CACHE_OPTIONS": {"socket_timeout": 0.5, "socket_connect_timeout": 0.2},
        }
    with Flask(__name__).app_context() as context:  # so that engine threads and commands need no request
        return Cache(context.app, config=config).cache


@contextmanager
def _as_a_miss() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        _log.warning("cache unavailable: %s", type(error).__name__)
