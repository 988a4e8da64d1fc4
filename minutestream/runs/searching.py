"""Search each kind of memory that is kept: facts, topics, notes and past runs."""

import datetime as dt
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from minutestream.language.asking import read_question, stem, terms_of
from minutestream.memory.notes import Note
from minutestream.models.encoder import Encoder
from minutestream.models.query import Query
from minutestream.models.vectors import cosine
from minutestream.render.subjects import SUBJECT_WORDS
from minutestream.runs.library import Opened
from minutestream.runs.passages import passages_at
from minutestream.schemas.events import Key
from minutestream.schemas.records import Record
from minutestream.store.reader import LogReader

RELATED = 0.15  # the likelihood from which a subject is listed
ALIKE = 0.5  # the cosine from which a sentence that shares no word with the search is


class Result(NamedTuple):
    kind: Literal["task", "decision", "topic", "note", "run"]
    id: str
    date: dt.date
    text: str
    evidence: tuple[str, ...] = ()


class Search:
    def __init__(self, text: str, opened: Opened, encoder: Encoder, most: int) -> None:
        self._opened, self._encoder, self._most = opened, encoder, most
        self._query = Query.of(read_question(text, {})._replace(listing=None), encoder)
        self._terms = {stem(word) for word in self._query.words}

    def subjects(self) -> Iterator[Result]:
        view, words = self._opened.view, SUBJECT_WORDS[self._query.asked.language]
        worded = view.memory.index.by_words(self._terms, view.memory.index.without(view.unseen), self._most)
        exact = view.subjects(h.statement.id for h in worded if self._has_all(f"{h.statement.text} {h.statement.said}"))
        likely = (subject for _, subject in view.asked_about(self._query, RELATED))
        for subject in list(dict.fromkeys([*likely, *exact]))[: self._most]:
            yield Result(
                subject.kind, subject.id, view.memory.heard[subject.statements[-1]].date, *words.brief(subject)
            )

    def topics(self, key: Key, reader: LogReader) -> Iterator[Result]:
        """Each with its closest sentence. Personal data is masked, as in a run."""
        view, query, centre = self._opened.view, self._query, self._opened.view.memory.heads.centre
        places = self._opened.episodes.closest(query, view.unseen, self._most)
        passages = passages_at(places, key, view, reader, self._encoder, query.asked.language)
        for place in places:
            first = (
                passages.by_evidence[place.episode.first].position if place.episode.first in passages.origins else None
            )
            theirs = [
                s
                for s in passages.sentences
                if first is not None and 0 <= s.place[0] - first < len(place.episode.turns)
            ]
            scores = {s: len(self._terms.intersection(terms_of(s.text))) / len(self._terms) for s in theirs}
            scores = {s: shared + cosine(s.vector - centre, query.vectors[0] - centre) for s, shared in scores.items()}
            if scores and scores[best := max(scores, key=scores.__getitem__)] >= ALIKE:
                lesson, said = view.memory.lessons[place.meeting], f"{best.speaker}: " * bool(best.speaker) + best.text
                yield Result(
                    "topic", place.meeting, lesson.date, f"{place.episode.title} – {said}", (best.utterance.id,)
                )

    def notes(self, notes: Sequence[Note]) -> Iterator[Result]:
        fitting = [note for note in reversed(notes) if self._terms.intersection(terms_of(note.text))]
        return (
            Result("note", note.id, note.time.date(), note.text, (note.evidence,)) for note in fitting[: self._most]
        )

    def runs(self, questions: Sequence[Record]) -> Iterator[Result]:
        """Only the question is listed. Our own answer is no source."""
        fitting = [row for row in questions if self._has_all(row["question"])][: self._most]
        return (Result("run", row["run"], dt.date.fromisoformat(row["day"]), row["question"]) for row in fitting)

    def _has_all(self, text: str) -> bool:
        return self._terms.issubset(terms_of(text))
