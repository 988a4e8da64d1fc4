"""Which events of a run are stored. An attempt that was cancelled or taken over can change nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import orjson

from minutestream.context.checkpoints import judge
from minutestream.errors import InputError
from minutestream.privacy.masking import mask
from minutestream.schemas.calls import REQUEST, ActionRequested, RunKept
from minutestream.schemas.diagnoses import DiagnosisRequested
from minutestream.schemas.drafts import IMPORT, MEETING, DraftEntry, WritingRequested
from minutestream.schemas.events import Event
from minutestream.schemas.runs import DIAGNOSE, DO, CheckpointSaved, Opening, RunCancelled, RunFinished, RunStarted


@dataclass(frozen=True)
class Run:
    """One that is not finished."""

    event: Event  # that started its latest attempt
    started: RunStarted
    checkpoint: CheckpointSaved | None = None
    steps: frozenset[str] = frozenset()  # the ids of those stored

    @property
    def is_saga(self) -> bool:
        return self.started.job == DO

    def next_attempt(self) -> Event:
        return self.event.leads_to(replace(self.started, attempt=self.started.attempt + 1))


Runs = dict[str, Run]


def evolve(runs: Runs, event: Event) -> None:
    known = runs.get(event.run)
    match body := event.body:
        case RunStarted():
            runs[event.run] = Run(event, body, known.checkpoint if known else None)
        case RunFinished():
            runs.pop(event.run, None)
        case _ if known:
            checkpoint = body if isinstance(body, CheckpointSaved) else known.checkpoint
            runs[event.run] = replace(known, checkpoint=checkpoint, steps=known.steps | {event.id})


def admit(runs: Runs, event: Event) -> list[Event]:
    """The event and what follows from it, or nothing."""
    body, known = event.body, runs.get(event.run)
    if isinstance(body, Opening):
        return [] if known else [*_opened(event, body), *_superseded(runs, event)]
    if known is None or known.event.key != event.key:
        return []
    if isinstance(body, RunCancelled) and known.is_saga:  # it ends itself, once it has undone what it did
        return [event]
    if isinstance(body, RunCancelled):
        return [event, event.leads_to(RunFinished(event.run, "cancelled", f"by {event.actor}"))]
    if event.cause != known.event.id or event.id in known.steps:
        return []
    verdict = judge(known.checkpoint, body) if isinstance(body, CheckpointSaved) else "new"
    if verdict == "conflict":
        return [event.leads_to(RunFinished(event.run, "failed", "a checkpoint's version came with other content"))]
    return [event] if verdict == "new" else []


def reopened(runs: Runs, event: Event, steps: Sequence[Event]) -> list[Event]:
    """A request to reconcile, with the attempt that it starts. `steps` are the run's so far."""
    first = next((step.body for step in steps if isinstance(step.body, RunStarted)), None)
    if first is None or first.job != DO:
        raise InputError(f"there is no run {event.run!r} here that has called tools.")
    if event.run in runs:
        raise InputError(f"the run {event.run} is still under way. Reconcile it when it has finished.")
    return [event, event.leads_to(first)]


def _opened(event: Event, body: Opening) -> list[Event]:
    run, kept = event.run, []
    match body:
        case ActionRequested():
            kept = [RunKept(run, REQUEST, orjson.dumps(body.request))]  # an address in it must reach its tool
            body = replace(body, request=mask(body.request))
            started = RunStarted(run, 1, "answer", body.request, body.id, body.confirms or body.continues, job=DO)
        case WritingRequested():
            body = replace(body, entries=tuple(map(_masked, body.entries)))
            started = RunStarted(run, 1, "rewrite", IMPORT if body.entries else MEETING, body.id)
        case DiagnosisRequested():
            body = replace(body, question=body.question and mask(body.question))
            started = RunStarted(run, 1, "answer", body.service, body.id, job=DIAGNOSE)
        case _:
            body = replace(body, question=mask(body.question))
            started = RunStarted(run, 1, "answer", body.question, body.id, body.continues, getattr(body, "as_of", None))
    return [replace(event, body=body), event.leads_to(started), *map(event.leads_to, kept)]


def _superseded(runs: Runs, event: Event) -> list[Event]:
    """An import ends the runs in which a model is still writing, or their older drafts would replace it."""
    if not (isinstance(event.body, WritingRequested) and event.body.entries):
        return []
    writing = (run for run in runs.values() if run.event.key == event.key and run.started.kind == "rewrite")
    return [
        run.event.leads_to(RunFinished(run.started.run, "cancelled", "newer minutes were imported")) for run in writing
    ]


def _masked(entry: DraftEntry) -> DraftEntry:
    owner, due_text = (words and mask(words) for words in (entry.owner, entry.due_text))
    return replace(entry, text=mask(entry.text), owner=owner, due_text=due_text)


def is_current(runs: Runs, run: Run) -> bool:
    return (known := runs.get(run.started.run)) is not None and known.event.id == run.event.id
