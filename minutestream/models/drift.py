"""How far the talk drifts at a place: what the boundary head sees beyond the sentences around it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from minutestream.models.sentence import Sentence
from minutestream.models.vectors import Vectors

AHEAD = 300  # words after a place that are compared
BEHIND = 1200  # words before it

_SPANS = ((15, 15), (40, 40), (100, 15), (100, 100), (AHEAD, 40), (AHEAD, AHEAD), (600, 100), (600, AHEAD))
_FLOOR_SPANS = ((40, 40), (100, 100), (AHEAD, AHEAD), (BEHIND, AHEAD))
_ALL = sorted({span for back, ahead in (*_SPANS, *_FLOOR_SPANS) for span in (-back, ahead)})

Places = NDArray[np.intp]


class Sides:
    """The words just before and just after some places. A place is where a sentence begins."""

    def __init__(self, sentences: Sequence[Sentence], places: Sequence[int]) -> None:
        self.places = np.array(places, np.intp)
        self.sizes = np.array([sentence.words for sentence in sentences], np.float32)
        self._words = np.concatenate([[0], np.cumsum(self.sizes, dtype=np.int64)])
        self._edges = {span: self.edge(span) for span in _ALL}

    def edge(self, words: int) -> Places:
        """The far end of so many words, which lie before the place if negative. Sentences are taken whole."""
        goal = self._words[self.places] + words
        edges = (
            np.searchsorted(self._words, goal, side="right") - 1 if words < 0 else np.searchsorted(self._words, goal)
        )
        return np.asarray(np.clip(edges, 0, len(self._words) - 1), np.intp)

    def sums(self, rows: Vectors) -> dict[int, Vectors]:
        """Of a row for each sentence, by the span of words."""
        running = np.concatenate([np.zeros_like(rows[:1]), np.cumsum(rows, axis=0)])
        here = running[self.places]
        return {span: (running[edge] - here) * (1 if span > 0 else -1) for span, edge in self._edges.items()}


def drift_features(sentences: Sequence[Sentence], sides: Sides, centre: Vectors) -> Vectors:
    """A row for each place. `centre` is the vector of talk in general."""
    columns = [*_meaning(sentences, sides, centre), *_vocabulary(sentences, sides), *_floor(sentences, sides)]
    return np.stack(columns, axis=1).astype(np.float32)


def _meaning(sentences: Sequence[Sentence], sides: Sides, centre: Vectors) -> list[Vectors]:
    weights = np.sqrt([[len(sentence.content) + 0.1] for sentence in sentences], dtype=np.float32)
    sums = sides.sums((np.stack([sentence.vector for sentence in sentences]) - centre) * weights)
    totals = sides.sums(weights)
    # What the whole meeting is about tells none of its topics from another.
    usual = (sums[-BEHIND] + sums[AHEAD]) / (totals[-BEHIND] + totals[AHEAD] + 30)
    own = {span: sums[span] - usual * totals[span] for span in _ALL}
    return [
        *(_cosines(side[-back], side[ahead]) for side in (sums, own) for back, ahead in _SPANS),
        _cosines(sums[15], sums[AHEAD] - sums[15]),
        _cosines(sums[-15], sums[-AHEAD] - sums[-15]),
        *(np.log1p(np.linalg.norm(own[span], axis=1) / np.sqrt(totals[span][:, 0])) for span in (-AHEAD, AHEAD)),
    ]


def _vocabulary(sentences: Sequence[Sentence], sides: Sides) -> list[Vectors]:
    columns = {word: column for column, word in enumerate(sorted({w for s in sentences for w in s.content}))}
    said = np.zeros((len(sentences), len(columns)), np.float32)
    for row, sentence in zip(said, sentences, strict=True):
        row[[columns[word] for word in sentence.content]] = 1
    sums = sides.sums(said)
    rarity = 1 / np.sqrt(1 + sums[-BEHIND] + sums[AHEAD])
    weighted = {span: np.sqrt(counts) * rarity for span, counts in sums.items()}
    is_new = sums[-BEHIND] == 0
    return [
        *(3 * _cosines(weighted[-back], weighted[ahead]) for back, ahead in _SPANS),
        *((sums[span] * is_new).sum(axis=1) / (sums[span].sum(axis=1) + 2) for span in (15, 40, 100, AHEAD)),
        np.log1p(((sums[AHEAD] > 1) & is_new).sum(axis=1)),
        np.log1p(((sums[40] > 0) & (sums[AHEAD] > sums[40]) & (sums[-AHEAD] == 0)).sum(axis=1)),
        np.log1p(((sums[-40] > 0) & (sums[-AHEAD] > sums[-40]) & (sums[AHEAD] == 0)).sum(axis=1)),
    ]


def _floor(sentences: Sequence[Sentence], sides: Sides) -> list[NDArray[np.floating]]:
    """Who talks on each side, and in how long turns."""
    names = {name: number for number, name in enumerate(dict.fromkeys(sentence.speaker for sentence in sentences))}
    speakers = np.array([names[sentence.speaker] for sentence in sentences])
    sums = sides.sums(np.eye(len(names), dtype=np.float32)[speakers] * sides.sizes[:, None])
    shares = {span: words / words.sum(axis=1, keepdims=True) for span, words in sums.items()}
    turns = sides.sums(np.array([[s.index == 0, "?" in s.text or "？" in s.text] for s in sentences], np.float32))
    rows, spans = np.arange(len(sides.places)), (-BEHIND, -AHEAD, -100, 40, 100, AHEAD)
    notable = (speakers[sides.places], speakers[sides.places - 1], *(shares[s].argmax(axis=1) for s in (-AHEAD, AHEAD)))
    return [
        *(np.abs(shares[-back] - shares[ahead]).sum(axis=1) for back, ahead in _FLOOR_SPANS),
        *(2 * shares[span][rows, speaker] for span in spans for speaker in notable),
        *(np.log1p(turns[span][:, kind]) / 2 for span in (-AHEAD, -40, 40, AHEAD) for kind in (0, 1)),
        *(np.log1p(np.minimum(sums[span].sum(axis=1), abs(span))) / 3 for span in (-BEHIND, AHEAD)),
    ]


def _cosines(one: Vectors, other: Vectors) -> Vectors:
    sizes = np.sqrt(np.einsum("ij,ij->i", one, one) * np.einsum("ij,ij->i", other, other))
    return np.asarray(np.einsum("ij,ij->i", one, other) / (sizes + 1e-3))
