"""Labelled meetings in one shape, cut into sentences by the product's own transcript agent."""

import datetime as dt
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from minutestream.agents import transcript
from minutestream.agents.agent import Agent
from minutestream.language.sentences import split_sentences
from minutestream.models.encoder import Encoder
from minutestream.models.sentence import Sentence
from minutestream.schemas.events import Key, received
from minutestream.schemas.inputs import Input, MeetingEnded, SpeechReceived
from minutestream.schemas.outputs import UtteranceRecorded
from training.talk import Talk, Topic, read_talks

TALK = Path(__file__).parent / "talk"


@dataclass
class Meeting:
    """Labels refer to lines by their place in the source."""

    name: str
    corpus: str
    lines: list[SpeechReceived]
    topics: list[Topic]
    tags: dict[int, list[str]] = field(default_factory=dict)  # as in talk/README.md
    items: dict[str, list[str]] = field(default_factory=dict)
    sentences: list[Sentence] = field(default_factory=list)

    @property
    def is_held_out(self) -> bool:
        """One invented meeting in eight is never trained on, so that settings can be chosen on it."""
        return self.corpus == "talk" and zlib.crc32(self.name.encode()) % 8 == 0

    def by_line(self) -> dict[int, list[int]]:
        """For each line, the places of the sentences of its utterance."""
        places: dict[int, list[int]] = {}
        for place, sentence in enumerate(self.sentences):
            for line in sentence.utterance.lines:
                places.setdefault(int(line), []).append(place)
        return places

    def topic_places(self) -> list[int]:
        """The first sentence of each topic."""
        places = self.by_line()
        starts = (min((line for line in places if line >= topic.start), default=None) for topic in self.topics)
        return [len(self.sentences) if start is None else places[start][0] for start in starts]

    def spoken_topics(self) -> list[tuple[Topic, list[Sentence]]]:
        spans = zip(self.topics, pairwise([*self.topic_places(), len(self.sentences)]), strict=True)
        return [(topic, self.sentences[start:end]) for topic, (start, end) in spans if end > start]

    def without_speakers(self) -> "Meeting":
        sentences = [replace(s, utterance=replace(s.utterance, speaker=None)) for s in self.sentences]
        return replace(self, sentences=sentences)


def invented() -> Iterator[Meeting]:
    for path in sorted(TALK.glob("*.txt")):
        yield from map(_from_talk, read_talks(path))


def public(folder: Path) -> Iterator[Meeting]:
    """A split of AMI or QMSum: one JSON file a meeting, as training/README.md describes."""
    for path in sorted(folder.glob("*.json")):
        yield _from_json(folder.parent.name, json.loads(path.read_text("utf-8")))


def encode(meetings: list[Meeting], encoder: Encoder) -> list[Meeting]:
    texts = [[(u, split_sentences(u.text)) for u in _utterances(meeting)] for meeting in meetings]
    vectors = iter(encoder.encode([text for meeting in texts for _, sentences in meeting for text in sentences]))
    for meeting, utterances in zip(meetings, texts, strict=True):
        meeting.sentences = [
            Sentence(utterance, index, text, next(vectors))
            for utterance, sentences in utterances
            for index, text in enumerate(sentences)
        ]
    return meetings


def _utterances(meeting: Meeting) -> list[UtteranceRecorded]:
    key, time = Key("training", "meeting", meeting.name), dt.datetime.now(dt.UTC)
    bodies: list[Input] = [*(line for line in meeting.lines if line.text), MeetingEnded()]
    inputs = [received(key, body, time=time, actor="training") for body in bodies]
    events = Agent(transcript.evolve, transcript.decide).run(transcript.Transcript(), inputs)
    return [event.body for event in events if isinstance(event.body, UtteranceRecorded)]


def _from_talk(talk: Talk) -> Meeting:
    lines = [SpeechReceived(str(place), line.text, line.speaker) for place, line in enumerate(talk.lines)]
    tags = {place: line.tags for place, line in enumerate(talk.lines) if line.tags}
    return Meeting(talk.id, "talk", lines, talk.topics, tags, talk.items)


def _from_json(corpus: str, source: dict[str, Any]) -> Meeting:
    lines = [
        SpeechReceived(str(place), said["text"].strip(), said["speaker"], said.get("start"), said.get("end"))
        for place, said in enumerate(source["utterances"])
    ]
    titles = {first: topic["title"] for topic in source.get("topics", []) for first, _ in topic["spans"]}
    topics = [Topic(start, titles.get(start, ""), "") for start in [0, *source["topic_starts"]]]
    meeting = Meeting(source["id"], corpus, lines, topics)
    for kind, letter in (("decisions", "d"), ("actions", "t")):
        for number, item in enumerate(source.get(kind, [])):
            meeting.items[f"{letter}{number}"] = [item.get("text", "")]
            for line in item["utterances"]:
                meeting.tags.setdefault(line, []).append(f"{letter}{number}")
    return meeting
