"""Forget meetings, by name or by age."""

import datetime as dt
from collections.abc import Callable, Sequence

from minutestream.schemas.events import Key, received
from minutestream.schemas.standing import ForgettingRequested
from minutestream.service.access import Send
from minutestream.settings import Settings
from minutestream.store.reader import LogReader
from minutestream.streams.remembering import untold

RETENTION = "retention"  # who is recorded as having asked


class Forgetting:
    def __init__(self, settings: Settings, reader: LogReader, send: Send, sweep: Callable[[], None]) -> None:
        """`send` returns when the inputs are stored."""
        self._settings, self._reader, self._send, self._sweep = settings, reader, send, sweep

    def forget(self, keys: Sequence[Key], actor: str) -> None:
        now = dt.datetime.now(dt.UTC)
        # 1. The tombstone. From here nothing of the meeting is shown or stored, whatever crashes.
        self._send([received(key, ForgettingRequested(), time=now, actor=actor) for key in keys])
        # 2. Memory, and the runs that may have read it there. It has usually been told already.
        for tenant in {key.tenant for key in keys}:
            self._send(untold(self._reader, tenant, actor))
        # 3. The disk.
        self._sweep()

    def expired(self, tenant: str | None) -> list[Key]:
        """Those older than the retention period. Without a tenant, every tenant's."""
        if (days := self._settings.retention_days) is None:
            return []
        return self._reader.held_before(dt.datetime.now(dt.UTC).date() - dt.timedelta(days), tenant)
