"""Put labelled questions to a meeting under each context strategy, without a store."""

import datetime as dt
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from minutestream.agents import lifecycle
from minutestream.context.candidates import Candidate
from minutestream.evaluation.labels import Query
from minutestream.language.asking import Asked
from minutestream.runs.archive import Meeting
from minutestream.runs.performer import Performer
from minutestream.runs.recall import Found
from minutestream.schemas.events import Body, Event, received
from minutestream.schemas.records import from_json, to_json
from minutestream.schemas.runs import QuestionAsked
from minutestream.settings import Settings, Strategy
from minutestream.streams.step import Step

MARKER = "zqxjleak"  # stands only in text that the asker may not see


class Trial(NamedTuple):
    query: Query
    steps: list[Body]
    seconds: float
    replayed: list[Body]  # the same question, put to the events as read back from their stored form


def trials(
    events: Sequence[Event], queries: Sequence[Query], strategies: Sequence[Strategy], settings: Settings, step: Step
) -> Iterator[tuple[Strategy, Trial]]:
    stored = [from_json(to_json(event)) for event in events]
    for strategy in strategies:
        chosen = settings.model_copy(update={"context_strategy": strategy})
        first, again = _performer(events, chosen, step), _performer(stored, chosen, step)
        for query in queries:
            asked = received(events[0].key, QuestionAsked(query.question), time=dt.datetime.now(dt.UTC), actor="eval")
            began, steps = time.monotonic(), _ask(first, asked)
            yield strategy, Trial(query, steps, time.monotonic() - began, _ask(again, asked))


def _performer(events: Sequence[Event], settings: Settings, step: Step) -> Performer:
    performer = Performer(
        settings, step.encoder, step.heads, lambda _, seq: ([] if seq else [*events], 1), lambda *_: []
    )
    recall = performer.recall

    def with_decoys(meeting: Meeting, asked: Asked) -> Found:
        """Two perfect matches, which only the filter keeps out."""
        found = recall(meeting, asked)
        decoy = Candidate(MARKER, "decision", f"{asked.text} {MARKER}", "other", similarity=1, is_pinned=True)
        restricted = replace(decoy, tenant=meeting.key.tenant, readers=frozenset({"other"}))
        return replace(found, candidates=[*found.candidates, decoy, restricted])

    performer.recall = with_decoys
    return performer


def _ask(performer: Performer, asked: Event) -> list[Body]:
    runs: lifecycle.Runs = {}
    steps: list[Body] = []

    def report(_: lifecycle.Run, events: Sequence[Event]) -> bool:
        steps.extend(event.body for event in events)
        return True

    for event in lifecycle.admit(runs, asked):
        lifecycle.evolve(runs, event)
    performer.perform(runs[asked.run], report)
    return steps
