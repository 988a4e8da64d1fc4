"""The subscriber: an output topic's events, without the repeats that a worker's restart can cause."""

import asyncio
from collections import OrderedDict
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from typing import Self

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition, errors

from minutestream.schemas.events import BODY_TYPES, Event, Key
from minutestream.settings import Settings
from minutestream.topics.catalogue import MINUTES, output_named
from minutestream.topics.cluster import topic_partitions
from minutestream.topics.connection import broker_errors, client_options
from minutestream.topics.partitions import partition_of
from minutestream.topics.wire import Wire

REMEMBERED_IDS = 100_000


class Subscriber:
    """`async with Subscriber(meeting="standup") as events: async for event in events: ...`

    With `meeting` it gives that one of the settings' tenant, and otherwise every tenant's. With `group`, the
    members share the topic, and Kafka remembers their place: an event counts as handled once the next is asked for.
    """

    def __init__(
        self,
        topic: str = MINUTES.name,
        *,
        meeting: str | None = None,
        group: str | None = None,
        from_start: bool = True,
        settings: Settings | None = None,
    ) -> None:
        self._settings = settings or Settings()
        self._topic = self._settings.topic_prefix + output_named(topic).name
        self._key = None if meeting is None else Key(self._settings.tenant, "meeting", meeting)
        self._group, self._from_start = group, from_start
        self._wire = Wire(self._settings)
        self._seen: OrderedDict[str, None] = OrderedDict()

    async def __aenter__(self) -> Self:
        partitions = await topic_partitions(self._settings, self._topic)
        self._consumer = AIOKafkaConsumer(
            **client_options(self._settings),
            group_id=self._group,
            enable_auto_commit=False,
            auto_offset_reset="earliest" if self._from_start else "latest",
        )
        try:
            async with broker_errors(self._settings):
                await self._consumer.start()
                await self._attach([partition_of(self._key, partitions)] if self._key else range(partitions))
        except BaseException:
            await self._consumer.stop()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._consumer.stop()

    async def __aiter__(self) -> AsyncIterator[Event]:
        while True:
            async with broker_errors(self._settings, None):
                fetched = await self._consumer.getmany(timeout_ms=1000, max_records=500)
            for partition, records in fetched.items():
                for event in await asyncio.to_thread(self._events, records):
                    if self._is_new(event):
                        yield event
                if self._group:
                    with suppress(errors.KafkaError):  # the next owner then reads these again
                        await self._consumer.commit({partition: records[-1].offset + 1})

    async def _attach(self, numbers: Sequence[int]) -> None:
        if self._group:
            self._consumer.subscribe([self._topic])
            return
        self._consumer.assign([TopicPartition(self._topic, number) for number in numbers])
        for partition in self._consumer.assignment():
            await self._consumer.position(partition)  # fixed now, so that nothing sent from here on is missed

    def _events(self, records: Sequence[ConsumerRecord]) -> list[Event]:
        """A type that a later release adds is passed over."""
        key = str(self._key).encode()
        wanted = (record for record in records if self._key is None or record.key == key)
        known = (r for r in wanted if dict(r.headers).get("ce_type", b"").decode(errors="replace") in BODY_TYPES)
        return [self._wire.event(record.value) for record in known]

    def _is_new(self, event: Event) -> bool:
        if event.id in self._seen:
            return False
        self._seen[event.id] = None
        if len(self._seen) > REMEMBERED_IDS:
            self._seen.popitem(last=False)
        return True
