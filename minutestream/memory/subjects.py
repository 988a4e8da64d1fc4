"""Gather linked statements into subjects, and say what each meeting claims of them."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Literal

from minutestream.language.identity import People, is_label
from minutestream.language.undertakings import undertakings_in
from minutestream.memory.state import LINKED, Memory
from minutestream.memory.versions import Claim, Versions
from minutestream.models.pairs import Heard
from minutestream.schemas.memory import Attribute, Link, Statement, SubjectRecorded

CHANGES = 0.3  # the probability from which a change is proposed. A wrong ticket costs a glance; a missed one misleads
MERGES = 0.75  # from which an item of the minutes that changes nothing is an earlier subject, and not a new one
CONFIRMS = 0.7


@dataclass
class _Thread:
    first: Heard
    mentions: list[tuple[Heard, Link]] = field(default_factory=list)


def subject_holding(memory: Memory, entry: str, unseen: Collection[str]) -> SubjectRecorded | None:
    """By the id of a fact, a ticket or the subject, each of which begins with that of a statement."""
    statement = entry.partition("-")[0]
    return next((s for s in subjects_around(memory, [statement], unseen).values() if statement in s.statements), None)


def subjects_around(
    memory: Memory, statements: Iterable[str], unseen: Collection[str] = ()
) -> dict[str, SubjectRecorded]:
    """Those of the statements, and of all that are linked with them."""
    threads: dict[str, _Thread] = {}  # by each of its statements
    for name in (name for name in memory.connected(statements, unseen) if name not in memory.revoked):
        heard = memory.heard[name]
        earlier = (
            link for link in memory.links.get(name, {}).values() if link.later == name and link.earlier in threads
        )
        link = max(earlier, key=lambda link: (link.about, memory.order(link.earlier)), default=None)
        if link and _joins(heard.statement, link):
            threads[name] = threads[link.earlier]
            threads[name].mentions.append((heard, link))
        elif heard.statement.kind != "remark":
            threads[name] = _Thread(heard)
    return {name: _subject(memory, thread) for name, thread in threads.items() if thread.first.statement.id == name}


def _joins(statement: Statement, link: Link) -> bool:
    is_change = link.about * max(link.owner, link.due, link.done, link.dropped, link.outcome) >= CHANGES
    return link.about >= (LINKED if is_change or statement.kind == "remark" else MERGES)


def _subject(memory: Memory, thread: _Thread) -> SubjectRecorded:
    first, every = thread.first.statement, [thread.first, *(heard for heard, _ in thread.mentions)]
    people = People(name for heard in every for name in (*heard.speakers, *heard.statement.owners))
    versions = Versions(memory.reviews, memory.revoked, people)
    for attribute, value in _stated(first):
        versions.take(Claim(thread.first, attribute, value, first.confidence))
    for _, mentions in groupby(thread.mentions, lambda mention: mention[0].meeting):
        claims = [claim for heard, link in mentions for claim in _claims(heard, link, first, versions)]
        # Of one meeting's claims on an attribute, the surest change stands, or else the surest confirmation.
        ranked = sorted(claims, key=lambda claim: (claim.is_change, claim.confidence))
        for claim in {claim.attribute: claim for claim in ranked}.values():
            versions.take(claim)
    facts, tickets = versions.facts(), versions.tickets()
    kind: Literal["task", "decision"] = "task" if first.kind == "task" else "decision"
    meetings, statements = dict.fromkeys(heard.meeting for heard in every), (heard.statement.id for heard in every)
    return SubjectRecorded(first.id, kind, first.text, tuple(meetings), tuple(statements), facts, tickets)


def _stated(first: Statement) -> Iterator[tuple[Attribute, str]]:
    if first.kind == "task":
        yield "status", "done" if first.is_done else "open"
        yield from (("owner", owner) for owner in first.owners[:1])
        yield from (("due", due) for due in _due(first))
    else:
        yield "outcome", first.text
    yield from dict(undertakings_in(f"{first.said} {first.text}")).items()


def _claims(heard: Heard, link: Link, first: Statement, versions: Versions) -> Iterator[Claim]:
    said, about = heard.statement, link.about
    changes = _of_task(said, link, versions) if first.kind == "task" else _of_decision(said, link)
    proposed = [
        Claim(heard, name, value, about * p, is_change=True) for name, value, p in changes if about * p >= CHANGES
    ]
    yield from proposed
    if about >= CONFIRMS and not proposed:
        repeated = _stated(replace(said, kind=first.kind, text=versions.latest("outcome") or said.text))
        known = ((attribute, value) for attribute, value in repeated if versions.knows(attribute, value))
        yield from (Claim(heard, attribute, value, about * said.confidence) for attribute, value in known)


def _of_task(said: Statement, link: Link, versions: Versions) -> Iterator[tuple[Attribute, str, float]]:
    if said.is_done or max(link.done, link.dropped) > max(link.owner, link.due):
        is_done = said.is_done or link.done >= link.dropped
        yield "status", "done" if is_done else "dropped", 1.0 if said.is_done else min(1, link.done + link.dropped)
        return
    heirs = (name for name in said.owners[:2] if not versions.is_same("owner", name, versions.latest("owner")))
    if (heir := next(heirs, None) or next(iter(said.owners), None)) and not is_label(heir):
        yield "owner", heir, link.owner
    yield from (("due", due, min(1, link.due + link.outcome)) for due in _due(said))


def _of_decision(said: Statement, link: Link) -> Iterator[tuple[Attribute, str, float]]:
    yield "outcome", said.text, min(1, link.outcome + link.dropped + link.due + link.owner)


def _due(statement: Statement) -> list[str]:
    return [statement.due.isoformat() if statement.due else statement.due_text] if statement.due_text else []
