"""Do one attempt at a run. However it goes, the run ends with a reason, unless the store is away."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from minutestream.agents.lifecycle import Run
from minutestream.errors import MinutestreamError, StoreError, UnreachableError
from minutestream.language.text import language_of
from minutestream.models.chat import ChatModel
from minutestream.models.encoder import Encoder
from minutestream.models.heads import Heads
from minutestream.privacy.masking import mask
from minutestream.privacy.standings import may_read
from minutestream.render.answers import WORDINGS
from minutestream.runs.answering import Answerer
from minutestream.runs.archive import Archive, Source, no_meeting
from minutestream.runs.journal import Journal, RefusalError, Report, RunOverError
from minutestream.runs.recall import recall
from minutestream.runs.rewriting import Rewriter
from minutestream.schemas.events import Event, Key
from minutestream.schemas.runs import EXTRACTIVE, AnswerGiven, CheckpointSaved, RunStatus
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
    ) -> None:
        self._archive, self._steps = Archive(source, encoder, heads), steps
        self._models = [ChatModel(tier) for tier in settings.tiers]
        recalling = partial(recall, strategy=settings.context_strategy)
        self.answerer = Answerer(settings, self._models, recalling)

    def perform(self, run: Run, report: Report) -> None:
        journal = Journal(run, report)
        with suppress(RunOverError, StoreError, UnreachableError):  # after an outage, the next attempt has it
            try:
                self._perform(run, journal)
            except (RunOverError, StoreError, UnreachableError):
                raise
            except RefusalError as error:
                _give_up(journal, "refused", str(error))
            except MinutestreamError as error:
                _give_up(journal, "failed", str(error))
            except Exception as error:
                log.exception("run %s failed", journal.id)
                _give_up(journal, "failed", repr(error))

    def _perform(self, run: Run, journal: Journal) -> None:
        if run.started.attempt > MOST_ATTEMPTS:
            raise RefusalError(f"{MOST_ATTEMPTS} attempts at it were broken off")
        meeting = self._archive.meeting(run.event.key)
        if run.started.kind == "answer":
            if not may_read(run.event.actor, meeting.readers):
                raise no_meeting(meeting.key)
            self.answerer.answer(journal, meeting, run.checkpoint or self._continued(run))
        else:
            Rewriter(meeting, run.started.subject).rewrite(self._models, journal)

    def _continued(self, run: Run) -> CheckpointSaved | None:
        if (earlier := run.started.continues) is None:
            return None
        for event in self._steps(run.event.key, earlier):
            if isinstance(event.body, CheckpointSaved) and event.body.stage == "finished":
                return event.body
        raise RefusalError(f"this meeting has no run {earlier!r} that came to an answer")


def _give_up(journal: Journal, status: RunStatus, reason: str) -> None:
    """Whoever asked is listening for an answer, so the reason goes there too."""
    run, reason = journal.run.started, mask(reason)
    if run.kind == "answer":
        text = WORDINGS[language_of(run.subject)].not_answered.format(reason.rstrip("."))
        journal.add(AnswerGiven(run.run, run.request, run.subject, "not_found", text, (), EXTRACTIVE, reason))
    journal.finish(status, reason)
