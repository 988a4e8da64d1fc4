"""The embedded runtime: one process, no broker. `send` returns when the inputs and their results are stored."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import wait

from minutestream.agents.lifecycle import Run, is_current
from minutestream.errors import StoreError
from minutestream.schemas.events import Event, Key
from minutestream.schemas.inputs import SpeechReceived
from minutestream.settings import Settings
from minutestream.store.commit_log import CommitLog
from minutestream.streams.effects import effects_for
from minutestream.streams.remembering import notices_for
from minutestream.streams.step import Step
from minutestream.streams.writer import LogWriter

# A batch is large enough to encode and commit efficiently, and small enough that a crash costs seconds.
BATCH_INPUTS = 2000
BATCH_CHARACTERS = 20_000
ATTEMPTS = 20


class EmbeddedRuntime:
    def __init__(self, commits: CommitLog, step: Step, settings: Settings | None = None) -> None:
        self._commits, self._step = commits, step
        self._effects = effects_for(settings or Settings(), commits, step)
        self._is_closed = False
        self._writers: dict[int, LogWriter] = {}
        self._lock = threading.Lock()  # guests of the store send from threads of their own

    def send(self, inputs: Sequence[Event]) -> None:
        by_log: dict[int, list[Event]] = {}
        for event in inputs:
            by_log.setdefault(self._commits.log_of(event.key), []).append(event)
        for log, events in by_log.items():
            with self._lock:
                self._write(log, events)

    def finish(self, key: Key, run: str | None = None) -> None:
        """Wait for a meeting's runs, or for one of them. Those that a crash left unfinished are taken over."""
        log = self._commits.log_of(key)
        with self._lock:
            writer = self._writer(log, run)
            if takeovers := self._effects.takeovers(_runs_of(writer, key, run)):
                self._write(log, takeovers)
            work = self._effects.work_on(_runs_of(writer, key, run))
        wait(work)

    def drain(self) -> None:
        """Wait for all that this process is working on."""
        with self._lock:
            work = self._effects.work_on(run for writer in self._writers.values() for run in writer.runs.values())
        wait(work)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        self._effects.close()

    def _report(self, run: Run, steps: Sequence[Event]) -> bool:
        with self._lock:
            if self._is_closed:
                return False
            return is_current(self._write(self._commits.log_of(run.event.key), steps, run.started.run).runs, run)

    def _writer(self, log: int, run: str | None = None) -> LogWriter:
        if writer := self._writers.get(log):
            # A stale state could take an input for one that changes nothing. A known run's step only loses a slot.
            if run not in writer.runs:
                writer.refresh()
            return writer
        return self._writers.setdefault(log, LogWriter(self._commits, log, self._step))

    def _write(self, log: int, inputs: Sequence[Event], run: str | None = None) -> LogWriter:
        writer = self._writer(log, run)
        attempts = (writer.write(inputs, writer.head.checkpoint) for _ in range(ATTEMPTS))
        if (stored := next((events for events in attempts if events is not None), None)) is None:
            raise StoreError("other writers keep coming first in this store. If they are workers, set kafka too.")
        self._effects.start(writer.take_started(), self._report)
        # After a crash here, the next command that reads memory sends these.
        for notice in notices_for(stored):
            self._write(self._commits.log_of(notice.key), [notice])
        return writer


def _runs_of(writer: LogWriter, key: Key, name: str | None) -> list[Run]:
    return [run for run in writer.runs.values() if run.event.key == key and name in (None, run.started.run)]


def batches(events: Sequence[Event]) -> Iterator[Sequence[Event]]:
    start = characters = 0
    for end, event in enumerate(events, 1):
        characters += len(event.body.text) if isinstance(event.body, SpeechReceived) else 0
        if end - start == BATCH_INPUTS or characters >= BATCH_CHARACTERS or end == len(events):
            yield events[start:end]
            start, characters = end, 0
