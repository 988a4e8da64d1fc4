"""Which open meetings have gone silent. Time counts only while this worker is watching."""

from collections.abc import Mapping

from minutestream.schemas.events import Event, Key
from minutestream.streams.writer import end_of_silent


class Silence:
    def __init__(self, idle_seconds: float) -> None:
        self._idle_seconds = idle_seconds
        self._since: dict[tuple[Key, int], float] = {}
        self._ended: set[tuple[Key, int]] = set()

    def endings(self, open_meetings: Mapping[Key, int], now: float) -> list[Event]:
        """Each is given once."""
        self._since = {heard: self._since.get(heard, now) for heard in open_meetings.items()}
        silent = {heard for heard, since in self._since.items() if now - since >= self._idle_seconds}
        due, self._ended = silent - self._ended, silent
        return [end_of_silent(key, seq) for key, seq in due]

    def restart(self) -> None:
        """After an outage, producers may still be sending what they held back."""
        self._since, self._ended = {}, set()
