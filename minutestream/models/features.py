"""What a head sees of each sentence besides its vector: its words, and how it sits in the exchange."""

import math
import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from minutestream.language.text import has_han, tokens
from minutestream.models.sentence import Sentence
from minutestream.models.vectors import Vectors

LOOK_BACK = 3  # sentences before a sentence that its features depend on
CLOSING_WORDS = (250, 800)

Hashes = NDArray[np.uint32]


@lru_cache(maxsize=4096)
def hashed_runs(text: str) -> Hashes:
    """Runs of one to three words, with the sentence's edges. Punctuation is left out, as recognisers often do."""
    words = ["^", *(token.replace("'", "") for token in tokens(text)), "$"]
    runs = {" ".join(words[start : start + size]) for size in (1, 2, 3) for start in range(len(words) - size + 1)}
    return np.array(sorted(zlib.crc32(run.encode()) for run in runs), np.uint32)


def known_runs(text: str, vocabulary: Hashes) -> NDArray[np.intp]:
    """The places of the sentence's runs in a sorted vocabulary. There is always one: the sentence's edge."""
    hashes = hashed_runs(text)
    places = np.searchsorted(vocabulary, hashes) % len(vocabulary)
    return np.compress(vocabulary[places] == hashes, places)


def closing_features(sentences: Sequence[Sentence], earlier_words: int = 0) -> Vectors:
    """How near each sentence is to the end of a long meeting, where work is handed out. They must be its last."""
    words = earlier_words + np.cumsum([sentence.words for sentence in sentences])
    is_long = np.clip((words[-1] - 1200) / 800, 0, 1)
    return np.asarray(is_long * np.exp((words - words[-1])[:, None] / CLOSING_WORDS), np.float32)


def turn_features(sentences: Sequence[Sentence], closing: Vectors | None = None) -> Vectors:
    rows = []
    for index, sentence in enumerate(sentences):
        before = [sentences[index - back] if index >= back else None for back in range(1, LOOK_BACK + 1)]
        rows.append(
            [
                *(other is not None and other.speaker == sentence.speaker for other in before),
                *(float(other.vector @ sentence.vector) if other else 0.0 for other in before),
                any(other.content & sentence.content for other in before if other),
                sentence.index == 0,
                sentence.speaker is None,
                math.log1p(sentence.words) / 2,
                math.log1p(len(sentence.content)),
                any(mark in sentence.text for mark in "?？"),
                sentence.text.endswith(("?", "？")),
                has_han(sentence.text),
                sentence.deadline is not None,
                sentence.deadline is not None and sentence.deadline.is_marked,
            ]
        )
    closing = np.zeros((len(sentences), len(CLOSING_WORDS)), np.float32) if closing is None else closing
    return np.hstack([np.array(rows, dtype=np.float32), closing])
