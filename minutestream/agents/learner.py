"""The learner: joins feedback to the run that it is about, and so makes a trajectory to learn from."""

from collections.abc import Sequence
from dataclasses import replace

from minutestream.policy.reward import judged
from minutestream.privacy.masking import mask
from minutestream.schemas.events import Event
from minutestream.schemas.routes import FeedbackGiven


def judge(event: Event, feedback: FeedbackGiven, earlier: FeedbackGiven | None, steps: Sequence[Event]) -> list[Event]:
    """Both events draw on what the run did, and so are hidden and erased with it."""
    meetings = tuple(sorted({meeting for step in steps for meeting in step.meetings}))
    masked = replace(feedback, correction=feedback.correction and mask(feedback.correction))
    if earlier and earlier.verdict == feedback.verdict:  # the same verdict again adds to it, and drops nothing
        correction, route = masked.correction or earlier.correction, masked.route or earlier.route
        masked = replace(masked, correction=correction, route=route, evidence=masked.evidence or earlier.evidence)
    return [replace(event, body=masked, draws_on=meetings), event.leads_to(judged(steps, masked), draws_on=meetings)]
