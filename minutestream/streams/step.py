"""The batch step: inputs in, and every event that follows from them out. It stores nothing."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby

from minutestream.agents import issuer, listener, notes, segmenter, transcript
from minutestream.agents.agent import Agent, State
from minutestream.agents.minutes import agent as minutes
from minutestream.errors import InputError, ModelError
from minutestream.models.encoder import Encoder
from minutestream.models.heads import Heads
from minutestream.models.tagger.onnx_tagger import OnnxTagger
from minutestream.models.tagger.protocol import Tagger
from minutestream.schemas.events import Event, Key
from minutestream.schemas.standing import ForgettingRequested, MeetingForgotten
from minutestream.streams.encoding import with_vectors
from minutestream.streams.state import KeyState
from minutestream.streams.tagging import Tagging


class Step:
    def __init__(
        self,
        encoder: Encoder,
        heads: Heads,
        *,
        tagger: Tagger | None = None,
        rewrites: bool = False,
        notify: Callable[[str], None] = lambda _: None,
    ) -> None:
        """`notify` tells the user of slow work."""
        self.encoder, self.heads, self.notify = encoder, heads, notify
        self.tagger = tagger or OnnxTagger(encoder.token_table)
        self._transcript = Agent(transcript.evolve, transcript.decide)
        self._segmenter = Agent(segmenter.evolve, partial(segmenter.decide, heads))
        self._minutes = Agent(notes.evolve, partial(minutes.decide, heads, rewrites=rewrites))
        self._listener = Agent[Key](lambda key, _: key, listener.decide)

    def load_early(self) -> None:
        """Load the encoder on another thread while the store opens. A failure is raised at its first use."""

        def load() -> None:
            with suppress(ModelError):
                self.encoder.fetch()

        threading.Thread(target=load, name="loading").start()

    def run(self, states: Mapping[Key, KeyState], inputs: Sequence[Event]) -> list[Event]:
        """The states move on in place. Unless the result is then committed, they must be thrown away."""
        events = [admitted for event in inputs for admitted in states[event.key].admit(event)]
        for key in {event.key for event in events if not isinstance(event.body, ForgettingRequested)}:
            if (used := states[key].encoder) not in (None, self.encoder.id):
                raise InputError(f"meeting {key.name!r} was encoded with {used}. Change it with the heads for that.")
        recorded = list(_through(self._transcript, lambda key: states[key].transcript, events))
        tagging = Tagging(recorded, lambda key: states[key].strides, self.tagger)
        stream = tagging.merged(with_vectors(recorded, self.encoder))
        stream = _through(self._segmenter, lambda key: states[key].segmenter, stream)
        stream = _through(self._minutes, lambda key: states[key].notes, stream)
        stream = _through(self._listener, lambda key: key, stream)
        return list(_with_whole_minutes(states, stream))


def _through(agent: Agent[State], state_of: Callable[[Key], State], events: Iterable[Event]) -> Iterator[Event]:
    return (out for key, run in groupby(events, lambda event: event.key) for out in agent.run(state_of(key), run))


def _with_whole_minutes(states: Mapping[Key, KeyState], events: Iterable[Event]) -> Iterator[Event]:
    for _, (cause, *results) in groupby(events, lambda event: event.correlation):
        yield from (cause, *results)
        if isinstance(cause.body, ForgettingRequested):
            yield cause.leads_to(MeetingForgotten())
        elif cause.key.kind == "meeting":
            state = states[cause.key].issuer
            for event in (cause, *results):
                issuer.evolve(state, event.body)
            for body in issuer.decide(state, cause.body):
                issuer.evolve(state, body)
                yield cause.leads_to(body)
