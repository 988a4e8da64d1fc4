"""The service: take input in, and give minutes and query results out, for one tenant."""

import datetime as dt
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import IO, NamedTuple, Protocol
from zoneinfo import ZoneInfo

from minutestream.agents import transcript
from minutestream.errors import InputError, StoreError, UnreachableError
from minutestream.privacy.standings import may_read
from minutestream.render.minutes import NEEDED_TYPES, Minutes, fold_minutes
from minutestream.runs.archive import Archive
from minutestream.runs.library import Library
from minutestream.runs.workshop import Workshop
from minutestream.schemas.corrections import Correction
from minutestream.schemas.diagnoses import ServiceLinked
from minutestream.schemas.events import Event, Key
from minutestream.schemas.inputs import MeetingDescribed, MeetingEnded
from minutestream.schemas.records import Record
from minutestream.schemas.standing import MeetingRestricted
from minutestream.service.access import Finish
from minutestream.service.actions import Actions
from minutestream.service.admission import check_continues, check_is_same
from minutestream.service.browsing import Browsing
from minutestream.service.charting import Charting
from minutestream.service.forgetting import RETENTION, Forgetting
from minutestream.service.home import NO_WORKER, Home
from minutestream.service.lending import Borrowing
from minutestream.service.memory import Remembered
from minutestream.service.policies import Policies
from minutestream.service.runs import Runs
from minutestream.service.sight import Sight
from minutestream.service.submission import Given, Submission, address, check_names_self
from minutestream.service.through_kafka import ThroughKafka, wait_until_stored
from minutestream.service.tokens import Tokens
from minutestream.service.writing import Writing
from minutestream.settings import Settings
from minutestream.store import backup
from minutestream.store.reader import LogReader
from minutestream.store.services import ServiceReader
from minutestream.streams.embedded import batches
from minutestream.streams.state import fold
from minutestream.streams.step import Step
from minutestream.tools.manifest import Manifest
from minutestream.tools.monitor import Monitor
from minutestream.topics.catalogue import COMMANDS
from minutestream.transcripts.reading import Message

Change = Correction | MeetingDescribed | MeetingEnded | MeetingRestricted | ServiceLinked

_TRANSCRIPT_TYPES = ("speech.received", "utterance.recorded", "transcript.closed")


class Reporter(Protocol):
    def note(self, text: str) -> None: ...

    def working(self, text: str) -> None: ...

    def progress(self, share: float) -> None: ...


class Grounds(NamedTuple):
    """What all of a process's users share. The monitor goes by the process's own tenant, whoever asks."""

    step: Step
    home: Home
    kafka: ThroughKafka | None
    library: Library
    monitor: Monitor
    editing: threading.Lock  # held from a look at what stands to the write that rests on it

    @classmethod
    def of(cls, settings: Settings, step: Step, home: Home, kafka: ThroughKafka | None) -> "Grounds":
        reader = LogReader(home.fetch)
        return cls(
            step, home, kafka, Library(reader, step.heads), Monitor(settings, ServiceReader(reader)), threading.Lock()
        )


