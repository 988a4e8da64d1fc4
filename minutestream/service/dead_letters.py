"""A tenant's dead letters: list them, show one's bytes, and send them in again."""

import asyncio
from collections.abc import Iterable

from minutestream.errors import InputError
from minutestream.schemas.letters import MessageRefused
from minutestream.schemas.records import Record
from minutestream.service.sight import Sight
from minutestream.settings import Settings
from minutestream.store.reader import LogReader
from minutestream.topics.sender import Sender
from minutestream.topics.wire import INPUT_BYTES, ORIGIN, RETRY_OF, Outgoing


class DeadLetters:
    def __init__(self, settings: Settings, reader: LogReader) -> None:
        self._settings, self._reader, self._sight = settings, reader, Sight(settings, reader)

    def waiting(self) -> list[Record]:
        return self._reader.dead_letters(self._settings.tenant, self._sight.hidden())

    def letter(self, letter_id: str) -> MessageRefused:
        event = self._reader.event(self._settings.tenant, letter_id)
        if event and isinstance(event.body, MessageRefused) and self._sight.sees(event.sources):
            return event.body
        raise InputError(f"the tenant {self._settings.tenant!r} has no dead letter {letter_id!r}.")

    def retry(self, letter_ids: Iterable[str]) -> None:
        """Each goes back to where it was refused, under its first identity."""
        asyncio.run(self._send(map(self._message, letter_ids)))

    def _message(self, letter_id: str) -> Outgoing:
        letter = self.letter(letter_id)
        if letter.size > INPUT_BYTES:
            raise InputError(f"dead letter {letter_id} is too large to be taken. Split what `dead-letters show` gives.")
        headers = {ORIGIN: letter.origin, RETRY_OF: letter_id}
        key = letter.meeting.encode() if letter.meeting else None  # by which erasure finds it, if it is refused again
        return Outgoing(letter.topic, letter.partition, key, letter.payload, headers)

    async def _send(self, messages: Iterable[Outgoing]) -> None:
        sender = Sender(self._settings)
        try:
            for message in messages:
                await sender.send([message])
        finally:
            await sender.close()
