"""One linear scorer for every policy: shared weights on a route's signs, and each part's own on the request."""

import math
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from minutestream.errors import InputError
from minutestream.models.network import softmax
from minutestream.models.vectors import Vectors
from minutestream.policy.routes import parts_of
from minutestream.policy.situation import BUCKETS, Signs, Situation, pack_names, unpack_names

FUSION = Signs(usual=4, cue=8, confidence=3, lacking=-3, precedent=16, record=0.5, failing=-0.5, cost=-0.3, risk=-0.3)
SHARED_RATE = 0.3  # of the rate of a part's own weights
NEGLIGIBLE = 1e-3  # a step
MOST_PARTS = 32  # that are stored, so that a policy fits one Kafka message
JOINED = "+"  # stands for a part that all routes of several parts have

_LEARNED = np.array([name != "precedent" for name in Signs._fields])  # feedback on the very request always counts


class Lesson(NamedTuple):
    situation: Situation
    route: str
    worth: float  # above 0 it was the route to take, and below 0 it was not


def _empty(*shape: int) -> Vectors:
    return np.zeros(shape, np.float32)


@dataclass
class Weights:
    """Untrained, they are the rules' fusion of the signs."""

    shared: Vectors = field(default_factory=lambda: np.array(FUSION, np.float32))
    parts: tuple[str, ...] = ()
    dense: Vectors = field(default_factory=lambda: _empty(0, 0))  # a row for each part, on the vectors
    sparse: Vectors = field(default_factory=lambda: _empty(0, BUCKETS))  # and on the grams
    centre: Vectors = field(default_factory=lambda: _empty(0))  # the mean of the requests
    steps: int = 0
    floor: float = -math.inf  # the score under which it asks back

    def scores(self, situation: Situation) -> Vectors:
        fused = situation.signs @ self.shared
        if not self.parts:
            return np.asarray(fused)
        vector, gram = self._inputs(situation)
        own = self.dense @ vector + self.sparse[:, situation.grams].sum(axis=1) * gram
        return np.asarray(fused + _membership(situation.routes, self.parts) @ own)

    def learn(self, lesson: Lesson, rate: float) -> None:
        """A step up the log probability, under a softmax, of the route or else of all the others."""
        situation = lesson.situation
        is_wanted = (np.array(situation.routes) == lesson.route) == (lesson.worth > 0)
        if not is_wanted.any():
            return
        self._take_in(situation)
        scores = self.scores(situation)
        pull = (softmax(np.where(is_wanted, scores, -np.inf)) - softmax(scores)) * abs(lesson.worth) * rate
        on_parts, (vector, gram) = pull @ _membership(situation.routes, self.parts), self._inputs(situation)
        rows = np.flatnonzero(np.abs(on_parts) > NEGLIGIBLE)
        self.shared += SHARED_RATE * _LEARNED * (pull @ situation.signs)
        self.dense[rows] += np.outer(on_parts[rows], vector)
        self.sparse[np.ix_(rows, situation.grams)] += on_parts[rows, None] * gram

    def pack(self) -> bytes:
        kept = np.sort(np.argsort(-np.linalg.norm(self.dense, axis=1))[:MOST_PARTS])
        tables = {"dense": self.dense[kept].astype(np.float16), "sparse": self.sparse[kept].astype(np.float16)}
        rest = {"shared": self.shared, "centre": self.centre, "numbers": np.array([self.steps, self.floor])}
        return safetensors.numpy.save({**tables, **rest, "parts": pack_names(self.parts[row] for row in kept)})

    @classmethod
    def unpack(cls, data: bytes) -> "Weights":
        try:
            stored = safetensors.numpy.load(data)
            parts, (steps, floor) = unpack_names(stored["parts"]), stored["numbers"]
            centre, shared = stored["centre"].astype(np.float32), stored["shared"].astype(np.float32)
            dense = stored["dense"].astype(np.float32).reshape(len(parts), centre.size)
            sparse = stored["sparse"].astype(np.float32).reshape(len(parts), BUCKETS)
            return cls(shared.reshape(len(FUSION)), parts, dense, sparse, centre, int(steps), float(floor))
        except (safetensors.SafetensorError, KeyError, ValueError) as error:
            raise InputError(f"these are no policy's weights: {error}.") from error

    def _inputs(self, situation: Situation) -> tuple[Vectors, float]:
        """The meaning, the manner and the grams each have length 1."""
        own = situation.vectors - self.centre
        own /= np.linalg.norm(own, axis=1, keepdims=True) + 1e-6
        return own.ravel(), 1 / math.sqrt(len(situation.grams))

    def _take_in(self, situation: Situation) -> None:
        if not self.steps:
            self.centre, self.dense = np.zeros_like(situation.vectors), _empty(0, situation.vectors.size)
        self.steps += 1
        self.centre += (situation.vectors - self.centre) / self.steps
        if new := _missing(situation.routes, self.parts):
            self.parts += new
            self.dense, self.sparse = (np.pad(table, ((0, len(new)), (0, 0))) for table in (self.dense, self.sparse))


@lru_cache(maxsize=256)
def _missing(routes: tuple[str, ...], parts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(part for route in routes for part in _rows_of(route) if part not in parts))


@lru_cache(maxsize=256)
def _membership(routes: tuple[str, ...], parts: tuple[str, ...]) -> Vectors:
    return np.array([[part in own for part in parts] for own in map(_rows_of, routes)], np.float32)


def _rows_of(route: str) -> list[str]:
    return [*parts_of(route), *[JOINED] * (JOINED in route)]
