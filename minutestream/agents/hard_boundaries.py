"""Boundaries that need no model: an agenda cue, a long silence, and the end of a long monologue."""

from dataclasses import dataclass

from minutestream.language.cues import opens_agenda_item
from minutestream.language.text import count_words
from minutestream.schemas.outputs import CloseReason, UtteranceRecorded

SILENCE_SECONDS = 90.0
MONOLOGUE_WORDS = 1500  # ten minutes
INTERJECTION_WORDS = 3  # this little from someone else does not end a monologue
SLOW_SECONDS_PER_WORD = 0.6  # where an utterance has no end time


@dataclass(frozen=True)
class Floor:
    """Who holds the floor, for how many words so far, and when anyone was last heard."""

    speaker: str | None = None
    words: int = 0
    heard_until: float | None = None

    def after(self, utterance: UtteranceRecorded) -> "Floor":
        words, until = count_words(utterance.text), None
        if utterance.start is not None:
            until = max(self.heard_until or 0.0, utterance.end or utterance.start + words * SLOW_SECONDS_PER_WORD)
        if self._passes_to(utterance):
            return Floor(utterance.speaker, words, until)
        return Floor(self.speaker, self.words + words, until)

    def boundary_before(self, utterance: UtteranceRecorded) -> CloseReason | None:
        if opens_agenda_item(utterance.text):
            return "cue"
        if self.heard_until is not None and (utterance.start or 0.0) - self.heard_until >= SILENCE_SECONDS:
            return "silence"
        if self.words >= MONOLOGUE_WORDS and self._passes_to(utterance):
            return "monologue"
        return None

    def _passes_to(self, utterance: UtteranceRecorded) -> bool:
        return utterance.speaker != self.speaker and count_words(utterance.text) > INTERJECTION_WORDS
