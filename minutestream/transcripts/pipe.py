"""Input from a pipe. JSON lines of a named meeting are passed on as they arrive; anything else is read as a file."""

from collections.abc import Callable, Iterator
from io import BufferedIOBase

from minutestream.errors import InputError
from minutestream.transcripts import json_files, limits
from minutestream.transcripts.files import read_all, read_bytes
from minutestream.transcripts.json_lines import JsonLines
from minutestream.transcripts.reading import Message
from minutestream.transcripts.refused_lines import RefusedLine, read_refused

CHUNK_BYTES = 1 << 20
LINE_BYTES = 10_000_000


class Pipe:
    def __init__(self, stream: BufferedIOBase, note: Callable[[str], None], sender: str) -> None:
        self._stream, self._note, self._sender = stream, note, sender
        self.refused_lines = 0

    def chunks(self, *, is_named: bool) -> Iterator[list[Message]]:
        """`is_named`: the user gave the meeting's id. Without any, the id needs a hash of the whole speech."""
        first = self._stream.readline(limits.FILE_BYTES + 1)
        if not self._is_live(first, is_named=is_named):
            reading = read_bytes(read_all(self._stream, first))
            for note in reading.notes:
                self._note(note)
            yield reading.messages
            return
        reader, number = JsonLines(), 0
        for lines in self._lines(first):
            messages = []
            for number, line in enumerate(lines, number + 1):  # noqa: B020
                messages += self._take(reader, line, number)
            yield messages
        yield reader.close()

    def _is_live(self, first: bytes, *, is_named: bool) -> bool:
        try:
            is_live = any(message.name for message in JsonLines().take_text(first)) or is_named
        except InputError:  # as a file it would be refused whole, and its restriction lost
            refused = read_refused(first) if first.lstrip().startswith(b"{") else RefusedLine()
            is_live = refused.asks_for_readers and (is_named or bool(refused.meetings))
        return is_live and not json_files.is_batch(first)

    def _lines(self, begun: bytes) -> Iterator[list[bytes]]:
        """The whole lines that have arrived, without waiting for more."""
        while True:
            *lines, begun = begun.split(b"\n")
            yield lines
            limits.check_size("a line", len(begun), LINE_BYTES, "bytes")
            if not (more := self._stream.read1(CHUNK_BYTES)):
                yield [begun]
                return
            begun += more

    def _take(self, reader: JsonLines, line: bytes, number: int) -> list[Message]:
        """One bad line must not cost the rest of a live meeting."""
        try:
            return reader.take_text(line) if line.strip() else []
        except InputError as error:
            self.refused_lines += 1
            restrictions = reader.refuse(line, self._sender)
            self._note(f"line {number} was refused: {error}")
            return [] if reader.is_meeting_unknown else restrictions
