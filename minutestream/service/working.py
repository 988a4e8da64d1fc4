"""Run a worker until it is told to stop."""

import asyncio
import signal
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from typing import TypeVar

from minutestream.errors import UnreachableError
from minutestream.service.access import Direct, open_database
from minutestream.service.forgetting import Forgetting
from minutestream.service.housekeeping import keep_house
from minutestream.service.socket import hosting
from minutestream.service.through_kafka import through_kafka, wait_until_stored
from minutestream.settings import Settings
from minutestream.store.commit_log import CommitLog
from minutestream.store.restore import check_no_restore_is_unfinished
from minutestream.streams.kafka.health import Health, serving
from minutestream.streams.kafka.worker import RETRY_SECONDS, Worker
from minutestream.streams.step import Step
from minutestream.topics.connection import client_options

Result = TypeVar("Result")


async def work(settings: Settings, step: Step) -> None:
    client_options(settings)  # refuses bad settings before anything is opened
    stopping, health = asyncio.Event(), Health()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)

    async def once_reachable(start: Callable[[], Awaitable[Result]]) -> Result:
        while not stopping.is_set():
            try:
                return await start()
            except UnreachableError as error:
                health.waiting(error)
                await asyncio.sleep(RETRY_SECONDS)
        raise _StoppedError

    with suppress(_StoppedError):
        async with serving(health, settings.metrics), AsyncExitStack() as stack:
            database = await once_reachable(lambda: asyncio.to_thread(stack.enter_context, open_database(settings)))
            check_no_restore_is_unfinished(database)
            commits = health.reader = CommitLog(database)
            kafka = stack.enter_context(through_kafka(settings))
            access = Direct(
                database, settings.home, step.encoder, lambda inputs: wait_until_stored(commits, kafka.send(inputs))
            )
            if not settings.clickhouse:
                stack.enter_context(hosting(settings.home, access))
            worker = Worker(settings, commits, step, health)
            stack.push_async_callback(worker.close)
            await once_reachable(worker.prepare)
            health.joining()
            await asyncio.to_thread(step.encoder.fetch)  # before joining, so that no partition waits for it
            if not stopping.is_set():
                forgetting = Forgetting(settings, commits, access.send, access.sweep)
                stack.callback(asyncio.create_task(keep_house(commits, access.sweep, forgetting)).cancel)
                await worker.run(stopping)


class _StoppedError(Exception):
    """Told to stop before it had started."""
