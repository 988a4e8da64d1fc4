"""Writing a closed topic up, as a run. It needs no outside call, so all of it is stored with the topic."""

from collections.abc import Sequence
from dataclasses import replace

from minutestream.agents.notes import Notes
from minutestream.context import report
from minutestream.context.budget import Budget
from minutestream.context.candidates import Candidate
from minutestream.context.checkpoints import checkpoint_of
from minutestream.context.conversation import Conversation, Fact, Summary
from minutestream.context.package import Brief, pack
from minutestream.models.counters import WORDS
from minutestream.privacy.levels import RESTRICTED, classify
from minutestream.privacy.masking import mask
from minutestream.schemas.events import RUN_ID, derive_id
from minutestream.schemas.outputs import TopicSummarised, UtteranceRecorded, evidence_id
from minutestream.schemas.runs import EXTRACTIVE, ModelCompleted, RunFinished, RunKind, RunStarted, RunStep

BRIEF = Brief("Quote the sentences that say most.", "Write this topic up.")
LIMITS = Budget(window=131_072)  # words: more than the longest topic and utterance together, so all is read


def as_candidates(tenant: str, meeting: str, said: Sequence[UtteranceRecorded]) -> list[Candidate]:
    return [
        Candidate(name, "utterance", u.text, tenant, (name,), u.position, 1.0, speaker=u.speaker, found_by="topic")
        for u in said
        for name in [evidence_id(meeting, u.id)]
    ]


def started(state: Notes, kind: RunKind, subject: str, *occasion: int) -> RunStarted:
    return RunStarted(derive_id(state.tenant, state.meeting, kind, subject, *occasion)[:RUN_ID], 1, kind, subject)


def steps(state: Notes, said: Sequence[UtteranceRecorded], topic: TopicSummarised, model: str) -> list[RunStep]:
    package = pack(BRIEF, as_candidates(state.tenant, state.meeting, said), LIMITS, WORDS)
    run = (first := started(state, "write_up", topic.id)).run
    return [
        first,
        classify(run, (mask(utterance.text) for utterance in said), [RESTRICTED] * bool(state.readers)),
        report.measured(run, EXTRACTIVE, package, WORDS, {}),
        replace(
            report.selected(run, EXTRACTIVE, "topic", package, []), messages=()
        ),  # they would double the transcript
        report.validated(run, EXTRACTIVE, package),
        ModelCompleted(run, EXTRACTIVE, model, "write_up", "accepted"),
        checkpoint_of(run, 1, "finished", conversation_on(topic)),
        RunFinished(run, "done"),
    ]


def conversation_on(topic: TopicSummarised) -> Conversation:
    """So that a question can go on from the topic."""
    fact = Fact(mask(topic.title), mask(topic.summary), topic.evidence)
    return Conversation(Summary(current_facts=(fact,), evidence=topic.evidence), subject=fact.question)
