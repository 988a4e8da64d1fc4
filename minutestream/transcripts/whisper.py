"""Whisper and WhisperX JSON. Times are seconds."""

from collections import Counter

from minutestream.transcripts.reading import Json, Turn
from minutestream.transcripts.words import group_words


def is_batch(document: Json) -> bool:
    return "segments" in document or ("words" in document and "duration" in document and "task" in document)


def read_batch(document: Json) -> list[Turn]:
    if segments := document.get("segments"):
        return [Turn(_speaker(s), s["text"], s.get("start"), s.get("end")) for s in segments]
    words = group_words(Turn(None, w["word"], w["start"], w["end"]) for w in document.get("words") or [])
    return words or [Turn(None, document.get("text") or "")]


def _speaker(segment: Json) -> str | None:
    voices = Counter(word["speaker"] for word in segment.get("words") or [] if word.get("speaker"))
    return segment.get("speaker") or max(voices, key=voices.__getitem__, default=None)
