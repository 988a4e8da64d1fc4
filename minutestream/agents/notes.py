"""The minutes agent's state."""

import datetime as dt
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field

from minutestream.agents.ledger import Item, Ledger, Record
from minutestream.agents.setting import Setting
from minutestream.agents.talk import Talk
from minutestream.schemas.corrections import SpeakerRenamed, UtteranceCorrected
from minutestream.schemas.events import Body
from minutestream.schemas.inputs import MeetingDescribed, SpeechReceived
from minutestream.schemas.outputs import (
    ActionRecorded,
    DecisionRecorded,
    ItemWithdrawn,
    OverviewRecorded,
    SuggestionRecorded,
    TopicSummarised,
    UtteranceRecorded,
    UtteranceRevised,
    UtterancesReattributed,
    evidence_id,
)
from minutestream.schemas.standing import MeetingRestricted
from minutestream.schemas.tags import SpeechTagged, TaggedLine


@dataclass
class Notes:
    meeting: str
    tenant: str = ""
    date: dt.date | None = None
    readers: tuple[str, ...] = ()  # none: everyone
    talk: Talk = field(default_factory=Talk)
    tags: list[SpeechTagged] = field(default_factory=list)  # in the order spoken
    topics: dict[str, TopicSummarised] = field(default_factory=dict)
    ledger: Ledger = field(default_factory=Ledger)
    removed: set[str] = field(default_factory=set)  # by a person; they stay in the ledger, so that none comes back
    former_owners: dict[str, set[str | None]] = field(default_factory=dict)  # by task, so that a merge can be undone
    successors: dict[str, str] = field(default_factory=dict)  # by decision, the last one that replaced it
    corrected: int | None = None  # the position of the utterance that the latest input fixed
    has_revisions: bool = False
    changes_words: bool = False  # whether the latest revision of an utterance is more than its punctuation
    overview: OverviewRecorded | None = None
    last_topic: int = 0  # the highest number in a topic's id, so that none is used twice
    is_finished: bool = False  # the meeting is a file

    @property
    def setting(self) -> Setting:
        return Setting(self.meeting, self.talk.speakers, self.talk.names, self.date)

    def position_of(self, line: TaggedLine) -> int:
        return self.talk.positions[line.utterances[0]]

    def lines_in(self, first: int, last: int) -> list[TaggedLine]:
        """Those that are said at these positions, or between them."""
        start = bisect_left(self.tags, first, key=lambda tags: tags.last_position)
        end = bisect_right(self.tags, last, key=lambda tags: tags.first_position)
        return [line for tags in self.tags[start:end] for line in tags.lines if first <= self.position_of(line) <= last]

    def cited(self, evidence: Iterable[str]) -> list[UtteranceRecorded]:
        return [self.talk.utterance(name.removeprefix(evidence_id(self.meeting, ""))) for name in evidence]

    def span_of(self, topic: TopicSummarised) -> range:
        first, last = self.cited([topic.first, topic.last])
        return range(first.position, last.position + 1)

    def said_in(self, topic: TopicSummarised) -> list[UtteranceRecorded]:
        span = self.span_of(topic)
        return self.talk.utterances[span.start : span.stop]

    def is_written(self, record: Record) -> bool:
        """Whether it lies where a chat model or an import has taken over from the tagger."""
        if getattr(record, "worded_by", None):
            return True
        position = next((said.position for said in self.cited(record.evidence)), -1)
        spans = [range(self.overview.last_position + 1)] if self.overview else []
        spans += [self.span_of(topic) for topic in self.topics.values() if topic.worded_by]
        return any(position in span for span in spans)

    def item_of(self, record: Record) -> Item[Record]:
        cited = [self.talk.closest_sentence(utterance, record.text) for utterance in self.cited(record.evidence)]
        sentences = tuple(sentence for said, _ in cited for sentence in said)
        return Item(record, sentences, tuple(cited[0][1]) if cited else ())


def evolve(state: Notes, event: Body) -> Notes:
    if isinstance(event, UtteranceRevised):
        before = state.talk.utterance(event.id)
        state.changes_words = (_words(before.text), before.speaker) != (_words(event.text), event.speaker)
    state.talk.take(event)
    match event:
        case MeetingDescribed():
            state.date, state.is_finished = event.date or state.date, event.is_finished or state.is_finished
        case MeetingRestricted():
            state.readers = event.readers
        case SpeechReceived() | UtteranceCorrected() | SpeakerRenamed():
            state.corrected = (
                state.talk.positions.get(event.utterance) if isinstance(event, UtteranceCorrected) else None
            )
        case SpeechTagged():
            place = bisect_left(state.tags, event.first_position, key=lambda tags: tags.first_position)
            state.tags[place : place + 1] = [event]
        case UtteranceRevised() | UtterancesReattributed():
            state.has_revisions = True
        case TopicSummarised():
            state.topics[event.id], state.last_topic = event, max(state.last_topic, int(event.id[1:]))
        case OverviewRecorded():
            state.overview = event
        case _:
            _evolve_items(state, event)
    return state


def _words(text: str) -> list[str]:
    """Without case and the marks that end a clause. Signs such as "$" and "-" stay."""
    return re.sub(r"[.,;:!?](?!\d)|[，。；：！？]", " ", text.casefold()).split()


def _evolve_items(state: Notes, event: Body) -> None:
    if isinstance(event, Record):
        state.ledger.put(state.item_of(event))
        state.removed.discard(event.id)
        if isinstance(event, ActionRecorded | SuggestionRecorded):
            state.former_owners.setdefault(event.id, set()).add(event.owner)
        elif isinstance(event, DecisionRecorded) and event.replaced_by:
            state.successors[event.id] = event.replaced_by
    elif isinstance(event, ItemWithdrawn) and event.id in state.topics:
        del state.topics[event.id]
    elif isinstance(event, ItemWithdrawn) and event.is_by_hand:
        state.removed.add(event.id)
    elif isinstance(event, ItemWithdrawn):
        del state.ledger.items[event.id]
