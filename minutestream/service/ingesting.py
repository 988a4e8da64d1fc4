"""Take lines in from a producer, a request or a frame at a time. Each part is stored whole, or refused whole.

The one exception is a line that asks for readers. It restricts its meeting even when it is refused.
"""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace

import orjson

from minutestream.errors import ForbiddenError, InputError
from minutestream.privacy.standings import may_read
from minutestream.schemas.diagnoses import ServiceLinked
from minutestream.schemas.events import Key
from minutestream.schemas.inputs import (
    Input,
    MeetingDescribed,
    MeetingEnded,
    MeetingInput,
    ServiceInput,
    SpeechReceived,
)
from minutestream.schemas.recognisers import StandbyNamed
from minutestream.schemas.standing import MeetingRestricted
from minutestream.service.service import Service
from minutestream.service.submission import Given, Submission
from minutestream.transcripts.json_lines import JsonLines
from minutestream.transcripts.reading import Message, place
from minutestream.transcripts.service_lines import loads


class Ingest:
    """One stream. A vendor's messages are read in the light of those before them."""

    def __init__(self, given: Given) -> None:
        self._given, self._lines = given, JsonLines(counts=False)

    def take(self, service: Service, text: bytes, *, only_produces: bool) -> int:
        """Returns how many inputs it held, once they are durable."""
        if self._given.meeting and not self._lines.is_meeting_unknown:
            self._lines.go_on_with(self._given.meeting)
        lines = deepcopy(self._lines)  # what is refused or not stored must leave no mark, or it would pass for a repeat
        records = _records(text)
        try:
            messages = [*_read(lines, records)]
            submissions = self._checked(service, messages, only_produces=only_produces)
        except InputError:
            _send(service, self._restrictions(service, records), only_produces=only_produces)
            raise
        _send(service, submissions, only_produces=only_produces)
        self._lines = lines
        return len(messages)

    def _checked(self, service: Service, messages: Sequence[Message], *, only_produces: bool) -> dict[Key, Submission]:
        if only_produces and not all(_is_produced(message.body) for message in messages):
            raise ForbiddenError("a producer's token sends only speech, headers, ends, signals and the like.")
        if any(isinstance(message.body, MeetingInput) and not message.name for message in messages):
            raise InputError('speech needs its meeting: give ?meeting=ID, or "meeting" in the line.')
        submissions = service.address(messages, replace(self._given, meeting=None))
        service.sight.check_may_write(key for key in submissions if key.kind == "meeting")
        return submissions

    def _restrictions(self, service: Service, refused: Sequence[object]) -> dict[Key, Submission]:
        messages = [message for record in refused for message in self._lines.refuse(record, service.settings.user)]
        hidden, submissions = service.sight.hidden() if messages else set(), dict[Key, Submission]()
        for body, name, _ in messages:
            if isinstance(body, MeetingRestricted) and (meeting := name or self._given.meeting):
                submissions.setdefault(service.sight.key(meeting), Submission()).restrict(body)
        return {key: submission for key, submission in submissions.items() if key.name not in hidden}


def _is_produced(body: Input) -> bool:
    if isinstance(body, MeetingDescribed):
        return not body.is_correction
    if isinstance(body, MeetingRestricted):
        return body.given_by == "header" and bool(body.readers)
    return isinstance(body, SpeechReceived | MeetingEnded | StandbyNamed | ServiceLinked | ServiceInput)


def _send(service: Service, submissions: dict[Key, Submission], *, only_produces: bool) -> None:
    """A producer may close a meeting, but never open it to anyone else."""
    restricted = [key for key, submission in submissions.items() if submission.restriction and only_produces]
    for key, readers in service.reader.standings_of(restricted).readers.items():
        if (asked := submissions[key].restriction) and not _is_closed_by_damage(service, key):
            kept = tuple(name for name in asked.readers if may_read(name, readers))
            submissions[key].restriction = replace(asked, readers=kept) if kept else None
    service.send(submissions)


def _is_closed_by_damage(service: Service, key: Key) -> bool:
    """Then nobody chose its readers, and the producer's whole header may name them."""
    latest = [event.body for event in service.reader.history(key, {"meeting.restricted"})][-1:]
    return any(
        isinstance(body, MeetingRestricted) and body.given_by in ("damaged_readers", "damaged_header")
        for body in latest
    )


def _records(text: bytes) -> Sequence[object]:
    """It is one JSON value, or one a line. Lines are left as bytes."""
    try:
        return document if isinstance(document := loads(text), list) else [document]
    except orjson.JSONDecodeError:
        lines = text.split(b"\n")
        return [text] if lines[0].strip() in (b"{", b"[") else lines


def _read(lines: JsonLines, records: Sequence[object]) -> Iterator[Message]:
    """A turn that a vendor has left open comes before the meeting's end."""
    for number, record in enumerate(records, 1):
        with place(f"line {number}"):
            if isinstance(record, bytes):
                messages = lines.take_text(record) if record.strip() else []
            else:
                messages = lines.take(record)
        yield from lines.close() if any(isinstance(message.body, MeetingEnded) for message in messages) else ()
        yield from messages
