"""The ways into a store, which are the same for the process that has it open and for its guests."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from minutestream.models.encoder import Encoder
from minutestream.models.vectors import Vectors
from minutestream.schemas.events import Event, Key
from minutestream.settings import Settings
from minutestream.store import revocations, tokens
from minutestream.store.database import Database
from minutestream.store.embedded import open_embedded
from minutestream.store.erasure import Eraser
from minutestream.store.migrations import rebuild_views
from minutestream.store.server import open_server
from minutestream.store.tokens import Token

Send = Callable[[Sequence[Event]], None]
Finish = Callable[[Key, str | None], None]


class Access(Protocol):
    """Each call is safe to repeat."""

    def fetch(self, sql: str, parameters: Mapping[str, object]) -> bytes: ...

    def query(self, sql: str, output_format: str) -> bytes: ...

    def rebuild_views(self) -> None: ...

    def sweep(self) -> None:
        """Returns when nothing of a forgotten meeting is on the disk."""

    def send(self, inputs: Sequence[Event]) -> None:
        """Returns when they are stored."""

    def keep_token(self, token: Token) -> None: ...

    def record_revocations(self) -> None: ...

    def lend(self, encoder: str, method: str, texts: Sequence[str]) -> Vectors | None:
        """What the holder's encoder makes of the texts. None if it has another."""

    def finish(self, key: Key, run: str | None) -> None:
        """Do the meeting's unfinished runs, or one of them. With a broker, they are left to the workers."""


@dataclass(frozen=True)
class Direct:
    database: Database
    home: Path
    encoder: Encoder
    sender: Send
    finisher: Finish = lambda *_: None

    def fetch(self, sql: str, parameters: Mapping[str, object]) -> bytes:
        return self.database.fetch(sql, parameters)

    def query(self, sql: str, output_format: str) -> bytes:
        return self.database.query(sql, output_format)

    def rebuild_views(self) -> None:
        rebuild_views(self.database)

    def sweep(self) -> None:
        revocations.record(self.database)
        Eraser(self.database, self.home).sweep()

    def send(self, inputs: Sequence[Event]) -> None:
        self.sender(inputs)

    def keep_token(self, token: Token) -> None:
        tokens.keep(self.database, token)
        revocations.record(self.database)

    def record_revocations(self) -> None:
        revocations.record(self.database)

    def lend(self, encoder: str, method: str, texts: Sequence[str]) -> Vectors | None:
        own = self.encoder
        return (own.encode if method == "encode" else own.look_up)(texts) if encoder == own.id else None

    def finish(self, key: Key, run: str | None) -> None:
        self.finisher(key, run)


@contextmanager
def open_database(settings: Settings) -> Iterator[Database]:
    with (
        open_server(settings) if settings.clickhouse else open_embedded(settings.home, settings.partitions) as database
    ):
        yield database
