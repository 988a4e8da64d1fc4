"""What the network's output for each token means. Training and tagging both read it through this module."""

from enum import IntEnum
from typing import Any, get_args

import numpy as np

from minutestream.models.tagger.tokens import SPEAKER_SLOTS, Indexes, Window
from minutestream.schemas.tags import LineKind

Array = Any  # of NumPy when tagging, and of PyTorch when training

KINDS: tuple[LineKind, ...] = get_args(LineKind)


class Tag(IntEnum):
    """Logits. The first are of a sentence, pooled from its tokens; the last are of single tokens."""

    DECISION = 0  # these six follow the order of LineKind: the sentence is the one that says it
    TASK = 1
    QUESTION = 2
    POINT = 3
    MOTION = 4
    VOTE = 5
    ABOUT_DECISION = 6  # it proposes, repeats or confirms one
    ABOUT_TASK = 7
    CONFIRMS = 8
    HANDS_OVER = 9
    REVERSES = 10
    DROPPED = 11  # a proposal or a request that comes to nothing
    TOPIC_START = 12
    # The next two are auxiliary targets. Tagging does not read them.
    WORTH_NOTING = 13  # of a likely key point: a reader of the whole talk would keep it
    MISLEADS = 14  # of a likely key point: it is quoted, imagined or corrected later, so alone it would be false
    READS_ALONE = 15  # of a finished line
    KEEP = 16
    TITLE_WORD = 17
    TITLE_START = 18
    TITLE_END = 19


class Pointer(IntEnum):
    """From the sentence that says a line, to a token of the window or to none."""

    START = 0
    END = 1
    SUBJECT_START = 2
    SUBJECT_END = 3
    OWNER = 4  # a name, or the marker of a sentence that the owner speaks
    DEADLINE_START = 5
    DEADLINE_END = 6


POINTER_WIDTH = 32
FARTHEST = 8  # sentences; greater distances share one bias

QUERIES = slice(len(Tag), len(Tag) + len(Pointer) * POINTER_WIDTH)
KEYS = slice(QUERIES.stop, QUERIES.stop + len(Pointer) * POINTER_WIDTH)
WIDTH = KEYS.stop

SEGMENTS = 1 + SPEAKER_SLOTS + len(KINDS)
DISTANCES = 2 * (2 * FARTHEST + 1)


def segment_of(kind: LineKind) -> int:
    """A finished line carries its kind where talk carries its speaker."""
    return 1 + SPEAKER_SLOTS + KINDS.index(kind)


def distances(window: Window, sentence: int) -> Indexes:
    """For each token, how many sentences it is from this one, and whether the same person speaks it."""
    steps = np.clip(window.sentence_of - sentence, -FARTHEST, FARTHEST) + FARTHEST
    return np.asarray(2 * steps + (window.speaker_of == window.speaker_of[window.markers[sentence]]))


def pointer_logits(outputs: Array, pooled: Array, kind_query: Array, distance_bias: Array) -> Array:
    """A row for each pointer of one sentence, with a logit for each token. None has the logit 0."""
    queries = pooled[QUERIES].reshape(len(Pointer), POINTER_WIDTH) + kind_query
    keys = outputs[:, KEYS].reshape(-1, len(Pointer), POINTER_WIDTH)
    return (keys * queries).sum(-1).T / POINTER_WIDTH**0.5 + distance_bias
