"""The embedded runtime: one process, no broker. `send` returns when the inputs and their results are stored."""

import threading
from collections.abc import Iterator, Sequence

from minutestream.errors import StoreError
from minutestream.schemas.events import Event
from minutestream.schemas.inputs import SpeechReceived
from minutestream.store.commit_log import CommitLog
from minutestream.streams.step import Step
from minutestream.streams.writer import LogWriter

# A batch is large enough to encode and commit efficiently, and small enough that a crash costs seconds.
BATCH_INPUTS = 2000
BATCH_CHARACTERS = 20_000
ATTEMPTS = 20


class EmbeddedRuntime:
    def __init__(self, commits: CommitLog, step: Step) -> None:
        self._commits, self._step = commits, step
        self._writers: dict[int, LogWriter] = {}
        self._lock = threading.Lock()  # guests of the store send from threads of their own

    def send(self, inputs: Sequence[Event]) -> None:
        by_log: dict[int, list[Event]] = {}
        for event in inputs:
            by_log.setdefault(self._commits.log_of(event.key), []).append(event)
        for log, events in by_log.items():
            with self._lock:
                self._write(log, events)

    def _write(self, log: int, inputs: Sequence[Event]) -> None:
        if writer := self._writers.get(log):
            writer.refresh()  # a stale state could take an input for one that changes nothing
        else:
            writer = self._writers[log] = LogWriter(self._commits, log, self._step)
        if all(writer.write(inputs, writer.head.checkpoint) is None for _ in range(ATTEMPTS)):
            raise StoreError("other writers keep coming first in this store. If they are workers, set kafka too.")


def batches(events: Sequence[Event]) -> Iterator[Sequence[Event]]:
    start = characters = 0
    for end, event in enumerate(events, 1):
        characters += len(event.body.text) if isinstance(event.body, SpeechReceived) else 0
        if end - start == BATCH_INPUTS or characters >= BATCH_CHARACTERS or end == len(events):
            yield events[start:end]
            start, characters = end, 0
