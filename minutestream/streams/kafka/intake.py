"""What a message becomes: an input, a message to send home to its key's partition, or a dead letter."""

import datetime as dt
import re
from dataclasses import replace

import orjson

from minutestream.errors import InputError
from minutestream.privacy.masking import mask
from minutestream.schemas.events import Event, Key, derive_id, key_for, received
from minutestream.schemas.inputs import AlertReceived, Input, MeetingDescribed
from minutestream.schemas.letters import Letter, LetterRetried, MessageForwarded, MessageRefused
from minutestream.schemas.records import from_record
from minutestream.settings import TENANT, Settings
from minutestream.streams.kafka.messages import Incoming
from minutestream.topics.catalogue import COMMANDS, INPUTS, topic_of
from minutestream.topics.partitions import partition_of
from minutestream.topics.wire import INPUT_BYTES, ORIGIN, RETRY_OF, Wire, is_avro
from minutestream.transcripts.limits import clean_name
from minutestream.transcripts.native import NativeLines, to_line
from minutestream.transcripts.reading import Json, Message, in_utc
from minutestream.transcripts.refused_lines import RefusedLine, read_refused
from minutestream.transcripts.service_lines import loads

ANONYMOUS = "kafka"
REASON_CHARACTERS = 1000


class Intake:
    def __init__(self, settings: Settings, partitions: int) -> None:
        self._settings, self._partitions, self._wire = settings, partitions, Wire(settings)
        self._topics = {settings.topic_prefix + topic.name: topic for topic in INPUTS}

    def events(self, message: Incoming) -> list[Event]:
        try:
            inputs = self._inputs(message)
        except InputError as error:
            return self.refusal(message, str(error))
        return [*self._retried(message), *(self._at_home(message, event) for event in inputs)]

    def refusal(self, message: Incoming, reason: str) -> list[Event]:
        """The letter names every meeting that the message may be of, so that it is hidden and erased with each."""
        refused, is_whole = self._what_can_be_told(message)
        tenant, is_tenant_known = self._settings.tenant, is_whole
        if refused.tenant and re.fullmatch(TENANT, refused.tenant):
            tenant, is_tenant_known = refused.tenant, True
        reason = mask(reason)[:REASON_CHARACTERS].encode(errors="replace").decode()
        letter = MessageRefused(
            topic=message.topic,
            partition=message.partition,
            origin=message.origin,
            meeting=next(iter(refused.meetings), None),
            reason=reason,
            size=len(message.value),
            payload=message.value,
            is_whole=is_whole and not refused.asks_for_readers,
            is_tenant_known=is_tenant_known,
        )
        events = [*self._retried(message), replace(_about(message, tenant, letter), draws_on=refused.meetings[1:])]
        if (restriction := refused.restriction(ANONYMOUS)) is None:
            return events
        for meeting in refused.meetings:
            key = Key(tenant, "meeting", meeting)
            event = received(key, restriction, time=_time(message), actor=ANONYMOUS, occasion=message.origin)
            is_home = partition_of(key, self._partitions) == message.partition
            events.append(event if is_home else self._forwarded_alone(message, event))
        return events

    def _what_can_be_told(self, message: Incoming) -> tuple[RefusedLine, bool]:
        """With whether it is one readable line that names its meeting. If not, its key may be the meeting's id."""
        try:
            refused = read_refused(self._line(message)[0])
            if refused.meetings:
                return refused, True
        except InputError:
            refused = read_refused(message.value)
        key = message.key.decode(errors="replace")
        if whole_key := re.fullmatch("([^/]+)/meeting/(.+)", key):
            tenant, key = whole_key[1], whole_key[2]
        elif self._topics[message.topic].key == "meeting":
            tenant = None
        else:
            return refused, False
        meetings = dict.fromkeys([*refused.meetings, *read_refused({"meeting": key}).meetings])
        return replace(refused, meetings=tuple(meetings), tenant=refused.tenant or tenant), False

    def _inputs(self, message: Incoming) -> list[Event]:
        """None for a line without words. Avro passes the same checks as JSON."""
        if len(message.value) > INPUT_BYTES:
            raise InputError(f"the message has {len(message.value):,} bytes, and the limit is {INPUT_BYTES:,}.")
        line, actor, occasion = self._line(message)
        actor = clean_name(actor, "actor") or ANONYMOUS
        return [
            received(self._key(read), self._body(read, message), time=_time(message), actor=actor, occasion=occasion)
            for read in NativeLines(counts=False).take(line)
        ]

    def _line(self, message: Incoming) -> tuple[Json, str, str]:
        """The native line, who sent it, and what tells it from an equal one."""
        if is_avro(message.value):
            return self._avro_line(message.value)
        try:
            line = loads(message.value.removeprefix(b"\xef\xbb\xbf"))
        except orjson.JSONDecodeError as error:
            raise InputError(f"the message is neither Avro nor one JSON object ({error}).") from error
        if not isinstance(line, dict):
            raise InputError('expected a JSON object such as {"meeting": "standup", "text": "Hello."}.')
        return line, ANONYMOUS, message.origin

    def _avro_line(self, value: bytes) -> tuple[Json, str, str]:
        record = self._wire.record(value)
        if record["key"].count("/") < 2:
            raise InputError(f"the key {record['key'][:100]!r} is not like <tenant>/meeting/<id>.")
        event = from_record(record)
        if not isinstance(event.body, Input):
            raise InputError(f"{event.type} is not an input.")
        line = to_line(Message(event.body, event.key.name, event.tenant), names_meeting=True)
        dates = {name: value.isoformat() for name, value in line.items() if isinstance(value, dt.date)}
        return line | dates, event.actor, event.id

    def _key(self, read: Message) -> Key:
        key = key_for(self._tenant(read.tenant), read.name or "", read.body)
        if not key.name and key.kind != "memory":
            raise InputError(f'on Kafka every line needs "{key.kind}".')
        return key

    def _tenant(self, named: str | None) -> str:
        if named and not re.fullmatch(TENANT, named):
            raise InputError(f"the tenant {named!r} has a / or more than 100 characters.")
        return named or self._settings.tenant

    def _body(self, read: Message, message: Incoming) -> Input:
        if not isinstance(read.body, self._topics[message.topic].events):
            raise InputError(f"this type belongs on {self._settings.topic_prefix}{topic_of(read.body).name}.")
        if isinstance(read.body, MeetingDescribed) and self._topics[message.topic] is COMMANDS:
            return replace(read.body, is_correction=True)
        return in_utc(read.body, self._settings.timezone)

    def _at_home(self, message: Incoming, event: Event) -> Event:
        """Clients hash keys in different ways, and only one log may write a key."""
        if (home := partition_of(event.key, self._partitions)) == message.partition:
            return event
        if isinstance(event.body, AlertReceived):  # those of one payload may have different homes
            return self._forwarded_alone(message, event)
        meeting = next(iter(event.meetings), None)
        return _about(
            message, event.tenant, MessageForwarded(message.topic, home, message.origin, meeting, message.value)
        )

    def _forwarded_alone(self, message: Incoming, event: Event) -> Event:
        """One of a message's inputs, as a message of its own."""
        assert isinstance(event.body, Input)
        line = to_line(Message(event.body, event.key.name, event.tenant), names_meeting=True)
        alone = replace(message, headers={ORIGIN: f"{message.origin}/{event.id}".encode()})
        topic, home = self._settings.topic_prefix + topic_of(event.body).name, partition_of(event.key, self._partitions)
        forwarded = MessageForwarded(topic, home, alone.origin, next(iter(event.meetings), None), orjson.dumps(line))
        return _about(alone, event.tenant, forwarded)

    def _retried(self, message: Incoming) -> list[Event]:
        letter = message.header(RETRY_OF)
        return [_about(message, self._settings.tenant, LetterRetried(letter))] if letter else []


def _about(message: Incoming, tenant: str, body: Letter) -> Event:
    event_id = derive_id(type(body).__name__, message.origin, message.partition, message.header(RETRY_OF))
    return Event(
        event_id, Key(tenant, "partition", str(message.partition)), _time(message), None, event_id, ANONYMOUS, body
    )


def _time(message: Incoming) -> dt.datetime:
    """The producer's clock, unless it gave none or runs ahead."""
    now = dt.datetime.now(dt.UTC)
    is_usable = 0 < message.sent_at < now.timestamp()
    return dt.datetime.fromtimestamp(message.sent_at, dt.UTC) if is_usable else now
