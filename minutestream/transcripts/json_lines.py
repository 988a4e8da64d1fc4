"""One JSON object a line: native lines or a vendor's live messages, from a file or as they arrive."""

from typing import Protocol

import orjson

from minutestream.errors import InputError
from minutestream.transcripts import assemblyai, aws, deepgram
from minutestream.transcripts.native import NativeLines
from minutestream.transcripts.reading import Json, Message, shaped_like
from minutestream.transcripts.refused_lines import read_refused
from minutestream.transcripts.service_lines import loads


class VendorStream(Protocol):
    vendor: str

    @staticmethod
    def speaks(message: Json) -> bool: ...

    def take(self, message: Json) -> list[Message]: ...

    def close(self) -> list[Message]: ...


class JsonLines:
    def __init__(self, *, counts: bool = True) -> None:
        """Without `counts`, no id depends on how many lines came before."""
        self._native = NativeLines(counts=counts)
        self._vendors: list[VendorStream] = [
            deepgram.Stream(counts=counts),
            assemblyai.Stream(),
            aws.Stream(counts=counts),
        ]

    def go_on_with(self, meeting: str) -> None:
        """For the lines that follow and name none."""
        self._native.meeting, self._native.is_meeting_unknown = meeting, False

    def refuse(self, record: object, sender: str) -> list[Message]:
        """What holds of a refused line all the same: its restriction, and the meeting of the lines below it."""
        refused, native = read_refused(record), self._native
        if refused.meetings:
            self.go_on_with(refused.meetings[-1])
        elif refused.names_meeting:
            native.meeting, native.is_meeting_unknown = None, True
        restriction = refused.restriction(sender)
        return [Message(restriction, name) for name in refused.meetings or [native.meeting]] if restriction else []

    @property
    def is_meeting_unknown(self) -> bool:
        return self._native.is_meeting_unknown

    def take_text(self, line: str | bytes) -> list[Message]:
        try:
            return self.take(loads(line))
        except orjson.JSONDecodeError as error:
            raise InputError(f"the JSON is cut off or damaged at column {error.colno} ({error.msg}).") from error

    def take(self, record: object) -> list[Message]:
        if not isinstance(record, dict):
            raise InputError('expected a JSON object such as {"speaker": "Ana", "text": "Hello."}.')
        for stream in self._vendors:
            if stream.speaks(record):
                self._native.check_meeting_is_known()
                with shaped_like(stream.vendor):
                    return [message._replace(name=self._native.meeting) for message in stream.take(record)]
        return self._native.take(record)

    def close(self) -> list[Message]:
        if self.is_meeting_unknown:
            return []
        return [message._replace(name=self._native.meeting) for stream in self._vendors for message in stream.close()]
