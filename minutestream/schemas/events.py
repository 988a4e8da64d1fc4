"""The envelope around every event, and how its id is derived."""

import datetime as dt
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import orjson

from minutestream.schemas import (
    calls,
    corrections,
    diagnoses,
    drafts,
    inputs,
    letters,
    memory,
    outputs,
    recognisers,
    routes,
    runs,
    standing,
    tags,
)
from minutestream.schemas.added import content_of

Result = outputs.Output | runs.RunStep | standing.MeetingForgotten | memory.MemoryResult | routes.RunJudged
Body = inputs.Input | inputs.SpeechSpared | Result | letters.Letter

RUN_ID = 16  # characters


class EventType(NamedTuple):
    name: str
    version: int = 1


EVENT_TYPES: dict[type[Body], EventType] = {
    inputs.MeetingDescribed: EventType("meeting.described"),
    inputs.SpeechReceived: EventType("speech.received"),
    inputs.SpeechSpared: EventType("speech.spared"),
    recognisers.StandbyNamed: EventType("standby.named"),
    recognisers.FallbackChanged: EventType("fallback.changed"),
    inputs.MeetingEnded: EventType("meeting.ended"),
    inputs.MinutesRequested: EventType("minutes.requested"),
    corrections.SpeakerRenamed: EventType("speaker.renamed"),
    corrections.UtteranceCorrected: EventType("utterance.corrected"),
    corrections.ItemEdited: EventType("item.edited"),
    corrections.ItemAdded: EventType("item.added"),
    corrections.ItemRemoved: EventType("item.removed"),
    corrections.ItemRestored: EventType("item.restored"),
    corrections.SuggestionAccepted: EventType("suggestion.accepted"),
    standing.MeetingRestricted: EventType("meeting.restricted"),
    standing.ForgettingRequested: EventType("forgetting.requested"),
    standing.MeetingForgotten: EventType("meeting.forgotten"),
    inputs.SignalObserved: EventType("monitor.signal"),
    inputs.AlertReceived: EventType("alert.received"),
    inputs.DeploymentRecorded: EventType("deployment.recorded"),
    inputs.IncidentRecorded: EventType("incident.recorded"),
    inputs.ToolResultReceived: EventType("tool.result"),
    outputs.UtteranceRecorded: EventType("utterance.recorded"),
    outputs.UtteranceRevised: EventType("utterance.revised"),
    outputs.UtterancesReattributed: EventType("utterances.reattributed"),
    outputs.UtteranceEncoded: EventType("utterance.encoded"),
    tags.SpeechTagged: EventType("speech.tagged"),
    outputs.TranscriptClosed: EventType("transcript.closed"),
    outputs.TopicClosed: EventType("topic.closed"),
    outputs.TopicSummarised: EventType("topic.summarised"),
    outputs.OverviewRecorded: EventType("overview.recorded"),
    outputs.DecisionRecorded: EventType("decision.recorded"),
    outputs.ActionRecorded: EventType("action.recorded"),
    outputs.QuestionRecorded: EventType("question.recorded"),
    outputs.SuggestionRecorded: EventType("suggestion.recorded"),
    outputs.ItemWithdrawn: EventType("item.withdrawn"),
    outputs.MinutesIssued: EventType("minutes.issued"),
    memory.MeetingChanged: EventType("meeting.changed"),
    memory.ChangeReviewed: EventType("change.reviewed"),
    memory.MemoryRevoked: EventType("memory.revoked"),
    memory.NoteGiven: EventType("note.given"),
    memory.MeetingLearned: EventType("meeting.learned"),
    memory.EpisodesIndexed: EventType("episodes.indexed"),
    memory.MeetingUnlearned: EventType("meeting.unlearned"),
    memory.SubjectRecorded: EventType("subject.recorded"),
    memory.SubjectWithdrawn: EventType("subject.withdrawn"),
    runs.MemoryAsked: EventType("memory.asked"),
    runs.QuestionAsked: EventType("question.asked"),
    runs.RunCancelled: EventType("run.cancelled"),
    runs.RunStarted: EventType("run.started"),
    runs.NotesApplied: EventType("notes.applied"),
    runs.RunClassified: EventType("run.classified"),
    runs.ContextMeasured: EventType("context.measured"),
    runs.ContextSelected: EventType("context.selected"),
    runs.ContextCompacted: EventType("context.compacted"),
    runs.ContextValidated: EventType("context.validated"),
    runs.ModelCompleted: EventType("model.completed"),
    runs.ProviderUsage: EventType("provider.usage"),
    runs.CheckpointSaved: EventType("checkpoint.saved"),
    runs.AnswerGiven: EventType("answer.given"),
    runs.RewriteProposed: EventType("rewrite.proposed"),
    drafts.WritingRequested: EventType("writing.requested"),
    drafts.MinutesProposed: EventType("minutes.proposed"),
    runs.RunMeasured: EventType("run.measured"),
    runs.RunFinished: EventType("run.finished"),
    calls.ActionRequested: EventType("action.requested"),
    calls.ReconciliationRequested: EventType("reconciliation.requested"),
    calls.IntentResolved: EventType("intent.resolved"),
    calls.PlanMade: EventType("plan.made"),
    calls.CallRecorded: EventType("call.recorded"),
    calls.CallDispatched: EventType("call.dispatched"),
    calls.SagaAborted: EventType("saga.aborted"),
    calls.RunKept: EventType("run.kept"),
    calls.ActionReported: EventType("action.reported"),
    diagnoses.ServiceLinked: EventType("service.linked"),
    diagnoses.VerdictChanged: EventType("verdict.changed"),
    diagnoses.DiagnosisRequested: EventType("diagnosis.requested"),
    diagnoses.DiagnosisGiven: EventType("diagnosis.given"),
    routes.RouteChosen: EventType("route.chosen"),
    routes.RewardMeasured: EventType("reward.measured"),
    routes.FeedbackGiven: EventType("feedback.given"),
    routes.RunJudged: EventType("run.judged"),
    routes.PolicyTrained: EventType("policy.trained"),
    routes.PolicyTried: EventType("policy.tried"),
    routes.PolicyPromoted: EventType("policy.promoted"),
    routes.PolicyRolledBack: EventType("policy.rolled_back"),
    letters.MessageRefused: EventType("message.refused"),
    letters.MessageForwarded: EventType("message.forwarded"),
    letters.LetterRetried: EventType("letter.retried"),
}
BODY_TYPES = {event_type.name: body for body, event_type in EVENT_TYPES.items()}
MEETING_TYPES = {name for name, body in BODY_TYPES.items() if not issubclass(body, runs.RunRequest | runs.RunStep)}


