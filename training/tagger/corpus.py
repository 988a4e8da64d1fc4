"""Real and invented meetings in one shape. A label's words are spans of the meeting's text, counted in characters."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any, Literal, NamedTuple

from minutestream.language.text import HAN
from minutestream.schemas.tags import LineKind
from training.talk import Talk, read_talks

TRAINING = Path(__file__).parent.parent
KIND_OF: dict[str, LineKind] = {"d": "decision", "t": "task", "q": "question", "p": "point", "m": "motion", "v": "vote"}

Span = tuple[int, int]
Source = Literal["calls", "talk", "halting"]

_WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+(?:['’][^\W_{HAN}]+)*")


class Utterance(NamedTuple):
    speaker: str | None
    text: str


@dataclass
class Label:
    kind: LineKind
    text: str
    utterances: list[int]  # that state it, the best first
    replies: list[int] = field(default_factory=list)  # that confirm it
    handovers: list[int] = field(default_factory=list)
    is_optional: bool = False
    reverses: bool = False
    owner: str | None = None
    due_text: str | None = None
    words: list[Span] = field(default_factory=list)  # the edit target, where one was written
    subject: list[Span] = field(default_factory=list)


class Review(NamedTuple):
    """A reader's mark for a line that an earlier tagger wrote."""

    kind: LineKind
    mark: Literal["send", "edit", "unclear", "junk", "false"]
    words: list[Span]
    subject: list[Span]


@dataclass
class Topic:
    start: int
    title: str
    phrase: str = ""  # a title in the talk's own words


@dataclass
class Meeting:
    name: str
    source: Source
    language: str
    utterances: list[Utterance]
    topics: list[Topic]
    labels: dict[str, Label]
    dropped: list[int] = field(default_factory=list)  # utterances whose proposal or request came to nothing
    misleading: list[int] = field(default_factory=list)  # utterances that would be false if they were quoted alone
    reviews: list[Review] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        return "\n".join(utterance.text for utterance in self.utterances)

    @cached_property
    def offsets(self) -> list[int]:
        """Of each utterance in the text, and of its end."""
        return [0, *accumulate(len(utterance.text) + 1 for utterance in self.utterances)]

    def spans(self, positions: Sequence[Sequence[int]]) -> list[Span]:
        """From rows of utterance, start and end."""
        return [(self.offsets[place] + start, self.offsets[place] + end) for place, start, end in positions]

    def between(self, first: int, end: int) -> Span:
        return self.offsets[max(0, first)], self.offsets[min(end, len(self.utterances))]


def calls(folder: Path) -> list[Meeting]:
    meetings = [_from_json(json.loads(path.read_text("utf-8"))) for path in sorted(folder.glob("*.json"))]
    return _with_edit_targets(meetings, TRAINING / "labels/calls.jsonl")


def tidy_talk() -> list[Meeting]:
    return _with_edit_targets([_from_talk(talk, "talk") for talk in _talks("talk")], TRAINING / "labels/talk.jsonl")


def halting_talk() -> list[Meeting]:
    """Its labels are written in the talk's own words, so they are their own edit targets."""
    meetings = [_from_talk(talk, "halting") for talk in _talks("halting")]
    for meeting in meetings:
        for topic in meeting.topics:
            topic.phrase = topic.title.strip("-")
        for label in meeting.labels.values():
            subject, _, line = label.text.rpartition("::")
            found = (_copied(meeting, line, meeting.between(place, place + 1)) for place in label.utterances)
            label.words = next(filter(None, found), [])
            if label.words:
                label.subject = _copied(meeting, subject, (0, label.words[-1][1]))
    return meetings


def with_reviews(meetings: Sequence[Meeting], file: str) -> list[Meeting]:
    rows = map(json.loads, (TRAINING / "labels" / file).read_text("utf-8").splitlines())
    lines = {row["meeting"]: row["lines"] for row in rows}

    def reviews(meeting: Meeting) -> Iterator[Review]:
        for kind, mark, words, subject in lines.get(meeting.name, ()):
            yield Review(kind, mark, meeting.spans(words), meeting.spans(subject))

    return [replace(meeting, reviews=list(reviews(meeting))) for meeting in meetings]


def _talks(folder: str) -> Iterator[Talk]:
    return (talk for path in sorted((TRAINING / folder).glob("*.txt")) for talk in read_talks(path))


def _copied(meeting: Meeting, line: str, within: Span) -> list[Span]:
    """The shortest stretch that has the line's words in order, and of equals the last. A span for each run."""
    wanted, said = _WORD.findall(line.lower()), list(_WORD.finditer(meeting.text, *within))
    best: list[int] = []
    for last in (place for place, word in enumerate(said) if [word[0].lower()] == wanted[-1:]):
        places: list[int] = []
        for place in range(last, max(-1, last - 3 * len(wanted) - 30), -1):
            if len(places) < len(wanted) and said[place][0].lower() == wanted[-1 - len(places)]:
                places.append(place)
        if len(places) == len(wanted) and (not best or places[0] - places[-1] <= best[0] - best[-1]):
            best = places
    runs = (list(run) for _, run in groupby(enumerate(reversed(best)), lambda pair: pair[1] - pair[0]))
    return [(said[run[0][1]].start(), said[run[-1][1]].end()) for run in runs]


def _with_edit_targets(meetings: list[Meeting], path: Path) -> list[Meeting]:
    by_name = {meeting.name: meeting for meeting in meetings}
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        if meeting := by_name.get(row["meeting"]):
            for name, target in row["lines"].items():
                label = meeting.labels[name]
                label.words, label.subject = meeting.spans(target["words"]), meeting.spans(target.get("subject", []))
            for number, (place, start, end) in row["titles"].items():
                meeting.topics[int(number)].phrase = meeting.utterances[place].text[start:end]
    return meetings


def _from_json(source: dict[str, Any]) -> Meeting:
    points = [point for topic in source["topics"] for point in topic["points"]]
    groups = {"d": source["decisions"], "t": source["actions"], "q": source["open"], "p": points}
    labels = {
        f"{letter}{number}": Label(
            KIND_OF[letter],
            label["text"],
            label["utterances"],
            is_optional=label.get("optional", False),
            owner=label.get("owner"),
            due_text=label.get("due_text"),
        )
        for letter, group in groups.items()
        for number, label in enumerate(group)
    }
    starts = [0, *source["topic_starts"]]
    topics = [Topic(start, topic["title"]) for start, topic in zip(starts, source["topics"], strict=True)]
    utterances = [Utterance(said.get("speaker"), said["text"]) for said in source["utterances"]]
    return Meeting(source["id"], "calls", source["language"], utterances, topics, labels)


def _from_talk(talk: Talk, source: Source) -> Meeting:
    def tagged(*tags: str) -> list[int]:
        return [place for place, line in enumerate(talk.lines) if set(tags) & set(line.tags)]

    labels = {f"q{place}": Label("question", talk.lines[place].text, [place]) for place in tagged("q")}
    for name, (text, *cells) in talk.items.items():
        label = labels[name] = Label(KIND_OF[name[0]], text, tagged(name), tagged(f"{name}+"), tagged(f"{name}>"))
        if label.kind == "task":
            label.owner, label.due_text = (None if cell == "-" else cell for cell in cells)
        else:
            label.reverses = bool(cells)
    utterances = [Utterance(line.speaker, line.text) for line in talk.lines]
    topics = [Topic(topic.start, topic.title) for topic in talk.topics]
    return Meeting(talk.id, source, talk.language, utterances, topics, labels, tagged("no-d", "no-t"), tagged("no-p"))
