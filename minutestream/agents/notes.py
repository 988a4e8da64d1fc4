"""The minutes agent's state."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass, field

from minutestream.agents.ledger import Item, Ledger
from minutestream.agents.setting import Setting
from minutestream.agents.talk import Talk, digest_of
from minutestream.models.links import LEAD
from minutestream.models.network import CONTEXT, REACH
from minutestream.models.sentence import Sentence
from minutestream.schemas.corrections import SpeakerRenamed, UtteranceCorrected
from minutestream.schemas.events import Body
from minutestream.schemas.inputs import MeetingDescribed, SpeechReceived
from minutestream.schemas.outputs import (
    ItemRecorded,
    ItemWithdrawn,
    TopicSummarised,
    TranscriptClosed,
    UtteranceEncoded,
    UtteranceRecorded,
    UtterancesReattributed,
    evidence_id,
)
from minutestream.schemas.standing import MeetingRestricted


@dataclass
class Notes:
    meeting: str
    tenant: str = ""
    date: dt.date | None = None
    readers: tuple[str, ...] = ()  # none: everyone
    talk: Talk = field(default_factory=Talk)
    recent: list[Sentence] = field(default_factory=list)  # those not judged yet, with their context
    ripe: range = range(0)  # the places in `recent` that the latest event made ready to judge
    topics: dict[str, TopicSummarised] = field(default_factory=dict)
    ledger: Ledger = field(default_factory=Ledger)
    removed: set[str] = field(default_factory=set)  # by a person; they stay in the ledger, so that none comes back
    corrected: int | None = None  # the position of the utterance that the latest input fixed
    has_revisions: bool = False
    worded: dict[str, str] = field(default_factory=dict)  # by a model: a digest of the evidence as it then stood

    @property
    def setting(self) -> Setting:
        return Setting(self.meeting, self.talk.speakers, self.talk.names, self.date)

    @property
    def unjudged(self) -> int:
        """How many of the last sentences still wait for their replies."""
        return len(self.recent) - self.ripe.stop

    def cited(self, evidence: Iterable[str]) -> list[UtteranceRecorded]:
        return [self.talk.utterance(name.removeprefix(evidence_id(self.meeting, ""))) for name in evidence]

    def said_in(self, topic: TopicSummarised) -> list[UtteranceRecorded]:
        first, last = self.cited([topic.first, topic.last])
        return self.talk.utterances[first.position : last.position + 1]

    def item_of(self, record: ItemRecorded) -> Item[ItemRecorded]:
        cited = self.cited(record.evidence)
        before = self.talk.utterances[max(0, cited[0].position - LEAD) : cited[0].position] if cited else []
        return Item(record, tuple(self.talk.sentences(cited)), tuple(self.talk.sentences(before)[-LEAD:]))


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
        case UtteranceEncoded(is_revision=False):
            _ripen(state, state.talk.sentences([state.talk.utterance(event.id)]), waiting=REACH)
        case UtteranceEncoded() | UtterancesReattributed():
            _take_revision(state)
        case TranscriptClosed():
            _ripen(state, [], waiting=0)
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
    if isinstance(event, ItemRecorded):
        state.ledger.put(state.item_of(event))
    elif isinstance(event, ItemWithdrawn) and event.is_by_hand:
        state.removed.add(event.id)
    elif isinstance(event, ItemWithdrawn):
        del state.ledger.items[event.id]


def _ripen(state: Notes, new: list[Sentence], *, waiting: int) -> None:
    forgotten = max(0, state.ripe.stop - CONTEXT)
    state.recent = state.recent[forgotten:] + new
    judged = state.ripe.stop - forgotten
    state.ripe = range(judged, max(judged, len(state.recent) - waiting))


def _take_revision(state: Notes) -> None:
    """The sentences that are still to be judged are read again, as they now stand."""
    state.has_revisions, unjudged = True, state.unjudged
    if state.recent:
        state.recent = state.talk.sentences(state.talk.utterances[state.recent[0].utterance.position :])
        judged = max(0, len(state.recent) - unjudged)
        state.ripe = range(judged, judged)
