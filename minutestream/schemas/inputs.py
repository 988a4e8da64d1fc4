"""What producers send. Each type has its Avro schema in avro/, under the event type's name."""

import datetime as dt
from dataclasses import dataclass
from typing import Literal

from minutestream.schemas.added import added
from minutestream.schemas.corrections import Correction
from minutestream.schemas.diagnoses import DiagnosisRequested, ServiceLinked
from minutestream.schemas.memory import MemoryCommand
from minutestream.schemas.recognisers import StandbyNamed
from minutestream.schemas.routes import FeedbackGiven, PolicyCommand
from minutestream.schemas.runs import MemoryAsked, RunRequest
from minutestream.schemas.standing import ForgettingRequested, MeetingRestricted


@dataclass(frozen=True, slots=True)
class MeetingDescribed:
    """A meeting's header. A field that is None leaves the earlier value standing.

    What a correction sets, only another correction changes.
    """

    title: str | None = None
    date: dt.date | None = None
    timezone: str | None = None
    is_correction: bool = added(False)
    minutes_language: str | None = added(None)  # for a chat model. None: the one spoken
    is_finished: bool = added(False)  # it is a file, so a chat model need not follow it topic by topic

    def over(self, earlier: "MeetingDescribed") -> "MeetingDescribed":
        return MeetingDescribed(
            title=self.title or earlier.title,
            date=self.date or earlier.date,
            timezone=self.timezone or earlier.timezone,
            minutes_language=self.minutes_language or earlier.minutes_language,
            is_finished=self.is_finished or earlier.is_finished,
        )


@dataclass(frozen=True, slots=True)
class SpeechReceived:
    """One line of speech: a word, a phrase or a turn. Its id and times count within its source."""

    id: str
    text: str
    speaker: str | None = None
    start: float | None = None
    end: float | None = None
    final: bool = True
    source: str | None = None

    @property
    def line_id(self) -> str:
        """The line's name within the meeting."""
        return f"{self.source}.{self.id}" if self.source else self.id


@dataclass(frozen=True, slots=True)
class SpeechSpared:
    """How a line is stored that is kept out of the transcript, because another recogniser gives the same speech."""

    line: SpeechReceived


@dataclass(frozen=True, slots=True)
class MeetingEnded:
    """No more speech is expected. Speech that comes all the same opens the meeting again."""


@dataclass(frozen=True, slots=True)
class MinutesRequested:
    """Asks for the whole minutes as they stand, on meeting.minutes."""


@dataclass(frozen=True, slots=True)
class SignalObserved:
    id: str
    metric: str
    value: float | None
    time: dt.datetime
    healthy_min: float | None = None
    healthy_max: float | None = None


@dataclass(frozen=True, slots=True)
class AlertReceived:
    """An alert that began to fire at `time`. Once it has resolved, it comes again with `ended`."""

    id: str
    name: str
    summary: str
    time: dt.datetime
    ended: dt.datetime | None = None


@dataclass(frozen=True, slots=True)
class DeploymentRecorded:
    id: str
    kind: Literal["deploy", "config", "rollback"]
    summary: str
    time: dt.datetime


@dataclass(frozen=True, slots=True)
class IncidentRecorded:
    id: str
    summary: str
    cause: str | None
    time: dt.datetime


@dataclass(frozen=True, slots=True)
class ToolResultReceived:
    id: str
    call_id: str
    tool: str
    outcome: Literal["success", "failure", "unknown"]
    summary: str
    time: dt.datetime


Command = MeetingEnded | MinutesRequested | Correction | RunRequest  # each needs a meeting that has begun
MeetingInput = (
    MeetingDescribed | SpeechReceived | StandbyNamed | Command | MeetingRestricted | ForgettingRequested | ServiceLinked
)
ServiceInput = SignalObserved | AlertReceived | DeploymentRecorded | IncidentRecorded | ToolResultReceived
MemoryInput = MemoryCommand | MemoryAsked | DiagnosisRequested | FeedbackGiven | PolicyCommand
Input = MeetingInput | ServiceInput | MemoryInput
