"""Have something done or diagnosed and wait for the outcome; list the runs that wait for a person; settle them."""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from minutestream.errors import InputError
from minutestream.language.claims import says
from minutestream.planning.intents import has
from minutestream.runs.journal import kept_in
from minutestream.schemas.calls import REPORT, ActionReported, ActionRequested, ReconciliationRequested
from minutestream.schemas.diagnoses import DiagnosisGiven, DiagnosisRequested
from minutestream.schemas.events import RUN_ID, Event, Key
from minutestream.schemas.records import Record
from minutestream.schemas.runs import DO, RunFinished, RunStarted
from minutestream.service.runs import Runs
from minutestream.service.sight import Sight
from minutestream.settings import Settings
from minutestream.store.calls import CallReader
from minutestream.store.reader import LogReader

_LATEST = r"\b(?:last|latest|most recent) (?:meeting|call)\b|(?:上一?[次个]|最近一?[次的]|刚才的?)会议?"


class Outcome(NamedTuple):
    result: ActionReported | DiagnosisGiven
    steps: Sequence[Event]


class Actions:
    def __init__(self, settings: Settings, reader: LogReader, runs: Runs, catch_up: Callable[[], None]) -> None:
        self._settings, self._reader, self._runs, self._catch_up = settings, reader, runs, catch_up
        self._sight = Sight(settings, reader)

    def do(self, request: ActionRequested, meeting: str | None) -> Outcome:
        key = self._key_for(request, meeting)
        self._catch_up()  # a search reads memory
        return self._outcome(self._runs.serve(key, replace(request, id=request.id or uuid.uuid4().hex)))

    def diagnose(self, request: DiagnosisRequested) -> Outcome:
        if request.call:
            self._sight.stored(request.call)
        key = Key.memory_of(self._settings.tenant)
        return self._outcome(self._runs.serve(key, replace(request, id=request.id or uuid.uuid4().hex)))

    def reconcile(self, name: str, *, happened: bool | None, undo: bool) -> Outcome:
        """`name` is a run's or a call's. A run that a crash left unfinished is finished first."""
        steps = self._runs.trace(run := name[:RUN_ID])
        if not any(isinstance(step.body, RunStarted) and step.body.job == DO for step in steps):
            raise InputError(f"the run {run} has called no tool that writes.")
        was_finished = isinstance(steps[-1].body, RunFinished)
        steps = self._runs.finished(steps[0].key, run)
        if was_finished or happened is not None or undo:
            request = ReconciliationRequested(run, name if name != run else None, happened, undo)
            steps = self._runs.serve(steps[0].key, request)
        return self._outcome(steps)

    def listed(self, most: int, *, every: bool) -> list[tuple[Record, list[Event]]]:
        """Each row with its steps, the latest first."""
        found, who = [], self._settings
        for row in CallReader(self._reader).runs(who.tenant, who.user, self._sight.hidden(), most, every=every):
            if steps := self._runs.visible_steps(row["run"]):
                found.append((row, steps))
        return found

    def _key_for(self, request: ActionRequested, meeting: str | None) -> Key:
        """The earlier run's, the meeting given or named, the tenant's only one, or else none's."""
        if earlier := request.confirms or request.continues:
            if meeting not in (None, (key := self._runs.trace(earlier)[0].key).name):
                raise InputError(f"the run {earlier} is not about {meeting!r}. Make the whole request again.")
            return key
        if meeting:
            return self._sight.stored(meeting)
        hidden, text = self._sight.hidden(), request.request
        known = [row for row in self._reader.titles(self._settings.tenant) if row["meeting"] not in hidden]
        named = [row for row in known if says(text, row["meeting"]) or says(text, row["title"])]
        meant = known if len(known) == 1 else named or known[:1] * has(_LATEST, text)
        return self._sight.key(meant[0]["meeting"]) if len(meant) == 1 else Key.memory_of(self._settings.tenant)

    def _outcome(self, steps: Sequence[Event]) -> Outcome:
        """Whoever asked gets the report unmasked, with the addresses and the words that go out."""
        ends = [place for place, step in enumerate(steps) if isinstance(step.body, RunFinished)]
        latest = steps[ends[-2] + 1 :] if len(ends) > 1 else steps
        for body in (step.body for step in reversed(latest)):
            if isinstance(body, DiagnosisGiven):
                return Outcome(body, steps)
            if isinstance(body, ActionReported):
                return Outcome(replace(body, text=kept_in(latest).get(REPORT, body.text)), steps)
        finished = steps[ends[-1]].body
        raise InputError(f"the run {steps[0].run} ended early: {getattr(finished, 'reason', None)}.")
