"""`push`: send a file or a pipe in."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from io import BufferedIOBase
from pathlib import Path
from typing import cast

from minutestream.cli.arguments import Flags, date_from, name_from, readers_from
from minutestream.cli.terminal import REFUSED, Terminal, output, output_lines
from minutestream.models.sound import is_recording, recording_at
from minutestream.service.opening import open_service
from minutestream.service.pushing import push
from minutestream.service.recordings import push_recording
from minutestream.service.submission import Given
from minutestream.settings import load_settings
from minutestream.transcripts.files import read_file
from minutestream.transcripts.pipe import Pipe
from minutestream.transcripts.reading import Message, place


@dataclass(frozen=True)
class Request:
    file: Path
    meeting: str | None
    date: str | None
    source: str | None
    speed: float | None
    leave_open: bool
    readers: str | None
    service: str | None


def push_input(flags: Flags, request: Request) -> int:
    """Returns the exit status."""
    settings, terminal, is_pipe = load_settings(flags), Terminal(), str(request.file) == "-"
    meeting, source = name_from("--meeting", request.meeting), name_from("--source", request.source)
    given = Given(
        "stdin" if is_pipe else request.file.stem,
        meeting,
        date_from(request.date),
        source,
        readers_from(request.readers),
        name_from("--service", request.service),
        is_finished=not (is_pipe or request.speed or request.leave_open),
    )
    terminal.subject = "standard input" if is_pipe else str(request.file)
    if is_recording(request.file.name):
        recording = recording_at(request.file)
        with place(terminal.subject), open_service(settings, terminal) as service:
            output_lines(
                [push_recording(service, recording, given, speed=request.speed, leave_open=request.leave_open)]
            )
        return 0
    pipe = Pipe(cast(BufferedIOBase, sys.stdin.buffer), terminal.note, settings.user)
    chunks: Iterable[list[Message]]
    if is_pipe:
        chunks = pipe.chunks(is_named=meeting is not None)
    else:
        reading = read_file(request.file)
        for note in reading.notes:
            terminal.note(note)
        chunks = [reading.messages]
    with place(terminal.subject), open_service(settings, terminal) as service:
        given = replace(given, is_finished=given.is_finished and service.may_have_a_writer)
        keys = push(service, chunks, given, speed=request.speed, leave_open=request.leave_open)
    output("".join(f"{key.name}\n" for key in keys if key.kind == "meeting").encode())
    return REFUSED if pipe.refused_lines else 0
