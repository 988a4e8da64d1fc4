"""The Python API for producers and subscribers. It loads no model and opens no store. See docs/producers.md."""

from minutestream.errors import MinutestreamError
from minutestream.schemas.calls import (
    ActionReported,
    ActionRequested,
    CallDispatched,
    CallRecorded,
    ReconciliationRequested,
)
from minutestream.schemas.corrections import (
    ItemAdded,
    ItemEdited,
    ItemRemoved,
    ItemRestored,
    SpeakerRenamed,
    SuggestionAccepted,
    UtteranceCorrected,
)
from minutestream.schemas.diagnoses import DiagnosisGiven, DiagnosisRequested, ServiceLinked, VerdictChanged
from minutestream.schemas.events import Event
from minutestream.schemas.inputs import (
    AlertReceived,
    DeploymentRecorded,
    IncidentRecorded,
    MeetingDescribed,
    MeetingEnded,
    MinutesRequested,
    SignalObserved,
    SpeechReceived,
    ToolResultReceived,
)
from minutestream.schemas.letters import MessageRefused
from minutestream.schemas.memory import ChangeReviewed, MemoryRevoked, NoteGiven, SubjectRecorded, SubjectWithdrawn
from minutestream.schemas.outputs import (
    ActionRecorded,
    DecisionRecorded,
    ItemWithdrawn,
    MinutesIssued,
    QuestionRecorded,
    TopicClosed,
    TopicSummarised,
    TranscriptClosed,
    UtteranceRecorded,
    UtteranceRevised,
    UtterancesReattributed,
)
from minutestream.schemas.recognisers import FallbackChanged, StandbyNamed
from minutestream.schemas.routes import FeedbackGiven
from minutestream.schemas.runs import AnswerGiven, MemoryAsked, QuestionAsked, RunCancelled
from minutestream.schemas.standing import ForgettingRequested, MeetingForgotten, MeetingRestricted
from minutestream.settings import Settings
from minutestream.topics.live_minutes import LiveMinutes
from minutestream.topics.producer import Producer
from minutestream.topics.subscriber import Subscriber

__all__ = [
    "ActionRecorded",
    "ActionReported",
    "ActionRequested",
    "AlertReceived",
    "AnswerGiven",
    "CallDispatched",
    "CallRecorded",
    "ChangeReviewed",
    "DecisionRecorded",
    "DeploymentRecorded",
    "DiagnosisGiven",
    "DiagnosisRequested",
    "Event",
    "FallbackChanged",
    "FeedbackGiven",
    "ForgettingRequested",
    "IncidentRecorded",
    "ItemAdded",
    "ItemEdited",
    "ItemRemoved",
    "ItemRestored",
    "ItemWithdrawn",
    "LiveMinutes",
    "MeetingDescribed",
    "MeetingEnded",
    "MeetingForgotten",
    "MeetingRestricted",
    "MemoryAsked",
    "MemoryRevoked",
    "MessageRefused",
    "MinutesIssued",
    "MinutesRequested",
    "MinutestreamError",
    "NoteGiven",
    "Producer",
    "QuestionAsked",
    "QuestionRecorded",
    "ReconciliationRequested",
    "RunCancelled",
    "ServiceLinked",
    "Settings",
    "SignalObserved",
    "SpeakerRenamed",
    "SpeechReceived",
    "StandbyNamed",
    "SubjectRecorded",
    "SubjectWithdrawn",
    "Subscriber",
    "SuggestionAccepted",
    "ToolResultReceived",
    "TopicClosed",
    "TopicSummarised",
    "TranscriptClosed",
    "UtteranceCorrected",
    "UtteranceRecorded",
    "UtteranceRevised",
    "UtterancesReattributed",
    "VerdictChanged",
]
