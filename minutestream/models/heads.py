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
from minutestream.models.drift import drift_features, sharpness
from minutestream.models.moods import MOODS, gist
from minutestream.models.network import CONTEXT, REACH, Seen, Weights, in_context, judge, sigmoid
from minutestream.models.sentence import Sentence
from minutestream.models.titles import Lexicon, Phrase, phrases_of
from minutestream.models.vectors import Vectors
from minutestream.schemas.outputs import Sentiment

FOLDER = Path(__file__).parent / "weights"

# The boundary head leans on how people announce a subject. A drift this sharp needs no announcement.
SHARP, SHARP_ODDS = 0.3, 12

Array = NDArray[Any]


class Heads:
    def __init__(self, weights: Mapping[str, Array], lexicon: Lexicon) -> None:
        self._acts, self._boundary, self._title = (_members(weights, name) for name in ("acts", "boundary", "title"))
        self._act_runs, self._boundary_runs = weights["acts_vocabulary"], weights["boundary_vocabulary"]
        self._mood_weight, self._mood_bias = weights["mood_weight"], weights["mood_bias"]
        self._lexicon = lexicon
        self.centre: Vectors = weights["centre"]  # the mean vector of all training talk
        self.probe_vectors: Vectors = weights["probes"]  # what the right encoder makes of its probe sentences

    def acts(self, sentences: Sequence[Sentence]) -> list[Acts]:
        seen = Seen.of(sentences, self._act_runs)
        logits = np.mean([judge(member, in_context(member, seen)) for member in self._acts], axis=0)
        return [Acts(*row) for row in sigmoid(logits).tolist()]

    def boundary(self, sentences: Sequence[Sentence], place: int) -> float:
        """The log odds that a topic begins with `sentences[place]`."""
        start = max(0, place - CONTEXT)
        seen = Seen.of(sentences[start : place + REACH + 1], self._boundary_runs)
        drift = drift_features(sentences, place, self.centre)
        hidden = [in_context(member, seen)[place - start] for member in self._boundary]
        odds = [judge(member, np.hstack([row, drift])) for member, row in zip(self._boundary, hidden, strict=True)]
        return float(np.mean(odds)) + SHARP_ODDS * max(0.0, sharpness(drift) - SHARP)

    def moods(self, sentences: Sequence[Sentence]) -> dict[Sentiment, float]:
        odds = np.exp(self._mood_weight @ gist(sentences) + self._mood_bias)
        return dict(zip(MOODS, (odds / odds.sum()).tolist(), strict=True))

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
