"""The package's errors. Users are meant to read each `InputError`."""


class InputError(ValueError):
    """Data or settings that cannot be used. The message names the cause and what to change."""


class UnavailableError(InputError):
    """A sound request that cannot be served just now."""


class TooLargeError(Exception):
    """A file needs more memory than its reader was given. The file is not at fault, so this is no `InputError`."""
