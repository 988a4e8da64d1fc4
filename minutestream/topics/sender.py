"""Sending messages in order, and waiting until the broker has them all."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from aiokafka import AIOKafkaProducer

from minutestream.settings import Settings
from minutestream.topics.connection import REPLY_SECONDS, broker_errors, client_options
from minutestream.topics.wire import Outgoing

Offsets = dict[tuple[str, int], int]  # by topic and partition, the offset after the last message


class Sender:
    def __init__(self, settings: Settings, patience: float = REPLY_SECONDS) -> None:
        self._settings, self._patience = settings, patience
        self._producer: AIOKafkaProducer | None = None
        self._starting = asyncio.Lock()

    async def send(self, messages: Sequence[Outgoing]) -> Offsets:
        """After a failure, some of the messages may have arrived, and all may be sent again."""
        replies = []
        try:
            producer = await self._started()
            async with broker_errors(self._settings, self._patience):
                for message in messages:
                    headers = [(name, value.encode()) for name, value in message.headers.items()]
                    replies.append(
                        await producer.send(message.topic, message.value, message.key, message.partition, None, headers)
                    )
                return {(sent.topic, sent.partition): sent.offset + 1 for sent in await asyncio.gather(*replies)}
        except Exception:
            await self.close()  # its sequence numbers are in doubt
            await asyncio.gather(*(reply for reply in replies if reply.done()), return_exceptions=True)
            raise

    async def close(self) -> None:
        producer, self._producer = self._producer, None
        if producer:
            with suppress(TimeoutError):
                await asyncio.wait_for(producer.stop(), 1)
                return
            # It would go on retrying what it holds, and aiokafka has no public way to give up.
            await producer._sender.close()
            await producer.client.close()

    async def _started(self) -> AIOKafkaProducer:
        async with self._starting:
            if self._producer is None:
                self._producer = AIOKafkaProducer(**client_options(self._settings), enable_idempotence=True)
                async with broker_errors(self._settings):
                    await self._producer.start()
            return self._producer
