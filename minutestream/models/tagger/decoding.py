"""From the network's outputs for a window to lines of minutes. Words are chosen and left out, and never added."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from minutestream.language.deadlines import deadline_around, find_deadline
from minutestream.language.editing import as_line, as_title, is_idle, with_qualifiers, with_subject
from minutestream.language.people import person_at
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
    "point": 0.12,
    "motion": 0.2,
    "vote": 0.3,
    "title": 0.004,
}
LONGEST_LINE, LONGEST_PHRASE = 56, 12  # tokens
POSSIBLE_SUBJECT = 0.12
SUBJECT_BONUS = 0.5  # what the pointer's probability counts beside the gain in clarity
SURE_OWNER = 0.6
SURE_DEADLINE = 0.45
LIKELY = 0.5
HANDS_OVER = 0.15
REPLIES = 3  # sentences in which a confirmation is looked for
TITLES = 3  # for each window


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
            if likelihood >= WORTH_WORDING[kind] or (kind == "task" and tags[Tag.HANDS_OVER] >= HANDS_OVER):
                yield kind, likelihood

    def _line(self, sentence: int, kind: LineKind, likelihood: float) -> TaggedLine | None:
        pointers = self._pointers(sentence, kind)
        if not (span := self._clause(sentence, pointers)):
            return None
        kept = self._kept(span)
        line = TaggedLine(kind, as_line(kind, self._words.excerpt(kept)), round(likelihood, 3), 0.0, ())
        if not content_words(line.text) and kind not in ("vote", "task"):
            return None
        cited = [int(self._window.markers[sentence]), *kept]
        if kind == "task":
            line, places = self._assigned(line, sentence, pointers)
            cited += places
        elif kind == "decision":
            line = replace(line, reverses=round(float(self._of_sentences[sentence, Tag.REVERSES]), 3))
        if kind in ("decision", "task"):
            cited += self._confirmations(sentence)
        line, subject = self._made_clear(line, pointers)
        return replace(line, utterances=self._ids([*cited, *subject]))

    def _pointers(self, sentence: int, kind: LineKind) -> Vectors:
        """For each pointer, the probability of each token. What is left is that of none."""
        bias = self._weights["distance_bias"][:, distances(self._window, sentence)]
        query = self._weights["kind_queries"][KINDS.index(kind)]
        odds = np.exp(pointer_logits(self._outputs, self._pooled[sentence], query, bias).clip(max=60))
        return np.asarray(odds / (1 + odds.sum(axis=1, keepdims=True)))

    def _clause(self, sentence: int, pointers: Vectors) -> range | None:
        """The likeliest stretch of one speaker's words that touches the sentence, with all that qualifies it."""
        places, turn = self._window.sentence_of, self._words.turn_of(sentence)
        starts = pointers[Pointer.START] * turn * (places <= sentence)
        ends = pointers[Pointer.END] * turn * (places >= sentence)
        span, likelihood = self._words.best_span(starts, ends, LONGEST_LINE)
        if not likelihood:
            return None
        before, after = self._words.rest_of_sentence(span)
        return self._words.widened(span, *with_qualifiers(before, self._words.text(span), after))

    def _kept(self, span: range) -> list[int]:
        """The span's tokens, less each run of words that the tagger would drop and that can safely go."""
        kept = []
        for is_wanted, run in self._words.runs(span, self._of_tokens[:, Tag.KEEP] >= LIKELY):
            following = self._words.text(range(run.stop, span.stop))
            if is_wanted or not is_idle(self._words.text(run), following):
                kept += run
        return kept or list(span)

    def _made_clear(self, line: TaggedLine, pointers: Vectors) -> tuple[TaggedLine, range]:
        """With its subject in front, if that makes it clearer. Also returns the subject's tokens."""
        if line.kind == "vote":
            return replace(line, clarity=1.0), range(0)
        plain = replace(line, clarity=round(self._clarity(line.kind, line.text), 3))
        starts, ends = pointers[Pointer.SUBJECT_START], pointers[Pointer.SUBJECT_END]
        span, _ = self._words.best_span(starts, ends, LONGEST_PHRASE, within_sentence=True)
        likelihood = float(min(starts[span].sum(), ends[span].sum()))
        if likelihood < POSSIBLE_SUBJECT or (text := with_subject(line.text, self._words.text(span))) == line.text:
            return plain, range(0)
        named = replace(line, text=text, clarity=round(self._clarity(line.kind, text), 3))
        is_better = named.clarity + SUBJECT_BONUS * (likelihood - LIKELY) > plain.clarity
        return (named, span) if is_better else (plain, range(0))

    def _assigned(self, line: TaggedLine, sentence: int, pointers: Vectors) -> tuple[TaggedLine, list[int]]:
        """The task with its owner and deadline, and the tokens that say them."""
        owner, spoken = self._owner(sentence, pointers[Pointer.OWNER])
        due_text, due_at = self._deadline(sentence, pointers)
        line = replace(
            line,
            text=without_deadline(line.text, due_text) if due_text else line.text,
            owner=owner,
            owner_utterance=next(iter(self._ids(spoken)), None),
            due_text=due_text,
            hands_over=round(float(self._of_sentences[sentence, Tag.HANDS_OVER]), 3),
        )
        return line, due_at

    def _owner(self, sentence: int, likelihoods: Vectors) -> tuple[str | None, list[int]]:
        """A person may be pointed at through their name and through their own sentences. Those add up."""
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
        if owner is None or people[owner] < SURE_OWNER:
            return None, []
        own = [place for place, said in enumerate(self._window.sentences) if said.speaker == owner]
        nearest = sorted(own, key=lambda place: abs(place - sentence))[:1]
        return owner, self._window.markers[nearest].tolist()

    def _deadline(self, sentence: int, pointers: Vectors) -> tuple[str | None, list[int]]:
        starts, ends = pointers[Pointer.DEADLINE_START], pointers[Pointer.DEADLINE_END]
        span, _ = self._words.best_span(starts, ends, LONGEST_PHRASE, within_sentence=True)
        where = int(self._window.sentence_of[span.start])
        tags = self._of_sentences[where]
        is_anothers = where != sentence and max(tags[Tag.TASK], tags[Tag.DROPPED]) > max(LIKELY, tags[Tag.CONFIRMS])
        if starts[self._window.sentence_of == where].sum() >= SURE_DEADLINE and not is_anothers:
            before, after = self._words.rest_of_sentence(span)
            if words := deadline_around(before, self._words.text(span), after):
                return words, [span.start]
        own = find_deadline(self._words.text(self._words.tokens_of(sentence)))
        return own.words if own and own.is_marked else None, []

    def _confirmations(self, sentence: int) -> list[int]:
        """The markers of the replies that agree to it, up to the next item."""
        markers = []
        for reply in range(sentence + 1, min(sentence + 1 + REPLIES, len(self._window.sentences))):
            tags = self._of_sentences[reply]
            if max(tags[Tag.DECISION], tags[Tag.TASK]) >= LIKELY:
                break
            if tags[Tag.CONFIRMS] >= LIKELY:
                markers.append(int(self._window.markers[reply]))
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
