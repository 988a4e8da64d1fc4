"""A meeting's minutes as they stand: a fold of its events, from which every format is made."""

import datetime as dt
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from minutestream.language.text import Language, language_of
from minutestream.schemas.events import BODY_TYPES, Event
from minutestream.schemas.inputs import MeetingDescribed, SpeechReceived
from minutestream.schemas.outputs import (
    ActionRecorded,
    DecisionRecorded,
    TopicClosed,
    TopicSummarised,
    TranscriptClosed,
    UtteranceRecorded,
    UtteranceRevised,
)

NEEDED_TYPES = BODY_TYPES.keys() - {"utterance.encoded"}


@dataclass(frozen=True)
class OpenTopic:
    """The talk since the last closed topic of a live meeting."""

    id: str
    first: str
    last: str
    start: float | None


@dataclass(frozen=True)
class Minutes:
    meeting: str
    title: str
    date: dt.date | None
    language: Language
    is_live: bool
    seconds: float | None
    speakers: tuple[str, ...]
    topics: tuple[TopicSummarised, ...]
    open_topic: OpenTopic | None
    decisions: tuple[DecisionRecorded, ...]
    actions: tuple[ActionRecorded, ...]
    utterances: Mapping[str, UtteranceRecorded]


def fold_minutes(meeting: str, events: Iterable[Event]) -> Minutes:
    fold = _Fold()
    for event in events:
        fold.take(event)
    said = fold.utterances.values()
    heard: list[UtteranceRecorded | SpeechReceived] = [*said, *fold.waiting.values()]
    return Minutes(
        meeting=meeting,
        title=fold.header.title or meeting,
        date=fold.header.date,
        language=language_of(" ".join(line.text for line in heard)),
        is_live=fold.is_live,
        seconds=max((time for u in said if (time := u.end or u.start) is not None), default=None),
        speakers=tuple(dict.fromkeys(line.speaker for line in heard if line.speaker)),
        topics=tuple(fold.topics.values()),
        open_topic=fold.open_topic(),
        decisions=tuple(fold.decisions.values()),
        actions=tuple(fold.actions.values()),
        utterances=fold.utterances,
    )


class _Fold:
    def __init__(self) -> None:
        self.header = MeetingDescribed()
        self.is_live = True
        self.utterances: dict[str, UtteranceRecorded] = {}
        self.waiting: dict[str, SpeechReceived] = {}
        self.topics: dict[str, TopicSummarised] = {}
        self.decisions: dict[str, DecisionRecorded] = {}
        self.actions: dict[str, ActionRecorded] = {}
        self._recorded_lines: set[str] = set()
        self._in_topics = 0

    def take(self, event: Event) -> None:
        match body := event.body:
            case MeetingDescribed():
                self.header = body.over(self.header)
            case SpeechReceived():
                self.is_live = True
                self.waiting |= {} if body.line_id in self._recorded_lines else {body.line_id: body}
            case UtteranceRecorded():
                self.utterances[body.id] = body
                self._recorded_lines.update(body.lines)
                self.waiting = {name: line for name, line in self.waiting.items() if name not in body.lines}
            case UtteranceRevised():
                self.utterances[body.id] = replace(self.utterances[body.id], speaker=body.speaker, text=body.text)
            case TranscriptClosed():
                self.is_live = False
            case TopicClosed():
                self._in_topics = body.last_position + 1
            case TopicSummarised():
                self.topics[body.id] = body
            case DecisionRecorded():
                self.decisions[body.id] = body
            case ActionRecorded():
                self.actions[body.id] = body

    def open_topic(self) -> OpenTopic | None:
        said = list(self.utterances.values())[self._in_topics :]
        lines = [*(line for utterance in said for line in utterance.lines), *self.waiting]
        if not lines:
            return None
        return OpenTopic(f"T{len(self.topics) + 1}", lines[0], lines[-1], said[0].start if said else None)
