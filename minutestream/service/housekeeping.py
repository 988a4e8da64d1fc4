"""What a worker does beside its partitions: erase what was forgotten by an event, and what has grown too old."""

import asyncio
import logging
import time
from collections.abc import Callable

from minutestream.service.forgetting import RETENTION, Forgetting
from minutestream.store.reader import LogReader
from minutestream.streams.kafka.taking import OUTAGES

LOOK_SECONDS = 5
ROUND_SECONDS = 3600  # a zombie's late insert is swept by then

log = logging.getLogger(__name__)


async def keep_house(reader: LogReader, sweep: Callable[[], None], forgetting: Forgetting) -> None:
    swept, next_round = 0, 0.0
    while True:
        await asyncio.sleep(LOOK_SECONDS)
        try:
            is_due = time.monotonic() >= next_round
            if is_due and (expired := await asyncio.to_thread(forgetting.expired, None)):
                log.info("forgetting %d meetings that are past the retention period", len(expired))
                await asyncio.to_thread(forgetting.forget, expired, RETENTION)
            if (forgotten := len(await asyncio.to_thread(reader.unlearned))) > (0 if is_due else swept):
                await asyncio.to_thread(sweep)
            swept, next_round = forgotten, time.monotonic() + ROUND_SECONDS if is_due else next_round
        except OUTAGES as error:
            log.warning("erasure has to wait: %s", error)
