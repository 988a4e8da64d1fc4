"""A meeting as other recognisers and exporters would have written it. Each character remembers where it came from."""

import random
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from opencc import OpenCC

from minutestream.models.tagger.tokens import Indexes
from training.tagger.corpus import Meeting

# The share of meetings that gets each change.
NO_PUNCTUATION, NO_SPEAKERS, CAPTIONS = 0.15, 0.12, 0.1
TO_SIMPLIFIED, TO_TRADITIONAL = 0.55, 0.15

_PUNCTUATION = re.compile(r"[,.?!;:…](?!\w)|[，。？！；：、「」]")
_CAPTION = {
    "en": re.compile(r"(?=\S).{1,78}?(?:[.?!](?= )|$)|\S.{1,78}(?= )|\S+"),
    "zh": re.compile(r".{1,24}[，。？ ]|.{1,24}"),
}


class Written(NamedTuple):
    speaker: str | None
    text: str
    origins: Indexes  # for each character, its place in the meeting's text


def as_it_is(meeting: Meeting) -> list[Written]:
    pairs = zip(meeting.utterances, meeting.offsets, strict=False)
    return [Written(said.speaker, said.text, np.arange(len(said.text)) + offset) for said, offset in pairs]


def varied(meeting: Meeting, chance: random.Random) -> list[Written]:
    lines = as_it_is(meeting)
    if meeting.language == "zh":
        script, share = ("t2s", TO_SIMPLIFIED) if meeting.source == "calls" else ("s2t", TO_TRADITIONAL)
        if chance.random() < share:
            lines = [_converted(line, script) for line in lines]
    # Recordings of formal meetings mostly come as captions, without speakers.
    boost = 4 if any(label.kind == "vote" for label in meeting.labels.values()) else 1
    is_captioned = chance.random() < CAPTIONS * boost
    if is_captioned:
        lines = [caption for line in lines for caption in _captions(line, meeting.language)]
    if chance.random() < NO_PUNCTUATION:
        pause = " " if meeting.language == "zh" and chance.random() < 0.6 else ""
        lines = [_unpunctuated(line, pause) for line in lines]
    if chance.random() < (0.6 if is_captioned else NO_SPEAKERS):
        lines = [line._replace(speaker=None) for line in lines]
    return lines


@cache
def _converter(script: str) -> OpenCC:
    return OpenCC(script)


def _converted(line: Written, script: str) -> Written:
    text = _converter(script).convert(line.text)
    return line._replace(text=text) if len(text) == len(line.text) else line


def _captions(line: Written, language: str) -> Iterator[Written]:
    for found in _CAPTION[language].finditer(line.text):
        yield Written(line.speaker, found[0], line.origins[found.start() : found.end()])


def _unpunctuated(line: Written, pause: str) -> Written:
    text = _PUNCTUATION.sub(pause, line.text)
    marks = [] if pause else [found.start() for found in _PUNCTUATION.finditer(line.text)]
    return Written(
        line.speaker, text.lower() if len(text.lower()) == len(text) else text, np.delete(line.origins, marks)
    )
