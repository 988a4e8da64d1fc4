"""The trained heads. They are small, ship in the package, and fit only the encoder that they were trained on."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
import safetensors
from numpy.typing import NDArray

from minutestream.errors import ModelError
from minutestream.language.vocabulary import Lexicon
from minutestream.models.acts import Acts
from minutestream.models.drift import Sides, drift_features
from minutestream.models.features import LOOK_BACK
from minutestream.models.links import Stated, link_features
from minutestream.models.moods import MOODS, gist
from minutestream.models.network import (
    CONTEXT,
    REACH,
    WINDOWS,
    Matched,
    Seen,
    Weights,
    alone,
    at_places,
    in_context,
    judge,
    kind_fits,
    sigmoid,
    softmax,
    stacked,
    word_by_word,
)
from minutestream.models.remarks import Remarks
from minutestream.models.sentence import Sentence
from minutestream.models.vectors import Vectors
from minutestream.schemas.outputs import Sentiment

FOLDER = Path(__file__).parent / "weights"

Array = NDArray[Any]


class Boundary(NamedTuple):
    """Log odds."""

    shift: float  # the subject changes here, by the measure of a short meeting
    section: float  # one of a long meeting's few main parts begins about here


class Heads:
    def __init__(self, encoder: str, weights: Mapping[str, Array], lexicon: Lexicon) -> None:
        self.encoder = encoder
        self._acts, self._boundary = _head(weights, "acts"), _head(weights, "boundary")
        self._act_runs, self._boundary_runs = weights["acts_vocabulary"], weights["boundary_vocabulary"]
        self._mood_weight, self._mood_bias = weights["mood_weight"], weights["mood_bias"]
        self._link, self.lexicon = _head(weights, "link"), lexicon
        self._relevance = _members(weights, "relevance")
        self._remarks, self._remark_runs = _head(weights, "remarks"), weights.get("remarks_vocabulary")
        self._heir, self._pair, self._asks = (_head(weights, name) for name in ("heir", "pair", "asks"))
        self.centre: Vectors = weights["centre"]  # the mean vector of all training talk
        self.probe_vectors: Vectors = weights["probes"]  # what the right encoder makes of its probe sentences

    def acts(self, sentences: Sequence[Sentence]) -> list[Acts]:
        seen = Seen.of(sentences, self._act_runs)
        return [Acts(*row) for row in _in_context(self._acts, seen)]

    def boundaries(self, sentences: Sequence[Sentence], places: Sequence[int]) -> list[Boundary]:
        """For a cut just before each of some sentences, in order."""
        sides = Sides(sentences, places)
        drift, edges = drift_features(sentences, sides, self.centre), [sides.edge(words) for words in WINDOWS]
        start = max(0, min(int(edges[0][0]) - LOOK_BACK, places[0] - CONTEXT))
        seen = Seen.of(sentences[start : max(edges[-1][-1], places[-1] + REACH + 1)], self._boundary_runs)
        within = (sides.places - start, [edge - start for edge in edges])
        odds = judge(self._boundary, at_places(self._boundary, seen, *within, drift)).mean(axis=0)
        return [Boundary(*row) for row in odds.tolist()]

    def links(self, said: Sentence, lead: Sequence[Sentence], items: Sequence[Stated]) -> list[float]:
        """For each item, the probability that the sentence restates it, hands it over or reverses it."""
        rows = [link_features(said, lead, item) for item in items]
        return sigmoid(_logits(self._link, rows)).tolist() if items else []

    def relevance(self, matched: Matched) -> list[float]:
        """For each recalled sentence, the probability that it holds the answer. What is left is that of none."""
        if not self._relevance:
            raise ModelError("these heads cannot answer questions. Train them again (training/README.md).")
        logits = [judge(each, word_by_word(each, matched))[:, 0] + kind_fits(each, matched) for each in self._relevance]
        return list(softmax([*np.mean(logits, axis=0), 0.0])[:-1].tolist())

    def remarks(self, sentences: Sequence[Sentence]) -> list[Remarks]:
        """Heads that were trained without series of meetings find none, and so leave memory with the minutes' items."""
        if self._remark_runs is None or not sentences:
            return [Remarks(*[0.0] * len(Remarks._fields))] * len(sentences)
        return [Remarks(*row) for row in _in_context(self._remarks, Seen.of(sentences, self._remark_runs))]

    def heirs(self, people: Sequence[Vectors]) -> list[float]:
        """For each person, the probability that the sentence gives them the work."""
        return [float(sigmoid(row[0])) for row in _outputs(self._heir, people)]

    def pairs(self, pairs: Sequence[Vectors]) -> list[list[float]]:
        """For each pair of statements, the odds that they have one subject, and then a link's probabilities."""
        return [[math.exp(row[0]), *sigmoid(row[1:]).tolist()] for row in _outputs(self._pair, pairs)]

    def asks_about(self, statements: Sequence[Vectors]) -> list[float]:
        """For each statement, the odds that the question is about its subject, against being about none."""
        return [math.exp(row[0]) for row in _outputs(self._asks, statements)]

    def moods(self, sentences: Sequence[Sentence]) -> dict[Sentiment, float]:
        odds = np.exp(self._mood_weight @ gist(sentences) + self._mood_bias)
        return dict(zip(MOODS, (odds / odds.sum()).tolist(), strict=True))


@cache
def load_heads(folder: Path | None = None) -> Heads:
    """Without a folder, those in the package."""
    folder = folder or FOLDER
    try:
        with safetensors.safe_open(folder / "heads.safetensors", "numpy") as file:
            weights, encoder = {name: file.get_tensor(name) for name in file.keys()}, file.metadata()["encoder"]  # noqa: SIM118
        return Heads(encoder, weights, orjson.loads((folder / "title_words.json").read_bytes()))
    except (OSError, KeyError, TypeError, ValueError, safetensors.SafetensorError) as error:
        raise ModelError(f"{folder} does not hold heads that training.train wrote ({error}).") from error


def _in_context(head: Weights, seen: Seen) -> list[list[float]]:
    """A row of probabilities for each sentence."""
    logits = judge(head, in_context(head, alone(head, seen))).mean(axis=0)
    return list(sigmoid(logits).tolist())


def _logits(head: Weights, rows: Sequence[Vectors]) -> Vectors:
    return np.asarray(judge(head, np.stack(rows)).mean(axis=0)[:, 0])


def _outputs(head: Weights, rows: Sequence[Vectors]) -> list[Vectors]:
    """None, where there is nothing to judge or the head was not trained."""
    if not (head and rows):
        return []
    return list(judge(head, np.stack(rows)).mean(axis=0).clip(-30, 30))


def _head(weights: Mapping[str, Array], name: str) -> Weights:
    return stacked(_members(weights, name))


def _members(weights: Mapping[str, Array], head: str) -> list[Weights]:
    """A head is several networks trained from different seeds, whose judgements are averaged."""
    members: dict[str, dict[str, Vectors]] = {}
    for name in sorted(weights):
        if name.startswith(f"{head}."):
            _, member, layer = name.split(".", 2)
            members.setdefault(member, {})[layer] = weights[name].astype(np.float32)
    return list(members.values())
