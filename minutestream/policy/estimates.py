"""What a policy would have earned on logged runs that another policy routed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minutestream.models.network import softmax
from minutestream.policy.policies import Policy
from minutestream.policy.reward import CONTEXT, CORRECTION, HIT, LATENCY, SUCCESS, TOOL_ERROR
from minutestream.policy.situation import Situation
from minutestream.schemas.routes import RunJudged

RESAMPLES = 2000
COVERAGE = (0.025, 0.975)
LEAST_PROBABILITY = 0.005  # a route that the logged policy took more rarely counts as one that it never took
LEAST_SAMPLE = 20  # effective runs, for a promotion
GOOD_RUN, BAD_RUN = SUCCESS + HIT, -(CORRECTION + TOOL_ERROR + LATENCY + CONTEXT)

Numbers = NDArray[np.float64]


class Replayed(NamedTuple):
    """One logged run, beside what the policy would have done."""

    reward: float
    weight: float  # 1 / the logged probability if it would have done the same, and else 0
    assumed: float | None  # the reward that stands in, where the log could never show its route
    taken: Numbers  # what a model of the reward goes by, for the logged route and for its own
    wanted: Numbers


class Interval(NamedTuple):
    value: float
    low: float
    high: float


class Estimate(NamedTuple):
    snips: Interval
    doubly_robust: Interval
    effective_runs: float
    unsupported: float  # the share of runs whose reward is assumed


class Comparison(NamedTuple):
    runs: int
    candidate: Estimate
    incumbent: Estimate
    snips_gain: Interval
    doubly_robust_gain: Interval

    @property
    def least_gain(self) -> float:
        return min(self.snips_gain.low, self.doubly_robust_gain.low)

    @property
    def is_better(self) -> bool:
        return self.least_gain > 0 and min(self.candidate.effective_runs, self.incumbent.effective_runs) >= LEAST_SAMPLE


def replayed(policy: Policy, run: RunJudged, situation: Situation, *, is_in_force: bool) -> Replayed:
    """Doubt goes against a change. An untried route is assumed to go well for the policy in force. For another it is
    assumed to go badly, or to earn nothing where the feedback named it."""
    scores, wanted, taken = policy.scores(situation), policy.best(situation), situation.routes.index(run.route)
    probability = run.alternatives[wanted].probability
    is_named, is_supported = situation.routes[wanted] == run.right_route, probability >= LEAST_PROBABILITY
    features = np.column_stack([np.ones(len(scores)), softmax(scores), situation.signs]).astype(np.float64)
    weight = 1 / probability if is_supported and wanted == taken else 0.0
    assumed = None if is_supported else GOOD_RUN if is_in_force else 0.0 if is_named else BAD_RUN
    return Replayed(run.reward.total, weight, assumed, features[taken], features[wanted])


def compare(candidate: Sequence[Replayed], incumbent: Sequence[Replayed]) -> Comparison:
    """Both are of the same runs, and are resampled together. The first sample is the runs as they are."""
    size, random = len(candidate), np.random.default_rng(0)
    terms = np.hstack([_terms(candidate), _terms(incumbent)])
    resampled = (terms[random.integers(size, size=size)].mean(axis=0) for _ in range(RESAMPLES))
    new, old = map(_values, np.hsplit(np.array([terms.mean(axis=0), *resampled]), 2))
    return Comparison(size, _estimate(candidate, new), _estimate(incumbent, old), *map(_interval, new - old))


def _terms(runs: Sequence[Replayed]) -> Numbers:
    rewards, weights = np.array([run.reward for run in runs]), np.array([run.weight for run in runs])
    is_supported, assumed = np.array([run.assumed is None for run in runs]), [run.assumed or 0.0 for run in runs]
    of_taken, of_wanted = _predicted(runs, rewards)
    robust = is_supported * (of_wanted + weights * (rewards - of_taken))
    return np.column_stack([weights * rewards, weights, is_supported, assumed, robust])


def _values(means: Numbers) -> Numbers:
    weighted, weight, supported, assumed, robust = means.T
    matched = np.divide(weighted, weight, out=np.full_like(weight, BAD_RUN), where=weight > 0)
    return np.array([supported * matched + assumed, robust + assumed])


def _predicted(runs: Sequence[Replayed], rewards: Numbers) -> Numbers:
    """By ridge regression. Each half of the runs is predicted from the other, so that none explains itself."""
    taken, wanted = np.array([run.taken for run in runs]), np.array([run.wanted for run in runs])
    predicted, is_odd = np.zeros((2, len(runs))), np.arange(len(runs)) % 2 == 1
    for half in (is_odd, ~is_odd):
        known = taken[~half]
        slopes = np.linalg.solve(known.T @ known + np.eye(taken.shape[1]), known.T @ rewards[~half])
        predicted[:, half] = taken[half] @ slopes, wanted[half] @ slopes
    return predicted


def _estimate(runs: Sequence[Replayed], values: Numbers) -> Estimate:
    weights = np.array([run.weight for run in runs])
    effective = float(weights.sum() ** 2 / (weights**2).sum()) if weights.any() else 0.0
    unsupported = sum(run.assumed is not None for run in runs) / len(runs)
    return Estimate(_interval(values[0]), _interval(values[1]), round(effective, 1), round(unsupported, 3))


def _interval(samples: Numbers) -> Interval:
    return Interval(*(round(float(value), 3) for value in (samples[0], *np.quantile(samples[1:], COVERAGE))))
