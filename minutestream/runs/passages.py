"""The few episodes that a question is closest to, joined into one talk, so that it is searched as a meeting is."""

import math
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
BY_WORDS, BY_MEANING, ENOUGH = 3, 8, 6  # log odds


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
        centre, meeting = self.heads.centre, self.origins[self.sentences[place].utterance.id][0]
        around = self.sentences[max(0, place - NEAR) : place + 2]
        near = [sentence for sentence in around if self.origins[sentence.utterance.id][0] == meeting]
        wanted = {stem(word) for word in query.asked.subject_words} or {""}
        likeness = max(cosine(sentence.vector - centre, query.vectors[0] - centre) for sentence in near)
        return math.exp(BY_WORDS * len(wanted & self._terms[meeting]) / len(wanted) + BY_MEANING * likeness - ENOUGH)

    @cached_property
    def _terms(self) -> dict[str, set[str]]:
        terms: dict[str, set[str]] = {}
        for sentence in self.sentences:
            terms.setdefault(self.origins[sentence.utterance.id][0], set()).update(map(stem, sentence.keywords))
        return terms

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
