"""What the mood head sees of a topic, and the moods in the order of its outputs."""

from collections.abc import Sequence

import numpy as np

from minutestream.models.sentence import Sentence
from minutestream.models.vectors import Vectors
from minutestream.schemas.outputs import Sentiment

MOODS: tuple[Sentiment, ...] = ("negative", "neutral", "positive")


def gist(sentences: Sequence[Sentence]) -> Vectors:
    """The mean vector, in which a sentence counts by how much it says."""
    weights = np.sqrt([len(sentence.content) + 0.1 for sentence in sentences])
    return np.asarray(np.average([sentence.vector for sentence in sentences], axis=0, weights=weights), np.float32)
