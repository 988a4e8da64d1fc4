"""Ids for vendors whose interim results restate the speech since the last final, with no id to rely on."""

from collections import Counter

from minutestream.transcripts.reading import Message, Turn, speech


class Restatements:
    """A draft takes the id that its channel's next final will get."""

    def __init__(self, source: str | None = None) -> None:
        self._source = source
        self._finals: Counter[str] = Counter()
        self._seen: set[tuple[str, Turn]] = set()

    def draft(self, channel: str, turn: Turn) -> list[Message]:
        return speech(self._next_id(channel), turn, final=False, source=self._source)

    def final(self, channel: str, turns: list[Turn]) -> list[Message]:
        messages = []
        for turn in turns:
            if turn.text.strip() and (channel, turn) not in self._seen:
                messages += speech(self._next_id(channel), turn, source=self._source)
                self._seen.add((channel, turn))
                self._finals[channel] += 1
        return messages

    def _next_id(self, channel: str) -> str:
        return f"{channel}-{self._finals[channel]}" if channel else str(self._finals[channel])
