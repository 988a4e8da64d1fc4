"""The embedded runtime: one process, no broker. `send` returns when the inputs and their results are stored."""

from collections.abc import Callable, Iterator, Sequence

from minutestream.schemas.events import Event, Key
from minutestream.schemas.inputs import SpeechReceived
from minutestream.store.commit_log import CommitLog
from minutestream.streams.state import KeyState
from minutestream.streams.step import Step
from minutestream.streams.writer import LogWriter

# A batch is large enough to encode and commit efficiently, and small enough that a crash costs seconds.
BATCH_INPUTS = 2000
BATCH_CHARACTERS = 20_000


class EmbeddedRuntime:
    def __init__(self, commits: CommitLog, step: Step) -> None:
        self._commits, self._step = commits, step
        self._writers: dict[int, LogWriter] = {}

    def state(self, key: Key) -> KeyState:
        return self._writer(self._commits.log_of(key)).state(key)

    def send(self, inputs: Sequence[Event], progress: Callable[[float], None] = lambda _: None) -> None:
        by_log: dict[int, list[Event]] = {}
        for event in inputs:
            by_log.setdefault(self._commits.log_of(event.key), []).append(event)
        done = 0
        for log, events in by_log.items():
            for batch in _batches(events):
                self._writer(log).write(batch)
                done += len(batch)
                progress(done / len(inputs))

    def _writer(self, log: int) -> LogWriter:
        if log not in self._writers:
            self._writers[log] = LogWriter(self._commits, log, self._step)
        return self._writers[log]


def _batches(events: Sequence[Event]) -> Iterator[Sequence[Event]]:
    start = characters = 0
    for end, event in enumerate(events, 1):
        characters += len(event.body.text) if isinstance(event.body, SpeechReceived) else 0
        if end - start == BATCH_INPUTS or characters >= BATCH_CHARACTERS or end == len(events):
            yield events[start:end]
            start, characters = end, 0
