"""The network's outputs for one window, as probabilities beside the words that they are about."""

from collections.abc import Mapping, Sequence

import numpy as np

from minutestream.models.network import sigmoid
from minutestream.models.tagger.outputs import KINDS, Tag, distances, pointer_logits
from minutestream.models.tagger.tokens import Window
from minutestream.models.tagger.words import Words
from minutestream.models.vectors import Vectors
from minutestream.schemas.outputs import UtteranceRecorded
from minutestream.schemas.tags import LineKind

LIKELY = 0.5
REPLIES = 3  # sentences in which a confirmation is looked for


class Predictions:
    def __init__(
        self, window: Window, outputs: Vectors, weights: Mapping[str, Vectors], utterances: Sequence[UtteranceRecorded]
    ) -> None:
        self._outputs, self._weights, self._utterances = outputs, weights, utterances
        self._pooled = window.pooling @ outputs
        self.window, self.words = window, Words(window, utterances)
        # Each has a row for each sentence or token, and a column for each tag.
        self.sentence_logits = self._pooled[:, : len(Tag)]
        self.sentences, self.tokens = sigmoid(self.sentence_logits), sigmoid(outputs[:, : len(Tag)])

    def pointers(self, sentence: int, kind: LineKind) -> Vectors:
        """For each pointer, the probability of each token. What is left is that of none."""
        bias = self._weights["distance_bias"][:, distances(self.window, sentence)]
        query = self._weights["kind_queries"][KINDS.index(kind)]
        logits = pointer_logits(self._outputs, self._pooled[sentence], query, bias)
        odds = np.exp(logits - (largest := logits.max(axis=1, initial=0, keepdims=True)))
        return np.asarray(odds / (odds.sum(axis=1, keepdims=True) + np.exp(-largest)))

    def text(self, sentence: int) -> str:
        return self.words.text(self.words.tokens_of(sentence))

    def speaker(self, sentence: int) -> str | None:
        return self.window.sentences[sentence].speaker

    def replies(self, sentence: int) -> range:
        return range(sentence + 1, min(sentence + 1 + REPLIES, len(self.window.sentences)))

    def confirmations(self, sentence: int) -> list[int]:
        """The replies that agree to it, up to the next item or other talk."""
        agreeing = []
        for reply in self.replies(sentence):
            tags = self.sentences[reply]
            if max(tags[Tag.DECISION], tags[Tag.TASK]) >= LIKELY:
                break
            if tags[Tag.CONFIRMS] >= LIKELY:
                agreeing.append(reply)
            elif agreeing:
                break
        return agreeing

    def utterance(self, sentence: int) -> UtteranceRecorded:
        return self._utterances[self.window.sentences[sentence].utterance]
