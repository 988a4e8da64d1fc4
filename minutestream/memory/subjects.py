"""A thread as a subject: what each of its meetings claims, and the facts and tickets that come of that."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Literal

from minutestream.language.identity import People, is_label
from minutestream.language.undertakings import undertakings_in
from minutestream.memory.state import Memory
from minutestream.memory.threads import CHANGED, Mention, Thread
from minutestream.memory.versions import Claim, Versions
from minutestream.schemas.memory import Attribute, Link, Statement, SubjectRecorded

CONFIRMS = 0.7  # the probability from which a mention that changes nothing counts as a confirmation
OWNS = 0.3  # from which the likeliest person is a new task's owner
HANDS_OVER = 0.6  # from which a sentence that seems to name the old owner must mean someone else

Kind = Literal["task", "decision"]


def subject_of(memory: Memory, thread: Thread) -> SubjectRecorded:
    first, kind = thread.first.statement, _kind(thread)
    every = [thread.first, *thread.parts, *(mention.heard for mention in thread.mentions)]
    people = People(name for heard in every for name in (*heard.speakers, *heard.statement.owners))
    versions = Versions(memory.reviews, memory.revoked, people)
    for attribute, value in _stated(first, kind):
        versions.take(Claim(thread.first, attribute, value, first.confidence))
    for _, mentions in groupby(thread.mentions, lambda mention: mention.heard.meeting):
        claims = [claim for mention in mentions for claim in _claims(mention, kind, versions)]
        # Of one meeting's claims on an attribute, the surest change stands, or else the surest confirmation.
        ranked = sorted(claims, key=lambda claim: (claim.is_change, claim.confidence))
        for claim in {claim.attribute: claim for claim in ranked}.values():
            versions.take(claim)
    meetings, statements = dict.fromkeys(heard.meeting for heard in every), (heard.statement.id for heard in every)
    held = (tuple(meetings), tuple(statements), versions.facts(), versions.tickets())
    return SubjectRecorded(first.id, kind, first.text, *held)


def _kind(thread: Thread) -> Kind:
    """How it is changed later tells more than how it was first put: a decision has no owner to change."""
    first = thread.first.statement
    as_task = first.signs.get("task", 0) + first.signs.get("owner", 0) + (first.kind == "task") / 2
    as_decision = first.signs.get("decision", 0) + first.signs.get("outcome", 0) + (first.kind == "decision") / 2
    for _, about, link in thread.mentions:
        as_task, as_decision = as_task + 2 * about * (link.owner + link.done), as_decision + 2 * about * link.outcome
    return "task" if as_task > as_decision else "decision"


def _stated(said: Statement, kind: Kind) -> Iterator[tuple[Attribute, str]]:
    if kind == "task":
        yield "status", "done" if said.is_done else "open"
        yield from (("owner", owner) for owner in said.owners[:1] if said.signs.get("heir", 1) >= OWNS)
        yield from (("due", due) for due in _due(said))
    else:
        yield "outcome", said.text
    yield from dict(undertakings_in(f"{said.said} {said.text}")).items()


def _claims(mention: Mention, kind: Kind, versions: Versions) -> list[Claim]:
    (heard, about, link), said = mention, mention.heard.statement
    changes = _of_task(said, link, versions) if kind == "task" else _of_decision(said, link)
    changes = changes if mention.is_change or said.is_done else iter(())
    proposed = [Claim(heard, name, value, about * p, is_change=True) for name, value, p in changes if p >= CHANGED]
    if proposed or about < CONFIRMS:
        return proposed
    repeated = _stated(replace(said, text=versions.latest("outcome") or said.text), kind)
    return [Claim(heard, *stated, about * said.confidence) for stated in repeated if versions.knows(*stated)]


def _of_task(said: Statement, link: Link, versions: Versions) -> Iterator[tuple[Attribute, str, float]]:
    if said.is_done or link.done + link.dropped > max(link.owner, link.due, link.outcome):
        is_done = said.is_done or link.done >= link.dropped
        yield "status", "done" if is_done else "dropped", 1.0 if said.is_done else min(1, link.done + link.dropped)
        return
    heirs = (
        name
        for name in said.owners[: 3 if link.owner >= HANDS_OVER else 1]
        if not versions.is_same("owner", name, versions.latest("owner"))
    )
    if (heir := next(heirs, None) or next(iter(said.owners), None)) and not is_label(heir):
        yield "owner", heir, link.owner
    yield from (("due", due, min(1, link.due + link.outcome)) for due in _due(said))


def _of_decision(said: Statement, link: Link) -> Iterator[tuple[Attribute, str, float]]:
    yield "outcome", said.text, min(1, link.outcome + link.dropped + link.due + link.owner)


def _due(said: Statement) -> list[str]:
    return [said.due.isoformat() if said.due else said.due_text] if said.due_text else []
