"""A sentence that states a decision or a task, read together with the replies to it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from minutestream.language.cues import announces_decision, is_unsure, takes_back
from minutestream.language.deadlines import Deadline
from minutestream.language.people import is_promise, is_request, name_given_work, named_speaker
from minutestream.language.vocabulary import content_words
from minutestream.models.acts import Acts
from minutestream.models.sentence import Sentence

Kind = Literal["decision", "task", "question"]

# The probability from which a sentence states one.
STATES: dict[Kind, float] = {"decision": 0.32, "task": 0.38, "question": 0.2}
REVERSES = 0.27
SAYS_YES = 0.3
LIKELY = 0.5
SURE = 0.8
CERTAIN = 0.97
SURER = 0.15
REPLIES = 4  # sentences in which a reply is looked for


@dataclass(frozen=True)
class Exchange:
    sentences: Sequence[Sentence]
    all_acts: Sequence[Acts]
    place: int

    @property
    def sentence(self) -> Sentence:
        return self.sentences[self.place]

    @property
    def acts(self) -> Acts:
        return self.all_acts[self.place]

    def states(self, kind: Kind) -> bool:
        likelihood: float = getattr(self.acts, kind)
        if kind == "decision" and len(self.sentence.content) > 1 and announces_decision(self.sentence.text):
            return True
        if likelihood < STATES[kind] or not self.sentence.content:
            return False
        if kind == "question":
            return likelihood >= CERTAIN or any(is_unsure(part.sentence.text) for part in (self, *self.later(REPLIES)))
        if kind == "decision":
            return likelihood >= SURE or len(self.sentence.content) > 1
        return likelihood >= LIKELY or self._is_worded_as_task()

    def says_better(self, kind: Kind, first: Sentence) -> bool:
        """Than the utterance that stated the item just before. Some of a statement's likelihood spills onto those."""
        places = range(max(0, self.place - REPLIES), self.place)
        theirs = [getattr(self.all_acts[p], kind) for p in places if self.sentences[p].place[0] == first.place[0]]
        return bool(theirs) and getattr(self.acts, kind) >= max(theirs) + SURER

    def reverses(self) -> bool:
        """Plain words, here or just before, count for half."""
        is_said = any(takes_back(sentence.text) for sentence in (*self.earlier(1), self.sentence))
        return self.acts.reverses >= (REVERSES / 2 if is_said else REVERSES)

    def _is_worded_as_task(self) -> bool:
        return is_promise(self.sentence.text) or is_request(self.sentence.text) or self.sentence.deadline is not None

    def confirms(self, kind: Kind, *, is_next: bool) -> bool:
        """Straight after a statement, any kind of yes is a yes to it."""
        if is_next and not self.states("decision"):
            is_taking = kind == "task" and self.acts.owns >= SURE and self.acts.task < LIKELY
            return is_taking or self.acts.agrees + self.acts.accepts >= SAYS_YES
        return (self.acts.agrees if kind == "decision" else self.acts.accepts) >= LIKELY

    def earlier(self, count: int) -> Sequence[Sentence]:
        return self.sentences[max(0, self.place - count) : self.place]

    def later(self, count: int) -> list["Exchange"]:
        places = range(self.place + 1, min(self.place + 1 + count, len(self.sentences)))
        return [Exchange(self.sentences, self.all_acts, place) for place in places]

    def replies(self, kind: Kind) -> list["Exchange"]:
        """What confirms it, up to the next statement of that kind."""
        replies = []
        for reply in self.later(REPLIES):
            if reply.confirms(kind, is_next=reply.place - self.place <= 2):
                replies.append(reply)
            if reply.states(kind):
                break
        return replies

    def evidence(self, kind: Kind) -> list[str]:
        return [part.sentence.utterance.id for part in (self, *self.replies(kind))]

    def owner(self, speakers: Mapping[str, str]) -> str | None:
        """Whoever promised it. Or else whoever accepted it, was given it by name, or answered the request."""
        speaker, owns, text = self.sentence.speaker, self.acts.owns, self.sentence.text
        is_asked = is_request(text) and not is_promise(text)
        named = next(filter(None, self._named(speakers)), None)
        if speaker and owns >= (1 - SURE if is_promise(text) else SURE if not named else CERTAIN):
            return speaker
        replies = [reply for reply in self.replies("task") if reply.sentence.speaker != speaker]
        accepters = [reply.sentence.speaker for reply in replies if reply.acts.owns >= LIKELY]
        answerers = [reply.sentence.speaker for reply in [*replies, *self.later(2)] if is_asked]
        volunteer = speaker if owns >= LIKELY else None
        candidates = [*accepters, named, volunteer, *(name for name in answerers if name != speaker)]
        return next(filter(None, candidates), None)

    def heir(self, owner: str | None, speakers: Mapping[str, str]) -> str | None:
        """Who takes a task over from its owner."""
        speaker = self.sentence.speaker
        named = self._named({name: person for name, person in speakers.items() if person != owner})
        accepters = [reply.sentence.speaker for reply in self.replies("task") if reply.sentence.speaker != speaker]
        candidates = [speaker if self.acts.owns >= LIKELY else None, *named, *accepters]
        return next((name for name in candidates if name and speakers.get(name, name) != owner), None)

    def _named(self, speakers: Mapping[str, str]) -> Iterator[str | None]:
        """In this sentence, or earlier in the same turn."""
        others = {name: person for name, person in speakers.items() if person != self.sentence.speaker}
        for sentence in [self.sentence, *reversed(self.earlier(3))]:
            if sentence.utterance is self.sentence.utterance:
                yield named_speaker(sentence.text, others) or name_given_work(sentence.text)

    def deadline(self) -> Deadline | None:
        """One that the owner gives in reply stands over the one that was asked for."""
        plain = list(
            takewhile(lambda later: not (later.states("task") or later.states("decision")), self.later(REPLIES))
        )
        same_turn = [later.sentence for later in plain[:1] if later.sentence.utterance is self.sentence.utterance]
        replies = [reply.sentence for reply in self.replies("task") if not reply.states("task")]
        deadlines = [said.deadline for said in reversed([*same_turn, self.sentence, *replies]) if said.deadline]
        # "When?" "Thursday.": a day with hardly any other words is about what was just said.
        afterthoughts = (later.sentence.deadline for later in plain if _is_only_a_day(later.sentence))
        return max(deadlines, key=lambda deadline: deadline.is_marked, default=next(afterthoughts, None))


def _is_only_a_day(sentence: Sentence) -> bool:
    deadline = sentence.deadline
    return deadline is not None and len(sentence.content - content_words(deadline.words)) <= 1 + deadline.is_marked
