"""Targets for the boundary head, and spliced meetings in which the subject changes without any announcement."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from minutestream.language.text import language_of
from minutestream.models.drift import drift_features
from minutestream.models.sentence import Sentence
from minutestream.models.vectors import Vectors
from training.meetings import Meeting
from training.network import Run, runs_of

LOOSE_WORDS = 60  # in the public corpora a boundary is only about this exact
PUBLIC_WEIGHT = 3.0  # they have few boundaries for their length


def boundary_runs(
    sentences: Sequence[Sentence], starts: Sequence[int], centre: Vectors, *, is_loose: bool
) -> list[Run]:
    places = [place for place, sentence in enumerate(sentences) if place and sentence.index == 0]
    drift = np.stack([drift_features(sentences, place, centre) for place in places])
    extras = np.zeros((len(sentences), drift.shape[1]), np.float32)
    targets, weights = np.zeros((2, len(sentences), 1), np.float32)
    extras[places], weights[places] = drift, 1
    words_before = np.array([0, *accumulate(sentence.words for sentence in sentences)][:-1])
    starts = [start for start in starts if 0 < start < len(sentences) and sentences[start].index == 0]
    for start in starts if is_loose else ():
        weights[np.abs(words_before - words_before[start]) < LOOSE_WORDS] = 0
    targets[starts], weights[starts] = 1, PUBLIC_WEIGHT if is_loose else 1
    return runs_of(sentences, targets, weights, extras)


def spliced(meetings: Sequence[Meeting], count: int, seed: int) -> Iterator[tuple[list[Sentence], list[int]]]:
    """Topics of different meetings end to end, some without their opening, all with the same few speakers."""
    chooser = random.Random(seed)
    by_language: dict[str, list[list[Sentence]]] = {}
    for meeting in meetings:
        for _, topic in meeting.spoken_topics():
            if len(topic) > 5:
                by_language.setdefault(language_of(topic[2].text), []).append(topic)
    for _ in range(count):
        topics = chooser.sample(by_language[chooser.choice(sorted(by_language))], 6)
        pieces = [_recast(_excerpt(topic, chooser)) for topic in topics]
        yield [s for piece in pieces for s in piece], list(accumulate(map(len, pieces)))


def _excerpt(topic: list[Sentence], chooser: random.Random) -> list[Sentence]:
    turns = [place for place, sentence in enumerate(topic) if sentence.index == 0 and sentence.words > 5]
    start = chooser.choice(turns[: len(turns) // 2 + 1]) if turns and chooser.random() < 0.6 else 0
    return topic[start : start + chooser.randint(15, 50)]


def _recast(piece: list[Sentence]) -> list[Sentence]:
    parts: dict[str | None, str] = {}
    return [
        replace(s, utterance=replace(s.utterance, speaker=parts.setdefault(s.speaker, str(len(parts) % 4))))
        for s in piece
    ]
