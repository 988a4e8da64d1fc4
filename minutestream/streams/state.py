"""Everything that is known about one key, as a fold of its events."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from minutestream.agents import issuer, monitor, notes, relay, segmenter, strides, transcript
from minutestream.errors import InputError
from minutestream.render.minutes import MinutesFold
from minutestream.schemas.corrections import ItemAdded, UtteranceCorrected
from minutestream.schemas.diagnoses import ServiceLinked, VerdictChanged
from minutestream.schemas.events import Event, Key
from minutestream.schemas.inputs import Command, MeetingDescribed, MeetingEnded, SpeechReceived, SpeechSpared
from minutestream.schemas.outputs import UtteranceEncoded, evidence_id
from minutestream.schemas.standing import ForgettingRequested, MeetingForgotten, MeetingRestricted
from minutestream.streams.headers import Headers


class KeyState:
    def __init__(self, key: Key, inputs: Iterable[str] = ()) -> None:
        self.inputs = set(inputs)  # the ids of those stored, so that a repeat is dropped
        self.headers = Headers()
        self.link = ServiceLinked("")
        self.encoder: str | None = None  # of its stored vectors
        self.relay = relay.Relay()
        self.transcript = transcript.Transcript()
        self.strides = strides.Strides()
        self.segmenter = segmenter.Segmenter()
        self.notes = notes.Notes(key.name, key.tenant)
        self.issuer = issuer.Issuer(MinutesFold(key.name))
        self.is_forgotten = False
        self._finals: Counter[str | None] = Counter()  # by source
        self._has_ended = False

    def admit(self, event: Event) -> list[Event]:
        """The input as it is to be stored, with what the relay adds. Nothing, for a repeat or one without effect."""
        events = relay.relayed(self.relay, new) if (new := self._if_new(event)) else []
        for admitted in (event for event in events if event.cause is None):
            self.note(admitted)
        return events

    def _if_new(self, event: Event) -> Event | None:
        body = event.body
        if self.is_forgotten:
            return None
        if isinstance(body, Command) and not self.inputs:
            raise InputError(f"there is no meeting {event.key.name!r}.")
        if event.id in self.inputs or (isinstance(body, MeetingEnded) and self._has_ended):
            return None
        if isinstance(body, MeetingDescribed) and self.inputs:
            return replace(event, body=header) if (header := self.headers.new_part(body)) else None
        if isinstance(body, MeetingRestricted) and not self.headers.admits(body, has_speech=bool(self._finals)):
            return None
        if body == self.link or (isinstance(body, VerdictChanged) and not monitor.is_news(self.issuer.fold, body)):
            return None
        if isinstance(body, SpeechReceived) and not body.id:
            event = replace(event, body=replace(body, id=str(self._finals[body.source])))
        if isinstance(body, UtteranceCorrected | ItemAdded) and body.utterance:
            line = body.utterance.removeprefix(evidence_id(event.key.name, ""))
            event = replace(event, body=replace(body, utterance=line))
        return event

    def note(self, event: Event) -> None:
        self.inputs.add(event.id)
        match body := event.body:
            case SpeechReceived():
                self._finals[body.source] += body.final
                self._has_ended = False
            case SpeechSpared(line):
                self._finals[line.source] += line.final
            case MeetingDescribed() | MeetingRestricted():
                self.headers.take(body)
            case ServiceLinked():
                self.link = body
            case MeetingEnded():
                self._has_ended = True
            case ForgettingRequested():
                self.is_forgotten = True


def fold(key: Key, events: Sequence[Event]) -> KeyState:
    """Only `evolve` runs, so no model is needed and nothing is decided again."""
    state = KeyState(key)
    state.is_forgotten = any(isinstance(event.body, MeetingForgotten) for event in events)
    for event in () if state.is_forgotten else events:  # a sweep may have blanked some of them already
        if event.cause is None:
            state.note(event)
        if isinstance(event.body, UtteranceEncoded):
            state.encoder = event.body.encoder
        relay.evolve(state.relay, event)
        transcript.evolve(state.transcript, event.body)
        strides.evolve(state.strides, event.body)
        segmenter.evolve(state.segmenter, event.body)
        notes.evolve(state.notes, event.body)
        issuer.evolve(state.issuer, event.body)
    return state
