"""From the network's predictions for a window to lines of minutes. Words are chosen and left out, and never added."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from minutestream.language.cues import (
    announces_decision,
    is_no_statement,
    is_tentative,
    is_unsure,
    recalls_decision,
    reports_done,
    takes_on_work,
)
from minutestream.language.editing import as_title, dates_another_clause
from minutestream.language.vocabulary import content_words
from minutestream.models.tagger.assignment import deadline_of, owner_of
from minutestream.models.tagger.outputs import KINDS, Tag
from minutestream.models.tagger.predictions import Predictions
from minutestream.models.tagger.wording import LONGEST_PHRASE, Clarity, clearest_wording
from minutestream.models.vectors import Vectors
from minutestream.schemas.tags import LineKind, TaggedLine

# The least likelihood at which a line is worded at all. The minutes agent has the thresholds for printing one.
WORTH_WORDING: dict[LineKind, float] = {
    "decision": 0.05,
    "task": 0.05,
    "question": 0.25,
    "point": 0.16,
    "motion": 0.2,
    "vote": 0.3,
    "title": 0.02,
}
DOUBT = 0.45  # what is left of a likelihood, where the wording speaks against it
HANDS_OVER = 0.15
MAY_BE_DROPPED = 0.2
TITLES = 2  # for each window


class Decoder:
    def __init__(self, predictions: Predictions, speakers: Mapping[str, str], clarity: Clarity) -> None:
        self._predictions, self._speakers, self._clarity = predictions, speakers, clarity

    def lines(self, sentences: range) -> list[TaggedLine]:
        found = [
            self._line(sentence, kind, likelihood)
            for sentence in sentences
            for kind, likelihood in self._kinds(sentence)
        ]
        return [*filter(None, found), *self._titles(sentences)]

    def _kinds(self, sentence: int) -> Iterator[tuple[LineKind, float]]:
        """A sentence is a decision or a task, and not both. Doubt between those two is no doubt that it matters."""
        tags = self._predictions.sentences[sentence].tolist()
        is_task = tags[Tag.TASK] > tags[Tag.DECISION] or tags[Tag.HANDS_OVER] > tags[Tag.DECISION]
        larger, smaller = sorted((tags[Tag.DECISION], tags[Tag.TASK]), reverse=True)
        likelihoods: dict[LineKind, float] = {"task" if is_task else "decision": larger + (1 - larger) * smaller / 2}
        likelihoods |= {kind: tags[KINDS.index(kind)] for kind in ("question", "point", "motion", "vote")}
        for kind, likelihood in likelihoods.items():
            if likelihood >= WORTH_WORDING[kind] and self._is_doubtful(sentence, kind):
                likelihood *= DOUBT
            if likelihood >= WORTH_WORDING[kind] or (kind == "task" and tags[Tag.HANDS_OVER] >= HANDS_OVER):
                yield kind, likelihood

    def _is_doubtful(self, sentence: int, kind: LineKind) -> bool:
        """Whether it may come to nothing, or its wording shows one of the tagger's known mistakes."""
        predictions = self._predictions
        said, *replies = map(predictions.text, [sentence, *predictions.replies(sentence)])
        if kind == "question":  # it was answered
            return not any(map(is_unsure, [said, *replies]))
        if kind == "point":
            return is_no_statement(predictions.words.whole_sentence(sentence))
        if kind == "decision" and announces_decision(said):  # it needs no assent
            return recalls_decision(said)
        if kind in ("decision", "task") and predictions.sentences[sentence, Tag.DROPPED] >= MAY_BE_DROPPED:
            return True
        if kind not in ("decision", "task") or predictions.confirmations(sentence):
            return recalls_decision(said) and kind == "decision"
        if kind == "task":  # nobody took it on, or it is an old one that is read out
            return not takes_on_work(predictions.words.whole_sentence(sentence)) or any(map(reports_done, replies[:2]))
        logits = predictions.sentence_logits[:, Tag.DECISION]
        is_reason = any(logits[later] > logits[sentence] for later in predictions.replies(sentence)[:2])
        return is_reason or recalls_decision(said) or is_tentative(said)

    def _line(self, sentence: int, kind: LineKind, likelihood: float) -> TaggedLine | None:
        predictions = self._predictions
        pointers = predictions.pointers(sentence, kind)
        line, cited = TaggedLine(kind, "", round(likelihood, 3), 0.0, ()), list[int]()
        if kind == "task":
            line, cited = self._assigned(line, sentence, pointers)
        elif kind == "decision":
            line = replace(line, reverses=round(float(predictions.sentences[sentence, Tag.REVERSES]), 3))
        if kind in ("decision", "task"):
            cited += predictions.confirmations(sentence)
        wording = clearest_wording(predictions, line, sentence, pointers, self._clarity)
        if not wording or not (content_words(wording.text) or kind in ("vote", "task")):
            return None
        if line.due_text and dates_another_clause(predictions.text(sentence), line.due_text, wording.text):
            line = replace(line, due_text=None)
        utterances = self._ids([sentence, *predictions.window.sentence_of[wording.tokens], *cited])
        return replace(line, text=wording.text, clarity=wording.clarity, utterances=utterances)

    def _assigned(self, line: TaggedLine, sentence: int, pointers: Vectors) -> tuple[TaggedLine, list[int]]:
        """The task with its owner and deadline, and the sentence that says the deadline."""
        predictions = self._predictions
        owner = owner_of(predictions, sentence, pointers, self._speakers)
        spoken = [place for place, said in enumerate(predictions.window.sentences) if owner and said.speaker == owner]
        nearest = min(spoken, key=lambda place: abs(place - sentence), default=None)
        deadline = deadline_of(predictions, sentence, pointers)
        line = replace(
            line,
            owner=owner,
            owner_utterance=None if nearest is None else predictions.utterance(nearest).id,
            due_text=deadline.words if deadline else None,
            hands_over=round(float(predictions.sentences[sentence, Tag.HANDS_OVER]), 3),
        )
        return line, [deadline.sentence] if deadline else []

    def _titles(self, sentences: range) -> Iterator[TaggedLine]:
        words, tags, places = self._predictions.words, self._predictions.tokens, self._predictions.window.sentence_of
        is_free = np.isin(places, sentences)
        for _ in range(TITLES):
            starts, ends = (tags[:, tag] * is_free for tag in (Tag.TITLE_START, Tag.TITLE_END))
            span, edges = words.best_span(starts, ends, LONGEST_PHRASE, within_sentence=True)
            likelihood = edges**0.5 * float(tags[span, Tag.TITLE_WORD].mean()) ** 0.5
            if likelihood < WORTH_WORDING["title"]:
                return
            is_free[span] = False
            if text := as_title(words.text(span)):
                clarity = round(self._clarity("title", text), 3)
                yield TaggedLine("title", text, round(likelihood, 3), clarity, self._ids([places[span.start]]))

    def _ids(self, sentences: Iterable[int]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._predictions.utterance(sentence).id for sentence in sentences))
