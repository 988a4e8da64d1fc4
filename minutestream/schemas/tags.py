"""What the tagger finds in the talk. It is stored, so that replay and later topics need no model."""

from dataclasses import dataclass
from typing import Literal

# A motion is what is put to a formal vote, and a vote is the announcement of its outcome.
LineKind = Literal["decision", "task", "question", "point", "motion", "vote", "title"]


@dataclass(frozen=True, slots=True)
class TaggedLine:
    """A line that the minutes could have, in the speaker's own words."""

    kind: LineKind
    text: str
    likelihood: float  # that such a thing is said here
    clarity: float  # the probability that the text can be understood alone
    utterances: tuple[str, ...]  # first the one that says it, and then those that complete or confirm it
    owner: str | None = None
    owner_utterance: str | None = None  # one that the owner speaks, which still names them after a rename
    due_text: str | None = None
    hands_over: float = 0.0  # the probability that it moves an earlier task to someone else
    reverses: float = 0.0  # that it undoes an earlier decision


@dataclass(frozen=True, slots=True)
class SpeechTagged:
    """One stride of utterances. A later event with the same first position replaces it."""

    first_position: int
    last_position: int
    topic_starts: tuple[float, ...]  # for each utterance, the log odds that a topic starts with it
    lines: tuple[TaggedLine, ...]
    is_revision: bool = False
