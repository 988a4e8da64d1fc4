"""Faust's part: membership of the consumer group, and an agent for each input topic that fills the inbox."""

import asyncio
import logging
import tempfile
from collections.abc import Sequence
from typing import Any

import faust
import mode
from faust.types import TP

from minutestream.settings import Settings
from minutestream.streams.kafka.inbox import Inbox
from minutestream.streams.kafka.messages import Incoming
from minutestream.topics.connection import security

SESSION_SECONDS = 10.0  # how long a dead worker's partitions wait
LEAVING_SECONDS = 10.0

log = logging.getLogger(__name__)


async def take_part(settings: Settings, topics: Sequence[str], inbox: Inbox) -> None:
    """Until cancelled. Faust gives up on errors that pass, such as a commit during an outage, and is then made anew."""
    while True:
        with tempfile.TemporaryDirectory() as unused:
            app = _app(settings, topics, inbox, unused)
            try:
                await app.start()
                while not app.crashed:
                    await asyncio.sleep(0.2)
                log.warning("joining the consumer group again, after: %r", app.crash_reason)
            except Exception as error:
                log.warning("the consumer group cannot be joined: %r", error)
            finally:
                await asyncio.wait([asyncio.create_task(app.stop())], timeout=LEAVING_SECONDS)
                inbox.assign(None)
        await asyncio.sleep(1)


def _app(settings: Settings, topics: Sequence[str], inbox: Inbox, folder: str) -> faust.App:
    app = faust.App(
        f"{settings.topic_prefix}minutestream",
        broker=[f"kafka://{server}" for server in (settings.kafka or "").split(",")],
        broker_credentials=_credentials(settings),
        broker_session_timeout=SESSION_SECONDS,
        broker_heartbeat_interval=1.0,
        key_serializer="raw",
        value_serializer="raw",  # Faust would drop what it cannot decode
        agent_supervisor=mode.CrashingSupervisor,  # it would restart an agent without the message that it was on
        stream_wait_empty=False,  # a rebalance must not wait for a store that is down
        stream_recovery_delay=0,  # there are no tables
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
        datadir=folder,
        loop=asyncio.get_running_loop(),
    )

    async def fill_inbox(stream: Any) -> None:
        async for event in stream.noack().events():
            sent = event.message
            timestamp, headers = round(sent.timestamp * 1000), dict(sent.headers or ())
            place, value, key = (sent.topic, sent.partition, sent.offset), sent.value or b"", sent.key or b""
            await inbox.put(Incoming(*place, timestamp, value, headers, key), event.ack)

    async def assigned(_: faust.App, partitions: set[TP], **__: object) -> None:
        inbox.assign({partition for topic, partition in partitions if topic == topics[0]})

    for topic in topics:
        app.agent(app.topic(topic, allow_empty=True), name=topic)(fill_inbox)
    app.on_partitions_assigned.connect(assigned)  # type: ignore[arg-type]
    app.finalize()
    return app


def _credentials(settings: Settings) -> faust.SASLCredentials | faust.SSLCredentials | None:
    options = security(settings)
    if "sasl_mechanism" in options:
        return faust.SASLCredentials(
            username=options["sasl_plain_username"],
            password=options["sasl_plain_password"],
            mechanism=options["sasl_mechanism"],
            ssl_context=options["ssl_context"],
        )
    return faust.SSLCredentials(options["ssl_context"]) if options["ssl_context"] else None
