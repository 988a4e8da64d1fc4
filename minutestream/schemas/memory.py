"""What a tenant remembers across meetings. Each event type has its Avro schema in avro/.

Only lessons, verdicts and notes are kept as state. Subjects follow from them, and differ with who reads and when.
"""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Attribute = Literal["owner", "due", "status", "outcome", "project", "service"]
Verdict = Literal["accepted", "rejected"]


@dataclass(frozen=True, slots=True)
class MeetingChanged:
    """Tells memory to look at a meeting again. id is that of the event which ended, corrected or forgot it."""

    id: str
    meeting: str


@dataclass(frozen=True, slots=True)
class ChangeReviewed:
    """A person's verdict on a change ticket. A later one replaces it."""

    ticket: str
    verdict: Verdict


@dataclass(frozen=True, slots=True)
class MemoryRevoked:
    """Takes back a fact, a whole subject or a note."""

    entry: str


@dataclass(frozen=True, slots=True)
class NoteGiven:
    """A preference, convention or limit, for the runs of whoever sent it or for those of the whole tenant."""

    text: str
    scope: Literal["user", "tenant"] = "user"


@dataclass(frozen=True, slots=True)
class Statement:
    """A sentence that states a task or a decision, or comes back to one. signs are the heads' judgements of it."""

    id: str
    kind: Literal["task", "decision", "remark"]
    item: str | None  # in the minutes
    text: str
    said: str
    part_of: str | None  # the statement of an item that cites this one too
    lead: tuple[str, ...]  # the sentences before it, the nearest first
    reply: str  # the one after it
    terms: str  # by which it is found, with spaces between them
    speaker: str | None
    evidence: tuple[str, ...]
    owners: tuple[str, ...]  # who could be meant to have it, the likeliest first
    due: dt.date | None
    due_text: str | None
    is_done: bool
    confidence: float
    signs: Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Link:
    """The odds that a later statement is about an earlier one's subject and, if so, the probability of each change."""

    later: str
    earlier: str
    odds: float
    owner: float
    due: float
    done: float
    dropped: float
    outcome: float


@dataclass(frozen=True, slots=True)
class MeetingLearned:
    """A lesson: one meeting's statements, and their links with those of other meetings. It replaces any before it."""

    meeting: str
    title: str
    date: dt.date  # or the day on which it was received
    received: dt.datetime  # orders the meetings of one day
    speakers: tuple[str, ...]
    encoder: str
    statements: tuple[Statement, ...]
    links: tuple[Link, ...]
    vectors: bytes  # little-endian float16: for each statement, the meanings of it, the sentence before, and its lead


@dataclass(frozen=True, slots=True)
class Turn:
    """An utterance of an episode. encoded is the id of the event that holds its sentences and their vectors."""

    encoded: str
    speaker: str | None
    start: float | None


@dataclass(frozen=True, slots=True)
class Episode:
    """A topic, or a stretch of a long one. terms are its content words, with spaces between them."""

    title: str
    first: str
    terms: str
    turns: tuple[Turn, ...]


@dataclass(frozen=True, slots=True)
class EpisodesIndexed:
    """What is needed to find a meeting's topics among all others. It replaces any before it."""

    meeting: str
    encoder: str
    episodes: tuple[Episode, ...]
    vectors: bytes  # little-endian float16: the meaning of each


@dataclass(frozen=True, slots=True)
class MeetingUnlearned:
    """Memory has let go of a forgotten meeting, and no run can store more of it. The sweep may begin."""

    meeting: str


@dataclass(frozen=True, slots=True)
class Fact:
    """One version of one attribute. It holds from valid_from up to, and not on, valid_until."""

    id: str
    attribute: Attribute
    value: str
    version: int  # 0 for one that is revoked
    state: Literal["current", "disputed", "past", "revoked"]
    confidence: float
    valid_from: dt.date
    valid_until: dt.date | None
    last_confirmed: dt.date
    speaker: str | None
    quote: str
    evidence: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Ticket:
    """A proposed change to the fact that fact names. It is overtaken once a later one has been accepted."""

    id: str
    fact: str
    value: str
    status: Literal["open", "accepted", "rejected", "overtaken"]
    reviewer: str | None
    confidence: float
    date: dt.date
    speaker: str | None
    quote: str
    evidence: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class SubjectRecorded:
    """A task or a decision across meetings, with all its facts and change tickets. It replaces any before it."""

    id: str
    kind: Literal["task", "decision"]
    text: str
    meetings: tuple[str, ...]
    statements: tuple[str, ...]
    facts: tuple[Fact, ...]
    tickets: tuple[Ticket, ...]


@dataclass(frozen=True, slots=True)
class SubjectWithdrawn:
    """It was revoked, was found to be another subject, or nothing bears it out any more."""

    id: str


MemoryCommand = MeetingChanged | ChangeReviewed | MemoryRevoked | NoteGiven
MemoryResult = MeetingLearned | EpisodesIndexed | MeetingUnlearned | SubjectRecorded | SubjectWithdrawn
