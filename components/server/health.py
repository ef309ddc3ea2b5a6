"""Whether this server can answer analyses."""

from tempfile import TemporaryFile

from ...core import environment


def health() -> str:
    """Every analysis takes a lock in the home folder. Redis and the publishers can be done without."""
    try:
        TemporaryFile(dir=environment.folder("locks")).close()
    except OSError as error:
        raise environment.unwritable(error) from error
    return "ok\n"
