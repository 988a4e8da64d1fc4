"""The store as a command sees it: opened on first use, or reached through the process that has it open."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import TypeVar

from minutestream.errors import UnreachableError
from minutestream.models.vectors import Vectors
from minutestream.schemas.events import Event, Key
from minutestream.service.access import Access, Direct
from minutestream.service.socket import Guest, HolderGoneError, hosting
from minutestream.settings import Settings
from minutestream.store.commit_log import CommitLog
from minutestream.store.database import Database
from minutestream.store.embedded import open_embedded
from minutestream.store.lock import WAIT_SECONDS, StoreHeldError
from minutestream.store.restore import check_no_restore_is_unfinished
from minutestream.store.server import open_server
from minutestream.store.tokens import Token
from minutestream.streams.embedded import EmbeddedRuntime
from minutestream.streams.step import Step

NO_WORKER = (
    "kafka is set, but no worker holds the store in {}. Start `minutestream worker`, set clickhouse to the workers' "
    "server, or unset kafka."
)

Result = TypeVar("Result")


class Home:
    """If the holder leaves or dies, this process opens the store itself and repeats its call."""

    def __init__(self, settings: Settings, step: Step, stack: ExitStack, *, may_hold: bool = True) -> None:
        """One that stays beside a worker may not hold the store, or that worker could not start again."""
        self._may_hold, self._opening = may_hold, threading.Lock()
        self._settings, self._step, self._stack = settings, step, stack
        self._guest = Guest(settings.home)
        self._own: Direct | None = None
        self._runtime: EmbeddedRuntime | None = None

    def is_shared(self) -> bool:
        """Whether a worker's commits could be seen here."""
        return bool(self._settings.clickhouse) or (self._own is None and self._guest.is_served())

    def fetch(self, sql: str, parameters: Mapping[str, object]) -> bytes:
        return self._use(lambda access: access.fetch(sql, parameters))

    def query(self, sql: str, output_format: str) -> bytes:
        return self._use(lambda access: access.query(sql, output_format))

    def rebuild_views(self) -> None:
        self._use(lambda access: access.rebuild_views())

    def sweep(self) -> None:
        self._use(lambda access: access.sweep())

    def send(self, inputs: Sequence[Event]) -> None:
        self._use(lambda access: access.send(inputs))

    def finish(self, key: Key, run: str | None) -> None:
        self._use(lambda access: access.finish(key, run))

    def keep_token(self, token: Token) -> None:
        self._use(lambda access: access.keep_token(token))

    def record_revocations(self) -> None:
        self._use(lambda access: access.record_revocations())

    def lend(self, encoder: str, method: str, texts: Sequence[str]) -> Vectors | None:
        return self._use(lambda access: access.lend(encoder, method, texts))

    def drain(self) -> None:
        if self._runtime:
            self._runtime.drain()

    def _use(self, call: Callable[[Access], Result]) -> Result:
        with self._opening:
            if self._own is None and self._settings.clickhouse:
                self._own = self._direct(self._stack.enter_context(open_server(self._settings)))
                self._end_silent_meetings()
        unanswered_since = None
        while self._own is None:
            try:
                return call(self._guest)
            except HolderGoneError as error:
                if not self._may_hold:
                    raise UnreachableError(NO_WORKER.format(self._settings.home)) from error
                unanswered_since = unanswered_since or time.monotonic()
            try:
                self._hold()
            except StoreHeldError:  # the holder is still opening the store, or closing it
                if time.monotonic() - unanswered_since > WAIT_SECONDS:
                    raise
        return call(self._own)

    def _hold(self) -> None:
        home, partitions = self._settings.home, self._settings.partitions
        with self._opening:
            if self._own is None:
                self._own = self._direct(self._stack.enter_context(open_embedded(home, partitions, wait=0.1)))
                self._stack.enter_context(hosting(home, self._own))
                self._end_silent_meetings()

    def _end_silent_meetings(self) -> None:
        if self._runtime and not self._settings.kafka:
            self._runtime.end_silent_meetings()

    def _direct(self, database: Database) -> Direct:
        check_no_restore_is_unfinished(database)
        self._runtime = EmbeddedRuntime(CommitLog(database), self._step, self._settings)
        self._stack.callback(self._runtime.close)
        return Direct(database, self._settings.home, self._step.encoder, self._runtime.send, self._runtime.finish)
