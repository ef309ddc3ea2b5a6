"""Results shared between workers through Flask-Caching: on disk, or in Redis. Any cache error is a miss."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import sha256
from typing import Any

import diskcache
from flask import Flask
from flask_caching import Cache
from flask_caching.backends.base import BaseCache
from flask_caching.backends.rediscache import RedisCache

from ...core import environment

_KEPT_FOR = 14 * 24 * 3600
_log = logging.getLogger("epihorizon")


class DiskStore(BaseCache):
    """Flask-Caching's own file store counts files; this one is bounded in bytes."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        limit = environment.cache_bytes()
        # Every result goes in a file of its own: the database's log would keep a deleted one readable.
        self._disk = diskcache.Cache(
            environment.folder("cache"),
            timeout=2,
            size_limit=limit,
            eviction_policy="least-recently-used",
            disk_min_file_size=0,
        )

    def get(self, key: str) -> Any:
        return self._disk.get(key)

    def set(self, key: str, value: Any, timeout: Any = None) -> bool:
        return bool(self._disk.set(key, value, expire=timeout))

    def forget(self, mark: str) -> None:
        for key in [key for key in self._disk.iterkeys() if mark in key]:
            self._disk.delete(key, retry=True)


class RedisStore(RedisCache):
    """Bounded by Redis's own `maxmemory`."""

    def forget(self, mark: str) -> None:
        for key in self._write_client.scan_iter(f"*{mark}*", 1_000):
            self._write_client.delete(key)


@cache
def _store() -> Any:
    config: dict[str, Any] = {"CACHE_TYPE": f"{__name__}.DiskStore"}
    if url := environment.redis_url():
        config = {"CACHE_TYPE": f"{__name__}.RedisStore", "CACHE_REDIS_URL": url, "CACHE_KEY_PREFIX": "epihorizon:"}
        config["CACHE_OPTIONS"] = {"socket_timeout": 0.5, "socket_connect_timeout": 0.2}
    with Flask(__name__).app_context() as own:  # so that engine threads and commands need no request
        return Cache(own.app, config=config).cache


@contextmanager
def _as_a_miss() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        _log.warning("cache unavailable: %s", type(error).__name__)


def get(key: str) -> Any:
    with _as_a_miss():
        return _store().get(key)
    return None


def put(key: str, value: Any, seconds: int = _KEPT_FOR) -> None:
    with _as_a_miss():
        _store().set(key, value, seconds)


def mark(data_name: str) -> str:
    """Stands for a data set within a key, without giving an upload's id away."""
    return sha256(data_name.encode()).hexdigest()[:16]


def forget(data_name: str) -> None:
    with _as_a_miss():
        _store().forget(mark(data_name))
