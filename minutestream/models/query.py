"""A question with its vectors."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from minutestream.language.asking import Asked
from minutestream.models.vectors import Vectors

MOST_WORDS = 16  # of a question, that are searched for


class Encodes(Protocol):
    def encode(self, sentences: Sequence[str]) -> Vectors: ...

    def look_up(self, words: Sequence[str]) -> Vectors: ...


class Query(NamedTuple):
    asked: Asked
    vectors: Vectors  # of the whole question: meaning and manner
    subject: Vectors  # the meaning of its subject words alone
    words: Sequence[str]
    meanings: Vectors  # a row for each of those words
    spellings: Vectors  # the same, from the encoder's table of tokens

    @classmethod
    def of(cls, asked: Asked, encoder: Encodes) -> "Query":
        words = asked.words[:MOST_WORDS] or (asked.text,)
        vectors = encoder.encode([asked.text, " ".join(words), *words])
        return cls(asked, vectors[0], vectors[1, 0], words, vectors[2:, 0], encoder.look_up(words))
