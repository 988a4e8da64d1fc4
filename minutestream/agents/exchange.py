"""A sentence that states a decision or a task, read together with the replies to it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from minutestream.language.deadlines import Deadline
from minutestream.language.people import is_promise, is_request, name_given_work, named_speaker
from minutestream.models.acts import Acts
from minutestream.models.network import REACH
from minutestream.models.sentence import Sentence

Kind = Literal["decision", "task"]

STATES: dict[Kind, float] = {"decision": 0.4, "task": 0.3}  # the probability from which a sentence states one
SAYS_YES = 0.3
LIKELY = 0.5
SURE = 0.8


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
        if likelihood < STATES[kind] or not self.sentence.content:
            return False
        return kind == "decision" or likelihood >= LIKELY or self._is_worded_as_task()

    def _is_worded_as_task(self) -> bool:
        return is_promise(self.sentence.text) or is_request(self.sentence.text) or self.sentence.deadline is not None

    def confirms(self, kind: Kind, *, is_next: bool) -> bool:
        """Straight after a statement, any kind of yes is a yes to it."""
        if is_next and not self.states("decision"):
            is_taking = kind == "task" and self.acts.owns >= SURE and self.acts.task < LIKELY
            return is_taking or self.acts.agrees + self.acts.accepts >= SAYS_YES
        return (self.acts.agrees if kind == "decision" else self.acts.accepts) >= LIKELY

    def earlier(self) -> Iterator[Sentence]:
        """The sentences just before this one, nearest first."""
        return reversed(self.sentences[max(0, self.place - 3) : self.place])

    def replies(self, kind: Kind) -> list["Exchange"]:
        """What confirms it, up to the next statement of that kind."""
        replies = []
        for place in range(self.place + 1, min(self.place + REACH, len(self.sentences))):
            reply = Exchange(self.sentences, self.all_acts, place)
            if reply.confirms(kind, is_next=place - self.place <= 2):
                replies.append(reply)
            if reply.states(kind):
                break
        return replies

    def evidence(self, kind: Kind) -> list[str]:
        return [part.sentence.utterance.id for part in (self, *self.replies(kind))]

    def owner(self, speakers: Collection[str]) -> str | None:
        """Whoever promised it. Or else whoever accepted it, or was given it by name."""
        speaker, replies = self.sentence.speaker, self.replies("task")
        is_asked = is_request(self.sentence.text) and not is_promise(self.sentence.text)
        if speaker and not is_asked and (self.acts.owns >= SURE or is_promise(self.sentence.text)):
            return speaker
        accepters = [r.sentence.speaker for r in replies if r.sentence.speaker != speaker and r.acts.owns >= LIKELY]
        others = [other for other in speakers if other != speaker]
        turn = [self.sentence, *(s for s in self.earlier() if s.utterance is self.sentence.utterance)]
        named = [named_speaker(sentence.text, others) or name_given_work(sentence.text) for sentence in turn]
        volunteer = speaker if not is_asked and self.acts.owns >= LIKELY else None
        return next(filter(None, [*accepters, *named, volunteer]), None)

    def deadline(self) -> Deadline | None:
        """One that the owner gives in reply stands over the one that was asked for."""
        said = [self.sentence]
        if self.place + 1 < len(self.sentences) and self.sentences[self.place + 1].utterance is self.sentence.utterance:
            following = Exchange(self.sentences, self.all_acts, self.place + 1)
            said = said if following.states("task") or following.states("decision") else [following.sentence, *said]
        said += [reply.sentence for reply in self.replies("task") if not reply.states("task")]
        deadlines = [sentence.deadline for sentence in reversed(said) if sentence.deadline]
        return max(deadlines, key=lambda deadline: deadline.is_marked, default=None)
