"""The memory agent: takes a lesson or a verdict in, and says which subjects have changed by it."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from minutestream.agents.lessons import Encode, episodes_of, lesson_of, sitting_of
from minutestream.errors import InputError
from minutestream.memory.linking import links_of
from minutestream.memory.state import Memory
from minutestream.memory.subjects import subject_holding, subjects_around
from minutestream.schemas.events import Event
from minutestream.schemas.memory import (
    ChangeReviewed,
    MeetingLearned,
    MeetingUnlearned,
    MemoryRevoked,
    SubjectWithdrawn,
)
from minutestream.schemas.outputs import UtteranceEncoded
from minutestream.schemas.standing import MeetingForgotten


def learn(memory: Memory, notice: Event, meeting: str, events: list[Event], encode: Encode) -> Iterator[Event]:
    """`events` are the meeting's own. None of a run is among them, so no answer of ours ever becomes a fact."""
    bodies = [event.body for event in events]
    if any(isinstance(body, MeetingForgotten) for body in bodies):
        yield from take(memory, notice.leads_to(MeetingUnlearned(meeting)))
    elif {body.encoder for body in bodies if isinstance(body, UtteranceEncoded)} == {memory.heads.encoder}:
        sitting = sitting_of(events)
        lesson = lesson_of(memory.heads, sitting, events[0].time, encode)
        yield notice.leads_to(episodes_of(memory.heads, sitting, events), draws_on=[meeting])
        if meeting not in memory.lessons or lesson != replace(memory.lessons[meeting], links=()):
            lesson = replace(lesson, links=links_of(memory, lesson))
            yield from take(memory, notice.leads_to(lesson, draws_on=[meeting]))


def take(memory: Memory, event: Event) -> list[Event]:
    """The event and what follows from it. The subjects are those that someone who may read everything would see."""
    touched = memory.connected(_touched(memory, event), ())
    before = subjects_around(memory, touched)
    memory.take(event)
    after = subjects_around(memory, [*touched, *_touched(memory, event)])
    changed = [subject for name, subject in after.items() if subject != before.get(name)]
    return [
        event,
        *(event.leads_to(SubjectWithdrawn(name), n) for n, name in enumerate(before) if name not in after),
        *(event.leads_to(subject, n, subject.meetings) for n, subject in enumerate(changed)),
    ]


def check(memory: Memory, command: ChangeReviewed | MemoryRevoked, unseen: Collection[str]) -> None:
    """What is hidden from the sender is refused in the same words as what does not exist."""
    name = command.ticket if isinstance(command, ChangeReviewed) else command.entry
    subject = subject_holding(memory, name, unseen)
    if isinstance(command, ChangeReviewed):
        if not subject or name not in (ticket.id for ticket in subject.tickets):
            raise InputError(f"there is no change ticket {name!r}. List them with: minutestream review")
    elif not subject or name not in (subject.id, *(fact.id for fact in subject.facts)):
        raise InputError(f"there is no fact, subject or note {name!r}. List them with: minutestream facts")


def _touched(memory: Memory, event: Event) -> list[str]:
    match body := event.body:
        case MeetingLearned():
            linked = (name for link in body.links for name in (link.later, link.earlier))
            return [*memory.statements_of(body.meeting), *linked]
        case MeetingUnlearned():
            return memory.statements_of(body.meeting)
        case ChangeReviewed(ticket=name) | MemoryRevoked(entry=name):
            return [name.partition("-")[0]]
    return []
