"""The product's own JSON lines, in both directions."""

import base64
from collections import Counter
from typing import get_args

from minutestream.errors import InputError
from minutestream.language.text import Language
from minutestream.schemas.added import content_of
from minutestream.schemas.diagnoses import ServiceLinked
from minutestream.schemas.events import EVENT_TYPES
from minutestream.schemas.inputs import (
    Input,
    MeetingDescribed,
    MeetingEnded,
    MeetingInput,
    MemoryInput,
    MinutesRequested,
    SignalObserved,
    SpeechReceived,
)
from minutestream.schemas.recognisers import StandbyNamed
from minutestream.schemas.routes import PolicyTrained
from minutestream.schemas.standing import MeetingRestricted
from minutestream.transcripts import (
    alertmanager,
    correction_lines,
    memory_lines,
    run_lines,
    service_lines,
    standing_lines,
)
from minutestream.transcripts.fields import moment, one_of, truth
from minutestream.transcripts.limits import clean_name
from minutestream.transcripts.reading import Json, Message, Turn, speech
from minutestream.transcripts.times import parse_date, parse_seconds, parse_zone

_HEADER_FIELDS = {"meeting", "title", "date", "timezone", "readers"}
_SPEECH_FIELDS = {"speaker", "start", "end", "final"}
_COMMANDS = (
    "meeting.ended",
    "minutes.requested",
    "service.linked",
    "standby.named",
    *correction_lines.TYPES,
    *run_lines.TYPES,
    *standing_lines.TYPES,
)


class NativeLines:
    """Reads lines in order: a header names the meeting of those below it, and a line without an id is counted."""

    def __init__(self, *, counts: bool = True) -> None:
        """Where only one line of many is at hand, it cannot be counted, and a missing id is left empty."""
        self.meeting: str | None = None
        self.is_meeting_unknown = False  # the line that named it was refused
        self._counts = counts
        self._positions: Counter[tuple[str | None, str | None]] = Counter()

    def take(self, line: Json) -> list[Message]:
        line = {name.strip().lower(): value for name, value in line.items()}
        kind, tenant = clean_name(line.get("type"), "type"), clean_name(line.get("tenant"), "tenant")
        if kind is None and alertmanager.is_payload(line):
            return alertmanager.read(line, tenant)
        if kind in service_lines.TYPES:
            return [Message(*service_lines.read(kind, line), tenant)]
        if kind in memory_lines.TYPES:
            return [Message(memory_lines.read(kind, line), None, tenant)]
        if meeting := clean_name(line.get("meeting"), "meeting"):
            self.meeting, self.is_meeting_unknown = meeting, False
        elif line.get("meeting") is not None and "text" not in line and self.meeting:
            raise InputError('"meeting" is empty.')
        self.check_meeting_is_known()
        readers = () if kind == "meeting.restricted" else standing_lines.readers_in(line.get("readers"))
        restriction: list[Input] = [MeetingRestricted(readers, "header")] if readers else []
        return [Message(body, self.meeting, tenant) for body in (*restriction, *self._bodies(kind, line))]

    def check_meeting_is_known(self) -> None:
        if self.is_meeting_unknown:
            raise InputError('the line that named its meeting was refused. Send that again, or give "meeting" here.')

    def _bodies(self, kind: str | None, line: Json) -> list[Input]:
        if kind in _COMMANDS:
            return [_command(kind, line)]
        if kind not in (None, "speech.received", "meeting.described"):
            known = ", ".join(_COMMANDS + service_lines.TYPES + memory_lines.TYPES)
            raise InputError(f"unknown type {kind!r}. Known: {known}.")
        if "text" in line:
            return [message.body for message in self._speech(line)]
        if line.keys() & _HEADER_FIELDS and not line.keys() & _SPEECH_FIELDS:
            return [_header(line), _link(line)] if line.get("service") else [_header(line)]
        fields = ", ".join(list(line)[:8])[:200] or "none"
        raise InputError(f'this is no known transcript format: an utterance needs "text", and the fields are {fields}.')

    def _speech(self, line: Json) -> list[Message]:
        is_final = truth(line, "final") is not False
        source = clean_name(line.get("source"), "source")
        line_id = clean_name(line.get("id"), "id") or (
            str(self._positions[self.meeting, source]) if self._counts else ""
        )
        self._positions[self.meeting, source] += is_final  # a draft keeps its place for the line that replaces it
        text = "" if line["text"] is None else line["text"]
        turn = Turn(line.get("speaker"), text, _seconds(line.get("start")), _seconds(line.get("end")))
        return speech(line_id, turn, final=is_final, source=source)


def to_line(message: Message, *, names_meeting: bool) -> Json:
    """The native line that reads back as this message."""
    body, meeting = message.body, message.name if names_meeting else None
    match body:
        case MeetingDescribed():
            line: Json = {"meeting": message.name, **content_of(body)}
        case SpeechReceived():
            line = {"meeting": meeting, "source": body.source, "id": body.id, "speaker": body.speaker}
            line |= {"text": body.text, "start": body.start, "end": body.end, "final": None if body.final else False}
        case _ if isinstance(body, MeetingInput | MemoryInput):
            line = {"type": EVENT_TYPES[type(body)].name, "meeting": meeting, **content_of(body)}
        case _:
            line = {"type": EVENT_TYPES[type(body)].name, "service": message.name, **content_of(body)}
    if isinstance(body, SignalObserved):
        bounds = {"min": line.pop("healthy_min"), "max": line.pop("healthy_max")}
        line["healthy"] = {side: bound for side, bound in bounds.items() if bound is not None} or None
    if isinstance(body, PolicyTrained):
        line["weights"] = base64.b64encode(body.weights).decode()
    line["tenant"] = message.tenant
    return {name: value for name, value in line.items() if value is not None or name == "value"}


def _command(kind: str, line: Json) -> MeetingInput:
    if kind in standing_lines.TYPES:
        return standing_lines.read(kind, line)
    if kind in correction_lines.TYPES:
        return correction_lines.read(kind, line)
    if kind in run_lines.TYPES:
        return run_lines.read(kind, line)
    if kind == "service.linked":
        return _link(line)
    if kind == "standby.named":
        return _standby(line)
    return MeetingEnded() if kind == "meeting.ended" else MinutesRequested()


def _link(line: Json) -> ServiceLinked:
    if line.get("service") is None:
        raise InputError('service.linked needs "service". An empty name ends the link.')
    return ServiceLinked(clean_name(line["service"], "service") or "", moment(line, "started"))


def _standby(line: Json) -> StandbyNamed:
    if not (source := clean_name(line.get("source"), "source")):
        raise InputError('standby.named needs "source".')
    return StandbyNamed(source)


def _header(line: Json) -> MeetingDescribed:
    date, zone = clean_name(line.get("date"), "date"), clean_name(line.get("timezone"), "timezone")
    title = clean_name(line.get("title"), "title")
    timezone = parse_zone(zone) if zone else None
    day = parse_date(date, timezone) if date else None
    is_asked = line.get("minutes_language") is not None
    return MeetingDescribed(
        title=title,
        date=day,
        timezone=timezone.key if timezone else None,
        is_correction=bool(truth(line, "is_correction")),
        minutes_language=one_of(line, "minutes_language", *get_args(Language)) if is_asked else None,
        is_finished=bool(truth(line, "is_finished")),
    )


def _seconds(value: str | float | None) -> float | None:
    if isinstance(value, str):
        return parse_seconds(value.strip()) if value.strip() else None
    return value
