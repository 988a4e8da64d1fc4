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


def turn_features(sentences: Sequence[Sentence]) -> Vectors:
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
    return np.array(rows, dtype=np.float32)
