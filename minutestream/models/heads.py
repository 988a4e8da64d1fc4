"""The trained heads. They are small, ship in the package, and fit only the encoder that they were trained on."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import safetensors.numpy
from numpy.typing import NDArray

from minutestream.models.acts import Acts
from minutestream.models.drift import drift_features
from minutestream.models.network import CONTEXT, REACH, Weights, in_context, judge, sigmoid
from minutestream.models.sentence import Sentence
from minutestream.models.titles import Lexicon, Phrase, phrases_of
from minutestream.models.vectors import Vectors

FOLDER = Path(__file__).parent / "weights"

Array = NDArray[Any]


class Heads:
    def __init__(self, weights: Mapping[str, Array], lexicon: Lexicon) -> None:
        self._acts, self._boundary, self._title = (_members(weights, name) for name in ("acts", "boundary", "title"))
        self._act_runs, self._boundary_runs = weights["acts_vocabulary"], weights["boundary_vocabulary"]
        self._lexicon = lexicon
        self.centre: Vectors = weights["centre"]  # the mean vector of all training talk
        self.probe_vectors: Vectors = weights["probes"]  # what the right encoder makes of its probe sentences

    def acts(self, sentences: Sequence[Sentence]) -> list[Acts]:
        logits = np.mean(
            [judge(member, in_context(member, self._act_runs, sentences)) for member in self._acts], axis=0
        )
        return [Acts(*row) for row in sigmoid(logits).tolist()]

    def boundary(self, sentences: Sequence[Sentence], place: int) -> float:
        """The log odds that a topic begins with `sentences[place]`."""
        start = max(0, place - CONTEXT)
        near, drift = sentences[start : place + REACH + 1], drift_features(sentences, place, self.centre)
        hidden = [in_context(member, self._boundary_runs, near)[place - start] for member in self._boundary]
        odds = [judge(member, np.hstack([row, drift])) for member, row in zip(self._boundary, hidden, strict=True)]
        return float(np.mean(odds))

    def titles(self, sentences: Sequence[Sentence], speakers: Collection[str]) -> list[tuple[float, Phrase]]:
        """Phrases that could name a topic, the best first."""
        phrases = phrases_of(sentences, speakers, self._lexicon)
        if not phrases:
            return []
        features: Vectors = np.stack([phrase.features for phrase in phrases])
        scores = np.mean([judge(member, features)[:, 0] for member in self._title], axis=0)
        return sorted(zip(scores.tolist(), phrases, strict=True), key=lambda scored: -scored[0])


@cache
def shipped_heads() -> Heads:
    weights = safetensors.numpy.load_file(FOLDER / "heads.safetensors")
    lexicon = orjson.loads((FOLDER / "title_words.json").read_bytes())
    return Heads(weights, lexicon)


def _members(weights: Mapping[str, Array], head: str) -> list[Weights]:
    """A head is several networks trained from different seeds, whose judgements are averaged."""
    members: dict[str, dict[str, Vectors]] = {}
    for name in sorted(weights):
        if name.startswith(f"{head}."):
            _, member, layer = name.split(".", 2)
            members.setdefault(member, {})[layer] = weights[name].astype(np.float32)
    return list(members.values())
