"""The stage of a batch that runs the memory agent. It reads the meetings that memory is told of."""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence

from minutestream.agents import memory as agent
from minutestream.memory import notes, state
from minutestream.memory.view import View
from minutestream.render.minutes import NEEDED_TYPES
from minutestream.schemas.events import Event, Key, received
from minutestream.schemas.memory import ChangeReviewed, MeetingChanged, MemoryRevoked
from minutestream.schemas.outputs import MinutesIssued
from minutestream.schemas.routes import FeedbackGiven, PolicyCommand
from minutestream.schemas.standing import MeetingForgotten
from minutestream.store.reader import LogReader
from minutestream.streams import learning
from minutestream.streams.step import Step

_OF_A_MEETING = NEEDED_TYPES | {"utterance.encoded"}


def notices_for(events: Iterable[Event]) -> list[Event]:
    """What crosses from a meeting's log to its tenant's memory. It holds nothing that was said."""
    return [
        received(Key.memory_of(e.tenant), MeetingChanged(e.id, e.key.name), time=e.time, actor=e.actor)
        for e in events
        if isinstance(e.body, MeetingForgotten) or (isinstance(e.body, MinutesIssued) and e.body.status == "ended")
    ]


def untold(reader: LogReader, tenant: str, actor: str) -> list[Event]:
    """The notices that memory lacks: on their way, lost in a crash, or of meetings from before it existed."""
    key, now = Key.memory_of(tenant), dt.datetime.now(dt.UTC)
    changes = (MeetingChanged(last, meeting) for meeting, last in reader.last_changes(tenant).items())
    notices = [received(key, change, time=now, actor=actor) for change in changes]
    stored = reader.stored(reader.log_of(key), [notice.id for notice in notices])
    return [notice for notice in notices if notice.id not in stored]


class Remembering:
    def __init__(self, reader: LogReader, step: Step) -> None:
        self._reader, self._step = reader, step
        self._held: dict[Key, tuple[state.Memory, int]] = {}  # each with the last commit that it reflects
        self._ahead: dict[Key, state.Memory] = {}

    def run(self, inputs: Sequence[Event]) -> list[Event]:
        """The inputs that are no repeats, with their results. Unless `adopt` follows, the states are thrown away."""
        self._ahead, events = {}, list[Event]()
        seen = self._reader.stored(self._reader.log_of(inputs[0].key), [e.id for e in inputs]) if inputs else set()
        for event in inputs:
            if event.id not in seen:
                seen.add(event.id)
                events += self._results(event, events)
        return events

    def adopt(self, seq: int) -> None:
        self._held |= {key: (memory, seq) for key, memory in self._ahead.items()}

    def _results(self, event: Event, batch: Sequence[Event]) -> Iterator[Event]:
        body = event.body
        if isinstance(body, MeetingChanged):
            yield event
            events = self._reader.history(Key(event.tenant, "meeting", body.meeting), _OF_A_MEETING)
            yield from agent.learn(self._memory(event.key), event, body.meeting, events, self._step.encoder.encode)
        elif isinstance(body, ChangeReviewed | MemoryRevoked) and not self._revokes_a_note(event, batch):
            unseen = self._reader.standings(event.tenant).hidden_from(event.actor)
            agent.check(View(memory := self._memory(event.key), unseen), body)
            yield from agent.take(memory, event)
        elif isinstance(body, FeedbackGiven):
            yield from learning.learned_from(event, body, batch, self._reader)
        else:
            if isinstance(body, PolicyCommand):
                learning.check_policy(event, body, batch, self._reader)
            yield event

    def _revokes_a_note(self, event: Event, batch: Sequence[Event]) -> bool:
        if not isinstance(event.body, MemoryRevoked):
            return False
        given = [*self._reader.history(event.key, notes.TYPES), *(other for other in batch if other.key == event.key)]
        return event.body.entry in (note.id for note in notes.notes_for(event.actor, given))

    def _memory(self, key: Key) -> state.Memory:
        if key not in self._ahead:
            memory, seq = self._held.pop(key) if key in self._held else (state.Memory(self._step.heads), 0)
            for event in self._reader.history_after(key, seq, state.TYPES)[0]:
                memory.take(event)
            self._ahead[key] = memory
        return self._ahead[key]
