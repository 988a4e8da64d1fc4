"""The stage of a batch that runs the tagger, for the strides of all its meetings, on threads of its own."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from minutestream.agents import strides
from minutestream.models.tagger.protocol import Passage, Tagger
from minutestream.schemas.events import Event, Key
from minutestream.schemas.outputs import TranscriptClosed, UtteranceRecorded, UtterancesReattributed
from minutestream.schemas.tags import SpeechTagged


class Tagging:
    """The work starts at once, so that it runs beside the encoder's."""

    def __init__(self, events: Sequence[Event], state_of: Callable[[Key], strides.Strides], tagger: Tagger) -> None:
        self._tagger = tagger
        self._coming: dict[str, list[Future[SpeechTagged]]] = {}
        self._threads = ThreadPoolExecutor(os.cpu_count(), "tagger")
        for event in events:
            state = strides.evolve(state_of(event.key), event.body)
            for stride in strides.due(state, event.body):
                is_new_speech = isinstance(event.body, UtteranceRecorded | TranscriptClosed)
                is_revision = stride.start < state.edges[-1] or not is_new_speech
                work = self._threads.submit(self._tag, strides.passage(state, stride), is_revision)
                self._coming.setdefault(event.id, []).append(work)
                strides.take_stride(state, stride)

    def merged(self, events: Iterator[Event]) -> Iterator[Event]:
        """The same events, each followed by the tags that it made due.

        They stand before a meeting's close or a change of speaker instead, since the agents need them there.
        """
        try:
            for event in events:
                coming = enumerate(self._coming.get(event.id, ()))
                tags = (event.leads_to(work.result(), ordinal) for ordinal, work in coming)
                if isinstance(event.body, TranscriptClosed | UtterancesReattributed):
                    yield from (replace(tagged, cause=event.cause) for tagged in tags)
                yield event
                yield from tags
        finally:
            self._threads.shutdown(cancel_futures=True)

    def _tag(self, passage: Passage, is_revision: bool) -> SpeechTagged:
        return replace(self._tagger.tag(passage), is_revision=is_revision)
