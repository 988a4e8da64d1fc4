from pathlib import Path

from minutestream.schemas.inputs import MeetingDescribed, SpeechReceived
from minutestream.transcripts.files import read_bytes
from tests.builders import only

SAMPLES = Path(__file__).parent / "samples"


def bodies(data):
    return [message.body for message in read_bytes(data.encode() if isinstance(data, str) else data).messages]


def lines(data):
    return only(SpeechReceived, bodies(data))


def said(data):
    return [(line.speaker, line.text) for line in lines(data)]


def timed(data):
    return [(line.speaker, line.text, line.start) for line in lines(data)]


def header(data):
    return next(iter(only(MeetingDescribed, bodies(data))), None)


def notes(text):
    return read_bytes(text.encode()).notes
