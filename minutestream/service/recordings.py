"""Take a recording in, as it is transcribed."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from minutestream.errors import InputError
from minutestream.models.sound import Recording
from minutestream.models.whisper import transcribe
from minutestream.schemas.inputs import MeetingDescribed
from minutestream.service.pushing import push
from minutestream.service.service import Service
from minutestream.service.submission import Given, title_of
from minutestream.transcripts.reading import Message, Turn, speech


def push_recording(
    service: Service, recording: Recording, given: Given, *, speed: float | None = None, leave_open: bool = False
) -> str:
    """Returns the meeting's id. Without one given, that is the file's stem and a hash of its sound."""
    chunks = _chunks(service, recording)
    if (first := next(chunks, None)) is None:
        raise InputError("no speech was heard in it.")
    meeting = given.meeting or f"{title_of(given) or 'meeting'}-{recording.digest}"
    is_new = not (given.meeting or service.reader.has(service.sight.key(meeting)))
    header = [Message(MeetingDescribed(title_of(given)))] * is_new
    given = replace(given, meeting=meeting, is_finished=given.is_finished and service.may_have_a_writer)
    push(service, chain([header + first], chunks), given, speed=speed, leave_open=leave_open)
    return meeting


def _chunks(service: Service, recording: Recording) -> Iterator[list[Message]]:
    settings, reporter, is_mixed = service.settings, service.reporter, len(recording.voices) == 1
    reporter.note(f"speakers are not told apart{' in a recording' if is_mixed else ', except by channel'}.")
    reporter.working(f"Transcribing with {settings.whisper}")
    for count, heard in enumerate(transcribe(recording.voices, settings.whisper, settings.speech_language)):
        turn = Turn(None if is_mixed else f"Channel {heard.voice + 1}", heard.text, heard.start, heard.end)
        reporter.progress(min(0.99, heard.end / recording.seconds))
        yield speech(str(count), turn)
