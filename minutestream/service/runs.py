"""Ask a question and wait for its answer; look at a run; cancel one."""

import datetime as dt
import time
import uuid
from collections.abc import Callable
from dataclasses import replace

from minutestream.errors import InputError, NotFoundError, StoreError
from minutestream.memory import notes
from minutestream.privacy.masking import masked_kinds, restore
from minutestream.render.minutes import NEEDED_TYPES, fold_minutes
from minutestream.schemas.calls import ActionRequested, CallDispatched, ReconciliationRequested, RunKept
from minutestream.schemas.events import Event, Key, received
from minutestream.schemas.outputs import meeting_of
from minutestream.schemas.runs import (
    AnswerGiven,
    MemoryAsked,
    Opening,
    Question,
    QuestionAsked,
    RunCancelled,
    RunFinished,
    RunRequest,
    RunStarted,
)
from minutestream.service.access import Finish, Send
from minutestream.service.sight import Sight
from minutestream.settings import Settings
from minutestream.store.reader import LogReader
from minutestream.tools.roles import may_cancel

STALLED_SECONDS, STALLED_WRITING_SECONDS = 600, 4200  # longer than any one call to a model may take
LOOK_SECONDS = 0.05


class Runs:
    def __init__(
        self, settings: Settings, reader: LogReader, send: Send, finish: Finish, catch_up: Callable[[], None]
    ) -> None:
        self._settings, self._reader, self._send, self._finish = settings, reader, send, finish
        self._sight, self._catch_up = Sight(settings, reader), catch_up

    def key_for(self, question: QuestionAsked, meeting: str | None, as_of: dt.date | None = None) -> Key:
        """That of the run which it continues, the meeting named, the tenant's only one, or else its memory."""
        if question.continues:
            if meeting not in (None, (key := self._key_of(question.continues)).name):
                about = f"meeting {key.name!r}" if key.name else "all meetings"
                raise InputError(f"the run {question.continues} is about {about}, not {meeting!r}.")
        elif meeting:
            key = self._sight.stored(meeting)
        else:
            key = (as_of is None and self._sight.only_meeting()) or Key.memory_of(self._settings.tenant)
        if as_of and key.kind == "meeting":
            raise InputError("--as-of is for a question across meetings, and this one is about a single meeting.")
        return key

    def ask(self, key: Key, question: QuestionAsked, as_of: dt.date | None = None) -> tuple[AnswerGiven, RunFinished]:
        # Only with an id of its own does a question name the same run here as on a worker.
        asked: Question = replace(question, id=question.id or uuid.uuid4().hex)
        if key.kind == "memory":
            self._catch_up()
            earlier = (step.body for step in self.trace(asked.continues)) if asked.continues else ()
            as_of = as_of or next((step.as_of for step in earlier if isinstance(step, RunStarted)), None)
            asked = MemoryAsked(asked.question, asked.id, asked.continues, as_of)
        steps = [event.body for event in self.serve(key, asked)]
        finished = next(step for step in steps if isinstance(step, RunFinished))
        if answer := next((step for step in steps if isinstance(step, AnswerGiven)), None):
            return self._restored(answer), finished
        raise InputError(f"the run {finished.run} ended without an answer: {finished.status}, {finished.reason}.")

    def serve(self, key: Key, request: Opening | ReconciliationRequested) -> list[Event]:
        """The run's steps, once it has finished."""
        events = self.finished(key, self._request(key, request).run)
        # The same request under the same id names a stored run, which may be another's, or hidden since.
        standings = self._reader.standings_of(Key(key.tenant, "meeting", name) for e in events for name in e.draws_on)
        if not standings.may_trace(self._settings.user, events):
            raise InputError(
                f"the id {getattr(request, 'id', None)!r} is taken for this question. Ask it under another."
            )
        return events

    def finished(self, key: Key, run: str) -> list[Event]:
        if events := self._await(key, run):
            return events
        raise InputError(f"the run {run} was erased with a meeting that was forgotten meanwhile.")

    def cancel(self, run: str) -> RunFinished:
        """How it ended, which is otherwise if it had finished already. A saga is waited for, until it is undone."""
        first = self.trace(run)[0]
        if isinstance(first.body, ActionRequested) and not may_cancel(self._settings, self._settings.user, first):
            raise InputError(f"only {first.actor}, who asked for the run {run}, or an admin may cancel it.")
        self._request(key := first.key, RunCancelled(run))
        return next(event.body for event in reversed(self.finished(key, run)) if isinstance(event.body, RunFinished))

    def wait_for_all(self, key: Key) -> None:
        log = self._reader.log_of(key)
        self._finish(key, None)
        while runs := self._reader.unfinished_runs(log, self._reader.head(log).checkpoint.runs_since).get(key):
            if not self._await(key, runs[0]):  # it was erased
                return

    def _restored(self, answer: AnswerGiven) -> AnswerGiven:
        """Whoever may ask may read the transcript, so they get what the stored answer masks."""
        if not masked_kinds(answer.answer):
            return answer
        keys = {self._sight.key(meeting) for meeting in map(meeting_of, answer.evidence) if meeting}
        said = [fold_minutes(key.name, self._reader.history(key, NEEDED_TYPES)).utterances for key in keys]
        originals = [lines[name].text for lines in said for name in answer.evidence if name in lines]
        given = self._reader.history(Key.memory_of(self._settings.tenant), notes.TYPES)
        originals += [n.text for n in notes.notes_for(self._settings.user, given) if n.evidence in answer.evidence]
        return replace(answer, answer=restore(answer.answer, originals))

    def _request(self, key: Key, body: Opening | RunRequest) -> Event:
        now, user = dt.datetime.now(dt.UTC), self._settings.user
        self._send([event := received(key, body, time=now, actor=user, occasion=uuid.uuid4().hex)])
        return event

    def _key_of(self, run: str) -> Key:
        return self.trace(run)[0].key

    def trace(self, run: str) -> list[Event]:
        if steps := self.visible_steps(run):
            return steps
        raise NotFoundError(
            f"the tenant {self._settings.tenant!r} has no run {run!r}. "
            'List them with: minutestream sql "SELECT tenant, run, kind, subject FROM runs"'
        )

    def visible_steps(self, run: str) -> list[Event]:
        """Without what the run keeps unmasked."""
        key = self._reader.key_of_run(self._settings.tenant, run) if run else None
        steps = self._reader.steps(key, run) if key else []
        standings = self._reader.standings_of(source for step in steps for source in step.sources)
        is_seen = standings.may_trace(self._settings.user, steps)
        return [step for step in steps if is_seen and not isinstance(step.body, RunKept | CallDispatched)]

    def _await(self, key: Key, run: str) -> list[Event]:
        self._finish(key, run)
        count, moved = 0, time.monotonic()
        while not _is_finished(steps := self._reader.steps(key, run)):
            if len(steps) != count:
                count, moved = len(steps), time.monotonic()
            is_writing = any(isinstance(step.body, RunStarted) and step.body.kind == "rewrite" for step in steps)
            if time.monotonic() - moved > (limit := STALLED_WRITING_SECONDS if is_writing else STALLED_SECONDS):
                raise StoreError(f"a run has made no step for {limit} seconds. Is a worker running?")
            time.sleep(10 * LOOK_SECONDS if is_writing else LOOK_SECONDS)
        return steps


def _is_finished(steps: list[Event]) -> bool:
    return not steps or any(isinstance(step.body, RunFinished) for step in steps[-1:])
