"""Follow an output topic where there is no broker, by watching the store."""

import time
from collections.abc import Iterator

from minutestream.schemas.events import Event, Key
from minutestream.store.reader import LogReader
from minutestream.topics.catalogue import Topic

POLL_SECONDS = 0.3
COMMITS_AT_ONCE = 100


def follow(reader: LogReader, topic: Topic, key: Key | None, *, from_start: bool) -> Iterator[Event]:
    logs = [reader.log_of(key)] if key else range(reader.partitions)
    seen = {log: 0 if from_start else reader.head(log).seq for log in logs}
    while True:
        for log in logs:
            head = reader.head(log).seq
            while seen[log] < head:
                after, seen[log] = seen[log], min(head, seen[log] + COMMITS_AT_ONCE)
                events = reader.publishable(reader.between(log, after, seen[log], topic.types))
                yield from (event for event in events if key in (None, event.key))
        time.sleep(POLL_SECONDS)
