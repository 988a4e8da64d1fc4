"""The heads' network, in NumPy. training/network.py is its twin in PyTorch, and a test holds them equal.

Each sentence becomes a short vector; a few convolutions let it see its neighbours; a last layer judges it.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minutestream.models.features import LOOK_BACK, Hashes, known_runs, turn_features
from minutestream.models.sentence import Sentence
from minutestream.models.vectors import Vectors

DILATIONS = (1, 1, 2, 2)
REACH = sum(DILATIONS)  # sentences on each side that a judgement depends on
CONTEXT = REACH + LOOK_BACK

Weights = Mapping[str, Vectors]


class Seen(NamedTuple):
    """What the network is shown of consecutive sentences. It is the same for each member of a head."""

    vectors: Vectors
    bags: list[NDArray[np.intp]]
    turns: Vectors

    @classmethod
    def of(cls, sentences: Sequence[Sentence], vocabulary: Hashes) -> "Seen":
        vectors = np.stack([sentence.vector for sentence in sentences])
        bags = [known_runs(sentence.text, vocabulary) for sentence in sentences]
        return cls(vectors * vectors.shape[1] ** 0.5, bags, turn_features(sentences))


def in_context(weights: Weights, seen: Seen) -> Vectors:
    """One row a sentence, informed by its neighbours."""
    words = np.stack([weights["words.weight"][bag].sum(axis=0) / len(bag) ** 0.5 for bag in seen.bags])
    hidden = _relu(_linear(weights, "sentence", np.hstack([seen.vectors, words, seen.turns])))
    for layer, step in enumerate(DILATIONS):
        edge = np.zeros((step, hidden.shape[1]), np.float32)
        padded = np.concatenate([edge, hidden, edge])
        neighbours = np.hstack([padded[: -2 * step], hidden, padded[2 * step :]])
        hidden = hidden + _relu(_linear(weights, f"neighbours.{layer}", neighbours))
    return hidden


def judge(weights: Weights, features: Vectors) -> Vectors:
    """Logits from one hidden layer."""
    return _linear(weights, "judge.output", _relu(_linear(weights, "judge.hidden", features)))


def sigmoid(logits: Vectors) -> Vectors:
    return np.asarray((np.tanh(logits / 2) + 1) / 2)  # tanh cannot overflow


def _linear(weights: Weights, name: str, inputs: Vectors) -> Vectors:
    return inputs @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]


def _relu(values: Vectors) -> Vectors:
    return np.maximum(values, np.float32(0))
