"""What the tagger should make of each sentence and token of a meeting, and the windows that it is trained on."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from minutestream.language.people import mention_of
from minutestream.language.vocabulary import content_words
from minutestream.models.tagger.outputs import KINDS, Pointer, Tag
from minutestream.models.tagger.tokens import MOST_TOKENS, Indexes, Window, fitting, tokenize
from minutestream.models.vectors import Vectors
from minutestream.schemas.tags import LineKind
from training.tagger.augment import Written
from training.tagger.corpus import Label, Meeting, Review, Span

OPTIONAL = 0.7  # the target for an item that minute-takers would differ on
RESTATED = 0.6  # the share of a label's target that its other statements get
UNLABELLED = 0.45  # the target for an item that the labels lack, and that a reviewer would keep
SUBJECT_REACH = 300  # characters
NEAR = 6  # utterances within which an owner or a deadline must be said
SHORT_WINDOWS = 0.15  # their share; a short meeting is one short window
SHORT_MEETING = 25  # sentences

NONE: list[int] = []


class Pointed(NamedTuple):
    """The tokens that are right for each pointer of one line. A pointer that is left out is not trained."""

    sentence: int
    kind: LineKind
    tokens: dict[Pointer, list[int]]


@dataclass
class Example:
    ids: list[int]
    segments: Indexes
    pooling: Vectors
    sentence_targets: Vectors  # the target of each tag, and its weight
    token_targets: Vectors
    window: Window | None = None
    pointed: Sequence[Pointed] = ()

    @property
    def sentence_of(self) -> Indexes:
        return self.window.sentence_of if self.window else np.zeros(len(self.ids), np.int64)


class Targets:
    def __init__(self, meeting: Meeting, lines: Sequence[Written], tokenizer: Tokenizer) -> None:
        self._meeting, self._all = meeting, Window(tokenize(tokenizer, lines))
        places = [(lines[s.utterance], token) for s in self._all.sentences for token in s.tokens]
        self._starts = np.array([line.origins[token.start] for line, token in places])
        self._ends = np.array([line.origins[token.end - 1] + 1 for line, token in places])
        self._is_word = np.array([any(map(str.isalnum, line.text[token.start : token.end])) for line, token in places])
        self.utterance_of = np.searchsorted(meeting.offsets, self._starts[self._all.markers], side="right") - 1
        self._sentences = np.zeros((len(self._all.sentences), len(Tag), 2), np.float32)
        self._tokens = np.zeros((len(places), len(Tag), 2), np.float32)
        self._pointed: list[Pointed] = []
        self._mark_background()
        self._mark_topics()
        for label in meeting.labels.values():
            self._mark_surroundings(label)
        for label in meeting.labels.values():
            self._mark_statements(label)
        for review in meeting.reviews:
            self._mark_review(review)

    def examples(self, chance: random.Random) -> Iterator[Example]:
        """Windows that cover the meeting once, cut at other places each time."""
        sentences, first = self._all.sentences, 0
        while first < len(sentences):
            is_short = chance.random() < (0.5 if first == 0 and len(sentences) > SHORT_MEETING else SHORT_WINDOWS)
            size = chance.randint(50, 250) if is_short else chance.randint(320, MOST_TOKENS)
            end = first + max(1, fitting(sentences[first : first + size], size))
            yield self._example(first, end)
            first = end

    def _example(self, first: int, end: int) -> Example:
        window, offset = Window(self._all.sentences[first:end]), int(self._all.markers[first])
        inside, sentences = range(offset, offset + len(window.tokens)), self._sentences[first:end].copy()
        if end < len(self._all.sentences):
            sentences[-1, :, 1] *= 0.3  # its reply is cut off
        sentences[0, Tag.TOPIC_START, 1] = 0
        pointed = [
            Pointed(line.sentence - first, line.kind, dict(_within(line.tokens, inside)))
            for line in self._pointed
            if first <= line.sentence < end
        ]
        ids, tokens = [token.id for token in window.tokens], self._tokens[offset : inside.stop]
        return Example(ids, window.speaker_of, window.pooling, sentences, tokens, window, pointed)

    def _mark_background(self) -> None:
        """Whatever a source does not label is left out of the loss."""
        source, weights = self._meeting.source, self._sentences[:, :, 1]
        weights[:, : Tag.WORTH_NOTING] = 1
        if source == "talk":
            weights[:, Tag.POINT] = 0
        if source == "calls":
            weights[:, [Tag.HANDS_OVER, Tag.DROPPED]] = 0.1, 0
        weights[:, Tag.REVERSES] = 0
        self._sentences[self._in(self._meeting.dropped), Tag.DROPPED, 0] = 1
        for utterance in self._meeting.misleading:
            by_length = sorted(self._in([utterance]), key=lambda place: len(self._all.sentences[place].tokens))
            self._sentences[by_length[-1:], Tag.MISLEADS] = 1, 1

    def _mark_topics(self) -> None:
        topics = self._meeting.topics
        starts = [int(np.searchsorted(self.utterance_of, topic.start)) for topic in topics[1:]]
        for start in starts if self._meeting.source == "calls" else ():
            self._sentences[max(0, start - 1) : start + 3, Tag.TOPIC_START] = 0.25, 0.5  # readers differ by a line
        self._sentences[[start for start in starts if start < len(self._sentences)], Tag.TOPIC_START] = 1, 1
        ends = [*(topic.start for topic in topics[1:]), len(self._meeting.utterances)]
        for topic, end in zip(topics, ends, strict=True):
            within = self._meeting.between(topic.start, end)
            self._tokens[self._covering([within]), Tag.TITLE_WORD, 1] = 1
            for word in content_words(f"{topic.title} {topic.phrase}"):
                self._tokens[self._covering(self._found(word, within, ending="s?")), Tag.TITLE_WORD, 0] = 1
            if phrase := topic.phrase:
                self._tokens[self._covering([within]), Tag.TITLE_START :, 1] = 1
                for tokens in filter(len, (self._covering([span]) for span in self._found(phrase, within))):
                    self._tokens[tokens[0], Tag.TITLE_START, 0] = self._tokens[tokens[-1], Tag.TITLE_END, 0] = 1

    def _mark_surroundings(self, label: Label) -> None:
        """A label names whole utterances, so their other sentences are weak negatives at most."""
        sentences = self._in([*label.utterances, *label.replies, *label.handovers])
        self._sentences[self._in(label.utterances), KINDS.index(label.kind), 1] = 0.3
        if label.kind in ("decision", "task"):
            about = Tag.ABOUT_TASK if label.kind == "task" else Tag.ABOUT_DECISION
            self._sentences[sentences, about, 0] = OPTIONAL if label.is_optional else 1
            later = (place for place in label.utterances if 0 < place - label.utterances[0] <= 3)
            short = [place for place in later if len(content_words(self._meeting.utterances[place].text)) <= 3]
            self._sentences[self._in([*label.replies, *short]), Tag.CONFIRMS, 0] = 1
        if label.kind == "decision" and self._meeting.source != "halting":
            self._sentences[sentences, Tag.MOTION : Tag.VOTE + 1, 1] = 0

    def _mark_statements(self, label: Label) -> None:
        tag, target = KINDS.index(label.kind), OPTIONAL if label.is_optional else 1.0
        statements = [
            found for place in label.utterances[:3] if (found := self._closest_sentence(label, place)) is not None
        ]
        words = self._covering(label.words)
        counts = np.bincount(self._all.sentence_of[words], minlength=1)
        if not (len(words) or statements):
            return
        main = int(counts.argmax()) if len(words) else statements[0]
        others = [*(s for s in statements if self.utterance_of[s] != self.utterance_of[main])]
        others += np.flatnonzero(counts > len(words) / 4).tolist()
        for sentence in others:
            self._sentences[sentence, tag] = max(self._sentences[sentence, tag, 0], RESTATED * target), 0.6
        self._sentences[main, tag] = target, 1.5
        if label.kind == "point" and self._meeting.source == "halting":
            self._sentences[main, [Tag.WORTH_NOTING, Tag.MISLEADS]] = (1, 0.3), (0, 1)
        if label.kind == "decision" and self._meeting.source != "calls":
            self._sentences[main, Tag.REVERSES] = label.reverses, 1
        elif label.kind == "decision":
            self._sentences[main, Tag.REVERSES] = 0, 0.3
        pointers = self._wording(words, label.subject) | self._assignment(label, main, label.handovers)
        self._pointed.append(Pointed(main, label.kind, pointers))
        for place in label.handovers[-1:]:
            if (handover := self._closest_sentence(label, place)) is not None:
                self._sentences[handover, Tag.HANDS_OVER] = 1, 1.5
                self._pointed.append(Pointed(handover, "task", self._assignment(label, handover, ())))

    def _mark_review(self, review: Review) -> None:
        """The labels have only a meeting's best lines. A review also tells the fair from the junk and the false."""
        if not len(words := self._covering(review.words)):
            return
        sentence = int(np.bincount(self._all.sentence_of[words]).argmax())
        targets, tag = self._sentences[sentence], KINDS.index(review.kind)
        is_sound = review.mark not in ("junk", "false")
        if review.kind == "point":
            targets[[Tag.WORTH_NOTING, Tag.MISLEADS]] = (is_sound, 1), (review.mark == "false", 1)
        elif targets[tag, 0] == 0:
            targets[tag] = UNLABELLED * is_sound, 1
        if review.kind in ("decision", "task"):
            targets[Tag.DROPPED] = review.mark == "false", 1
        is_pointed = any(line.sentence == sentence and line.kind == review.kind for line in self._pointed)
        if review.mark in ("send", "edit") and not is_pointed:
            self._pointed.append(Pointed(sentence, review.kind, self._wording(words, review.subject)))

    def _wording(self, words: Indexes, subject: Sequence[Span]) -> dict[Pointer, list[int]]:
        if not len(words):
            return {}
        between = words[0] + np.flatnonzero(self._is_word[words[0] : words[-1] + 1])
        self._tokens[between, Tag.KEEP] = 0, 1
        self._tokens[words, Tag.KEEP, 0] = 1
        # Any mention of the subject is as good as the one that was labelled.
        phrase = (subject[0][0], subject[-1][1]) if subject else (0, 0)
        within = (max(0, phrase[0] - SUBJECT_REACH), int(self._starts[words[0]]))
        others = self._found(self._meeting.text[slice(*phrase)], within) if subject else []
        mentions = [tokens for span in (phrase, *others) if len(tokens := self._covering([span]))]
        return {
            Pointer.START: [int(words[0])],
            Pointer.END: [int(words[-1])],
            Pointer.SUBJECT_START: sorted({int(tokens[0]) for tokens in mentions}),
            Pointer.SUBJECT_END: sorted({int(tokens[-1]) for tokens in mentions}),
        }

    def _assignment(self, label: Label, sentence: int, handovers: Sequence[int]) -> dict[Pointer, list[int]]:
        """The label has the last owner, who is not known yet where a task is handed over much later."""
        here = int(self.utterance_of[sentence])
        if label.kind != "task" or any(place > here + 3 for place in handovers):
            return {}
        near = self._meeting.between(here - NEAR // 2, here + NEAR)
        pointers = {Pointer.OWNER: self._owner(label.owner, near) if label.owner else NONE}
        if label.owner and not pointers[Pointer.OWNER] and self._all.sentences[sentence].speaker:
            pointers = {}
        if not label.due_text:
            return pointers | {Pointer.DEADLINE_START: NONE, Pointer.DEADLINE_END: NONE}
        start = self._starts[self._all.markers[sentence]]
        nearest = sorted(self._found(label.due_text, near), key=lambda span: abs(span[0] - start))[:1]
        if due := self._covering(nearest).tolist():
            pointers |= {Pointer.DEADLINE_START: due[:1], Pointer.DEADLINE_END: due[-1:]}
        return pointers

    def _owner(self, owner: str, near: Span) -> list[int]:
        first, end = np.searchsorted(self._starts[self._all.markers], near)
        spoken = [int(self._all.markers[s]) for s in range(first, end) if self._all.sentences[s].speaker == owner]
        named, start = [], near[0]
        while found := mention_of(owner, self._meeting.text[start : near[1]]):
            named += self._covering([(start + found.start(), start + found.end())])[:1].tolist()
            start += found.end()
        return spoken + named

    def _closest_sentence(self, label: Label, utterance: int) -> int | None:
        """The sentence of an utterance that shares most words with the label."""

        def shared(sentence: int) -> tuple[int, int]:
            first = self._all.markers[sentence]
            last = first + len(self._all.sentences[sentence].tokens) - 1
            said = content_words(self._meeting.text[self._starts[first] : self._ends[last]])
            return len(said & content_words(label.text)), len(said)

        return max(self._in([utterance]).tolist(), key=shared, default=None)

    def _in(self, utterances: Sequence[int]) -> Indexes:
        return np.flatnonzero(np.isin(self.utterance_of, utterances))

    def _found(self, words: str, within: Span, ending: str = "") -> list[Span]:
        pattern = re.compile(rf"(?<![a-z]){re.escape(words)}{ending}(?![a-z])", re.IGNORECASE)
        return [found.span() for found in pattern.finditer(self._meeting.text, *within)]

    def _covering(self, spans: Sequence[Span]) -> Indexes:
        """The tokens of words, and not of punctuation, that touch any of the spans."""
        touching: list[NDArray[np.intp]] = [np.array([], np.intp)]
        for start, end in spans:
            first, stop = np.searchsorted(self._starts, [start, end])
            near = np.arange(max(0, first - 1), stop)
            touching.append(near[self._is_word[near] & (self._ends[near] > start)])
        return np.unique(np.concatenate(touching))


def _within(pointers: dict[Pointer, list[int]], window: range) -> Iterator[tuple[Pointer, list[int]]]:
    for pointer, tokens in pointers.items():
        inside = [token - window.start for token in tokens if token in window]
        if inside or not tokens:
            yield pointer, inside
