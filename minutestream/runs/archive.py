"""Meetings as runs see them: folded from the store, with their search index, and brought up to date on each use.

Personal data is masked here, so that no later step of a run can pass it on.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from minutestream.agents.talk import Talk
from minutestream.language.sentences import split_sentences
from minutestream.language.text import join
from minutestream.models.encoder import Encoder
from minutestream.models.heads import Heads
from minutestream.models.query import Query
from minutestream.models.search import SearchIndex
from minutestream.models.sentence import Sentence
from minutestream.privacy.levels import RESTRICTED
from minutestream.privacy.masking import mask
from minutestream.render.minutes import Minutes, MinutesFold
from minutestream.runs.journal import RefusalError
from minutestream.runs.masked import Masked, masked_minutes, masked_speech
from minutestream.schemas.events import Event, Key
from minutestream.schemas.outputs import UtteranceEncoded, UtteranceRecorded, evidence_id
from minutestream.schemas.standing import MeetingForgotten, MeetingRestricted

HELD_MEETINGS = 16
LAST_TURNS = 3

Source = Callable[[Key, int], tuple[list[Event], int]]  # a meeting's events after a commit, and their last commit


@dataclass(frozen=True)
class Meeting:
    key: Key
    minutes: Minutes
    people: Mapping[str, str]  # each name that is used, and whose it is
    said: Sequence[UtteranceRecorded]  # by position, with the lines that have not settled yet
    sentences: Sequence[Sentence]
    encoder: Encoder
    heads: Heads
    unmasked: Sequence[UtteranceRecorded] = ()  # only to tell whether the speech has changed
    readers: tuple[str, ...] = ()  # none: everyone

    @property
    def barred(self) -> list[str]:
        return [RESTRICTED] * bool(self.readers)

    @cached_property
    def index(self) -> SearchIndex:
        return SearchIndex(self.sentences, self.encoder, self.heads)

    @cached_property
    def by_evidence(self) -> dict[str, UtteranceRecorded]:
        return {evidence_id(self.key.name, line): utterance for utterance in self.said for line in utterance.lines}

    def cite(self, utterance: UtteranceRecorded) -> str:
        return evidence_id(self.key.name, utterance.id)

    @property
    def last_turns(self) -> list[str]:
        return [self.cite(utterance) for utterance in self.said[-LAST_TURNS:]]

    def trust_in(self, place: int, query: Query) -> float:
        """What the relevance head's odds for a sentence are multiplied by."""
        return 1.0

    def place_of(self, utterance: UtteranceRecorded) -> str | None:
        """Where more than its time is needed to say where it was said."""
        return None


def no_meeting(key: Key) -> RefusalError:
    return RefusalError(f"there is no meeting {key.name!r}")


class Archive:
    def __init__(self, source: Source, encoder: Encoder, heads: Heads) -> None:
        self._source, self._encoder, self._heads = source, encoder, heads
        self._held: OrderedDict[Key, _Folded] = OrderedDict()
        self._lock = threading.Lock()

    def meeting(self, key: Key) -> Meeting:
        with self._lock:
            # It is out of memory meanwhile, so that a failure leaves no half-folded meeting behind.
            folded = self._held.pop(key, None) or _Folded(key, self._encoder, self._heads)
            events, seq = self._source(key, folded.seq)
            meeting = folded.take(events, seq)
            self._held[key] = folded
            if len(self._held) > HELD_MEETINGS:
                self._held.popitem(last=False)
            return meeting


class _Folded:
    def __init__(self, key: Key, encoder: Encoder, heads: Heads) -> None:
        self._key, self._encoder, self._heads, self.seq = key, encoder, heads, 0
        self._talk, self._minutes = Talk(), MinutesFold(key.name)
        self._sentences: dict[UtteranceRecorded, Masked] = {}  # they remember their words
        self._meeting: Meeting | None = None
        self._readers: tuple[str, ...] = ()

    def take(self, events: Sequence[Event], seq: int) -> Meeting:
        if any(isinstance(event.body, MeetingForgotten) for event in events):
            raise no_meeting(self._key)
        for body in (event.body for event in events):
            self._readers = body.readers if isinstance(body, MeetingRestricted) else self._readers
            if isinstance(body, UtteranceEncoded) and body.encoder != self._encoder.id:
                raise RefusalError(f"the meeting was encoded with {body.encoder}. Ask with the heads for that")
            self._talk.take(body)
            self._minutes.take(body)
        if events:
            self._meeting, self.seq = self._snapshot(), seq
        if self._meeting is None:
            raise no_meeting(self._key)
        return self._meeting

    def _snapshot(self) -> Meeting:
        talk, minutes = self._talk, masked_minutes(self._minutes.minutes())
        self._sentences = {u: self._sentences.get(u) or masked_speech(u, talk.sentences([u])) for u in talk.utterances}
        speech = [*self._sentences.values(), *self._encoded(self._unsettled())]
        said, sentences = [part.utterance for part in speech], [s for part in speech for s in part.sentences]
        people = {task.owner: task.owner for task in minutes.actions if task.owner} | dict(talk.speakers)
        people = {mask(name): mask(person) for name, person in people.items()}
        return Meeting(
            self._key, minutes, people, said, sentences, self._encoder, self._heads, [*talk.utterances], self._readers
        )

    def _encoded(self, utterances: Sequence[UtteranceRecorded]) -> list[Masked]:
        texts = {utterance: split_sentences(utterance.text) for utterance in utterances}
        every = [text for sentences in texts.values() for text in sentences]
        vectors = iter(list(self._encoder.encode(every)) if every else [])
        return [
            masked_speech(u, [Sentence(u, index, text, next(vectors)) for index, text in enumerate(texts[u])])
            for u in utterances
        ]

    def _unsettled(self) -> list[UtteranceRecorded]:
        """The last seconds of a live meeting still wait for late speech, and have no stored vectors."""
        turns = [list(lines) for _, lines in groupby(self._minutes.waiting, lambda line: line.speaker)]
        return [
            UtteranceRecorded(
                *(lines[0].line_id, position, self._talk.names.of(lines[0].speaker)),
                *(join(line.text for line in lines), lines[0].start, lines[-1].end),
                lines=tuple(line.line_id for line in lines),
                out_of_turn=False,
            )
            for position, lines in enumerate(turns, len(self._talk.utterances))
        ]
