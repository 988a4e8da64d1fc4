"""Minutes that a chat model or an import offers. Each type has its Avro schema in avro/."""

from dataclasses import dataclass
from typing import Literal

EntryKind = Literal["overview", "topic", "point", "summary", "decision", "task", "question"]

MEETING, IMPORT = "meeting", "import"  # the subjects of a run that writes all of the minutes


@dataclass(frozen=True, slots=True)
class DraftEntry:
    """One line of a draft.

    A topic's text is its title, and its evidence is its first utterance. Its points follow it, or the sentences of a
    summary, which rest on the whole topic.
    """

    kind: EntryKind
    text: str
    evidence: tuple[str, ...] = ()
    id: str | None = None  # of the item that it replaces
    owner: str | None = None
    due_text: str | None = None
    status: str | None = None
    doubt: str | None = None  # why it failed the checks


@dataclass(frozen=True, slots=True)
class WritingRequested:
    """Asks a chat model to write an ended meeting's minutes again. With `entries`, those are checked and taken."""

    id: str | None = None
    entries: tuple[DraftEntry, ...] = ()


@dataclass(frozen=True, slots=True)
class MinutesProposed:
    """A checked draft of one topic, or of the whole meeting. `basis` is a digest of the speech that was read."""

    run: str
    writer: str
    language: str
    topic: str | None
    first_position: int
    last_position: int
    basis: str
    entries: tuple[DraftEntry, ...]
    withdrawn: tuple[str, ...] = ()  # items of earlier topics
