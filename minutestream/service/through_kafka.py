"""Sending by way of the broker, for code that is not asynchronous."""

import asyncio
import threading
import time
from collections.abc import Coroutine, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from minutestream.errors import StoreError
from minutestream.schemas.events import Event
from minutestream.settings import Settings
from minutestream.store.checkpoint import Position
from minutestream.store.reader import LogReader
from minutestream.topics.producer import Producer
from minutestream.topics.sender import Offsets

STALLED_SECONDS = 60

Result = TypeVar("Result")


class ThroughKafka:
    def __init__(self, producer: Producer, loop: asyncio.AbstractEventLoop) -> None:
        self._producer, self._loop = producer, loop

    def send(self, inputs: Sequence[Event]) -> Offsets:
        """Returns when the broker has them."""
        return self.run(self._producer.send_events(inputs))

    def run(self, work: Coroutine[Any, Any, Result]) -> Result:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()


@contextmanager
def through_kafka(settings: Settings) -> Iterator[ThroughKafka]:
    """The client has a thread of its own, so that it follows the cluster while the caller waits for input."""
    loop, producer = asyncio.new_event_loop(), Producer(settings)
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    kafka = ThroughKafka(producer, loop)
    try:
        yield kafka
    finally:
        kafka.run(producer.close())
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def wait_until_stored(reader: LogReader, sent: Offsets) -> None:
    for (topic, partition), end in sent.items():
        offset, moved = -1, time.monotonic()
        while (now := reader.head(partition).checkpoint.positions.get(topic, Position()).offset) < end:
            if now != offset:
                offset, moved = now, time.monotonic()
            if time.monotonic() - moved > STALLED_SECONDS:
                raise StoreError(
                    f"no worker has stored anything from {topic} here for {STALLED_SECONDS} seconds. What was sent "
                    "waits on the broker. Start `minutestream worker` on this store, and run this command again."
                )
            time.sleep(0.05)
