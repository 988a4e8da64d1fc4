"""Across meetings: search, open tasks, and change tickets."""

import datetime as dt
from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Query

from minutestream.errors import InputError
from minutestream.render.memory import ticket_row
from minutestream.schemas.memory import Attribute, ChangeReviewed, Fact, SubjectRecorded, Ticket
from minutestream.schemas.records import Record
from minutestream.transcripts.limits import QUESTION_CHARACTERS, one_line
from minutestream.web.callers import Guarded, Id, Member, Viewer

router = APIRouter(tags=["memory"])


@dataclass
class Found:
    kind: Literal["task", "decision", "topic", "note", "run"]
    id: str
    date: dt.date
    text: str
    evidence: list[str]


@dataclass
class Task:
    meeting: str
    id: str
    text: str
    owner: str | None
    due: dt.date | None
    due_text: str | None
    status: str
    title: str | None
    date: dt.date | None
    evidence: list[str]


@dataclass(frozen=True)
class Change(Ticket):
    """A ticket, with its subject and the fact that it challenges."""

    subject: str
    kind: Literal["task", "decision"]
    text: str
    attribute: Attribute
    fact: Fact  # type: ignore[assignment]


class Verdict(Guarded):
    verdict: Literal["accepted", "rejected"]


@router.get("/search", response_model=list[Found])
def search(
    service: Viewer,
    q: Annotated[str, Query(max_length=QUESTION_CHARACTERS)],
    limit: Annotated[int, Query(ge=1, le=100)] = 5,
) -> list[Record]:
    """By meaning, in the meetings that have ended. The limit is for each kind."""
    if not one_line(q):
        raise InputError("give words to search for.")
    return [result._asdict() for result in service.memory.search(one_line(q), None, limit)]


@router.get("/tasks", response_model=list[Task])
def list_tasks(service: Viewer, owner: str = "", every: bool = False) -> list[Record]:
    """The open ones, unless `every`, by owner and deadline."""
    return service.tasks_of(owner, every=every)


@router.get("/tickets", response_model=list[Change])
def list_tickets(service: Viewer, every: bool = False) -> list[Record]:
    """The open ones, unless `every`, the oldest first."""
    return [ticket_row(*pair) for pair in service.memory.tickets(every=every)]


@router.post("/tickets/{ticket}/verdict")
def settle_ticket(service: Member, ticket: Id, sent: Verdict) -> list[SubjectRecorded]:
    """Returns its subject as it then stands. To reverse someone else's verdict, give its status in `was`."""
    with service.editing:
        present = service.memory.ticket(ticket.lower())
        sent.check({"status": present.status}, by=present.reviewer)
        return service.memory.review([ChangeReviewed(ticket.lower(), sent.verdict)], overrules=bool(sent.was))
