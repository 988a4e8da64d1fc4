"""Everything that is known about one key, as a fold of its events."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from minutestream.agents import minutes, segmenter, transcript
from minutestream.agents.segmenter import Segmenter
from minutestream.agents.transcript import Transcript
from minutestream.schemas.events import Event
from minutestream.schemas.inputs import MeetingDescribed, SpeechReceived


@dataclass
class KeyState:
    inputs: set[str] = field(default_factory=set)  # the ids of those stored, so that a repeat is dropped
    last_speech: str = ""  # the id of the latest speech event
    header: MeetingDescribed = field(default_factory=MeetingDescribed)
    transcript: Transcript = field(default_factory=Transcript)
    segmenter: Segmenter = field(default_factory=Segmenter)
    notes: minutes.Notes = field(default_factory=minutes.Notes)

    def admit(self, event: Event) -> bool:
        """Note an input. False means that it is a repeat."""
        if event.id in self.inputs:
            return False
        self.inputs.add(event.id)
        if isinstance(event.body, SpeechReceived):
            self.last_speech = event.id
        elif isinstance(event.body, MeetingDescribed):
            self.header = event.body.over(self.header)
        return True


def fold(events: Iterable[Event]) -> KeyState:
    """Only `evolve` runs, so no model is needed and nothing is decided again."""
    state = KeyState()
    for event in events:
        if event.cause is None:
            state.admit(event)
        transcript.evolve(state.transcript, event.body)
        segmenter.evolve(state.segmenter, event.body)
        minutes.evolve(state.notes, event.body)
    return state
