"""The minutes agent's state."""

import datetime as dt
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field

from minutestream.agents.ledger import Item, Ledger, Record
from minutestream.agents.setting import Setting
from minutestream.agents.talk import Talk, digest_of
from minutestream.schemas.corrections import SpeakerRenamed, UtteranceCorrected
from minutestream.schemas.events import Body
from minutestream.schemas.inputs import MeetingDescribed, SpeechReceived
from minutestream.schemas.outputs import (
    ActionRecorded,
    DecisionRecorded,
    ItemRecorded,
    ItemWithdrawn,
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
    worded: dict[str, str] = field(default_factory=dict)  # by a model: a digest of the evidence as it then stood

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

    def said_in(self, topic: TopicSummarised) -> list[UtteranceRecorded]:
        first, last = self.cited([topic.first, topic.last])
        return self.talk.utterances[first.position : last.position + 1]

    def item_of(self, record: Record) -> Item[Record]:
        cited = [self.talk.closest_sentence(utterance, record.text) for utterance in self.cited(record.evidence)]
        sentences = tuple(sentence for said, _ in cited for sentence in said)
        return Item(record, sentences, tuple(cited[0][1]) if cited else ())


def evolve(state: Notes, event: Body) -> Notes:
    state.talk.take(event)
    match event:
        case MeetingDescribed():
            state.date = event.date or state.date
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
            state.topics[event.id] = event
        case _:
            _evolve_items(state, event)
    if isinstance(event, ItemRecorded | TopicSummarised) and event.worded_by:
        state.worded[event.id] = digest_of(state.cited(event.evidence))
    elif isinstance(event, ItemRecorded | TopicSummarised | ItemWithdrawn):
        state.worded.pop(event.id, None)
    return state


def _evolve_items(state: Notes, event: Body) -> None:
    if isinstance(event, Record):
        state.ledger.put(state.item_of(event))
        state.removed.discard(event.id)
        if isinstance(event, ActionRecorded | SuggestionRecorded):
            state.former_owners.setdefault(event.id, set()).add(event.owner)
        elif isinstance(event, DecisionRecorded) and event.replaced_by:
            state.successors[event.id] = event.replaced_by
    elif isinstance(event, ItemWithdrawn) and event.is_by_hand:
        state.removed.add(event.id)
    elif isinstance(event, ItemWithdrawn):
        del state.ledger.items[event.id]
