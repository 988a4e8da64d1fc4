"""Finished lines, each with how well it reads alone. They train the tagger's check on its own wording."""

import json
from collections.abc import Iterator, Sequence

import numpy as np
from tokenizers import Tokenizer

from minutestream.language.editing import as_line, as_title, with_subject
from minutestream.models.tagger.outputs import Tag, segment_of
from minutestream.models.tagger.tokens import tokenize_line
from minutestream.schemas.tags import LineKind
from training.tagger.corpus import TRAINING, Meeting, Span
from training.tagger.targets import Example

TARGETS = {"send": 1.0, "edit": 0.75, "junk": 0.0}
RATED_WEIGHT, TARGET_WEIGHT = 1.5, 0.5  # edit targets are nearly all good, and better than the tagger's own lines


def rated_lines(meetings: Sequence[Meeting], tokenizer: Tokenizer) -> Iterator[Example]:
    """Lines that earlier taggers wrote, rated by a reader who saw nothing else."""
    by_name = {meeting.name: meeting for meeting in meetings}
    for row in map(json.loads, (TRAINING / "labels/ratings.jsonl").read_text("utf-8").splitlines()):
        meeting = by_name.get(row["meeting"])
        for kind, mark, words, subject in row["lines"] if meeting else ():
            assert meeting
            text = _written(meeting, kind, meeting.spans(words), meeting.spans(subject))
            yield _example(tokenizer, kind, text, TARGETS[mark], RATED_WEIGHT)


def edit_targets(meetings: Sequence[Meeting], tokenizer: Tokenizer) -> Iterator[Example]:
    for meeting in meetings:
        for label in meeting.labels.values():
            if label.mark:
                text = _written(meeting, label.kind, label.words, label.subject)
                yield _example(tokenizer, label.kind, text, TARGETS[label.mark], TARGET_WEIGHT)
            if label.mark and label.subject:  # it was given one because it is not clear without
                yield _example(
                    tokenizer, label.kind, _written(meeting, label.kind, label.words, []), 0.25, TARGET_WEIGHT
                )


def _written(meeting: Meeting, kind: LineKind, words: Sequence[Span], subject: Sequence[Span]) -> str:
    pieces = [meeting.text[start:end] for start, end in words]
    if kind == "title":
        return as_title(" ".join(pieces))
    return with_subject(as_line(kind, pieces), " ".join(meeting.text[start:end] for start, end in subject))


def _example(tokenizer: Tokenizer, kind: LineKind, text: str, target: float, weight: float) -> Example:
    ids = tokenize_line(tokenizer, text)
    pooling = np.full((1, len(ids)), 0.5 / len(ids), np.float32)
    pooling[0, 0] += 0.5
    targets = np.zeros((1, len(Tag), 2), np.float32)
    targets[0, Tag.READS_ALONE] = target, weight
    return Example(
        ids, np.full(len(ids), segment_of(kind)), pooling, targets, np.zeros((len(ids), len(Tag), 2), np.float32)
    )
