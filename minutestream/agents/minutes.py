"""The minutes agent: records decisions and tasks as they are made, and writes each topic up when it closes.

A sentence is judged once REACH more have followed it, since the reply decides what a request or proposal was.
"""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from minutestream.agents.exchange import Exchange
from minutestream.agents.items import Item, Record, Setting, changes, revised, with_due_date
from minutestream.agents.write_up import write_up
from minutestream.models.heads import Heads
from minutestream.models.network import CONTEXT, REACH
from minutestream.models.sentence import Sentence, sentences_of
from minutestream.schemas.events import Body
from minutestream.schemas.inputs import MeetingDescribed
from minutestream.schemas.outputs import (
    ActionRecorded,
    DecisionRecorded,
    Output,
    TopicClosed,
    TopicSummarised,
    TranscriptClosed,
    UtteranceEncoded,
    UtteranceRecorded,
)


@dataclass
class Notes:
    date: dt.date | None = None
    speakers: dict[str, None] = field(default_factory=dict)  # in the order they first spoke
    open_utterances: list[UtteranceRecorded] = field(default_factory=list)  # in no written-up topic yet
    open_sentences: list[Sentence] = field(default_factory=list)
    recent: list[Sentence] = field(default_factory=list)  # those not judged yet, with their context
    ripe: range = range(0)  # the places in `recent` that the latest event made ready to judge
    titles: list[str] = field(default_factory=list)
    items: dict[str, Item] = field(default_factory=dict)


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
            last = next(u.position for u in state.open_utterances if u.lines[-1] == event.last)
            state.open_utterances = [u for u in state.open_utterances if u.position > last]
            state.open_sentences = [s for s in state.open_sentences if s.utterance.position > last]
        case DecisionRecorded() | ActionRecorded():
            state.items[event.id] = _item(event, state.items, state.recent)
    return state


def decide(heads: Heads, state: Notes, event: Body) -> Sequence[Output]:
    match event:
        case UtteranceEncoded() | TranscriptClosed() if state.ripe:
            return _new_records(heads, state)
        case TopicClosed():
            said = [u for u in state.open_utterances if u.position <= event.last_position]
            sentences = [s for s in state.open_sentences if s.utterance.position <= event.last_position]
            return [write_up(heads, event.id, said, sentences, state.speakers, state.titles)]
        case MeetingDescribed():
            tasks = [item.record for item in state.items.values() if isinstance(item.record, ActionRecorded)]
            return [record for task in tasks for record in revised(task, with_due_date(task, state.date))]
    return []


def _ripen(state: Notes, new: list[Sentence], *, waiting: int) -> None:
    forgotten = max(0, state.ripe.stop - CONTEXT)
    state.recent = state.recent[forgotten:] + new
    judged = state.ripe.stop - forgotten
    state.ripe = range(judged, max(judged, len(state.recent) - waiting))


def _new_records(heads: Heads, state: Notes) -> list[Record]:
    acts, setting = heads.acts(state.recent), Setting(state.speakers, state.date)
    known, records = dict(state.items), []
    for place in state.ripe:
        for record in changes(Exchange(state.recent, acts, place), known, setting):
            known[record.id] = _item(record, known, state.recent)
            records.append(record)
    return records


def _item(record: Record, known: Mapping[str, Item], recent: Sequence[Sentence]) -> Item:
    earlier = known[record.id].sentences if record.id in known else ()
    sentences = dict.fromkeys(s for s in (*earlier, *recent) if s.utterance.id in record.evidence)
    return Item(record, tuple(sentences))
