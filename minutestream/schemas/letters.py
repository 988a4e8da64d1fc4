"""What happens to a Kafka message that is not taken in as it is.

A message's `origin` names where it first stood on the broker. It keeps that name when it is sent on.
"""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class MessageRefused:
    """A dead letter."""

    topic: str
    partition: int
    origin: str
    meeting: str | None
    reason: str
    size: int
    payload: bytes  # whole in the store. On dead.letters it is empty or cut, unless it is public and fits
    is_whole: bool = False  # it is one readable line that asks for no readers, and so as public as its meeting
    is_tenant_known: bool = True  # or else it is kept under the worker's tenant, and may be any tenant's


@dataclass(frozen=True, slots=True)
class MessageForwarded:
    """It came to another partition than its key's, and the outbox sends it home."""

    topic: str
    partition: int
    origin: str
    meeting: str | None
    payload: bytes


@dataclass(frozen=True, slots=True)
class LetterRetried:
    """A dead letter came in again. If it is refused again, that is a new letter."""

    letter: str


Letter = MessageRefused | MessageForwarded | LetterRetried
