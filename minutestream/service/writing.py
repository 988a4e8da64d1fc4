"""Have a chat model write a meeting's minutes, or take in minutes that were written elsewhere."""

import datetime as dt
import shlex
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from minutestream.errors import InputError
from minutestream.render.minutes import Minutes
from minutestream.schemas.drafts import MEETING, DraftEntry, MinutesProposed, WritingRequested
from minutestream.schemas.runs import ModelCompleted, RunFinished, RunStarted
from minutestream.service.runs import Runs
from minutestream.service.sight import Sight
from minutestream.settings import Settings
from minutestream.store.reader import LogReader


@dataclass(frozen=True)
class Rejection:
    kind: str
    text: str
    reason: str
    is_suggested: bool


@dataclass(frozen=True)
class Report:
    """`failure` says why nothing was taken, or why no model checked an import."""

    run: str
    kept: int
    rejected: Sequence[Rejection]
    is_checked_by_model: bool
    failure: str | None


class Writing:
    def __init__(
        self, settings: Settings, reader: LogReader, runs: Runs, minutes: Callable[[str], Minutes], request: str | None
    ) -> None:
        self._settings, self._reader, self._runs, self._minutes = settings, reader, runs, minutes
        self._sight, self._request = Sight(settings, reader), request

    def write(self, meeting: str, entries: Sequence[DraftEntry] = ()) -> Report:
        """With entries, those are checked and taken. Without, a chat model writes them."""
        if self._minutes(meeting).is_live:
            raise InputError(f"meeting {meeting!r} is still going on. Its minutes can be replaced once it has ended.")
        name = f"{self._settings.user} {self._request}"[:200] if self._request else uuid.uuid4().hex
        steps = [
            event.body for event in self._runs.serve(self._sight.key(meeting), WritingRequested(name, (*entries,)))
        ]
        finished = next(step for step in reversed(steps) if isinstance(step, RunFinished))
        proposed = [step.entries for step in steps if isinstance(step, MinutesProposed)]
        checked = proposed[-1] if proposed and finished.status in ("done", "degraded") else ()
        checks = (step for step in steps if isinstance(step, ModelCompleted) and step.purpose == "critique")
        return Report(
            run=finished.run,
            kept=sum(not entry.doubt for entry in checked),
            rejected=[
                Rejection(
                    entry.kind, entry.text, entry.doubt, entry.kind in ("decision", "task") and bool(entry.evidence)
                )
                for entry in checked
                if entry.doubt
            ],
            is_checked_by_model=finished.status == "done" and any(checks),
            failure=finished.reason,
        )

    def ensure_written(self, meeting: str, since: dt.datetime, *, again: bool = False) -> str | None:
        """A chat model writes the minutes, unless one has or was tried since then. Returns a note if that failed."""
        began, failure = self._last_try(meeting)
        if began is None or began < since:
            is_due = again or (self._settings.writers and self._minutes(meeting).written_by is None)
            failure = self.write(meeting).failure if is_due else None
        if failure is None:
            return None
        model = f" --model {shlex.quote(self._settings.model)}" if self._settings.model else ""
        retry = f"minutestream minutes --meeting {shlex.quote(meeting)} --rewrite{model}"
        return f"the chat model did not write the minutes, so they stay as they were. {failure}. To try again: {retry}"

    def _last_try(self, meeting: str) -> tuple[dt.datetime | None, str | None]:
        """When the latest run that was to write the whole meeting began, and why it failed."""
        events = self._reader.history(self._sight.key(meeting), ["run.started", "run.finished"])
        starts = (e for e in reversed(events) if isinstance(e.body, RunStarted) and e.body.kind == "rewrite")
        start = next((e for e in starts if isinstance(e.body, RunStarted) and e.body.subject == MEETING), None)
        ends = (e.body for e in reversed(events) if isinstance(e.body, RunFinished) and start and e.run == start.run)
        return start.time if start else None, next((end.reason for end in ends), None)
