"""The errors that users are meant to read."""


class InputError(ValueError):
    """Data or settings that cannot be used. The message names the cause and what to change."""


class UnavailableError(InputError):
    """A sound request that cannot be served just now."""
