"""Which events of a run are stored. An attempt that was cancelled or taken over can change nothing."""

from dataclasses import dataclass, replace

from minutestream.context.checkpoints import judge
from minutestream.privacy.masking import mask
from minutestream.schemas.events import Event
from minutestream.schemas.runs import CheckpointSaved, Question, RunCancelled, RunFinished, RunStarted


@dataclass(frozen=True)
class Run:
    """One that is not finished."""

    event: Event  # that started its latest attempt
    started: RunStarted
    checkpoint: CheckpointSaved | None = None
    steps: frozenset[str] = frozenset()  # the ids of those stored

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
    if isinstance(body, Question):
        question = mask(body.question)
        started = RunStarted(event.run, 1, "answer", question, body.id, body.continues, getattr(body, "as_of", None))
        event = replace(event, body=replace(body, question=question))
        return [] if known else [event, event.leads_to(started)]
    if known is None or known.event.key != event.key:
        return []
    if isinstance(body, RunCancelled):
        return [event, event.leads_to(RunFinished(event.run, "cancelled", f"by {event.actor}"))]
    if event.cause != known.event.id or event.id in known.steps:
        return []
    verdict = judge(known.checkpoint, body) if isinstance(body, CheckpointSaved) else "new"
    if verdict == "conflict":
        return [event.leads_to(RunFinished(event.run, "failed", "a checkpoint's version came with other content"))]
    return [event] if verdict == "new" else []


def is_current(runs: Runs, run: Run) -> bool:
    return (known := runs.get(run.started.run)) is not None and known.event.id == run.event.id
