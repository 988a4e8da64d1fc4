"""How far the talk drifts at a place: what the boundary head sees beyond the sentences around it."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from minutestream.models.sentence import Sentence
from minutestream.models.vectors import Vectors, cosine

AHEAD = 250  # words after a place that are compared
BEHIND = 600  # words before it
_SPANS = ((15, 15), (40, 40), (100, 15), (100, 100), (AHEAD, 40), (AHEAD, AHEAD), (BEHIND, 100), (BEHIND, AHEAD))


def drift_features(sentences: Sequence[Sentence], place: int, centre: Vectors) -> Vectors:
    """For a cut just before `sentences[place]`. `centre` is the vector of talk in general, and is taken off."""
    before = _Side(sentences[max(0, place - BEHIND) : place][::-1], BEHIND, centre)
    after = _Side(sentences[place : place + AHEAD], AHEAD, centre)
    features = []
    for back, ahead in _SPANS:
        old, new = before.content(back), after.content(ahead)
        features += [cosine(before.meaning(back), after.meaning(ahead)), 3 * len(old & new) / (len(new) + 2)]
    features += [
        cosine(after.meaning(15), after.meaning(AHEAD) - after.meaning(15)),
        cosine(before.meaning(15), before.meaning(AHEAD) - before.meaning(15)),
        *(math.log1p(side.turn_words()) / 3 for side in (before, after)),
        *(math.log1p(side.words) / 3 for side in (before, after)),
        before.share_of(sentences[place].speaker),
        after.share_of(sentences[place].speaker),
        after.share_of(sentences[place - 1].speaker),
    ]
    return np.array(features, dtype=np.float32)


def sharpness(features: Vectors) -> float:
    """How much more the words next to the place are like their own side than the two sides are like each other."""
    own_sides = features[2 * len(_SPANS) : 2 * len(_SPANS) + 2]
    return float(own_sides.mean() - features[2 * _SPANS.index((100, 100))])


class _Side:
    """The sentences on one side of a place, nearest first."""

    def __init__(self, sentences: Sequence[Sentence], limit: int, centre: Vectors) -> None:
        self._words_until = list(accumulate(sentence.words for sentence in sentences))
        self._sentences = sentences[: self._count(limit)]
        self.words = min(limit, self._words_until[-1])
        weights = np.sqrt([[len(sentence.content) + 0.1] for sentence in self._sentences], dtype=np.float32)
        self._sums = np.cumsum((np.stack([s.vector for s in self._sentences]) - centre) * weights, axis=0)

    def meaning(self, words: int) -> Vectors:
        summed: Vectors = self._sums[self._count(words) - 1]
        return summed

    def content(self, words: int) -> set[str]:
        return set().union(*(sentence.content for sentence in self._sentences[: self._count(words)]))

    def turn_words(self) -> int:
        """How long the nearest speaker holds the floor. A word or two from someone else does not end that."""
        speaker, words = self._sentences[0].speaker, 0
        for sentence in self._sentences:
            if sentence.speaker != speaker and sentence.words > 3:
                break
            words += sentence.words
        return words

    def share_of(self, speaker: str | None) -> float:
        total = sum(sentence.words for sentence in self._sentences)
        return sum(sentence.words for sentence in self._sentences if sentence.speaker == speaker) / total

    def _count(self, words: int) -> int:
        return min(bisect_left(self._words_until, words) + 1, len(self._words_until))
