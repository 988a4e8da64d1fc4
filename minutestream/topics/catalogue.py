"""Every topic: its name, what keys it, the events that it carries, and how long a broker should keep them."""

import datetime as dt
from dataclasses import dataclass
from typing import Literal

from minutestream.schemas import inputs, outputs
from minutestream.schemas.events import Body


@dataclass(frozen=True)
class Topic:
    name: str
    direction: Literal["input", "output"]
    key: Literal["meeting", "service"]  # always together with the tenant
    events: tuple[type[Body], ...]
    retention: dt.timedelta  # ClickHouse keeps the events; a topic only has to outlast an outage


WEEK, MONTH = dt.timedelta(days=7), dt.timedelta(days=30)

CATALOGUE = (
    Topic(
        "asr.tokens", "input", "meeting", (inputs.MeetingDescribed, inputs.SpeechReceived, inputs.MeetingEnded), WEEK
    ),
    Topic("meeting.commands", "input", "meeting", (inputs.MeetingDescribed, inputs.MeetingEnded), WEEK),
    Topic("tool.results", "input", "service", (inputs.ToolResultReceived,), WEEK),
    Topic(
        "monitor.signals",
        "input",
        "service",
        (inputs.SignalObserved, inputs.DeploymentRecorded, inputs.IncidentRecorded),
        WEEK,
    ),
    Topic(
        "meeting.utterances",
        "output",
        "meeting",
        (outputs.UtteranceRecorded, outputs.UtteranceRevised, outputs.TranscriptClosed),
        WEEK,
    ),
    Topic("meeting.segments", "output", "meeting", (outputs.TopicClosed,), MONTH),
    Topic(
        "meeting.minutes",
        "output",
        "meeting",
        (outputs.TopicSummarised, outputs.DecisionRecorded, outputs.ActionRecorded),
        MONTH,
    ),
)


def topic_of(body: Body) -> Topic:
    """The first topic that carries such an event."""
    return next(topic for topic in CATALOGUE if isinstance(body, topic.events))
