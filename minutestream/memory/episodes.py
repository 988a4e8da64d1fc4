"""The topics of all of a tenant's meetings, for finding the few that a question is about."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from minutestream.language.asking import Asked, stem, terms_of
from minutestream.memory.index import Index
from minutestream.models.heads import Heads
from minutestream.models.query import Query
from minutestream.models.vectors import unpack
from minutestream.schemas.events import Event
from minutestream.schemas.memory import Episode, EpisodesIndexed, MeetingUnlearned

TYPES = ("episodes.indexed",)
RANKED = 30  # by each of the two ways
DAMPING = 5  # of reciprocal rank fusion
BY_WORDS = 1.5  # what a rank by words counts for, against one by meaning


class Place(NamedTuple):
    meeting: str
    number: int
    episode: Episode


class Episodes:
    def __init__(self, heads: Heads) -> None:
        self._heads, self._index = heads, Index[Place]()

    def take(self, event: Event) -> None:
        if isinstance(body := event.body, MeetingUnlearned):
            self._index.drop(body.meeting)
        elif isinstance(body, EpisodesIndexed) and body.encoder == self._heads.encoder:
            places = [Place(body.meeting, number, episode) for number, episode in enumerate(body.episodes)]
            terms = (
                [*episode.terms.split(), *_names(turn.speaker for turn in episode.turns)] for episode in body.episodes
            )
            self._index.put(body.meeting, places, unpack(body.vectors, len(places), 1)[:, 0], terms)

    def closest(self, query: Query, unseen: Collection[str], count: int) -> list[Place]:
        shown, wanted = self._index.without(unseen), (query.vectors[0] + query.subject) / 2 - self._heads.centre
        rankings = {
            1.0: self._index.by_meaning(np.array([wanted]), shown, RANKED)[0],
            BY_WORDS: self._index.by_words([*map(stem, query.words), *_named(query.asked)], shown, RANKED),
        }
        scores: dict[Place, float] = {}
        for weight, ranking in rankings.items():
            for rank, place in enumerate(ranking):
                scores[place] = scores.get(place, 0) + weight / (DAMPING + rank)
        return sorted(scores, key=scores.__getitem__, reverse=True)[:count]


def _names(speakers: Iterable[str | None]) -> list[str]:
    return [term for speaker in set(speakers) if speaker for term in (speaker, *terms_of(speaker))]


def _named(asked: Asked) -> list[str]:
    """The names in a question, which its words leave out."""
    return [*asked.people, *(set(terms_of(asked.text)) & set(_names(asked.people)))]
