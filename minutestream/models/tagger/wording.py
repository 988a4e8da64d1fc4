"""The words of one line: its clause, less its fillers, and with its subject in front where it needs one."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from minutestream.language.deadlines import find_deadline
from minutestream.language.editing import as_line, can_drop, to_punctuation, with_qualifiers, with_subject
from minutestream.language.text import count_words
from minutestream.language.wording import without_deadline
from minutestream.models.tagger.outputs import Pointer, Tag
from minutestream.models.tagger.predictions import LIKELY, Predictions
from minutestream.models.vectors import Vectors
from minutestream.schemas.tags import LineKind, TaggedLine

LONGEST_LINE, LONGEST_PHRASE = 56, 12  # tokens
WORTH_CHECKING = 0.3  # a less likely item is at most suggested, so its clarity is not worth the time
RAMBLING = 36  # words; a longer line is never clear
CLEAR_ENOUGH, WORTH_WIDENING, WIDENING_MARGIN = 0.42, 0.4, 0.1
LIKELY_SUBJECT = 0.7  # a wrong one makes a false line
SUBJECT_REACH = 5  # sentences
SUBJECT_BONUS = 0.5  # what the pointer's probability counts beside the gain in clarity
WORTH_KEEPING = 0.35

Clarity = Callable[[LineKind, str], float]


class Wording(NamedTuple):
    text: str
    clarity: float
    tokens: list[int]


def clearest_wording(
    predictions: Predictions, line: TaggedLine, sentence: int, pointers: Vectors, clarity: Clarity
) -> Wording | None:
    """The clause alone, or with its subject in front. If neither is clear, more of its sentence is tried."""
    if not (clause := _clause(predictions, sentence, pointers)):
        return None
    may_be_printed = line.kind in ("point", "motion") or (line.kind != "vote" and line.likelihood >= WORTH_CHECKING)

    def worded(span: range, subject: range = range(0)) -> Wording:
        kept = _kept(predictions, span, clause)
        text = _without_deadlines(as_line(line.kind, predictions.words.excerpt(kept)), line.due_text)
        if subject:
            text = with_subject(text, predictions.words.text(subject))
        is_checked = may_be_printed and 0 < count_words(text) <= RAMBLING
        return Wording(text, round(clarity(line.kind, text), 3) if is_checked else 0.0, [*kept, *subject])

    best = worded(clause)
    if line.kind == "vote":
        return best
    subject, likelihood = _subject(predictions, clause, pointers)
    if line.kind != "point" and likelihood >= max(LIKELY_SUBJECT, best.clarity):
        named = worded(clause, subject)
        if named.text != best.text and named.clarity + SUBJECT_BONUS * (likelihood - LIKELY) > best.clarity:
            best = named
    if best.clarity < CLEAR_ENOUGH and line.likelihood >= WORTH_WIDENING:
        widened = max(map(worded, predictions.words.wider(clause)), key=lambda other: other.clarity, default=best)
        if widened.clarity > best.clarity + WIDENING_MARGIN:
            return widened
    return best


def _clause(predictions: Predictions, sentence: int, pointers: Vectors) -> range | None:
    """The likeliest stretch of one speaker's words that touches the sentence."""
    places, turn = predictions.window.sentence_of, predictions.words.turn_of(sentence)
    starts = pointers[Pointer.START] * turn * (places <= sentence)
    ends = pointers[Pointer.END] * turn * (places >= sentence)
    span, likelihood = predictions.words.best_span(starts, ends, LONGEST_LINE)
    return span if likelihood else None


def _subject(predictions: Predictions, clause: range, pointers: Vectors) -> tuple[range, float]:
    starts, ends = pointers[Pointer.SUBJECT_START], pointers[Pointer.SUBJECT_END]
    subject, _ = predictions.words.best_span(starts, ends, LONGEST_PHRASE, within_sentence=True)
    places = predictions.window.sentence_of
    mentions = predictions.words.mentions(subject)  # the pointer's probability is shared out among them
    tokens = sorted({token for mention in mentions for token in mention})
    nearest = min(mentions, key=lambda mention: abs(mention.start - clause.start))
    is_near = places[clause.start] - places[nearest.start] <= SUBJECT_REACH
    return nearest, float(min(starts[tokens].sum(), ends[tokens].sum())) if is_near else 0.0


def _kept(predictions: Predictions, span: range, clause: range) -> list[int]:
    """The span with each denial and condition that bears on it, less the fillers inside the clause."""
    words = predictions.words
    span = words.widened(span, *to_punctuation(*words.rest_of_sentence(span)))
    before, after = words.rest_of_sentence(span)
    span = words.widened(span, *with_qualifiers(before, words.text(span), after))
    kept, wanted = list[int](), np.ones(len(predictions.tokens), bool)
    wanted[clause[1:-1]] = predictions.tokens[clause[1:-1], Tag.KEEP] >= WORTH_KEEPING
    for is_wanted, run in words.runs(span, wanted):
        if is_wanted or not can_drop(words.text(run), words.text(range(run.stop, span.stop))):
            kept += run
    return kept or list(span)


def _without_deadlines(text: str, due_text: str | None) -> str:
    """The line's own deadline goes too, where a later one has replaced it."""
    if not due_text:
        return text
    text = without_deadline(text, due_text)
    own = find_deadline(text)
    return without_deadline(text, own.words) if own and own.is_marked else text
