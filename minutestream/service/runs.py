"""Ask a question and wait for its answer; look at a run; cancel one."""

import datetime as dt
import time
import uuid
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from minutestream.errors import InputError, StoreError
from minutestream.privacy.masking import masked_kinds, restore
from minutestream.render.minutes import NEEDED_TYPES, fold_minutes
from minutestream.schemas.events import Body, Event, Key, received
from minutestream.schemas.outputs import meeting_of
from minutestream.schemas.runs import AnswerGiven, QuestionAsked, RunCancelled, RunFinished, RunRequest, RunStarted
from minutestream.service.access import Finish, Send
from minutestream.service.sight import LIST_THEM, Sight
from minutestream.settings import Settings
from minutestream.store.reader import LogReader

STALLED_SECONDS = 600  # longer than any one call to a model may take
LOOK_SECONDS = 0.05

Seen = TypeVar("Seen")


class Runs:
    def __init__(self, settings: Settings, reader: LogReader, send: Send, finish: Finish) -> None:
        self._settings, self._reader, self._send, self._finish = settings, reader, send, finish
        self._sight = Sight(settings, reader)

    def meeting_for(self, question: QuestionAsked, meeting: str | None) -> Key:
        """That of the run which it continues, the one named, or the tenant's only one."""
        tenant = self._settings.tenant
        if question.continues:
            if meeting not in (None, (key := self._key_of(question.continues)).name):
                raise InputError(f"the run {question.continues} is about meeting {key.name!r}, not {meeting!r}.")
            return key
        if meeting:
            return self._sight.stored(meeting)
        if len(keys := self._sight.meetings()) != 1:
            raise InputError(f"the tenant {tenant!r} has {len(keys)} meetings: name one with --meeting. {LIST_THEM}")
        return keys[0]

    def ask(self, key: Key, question: QuestionAsked) -> tuple[AnswerGiven, RunFinished]:
        # Only with an id of its own does a question name the same run here as on a worker.
        run = self._request(key, replace(question, id=question.id or uuid.uuid4().hex)).run
        steps = self._await(key, run, lambda: [event.body for event in self._reader.steps(key, run)], _is_finished)
        if not steps:
            raise InputError(f"the run {run} was erased with a meeting that was forgotten meanwhile.")
        finished = next(step for step in steps if isinstance(step, RunFinished))
        if answer := next((step for step in steps if isinstance(step, AnswerGiven)), None):
            return self._restored(answer), finished
        raise InputError(f"the run {run} ended without an answer: {finished.status}, {finished.reason}.")

    def cancel(self, run: str) -> RunFinished:
        """How it ended, which is otherwise if it had finished already."""
        self._request(self._key_of(run), RunCancelled(run))
        return next(event.body for event in self.trace(run) if isinstance(event.body, RunFinished))

    def wait_for_all(self, key: Key) -> None:
        log = self._reader.log_of(key)

        def unfinished() -> list[str]:
            return self._reader.unfinished_runs(log, self._reader.head(log).checkpoint.runs_since).get(key, [])

        self._await(key, None, unfinished, lambda runs: not runs)

    def degraded_rewrites(self, key: Key) -> list[str]:
        bodies = [event.body for event in self._reader.history(key, ["run.started", "run.finished"])]
        rewrites = {body.run for body in bodies if isinstance(body, RunStarted) and body.kind == "rewrite"}
        return [
            body.reason for body in bodies if isinstance(body, RunFinished) and body.run in rewrites and body.reason
        ]

    def _restored(self, answer: AnswerGiven) -> AnswerGiven:
        """Whoever may ask may read the transcript, so they get what the stored answer masks."""
        cited = {meeting_of(name) for name in answer.evidence if masked_kinds(answer.answer)}
        keys = (Key(self._settings.tenant, "meeting", meeting) for meeting in cited if meeting)
        said = [fold_minutes(key.name, self._reader.history(key, NEEDED_TYPES)).utterances for key in keys]
        originals = (lines[name].text for lines in said for name in answer.evidence if name in lines)
        return replace(answer, answer=restore(answer.answer, originals))

    def _request(self, key: Key, body: RunRequest) -> Event:
        now, user = dt.datetime.now(dt.UTC), self._settings.user
        self._send([event := received(key, body, time=now, actor=user, occasion=uuid.uuid4().hex)])
        return event

    def _key_of(self, run: str) -> Key:
        return self.trace(run)[0].key

    def trace(self, run: str) -> list[Event]:
        key = self._reader.key_of_run(self._settings.tenant, run) if run else None
        steps = self._reader.steps(key, run) if key else []
        if steps and self._sight.sees(source for step in steps for source in step.sources):
            return steps
        raise InputError(
            f"the tenant {self._settings.tenant!r} has no run {run!r}. "
            'List them with: minutestream sql "SELECT tenant, run, kind, subject FROM runs"'
        )

    def _await(
        self, key: Key, run: str | None, look: Callable[[], list[Seen]], is_done: Callable[[list[Seen]], bool]
    ) -> list[Seen]:
        self._finish(key, run)
        before, moved = None, time.monotonic()
        while not is_done(seen := look()):
            if seen != before:
                before, moved = seen, time.monotonic()
            if time.monotonic() - moved > STALLED_SECONDS:
                raise StoreError(f"a run has made no step for {STALLED_SECONDS} seconds. Is a worker running?")
            time.sleep(LOOK_SECONDS)
        return seen


def _is_finished(steps: list[Body]) -> bool:
    return not steps or any(isinstance(step, RunFinished) for step in steps)
