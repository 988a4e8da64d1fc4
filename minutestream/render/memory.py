"""Subjects, change tickets and notes as the commands list them: for people, or as JSON lines."""

from collections.abc import Iterable, Iterator

from minutestream.schemas.memory import Fact, SubjectRecorded, Ticket
from minutestream.schemas.records import Record, plain


def fact_rows(subjects: Iterable[SubjectRecorded], *, every: bool) -> Iterator[Record]:
    for subject in subjects:
        for fact in _shown(subject, every):
            yield {"subject": subject.id, "kind": subject.kind, "text": subject.text, **plain(fact)}


def fact_lines(subjects: Iterable[SubjectRecorded], *, every: bool) -> Iterator[str]:
    for subject in subjects:
        yield f"{subject.kind} {subject.id}: {subject.text}"
        for fact in _shown(subject, every):
            until = f" to {fact.valid_until}" * bool(fact.valid_until)
            state = f" [{fact.state}]" * (fact.state != "current")
            backing = f"v{fact.version}, from {fact.valid_from}{until}, confirmed {fact.last_confirmed}"
            yield f"  {fact.attribute}: {fact.value}{state}"
            yield f"    {fact.id}: {backing}, confidence {fact.confidence:.2f}, {_source(fact)}"


def ticket_row(subject: SubjectRecorded, ticket: Ticket) -> Record:
    fact = _challenged(subject, ticket)
    about = {"subject": subject.id, "kind": subject.kind, "text": subject.text, "attribute": fact.attribute}
    return {**plain(ticket), **about, "fact": plain(fact)}


def ticket_lines(subject: SubjectRecorded, ticket: Ticket) -> Iterator[str]:
    fact = _challenged(subject, ticket)
    verdict = f" by {ticket.reviewer}" * bool(ticket.reviewer)
    yield f"{ticket.id} [{ticket.status}{verdict}] {subject.text}"
    for side, entry, day in (("was", fact, fact.valid_from), ("new", ticket, ticket.date)):
        yield f"  {side} {fact.attribute}: {entry.value}"
        yield f"      {day}, {entry.speaker or 'someone'}: “{entry.quote}” ({_source(entry)})"


def _shown(subject: SubjectRecorded, every: bool) -> list[Fact]:
    facts = (fact for fact in subject.facts if every or fact.state in ("current", "disputed"))
    return sorted(facts, key=lambda fact: (fact.attribute not in ("owner", "outcome"), fact.attribute))


def _challenged(subject: SubjectRecorded, ticket: Ticket) -> Fact:
    return next(fact for fact in subject.facts if fact.id == ticket.fact)


def _source(entry: Fact | Ticket) -> str:
    return entry.evidence[0] if entry.evidence else "added by hand"
