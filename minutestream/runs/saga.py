"""The executor: a plan is done, or undone. Each intent is committed before its call, and each outcome after it."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from minutestream import crash_points
from minutestream.runs.calling import Outcome, outcomes
from minutestream.runs.doubt import RESTORED, Doubt
from minutestream.runs.gate import Gate
from minutestream.runs.journal import Journal
from minutestream.runs.ledger import Ledger
from minutestream.runs.workshop import Toolbox
from minutestream.schemas.calls import CallStatus, Compensation
from minutestream.tools.outside import Outside
from minutestream.tools.plan import Step, layers, wave
from minutestream.tools.tool import Call, Result, RetryableError, Tool, ToolError, UnknownOutcomeError

ATTEMPTS = 4
BACK_OFF_SECONDS = 0.5  # doubled after each attempt
LOOK_SECONDS = 0.1  # for a cancellation, while it waits
CANCELLED = "it was cancelled"

_LOST = UnknownOutcomeError("lost", "its process stopped before the outcome was stored")


class Saga:
    def __init__(
        self,
        journal: Journal,
        toolbox: Toolbox,
        gate: Gate,
        ledger: Ledger,
        seconds: float,
        is_cancelled: Callable[[], bool],
        doubt: Doubt | None = None,
    ) -> None:
        self._journal, self._toolbox, self._gate, self._ledger = journal, toolbox, gate, ledger
        self._doubt, self._seconds, self._is_cancelled = doubt or Doubt(), seconds, is_cancelled
        self._deadline = time.monotonic() + seconds
        self._tries = Counter[int]()  # in this attempt at the run
        self._not_before: dict[int, float] = {}
        self._maybe_done = set[int]()  # lost writes that are being repeated

    def begin(self) -> None:
        for step in self._ledger.plan:
            self._ledger.record(step, "PENDING")
        self._journal.flush()
        crash_points.reached("planned")

    def carry_out(self) -> None:
        """From wherever the ledger stands."""
        self._recover()
        for layer in layers(self._ledger.plan):
            while not self._must_stop() and (due := [step for step in layer if self._is_due(step)]):
                if ready := [step for step in due if self._not_before.get(step.number, 0) <= time.monotonic()]:
                    self._attempt(wave(ready, self._toolbox.manifests))
                else:
                    time.sleep(LOOK_SECONDS)
        if self._must_stop():
            self._journal.flush()
            crash_points.reached("aborted")
            self._deadline = time.monotonic() + self._seconds  # undoing has time of its own
            for step in self._ledger.latest_first:
                self._compensate(step)

    def _recover(self) -> None:
        """A call that was under way when its process stopped may or may not have happened."""
        for step, record in self._ledger.records:
            if step.tool not in self._toolbox.tools and record.status in ("PENDING", "FAILED_RETRYABLE"):
                self._ledger.record(step, "FAILED_NON_RETRYABLE", ToolError("unknown_tool", "the tool is gone"))
            if record.status == "RUNNING":
                self._ledger.record(step, "FAILED_RETRYABLE" if record.reads_only else "UNKNOWN", _LOST)
            if record.compensation == "running":
                status, compensation = self._after_undoing(step, _LOST)
                self._ledger.record(step, status, _LOST, compensation=compensation)
            if (
                self._ledger.of(step).status == "UNKNOWN"
                and record.compensation == "none"
                and step.tool in self._toolbox.tools
            ):
                self._look_up(step, self._toolbox.tools[step.tool], record.attempts)

    def _look_up(self, step: Step, tool: Tool, attempt: int) -> None:
        call, nobody_knows = self._ledger.call(step, self._left, attempt), Result("")
        (outcome,) = outcomes(
            {step.number: lambda: tool.look_up(call) or nobody_knows}, self._left, self._journal.meter
        )
        if isinstance(outcome.value, Result) and outcome.value is not nobody_knows:
            self._ledger.succeed(step, outcome.value)
        elif isinstance(outcome.value, ToolError) and not _could_not_look(outcome.value):
            self._ledger.record(step, "FAILED_NON_RETRYABLE", outcome.value)

    def _must_stop(self) -> bool:
        """A plan that only reads has nothing to undo, so it goes on past a failure."""
        ledger = self._ledger
        failed = [record for _, record in ledger.records if record.status == "FAILED_NON_RETRYABLE"]
        if failed and not all(record.reads_only for _, record in ledger.records):
            ledger.abort(f"{failed[0].tool} failed: {failed[0].error}")
        elif self._is_cancelled():
            ledger.abort(CANCELLED)
        elif self._left <= 0 and any(self._is_due(step) for step in ledger.plan):
            ledger.abort(f"its {self._seconds:g} s were up")
        return ledger.abort_reason is not None

    def _is_due(self, step: Step) -> bool:
        record, steps = self._ledger.of(step), {other.number: other for other in self._ledger.plan}
        is_safe_again = record.status == "UNKNOWN" and self._may_repeat(step) and self._tries[step.number] < ATTEMPTS
        is_ready = all(self._ledger.of(steps[number]).status == "SUCCESS" for number in step.needs)
        return is_ready and (record.status in ("PENDING", "FAILED_RETRYABLE") or is_safe_again)

    def _attempt(self, steps: Sequence[Step]) -> None:
        # 1. The gate. If one of a wave is refused, none of it starts: it would only have to be undone.
        passed = [(step, *admitted) for step in steps if (admitted := self._admit(step))]
        if self._must_stop():
            return
        # 2. The intent. A crash after this commit leaves the call RUNNING, which the next owner reads as UNKNOWN.
        work, held = {}, set[str]()
        for step, call, key, tokens_left in passed:
            if key in held:  # it waits for its twin, and is then a repeat
                continue
            held.update([key] if key else ())
            if step.number in self._doubt.calls and not self._may_repeat(step):
                self._ledger.record(step, "UNKNOWN", RESTORED, attempts=call.attempt, key=key)
                continue
            if self._ledger.of(step).status == "UNKNOWN":
                self._maybe_done.add(step.number)
            tool, self._tries[step.number] = self._toolbox.tools[step.tool], self._tries[step.number] + 1
            self._ledger.record(step, "RUNNING", attempts=call.attempt, key=key, tokens_left=tokens_left)
            self._journal.add(*[tool.dispatch(self._journal.id, call)] if isinstance(tool, Outside) else ())
            work[step.number] = partial(tool.run, call)
        self._journal.flush()
        crash_points.reached("intended")
        # 3. The calls, and each outcome in a commit of its own.
        by_number = {step.number: step for step in steps}
        for outcome in outcomes(work, self._left, self._journal.meter):
            crash_points.reached("acted")
            self._settle(by_number[outcome.step], outcome)
            self._journal.flush()
            crash_points.reached("recorded")

    def _admit(self, step: Step) -> tuple[Call, str | None, float | None] | None:
        call = self._ledger.call(step, self._left, self._ledger.of(step).attempts + 1)
        try:
            key, first, result, tokens_left = self._gate.admit(step.tool, call)
        except ToolError as error:
            self._tries[step.number] += error.code != "rate_limited"
            self._fail(step, error)
            return None
        if result:
            self._ledger.succeed(step, result, key=key, repeats=first.call if first else None)
            return None
        return call, key, tokens_left

    def _settle(self, step: Step, outcome: Outcome) -> None:
        record, value = self._ledger.of(step), outcome.value
        seconds, price = round(record.seconds + outcome.seconds, 3), self._toolbox.tools[step.tool].manifest.cost.price
        if isinstance(value, Result):
            self._ledger.succeed(step, value, seconds=seconds, cost=price)
        elif isinstance(value, UnknownOutcomeError) and not record.reads_only:
            self._back_off(step, value)
            self._ledger.record(step, "UNKNOWN", value, seconds=seconds)
        else:
            self._fail(step, value, seconds=seconds)

    def _fail(self, step: Step, error: ToolError, **changes: float) -> None:
        """A repeat that fails says nothing about the attempt that was lost."""
        tries_again = self._back_off(step, error)
        if step.number in self._maybe_done or self._ledger.of(step).status == "UNKNOWN":
            self._tries[step.number] = self._tries[step.number] if tries_again else ATTEMPTS
            self._ledger.record(step, "UNKNOWN", error, **changes)
        else:
            self._ledger.record(step, "FAILED_RETRYABLE" if tries_again else "FAILED_NON_RETRYABLE", error, **changes)

    def _back_off(self, step: Step, error: ToolError) -> bool:
        """Whether there is reason and time to try again."""
        tries = self._tries[step.number]
        wait = max(error.after if isinstance(error, RetryableError) else 0, BACK_OFF_SECONDS * 2.0 ** (tries - 1))
        self._not_before[step.number] = time.monotonic() + wait
        return isinstance(error, RetryableError | UnknownOutcomeError) and tries < ATTEMPTS and wait < self._left

    def _compensate(self, step: Step) -> None:
        """What another run did, and this one only repeated, is left alone."""
        record, tool = self._ledger.of(step), self._toolbox.tools.get(step.tool)
        if record.reads_only or record.repeats or record.status not in ("SUCCESS", "COMPENSATING"):
            return
        if tool is None or tool.manifest.compensation is None:
            self._ledger.record(step, record.status, compensation="failed" if tool is None else "impossible")
            return
        if self._doubt.undoing and not self._may_repeat(step):
            self._ledger.record(step, "UNKNOWN", RESTORED, compensation="unknown")
            return
        self._tries[step.number] = 0
        while self._undo(step, tool) == "pending":
            time.sleep(max(0.0, self._not_before[step.number] - time.monotonic()))

    def _undo(self, step: Step, tool: Tool) -> Compensation:
        record, seconds = self._ledger.of(step), max(self._left, 1.0)
        call = self._ledger.call(step, seconds, record.compensation_attempts + 1)
        self._tries[step.number] += 1
        self._ledger.record(step, "COMPENSATING", compensation="running", compensation_attempts=call.attempt)
        if isinstance(tool, Outside):
            self._journal.add(tool.dispatch(self._journal.id, call, self._ledger.call(step, seconds, record.attempts)))
        self._journal.flush()
        crash_points.reached("undoing")

        def undo() -> Result:
            tool.undo(call, self._ledger.results[step.number])
            return Result("")

        (outcome,) = outcomes({step.number: undo}, seconds, self._journal.meter)
        crash_points.reached("undone")
        error = outcome.value if isinstance(outcome.value, ToolError) else None
        status, compensation = self._after_undoing(step, error)
        self._ledger.record(step, status, error, compensation=compensation)
        self._journal.flush()
        return compensation

    def _after_undoing(self, step: Step, error: ToolError | None) -> tuple[CallStatus, Compensation]:
        if error is None:
            return "COMPENSATED", "done"
        if isinstance(error, UnknownOutcomeError) and not self._may_repeat(step):
            return "UNKNOWN", "unknown"
        return "COMPENSATING", "pending" if self._back_off(step, error) else "failed"

    def _may_repeat(self, step: Step) -> bool:
        return step.tool in self._toolbox.tools and self._toolbox.tools[step.tool].manifest.may_repeat

    @property
    def _left(self) -> float:
        return max(0.0, self._deadline - time.monotonic())


def _could_not_look(error: ToolError) -> bool:
    return isinstance(error, RetryableError | UnknownOutcomeError) or error.code == "network_denied"
