"""A series' meetings as the product's agents record them, with each label on the sentence that earns it."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from minutestream.agents.lessons import sitting_of
from minutestream.agents.statements import Sitting
from minutestream.language.changes import cues_in
from minutestream.language.claims import says
from minutestream.language.people import mention_of
from minutestream.language.sentences import split_sentences
from minutestream.language.vocabulary import content_words
from minutestream.models.encoder import Encoder
from minutestream.models.pairs import Heard
from minutestream.models.sentence import Sentence
from minutestream.schemas.events import Event, Key, received
from minutestream.schemas.inputs import Input, MeetingDescribed, MeetingEnded, SpeechReceived
from minutestream.schemas.memory import MeetingLearned
from minutestream.streams.state import KeyState
from minutestream.streams.step import Step
from training.series import Script, Series

TENANT = "series"
NOW = dt.datetime(2026, 1, 1, tzinfo=dt.UTC)
_CUE_OF = {"owner": 0, "due": 2, "done": 3, "dropped": 6, "changed": 7, "same": 8}  # places in `cues_in`


@dataclass(frozen=True)
class Held:
    team: str
    source: Script
    events: list[Event]
    sitting: Sitting
    places: dict[str, list[int]]  # by tag: the sentences of its lines, the one that says it first

    @property
    def received(self) -> dt.datetime:
        return self.events[0].time

    @property
    def owners(self) -> dict[str, str]:
        """By tag, whom it gives work to."""
        new = {name: cells[1] for name, cells in self.source.items.items() if name[0] == "t" and cells[1] != "-"}
        return new | {tag: name for tag, name in self.source.values.items() if tag.endswith("owner")}


def inputs_of(team: str, number: int, meeting: Script) -> list[Event]:
    lines = (SpeechReceived(str(place), line.text, line.speaker) for place, line in enumerate(meeting.lines))
    bodies: list[Input] = [MeetingDescribed(date=meeting.date), *lines, MeetingEnded()]
    return [received(Key(TENANT, "meeting", f"{team}-{number}"), body, time=NOW, actor="series") for body in bodies]


def held_meetings(series: Sequence[Series], step: Step) -> list[list[Held]]:
    said = (line.text for one in series for meeting in one.meetings for line in meeting.lines)
    step.encoder.encode([sentence for text in said for sentence in split_sentences(text)])  # faster at once, if cached
    return [[_held(one, number, step) for number in range(len(one.meetings))] for one in series]


def learned(lesson: MeetingLearned) -> Event:
    return Event(lesson.meeting, Key.memory_of(TENANT), NOW, None, "", "series", lesson)


def _held(series: Series, number: int, step: Step) -> Held:
    source = series.meetings[number]
    inputs = inputs_of(series.id, number, source)
    sitting = sitting_of(events := step.run({inputs[0].key: KeyState(inputs[0].key)}, inputs))
    texts = {name: cells[0] for meeting in series.meetings for name, cells in meeting.items.items()}
    places: dict[str, list[int]] = {}
    for place, sentence in enumerate(sitting.sentences):
        lines = [source.lines[int(line)] for line in sentence.utterance.lines]
        for line in [line for line in lines if says(line.text, sentence.text)] or lines:
            for tag in line.tags:
                places.setdefault(tag, []).append(place)
    for tag, found in places.items():
        item, value = texts[tag.partition(".")[0]], source.values.get(tag)
        found.sort(key=lambda place: -_earns(sitting.sentences[place], tag, item, value, step.encoder))
    return Held(series.id, source, events, sitting, places)


def _earns(sentence: Sentence, tag: str, item: str, value: str | None, encoder: Encoder) -> float:
    kind, words = tag.partition(".")[2], content_words(item)
    score = float(sentence.vector @ encoder.encode([item])[0, 0]) + len(sentence.content & words) / (len(words) + 1)
    if kind == "due" and value:
        score += 2 * says(sentence.text, value)
    if kind == "owner" and value:
        score += 0.4 * (mention_of(value, sentence.text) is not None) + 0.4 * cues_in(sentence.text)[1]
    return score + 0.5 * (kind in _CUE_OF and cues_in(sentence.text)[_CUE_OF[kind]])


class About(NamedTuple):
    sure: set[tuple[str, str]]  # the items that a statement is labelled for, each with the tag's kind
    near: set[str]  # those, and the items of its own and the neighbouring utterances, which it may speak of too

    @property
    def items(self) -> set[str]:
        return {item for item, _ in self.sure}


class Tagged:
    def __init__(self, meetings: Sequence[Held]) -> None:
        self._held = {held.sitting.minutes.meeting: held for held in meetings}

        self.bilingual = {
            a.team for a, b in pairwise(meetings) if a.team == b.team and a.source.language != b.source.language
        }

    def team_of(self, heard: Heard) -> str:
        return self._held[heard.meeting].team

    def of(self, heard: Heard) -> About:
        held, about = self._held[heard.meeting], About(set(), set())
        sentences = held.sitting.sentences
        ours = next((sentence for sentence in sentences if sentence.text == heard.statement.said), None)
        for tag, places in held.places.items() if ours else ():
            name, _, kind = tag.partition(".")
            if sentences[places[0]] is ours:
                about.sure.add((f"{held.team}/{name}", kind))
            if ours and any(abs(sentences[place].place[0] - ours.place[0]) <= 1 for place in places):
                about.near.add(f"{held.team}/{name}")
        return About(about.sure, about.items or about.near)
