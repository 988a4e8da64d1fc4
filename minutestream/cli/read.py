"""`read`: a transcript as native lines."""

import sys
from io import BufferedIOBase
from pathlib import Path
from typing import cast

import orjson

from minutestream.cli.terminal import Terminal, output
from minutestream.schemas.inputs import MeetingInput
from minutestream.transcripts.files import read_all, read_bytes, read_file
from minutestream.transcripts.native import to_line
from minutestream.transcripts.reading import place


def print_lines(file: Path) -> None:
    terminal = Terminal()
    if str(file) == "-":
        with place("standard input"):
            reading = read_bytes(read_all(cast(BufferedIOBase, sys.stdin.buffer)))
    else:
        reading = read_file(file)
    terminal.subject = str(file)
    for note in reading.notes:
        terminal.note(note)
    lines, current = [], None
    for message in reading.messages:
        # A header names the meeting of the lines below it, so a line names its own only when that differs.
        lines.append(to_line(message, names_meeting=message.name != current))
        current = message.name if isinstance(message.body, MeetingInput) else current
    output(b"".join(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE) for line in lines))
