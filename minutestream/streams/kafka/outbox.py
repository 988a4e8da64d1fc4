"""The outbox: what a log has stored goes to the broker in order, at least once."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import replace

from minutestream import crash_points
from minutestream.schemas.events import Event, Key, derive_id
from minutestream.schemas.letters import MessageForwarded, MessageRefused
from minutestream.schemas.standing import MeetingForgotten
from minutestream.settings import Settings
from minutestream.store.reader import LogReader
from minutestream.streams.kafka.metrics import Metrics
from minutestream.streams.remembering import notices_for
from minutestream.streams.writer import LogWriter
from minutestream.topics.catalogue import OUTPUTS
from minutestream.topics.sender import Sender
from minutestream.topics.wire import INPUT_BYTES, MESSAGE_BYTES, ORIGIN, Outgoing, Wire

COMMITS_AT_ONCE = 20
MESSAGES_AT_ONCE = 500

_TYPES = {"message.forwarded", *(name for topic in OUTPUTS for name in topic.types)}
_WITHHELD = "it may not be public. `minutestream dead-letters` has the reason and the bytes"

log = logging.getLogger(__name__)


class Outbox:
    def __init__(self, settings: Settings, reader: LogReader, sender: Sender, metrics: Metrics) -> None:
        self._reader, self._sender, self._metrics = reader, sender, metrics
        self._wire, self._encoding = Wire(settings), settings.output_encoding

    async def publish(self, writer: LogWriter, after: int) -> tuple[int, int]:
        """Publish some of the commits after one. Returns the last of them, and how many messages they made."""
        until = min(writer.head.seq, after + COMMITS_AT_ONCE)
        messages = await asyncio.to_thread(self._messages, writer, after, until)
        for start in range(0, len(messages), MESSAGES_AT_ONCE):
            if start:
                crash_points.reached("publishing")
            await self._sender.send(messages[start : start + MESSAGES_AT_ONCE])
        if messages:
            crash_points.reached("published")  # the cursor is not saved yet, so these would go out again
        self._metrics.published.inc(len(messages))
        return until, len(messages)

    async def send(self, inputs: Sequence[Event]) -> None:
        """Inputs that the worker makes itself."""
        messages = (self._wire.message(event, self._reader.partitions) for event in inputs)
        await self._sender.send(await asyncio.to_thread(list, messages))

    def _messages(self, writer: LogWriter, after: int, until: int) -> list[Outgoing]:
        if writer.latest[0] == after + 1 == until:
            events = [event for event in writer.latest[1] if event.type in _TYPES]
        else:
            events = self._reader.between(writer.log, after, until, _TYPES)
        # First, so that a meeting which is stored meanwhile is not taken for a public one.
        events = [self._without_private_bytes(event) for event in events]
        in_doubt = (key for event in events for key in event.sources if not writer.is_known_to_be_public(key))
        messages = [
            message
            for event in self._reader.standings_of(in_doubt).publishable(events)
            for message in self._copies(event)
        ]
        return messages + [self._wire.message(notice, self._reader.partitions) for notice in notices_for(events)]

    def _without_private_bytes(self, event: Event) -> Event:
        """A letter is public only if it is one line of a stored meeting. An unknown one may yet be restricted."""
        if not isinstance(letter := event.body, MessageRefused):
            return event
        if letter.is_whole and all(map(self._reader.has, event.sources)):
            return event
        return replace(event, body=replace(letter, payload=b"", reason=_WITHHELD))

    def _copies(self, event: Event) -> list[Outgoing]:
        if isinstance(event.body, MeetingForgotten):
            return [self._wire.message(event, self._reader.partitions, self._encoding, topic) for topic in OUTPUTS]
        return [self._message(event)]

    def _message(self, event: Event) -> Outgoing:
        if isinstance(body := event.body, MessageForwarded):
            return Outgoing(body.topic, body.partition, None, body.payload, {ORIGIN: body.origin})
        message = self._wire.message(event, self._reader.partitions, self._encoding)
        if len(message.value) <= MESSAGE_BYTES:
            return message
        if isinstance(body, MessageRefused):
            return self._message(replace(event, body=replace(body, payload=body.payload[:INPUT_BYTES])))
        return self._message(_notice(event, message))


def _notice(event: Event, message: Outgoing) -> Event:
    """An event that no broker would take must not hold up those behind it."""
    size = len(message.value)
    reason = f"{event.type} has {size:,} bytes, and a message may have {MESSAGE_BYTES:,}. It is in the events view."
    log.warning("event %s is not published: %s", event.id, reason)
    letter = MessageRefused(message.topic, message.partition, event.id, event.key.name, reason, size, b"")
    key = Key(event.tenant, "partition", str(message.partition))
    return replace(event, id=derive_id(event.id, "too large"), key=key, cause=event.id, body=letter)
