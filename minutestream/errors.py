"""Failures that a user can act on. A message names the thing, the cause and the next step."""


class MinutestreamError(Exception):
    """Shown as a message, never as a traceback."""


class InputError(MinutestreamError):
    """A file, line or argument was refused."""


class StoreError(MinutestreamError):
    """The store cannot be opened, or refused a statement."""


class ModelError(MinutestreamError):
    """The encoder is missing or is the wrong one."""
