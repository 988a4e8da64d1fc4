"""What the link head sees of a sentence and an earlier item, to judge whether the one is about the other."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from minutestream.language.people import named_speaker
from minutestream.language.text import has_han
from minutestream.models.sentence import Sentence
from minutestream.models.vectors import Vectors

LEAD = 2  # sentences before a statement, which often hold its subject


class Stated(NamedTuple):
    """An item, as the talk so far has it."""

    sentences: Sequence[Sentence]
    lead: Sequence[Sentence]
    owner: str | None


def link_features(said: Sentence, lead: Sequence[Sentence], item: Stated) -> Vectors:
    stated = [sentence for sentence in item.sentences if sentence.place < said.place] or item.sentences
    last, first = max(stated, key=lambda sentence: sentence.place), item.sentences[0]
    distance = max(0, said.utterance.position - last.utterance.position)
    is_far = distance > LEAD + 1  # or else the leads overlap, and say nothing
    owners = {item.owner: item.owner} if item.owner else {}
    row = [
        *_alike([said], stated),
        *_alike([said], item.lead),
        *(value * is_far for value in (*_alike([said], stated), *_alike(lead, stated), *_alike(lead, item.lead))),
        math.log1p(distance) / 2,
        *(distance == steps for steps in range(LEAD + 2)),
        math.log1p(len(said.content)),
        math.log1p(len(first.content)),
        said.speaker == first.speaker,
        said.speaker == item.owner,
        is_far and any(sentence.speaker == item.owner for sentence in lead),
        named_speaker(said.text, owners) is not None,
        is_far and any(named_speaker(sentence.text, owners) for sentence in lead),
        item.owner is None,
        said.deadline is not None,
        any(sentence.deadline for sentence in stated),
        has_han(said.text),
    ]
    return np.array(row, np.float32)


def _alike(these: Sequence[Sentence], those: Sequence[Sentence]) -> list[float]:
    """In meaning, in words, and in parts of words."""
    values = [2 * max((float(one.vector @ other.vector) for one in these for other in those), default=0.0)]
    words = [{word for sentence in side for word in sentence.content} for side in (these, those)]
    for ours, theirs in (words, map(_parts, words)):
        values += [math.log1p(len(ours & theirs)), 3 * len(ours & theirs) / (min(len(ours), len(theirs)) + 1)]
    return values


def _parts(words: Iterable[str]) -> set[str]:
    return {part for word in words for part in (word if has_han(word) else [word[:4]])}
