"""Messages that Faust has delivered and that are not stored yet. Each is acknowledged only once it is."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import count, takewhile

from minutestream.streams.kafka.messages import Incoming, Run

HELD_MESSAGES = 4000
HELD_BYTES = 4_000_000

Acknowledge = Callable[[], object]


class Inbox:
    def __init__(self) -> None:
        self._held: defaultdict[tuple[str, int], dict[int, tuple[Incoming, Acknowledge]]] = defaultdict(dict)
        self._messages = self._bytes = 0
        self._has_room, self._has_news = asyncio.Event(), asyncio.Event()
        self._is_closed = False
        self.is_assigned = False
        self.partitions: frozenset[int] = frozenset()  # those that the group has given to this worker

    async def put(self, message: Incoming, acknowledge: Acknowledge) -> None:
        while self._is_closed or self._messages >= HELD_MESSAGES or self._bytes >= HELD_BYTES:
            self._has_room.clear()
            await self._has_room.wait()
        if message.partition in self.partitions:
            self._drop(message.topic, message.partition, [message.offset])
            self._held[message.topic, message.partition][message.offset] = message, acknowledge
            self._messages += 1
            self._bytes += len(message.value)
            self._has_news.set()

    def assign(self, partitions: Collection[int] | None) -> None:
        """None means that the worker is not in the group."""
        self.is_assigned, self.partitions = partitions is not None, frozenset(partitions or ())
        for (topic, partition), held in self._held.items():
            if partition not in self.partitions:
                self._drop(topic, partition, list(held))
        self._has_news.set()

    def close(self) -> None:
        """Take no more."""
        self._is_closed = True
        self._has_news.set()

    def wake(self) -> None:
        self._has_news.set()

    async def news(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._has_news.wait(), seconds)
        self._has_news.clear()

    def run(self, topic: str, partition: int, start: int) -> Run | None:
        """The messages that follow one another from an offset on."""
        held = self._held[topic, partition]
        return Run.of(start, (held[offset][0] for offset in takewhile(held.__contains__, count(start))))

    def first_offset(self, topic: str, partition: int) -> int | None:
        return min(self._held[topic, partition], default=None)

    def acknowledge(self, topic: str, partition: int, stored_until: int) -> None:
        held = self._held[topic, partition]
        stored = [offset for offset in held if offset < stored_until]
        for offset in stored:
            held[offset][1]()
        self._drop(topic, partition, stored)

    def _drop(self, topic: str, partition: int, offsets: list[int]) -> None:
        for offset in offsets:
            if dropped := self._held[topic, partition].pop(offset, None):
                self._messages -= 1
                self._bytes -= len(dropped[0].value)
                self._has_room.set()
