"""The service: take input in, and give minutes and query results out, for one tenant."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Protocol

from minutestream.errors import InputError
from minutestream.models.encoder import DEFAULT_ENCODER, Encoder
from minutestream.models.heads import shipped_heads
from minutestream.render.minutes import NEEDED_TYPES, Minutes, fold_minutes
from minutestream.schemas.events import Event, Key, received
from minutestream.schemas.inputs import Input, MeetingDescribed, MeetingEnded, SpeechReceived
from minutestream.service.admission import check_continues, check_is_same
from minutestream.service.submission import Given, Submission, address
from minutestream.settings import Settings
from minutestream.store.embedded import EmbeddedStore, open_store
from minutestream.streams.embedded import EmbeddedRuntime
from minutestream.streams.state import fold
from minutestream.streams.step import Step
from minutestream.transcripts.reading import Message


class Reporter(Protocol):
    def note(self, text: str) -> None: ...

    def working(self, text: str) -> None: ...

    def progress(self, share: float) -> None: ...


class Service:
    def __init__(self, settings: Settings, store: EmbeddedStore, reporter: Reporter) -> None:
        self._settings, self._store, self._reporter = settings, store, reporter
        self._runtime = EmbeddedRuntime(store.log, Step(encoder_for(settings, reporter), shipped_heads()))

    def take_transcript(self, messages: Sequence[Message], given: Given) -> str:
        """Store one whole meeting and end it. Returns its id."""
        submissions = self.address(messages, given)
        meetings = [key for key in submissions if key.kind == "meeting"]
        if len(meetings) > 1:
            raise InputError(f"it holds {len(meetings)} meetings. Use push, and then minutes --meeting for each.")
        if not meetings or not submissions[meetings[0]].speech:
            raise InputError("the file holds no speech.")
        key, stored = meetings[0], self._runtime.state(meetings[0]).transcript
        check_is_same(key.name, stored, submissions[key])
        if (more := len(stored.lines) - len(submissions[key].speech)) > 0:
            self._reporter.note(
                f"meeting {key.name!r} holds {more} more lines than the file, and the minutes cover all."
            )
        self.check(submissions)
        self.send(submissions)
        self.end(key)
        return key.name

    def address(self, messages: Sequence[Message], given: Given) -> dict[Key, Submission]:
        return address(messages, self._settings, given)

    def check(self, submissions: Mapping[Key, Submission]) -> None:
        """Refuse speech that would be mixed with other speech, before any of it is stored."""
        for key, submission in submissions.items():
            if key.kind != "meeting":
                continue
            state = self._runtime.state(key)
            check_continues(key.name, state.transcript, submission)
            if not state.inputs and submission.inputs and not submission.speech:
                raise InputError(f"there is no meeting {key.name!r} to end.")
            new = sum(line.line_id not in state.transcript.lines for line in submission.speech)
            if new and not state.transcript.is_open:
                self._reporter.note(f"meeting {key.name!r} had ended, and is opened again for {new} more lines.")

    def send(self, submissions: Mapping[Key, Submission]) -> None:
        events = [event for key, submission in submissions.items() for event in self._events(key, submission)]
        self._runtime.send(events, self._reporter.progress)

    def end(self, key: Key) -> None:
        if key.kind == "meeting" and self._runtime.state(key).transcript.is_open:
            self.send({key: Submission(inputs=[MeetingEnded()])})

    def set_date(self, meeting: str, date: dt.date) -> None:
        self.minutes(meeting)  # refuses an unknown meeting
        self.send({self._key(meeting): Submission(MeetingDescribed(date=date))})

    def minutes(self, meeting: str) -> Minutes:
        if events := self._store.log.history(self._key(meeting), NEEDED_TYPES):
            return fold_minutes(meeting, events)
        raise InputError(
            f"the tenant {self._settings.tenant!r} has no meeting {meeting!r}. "
            'List them with: minutestream sql "SELECT tenant, meeting_id, title FROM meetings"'
        )

    def query(self, sql: str, output_format: str) -> bytes:
        return self._store.query(sql, output_format)

    def replay(self) -> Iterator[Minutes]:
        """Make the views again, and fold each meeting's events from the first, through every agent."""
        self._store.rebuild_views()
        keys = self._store.log.meetings(self._settings.tenant)
        for done, key in enumerate(keys, 1):
            fold(events := self._store.log.history(key))
            yield fold_minutes(key.name, events)
            self._reporter.progress(done / len(keys))

    def _key(self, meeting: str) -> Key:
        return Key(self._settings.tenant, "meeting", meeting)

    def _events(self, key: Key, submission: Submission) -> Iterator[Event]:
        def event(body: Input, occasion: str = "") -> Event:
            return received(key, body, time=now, actor=self._settings.user, occasion=occasion)

        now, state = dt.datetime.now(dt.UTC), self._runtime.state(key)
        header = submission.header.over(state.header).over(MeetingDescribed(submission.default_title))
        if key.kind == "meeting" and (header != state.header or not state.inputs):
            yield event(header, occasion=str(len(state.inputs)))  # a date may be changed, and changed back
        last_speech = state.last_speech
        for body in submission.inputs:
            yield (sent := event(body, occasion=last_speech if isinstance(body, MeetingEnded) else ""))
            last_speech = sent.id if isinstance(body, SpeechReceived) else last_speech


def encoder_for(settings: Settings, reporter: Reporter) -> Encoder:
    return Encoder(settings.encoder or DEFAULT_ENCODER, shipped_heads().probe_vectors, reporter.working)


@contextmanager
def open_service(settings: Settings, reporter: Reporter) -> Iterator[Service]:
    if settings.kafka or settings.clickhouse:
        raise InputError("this version runs embedded only. Unset the kafka and clickhouse settings.")
    with open_store(settings.home) as store:
        yield Service(settings, store, reporter)
