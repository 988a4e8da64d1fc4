"""What a head sees of each sentence besides its vector: its words, and how it sits in the exchange."""

import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from minutestream.language.text import tokens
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


def known_runs(texts: Sequence[str], vocabulary: Hashes) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The places of the texts' runs in a sorted vocabulary, and how many each has. There is always one: its edge."""
    each = [hashed_runs(text) for text in texts]
    hashes, starts = np.concatenate(each), np.cumsum([0, *map(len, each[:-1])])
    places = np.searchsorted(vocabulary, hashes) % len(vocabulary)
    is_known = vocabulary[places] == hashes
    return np.compress(is_known, places), np.add.reduceat(is_known.astype(np.intp), starts)


def closing_features(sentences: Sequence[Sentence], earlier_words: int = 0) -> Vectors:
    """How near each sentence is to the end of a long meeting, where work is handed out. They must be its last."""
    words = earlier_words + np.cumsum([sentence.words for sentence in sentences])
    is_long = np.clip((words[-1] - 1200) / 800, 0, 1)
    return np.asarray(is_long * np.exp((words - words[-1])[:, None] / CLOSING_WORDS), np.float32)


def turn_features(sentences: Sequence[Sentence], closing: Vectors | None = None) -> Vectors:
    meanings, steps = np.stack([sentence.vector for sentence in sentences]), range(1, LOOK_BACK + 1)
    speakers = np.array([hash(sentence.speaker) for sentence in sentences])
    back = np.zeros((len(sentences), 2 * LOOK_BACK + 1), np.float32)
    for step in steps:
        back[step:, step - 1] = speakers[step:] == speakers[:-step]
        back[step:, LOOK_BACK + step - 1] = np.einsum("ij,ij->i", meanings[step:], meanings[:-step])
    back[:, -1] = [
        any(sentence.content & other.content for other in sentences[max(0, index - LOOK_BACK) : index])
        for index, sentence in enumerate(sentences)
    ]
    own = np.array([(s.index == 0, s.speaker is None, *s.shape) for s in sentences], np.float32)
    closing = np.zeros((len(sentences), len(CLOSING_WORDS)), np.float32) if closing is None else closing
    return np.hstack([back, own, closing])
