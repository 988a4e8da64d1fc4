"""Rank candidates, and drop those that say again what a better one says."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from minutestream.context.candidates import Candidate, Dropped
from minutestream.language.claims import denies, numbers_in
from minutestream.language.vocabulary import content_words
from minutestream.models.vectors import cosine

DUPLICATE = 0.75  # cosine
SMALL_TALK = 2  # content words

_PRIORITY = {"decision": 1.0, "task": 1.0}


class Weights(NamedTuple):
    similarity: float = 0.85
    recency: float = 0.02
    entity_overlap: float = 0.03
    priority: float = 0.1


TUNED = Weights()


def scored(candidates: Iterable[Candidate], weights: Weights = TUNED) -> list[Candidate]:
    """The best first."""
    rescored = (replace(candidate, score=_score(candidate, weights)) for candidate in candidates)
    return sorted(rescored, key=lambda candidate: -candidate.score)


def without_duplicates(ranked: Iterable[Candidate]) -> tuple[list[Candidate], list[Dropped]]:
    """Maximal marginal relevance with a threshold: each in turn stays unless it is too like one that has stayed."""
    kept: list[Candidate] = []
    dropped = []
    for candidate in ranked:
        if not (candidate.is_pinned or candidate.call) and any(_repeats(candidate, better) for better in kept):
            dropped.append(Dropped(candidate, "duplicate"))
        else:
            kept.append(candidate)
    return kept, dropped


def _score(candidate: Candidate, weights: Weights) -> float:
    priority = _PRIORITY.get(candidate.kind, 0.5 if len(content_words(candidate.text)) > SMALL_TALK else 0.0)
    parts = (candidate.similarity, candidate.freshness, candidate.entity_overlap, priority)
    return sum(weight * part for weight, part in zip(weights, parts, strict=True))


def _repeats(one: Candidate, other: Candidate) -> bool:
    """To the encoder, "on the 10th", "on the 17th" and "not on the 10th" are much the same."""
    if one.vector is None or other.vector is None or cosine(one.vector, other.vector) < DUPLICATE:
        return False
    return numbers_in(one.text) <= numbers_in(other.text) and denies(one.text) == denies(other.text)
