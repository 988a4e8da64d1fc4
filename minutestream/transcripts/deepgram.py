"""Deepgram's batch results and live messages. Times are seconds, and speakers count from 0."""

from minutestream.transcripts.limits import clean_name
from minutestream.transcripts.reading import Json, Message, Turn, in_time_order, speech
from minutestream.transcripts.restatements import Restatements, TimedRestatements
from minutestream.transcripts.words import group_words


def is_batch(document: Json) -> bool:
    return isinstance(document.get("results"), dict) and "channels" in document["results"]


def read_batch(document: Json) -> list[Turn]:
    channels = document["results"]["channels"]
    if utterances := document["results"].get("utterances"):
        turns = [
            Turn(_speaker(u, u.get("channel", 0), len(channels)), u["transcript"], u["start"], u["end"])
            for u in utterances
        ]
    else:
        turns = [turn for index, channel in enumerate(channels) for turn in _turns(channel, index, len(channels))]
    return in_time_order(turns)


class Stream:
    """An interim result replaces the one before it. Every final piece is kept."""

    vendor = "Deepgram"

    def __init__(self, *, counts: bool = True) -> None:
        self._counts = counts
        self._connections: dict[str | None, Restatements | TimedRestatements] = {}

    @staticmethod
    def speaks(message: Json) -> bool:
        others = ("Metadata", "UtteranceEnd", "SpeechStarted", "Connected", "ConfigureSuccess", "ConfigureFailure")
        return message.get("type") in ("Results", "TurnInfo", *others) or (
            message.get("type") == "Error" and "description" in message
        )

    def take(self, message: Json) -> list[Message]:
        if message["type"] == "TurnInfo":
            return _whole_turn(message)
        if message["type"] != "Results":
            return []
        request = (message.get("metadata") or {}).get("request_id")
        if request not in self._connections:  # a reconnect restarts the clock
            count = len(self._connections)
            self._connections[request] = (
                Restatements(f"connection{count + 1}" if count else None)
                if self._counts
                else TimedRestatements(clean_name(request and request[:8], "request_id"))
            )
        index, channels = message.get("channel_index") or (0, 1)
        turns, channel = _turns(message["channel"], index, channels), str(index or "")
        start = message.get("start", turns[0].start) or 0.0
        if message["is_final"]:
            return self._connections[request].final(channel, turns, start)
        text = message["channel"]["alternatives"][0]["transcript"]
        return self._connections[request].draft(channel, turns[0]._replace(text=text, end=turns[-1].end), start)

    def close(self) -> list[Message]:
        return []


def _whole_turn(message: Json) -> list[Message]:
    """Version 2 restates a numbered turn in each message. Numbers and times count within a connection."""
    turn = Turn(None, message["transcript"], message["audio_window_start"], message["audio_window_end"])
    source = clean_name(message["request_id"][:8], "request_id")
    return speech(str(int(message["turn_index"])), turn, final=message["event"] == "EndOfTurn", source=source)


def _turns(channel: Json, index: int, channels: int) -> list[Turn]:
    best = channel["alternatives"][0]
    words = (
        Turn(_speaker(word, index, channels), word.get("punctuated_word") or word["word"], word["start"], word["end"])
        for word in best.get("words") or []
    )
    return group_words(words) or [Turn(_speaker({}, index, channels), best["transcript"])]


def _speaker(item: Json, channel: int, channels: int) -> str | int | None:
    """Each channel numbers its own speakers from 0."""
    speaker: int | None = item.get("speaker")
    if channels == 1:
        return speaker
    return f"{channel}.{speaker}" if speaker else channel
