"""What the agents find. Each type has its Avro schema in avro/, under the event type's name.

Times are seconds into the meeting. `evidence` lists evidence ids, best first. `edited` names the fields that a
person has set, which no agent changes again. `worded_by` names the tier whose chat model chose the words.
"""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from minutestream.schemas.diagnoses import VerdictChanged
from minutestream.schemas.recognisers import FallbackChanged
from minutestream.schemas.tags import SpeechTagged

CloseReason = Literal["drift", "cue", "silence", "monologue", "length", "end"]
Sentiment = Literal["negative", "neutral", "positive"]
SuggestionKind = Literal["decision", "task"]

OVERVIEW = "O1"  # its id


def evidence_id(meeting: str, line: str) -> str:
    return f"utterance:{meeting}/{line}"


def meeting_of(evidence: str) -> str | None:
    return evidence.removeprefix("utterance:").rpartition("/")[0] if evidence.startswith("utterance:") else None


@dataclass(frozen=True, slots=True)
class UtteranceRecorded:
    """One speaker's words, assembled from one or more lines and named after the first."""

    id: str
    position: int
    speaker: str | None
    text: str
    start: float | None
    end: float | None
    lines: tuple[str, ...]
    out_of_turn: bool  # its place differs from the order in which the lines arrived
    provisional: bool = False  # it is a draft, which a revision replaces once the final comes

    def after(self, revision: "UtteranceRevised") -> "UtteranceRecorded":
        return replace(self, speaker=revision.speaker, text=revision.text, provisional=revision.provisional)


@dataclass(frozen=True, slots=True)
class UtteranceRevised:
    """The final or corrected wording and speaker of an utterance that was already recorded."""

    id: str
    speaker: str | None
    text: str
    provisional: bool = False


@dataclass(frozen=True, slots=True)
class UtterancesReattributed:
    """These were said by another speaker, or by one who now has another name."""

    utterances: tuple[str, ...]
    speaker: str


@dataclass(frozen=True, slots=True)
class UtteranceEncoded:
    id: str
    encoder: str
    sentences: tuple[str, ...]
    vectors: bytes  # little-endian float16: for each sentence its meaning, and then its manner
    is_revision: bool = False


@dataclass(frozen=True, slots=True)
class TranscriptClosed:
    """The meeting has ended, and all its speech is recorded."""

    utterances: int


@dataclass(frozen=True, slots=True)
class TopicClosed:
    id: str
    first_position: int
    last_position: int
    reason: CloseReason


@dataclass(frozen=True, slots=True)
class Point:
    """A key point of a topic, with the speaker of its first citation."""

    text: str
    speaker: str | None
    evidence: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class TopicSummarised:
    """A topic, written up. Only the whole minutes of a live meeting hold an open one, at revision 0."""

    id: str
    revision: int
    status: Literal["closed", "open"]
    title: str
    summary: str
    first: str
    last: str
    start: float | None
    end: float | None
    speakers: tuple[str, ...]
    entities: tuple[str, ...]
    sentiment: Sentiment
    evidence: tuple[str, ...]
    edited: tuple[str, ...] = ()
    worded_by: str | None = None
    points: tuple[Point, ...] = ()  # the summary joins them. One that a person wrote or imported whole has none
    first_position: int | None = None  # None in minutes that were stored without positions
    last_position: int | None = None

    @property
    def place(self) -> tuple[int, int]:
        """For sorting. A chat model can put a new topic between two, so ids do not give the order."""
        return self.first_position or 0, int(self.id[1:])


@dataclass(frozen=True, slots=True)
class OverviewRecorded:
    """The overview of minutes that a chat model or an import has written, as far as `last_position`."""

    id: str
    revision: int
    text: str  # it may be empty
    evidence: tuple[str, ...]
    language: str
    last_position: int
    edited: tuple[str, ...] = ()
    worded_by: str | None = None


@dataclass(frozen=True, slots=True)
class DecisionRecorded:
    """A decision as it stands. A higher revision of the same id replaces it."""

    id: str
    revision: int
    text: str
    status: Literal["standing", "superseded"]
    speaker: str | None
    start: float | None
    evidence: tuple[str, ...]
    replaced_by: str | None = None  # the decision that superseded it
    edited: tuple[str, ...] = ()
    worded_by: str | None = None


@dataclass(frozen=True, slots=True)
class ActionRecorded:
    """A task as it stands. A higher revision of the same id replaces it."""

    id: str
    revision: int
    text: str
    owner: str | None
    due: dt.date | None
    due_text: str | None
    speaker: str | None
    start: float | None
    evidence: tuple[str, ...]
    status: Literal["open", "done"] = "open"
    edited: tuple[str, ...] = ()
    worded_by: str | None = None


@dataclass(frozen=True, slots=True)
class QuestionRecorded:
    """A question that was left open. A higher revision of the same id replaces it."""

    id: str
    revision: int
    text: str
    speaker: str | None
    start: float | None
    evidence: tuple[str, ...]
    edited: tuple[str, ...] = ()
    worded_by: str | None = None


ItemRecorded = DecisionRecorded | ActionRecorded | QuestionRecorded


@dataclass(frozen=True, slots=True)
class SuggestionRecorded:
    """A doubtful decision or task, which is not in the minutes until a person accepts it."""

    id: str
    revision: int
    kind: SuggestionKind
    text: str
    likelihood: float
    owner: str | None
    due_text: str | None
    speaker: str | None
    start: float | None
    evidence: tuple[str, ...]
    status: Literal["open", "accepted", "dismissed", "withdrawn"] = "open"
    edited: tuple[str, ...] = ()
    reason: str | None = None  # why the checks held a written entry back


@dataclass(frozen=True, slots=True)
class ItemWithdrawn:
    """An item or a topic is no longer in the minutes. If a person restores an item, a higher revision follows."""

    id: str
    revision: int
    is_by_hand: bool = True  # or else the words that it rested on no longer bear it out


@dataclass(frozen=True, slots=True)
class Quote:
    speaker: str | None
    start: float | None
    text: str


@dataclass(frozen=True, slots=True)
class MinutesIssued:
    """The whole minutes as they stand. A higher revision replaces them."""

    revision: int
    meeting: str
    title: str
    date: dt.date | None
    language: str
    status: Literal["active", "ended"]
    speakers: tuple[str, ...]
    decisions: tuple[DecisionRecorded, ...]
    actions: tuple[ActionRecorded, ...]
    questions: tuple[QuestionRecorded, ...]
    topics: tuple[TopicSummarised, ...]
    quotes: Mapping[str, Quote]
    service: str | None = None
    verdicts: tuple[VerdictChanged, ...] = ()
    overview: str = ""
    suggestions: tuple[SuggestionRecorded, ...] = ()  # the open ones, likeliest first
    written_by: str | None = None  # the tier that wrote the whole meeting's minutes, or "import"


Output = (
    UtteranceRecorded
    | UtteranceRevised
    | UtterancesReattributed
    | UtteranceEncoded
    | SpeechTagged
    | FallbackChanged
    | TranscriptClosed
    | TopicClosed
    | TopicSummarised
    | OverviewRecorded
    | ItemRecorded
    | SuggestionRecorded
    | ItemWithdrawn
    | VerdictChanged
    | MinutesIssued
)
