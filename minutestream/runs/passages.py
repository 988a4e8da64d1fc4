"""The few episodes that a question is closest to, joined into one talk, so that it is searched as a meeting is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from minutestream.language.asking import stem
from minutestream.language.text import Language, join
from minutestream.memory.episodes import Place
from minutestream.memory.state import order_of
from minutestream.memory.view import View
from minutestream.models.encoder import Encoder
from minutestream.models.query import Query
from minutestream.models.sentence import sentences_of
from minutestream.models.vectors import cosine
from minutestream.privacy.masking import mask
from minutestream.render.minutes import Minutes
from minutestream.runs.archive import Meeting
from minutestream.runs.masked import Masked, masked_speech
from minutestream.schemas.events import Key
from minutestream.schemas.outputs import UtteranceEncoded, UtteranceRecorded, evidence_id
from minutestream.store.reader import LogReader

NEAR = 3  # sentences before one, in which its subject may be named
ENOUGH_WORDS, ENOUGH_LIKENESS, STEEPNESS = 0.5, 0.55, 3


@dataclass(frozen=True)
class Passages(Meeting):
    """Its utterances are named by their evidence ids."""

    origins: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # of each: its meeting, and that in words

    @cached_property
    def by_evidence(self) -> dict[str, UtteranceRecorded]:
        return {utterance.id: utterance for utterance in self.said}

    @property
    def last_turns(self) -> list[str]:
        return []

    def cite(self, utterance: UtteranceRecorded) -> str:
        return utterance.id

    def trust_in(self, place: int, query: Query) -> float:
        """The head knows one meeting, where a question's subject goes without saying. Here it must be named."""
        sentence, centre = self.sentences[place], self.heads.centre
        meeting = self.origins[sentence.utterance.id][0]
        near = [
            s for s in self.sentences[max(0, place - NEAR) : place + 2] if self.origins[s.utterance.id][0] == meeting
        ]
        wanted = {stem(word) for word in query.asked.subject_words}
        share = len(wanted & {stem(word) for s in near for word in s.keywords}) / max(1, len(wanted))
        likeness = max(cosine(s.vector - centre, query.vectors[0] - centre) for s in near)
        return min(1.0, max(share / ENOUGH_WORDS, likeness / ENOUGH_LIKENESS)) ** STEEPNESS

    def place_of(self, utterance: UtteranceRecorded) -> str | None:
        return self.origins[utterance.id][1]


def passages_at(
    places: Sequence[Place], key: Key, view: View, reader: LogReader, encoder: Encoder, language: Language
) -> Passages:
    """In the order spoken. The vectors are the stored ones."""
    lessons = view.memory.lessons
    in_order = sorted(places, key=lambda place: (order_of(lessons[place.meeting]), place.number))
    turns = [(place.meeting, turn) for place in in_order for turn in place.episode.turns]
    keys = {Key(key.tenant, "meeting", place.meeting) for place in places}
    stored = {event.id: event.body for event in reader.with_ids(keys, [turn.encoded for _, turn in turns])}
    speech, origins = list[Masked](), {}
    for meeting, turn in turns:
        if isinstance(encoded := stored.get(turn.encoded), UtteranceEncoded):
            name, text = evidence_id(meeting, encoded.id), join(encoded.sentences)
            said = UtteranceRecorded(name, len(speech), turn.speaker, text, turn.start, None, (name,), False)
            speech.append(masked_speech(said, sentences_of(said, encoded)))
            origins[name] = meeting, f"{mask(lessons[meeting].title)}, {lessons[meeting].date}"
    utterances, sentences = [part.utterance for part in speech], [s for part in speech for s in part.sentences]
    people = {utterance.speaker: utterance.speaker for utterance in utterances if utterance.speaker}
    no_minutes = Minutes("", "", None, language, False, None, (), (), None, (), (), (), {})
    return Passages(key, no_minutes, people, utterances, sentences, encoder, view.memory.heads, origins=origins)
