"""A tenant's lessons and verdicts, as a fold of its memory's events."""

import datetime as dt
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from minutestream.memory.index import Index
from minutestream.memory.threads import Threads
from minutestream.models.heads import Heads
from minutestream.models.pairs import Heard
from minutestream.models.vectors import unpack
from minutestream.schemas.events import Event
from minutestream.schemas.memory import (
    ChangeReviewed,
    Link,
    MeetingLearned,
    MeetingUnlearned,
    MemoryRevoked,
    Verdict,
)

TYPES = ("meeting.learned", "meeting.unlearned", "change.reviewed", "memory.revoked")
HELD_VIEWS = 8


class Review(NamedTuple):
    verdict: Verdict
    reviewer: str


class Memory:
    def __init__(self, heads: Heads) -> None:
        self.heads = heads
        self.lessons: dict[str, MeetingLearned] = {}
        self.heard: dict[str, Heard] = {}  # by statement
        self.links: defaultdict[str, dict[str, Link]] = defaultdict(dict)  # by either statement, and then the other
        self.names: dict[str, set[str]] = {}  # of people, by meeting
        self.by_owner: defaultdict[str, set[str]] = defaultdict(set)  # statements
        self.reviews: dict[str, Review] = {}  # by ticket
        self.revoked: set[str] = set()
        self._places: dict[str, int] = {}  # of each statement within its meeting
        self._threads: dict[frozenset[str], tuple[Threads, set[str]]] = {}  # by what is unseen; with its meetings
        self._index, self._unindexed = Index[Heard](), dict[str, None]()

    def take(self, event: Event) -> None:
        match body := event.body:
            case MeetingLearned():
                self._drop(body.meeting)
                self._add(body)
            case MeetingUnlearned():
                self._drop(body.meeting)
            case ChangeReviewed():
                self.reviews[body.ticket] = Review(body.verdict, event.actor)
            case MemoryRevoked():
                self.revoked.add(body.entry)
                self._threads = {}

    @property
    def index(self) -> Index[Heard]:
        """Made when it is first needed. The vectors of another encoder cannot be compared, and are left out."""
        for lesson in filter(None, map(self.lessons.get, self._unindexed)):
            if heard := [self.heard[said.id] for said in lesson.statements if lesson.encoder == self.heads.encoder]:
                terms = (one.statement.terms.split() for one in heard)
                self._index.put(lesson.meeting, heard, np.stack([one.vectors[0] for one in heard]), terms)
        self._unindexed = {}
        return self._index

    def statements_of(self, meeting: str) -> list[str]:
        return [statement.id for statement in lesson.statements] if (lesson := self.lessons.get(meeting)) else []

    def order(self, statement: str) -> tuple[dt.date, dt.datetime, str, int]:
        return *order_of(self.lessons[self.heard[statement].meeting]), self._places[statement]

    def threads(self, unseen: Collection[str] = ()) -> Threads:
        """They are gathered again only where a meeting has changed, or one has come in that is not the latest."""
        threads, gathered = self._threads.pop(view := frozenset(unseen), None) or (None, set[str]())
        seen = sorted((lesson for name, lesson in self.lessons.items() if name not in view), key=order_of)
        if threads is None or any(lesson.meeting not in gathered for lesson in seen[: len(gathered)]):
            threads, gathered = Threads(self.links, self.revoked), set()
        for lesson in seen[len(gathered) :]:
            threads.extend(self.heard[statement.id] for statement in lesson.statements)
            gathered.add(lesson.meeting)
        self._threads = dict([*self._threads.items(), (view, (threads, gathered))][-HELD_VIEWS:])
        return threads

    def _add(self, lesson: MeetingLearned) -> None:
        self.lessons[lesson.meeting], self._unindexed[lesson.meeting] = lesson, None
        for place, heard in enumerate(heard_in(lesson, self.heads)):
            self.heard[heard.statement.id], self._places[heard.statement.id] = heard, place
            for owner in heard.statement.owners:
                self.by_owner[owner].add(heard.statement.id)
        owners = (said.owners[0] for said in lesson.statements if said.owners and said.kind == "task")
        self.names[lesson.meeting] = {*lesson.speakers, *owners}
        for link in lesson.links:
            self.links[link.later][link.earlier] = self.links[link.earlier][link.later] = link

    def _drop(self, meeting: str) -> None:
        if meeting in self.lessons:
            self._threads = {}
        for name in self.statements_of(meeting):
            for owner in self.heard[name].statement.owners:
                self.by_owner[owner].discard(name)
            del self.heard[name], self._places[name]
            for other in self.links.pop(name, {}):
                self.links[other].pop(name, None)
        self.lessons.pop(meeting, None)
        self.names.pop(meeting, None)
        self._index.drop(meeting)


def order_of(lesson: MeetingLearned) -> tuple[dt.date, dt.datetime, str]:
    return lesson.date, lesson.received, lesson.meeting


def heard_in(lesson: MeetingLearned, heads: Heads) -> list[Heard]:
    vectors = unpack(lesson.vectors, len(lesson.statements), 3)
    return [
        Heard(statement, lesson.meeting, lesson.date, lesson.speakers, meanings, heads.lexicon)
        for statement, meanings in zip(lesson.statements, vectors, strict=True)
    ]
