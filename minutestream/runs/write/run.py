"""The run that writes one topic's minutes or a whole meeting's, or that checks minutes which were written elsewhere."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from minutestream.agents.talk import digest_of
from minutestream.context.conversation import Conversation, Fact, Summary
from minutestream.language.text import Language, join, language_of
from minutestream.models.llm.chat import ChatModel
from minutestream.models.llm.protocol import CallError
from minutestream.privacy.masking import mask
from minutestream.render.minutes import Minutes
from minutestream.runs.archive import Archive
from minutestream.runs.journal import Journal, RefusalError
from minutestream.runs.write.calls import Calls
from minutestream.runs.write.checker import Checker, check_is_trusted
from minutestream.runs.write.grounding import Grounding
from minutestream.runs.write.transcript import Transcript
from minutestream.runs.write.writer import Writer
from minutestream.schemas.drafts import IMPORT, MEETING, DraftEntry, MinutesProposed, WritingRequested
from minutestream.schemas.events import Event
from minutestream.schemas.outputs import ActionRecorded, DecisionRecorded, ItemRecorded
from minutestream.schemas.runs import ModelCompleted

TRIES = 3  # where the speech is corrected while the model reads it
LEAST_SHARE = 1 / 3  # of the number of lines in the minutes that a draft would replace


class Written(NamedTuple):
    """Without a writer, nothing is to be taken into the minutes."""

    writer: str | None
    entries: Sequence[DraftEntry] = ()
    withdrawn: Sequence[str] = ()
    failure: str | None = None


def write_minutes(
    journal: Journal, archive: Archive, models: Sequence[ChatModel], steps: Callable[[], list[Event]]
) -> None:
    key, subject = journal.run.event.key, journal.run.started.subject
    writers = [model for model in models if "rewrite" in model.tier.jobs]
    if not writers and subject != IMPORT:
        raise RefusalError("no chat model is set for the process that holds the store. Start that one with --model")
    for _ in range(TRIES):
        transcript = Transcript(meeting := archive.meeting(key))
        if (span := _span(transcript, subject)) is None:
            return journal.finish("done")
        basis = digest_of(meeting.unmasked[span.start : span.stop])
        job = _Job(journal, transcript, writers, span, basis)
        if subject == IMPORT:
            (request,) = (step.body for step in steps() if isinstance(step.body, WritingRequested))
            written = job.imported(request.entries)
        else:
            written = job.written(is_live=subject != MEETING)
        if written.writer is None:
            return journal.finish("degraded", written.failure)
        proposal = MinutesProposed(
            run=journal.id,
            writer=written.writer,
            language=job.language,
            topic=None if subject in (MEETING, IMPORT) else subject,
            first_position=span.start,
            last_position=span.stop - 1,
            basis=basis,
            entries=tuple(written.entries),
            withdrawn=tuple(written.withdrawn),
        )
        journal.add(proposal)
        journal.flush()
        if digest_of(archive.meeting(key).unmasked[span.start : span.stop]) == basis:
            journal.save(1, "finished", _conversation_on(meeting.minutes.title, written.entries))
            return journal.finish("degraded" if written.failure else "done", written.failure)
    return journal.finish("failed", "the speech kept being corrected while the minutes were written")


def _span(transcript: Transcript, subject: str) -> range | None:
    """None for a topic whose meeting has ended since, because the pass over the whole meeting follows."""
    minutes = transcript.meeting.minutes
    if subject in (MEETING, IMPORT):
        if minutes.is_live:
            raise RefusalError("the meeting is still going on. End it first")
        return transcript.whole or None
    topic = next((topic for topic in minutes.topics if topic.id == subject), None)
    if topic is None or not minutes.is_live:
        return None
    first, last = transcript.positions_of([topic.first, topic.last])
    return range(first, last + 1)


class _Job:
    def __init__(
        self, journal: Journal, transcript: Transcript, models: Sequence[ChatModel], span: range, basis: str
    ) -> None:
        self._journal, self._transcript, self._models = journal, transcript, models
        self._span, self._basis, self._minutes = span, basis, transcript.meeting.minutes
        self.language: Language = self._minutes.asked_language or transcript.language

    def written(self, *, is_live: bool) -> Written:
        self._classify()
        items = entries_of(self._minutes)
        earlier = [e for e in items if self._starts_in(e.evidence, range(self._span.stop))] if is_live else None

        def attempt(calls: Calls) -> Written:
            draft, checker = Writer(calls, self._span, self._basis, earlier).write(), Checker(calls)
            # The tagger's items in this topic that the model left alone are checked like its own.
            kept = [entry for entry in draft.earlier if self._starts_in(entry.evidence, self._span)]
            entries, tier = checker.grounding.checked([*draft.entries, *kept]), calls.model.tier
            self._check_is_enough(entries)
            check_is_trusted(entries, tier.confidence)
            if not is_live:
                calls.model.notify(f"{tier.name} is checking each entry against the transcript")
            check_is_trusted(entries := checker.judged(entries), tier.confidence)
            entries = checker.repaired(entries)
            merged = (name for entry in entries if not entry.doubt for name in draft.merged.get(entry.id or "", ()))
            return Written(tier.name, entries, [*draft.withdrawn, *merged])

        return self._first_that_can(attempt)

    def imported(self, given: Sequence[DraftEntry]) -> Written:
        """Where no model can judge them, the grounding alone decides."""
        self._classify(given)
        self.language = language_of(" ".join(entry.text for entry in given))

        def attempt(calls: Calls) -> Written:
            checker = Checker(calls)
            return Written(IMPORT, checker.judged(checker.grounding.checked(given)))

        if (written := self._first_that_can(attempt)).writer is None:
            written = Written(IMPORT, Grounding(self._transcript).checked(given), failure=written.failure)
        if all(entry.doubt for entry in written.entries if entry.kind != "topic"):
            lines = [f"{entry.text[:60]!r}: {entry.doubt}" for entry in written.entries if entry.doubt]
            if lines:
                return Written(None, failure=f"no entry passed the checks. {'; '.join(lines[:10])}")
        return written

    def _first_that_can(self, attempt: Callable[[Calls], Written]) -> Written:
        failures, journal = [], self._journal
        for model in self._models:
            try:
                return attempt(Calls(model, journal, self._transcript, self.language))
            except CallError as error:
                tier, reason, last = model.tier, mask(str(error)), journal.steps[-1]
                failures.append(f"{tier.name}: {reason}")
                if not (isinstance(last, ModelCompleted) and (last.tier, last.reason) == (tier.name, reason)):
                    journal.add(ModelCompleted(journal.id, tier.name, tier.model, "rewrite", error.outcome, reason))
        return Written(None, failure="; ".join(failures) or None)

    def _check_is_enough(self, entries: Sequence[DraftEntry]) -> None:
        points = (point for topic in self._minutes.topics for point in topic.points)
        lines = (*points, *_items_of(self._minutes))
        present = sum(self._starts_in(line.evidence, self._span) for line in lines)
        if (count := sum(entry.kind != "topic" for entry in entries)) < int(LEAST_SHARE * present) or not entries:
            raise CallError("low_confidence", f"it wrote {count} entries, where the minutes have {present}")

    def _classify(self, imported: Sequence[DraftEntry] = ()) -> None:
        """By all of the meeting, since a check reads beyond the topic."""
        texts = (f"{entry.text} {entry.owner} {entry.due_text}" for entry in imported)
        self._journal.classify([*self._transcript.everything, *texts], self._transcript.meeting.barred)

    def _starts_in(self, evidence: Sequence[str], span: range) -> bool:
        return any(position in span for position in self._transcript.positions_of(evidence[:1]))


def _items_of(minutes: Minutes) -> list[ItemRecorded]:
    return [*(item for item in minutes.decisions if item.status == "standing"), *minutes.actions, *minutes.questions]


def entries_of(minutes: Minutes, *, only_edited: bool = False) -> list[DraftEntry]:
    return [
        DraftEntry("task", item.text, item.evidence, item.id, item.owner, item.due_text, item.status)
        if isinstance(item, ActionRecorded)
        else DraftEntry(
            "decision" if isinstance(item, DecisionRecorded) else "question", item.text, item.evidence, item.id
        )
        for item in _items_of(minutes)
        if item.edited or not only_edited
    ]


def _conversation_on(title: str, entries: Sequence[DraftEntry]) -> Conversation:
    """So that a question can go on from the run."""
    passed = [entry for entry in entries if not entry.doubt]
    lines = [e for e in passed if e.kind == "overview"] or [e for e in passed if e.kind == "point"][:8]
    evidence = tuple(dict.fromkeys(line.evidence[0] for line in lines))
    fact = Fact(title, mask(join(line.text for line in lines)), evidence)
    return Conversation(Summary(current_facts=(fact,), evidence=evidence), subject=title)
