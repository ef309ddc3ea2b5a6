"""Where the cache keeps its bytes: two Flask-Caching backends."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from flask_caching.backends.base import BaseCache
from flask_caching.backends.rediscache import RedisCache
from redis import RedisError

from ...core import environment

_EXPIRY_BYTES = 8
_BLOCK_BYTES = 4096  # what even a tiny file takes on disk
# Shares of the limit. The room that a pruning leaves holds what four workers write before their next one.
_PRUNE_AFTER = 0.05
_PRUNE_TO = 0.8
_REST_SECONDS = 30


class DiskStore(BaseCache):
    """One file an entry, and no index that a crash could damage. Flask-Caching's own store counts files, not bytes.

    A file starts with its expiry, and its modification time is its last use. It is written in place, because the
    cache's cipher rejects a half-written one.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._folder = environment.folder("cache")
        self._limit = environment.cache_bytes()
        self._written_since_pruning = self._limit  # so that the first write prunes
        # Version 0.1 kept results unencrypted, and they must not outlive their uploads.
        for path in [*self._folder.glob("??/??/*.val"), *self._folder.glob("cache.db*")]:
            path.unlink(missing_ok=True)

    def get(self, key: str) -> bytes | None:
        with suppress(FileNotFoundError), self._path(key).open("rb") as file:
            if int.from_bytes(file.read(_EXPIRY_BYTES)) > time.time():
                os.utime(file.name)
                return file.read()
        return None

    def set(self, key: str, value: bytes, timeout: Any = None) -> bool:
        if len(value) > self._limit * _PRUNE_TO:
            return False
        self._folder.mkdir(0o700, exist_ok=True)  # an operator may clear the cache by removing it
        with self._path(key).open("wb") as file:
            file.write(int(time.time() + timeout).to_bytes(_EXPIRY_BYTES))
            file.write(value)
        self._written_since_pruning += len(value) + _BLOCK_BYTES
        if self._written_since_pruning > self._limit * _PRUNE_AFTER:
            self._written_since_pruning = 0
            threading.Thread(target=self._prune, name="prune the cache", daemon=True).start()
        return True

    def forget(self, label: str) -> None:
        for path in self._folder.glob(f"*{label}-*.val"):
            path.unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        return self._folder / f"{key}.val"

    def _prune(self) -> None:
        """Keep the entries used last. Other workers may be pruning, or on Windows reading, the same files."""
        entries = []
        for path in self._folder.glob("*.val"):
            with suppress(OSError):
                status = path.stat()
                entries.append((status.st_mtime_ns, status.st_size, path))
        room = self._limit * _PRUNE_TO
        for _, size, path in sorted(entries, reverse=True):
            room -= size + _BLOCK_BYTES
            if room < 0:
                with suppress(OSError):
                    path.unlink()


class RedisStore(RedisCache):
    """Bounded by Redis's own `maxmemory`. After a failure it is left alone a while: each try would cost a time-out."""

    _resting_until = 0.0

    def get(self, key: str) -> Any:
        return self._unless_resting(super().get, key)

    def set(self, key: str, value: Any, timeout: Any = None) -> Any:
        return self._unless_resting(super().set, key, value, timeout)

    def forget(self, label: str) -> None:
        for key in self._write_client.scan_iter(f"{self.key_prefix}*{label}*", 1_000):
            self._write_client.delete(key)

    def _unless_resting(self, action: Callable[..., Any], *arguments: Any) -> Any:
        if time.monotonic() < self._resting_until:
            return None
        try:
            return action(*arguments)
        except RedisError:
            self._resting_until = time.monotonic() + _REST_SECONDS
            raise
