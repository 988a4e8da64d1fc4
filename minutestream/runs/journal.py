"""How a run's steps get back to its log."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import orjson

from minutestream.agents.lifecycle import Run
from minutestream.context.checkpoints import checkpoint_of
from minutestream.context.conversation import Conversation
from minutestream.meter import Meter
from minutestream.policy.reward import measured
from minutestream.privacy.levels import classify
from minutestream.schemas.calls import RunKept
from minutestream.schemas.events import Body, Event
from minutestream.schemas.runs import RunFinished, RunMeasured, RunStatus, RunStep, Stage
from minutestream.tiers import Tier

Report = Callable[[Run, Sequence[Event]], bool]  # returns once they are stored: whether the attempt may go on


class RunOverError(Exception):
    """The run was cancelled, or another attempt has it."""


class RefusalError(Exception):
    """The run cannot be done as it was asked."""


class Journal:
    def __init__(self, run: Run, report: Report, currency: str = "USD") -> None:
        self.run, self._report, self.currency = run, report, currency
        self.meter, self._began, self._cpu_before = Meter(), time.monotonic(), time.thread_time()
        self.id = run.started.run
        self._unsent: list[Event] = []
        self.draws_on: set[str] = set()  # the meetings that it has read from, other than its key's
        self.barred: set[str] = set()  # reasons to use no external tier, whatever it reads
        self.earlier: Sequence[Event] = ()  # the steps of attempts before this one
        self.steps: list[Body] = []  # theirs and its own
        self.cited: Sequence[str] = ()  # by its result
        self._count = 0
        self._is_grave = True  # until it is classified

    def resume(self, earlier: Sequence[Event]) -> None:
        self.earlier, self.steps = earlier, [step.body for step in earlier]
        self.draws_on.update(name for step in earlier for name in step.draws_on)

    def add(self, *steps: RunStep) -> None:
        self.steps += steps
        for step in steps:
            self._count += 1
            self._unsent.append(self.run.event.leads_to(step, self._count, sorted(self.draws_on)))

    def keep(self, name: str, value: object) -> None:
        self.add(RunKept(self.id, name, orjson.dumps(value, option=orjson.OPT_NON_STR_KEYS)))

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
        meter, seconds = self.meter, round(time.monotonic() - self._began, 3)
        cpu_seconds = round(meter.cpu_seconds + time.thread_time() - self._cpu_before, 3)
        if reward := measured(self.steps, self.cited, seconds):
            self.add(reward)
        gpu_seconds = 0.0  # the encoder and the heads are loaded on the CPU, and a chat server reports none
        self.add(
            RunMeasured(
                self.id, seconds, cpu_seconds, gpu_seconds, meter.vector_bytes, meter.graph_queries, self.currency
            )
        )
        self.add(RunFinished(self.id, status, reason))
        self._send()

    def _send(self) -> bool:
        events, self._unsent = self._unsent, []
        return self._report(self.run, events)


def kept_in(steps: Iterable[Event]) -> dict[str, Any]:
    return {step.body.name: orjson.loads(step.body.content) for step in steps if isinstance(step.body, RunKept)}
