"""From the network's outputs for a window to lines of minutes. Words are chosen and left out, and never added."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from minutestream.language.cues import (
    asks_another,
    claims_work,
    is_no_statement,
    is_tentative,
    is_unsure,
    only_asks,
    recalls_decision,
    reports_done,
    speaks_of_self,
    takes_it_alone,
    takes_on_work,
)
from minutestream.language.deadlines import deadline_around, find_deadline
from minutestream.language.editing import as_line, as_title, is_idle, with_qualifiers, with_subject
from minutestream.language.people import is_promise, mention_of, person_at, person_who_will
from minutestream.language.text import count_words, join
from minutestream.language.vocabulary import content_words
from minutestream.language.wording import without_deadline
from minutestream.models.network import sigmoid
from minutestream.models.tagger.outputs import KINDS, Pointer, Tag, distances, pointer_logits
from minutestream.models.tagger.tokens import Window
from minutestream.models.tagger.words import Words
from minutestream.models.vectors import Vectors
from minutestream.schemas.outputs import UtteranceRecorded
from minutestream.schemas.tags import LineKind, TaggedLine

# The least likelihood at which a line is worded at all. The minutes agent has the bars for printing one.
WORTH_WORDING: dict[LineKind, float] = {
    "decision": 0.05,
    "task": 0.05,
    "question": 0.25,
    "point": 0.14,
    "motion": 0.2,
    "vote": 0.3,
    "title": 0.02,
}
LONGEST_LINE, LONGEST_PHRASE = 56, 12  # tokens
WORTH_CHECKING = 0.14  # a less likely line is at most suggested, so its clarity is not worth the time
RAMBLING = 36  # words; a longer line is never clear
CLEAR_ENOUGH, WORTH_WIDENING, WIDENING_MARGIN = 0.4, 0.3, 0.15
POSSIBLE_SUBJECT = 0.4  # a wrong one makes a false line
SUBJECT_REACH = 5  # sentences
SUBJECT_BONUS = 0.5  # what the pointer's probability counts beside the gain in clarity
LIKELY_OWNER, SURE_OWNER = 0.6, 0.97  # where the wording bears it out, and where not
SURE_DEADLINE = 0.45
AFTERTHOUGHT = 10  # words; a longer sentence dates a task only if it accepts it
LIKELY = 0.5
DOUBT = 0.35  # what is left of a likelihood, where the wording speaks against it
WORTH_KEEPING = 0.35
HANDS_OVER = 0.15
REPLIES = 3  # sentences in which a confirmation is looked for
TITLES = 2  # for each window


class _Wording(NamedTuple):
    text: str
    clarity: float
    tokens: list[int]


class Decoder:
    def __init__(
        self,
        window: Window,
        outputs: Vectors,
        weights: Mapping[str, Vectors],
        utterances: Sequence[UtteranceRecorded],
        speakers: Mapping[str, str],
        clarity: Callable[[LineKind, str], float],
    ) -> None:
        self._window, self._outputs, self._weights, self._clarity = window, outputs, weights, clarity
        self._utterances, self._speakers, self._words = utterances, speakers, Words(window, utterances)
        self._pooled = window.pooling @ outputs
        self._of_sentences, self._of_tokens = sigmoid(self._pooled[:, : len(Tag)]), sigmoid(outputs[:, : len(Tag)])

    def topic_start(self, sentence: int) -> float:
        return float(self._pooled[sentence, Tag.TOPIC_START])

    def lines(self, sentences: range) -> list[TaggedLine]:
        found = [
            self._line(sentence, kind, likelihood)
            for sentence in sentences
            for kind, likelihood in self._kinds(sentence)
        ]
        return [*filter(None, found), *self._titles(sentences)]

    def _kinds(self, sentence: int) -> Iterator[tuple[LineKind, float]]:
        """A sentence is a decision or a task, and not both. Doubt between those two is no doubt that it matters."""
        tags = self._of_sentences[sentence].tolist()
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
        """Whether the wording shows one of the tagger's known mistakes."""
        following = range(sentence, min(sentence + 1 + REPLIES, len(self._window.sentences)))
        said, *replies = map(self._sentence, following)
        if kind == "question":  # it was answered
            return not any(map(is_unsure, [said, *replies]))
        if kind == "point":
            return is_no_statement(self._words.whole_sentence(sentence))
        if kind not in ("decision", "task") or self._confirmations(sentence):
            return recalls_decision(said) and kind == "decision"
        if kind == "task":  # nobody took it on, or it is an old one that is read out
            return not takes_on_work(self._words.whole_sentence(sentence)) or any(map(reports_done, replies[:2]))
        logits = self._pooled[:, Tag.DECISION]
        is_reason = any(logits[place] > logits[sentence] for place in following[1:3])  # for the decision that follows
        return is_reason or recalls_decision(said) or is_tentative(said)

    def _sentence(self, sentence: int) -> str:
        return self._words.text(self._words.tokens_of(sentence))

    def _line(self, sentence: int, kind: LineKind, likelihood: float) -> TaggedLine | None:
        pointers = self._pointers(sentence, kind)
        if not (span := self._clause(sentence, pointers)):
            return None
        line, cited = TaggedLine(kind, "", round(likelihood, 3), 0.0, ()), list[int]()
        if kind == "task":
            line, cited = self._assigned(line, sentence, pointers)
        elif kind == "decision":
            line = replace(line, reverses=round(float(self._of_sentences[sentence, Tag.REVERSES]), 3))
        if kind in ("decision", "task"):
            cited += self._confirmations(sentence)
        best = self._clearest(line, span, pointers)
        if not content_words(best.text) and kind not in ("vote", "task"):
            return None
        utterances = self._ids([int(self._window.markers[sentence]), *best.tokens, *cited])
        return replace(line, text=best.text, clarity=best.clarity, utterances=utterances)

    def _pointers(self, sentence: int, kind: LineKind) -> Vectors:
        """For each pointer, the probability of each token. What is left is that of none."""
        bias = self._weights["distance_bias"][:, distances(self._window, sentence)]
        query = self._weights["kind_queries"][KINDS.index(kind)]
        logits = pointer_logits(self._outputs, self._pooled[sentence], query, bias)
        return np.asarray(np.exp(logits - np.logaddexp.reduce(logits, axis=1, initial=0, keepdims=True)))

    def _clause(self, sentence: int, pointers: Vectors) -> range | None:
        """The likeliest stretch of one speaker's words that touches the sentence."""
        places, turn = self._window.sentence_of, self._words.turn_of(sentence)
        starts = pointers[Pointer.START] * turn * (places <= sentence)
        ends = pointers[Pointer.END] * turn * (places >= sentence)
        span, likelihood = self._words.best_span(starts, ends, LONGEST_LINE)
        return span if likelihood else None

    def _qualified(self, span: range) -> range:
        """With each denial and condition that bears on it."""
        before, after = self._words.rest_of_sentence(span)
        return self._words.widened(span, *with_qualifiers(before, self._words.text(span), after))

    def _kept(self, span: range, clause: range) -> list[int]:
        """The span's tokens, less each run of words that the tagger would drop and that can safely go.

        It drops words only inside the clause that it chose.
        """
        kept, wanted = list[int](), np.ones(len(self._outputs), bool)
        wanted[clause[1:-1]] = self._of_tokens[clause[1:-1], Tag.KEEP] >= WORTH_KEEPING
        for is_wanted, run in self._words.runs(span, wanted):
            if is_wanted or not is_idle(self._words.text(run), self._words.text(range(run.stop, span.stop))):
                kept += run
        return kept or list(span)

    def _clearest(self, line: TaggedLine, span: range, pointers: Vectors) -> _Wording:
        """The clause alone, or with its subject in front. If neither is clear, more of its sentence is tried."""
        best = self._worded(line, span, span)
        starts, ends = pointers[Pointer.SUBJECT_START], pointers[Pointer.SUBJECT_END]
        subject, _ = self._words.best_span(starts, ends, LONGEST_PHRASE, within_sentence=True)
        likelihood = float(min(starts[subject].sum(), ends[subject].sum()))
        is_near = self._window.sentence_of[span.start] - self._window.sentence_of[subject.start] <= SUBJECT_REACH
        if is_near and likelihood >= max(POSSIBLE_SUBJECT, best.clarity) and line.kind != "vote":
            named = self._worded(line, span, span, subject)
            if named.text != best.text and named.clarity + SUBJECT_BONUS * (likelihood - LIKELY) > best.clarity:
                best = named
        if best.clarity < CLEAR_ENOUGH and line.likelihood >= WORTH_WIDENING:
            wider = (self._worded(line, span, other) for other in self._words.wider(span))
            clearest = max(wider, key=lambda wording: wording.clarity, default=best)
            if clearest.clarity > best.clarity + WIDENING_MARGIN:
                return clearest
        return best

    def _worded(self, line: TaggedLine, clause: range, span: range, subject: range = range(0)) -> _Wording:
        kept = self._kept(self._qualified(span), clause)
        text = as_line(line.kind, self._words.excerpt(kept))
        if line.due_text:  # its own deadline goes too, which a later one may have replaced
            text = without_deadline(text, line.due_text)
            if (own := find_deadline(text)) and own.is_marked:
                text = without_deadline(text, own.words)
        if subject:
            text = with_subject(text, self._words.text(subject))
        if line.kind == "vote":
            return _Wording(text, 1.0, kept)
        is_checked = line.likelihood >= WORTH_CHECKING and 0 < count_words(text) <= RAMBLING
        return _Wording(text, round(self._clarity(line.kind, text), 3) if is_checked else 0.0, [*kept, *subject])

    def _assigned(self, line: TaggedLine, sentence: int, pointers: Vectors) -> tuple[TaggedLine, list[int]]:
        """The task with its owner and deadline, and the tokens that say them."""
        owner, spoken = self._owner(sentence, pointers[Pointer.OWNER])
        due_text, due_at = self._deadline(sentence, pointers)
        line = replace(
            line,
            owner=owner,
            owner_utterance=next(iter(self._ids(spoken)), None),
            due_text=due_text,
            hands_over=round(float(self._of_sentences[sentence, Tag.HANDS_OVER]), 3),
        )
        return line, due_at

    def _owner(self, sentence: int, likelihoods: Vectors) -> tuple[str | None, list[int]]:
        """A person may be pointed at through their name and through their own sentences. Those add up."""
        if self._of_sentences[sentence, Tag.HANDS_OVER] >= LIKELY and claims_work(self._sentence(sentence)):
            return self._window.sentences[sentence].speaker, [int(self._window.markers[sentence])]
        people: dict[str, float] = {}
        for token in np.flatnonzero(likelihoods > 0.02).tolist():
            said = self._window.sentences[self._window.sentence_of[token]]
            if token in self._window.markers:
                person = said.speaker
            else:
                person = person_at(
                    self._utterances[said.utterance].text, self._window.tokens[token].start, self._speakers
                )
            if person:
                people[person] = people.get(person, 0.0) + float(likelihoods[token])
        owner = max(people, key=people.__getitem__, default=None)
        if owner is None or people[owner] < (LIKELY_OWNER if self._sounds_like_owner(sentence, owner) else SURE_OWNER):
            owner = person_who_will(self._sentence(sentence), self._speakers)
        if owner is None:
            return None, []
        if owner == self._window.sentences[sentence].speaker and only_asks(self._sentence(sentence)):
            return None, []
        own = [place for place, said in enumerate(self._window.sentences) if said.speaker == owner]
        nearest = sorted(own, key=lambda place: abs(place - sentence))[:1]
        return owner, self._window.markers[nearest].tolist()

    def _sounds_like_owner(self, sentence: int, person: str) -> bool:
        """They promise it, are named for it, or accept it in a reply."""
        sentences, said = self._window.sentences, self._words.whole_sentence(sentence)
        if sentences[sentence].speaker == person:
            return speaks_of_self(said) and not asks_another(said)
        if takes_it_alone(said) and not mention_of(person, said):
            return False
        if mention_of(person, join([self._sentence(max(0, sentence - 1)), said])):
            return True
        replies = range(sentence + 1, min(sentence + 1 + REPLIES, len(sentences)))
        accepting = (reply for reply in replies if sentences[reply].speaker == person)
        return any(
            self._of_sentences[reply, Tag.CONFIRMS] >= LIKELY / 2 or is_promise(self._sentence(reply))
            for reply in accepting
        )

    def _deadline(self, sentence: int, pointers: Vectors) -> tuple[str | None, list[int]]:
        starts, ends = pointers[Pointer.DEADLINE_START], pointers[Pointer.DEADLINE_END]
        span, _ = self._words.best_span(starts, ends, LONGEST_PHRASE, within_sentence=True)
        where = int(self._window.sentence_of[span.start])
        tags = self._of_sentences[where]
        is_other_work = max(tags[Tag.TASK], tags[Tag.DROPPED]) > max(LIKELY, tags[Tag.CONFIRMS])
        is_other_talk = tags[Tag.CONFIRMS] < LIKELY and count_words(self._sentence(where)) > AFTERTHOUGHT
        is_anothers = where != sentence and (is_other_work or is_other_talk)
        if starts[self._window.sentence_of == where].sum() >= SURE_DEADLINE and not is_anothers:
            before, after = self._words.rest_of_sentence(span)
            if words := deadline_around(before, self._words.text(span), after):
                return words, [span.start]
        own = find_deadline(self._sentence(sentence))
        return own.words if own and own.is_marked else None, []

    def _confirmations(self, sentence: int) -> list[int]:
        """The markers of the replies that agree to it, up to the next item or other talk."""
        markers = []
        for reply in range(sentence + 1, min(sentence + 1 + REPLIES, len(self._window.sentences))):
            tags = self._of_sentences[reply]
            if max(tags[Tag.DECISION], tags[Tag.TASK]) >= LIKELY:
                break
            if tags[Tag.CONFIRMS] >= LIKELY:
                markers.append(int(self._window.markers[reply]))
            elif markers:
                break
        return markers

    def _titles(self, sentences: range) -> Iterator[TaggedLine]:
        is_free = np.isin(self._window.sentence_of, sentences)
        for _ in range(TITLES):
            starts, ends = (self._of_tokens[:, tag] * is_free for tag in (Tag.TITLE_START, Tag.TITLE_END))
            span, edges = self._words.best_span(starts, ends, LONGEST_PHRASE, within_sentence=True)
            likelihood = edges**0.5 * float(self._of_tokens[span, Tag.TITLE_WORD].mean()) ** 0.5
            if likelihood < WORTH_WORDING["title"]:
                return
            is_free[span] = False
            if text := as_title(self._words.text(span)):
                clarity = round(self._clarity("title", text), 3)
                yield TaggedLine("title", text, round(likelihood, 3), clarity, self._ids([span.start]))

    def _ids(self, tokens: Sequence[int]) -> tuple[str, ...]:
        places = (self._window.sentences[self._window.sentence_of[token]].utterance for token in tokens)
        return tuple(dict.fromkeys(self._utterances[place].id for place in places))
