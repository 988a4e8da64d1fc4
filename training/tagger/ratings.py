"""Finished lines, each with how well it reads alone. They train the tagger's check on its own wording."""

from collections.abc import Iterator, Sequence

import numpy as np
from tokenizers import Tokenizer

from minutestream.language.editing import as_line, as_title, with_subject
from minutestream.models.tagger.outputs import Tag, segment_of
from minutestream.models.tagger.tokens import tokenize_line
from minutestream.schemas.tags import LineKind
from training.tagger.corpus import Meeting, Review
from training.tagger.targets import Example

TARGETS = {"send": 1.0, "edit": 0.75, "unclear": 0.15, "junk": 0.0}  # a false line may read well
WEIGHT = 1.5


def rated_lines(meetings: Sequence[Meeting], tokenizer: Tokenizer) -> Iterator[Example]:
    for meeting in meetings:
        for review in meeting.reviews:
            if review.mark in TARGETS:
                yield _example(tokenizer, review.kind, _written(meeting, review), TARGETS[review.mark])


def with_and_without_subjects(meeting: Meeting) -> Iterator[Review]:
    """An edit target has a subject only where it needs one."""
    for label in meeting.labels.values():
        if label.subject and label.kind in ("decision", "task"):
            yield Review(label.kind, "edit", label.words, label.subject)
            yield Review(label.kind, "unclear", label.words, [])


def _written(meeting: Meeting, review: Review) -> str:
    pieces = [meeting.text[start:end] for start, end in review.words]
    if review.kind == "title":
        return as_title(" ".join(pieces))
    subject = " ".join(meeting.text[start:end] for start, end in review.subject)
    return with_subject(as_line(review.kind, pieces), subject)


def _example(tokenizer: Tokenizer, kind: LineKind, text: str, target: float) -> Example:
    ids = tokenize_line(tokenizer, text)
    pooling = np.full((1, len(ids)), 0.5 / len(ids), np.float32)
    pooling[0, 0] += 0.5
    targets = np.zeros((1, len(Tag), 2), np.float32)
    targets[0, Tag.READS_ALONE] = target, WEIGHT
    return Example(
        ids, np.full(len(ids), segment_of(kind)), pooling, targets, np.zeros((len(ids), len(Tag), 2), np.float32)
    )
