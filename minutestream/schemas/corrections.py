"""What a person changes in a meeting. Each type has its Avro schema in avro/, under the event type's name."""

from dataclasses import dataclass
from typing import Literal

from minutestream.schemas.outputs import SuggestionKind

ItemKind = Literal["decision", "task", "question"]
ItemStatus = Literal["open", "done", "standing", "superseded"]


@dataclass(frozen=True, slots=True)
class SpeakerRenamed:
    """It holds for speech to come too. A name that another speaker has merges the two.

    Giving a merged speaker the name that one of the two had before splits them again.
    """

    speaker: str
    name: str


@dataclass(frozen=True, slots=True)
class UtteranceCorrected:
    """What was really said, or who said it. A field that is None stays as it is."""

    utterance: str
    text: str | None = None
    speaker: str | None = None


@dataclass(frozen=True, slots=True)
class ItemEdited:
    """A field that is None stays as it is, and an empty owner or deadline means none. A topic's text is its summary."""

    item: str
    text: str | None = None
    owner: str | None = None
    due: str | None = None  # a day, or words such as "next Friday"
    status: ItemStatus | None = None
    title: str | None = None


@dataclass(frozen=True, slots=True)
class ItemAdded:
    kind: ItemKind
    text: str
    owner: str | None = None
    due: str | None = None
    utterance: str | None = None  # the one that it rests on


@dataclass(frozen=True, slots=True)
class ItemRemoved:
    """Takes a decision, a task or a question out of the minutes, or dismisses a suggestion."""

    item: str


@dataclass(frozen=True, slots=True)
class ItemRestored:
    """Undoes a removal or a dismissal."""

    item: str


@dataclass(frozen=True, slots=True)
class SuggestionAccepted:
    """Puts a suggestion into the minutes. A field that is None stays as it was suggested."""

    item: str
    kind: SuggestionKind | None = None
    text: str | None = None
    owner: str | None = None
    due: str | None = None


Correction = (
    SpeakerRenamed | UtteranceCorrected | ItemEdited | ItemAdded | ItemRemoved | ItemRestored | SuggestionAccepted
)
