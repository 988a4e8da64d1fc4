"""What a user can do with the tenant's memory: look at it, review its changes, add a note, take something back."""

import datetime as dt
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from minutestream.agents.memory import check
from minutestream.errors import ConflictError, InputError
from minutestream.language.asking import terms_of
from minutestream.language.people import mentioned_speakers
from minutestream.memory.notes import Note, note_of
from minutestream.memory.view import Entity, View
from minutestream.models.encoder import Encoder
from minutestream.runs.library import Library, Opened
from minutestream.runs.searching import Result, Search
from minutestream.schemas.events import Event, Key, received
from minutestream.schemas.memory import ChangeReviewed, MemoryCommand, MemoryRevoked, NoteGiven, SubjectRecorded, Ticket
from minutestream.schemas.records import Record
from minutestream.service.access import Send
from minutestream.settings import Settings
from minutestream.streams.remembering import untold

MOST_NOTES = 200
NOTICES_AT_ONCE = 20

_OVERRULE = 'To reverse that, give --overrule, or in the API that status as "was".'


class Remembered:
    def __init__(self, settings: Settings, library: Library, encoder: Encoder, send: Send) -> None:
        self._settings, self._reader, self._encoder, self._send = settings, library.reader, encoder, send
        self._library, self._key = library, Key.memory_of(settings.tenant)
        self._is_caught_up = False

    def catch_up(self) -> None:
        """Once: what ends later reaches memory by itself."""
        if not self._is_caught_up:
            notices = untold(self._reader, self._settings.tenant, self._settings.user)
            for start in range(0, len(notices), NOTICES_AT_ONCE):
                self._send(notices[start : start + NOTICES_AT_ONCE])
            self._is_caught_up = True

    @contextmanager
    def opened(self, as_of: dt.date | None = None) -> Iterator[Opened]:
        self.catch_up()
        with self._library.opened(self._settings.tenant, self._settings.user, as_of) as opened:
            yield opened

    def subjects(self, about: str | None = None, as_of: dt.date | None = None) -> list[SubjectRecorded]:
        """`about` is a person, a project or a service, or else words of the subject."""
        with self.opened(as_of) as (view, _, _):
            return view.subjects() if about is None else _about(view, about)

    def tickets(self, *, every: bool) -> list[tuple[SubjectRecorded, Ticket]]:
        """The open ones, unless `every`, the oldest first."""
        found = ((subject, ticket) for subject in self.subjects() for ticket in subject.tickets)
        return sorted((pair for pair in found if every or pair[1].status == "open"), key=lambda pair: pair[1].date)

    def ticket(self, name: str) -> Ticket:
        with self.opened() as (view, _, _):
            check(view, ChangeReviewed(name, "accepted"))
            subject = view.subject_holding(name)
        return next(ticket for ticket in (subject.tickets if subject else ()) if ticket.id == name)

    def search(self, text: str, as_of: dt.date | None, most: int) -> list[Result]:
        with self.opened(as_of) as opened:
            search = Search(text, opened, self._encoder, most)
            found = [*search.subjects(), *search.topics(self._key, self._reader), *search.notes(self.notes())]
            asked = self._reader.questions_asked(self._settings.tenant, self._settings.user, opened.view.unseen)
            found += search.runs(asked)
        return [result for result in found if as_of is None or result.date <= as_of]

    def notes(self) -> list[Note]:
        return self._library.notes(self._settings.tenant, self._settings.user)

    def remember(self, given: NoteGiven) -> Note:
        notes = self.notes()
        if known := [note for note in notes if (note.text, note.is_personal) == (given.text, given.scope == "user")]:
            return known[0]
        if len(notes) >= MOST_NOTES:
            raise InputError(f"you have {len(notes)} notes, and the limit is {MOST_NOTES}. Revoke one first.")
        return note_of(self._command([given])[0], given)

    def review(self, verdicts: Sequence[ChangeReviewed], *, overrules: bool = False) -> list[SubjectRecorded]:
        """All are checked before one is stored. Returns their subjects as they then stand."""
        self._check(verdicts)
        for verdict in () if overrules else verdicts:
            ticket = self.ticket(verdict.ticket)
            is_anothers = ticket.reviewer is not None and ticket.reviewer.casefold() != self._settings.user.casefold()
            if is_anothers and ticket.status != verdict.verdict:
                raise ConflictError(f"{ticket.reviewer} has {ticket.status} {ticket.id} already. {_OVERRULE}")
        self._command(verdicts)
        with self.opened() as (view, _, _):
            subjects = (view.subject_holding(verdict.ticket) for verdict in verdicts)
            return list(dict.fromkeys(filter(None, subjects)))

    def revoke(self, revoked: MemoryRevoked) -> None:
        if revoked.entry not in (note.id for note in self.notes()):
            self._check([revoked])
        self._command([revoked])

    def with_accepted_changes(self, tasks: Sequence[Record]) -> list[Record]:
        """The minutes keep what was said in their meeting. A list of tasks shows how things stand now."""
        if not self._reader.history(self._key, ["change.reviewed"]):
            return list(tasks)
        changes: dict[tuple[str, str | None], Record] = {}
        with self.opened() as (view, _, _):
            for subject in view.subjects(ticket.partition("-")[0] for ticket in view.memory.reviews):
                for heard in (view.memory.heard[name] for name in subject.statements):
                    changes[heard.meeting, heard.statement.item] = _as_task_fields(subject)
        changed = [task | changes.get((task["meeting"], task["id"]), {}) for task in tasks]
        return sorted(changed, key=lambda t: (t["owner"] is None, (t["owner"] or "").lower(), t["due"] or "~"))

    def _check(self, commands: Sequence[ChangeReviewed | MemoryRevoked]) -> None:
        with self.opened() as (view, _, _):
            for command in commands:
                check(view, command)

    def _command(self, bodies: Sequence[MemoryCommand]) -> list[Event]:
        now, user = dt.datetime.now(dt.UTC), self._settings.user
        self._send(events := [received(self._key, body, time=now, actor=user, occasion=str(now)) for body in bodies])
        return events


def _about(view: View, name: str) -> list[SubjectRecorded]:
    people = (Entity("owner", person) for person in mentioned_speakers(name, view.people_in(name.title())))
    found = [s for entity in (*people, *sorted(view.entities_named(name))) for s in view.subjects_of(entity, None)]
    terms = set(terms_of(name))
    worded = (subject for subject in view.subjects() if terms and terms.issubset(terms_of(subject.text)))
    return list(dict.fromkeys([*found, *worded]))


def _as_task_fields(subject: SubjectRecorded) -> Record:
    fields: Record = {}
    for fact in (fact for fact in subject.facts if fact.version > 1 and fact.state != "past"):
        fields[fact.attribute] = fact.value
        if fact.attribute == "due":
            is_date = fact.value[:4].isdigit() and fact.value[4:5] == "-"
            fields |= {"due": fact.value if is_date else None, "due_text": fact.value}
    return {name: value for name, value in fields.items() if name != "outcome"}
