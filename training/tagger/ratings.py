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
WEIGHT = 1.5


def rated_lines(meetings: Sequence[Meeting], tokenizer: Tokenizer) -> Iterator[Example]:
    """Lines that earlier taggers wrote, rated by a reader who saw nothing else."""
    by_name = {meeting.name: meeting for meeting in meetings}
    for row in map(json.loads, (TRAINING / "labels/ratings.jsonl").read_text("utf-8").splitlines()):
        meeting = by_name.get(row["meeting"])
        for kind, mark, words, subject in row["lines"] if meeting else ():
            assert meeting
            text = _written(meeting, kind, meeting.spans(words), meeting.spans(subject))
            yield _example(tokenizer, kind, text, TARGETS[mark], WEIGHT)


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