class Service:
    def __init__(self, settings: Settings, grounds: Grounds, reporter: Reporter, request_id: str | None = None) -> None:
        """`request_id` is the caller's name for the one request that this serves. A repeat of it changes nothing."""
        self.settings, self.reporter, self._grounds, self.request_id = settings, reporter, grounds, request_id
        step, home, kafka, library, monitor, self.editing = grounds
        self._step, self._home, self._kafka, self.reader = step, home, kafka, library.reader
        self._encoder = Borrowing(step.encoder, home.lend)
        self.sight = Sight(settings, self.reader)
        self._forgetting = Forgetting(settings, self.reader, self._send_now, home.sweep)
        self.memory = Remembered(settings, library, self._encoder, self._send_now)
        finish: Finish = home.finish if kafka is None else lambda *_: None
        self.runs = Runs(settings, self.reader, self._send_now, finish, self.memory.catch_up)
        self.writing = Writing(settings, self.reader, self.runs, self.minutes, request_id)
        self.actions = Actions(settings, self.reader, self.runs, self.memory.catch_up)
        self.policies = Policies(settings, self.reader, self.runs, self._send_now, step.encoder.id)
        self.tokens = Tokens(settings, self.reader, home.keep_token)
        self.browsing = Browsing(settings.tenant, self.reader, self.sight)
        self.charting = Charting(settings.tenant, monitor)

    def acting_as(self, tenant: str, user: str, reporter: Reporter, request_id: str | None = None) -> "Service":
        """People who name no tenant belong to the process's own, and so give no role in another."""
        own = self._grounds.monitor.settings
        changes = {"tenant": tenant, "user": user, "people": own.people if tenant == own.tenant else None}
        return Service(own.model_copy(update=changes), self._grounds, reporter, request_id)

    @property
    def may_have_a_writer(self) -> bool:
        """Runs are done by whichever process holds the store, and its settings are not known here."""
        return bool(self.settings.writers or self._kafka or self._home.is_shared())

    def warm_up(self) -> None:
        """Open the store and load the encoder, or find the process that has both."""
        self._need_a_workers_store()
        self._encoder.encode(["Hello."])

    def take_transcript(self, messages: Sequence[Message], given: Given) -> str:
        """Store one whole meeting and end it. Returns its id."""
        submissions = self.address(messages, replace(given, is_finished=self.may_have_a_writer))
        meetings = [key for key in submissions if key.kind == "meeting"]
        if len(meetings) > 1:
            raise InputError(f"it holds {len(meetings)} meetings. Use push, and then minutes --meeting for each.")
        if not meetings or not submissions[meetings[0]].speech:
            raise InputError("the file holds no speech.")
        self._need_a_workers_store()
        self.sight.check_may_write(meetings)
        key, stored = meetings[0], self._transcript(meetings[0])
        check_is_same(key.name, stored, submissions[key])
        if (more := len(stored.lines) - len(submissions[key].speech)) > 0:
            self.reporter.note(
                f"meeting {key.name!r} holds {more} more lines than the file, and the minutes cover all."
            )
        self._note_reopening(key, stored, submissions[key])
        self.send(submissions, until_stored=True)
        return self.settle(key.name)

    def settle(self, meeting: str) -> str:
        """End it, and wait for all that follows from that. Returns its id."""
        self.send({(key := self.sight.key(meeting)): Submission(inputs=[MeetingEnded()])}, until_stored=True)
        self.runs.wait_for_all(key)
        if self._kafka is None:
            self.memory.catch_up()  # a crash may have come between the meeting's end and its lesson
        return key.name

    def address(self, messages: Sequence[Message], given: Given) -> dict[Key, Submission]:
        return address(messages, self.settings, given)

    def check(self, submissions: Mapping[Key, Submission]) -> None:
        """Refuse speech that would be mixed with other speech. A producer that cannot see the store sends all."""
        meetings = [key for key in submissions if key.kind == "meeting"]
        if not meetings or (self._kafka and not self._home.is_shared()):
            return
        try:
            self.sight.check_may_write(meetings)
            for key, submission in ((key, submissions[key]) for key in meetings if submissions[key].speech):
                check_continues(key.name, stored := self._transcript(key), submission)
                self._note_reopening(key, stored, submission)
        except UnreachableError:
            if not self._kafka:
                raise
            self.reporter.note("the store does not answer, so this is sent without a look at what it holds.")

    def send(self, submissions: Mapping[Key, Submission], *, until_stored: bool = False) -> None:
        """With a broker, it returns once that has the inputs, unless `until_stored`."""
        now, user, done = dt.datetime.now(dt.UTC), self.settings.user, 0
        request = f"{user} {self.request_id}" if self.request_id else str(now)
        events = [event for key, each in submissions.items() for event in each.events(key, now, user, request)]
        for batch in batches(events):
            if self._kafka is None:
                self._home.send(batch)
            elif (sent := self._kafka.send(batch)) and until_stored:
                wait_until_stored(self.reader, sent)
            self.reporter.progress((done := done + len(batch)) / len(events))

    def correct(self, meeting: str, change: Change) -> None:
        """Returns when it is stored. What a worker refuses is raised here, as it would be without a broker."""
        self._need_a_workers_store()
        self.minutes(meeting)  # refuses an unknown meeting
        if isinstance(change, MeetingRestricted):
            check_names_self(change, self.settings.user)
        if isinstance(change, MeetingDescribed):
            change = replace(change, is_correction=True)
        before = self._refusals(meeting)
        self.send({self.sight.key(meeting): Submission(inputs=[change])}, until_stored=True)
        for letter, reason in self._refusals(meeting).items():
            if letter not in before:
                raise InputError(reason)

    def forget(self, meeting: str) -> None:
        """Returns when it is off the disk. For one that has its tombstone already, it finishes what was broken off."""
        standings = self.reader.standings_of([key := self.sight.key(meeting)])
        if not self.reader.holds_any_of(key) or not may_read(self.settings.user, standings.readers.get(key, ())):
            raise self.sight.no_such(meeting)
        self.reporter.working("Erasing")
        self._forgetting.forget([key], self.settings.user)

    def apply_retention(self, *, everywhere: bool = False) -> None:
        """With a broker, the workers do."""
        if self._kafka is None and (expired := self._forgetting.expired(None if everywhere else self.settings.tenant)):
            self.reporter.working(f"Erasing {len(expired)} meetings that are past the retention period")
            self._forgetting.forget(expired, RETENTION)

    def changes_from(self, meeting: str) -> int:
        """How many open tickets it has raised, as far as memory has heard of it yet."""
        hidden = self.sight.hidden()
        return sum(hidden.isdisjoint(meetings) for meetings in self.reader.open_tickets(self.sight.key(meeting)))

    def zone_of(self, meeting: str | None) -> dt.tzinfo | None:
        """The zone that a stored meeting's header names."""
        headers = self.reader.history(self.sight.key(meeting), ["meeting.described"]) if meeting else []
        zones = [event.body.timezone for event in headers if isinstance(event.body, MeetingDescribed)]
        return next((ZoneInfo(zone) for zone in reversed(zones) if zone), None)

    def tasks(self) -> list[Record]:
        hidden = self.sight.hidden()
        tasks = [task for task in self.reader.tasks(self.settings.tenant) if task["meeting"] not in hidden]
        return self.memory.with_accepted_changes(tasks)

    def tasks_of(self, owner: str, *, every: bool) -> list[Record]:
        """Those whose owner's name has that in it. The open ones, unless `every`."""
        theirs = (task for task in self.tasks() if owner.casefold() in (task["owner"] or "").casefold())
        return [task for task in theirs if every or task["status"] == "open"]

    def minutes(self, meeting: str) -> Minutes:
        return fold_minutes(meeting, self.reader.history(self.sight.stored(meeting), NEEDED_TYPES))

    def tools(self) -> tuple[list[Manifest], Sequence[str]]:
        """Those that this process's settings give, and why any are missing."""
        settings, encoder, heads = self.settings, self._step.encoder, self._step.heads
        workshop = Workshop(
            settings, Library(self.reader, heads), Archive(self.reader.history_after, encoder, heads), encoder, []
        )
        toolbox = workshop.toolbox(Key.memory_of(settings.tenant), settings.user, "en")
        return list(toolbox.offered.values()), toolbox.faults

    def back_up(self, file: IO[bytes]) -> backup.Manifest:
        manifest = backup.write_backup(self.reader, self.settings.home, file)
        self._home.record_revocations()  # later than the backup, so that a restore here can trust its tokens
        return manifest

    def query(self, sql: str, output_format: str) -> bytes:
        return self._home.query(sql, output_format)

    def replay(self) -> Iterator[Minutes]:
        """Make the views again, and fold each meeting's events from the first, through every agent. Memory too."""
        self._home.rebuild_views()
        self.memory.subjects()
        keys = self.sight.meetings()
        for done, key in enumerate(keys, 1):
            fold(key, events := self.reader.history(key))
            yield fold_minutes(key.name, events)
            self.reporter.progress(done / len(keys))

    def _send_now(self, events: Sequence[Event]) -> None:
        self._need_a_workers_store()
        if self._kafka:
            wait_until_stored(self.reader, self._kafka.send(events))
        else:
            self._home.send(events)

    def _refusals(self, meeting: str) -> dict[str, str]:
        letters = self.reader.dead_letters(self.settings.tenant) if self._kafka else []
        ours = (row for row in letters if row["meeting_id"] == meeting and row["topic"].endswith(COMMANDS.name))
        return {letter["id"]: letter["reason"] for letter in ours}

    def _transcript(self, key: Key) -> transcript.Transcript:
        stored = transcript.Transcript()
        for event in self.reader.history(key, _TRANSCRIPT_TYPES):
            transcript.evolve(stored, event.body)
        return stored

    def _note_reopening(self, key: Key, stored: transcript.Transcript, submission: Submission) -> None:
        new = sum(line.line_id not in stored.lines for line in submission.speech)
        if new and not stored.is_open:
            self.reporter.note(f"meeting {key.name!r} had ended, and is opened again for {new} more lines.")

    def _need_a_workers_store(self) -> None:
        if self._kafka and not self._home.is_shared():
            raise StoreError(NO_WORKER.format(self.settings.home))
