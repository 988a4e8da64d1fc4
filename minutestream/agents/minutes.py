"""The minutes agent: records decisions and tasks as they are made, and writes each topic up when it closes.

A sentence is judged once REACH more have followed it, since the reply decides what a request or proposal was.
"""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from minutestream.agents.exchange import Exchange
from minutestream.agents.items import Item, Record, Setting, changes, revised, with_due_date
from minutestream.agents.write_up import write_up
from minutestream.errors import InputError
from minutestream.models.heads import Heads
from minutestream.models.network import CONTEXT, REACH
from minutestream.models.sentence import Sentence, sentences_of
from minutestream.schemas.events import Body
from minutestream.schemas.inputs import ItemRemoved, MeetingDescribed
from minutestream.schemas.outputs import (
    ActionRecorded,
    DecisionRecorded,
    ItemWithdrawn,
    Output,
    TopicClosed,
    TopicSummarised,
    TranscriptClosed,
    UtteranceEncoded,
    UtteranceRecorded,
    evidence_id,
)


@dataclass
class Notes:
    meeting: str
    date: dt.date | None = None
    speakers: dict[str, None] = field(default_factory=dict)  # in the order they first spoke
    open_utterances: list[UtteranceRecorded] = field(default_factory=list)  # in no written-up topic yet
    open_sentences: list[Sentence] = field(default_factory=list)
    recent: list[Sentence] = field(default_factory=list)  # those not judged yet, with their context
    ripe: range = range(0)  # the places in `recent` that the latest event made ready to judge
    titles: list[str] = field(default_factory=list)
    items: dict[str, Item] = field(default_factory=dict)
    withdrawn: set[str] = field(default_factory=set)  # they stay among the items, so that a recap revives none

    @property
    def setting(self) -> Setting:
        return Setting(self.meeting, self.speakers, self.date)


def evolve(state: Notes, event: Body) -> Notes:
    match event:
        case MeetingDescribed():
            state.date = event.date or state.date
        case UtteranceRecorded():
            state.open_utterances.append(event)
            state.speakers |= {event.speaker: None} if event.speaker else {}
        case UtteranceEncoded():
            sentences = sentences_of(state.open_utterances[-1], event)
            state.open_sentences += sentences
            _ripen(state, sentences, waiting=REACH)
        case TranscriptClosed():
            _ripen(state, [], waiting=0)
        case TopicSummarised():
            state.titles.append(event.title)
            ends = {evidence_id(state.meeting, u.lines[-1]): u.position for u in state.open_utterances}
            last = ends[event.last]
            state.open_utterances = [u for u in state.open_utterances if u.position > last]
            state.open_sentences = [s for s in state.open_sentences if s.utterance.position > last]
        case DecisionRecorded() | ActionRecorded():
            state.items[event.id] = _item(event, state.items, state)
        case ItemWithdrawn():
            state.withdrawn.add(event.id)
    return state


def decide(heads: Heads, state: Notes, event: Body) -> Sequence[Output]:
    match event:
        case UtteranceEncoded() | TranscriptClosed() if state.ripe:
            return _new_records(heads, state)
        case TopicClosed():
            said = [u for u in state.open_utterances if u.position <= event.last_position]
            sentences = [s for s in state.open_sentences if s.utterance.position <= event.last_position]
            return [write_up(heads, event.id, said, sentences, state.setting, state.titles)]
        case MeetingDescribed():
            records = (item.record for name, item in state.items.items() if name not in state.withdrawn)
            tasks = [record for record in records if isinstance(record, ActionRecorded)]
            return [record for task in tasks for record in revised(task, with_due_date(task, state.date))]
        case ItemRemoved(item=name) if name not in state.withdrawn:
            if name not in state.items:
                raise InputError(f"meeting {state.meeting!r} has no decision or task {name!r}.")
            return [ItemWithdrawn(name, state.items[name].record.revision + 1)]
    return []


def _ripen(state: Notes, new: list[Sentence], *, waiting: int) -> None:
    forgotten = max(0, state.ripe.stop - CONTEXT)
    state.recent = state.recent[forgotten:] + new
    judged = state.ripe.stop - forgotten
    state.ripe = range(judged, max(judged, len(state.recent) - waiting))


def _new_records(heads: Heads, state: Notes) -> list[Record]:
    acts, setting = heads.acts(state.recent), state.setting
    known, records = dict(state.items), []
    for place in state.ripe:
        for record in changes(Exchange(state.recent, acts, place), known, setting):
            known[record.id] = _item(record, known, state)
            records.append(record)
    return [record for record in records if record.id not in state.withdrawn]


def _item(record: Record, known: Mapping[str, Item], state: Notes) -> Item:
    earlier = known[record.id].sentences if record.id in known else ()
    cited = (s for s in (*earlier, *state.recent) if evidence_id(state.meeting, s.utterance.id) in record.evidence)
    return Item(record, tuple(dict.fromkeys(cited)))
