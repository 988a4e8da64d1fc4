"""Failures that a user can act on. A message names the thing, the cause and the next step."""


class MinutestreamError(Exception):
    """Shown as a message, never as a traceback."""


class InputError(MinutestreamError):
    """A file, line or argument was refused."""


class NotFoundError(InputError):
    """There is no such thing, or none that this user may see."""


class ConflictError(InputError):
    """What was to be changed is no longer as the user saw it."""


class ForbiddenError(InputError):
    """The user's role does not allow it."""


class StoreError(MinutestreamError):
    """The store cannot be opened, or refused a statement."""


class ModelError(MinutestreamError):
    """The encoder is missing or is the wrong one."""


class BrokerError(MinutestreamError):
    """Kafka or the schema registry refused a request."""


class UnreachableError(MinutestreamError):
    """A server does not answer."""


class MismatchError(MinutestreamError):
    """The broker and the store do not belong together, and going on would lose or double speech."""
