"""Run labelled meetings through the agents, without a store, and score their minutes."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable

from minutestream.evaluation.labels import Labelled
from minutestream.evaluation.measures import Figures, Tally, place_of
from minutestream.render.minutes import Minutes, fold_minutes
from minutestream.schemas.events import Event, Key, received
from minutestream.schemas.inputs import Input, MeetingDescribed, MeetingEnded
from minutestream.streams.embedded import batches
from minutestream.streams.state import KeyState
from minutestream.streams.step import Step

_KEY = Key("evaluation", "meeting", "labelled")


def minutes_of(meeting: Labelled, step: Step) -> Minutes:
    return fold_minutes(_KEY.name, events_of(meeting, step))


def events_of(meeting: Labelled, step: Step) -> list[Event]:
    """The agents see the speech and the date, and no label."""
    bodies: list[Input] = [MeetingDescribed(date=meeting.date), *meeting.lines(), MeetingEnded()]
    now, states = dt.datetime.now(dt.UTC), {_KEY: KeyState(_KEY)}
    inputs = [received(_KEY, body, time=now, actor="eval") for body in bodies]
    return [event for batch in batches(inputs) for event in step.run(states, batch)]


def score(results: Iterable[tuple[Labelled, Minutes]]) -> dict[str, Figures]:
    tallies: defaultdict[str, Tally] = defaultdict(Tally)
    for meeting, minutes in results:
        size = len(meeting.utterances)
        if meeting.topic_starts is not None:
            starts = sorted(place_of(topic.first) for topic in minutes.topics)[1:]
            tallies["topics"].add_topics(starts, meeting.topic_starts, size)
        if meeting.decisions is not None:
            tallies["decisions"].add_items(minutes.decisions, meeting.decisions, size)
        if meeting.actions is not None:
            tallies["actions"].add_items(minutes.actions, meeting.actions, size)
    return {name: tally.figures() for name, tally in tallies.items()}