class Key(NamedTuple):
    """What an event is about. All events of one key have one writer and one order."""

    tenant: str
    kind: Literal["meeting", "service", "memory", "partition"]  # a partition's own events are its letters
    name: str

    def __str__(self) -> str:
        return "/".join(self)

    @classmethod
    def memory_of(cls, tenant: str) -> "Key":
        return cls(tenant, "memory", "")

    @classmethod
    def parse(cls, text: str) -> "Key":
        return cls._make(text.split("/", 2))


@dataclass(frozen=True, slots=True)
class Event:
    id: str
    key: Key
    time: dt.datetime  # when the input that led to it was received
    cause: str | None  # the event that led straight to it; None for an input
    correlation: str  # the input at the head of that chain
    actor: str  # who sent that input
    body: Body
    draws_on: tuple[str, ...] = ()  # meetings other than its key's whose content it holds. It is only stored

    @property
    def type(self) -> str:
        return EVENT_TYPES[type(self.body)].name

    @property
    def version(self) -> int:
        return EVENT_TYPES[type(self.body)].version

    @property
    def tenant(self) -> str:
        return self.key.tenant

    @property
    def run(self) -> str:
        """The run that it belongs to, if any. A request names the run that serves it. Feedback belongs to none."""
        if isinstance(self.body, routes.FeedbackGiven | routes.RunJudged):
            return ""
        return self.id[:RUN_ID] if isinstance(self.body, runs.Opening) else getattr(self.body, "run", "")

    @property
    def meetings(self) -> tuple[str, ...]:
        """Those whose content the event is known to hold."""
        if isinstance(self.body, letters.MessageRefused | letters.MessageForwarded):
            own = (self.body.meeting,) if self.body.meeting else ()
        else:
            own = (self.key.name,) if self.key.kind == "meeting" else ()
        return (*own, *(meeting for meeting in self.draws_on if meeting not in own))

    @property
    def sources(self) -> list[Key]:
        return [Key(self.tenant, "meeting", meeting) for meeting in self.meetings]

    def leads_to(self, body: Result, ordinal: int = 0, draws_on: Iterable[str] = ()) -> "Event":
        """An event that this one caused. Deciding again after a crash gives the same id."""
        event_id = derive_id(self.id, EVENT_TYPES[type(body)].name, ordinal)
        return Event(event_id, self.key, self.time, self.id, self.correlation, self.actor, body, tuple(draws_on))


def received(key: Key, body: inputs.Input, *, time: dt.datetime, actor: str, occasion: str = "") -> Event:
    """An input, named by its content so that sending it again changes nothing.

    `occasion` tells apart those without an id of their own, which may rightly come twice: the end of a
    reopened meeting, or a second "Yes."
    """
    occasion = "" if getattr(body, "id", None) else occasion
    event_id = derive_id(str(key), EVENT_TYPES[type(body)].name, content_of(body), occasion)
    return Event(event_id, key, time, None, event_id, actor, body)


def derive_id(*parts: object) -> str:
    return hashlib.sha256(orjson.dumps(parts, default=bytes.hex)).hexdigest()[:32]


def key_for(tenant: str, name: str, body: inputs.Input) -> Key:
    """`name` is the meeting's or the service's. The runs that are about neither are kept with memory."""
    is_for_any_run = isinstance(body, runs.RunRequest) and not isinstance(
        body, runs.QuestionAsked | drafts.WritingRequested
    )
    if isinstance(body, inputs.MemoryInput) or (is_for_any_run and not name):
        return Key.memory_of(tenant)
    return Key(tenant, "meeting" if isinstance(body, inputs.MeetingInput) else "service", name)
