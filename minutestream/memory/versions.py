"""One subject's facts. A claim is new, confirms what is known, or conflicts with it and waits for a person."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from minutestream.language.identity import People
from minutestream.language.text import tokens
from minutestream.memory.state import Review
from minutestream.models.pairs import Heard
from minutestream.schemas.memory import Attribute, Fact, Ticket

MOST_EVIDENCE = 6
SUREST = 0.99

Backed = TypeVar("Backed", Fact, Ticket)


@dataclass(frozen=True)
class Claim:
    heard: Heard
    attribute: Attribute
    value: str
    confidence: float
    is_change: bool = False

    @property
    def id(self) -> str:
        """That of its ticket, and of the fact that it becomes."""
        return f"{self.heard.statement.id}-{self.attribute}"


class Versions:
    def __init__(self, reviews: Mapping[str, Review], revoked: Collection[str], people: People) -> None:
        self._reviews, self._revoked, self._people = reviews, revoked, people
        self._facts: dict[str, Fact] = {}
        self._tickets: dict[str, Ticket] = {}
        self._current: dict[Attribute, str] = {}
        self._open: dict[Attribute, list[str]] = {}

    def take(self, claim: Claim) -> None:
        """Claims come in the order of their meetings' dates."""
        attribute, current = claim.attribute, self._facts.get(self._current.get(claim.attribute, ""))
        pending = [self._tickets[name] for name in self._open.get(attribute, [])]
        if claim.id in self._revoked:
            self._facts[claim.id] = replace(_fact(claim, 0), state="revoked")
        elif current is None:
            self._begin(_fact(claim, 1))
        elif self.is_same(attribute, claim.value, current.value):
            self._facts[current.id] = replace(_confirmed(current, claim), last_confirmed=claim.heard.date)
        elif pending and self.is_same(attribute, claim.value, pending[-1].value) and claim.id not in self._reviews:
            self._tickets[pending[-1].id] = _confirmed(pending[-1], claim)
        elif claim.is_change:
            self._propose(claim, current)

    def latest(self, attribute: Attribute) -> str | None:
        """What was last said, whether or not it has been reviewed."""
        if pending := self._open.get(attribute):
            return self._tickets[pending[-1]].value
        return self._facts[name].value if (name := self._current.get(attribute)) else None

    def knows(self, attribute: Attribute, value: str) -> bool:
        current = self._facts[name].value if (name := self._current.get(attribute)) else None
        return self.is_same(attribute, value, current) or self.is_same(attribute, value, self.latest(attribute))

    def is_same(self, attribute: Attribute, value: str, other: str | None) -> bool:
        if other is not None and attribute == "owner":
            return self._people.person(value) == self._people.person(other)
        return other is not None and tokens(value) == tokens(other)

    def facts(self) -> tuple[Fact, ...]:
        disputed = {self._current[attribute] for attribute, pending in self._open.items() if pending}
        return tuple(replace(f, state="disputed") if f.id in disputed else f for f in self._facts.values())

    def tickets(self) -> tuple[Ticket, ...]:
        return tuple(self._tickets.values())

    def _propose(self, claim: Claim, current: Fact) -> None:
        new, review = _fact(claim, current.version + 1), self._reviews.get(claim.id)
        self._tickets[new.id] = Ticket(
            *(new.id, current.id, new.value, review.verdict if review else "open", review.reviewer if review else None),
            *(new.confidence, new.valid_from, new.speaker, new.quote, new.evidence),
        )
        if review is None:
            self._open.setdefault(claim.attribute, []).append(new.id)
        elif review.verdict == "accepted":
            for name in self._open.pop(claim.attribute, []):
                self._tickets[name] = replace(self._tickets[name], status="overtaken")
            self._facts[current.id] = replace(current, state="past", valid_until=new.valid_from)
            self._begin(replace(new, confidence=SUREST))

    def _begin(self, fact: Fact) -> None:
        self._facts[fact.id], self._current[fact.attribute] = fact, fact.id


def _fact(claim: Claim, version: int) -> Fact:
    said, day = claim.heard.statement, claim.heard.date
    validity = (round(claim.confidence, 2), day, None, day)
    return Fact(
        claim.id, claim.attribute, claim.value, version, "current", *validity, said.speaker, said.said, said.evidence
    )


def _confirmed(backed: Backed, claim: Claim) -> Backed:
    """Only being said again raises confidence. Being recalled stores nothing here, and so cannot."""
    confidence = min(SUREST, 1 - (1 - backed.confidence) * (1 - claim.confidence))
    first, *rest = (*backed.evidence, *claim.heard.statement.evidence[:1]) or ("",)
    evidence = tuple(filter(None, (first, *rest[1 - MOST_EVIDENCE :])))
    return replace(backed, confidence=round(max(confidence, backed.confidence), 2), evidence=evidence)
