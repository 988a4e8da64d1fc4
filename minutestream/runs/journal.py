"""How a run's steps get back to its log."""

from collections.abc import Callable, Iterable, Sequence

from minutestream.agents.lifecycle import Run
from minutestream.context.checkpoints import checkpoint_of
from minutestream.context.conversation import Conversation
from minutestream.privacy.levels import classify
from minutestream.schemas.events import Event
from minutestream.schemas.runs import RunFinished, RunStatus, RunStep, Stage
from minutestream.tiers import Tier

Report = Callable[[Run, Sequence[Event]], bool]  # returns once they are stored: whether the attempt may go on


class RunOverError(Exception):
    """The run was cancelled, or another attempt has it."""


class RefusalError(Exception):
    """The run cannot be done as it was asked."""


class Journal:
    def __init__(self, run: Run, report: Report) -> None:
        self.run, self._report = run, report
        self.id = run.started.run
        self._unsent: list[Event] = []
        self.draws_on: set[str] = set()  # for a question to memory, the meetings that it has read from
        self.barred: set[str] = set()  # reasons to use no external tier, whatever it reads
        self._count = 0
        self._is_grave = True  # until it is classified

    def add(self, *steps: RunStep) -> None:
        for step in steps:
            self._count += 1
            self._unsent.append(self.run.event.leads_to(step, self._count, sorted(self.draws_on)))

    def classify(self, masked_texts: Iterable[str], barred: Iterable[str] = ()) -> None:
        self.add(classified := classify(self.id, masked_texts, [*self.barred, *barred]))
        self._is_grave = classified.level == "L3"

    def may_use(self, tier: Tier) -> bool:
        return not (self._is_grave and tier.is_external)

    def save(self, version: int, stage: Stage, conversation: Conversation) -> None:
        self.add(checkpoint_of(self.id, version, stage, conversation))

    def flush(self) -> None:
        """In one commit. It comes before each outside call, so that nothing is sent which the trace does not show."""
        if not self._send():
            raise RunOverError

    def finish(self, status: RunStatus, reason: str | None = None) -> None:
        self.add(RunFinished(self.id, status, reason))
        self._send()

    def _send(self) -> bool:
        events, self._unsent = self._unsent, []
        return self._report(self.run, events)
