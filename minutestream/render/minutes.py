"""A meeting's minutes as they stand: a fold of its events, from which every format is made."""

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from minutestream.language.names import Names
from minutestream.language.text import Language, language_of
from minutestream.render.labels import LABELS
from minutestream.render.overview import overview_of
from minutestream.schemas.diagnoses import ServiceLinked, VerdictChanged
from minutestream.schemas.events import MEETING_TYPES, Body, Event
from minutestream.schemas.inputs import MeetingDescribed, SpeechReceived
from minutestream.schemas.outputs import (
    ActionRecorded,
    DecisionRecorded,
    ItemRecorded,
    ItemWithdrawn,
    OverviewRecorded,
    QuestionRecorded,
    SuggestionRecorded,
    TopicClosed,
    TopicSummarised,
    TranscriptClosed,
    UtteranceRecorded,
    UtteranceRevised,
    UtterancesReattributed,
    evidence_id,
)

NEEDED_TYPES = MEETING_TYPES - {"utterance.encoded", "speech.tagged", "minutes.issued"}
MOST_SUGGESTIONS = 20  # of a meeting, counting those that were settled, so that a review comes to an end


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
    open_topic: TopicSummarised | None  # the talk since the last closed topic of a live meeting
    decisions: tuple[DecisionRecorded, ...]
    actions: tuple[ActionRecorded, ...]
    questions: tuple[QuestionRecorded, ...]
    utterances: Mapping[str, UtteranceRecorded]  # by evidence id
    service: str | None = None  # that the call is about
    verdicts: tuple[VerdictChanged, ...] = ()
    suggestions: tuple[SuggestionRecorded, ...] = ()  # the open ones, likeliest first
    removed: tuple[ItemRecorded, ...] = ()  # by a person, who can restore them. No document shows them
    written: OverviewRecorded | None = None  # where a chat model or an import wrote them
    asked_language: Language | None = None  # for a chat model to write in

    @property
    def overview(self) -> str:
        """Without a written one, it is made from the minutes as they stand, and so follows every correction."""
        return (self.written and self.written.text) or overview_of(self.language, self.topics)

    @property
    def written_by(self) -> str | None:
        return self.written.worded_by if self.written else None


def fold_minutes(meeting: str, events: Iterable[Event]) -> Minutes:
    fold = MinutesFold(meeting)
    for event in events:
        fold.take(event.body)
    return fold.minutes()


class MinutesFold:
    def __init__(self, meeting: str) -> None:
        self.header = MeetingDescribed()
        self.is_live = True
        self.service: str | None = None
        self.verdicts: list[VerdictChanged] = []
        self._meeting = meeting
        self._utterances: dict[str, UtteranceRecorded] = {}
        self._waiting: dict[str, SpeechReceived] = {}
        self._recorded_lines: set[str] = set()
        self._in_topics = 0
        self.names = Names()
        self._items: dict[str, TopicSummarised | ItemRecorded | SuggestionRecorded] = {}
        self._removed: dict[str, ItemRecorded] = {}
        self._written: OverviewRecorded | None = None
        self._last_topic = 0  # the highest number in a topic's id

    @property
    def waiting(self) -> list[SpeechReceived]:
        """The lines that are stored but are no utterance yet."""
        return list(self._waiting.values())

    def take(self, body: Body) -> None:
        self.names.take(body)
        match body:
            case MeetingDescribed():
                self.header = body.over(self.header)
            case TopicClosed():
                self._in_topics = body.last_position + 1
            case OverviewRecorded():
                self._written = body
            case TopicSummarised():
                self._items[body.id], self._last_topic = body, max(self._last_topic, int(body.id[1:]))
            case DecisionRecorded() | ActionRecorded() | QuestionRecorded() | SuggestionRecorded():
                self._items[body.id] = body
            case ItemWithdrawn():
                withdrawn = self._items.pop(body.id)
                if body.is_by_hand and isinstance(withdrawn, ItemRecorded):
                    self._removed[body.id] = withdrawn
            case ServiceLinked():
                self.service = body.service or None
            case VerdictChanged():
                self.verdicts.append(body)
            case _:
                self._take_speech(body)

    def _take_speech(self, body: Body) -> None:
        match body:
            case SpeechReceived():
                self.is_live = True
                self._waiting |= {} if body.line_id in self._recorded_lines else {body.line_id: body}
            case UtteranceRecorded():
                self._utterances[body.id] = body
                self._recorded_lines.update(body.lines)
                self._waiting = {name: line for name, line in self._waiting.items() if name not in body.lines}
            case UtteranceRevised():
                self._utterances[body.id] = self._utterances[body.id].after(body)
            case UtterancesReattributed():
                self._utterances |= {n: replace(self._utterances[n], speaker=body.speaker) for n in body.utterances}
            case TranscriptClosed():
                self.is_live, self._waiting = False, {}

    def minutes(self) -> Minutes:
        said = list(self._utterances.values())
        items = sorted(self._items.values(), key=lambda item: (len(item.id), item.id))  # a restored one has its place
        heard: list[UtteranceRecorded | SpeechReceived] = [*said, *self._waiting.values()]
        speakers = [*(u.speaker for u in said), *(self.names.of(line.speaker) for line in self._waiting.values())]
        written_in = _language(self._written.language) if self._written else None
        language = written_in or language_of(" ".join(line.text for line in heard))
        topics = sorted((item for item in items if isinstance(item, TopicSummarised)), key=lambda topic: topic.place)
        suggested = (item for item in items if isinstance(item, SuggestionRecorded) and item.status != "withdrawn")
        likeliest = sorted(suggested, key=lambda item: -item.likelihood)[:MOST_SUGGESTIONS]
        return Minutes(
            meeting=self._meeting,
            title=self.header.title or self._meeting,
            date=self.header.date,
            language=language,
            is_live=self.is_live,
            seconds=max((time for u in said if (time := u.end or u.start) is not None), default=None),
            speakers=tuple(dict.fromkeys(filter(None, speakers))),
            topics=tuple(topics),
            open_topic=self._open_topic(
                f"T{self._last_topic + 1}", LABELS[language].open_topic, said[self._in_topics :]
            ),
            decisions=tuple(item for item in items if isinstance(item, DecisionRecorded)),
            actions=tuple(item for item in items if isinstance(item, ActionRecorded)),
            questions=tuple(item for item in items if isinstance(item, QuestionRecorded)),
            utterances={evidence_id(self._meeting, utterance.id): utterance for utterance in said},
            service=self.service,
            verdicts=tuple(self.verdicts),
            suggestions=tuple(item for item in likeliest if item.status == "open"),
            removed=tuple(item for name, item in self._removed.items() if name not in self._items),
            written=self._written,
            asked_language=_language(self.header.minutes_language),
        )

    def _open_topic(self, topic_id: str, title: str, said: Sequence[UtteranceRecorded]) -> TopicSummarised | None:
        lines = [*(line for utterance in said for line in utterance.lines), *self._waiting]
        if not lines:
            return None
        first, last = (evidence_id(self._meeting, line) for line in (lines[0], lines[-1]))
        start = said[0].start if said else None
        return TopicSummarised(topic_id, 0, "open", title, "", first, last, start, None, (), (), "neutral", ())


def _language(code: str | None) -> Language | None:
    """Events hold it as text, since an Avro enum cannot grow."""
    return next((language for language in get_args(Language) if language == code), None)
