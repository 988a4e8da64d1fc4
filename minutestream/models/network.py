"""The heads' network, in NumPy. training/network.py is its twin in PyTorch, and a test holds them equal.

Each sentence becomes a short vector; a few convolutions let it see its neighbours; a last layer judges it.
The weights are one member's, or several members' stacked. Each result then has a first axis for the members too.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from minutestream.models.drift import Places
from minutestream.models.features import LOOK_BACK, turn_features
from minutestream.models.sentence import Sentence
from minutestream.models.vectors import Vectors
from minutestream.models.word_runs import Hashes, known_runs

DILATIONS = (1, 1, 2, 2)
REACH = sum(DILATIONS)  # sentences on each side that a judgement depends on
CONTEXT = REACH + LOOK_BACK
WINDOWS = (-200, -40, 40, 200)  # words around a place, over which the boundary head takes means
KIND_WEIGHT = 0.03  # small, so that training turns to whole vectors last: they are easily learnt by heart

Weights = Mapping[str, Vectors]


class Seen(NamedTuple):
    """What the network is shown of consecutive sentences. It is the same for each member of a head."""

    vectors: Vectors
    runs: Places  # of words, as places in the vocabulary, one sentence after another
    sizes: Places  # how many of them each sentence has
    turns: Vectors

    @classmethod
    def of(cls, sentences: Sequence[Sentence], vocabulary: Hashes, closing: Vectors | None = None) -> "Seen":
        vectors = np.stack([sentence.vectors.ravel() for sentence in sentences])
        runs, sizes = known_runs([sentence.runs for sentence in sentences], vocabulary)
        return cls(vectors, runs, sizes, turn_features(sentences, closing))


class Matched(NamedTuple):
    """What the relevance head is shown of a question and the sentences that were recalled for it."""

    sentences: Vectors  # a row each
    words: Vectors  # a row for each of the question's words
    meanings: Vectors  # of those words
    pairs: Vectors  # for each sentence and word, how nearly it is said there and around there
    manners: Vectors  # of the sentences
    manner: Vectors  # of the question


def stacked(members: Sequence[Weights]) -> Weights:
    """The matrices are small, so a call costs more than its arithmetic. Each is laid out as it is multiplied."""
    names = members[0] if members else ()
    stacks = {name: np.stack([np.atleast_2d(member[name]) for member in members]) for name in names}
    return {name: stack if name == "words.weight" else stack.mT.copy().mT for name, stack in stacks.items()}


def alone(weights: Weights, seen: Seen) -> Vectors:
    """One row a sentence."""
    runs = weights["words.weight"].take(seen.runs, axis=-2)
    words = np.add.reduceat(runs, np.cumsum(seen.sizes) - seen.sizes, axis=-2)
    words /= np.sqrt(seen.sizes)[:, None]
    turns = np.broadcast_to(seen.turns, (*words.shape[:-1], seen.turns.shape[-1]))
    features = np.concatenate([_scaled(weights, "vectors", seen.vectors), words, turns], axis=-1)
    return _relu(_linear(weights, "sentence", features))


def in_context(weights: Weights, hidden: Vectors) -> Vectors:
    """The rows, informed by their neighbours."""
    for layer, step in enumerate(DILATIONS):
        before, after = np.zeros((2, *hidden.shape), np.float32)
        before[..., step:, :], after[..., :-step, :] = hidden[..., :-step, :], hidden[..., step:, :]
        neighbours = np.concatenate([before, hidden, after], axis=-1)
        hidden = hidden + _relu(_linear(weights, f"neighbours.{layer}", neighbours))
    return hidden


def at_places(weights: Weights, seen: Seen, places: Places, edges: Sequence[Places], drift: Vectors) -> Vectors:
    """A row for each place: its sentence in context, the drift there, and the mean of the rows up to each edge."""
    hidden = alone(weights, seen)
    running = np.cumulative_sum(hidden, axis=-2, include_initial=True)
    here = running[..., places, :]
    means = [(running[..., edge, :] - here) / (edge - places)[:, None].astype(np.float32) for edge in edges]
    informed = in_context(weights, hidden)[..., places, :]
    return np.concatenate([informed, _scaled(weights, "drift", drift), *means], axis=-1)


def word_by_word(weights: Weights, matched: Matched) -> Vectors:
    """A row a sentence. That a word is not said means much for "asbestos" and little for "effect", which it learns."""
    kinds = _linear(weights, "kind", _scaled(weights, "meanings", matched.meanings))
    words = _linear(weights, "word", np.hstack([_scaled(weights, "words", matched.words), kinds]))
    pairs = _relu(_linear(weights, "pair", _scaled(weights, "pairs", matched.pairs)) + words[:, 1:])
    weighed = softmax(words[:, 0].tolist()) @ pairs
    return np.hstack([_scaled(weights, "sentences", matched.sentences), weighed, pairs.max(axis=1)])


def kind_fits(weights: Weights, matched: Matched) -> Vectors:
    """Log odds that each sentence gives the kind of thing that is asked for, such as a cause or an amount."""
    gives = _linear(weights, "gives", _scaled(weights, "manners", matched.manners))
    return np.asarray(KIND_WEIGHT * gives @ _linear(weights, "wants", _scaled(weights, "manner", matched.manner)))


def judge(weights: Weights, features: Vectors) -> Vectors:
    """Logits from one hidden layer."""
    return _linear(weights, "judge.output", _relu(_linear(weights, "judge.hidden", features)))


def sigmoid(logits: Vectors) -> Vectors:
    return np.asarray((np.tanh(logits / 2) + 1) / 2)  # tanh cannot overflow


def softmax(logits: ArrayLike) -> Vectors:
    odds = np.exp(np.subtract(logits, np.max(logits)))
    return np.asarray(odds / odds.sum())


def _linear(weights: Weights, name: str, inputs: Vectors) -> Vectors:
    return inputs @ weights[f"{name}.weight"].mT + weights[f"{name}.bias"]


def _scaled(weights: Weights, name: str, inputs: Vectors) -> Vectors:
    return (inputs - weights[f"{name}.mean"]) * weights[f"{name}.scale"]


def _relu(values: Vectors) -> Vectors:
    return np.maximum(values, np.float32(0))
