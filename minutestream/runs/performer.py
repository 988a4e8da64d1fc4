"""Do one attempt at a run. However it goes, the run ends with a reason, unless the store is away."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from minutestream.agents.lifecycle import Run
from minutestream.errors import InputError, MinutestreamError, StoreError, UnreachableError
from minutestream.language.asking import Asked
from minutestream.language.text import language_of
from minutestream.memory.notes import Preferences
from minutestream.meter import metering
from minutestream.models.encoder import Encoder
from minutestream.models.heads import Heads
from minutestream.models.llm.chat import ChatModel
from minutestream.privacy.levels import BY_A_NOTE, RESTRICTED
from minutestream.privacy.masking import mask
from minutestream.privacy.standings import Standings, may_read
from minutestream.render.answers import WORDINGS
from minutestream.runs import asking
from minutestream.runs.acting import Acting
from minutestream.runs.answering import Answerer
from minutestream.runs.archive import Archive, Meeting, Source, no_meeting
from minutestream.runs.diagnosing import Diagnosing
from minutestream.runs.grounds import Ground, OneMeeting
from minutestream.runs.history import History
from minutestream.runs.journal import Journal, RefusalError, Report, RunOverError
from minutestream.runs.ledger import lost_calls
from minutestream.runs.library import Library
from minutestream.runs.recall import Found, recall
from minutestream.runs.turn import Turn
from minutestream.runs.workshop import Workshop
from minutestream.runs.write.run import write_minutes
from minutestream.schemas.calls import ActionReported, CallRecorded
from minutestream.schemas.diagnoses import DiagnosisGiven, Gap
from minutestream.schemas.events import Event, Key
from minutestream.schemas.runs import (
    DIAGNOSE,
    DO,
    EXTRACTIVE,
    AnswerGiven,
    CheckpointSaved,
    NotesApplied,
    RunFinished,
    RunStatus,
)
from minutestream.settings import Settings

MOST_ATTEMPTS = 8  # so that a run which kills its process cannot do so for ever

log = logging.getLogger(__name__)


class Performer:
    def __init__(
        self,
        settings: Settings,
        encoder: Encoder,
        heads: Heads,
        source: Source,
        steps: Callable[[Key, str], list[Event]],
        library: Library | None = None,
        notify: Callable[[str], None] = lambda _: None,
    ) -> None:
        """Without a library there are no notes, routes, tools or questions across meetings."""
        self._library, self._encoder = library, encoder
        self._archive, self._steps = Archive(source, encoder, heads), steps
        self.models = [ChatModel(tier, notify) for tier in settings.tiers]
        self.recall: Callable[[Meeting, Asked], Found] = partial(recall, strategy=settings.context_strategy)
        self._answerer, self._currency = Answerer(settings, self.models), settings.currency
        self._workshop = library and Workshop(settings, library, self._archive, encoder, self.models)

    def perform(self, run: Run, report: Report) -> None:
        journal = Journal(run, report, self._currency)
        # After an outage, the next attempt has it.
        with suppress(RunOverError, StoreError, UnreachableError), metering(journal.meter):
            try:
                self._perform(run, journal)
            except (RunOverError, StoreError, UnreachableError):
                raise
            except RefusalError as error:
                self._give_up(journal, "refused", str(error))
            except MinutestreamError as error:  # a job's InputError is about a file that its settings name
                self._give_up(
                    journal, "refused" if run.started.job and isinstance(error, InputError) else "failed", str(error)
                )
            except Exception as error:
                log.exception("run %s failed", journal.id)
                self._give_up(journal, "failed", repr(error))

    def _perform(self, run: Run, journal: Journal) -> None:
        if run.started.attempt > MOST_ATTEMPTS:
            raise RefusalError(f"{MOST_ATTEMPTS} attempts at it were broken off")
        key, actor, is_answer = run.event.key, run.event.actor, run.started.kind == "answer"
        journal.resume(self._steps(key, journal.id) if run.started.attempt > 1 else ())
        preferences = self._preferences(journal, actor if is_answer else None)
        if run.is_saga and self._workshop:
            Acting(
                self._workshop,
                journal,
                lambda request: Turn(journal, request, self._ground(journal), None, preferences),
            ).perform()
        elif run.started.job and self._workshop:
            Diagnosing(self._workshop, journal).perform()
        elif is_answer:
            ground, continued = self._ground(journal), self._continued(journal)
            turn = Turn(journal, run.started.subject, ground, run.checkpoint or continued, preferences)
            meeting = ground.meeting if isinstance(ground, OneMeeting) else None
            turn.finish(asking.answer(self._workshop, turn, meeting) if self._workshop else self._answerer.answer(turn))
        else:
            write_minutes(journal, self._archive, self.models, partial(self._steps, key, journal.id))

    def _ground(self, journal: Journal) -> Ground:
        key, actor = journal.run.event.key, journal.run.event.actor
        if key.kind == "memory" and self._library:
            return History(self._library, self._encoder, key, actor, journal.run.started.as_of)
        meeting = self._archive.meeting(key)
        if not may_read(actor, meeting.readers):
            raise no_meeting(key)
        journal.barred.update(meeting.barred)
        return OneMeeting(meeting, self.recall)

    def _preferences(self, journal: Journal, user: str | None) -> Preferences:
        notes = self._library.notes(journal.run.event.tenant, user) if self._library else []
        preferences = Preferences([note._replace(text=mask(note.text)) for note in notes])
        if notes:
            journal.add(NotesApplied(journal.id, tuple(note.id for note in notes), any(n.is_personal for n in notes)))
        journal.barred.update([BY_A_NOTE] * preferences.stays_home)
        return preferences

    def _continued(self, journal: Journal) -> CheckpointSaved | None:
        """A conversation carries on what its earlier runs read, and so also what limits them."""
        key, actor = journal.run.event.key, journal.run.event.actor
        if (earlier := journal.run.started.continues) is None:
            return None
        steps = self._steps(key, earlier)
        sources = {source for step in steps for source in step.sources}
        standings = self._library.reader.standings_of(sources) if self._library else Standings({}, ())
        saved = [s.body for s in steps if isinstance(s.body, CheckpointSaved) and s.body.stage == "finished"]
        if not (saved and standings.may_trace(actor, steps)):
            raise RefusalError(f"there is no run {earlier!r} here that came to an answer")
        journal.draws_on.update(name for step in steps for name in step.draws_on)
        journal.barred.update([RESTRICTED] * bool(standings.readers))
        personal = [step.body for step in steps if isinstance(step.body, NotesApplied) and step.body.is_personal]
        journal.add(*[NotesApplied(journal.id, (), is_personal=True)] * bool(personal))
        return saved[0]

    def _give_up(self, journal: Journal, status: RunStatus, reason: str) -> None:
        """A saga that has made calls has failed, whatever stopped it, and none of them is left looking under way."""
        if journal.run.is_saga:
            journal.flush()
            steps = self._steps(journal.run.event.key, journal.id)
            journal.add(*lost_calls(steps))
            is_half_done = any(isinstance(step.body, CallRecorded) for step in steps)
            status = (
                "failed" if is_half_done and not any(isinstance(step.body, RunFinished) for step in steps) else status
            )
        _end(journal, status, reason)


def _end(journal: Journal, status: RunStatus, reason: str) -> None:
    """Whoever asked is listening for an answer, so the reason goes there too."""
    run, reason = journal.run.started, mask(reason)
    if run.job == DO:
        journal.add(
            ActionReported(
                run.run, run.request, "refused" if status == "refused" else "failed", f"{reason.rstrip('.')}."
            )
        )
    elif run.job == DIAGNOSE:
        when, gaps = journal.run.event.time, (Gap(f"{reason.rstrip('.')}."),)
        journal.add(
            DiagnosisGiven(
                run.run, run.request, run.subject, when, "en", "unknown", (), (), gaps, (), EXTRACTIVE, reason
            )
        )
    elif run.kind == "answer":
        text = WORDINGS[language_of(run.subject)].not_answered.format(reason.rstrip("."))
        journal.add(AnswerGiven(run.run, run.request, run.subject, "not_found", text, (), EXTRACTIVE, reason))
    journal.finish(status, reason)
