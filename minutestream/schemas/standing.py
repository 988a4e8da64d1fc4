"""Who may read a meeting, and its erasure. Each type has its Avro schema in avro/."""

from dataclasses import dataclass
from typing import Literal

from minutestream.schemas.added import added

# The last two only close a meeting that is open. A damaged header merely may have asked for readers, so it counts
# only where there is no speech yet.
GivenBy = Literal["command", "header", "damaged_readers", "damaged_header"]


@dataclass(frozen=True, slots=True)
class MeetingRestricted:
    """Only these users may read the meeting, and it stays off the output topics. No readers: everyone may again."""

    readers: tuple[str, ...]
    given_by: GivenBy = added("command")


@dataclass(frozen=True, slots=True)
class ForgettingRequested:
    """Asks for the meeting to be erased for good."""


@dataclass(frozen=True, slots=True)
class MeetingForgotten:
    """The tombstone. Subscribers should delete what they hold of the meeting. Nothing more is stored under its id."""
