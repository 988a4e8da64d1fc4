"""The steps of a run, which serves a request or writes a topic up. Each has its Avro schema in avro/."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from minutestream.schemas.calls import ActionRequested, CallStep, ReconciliationRequested
from minutestream.schemas.diagnoses import DiagnosisGiven, DiagnosisRequested
from minutestream.schemas.drafts import MinutesProposed, WritingRequested
from minutestream.schemas.routes import RouteStep

RunKind = Literal["answer", "write_up", "rewrite"]
RunStatus = Literal["done", "degraded", "refused", "cancelled", "failed"]
AnswerStatus = Literal["answered", "not_found", "clarify"]
ToolOutcome = Literal["success", "failure", "unknown"]
Stage = Literal["compacted", "finished"]
Purpose = Literal["answer", "write_up", "rewrite", "summary", "critique"]
CandidateKind = Literal[
    "utterance", "decision", "task", "open_question", "topic",
    "question", "answer", "summary", "tool_call", "tool_result", "tool_summary",
]  # fmt: skip
DropReason = Literal["low_score", "duplicate", "over_budget", "summarised"]
CallOutcome = Literal[
    "accepted", "skipped", "resting", "unreachable", "rate_limited", "timed_out",
    "cut_off", "prompt_truncated", "bad_output", "low_confidence",
]  # fmt: skip

DO, DIAGNOSE = "do", "diagnose"  # jobs
EXTRACTIVE = "extractive"  # the tier that is always there: it quotes, and needs no chat model


@dataclass(frozen=True, slots=True)
class QuestionAsked:
    """Its answer comes on meeting.answers, with this id as `request`. `continues` names the run to go on from."""

    question: str
    id: str | None = None
    continues: str | None = None


@dataclass(frozen=True, slots=True)
class MemoryAsked:
    """A question to all of the tenant's meetings that have ended. With `as_of`, no later one is seen."""

    question: str
    id: str | None = None
    continues: str | None = None
    as_of: dt.date | None = None


@dataclass(frozen=True, slots=True)
class RunCancelled:
    """Ends a run that is not finished. One that acts undoes what it has done first."""

    run: str


@dataclass(frozen=True, slots=True)
class RunStarted:
    """Only the process that stored it may act. A later attempt takes the run over, from its last checkpoint."""

    run: str
    attempt: int
    kind: RunKind
    subject: str  # the question or request, the service, the topic's id, "meeting" or "import"
    request: str | None = None
    continues: str | None = None
    as_of: dt.date | None = None
    job: str | None = None  # what an "answer" run does, if it is asked no question. An Avro enum cannot grow


@dataclass(frozen=True, slots=True)
class NotesApplied:
    """The ids of the notes that the run went by. With one of the asker's own, only they can trace it."""

    run: str
    notes: tuple[str, ...]
    is_personal: bool


@dataclass(frozen=True, slots=True)
class RunClassified:
    """L1: no personal data. L2: contact details. L3: anything graver, which no external tier is sent."""

    run: str
    level: Literal["L1", "L2", "L3"]
    reasons: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ContextMeasured:
    """A tier's budget in its own tokens. `withheld` counts, by reason, what the asker may not see."""

    run: str
    tier: str
    counter: str
    is_exact: bool
    window: int
    output_reserve: int
    fixed_reserve: int
    safety_margin: int
    system: int
    tool_schemas: int
    budget: int
    goal: int
    offered: int
    withheld: Mapping[str, int]


@dataclass(frozen=True, slots=True)
class Entry:
    id: str
    kind: CandidateKind
    sources: tuple[str, ...]
    found_by: str
    freshness: float
    score: float
    tokens: int
    dropped: DropReason | None


@dataclass(frozen=True, slots=True)
class ChatMessage:
    role: str
    content: str


@dataclass(frozen=True, slots=True)
class ContextSelected:
    """Every candidate, selected or dropped, and the messages that the selected ones made."""

    run: str
    tier: str
    strategy: str
    tokens: int
    tokens_by_kind: Mapping[str, int]
    entries: tuple[Entry, ...]
    messages: tuple[ChatMessage, ...]


@dataclass(frozen=True, slots=True)
class ContextCompacted:
    """The exchanges of the runs in `folded` became the summary. `degraded` says why a model's summary was not used."""

    run: str
    strategy: Literal["rule", "model"]
    tokens_before: int
    tokens_after: int
    folded: tuple[str, ...]
    summary: str
    degraded: str | None = None
    deadline_seconds: float | None = None


@dataclass(frozen=True, slots=True)
class ContextValidated:
    """Whether each tool call has its one result. No model is called on a trace that is not valid."""

    run: str
    tier: str
    is_valid: bool
    calls: int
    unknown: tuple[str, ...]
    problems: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ModelCompleted:
    """What came of one tier. Any outcome but accepted passes the task to the next."""

    run: str
    tier: str
    model: str
    purpose: Purpose
    outcome: CallOutcome
    reason: str | None = None
    confidence: float | None = None
    seconds: float | None = None
    reply: str | None = None


@dataclass(frozen=True, slots=True)
class ProviderUsage:
    """The estimate beside what the server reported. Where it reported nothing, the cost rests on our own count."""

    run: str
    tier: str
    model: str
    estimated_prompt_tokens: int
    prompt_tokens: int | None
    completion_tokens: int | None
    drafted_tokens: int | None
    accepted_drafts: int | None
    cost: float


@dataclass(frozen=True, slots=True)
class CheckpointSaved:
    """The conversation as JSON, from which a restarted worker or a follow-up question goes on."""

    run: str
    version: int
    stage: Stage
    digest: str
    content: str


@dataclass(frozen=True, slots=True)
class AnswerGiven:
    """`degraded` says why the answer is not from a configured tier, or why there is none."""

    run: str
    request: str | None
    question: str
    status: AnswerStatus
    answer: str
    evidence: tuple[str, ...]
    tier: str
    degraded: str | None = None


@dataclass(frozen=True, slots=True)
class Wording:
    id: str | None  # None: an item that the minutes lack
    kind: Literal["topic", "decision", "task"]
    text: str
    evidence: tuple[str, ...]
    title: str | None = None
    owner: str | None = None
    due_text: str | None = None


@dataclass(frozen=True, slots=True)
class RewriteProposed:
    """A model's wordings of one topic. Nothing writes it now, but stored runs hold it."""

    run: str
    tier: str
    topic: str
    basis: str
    wordings: tuple[Wording, ...]


@dataclass(frozen=True, slots=True)
class RunMeasured:
    """What the attempt that finished a run used of its machine, and the currency of its costs."""

    run: str
    seconds: float
    cpu_seconds: float
    gpu_seconds: float
    vector_bytes: int
    graph_queries: int
    currency: str


@dataclass(frozen=True, slots=True)
class RunFinished:
    """A run's last event, unless it is reconciled."""

    run: str
    status: RunStatus
    reason: str | None = None


Question = QuestionAsked | MemoryAsked
# Each of these begins a run, and gives it its id.
Opening = Question | ActionRequested | DiagnosisRequested | WritingRequested
RunRequest = QuestionAsked | ActionRequested | WritingRequested | ReconciliationRequested | RunCancelled
RunStep = (
    RunStarted
    | NotesApplied
    | RunClassified
    | ContextMeasured
    | ContextSelected
    | ContextCompacted
    | ContextValidated
    | ModelCompleted
    | ProviderUsage
    | CheckpointSaved
    | AnswerGiven
    | RewriteProposed
    | MinutesProposed
    | CallStep
    | RouteStep
    | DiagnosisGiven
    | RunMeasured
    | RunFinished
)
