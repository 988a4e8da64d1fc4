"""Runs: ask, act, look at the steps, and give feedback."""

import datetime as dt
from dataclasses import dataclass
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Query

from minutestream.render.outcomes import outcome_json
from minutestream.schemas.records import Record, binary_field, to_json
from minutestream.schemas.routes import Reward, Verdict
from minutestream.schemas.runs import AnswerGiven, RunFinished
from minutestream.service.service import Service
from minutestream.transcripts import route_lines, run_lines
from minutestream.transcripts.limits import clean_name
from minutestream.web.callers import Guarded, Id, Member, Sent, Viewer

router = APIRouter(tags=["runs"])


class Question(Sent):
    """With an `id`, asking again returns the same run."""

    question: str
    meeting: str | None = None
    continues: str | None = None
    as_of: dt.date | None = None
    id: str | None = None


class Action(Sent):
    """Either a request, or the run whose plan is confirmed. With an `id`, sending it again does nothing twice."""

    request: str | None = None
    meeting: str | None = None
    dry_run: bool = False
    yes: bool = False
    continues: str | None = None
    confirms: str | None = None
    id: str | None = None


class Feedback(Guarded):
    verdict: Verdict | None = None
    correction: str | None = None
    route: str | None = None
    evidence: list[str] = []  # noqa: RUF012


class Finding(Sent):
    """`happened` is what a person found of a call that is unknown."""

    happened: bool | None = None
    undo: bool = False


@dataclass
class ListedRun:
    run: str
    meeting: str
    started: dt.datetime
    user: str
    kind: str
    request: str
    status: str
    outcome: str
    open_calls: list[str]


@dataclass
class Trace:
    """Each step is an event, as `trace --format json` gives it."""

    run: str
    meeting: str | None
    verdict: str | None
    correction: str | None
    steps: list[dict[str, Any]]


@router.post("/questions")
def ask(service: Viewer, sent: Question) -> AnswerGiven:
    question = run_lines.question(sent.model_dump() | {"id": sent.id or service.request_id})
    key = service.runs.key_for(question, clean_name(sent.meeting, "meeting"), sent.as_of)
    return service.runs.ask(key, question, sent.as_of)[0]


@router.post("/requests")
def act(service: Member, sent: Action) -> Record:
    """As `do --format json` gives it. Its `status` says whether it was done."""
    request = run_lines.action(sent.model_dump() | {"id": sent.id or service.request_id})
    return outcome_json(*service.actions.do(request, clean_name(sent.meeting, "meeting")))


@router.get("/runs", response_model=list[ListedRun])
def list_runs(service: Viewer, every: bool = False, limit: Annotated[int, Query(ge=1, le=500)] = 50) -> list[Record]:
    """Those that wait for a person, unless `every`, the latest first."""
    return [row | {"started": steps[0].time} for row, steps in service.actions.listed(limit, every=every)]


@router.get("/runs/{run}")
def trace(service: Viewer, run: Id) -> Trace:
    events = service.runs.trace(run := run.lower())
    steps = [orjson.loads(to_json(event)) for event in events]
    for step in steps:
        step["data"].pop(binary_field(step["type"]), None)
    return Trace(run, events[0].key.name or None, steps=steps, **_feedback_on(service, run))


@router.post("/runs/{run}/feedback")
def give_feedback(service: Member, run: Id, sent: Feedback) -> Reward:
    service.runs.trace(run.lower())
    feedback = route_lines.feedback({"type": "feedback", "run": run, **sent.model_dump()})
    with service.editing:
        sent.check(_feedback_on(service, feedback.run))
        return service.policies.judge(feedback).reward


def _feedback_on(service: Service, run: str) -> dict[str, str | None]:
    given = service.browsing.feedback_on(run)
    return {"verdict": given.verdict if given else None, "correction": given.correction if given else None}


@router.post("/runs/{run}/cancel")
def cancel(service: Member, run: Id) -> RunFinished:
    return service.runs.cancel(run.lower())


@router.post("/runs/{run}/reconciliation")
def reconcile(service: Member, run: Id, sent: Finding) -> Record:
    """In place of the run, one of its calls may be named."""
    return outcome_json(*service.actions.reconcile(run.lower(), happened=sent.happened, undo=sent.undo))
