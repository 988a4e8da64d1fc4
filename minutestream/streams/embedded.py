"""The embedded runtime: one process, no broker. `send` returns when the inputs and their results are stored."""

import logging
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import wait

from minutestream.agents.lifecycle import Run, is_current
from minutestream.errors import MinutestreamError, StoreError
from minutestream.schemas.diagnoses import ServiceLinked
from minutestream.schemas.events import Event, Key
from minutestream.schemas.inputs import AlertReceived, SignalObserved, SpeechReceived
from minutestream.settings import Settings
from minutestream.store.commit_log import CommitLog
from minutestream.streams.effects import effects_for
from minutestream.streams.remembering import notices_for
from minutestream.streams.step import Step
from minutestream.streams.watch import Watch
from minutestream.streams.writer import LogWriter, end_of_silent

# A batch is large enough to encode and commit efficiently, and small enough that a crash costs seconds.
BATCH_INPUTS = 2000
BATCH_CHARACTERS = 60_000
ATTEMPTS = 20
SILENCE_LOOK_SECONDS = 30


class EmbeddedRuntime:
    def __init__(self, commits: CommitLog, step: Step, settings: Settings | None = None) -> None:
        self._commits, self._step = commits, step
        self._settings = settings = settings or Settings()
        self._effects = effects_for(settings, commits, step)
        self._closed = threading.Event()
        self._writers: dict[int, LogWriter] = {}
        self._lock = threading.Lock()  # guests of the store send from threads of their own
        self._watch = Watch(settings, commits)
        self._timer: threading.Timer | None = None
        self._watching = threading.Lock()  # so that an older verdict is never stored after a newer one

    def send(self, inputs: Sequence[Event]) -> None:
        by_log: dict[int, list[Event]] = {}
        for event in inputs:
            by_log.setdefault(self._commits.log_of(event.key), []).append(event)
        for log, events in by_log.items():
            with self._lock:
                self._write(log, events)
        if any(self._bears_on_a_verdict(event) for event in inputs):
            self._look()

    def finish(self, key: Key, run: str | None = None) -> None:
        """Wait for a meeting's runs, or for one of them. Those that a crash left unfinished are taken over."""
        log = self._commits.log_of(key)
        with self._lock:
            writer = self._writer(log, run)
            ahead = [other for other in _runs_of(writer, key, None) if other.is_saga and other.started.run != run]
            is_queued = run in writer.runs and writer.runs[run].is_saga  # a saga waits for those that began before it
            if takeovers := self._effects.takeovers([*ahead * is_queued, *_runs_of(writer, key, run)]):
                self._write(log, takeovers)
            work = self._effects.work_on(_runs_of(writer, key, run))
        wait(work)

    def end_silent_meetings(self) -> None:
        """Now, and then from time to time until it is closed."""
        self._end_silent_meetings()
        threading.Thread(target=self._keep_ending_silent_meetings, name="silence", daemon=True).start()

    def _keep_ending_silent_meetings(self) -> None:
        while not self._closed.wait(min(SILENCE_LOOK_SECONDS, self._settings.idle_seconds / 2)):
            self._end_silent_meetings()

    def _end_silent_meetings(self) -> None:
        try:
            with self._lock:  # so that no speech comes between the look and the end
                silent = {} if self._closed.is_set() else self._commits.silent_meetings(self._settings.idle_seconds)
                for key, heard in silent.items():
                    self._write(self._commits.log_of(key), [end_of_silent(key, heard)])
        except MinutestreamError as error:
            logging.getLogger(__name__).warning("a silent meeting is still open: %s", error)

    def drain(self) -> None:
        """Wait for all that this process is working on."""
        with self._lock:
            work = self._effects.work_on(run for writer in self._writers.values() for run in writer.runs.values())
        wait(work)

    def close(self) -> None:
        with self._lock:
            self._closed.set()
        if self._timer:
            self._timer.cancel()
        with self._watching:
            self._effects.close()

    def _bears_on_a_verdict(self, event: Event) -> bool:
        if isinstance(event.body, SpeechReceived):  # a call that was linked by its header has begun
            state = self._writers[self._commits.log_of(event.key)].states.get(event.key)
            return bool(state and state.link.service and not (state.issuer.fold.verdicts and self._timer))
        return isinstance(event.body, SignalObserved | AlertReceived | ServiceLinked)

    def _look(self) -> None:
        """And again in a while, as long as there is a live call: silence and Prometheus send no input."""
        with self._watching:
            verdicts = [] if self._closed.is_set() else self._watch.verdicts()
            for verdict in verdicts:
                with self._lock:
                    self._write(self._commits.log_of(verdict.key), [verdict])
            if self._timer:
                self._timer.cancel()
            self._timer = threading.Timer(self._settings.watch_seconds, self._look_or_wait) if verdicts else None
            if self._timer:
                self._timer.daemon = True
                self._timer.start()

    def _look_or_wait(self) -> None:
        try:
            self._look()
        except MinutestreamError:  # the store is away. The next input tries again
            self._timer = None

    def _report(self, run: Run, steps: Sequence[Event]) -> bool:
        with self._lock:
            if self._closed.is_set():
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
