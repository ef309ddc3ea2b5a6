"""Process-wide settings that a server needs. Some differ on Windows."""

import mimetypes
import sys

from ...core import environment

# Windows takes these from its registry, which may call a script plain text. `nosniff` would then block it.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def prepare() -> None:
    environment.check()
    for suffix, mimetype in _TYPES.items():
        mimetypes.add_type(mimetype, suffix)
    # Each kernel call gives up the GIL. At Python's usual 5 ms, waiting to get it back takes longer than the kernels
    # do. Windows waits in whole milliseconds, so less than one would be none, and waiting threads would spin.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0003)
