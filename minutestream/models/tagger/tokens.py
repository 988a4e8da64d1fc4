"""Talk as the tagger reads it: each sentence's tokens behind a marker, and who spoke them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from minutestream.language.fillers import blank_noise_marks
from minutestream.language.sentences import sentence_spans

Indexes = NDArray[np.int64]

# The markers are the tokenizer's <s> and </s>, so the pretrained layers already take them for a sentence's edge.
NEW_SPEAKER, SAME_SPEAKER = 0, 2
BARE_SPACE = 6  # the token that the tokenizer puts before Chinese
SPEAKER_SLOTS = 8
MOST_SENTENCE_TOKENS = 96
MOST_TOKENS = 480
# For each head of attention, its penalty for earlier sentences and for later ones.
SLOPES = ((4, 4), (1, 6), (6, 1), (0.5, 0.5), (4, 4), (2, 6), (6, 2), (0.3, 6), (4, 4), (1.5, 6), (6, 1.5), (2, 2))
MOST_PENALTY = 18  # more would give denormal numbers, on which a CPU is slow


class Speech(Protocol):
    @property
    def speaker(self) -> str | None: ...

    @property
    def text(self) -> str: ...


class Token(NamedTuple):
    id: int
    start: int  # in its utterance's text; a marker is empty
    end: int


class TokenizedSentence(NamedTuple):
    utterance: int  # its place among the utterances that were tokenized together
    speaker: str | None
    tokens: list[Token]  # the marker first


def tokenize(tokenizer: Tokenizer, utterances: Sequence[Speech]) -> list[TokenizedSentence]:
    sentences: list[TokenizedSentence] = []
    for place, utterance in enumerate(utterances):
        text = blank_noise_marks(utterance.text)
        for start, end in sentence_spans(text):
            goes_on = bool(sentences) and sentences[-1].speaker == utterance.speaker
            marker = Token(SAME_SPEAKER if goes_on else NEW_SPEAKER, start, start)
            if tokens := _tokens(tokenizer, text[start:end], start):
                sentences.append(TokenizedSentence(place, utterance.speaker, [marker, *tokens]))
    return sentences


def tokenize_line(tokenizer: Tokenizer, text: str) -> list[int]:
    """A finished line of minutes, which the tagger reads without its context."""
    return [NEW_SPEAKER, *(token.id for token in _tokens(tokenizer, text, 0))]


def _tokens(tokenizer: Tokenizer, text: str, offset: int) -> list[Token]:
    encoded, tokens = tokenizer.encode(text, add_special_tokens=False), []
    for token, (start, end) in zip(encoded.ids, encoded.offsets, strict=True):
        word = text[start:end].lstrip()
        if word and token != BARE_SPACE:
            tokens.append(Token(token, offset + end - len(word), offset + end))
    return tokens[:MOST_SENTENCE_TOKENS]


@dataclass(frozen=True)
class Window:
    """Consecutive sentences that are read together."""

    sentences: Sequence[TokenizedSentence]

    @cached_property
    def tokens(self) -> list[Token]:
        return [token for sentence in self.sentences for token in sentence.tokens]

    @cached_property
    def sentence_of(self) -> Indexes:
        """For each token."""
        return np.repeat(np.arange(len(self.sentences)), [len(sentence.tokens) for sentence in self.sentences])

    @cached_property
    def markers(self) -> Indexes:
        """For each sentence, the place of its marker."""
        return np.flatnonzero(np.diff(self.sentence_of, prepend=-1))

    @cached_property
    def speaker_of(self) -> Indexes:
        """For each token, a number for its speaker, in the order in which they first speak here. 0 is unknown."""
        names = list(dict.fromkeys(sentence.speaker for sentence in self.sentences if sentence.speaker))
        slots = [1 + names.index(s.speaker) % SPEAKER_SLOTS if s.speaker else 0 for s in self.sentences]
        return np.array(slots)[self.sentence_of]

    @cached_property
    def pooling(self) -> NDArray[np.float32]:
        """Times a row for each token, this gives one for each sentence: half its marker's, and half its mean."""
        is_own = self.sentence_of == np.arange(len(self.sentences))[:, None]
        weights = is_own / is_own.sum(axis=1, keepdims=True)
        weights[np.arange(len(self.sentences)), self.markers] += 1
        return np.asarray(weights / 2, np.float32)


def positions(sentence_of: Indexes) -> Indexes:
    """Each token's place in its own sentence. The order of sentences is told by the bias of attention."""
    return np.arange(len(sentence_of)) - np.searchsorted(sentence_of, sentence_of)


def attention_bias(sentence_of: Indexes) -> NDArray[np.float32]:
    """For each head and pair of tokens, a penalty that grows with the sentences between them, as in ALiBi.

    The encoder was trained on single sentences. Without this, it blurs each with all the others of its window.
    """
    steps = np.arange(sentence_of[-1] + 1) - np.arange(sentence_of[-1] + 1)[:, None]
    back, ahead = np.array(SLOPES, np.float32).T[:, :, None, None]
    penalties = -np.where(steps < 0, back, ahead) * np.sqrt(np.abs(steps), dtype=np.float32)
    sizes = np.bincount(sentence_of)
    return np.asarray(penalties.clip(min=-MOST_PENALTY).repeat(sizes, 2).repeat(sizes, 1))


def fitting(sentences: Sequence[TokenizedSentence], most_tokens: int) -> int:
    """How many of the first sentences fit."""
    return int(np.searchsorted(np.cumsum([len(sentence.tokens) for sentence in sentences]), most_tokens, side="right"))
