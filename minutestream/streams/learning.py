"""The stage of a batch that runs the learner. It reads the runs that feedback is about."""

from collections.abc import Sequence

from minutestream.agents import learner
from minutestream.errors import InputError
from minutestream.policy import versions
from minutestream.schemas.events import Event
from minutestream.schemas.routes import FeedbackGiven, PolicyCommand
from minutestream.store.listing import feedback_on
from minutestream.store.reader import LogReader


def learned_from(event: Event, feedback: FeedbackGiven, batch: Sequence[Event], reader: LogReader) -> list[Event]:
    key = reader.key_of_run(event.tenant, feedback.run)
    steps = reader.steps(key, feedback.run) if key else []
    if not reader.standings_of(source for step in steps for source in step.sources).may_trace(event.actor, steps):
        raise InputError(f"there is no run {feedback.run!r} here.")
    given = (other.body for other in reversed(batch) if other.key == event.key)
    earlier = next((body for body in given if isinstance(body, FeedbackGiven) and body.run == feedback.run), None)
    return learner.judge(event, feedback, earlier or feedback_on(reader, event.tenant, feedback.run), steps)


def check_policy(event: Event, command: PolicyCommand, batch: Sequence[Event], reader: LogReader) -> None:
    known = versions.Versions()
    for earlier in [*reader.history(event.key, versions.TYPES), *(other for other in batch if other.key == event.key)]:
        known.take(earlier.body)
    known.check(command)
