"""The policies, behind one interface, and the draw that makes a choice of their probabilities."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minutestream.models.network import softmax
from minutestream.models.vectors import Vectors
from minutestream.policy.routes import ASK_BACK
from minutestream.policy.situation import Situation
from minutestream.policy.weights import Lesson, Weights

RULES = "rules"
RATE = 3.0  # above a ranker's, since it meets each run once
TEMPERATURE = 2.0  # of the scores, when it explores


class Leeway(NamedTuple):
    """How often, and among which routes, a policy may try another than its best."""

    share: float = 0.0
    routes: Collection[str] = ()


@dataclass
class Policy:
    """It takes the route with the best score: by the rules' weights, or by a ranker's."""

    name: str
    weights: Weights

    def scores(self, situation: Situation) -> Vectors:
        return self.weights.scores(situation)

    def best(self, situation: Situation) -> int:
        scores = self.scores(situation)
        is_lost = scores.max() < self.weights.floor and ASK_BACK in situation.routes
        return situation.routes.index(ASK_BACK) if is_lost else int(scores.argmax())

    def probabilities(self, situation: Situation, leeway: Leeway) -> NDArray[np.float64]:
        return np.asarray(np.arange(len(situation.routes)) == self.best(situation), np.float64)

    def learn(self, lesson: Lesson) -> None:
        """Only a bandit does."""


class Bandit(Policy):
    def probabilities(self, situation: Situation, leeway: Leeway) -> NDArray[np.float64]:
        """It explores only in place of a route that it could have explored, so never in place of a write."""
        greedy, is_open = super().probabilities(situation, leeway), [r in leeway.routes for r in situation.routes]
        if not is_open[greedy.argmax()]:
            return greedy
        scores = np.where(is_open, self.scores(situation), -np.inf).astype(np.float64)
        return np.asarray((1 - leeway.share) * greedy + leeway.share * softmax(scores / TEMPERATURE))

    def learn(self, lesson: Lesson) -> None:
        self.weights.learn(lesson, RATE)


class Choice(NamedTuple):
    policy: str
    route: str
    is_exploring: bool
    scores: Vectors
    probabilities: Mapping[str, float]  # over all the policies that might have had the request


def choose(shares: Collection[tuple[Policy, float]], situation: Situation, leeway: Leeway, seed: int) -> Choice:
    policies, random = [policy for policy, _ in shares], np.random.default_rng(seed)
    joint = np.array([share * policy.probabilities(situation, leeway) for policy, share in shares])
    row, place = divmod(int(random.choice(joint.size, p=joint.ravel())), len(situation.routes))
    policy, probabilities = policies[row], dict(zip(situation.routes, joint.sum(axis=0).tolist(), strict=True))
    is_exploring = place != policy.best(situation)
    return Choice(policy.name, situation.routes[place], is_exploring, policy.scores(situation), probabilities)
