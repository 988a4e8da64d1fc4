"""A request to act, its plan and its tool calls. Each type has its Avro schema in avro/.

Arguments are JSON. All text is masked, except in `RunKept` and `CallDispatched`.
"""

import datetime as dt
from dataclasses import dataclass
from typing import Literal

from minutestream.schemas.added import added

CallStatus = Literal[
    "PENDING", "RUNNING", "SUCCESS", "FAILED_RETRYABLE", "FAILED_NON_RETRYABLE",
    "COMPENSATING", "COMPENSATED", "UNKNOWN",
]  # fmt: skip
Compensation = Literal["none", "pending", "running", "done", "failed", "unknown", "impossible"]
ActionStatus = Literal[
    "done", "planned", "confirm", "clarify", "refused", "failed", "undone", "partly_undone", "unknown"
]  # fmt: skip

# What a run keeps, beside each call's result: the request as typed, and with the replies to its questions in it.
REQUEST, WHOLE_REQUEST, PLAN, FORM, SERVICE, REPORT = "request", "whole request", "plan", "form", "service", "report"


@dataclass(frozen=True, slots=True)
class ActionRequested:
    """Its report comes on run.results, with this id as `request`.

    `continues` names the run whose question this answers, and `confirms` the one whose plan is to be carried out.
    """

    request: str
    id: str | None = None
    continues: str | None = None
    confirms: str | None = None
    dry_run: bool = False
    needs_confirmation: bool = False  # its words come from speech or a file, so no write goes ahead on them alone
    yes: bool = added(False)  # the caller confirms in advance what the rules make of its free words


@dataclass(frozen=True, slots=True)
class ReconciliationRequested:
    """Opens a finished run again, to settle what it left open or to undo it. `happened` is a person's finding."""

    run: str
    call: str | None = None
    happened: bool | None = None
    undo: bool = False


@dataclass(frozen=True, slots=True)
class IntentCandidate:
    """What a request may mean."""

    intent: str
    confidence: float


@dataclass(frozen=True, slots=True)
class IntentResolved:
    """Where none is chosen, or the chosen one lacks something, `clarification` is the question back."""

    run: str
    candidates: tuple[IntentCandidate, ...]
    intent: str | None
    confidence: float | None
    clarification: str | None = None


@dataclass(frozen=True, slots=True)
class PlanNode:
    """One call of a plan, and those that it waits for."""

    call: str
    tool: str
    arguments: str
    after: tuple[str, ...]
    layer: int


@dataclass(frozen=True, slots=True)
class PlanMade:
    """`planner` is a tier, `rules`, or the run that was confirmed."""

    run: str
    planner: str
    nodes: tuple[PlanNode, ...]


@dataclass(frozen=True, slots=True)
class CallRecorded:
    """A tool call as it stands. A later record of the same call replaces it."""

    run: str
    call: str
    tool: str
    status: CallStatus
    at: dt.datetime
    arguments: str
    reads_only: bool
    attempts: int = 0
    seconds: float = 0.0  # in the tool, over all attempts
    summary: str | None = None
    error_code: str | None = None
    error: str | None = None
    compensation: Compensation = "none"
    compensation_attempts: int = 0
    key: str | None = None  # for idempotency; a read has none
    repeats: str | None = None  # the earlier call whose result this one returned
    tokens_left: float | None = None  # in the bucket, once this attempt had taken its own
    cost: float = 0.0


@dataclass(frozen=True, slots=True)
class CallDispatched:
    """For an outside executor, which answers on tool.results with this `call_id`. It may be delivered twice."""

    run: str
    call_id: str
    tool: str
    arguments: str
    undoes: str | None = None  # the call_id that is to be undone


@dataclass(frozen=True, slots=True)
class SagaAborted:
    """No further call is made, and those that took effect are compensated."""

    run: str
    reason: str


@dataclass(frozen=True, slots=True)
class RunKept:
    """What a run needs unmasked to go on after a crash, as JSON. No view, topic or trace shows it."""

    run: str
    name: str
    content: bytes


@dataclass(frozen=True, slots=True)
class ActionReported:
    """How a request stands, in words for whoever made it. Each reconciliation brings another report."""

    run: str
    request: str | None
    status: ActionStatus
    text: str


CallStep = IntentResolved | PlanMade | CallRecorded | CallDispatched | SagaAborted | RunKept | ActionReported
