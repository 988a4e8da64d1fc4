"""Read a transcript file of any known format, recognised by its content."""

import re
from dataclasses import replace
from io import BufferedIOBase
from pathlib import Path

import chardet

from minutestream.errors import InputError
from minutestream.language.text import tokens
from minutestream.schemas.inputs import MeetingDescribed, SpeechReceived
from minutestream.transcripts import cues, headed_turns, json_files, labelled_turns, limits, tables, word
from minutestream.transcripts.front_matter import Line
from minutestream.transcripts.markdown import without_markdown
from minutestream.transcripts.reading import Message, Reading, place

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5", "cp1252"]

_NOT_TEXT = "it is not a text file, or it is cut off inside a character. Give a transcript as text, JSON or DOCX."


def read_file(path: Path) -> Reading:
    """All of the file or, if any part of it is refused, an InputError that names the file, the place and the cause."""
    with place(str(path)):
        return read_bytes(_bytes_of(path))


def read_text(path: Path) -> str:
    return _text_of(_bytes_of(path))


def _bytes_of(path: Path) -> bytes:
    try:
        limits.check_size("the file", path.stat().st_size, limits.FILE_BYTES, "bytes")
        with path.open("rb") as file:
            return read_all(file)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}.") from error


def read_all(file: BufferedIOBase, begun: bytes = b"") -> bytes:
    data = begun + file.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise InputError(f"the input is over the limit of {limits.FILE_BYTES:,} bytes. Split it into parts.")
    return data


def read_bytes(data: bytes) -> Reading:
    text = _text_of(data)
    if not text.strip():
        raise InputError("the file is empty.")
    if json_files.is_json(text):
        reading = json_files.read(text)
    else:
        limits.check_size("the file", text.count("\n"), limits.LINES, "lines")
        reading = _read_text(text)
    if all(isinstance(message.body, MeetingDescribed) and not message.name for message in reading.messages):
        raise InputError("the file holds no speech.")
    return _settled(reading)


def _text_of(data: bytes) -> str:
    text = word.text_of(data) if data.startswith(word.SIGNATURE) else _decode(data)
    return re.sub(r"\r+\n|[\r\x0b\x0c]", "\n", text).lstrip("\ufeff")


def _decode(data: bytes) -> str:
    try:
        return data.decode(
            chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)["encoding"] or "ascii"
        )
    except UnicodeDecodeError as error:
        raise InputError(_NOT_TEXT) from error


def _read_text(text: str) -> Reading:
    lines = [
        Line(number, line) for number, line in enumerate(without_markdown(text).replace("\xa0", " ").split("\n"), 1)
    ]
    for line in lines:
        if len(line.text) > limits.UTTERANCE_CHARACTERS:
            limits.check_size(f"line {line.number}", len(line.text), limits.UTTERANCE_CHARACTERS, "characters")
    for read in (cues.read, tables.read, headed_turns.read, labelled_turns.read):
        if reading := read(lines):
            return reading
    if text.lstrip().startswith("WEBVTT"):
        raise InputError("the WebVTT file has no cues, so it holds no speech or is cut off.")
    if text.startswith("%PDF") or "\x00" in text:
        raise InputError(_NOT_TEXT)
    raise InputError(
        "this is no known transcript format: it has no speakers' names, times or table header. "
        'The simplest form is one "Name: what was said" a line.'
    )


def _settled(reading: Reading) -> Reading:
    """Each line once, as it finally stands, in the place where it first appeared."""
    messages: list[Message] = []
    places: dict[tuple[str | None, str], int] = {}
    reused: list[str] = []
    for message in reading.messages:
        if not isinstance(line := message.body, SpeechReceived):
            messages.append(message)
            continue
        place_of_id = places.setdefault((message.name, line.line_id), len(messages))
        known = messages[place_of_id].body if place_of_id < len(messages) else None
        if not isinstance(known, SpeechReceived):
            messages.append(message)
        elif not known.final or (line.final and tokens(known.text) == tokens(line.text)):
            messages[place_of_id] = message
        elif line.final:
            reused.append(line.line_id)
            messages.append(message._replace(body=replace(line, id=f"{line.id}~{len(reused) + 1}")))
    note = f"{len(reused)} lines use an earlier line's id for other words. All are kept, with '~' and a number added."
    return Reading(messages, reading.notes + [note] * bool(reused))
