"""The heads' network, in NumPy. training/network.py is its twin in PyTorch, and a test holds them equal.

Each sentence becomes a short vector; a few convolutions let it see its neighbours; a last layer judges it.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from minutestream.models.features import LOOK_BACK, Hashes, known_runs, turn_features
from minutestream.models.sentence import Sentence
from minutestream.models.vectors import Vectors

DILATIONS = (1, 1, 2, 2)
REACH = sum(DILATIONS)  # sentences on each side that a judgement depends on
CONTEXT = REACH + LOOK_BACK

Weights = Mapping[str, Vectors]


def in_context(weights: Weights, vocabulary: Hashes, sentences: Sequence[Sentence]) -> Vectors:
    """One row a sentence, informed by its neighbours."""
    bags = [known_runs(sentence.text, vocabulary) for sentence in sentences]
    words = np.stack([weights["words.weight"][bag].sum(axis=0) / len(bag) ** 0.5 for bag in bags])
    vectors = np.stack([sentence.vector for sentence in sentences])
    hidden = _relu(
        _linear(weights, "sentence", np.hstack([vectors * vectors.shape[1] ** 0.5, words, turn_features(sentences)]))
    )
    for layer, step in enumerate(DILATIONS):
        padded = np.pad(hidden, ((step, step), (0, 0)))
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
