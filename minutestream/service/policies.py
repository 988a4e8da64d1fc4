"""Judge a run; train, try, evaluate, promote and roll back the tenant's policies."""

import datetime as dt
import uuid

from minutestream.agents import learner
from minutestream.errors import InputError
from minutestream.policy.estimates import LEAST_SAMPLE, Comparison
from minutestream.policy.training import fit, lessons_of
from minutestream.policy.versions import Versions
from minutestream.runs.experiences import Experiences
from minutestream.schemas.events import Event, Key, received
from minutestream.schemas.routes import (
    FeedbackGiven,
    PolicyCommand,
    PolicyKind,
    PolicyPromoted,
    PolicyRolledBack,
    PolicyTrained,
    PolicyTried,
    RunJudged,
)
from minutestream.service.access import Send
from minutestream.service.runs import Runs
from minutestream.settings import Settings
from minutestream.store.listing import feedback_on
from minutestream.store.reader import LogReader
from minutestream.tools.roles import role_of

LEAST_RUNS = 20  # to train a ranker on


class Policies:
    def __init__(self, settings: Settings, reader: LogReader, runs: Runs, send: Send, encoder: str) -> None:
        self._settings, self._runs, self._send, self._encoder = settings, runs, send, encoder
        self._reader, self._experiences, self._tenant = reader, Experiences(reader), settings.tenant

    def judge(self, feedback: FeedbackGiven) -> RunJudged:
        """What a worker would refuse is refused here."""
        event, steps = self._event(feedback), self._runs.trace(feedback.run)
        judged = learner.judge(event, feedback, feedback_on(self._reader, self._tenant, feedback.run), steps)[-1].body
        assert isinstance(judged, RunJudged)
        self._send([event])
        return judged

    def versions(self) -> Versions:
        with self._experiences.of(self._tenant) as experience:
            return experience.versions

    def train(self, kind: PolicyKind) -> PolicyTrained:
        """A bandit may begin with nothing but the rules."""
        self._check_may_change()
        with self._experiences.of(self._tenant) as experience:
            runs, name = experience.for_training(), experience.versions.next_name(kind)
        if kind == "ranker" and len(runs) < LEAST_RUNS:
            raise InputError(
                f"there are {len(runs)} judged runs to train on, and a ranker needs {LEAST_RUNS}. "
                "Give more with `minutestream feedback`, or train a bandit, which learns as they come."
            )
        weights = fit([lesson for run in runs for lesson in lessons_of(run)])
        self._command(trained := PolicyTrained(name, kind, len(runs), self._encoder, weights.pack()))
        return trained

    def try_out(self, trial: PolicyTried) -> None:
        self._command(trial)

    def evaluate(self, name: str) -> Comparison:
        with self._experiences.of(self._tenant) as experience:
            experience.versions.check_is_other(name)
            if (comparison := experience.compared(name)) is None:
                raise InputError(
                    f"no judged run is new to both {name} and {experience.versions.in_force}. {_try(name)}"
                )
        return comparison

    def promote(self, name: str) -> Comparison:
        if not (comparison := self.evaluate(name)).is_better:
            effective = min(comparison.candidate.effective_runs, comparison.incumbent.effective_runs)
            raise InputError(
                f"{name} is not shown to be better than {self.versions().in_force}. That takes a gain above 0 at the "
                f"low end of both intervals, on {LEAST_SAMPLE} effective runs. It has {comparison.least_gain:+.3f} on "
                f"{effective:g}. {_try(name)}"
            )
        self._command(PolicyPromoted(name, comparison.least_gain))
        return comparison

    def roll_back(self) -> str:
        """Returns the policy that is then in force."""
        self._command(PolicyRolledBack(self.versions().in_force))
        return self.versions().in_force

    def _command(self, command: PolicyCommand) -> None:
        self._check_may_change()
        self.versions().check(command)
        self._send([self._event(command)])

    def _check_may_change(self) -> None:
        if (role := role_of(self._settings, self._tenant, self._settings.user)) not in ("member", "admin"):
            raise InputError(f"{self._settings.user} ({role}) may not change a policy. Members and admins may.")

    def _event(self, body: FeedbackGiven | PolicyCommand) -> Event:
        now, user = dt.datetime.now(dt.UTC), self._settings.user
        return received(Key.memory_of(self._tenant), body, time=now, actor=user, occasion=uuid.uuid4().hex)


def _try(name: str) -> str:
    return f"To gather evidence, give it a share of the requests with `minutestream policy try {name}`, and feedback."
