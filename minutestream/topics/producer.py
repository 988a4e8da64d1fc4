"""The producer: speech, commands and signals onto the input topics."""

import asyncio
import datetime as dt
from collections.abc import Sequence
from typing import Self

from minutestream.errors import InputError
from minutestream.schemas.events import Event, key_for, received
from minutestream.schemas.inputs import Input, SpeechReceived
from minutestream.settings import Settings
from minutestream.topics.catalogue import topic_of
from minutestream.topics.cluster import topic_partitions
from minutestream.topics.sender import Offsets, Sender
from minutestream.topics.wire import INPUT_BYTES, Outgoing, Wire

PATIENCE_SECONDS = 120  # outlasts a broker's restart


class Producer:
    """`async with Producer() as producer: await producer.send("standup", SpeechReceived("1", "Hello."))`"""

    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = settings or Settings()
        self._wire, self._sender = Wire(self._settings), Sender(self._settings, PATIENCE_SECONDS)
        self._partitions: dict[str, int] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._sender.close()

    async def send(self, name: str, *bodies: Input) -> None:
        """`name` is the meeting's or the service's, and empty for memory.

        Returns when the broker has them, and is safe to repeat.
        """
        if any(isinstance(body, SpeechReceived) and not body.id for body in bodies):
            raise InputError("each line of speech needs an id, or sending it again would store it twice.")
        tenant, now = self._settings.tenant, dt.datetime.now(dt.UTC)
        keys = (key_for(tenant, name, body) for body in bodies)
        await self.send_events(
            [
                received(key, body, time=now, actor=self._settings.user, occasion=f"{now} {place}")
                for place, (key, body) in enumerate(zip(keys, bodies, strict=True))
            ]
        )

    async def send_events(self, events: Sequence[Event]) -> Offsets:
        for topic in {topic_of(event.body).name for event in events} - self._partitions.keys():
            self._partitions[topic] = await topic_partitions(self._settings, self._settings.topic_prefix + topic)
        return await self._sender.send(await asyncio.to_thread(list, map(self._message, events)))

    def _message(self, event: Event) -> Outgoing:
        message = self._wire.message(event, self._partitions[topic_of(event.body).name])
        if len(message.value) > INPUT_BYTES:
            raise InputError(f"a message has {len(message.value):,} bytes, and the limit is {INPUT_BYTES:,}.")
        return message
