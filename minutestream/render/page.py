"""What the page says, as plain text. Markdown, DOCX and HTML only lay it out, and each escapes all of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from minutestream.language.text import Language, join
from minutestream.render.labels import LABELS, Labels
from minutestream.render.minutes import Minutes
from minutestream.schemas.diagnoses import VerdictChanged
from minutestream.schemas.outputs import (
    ActionRecorded,
    DecisionRecorded,
    ItemRecorded,
    SuggestionKind,
    TopicSummarised,
    UtteranceRecorded,
)

NOT_SAID = "–"
MOST_CITED = 5  # by a verdict


@dataclass(frozen=True)
class Quote:
    source: str
    text: str


@dataclass(frozen=True)
class Line:
    """A decision or an open question."""

    text: str
    source: str
    quotes: Sequence[Quote]
    is_superseded: bool = False


@dataclass(frozen=True)
class Action:
    cells: tuple[str, str, str, str]
    quotes: Sequence[Quote]


@dataclass(frozen=True)
class Topic:
    heading: str
    summary: str = ""  # where it is prose, by a person or a chat model
    points: Sequence[str] = ()
    quotes: Sequence[Quote] = ()


@dataclass(frozen=True)
class Page:
    language: Language
    labels: Labels
    title: str
    facts: Sequence[str]
    overview: str
    no_decisions: str
    no_actions: str
    decisions: Sequence[Line]
    actions: Sequence[Action]
    questions: Sequence[Line]
    topics: Sequence[Topic]
    verdicts: Sequence[str] = ()


def page_of(minutes: Minutes, language: Language | None = None) -> Page:
    return _Writer(minutes, language or minutes.language).page()


def clock(seconds: float) -> str:
    hours, rest = divmod(int(seconds), 3600)
    return f"{hours}:{rest // 60:02}:{rest % 60:02}" if hours else f"{rest // 60}:{rest % 60:02}"


class _Writer:
    def __init__(self, minutes: Minutes, language: Language) -> None:
        self._minutes, self._language, self._labels = minutes, language, LABELS[language]
        self._numbers: dict[str | None, int] = {d.id: number for number, d in enumerate(minutes.decisions, 1)}

    def page(self) -> Page:
        minutes, labels = self._minutes, self._labels
        length = labels.minutes.format(max(1, round(minutes.seconds / 60))) if minutes.seconds else None
        facts = self._facts(
            (labels.date, minutes.date), (labels.length, length), (labels.speakers, labels.comma.join(minutes.speakers))
        )
        topics = [self._topic(number, topic) for number, topic in enumerate(minutes.topics, 1)]
        if minutes.open_topic:
            topics.append(Topic(f"{len(topics) + 1}. {labels.open_topic}"))
        return Page(
            language=self._language,
            labels=labels,
            title=minutes.title,
            facts=facts + [labels.live] * minutes.is_live,
            overview=minutes.overview,
            no_decisions=self._nothing_found(labels.no_decisions, "decision"),
            no_actions=self._nothing_found(labels.no_actions, "task"),
            decisions=[self._decision(decision) for decision in minutes.decisions],
            actions=[self._action(action) for action in minutes.actions],
            questions=[Line(q.text, self._origin(q), self._quotes(q.evidence)) for q in minutes.questions],
            topics=topics,
            verdicts=[self._verdict(verdict) for verdict in minutes.verdicts],
        )

    def _nothing_found(self, sentence: str, kind: SuggestionKind) -> str:
        """Suggestions are counted and never quoted, since these minutes may be sent."""
        count = sum(suggestion.kind == kind for suggestion in self._minutes.suggestions)
        waiting = self._labels.suggestion_waits if count == 1 else self._labels.suggestions_wait.format(count)
        return join([sentence, waiting]) if count else sentence

    def _verdict(self, verdict: VerdictChanged) -> str:
        labels, time = self._labels, f"{verdict.time:%Y-%m-%d %H:%M} UTC"
        state = f"{verdict.service}{labels.colon}{labels.recoveries[verdict.recovery]}"
        named = self._facts(
            (labels.failing, labels.comma.join(verdict.failing)), (labels.unseen, labels.comma.join(verdict.unseen))
        )
        line = " · ".join([time, state, *named])
        return labels.aside.format(line, " ".join(verdict.evidence[:MOST_CITED])) if verdict.evidence else line

    def _decision(self, decision: DecisionRecorded) -> Line:
        labels, source, is_superseded = self._labels, self._origin(decision), decision.status != "standing"
        if is_superseded:
            number = self._numbers.get(decision.replaced_by)
            source = labels.comma.join([source, labels.replaced_by.format(number) if number else labels.superseded])
        return Line(decision.text, source, self._quotes(decision.evidence), is_superseded)

    def _action(self, action: ActionRecorded) -> Action:
        labels, day = self._labels, str(action.due or "")
        due = labels.aside.format(day, action.due_text) if day and day != action.due_text else action.due_text
        text = labels.aside.format(action.text, labels.done) if action.status == "done" else action.text
        cells = (text, action.owner or NOT_SAID, due or NOT_SAID, self._origin(action))
        return Action(cells, self._quotes(action.evidence))

    def _origin(self, item: ItemRecorded) -> str:
        """A reader must be able to tell what was said from what someone wrote afterwards."""
        if not item.evidence:
            return self._labels.added
        source = self._source(self._minutes.utterances[item.evidence[0]])
        is_reworded = not {"text", "owner", "due_text"}.isdisjoint(item.edited)
        return self._labels.comma.join([source, self._labels.edited]) if is_reworded else source

    def _topic(self, number: int, topic: TopicSummarised) -> Topic:
        labels, heading = self._labels, f"{number}. {topic.title}"
        if topic.start is not None and topic.end is not None:
            heading = labels.aside.format(heading, f"{clock(topic.start)}–{clock(topic.end)}")
        if not topic.points:
            return Topic(heading, topic.summary, quotes=self._quotes(topic.evidence) if topic.summary else ())
        said = [(point, self._minutes.utterances[point.evidence[0]]) for point in topic.points]
        points = [labels.aside.format(point.text, self._source(utterance)) for point, utterance in said]
        cited = dict.fromkeys(line for point in topic.points for line in point.evidence)
        return Topic(heading, points=points, quotes=self._quotes(cited))

    def _facts(self, *facts: tuple[str, object]) -> list[str]:
        return [f"{label}{self._labels.colon}{value}" for label, value in facts if value]

    def _quotes(self, evidence: Iterable[str]) -> list[Quote]:
        said = sorted((self._minutes.utterances[line] for line in evidence), key=lambda utterance: utterance.position)
        return [Quote(self._source(utterance), utterance.text) for utterance in said]

    def _source(self, utterance: UtteranceRecorded) -> str:
        """Who said it and when. Without times, the line's id takes their place."""
        when = self._labels.line.format(utterance.id) if utterance.start is None else clock(utterance.start)
        return f"{utterance.speaker}, {when}" if utterance.speaker else when
