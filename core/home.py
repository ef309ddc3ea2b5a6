"""Where the cache, downloads and uploads are kept."""

import os
from pathlib import Path

import platformdirs


def folder(name: str) -> Path:
    """A folder under EPIHORIZON_HOME that other users cannot read: it may hold pickles and private data."""
    path = Path(os.environ.get("EPIHORIZON_HOME") or platformdirs.user_data_dir("epihorizon", appauthor=False)) / name
    path.mkdir(0o700, parents=True, exist_ok=True)
    return path
