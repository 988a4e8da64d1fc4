"""Sagas, outside executors and verdicts, with workers on Kafka."""

import datetime as dt
import json
import threading

from minutestream.client import (
    ActionReported,
    ActionRequested,
    CallDispatched,
    DiagnosisGiven,
    MinutesIssued,
    ServiceLinked,
    VerdictChanged,
)
from tests.incidents.evidence import alert, line, signal
from tests.live.workers import until
from tests.tools.desk import TALK

OUTSIDE = [{"name": "page", "description": "Page someone.", "compensation": "stands them down", "answer_seconds": 100}]


def test_a_saga_whose_worker_is_killed_is_not_repeated_and_goes_on_once_reconciled(site, desk, hooks, mail):
    arrived, released = threading.Event(), threading.Event()
    hooks.replies = {"slack": [lambda: (arrived.set(), released.wait(120), "ok")[-1]], "webhook": [403]}
    desk.set(outside_tools=OUTSIDE)
    first = site.start_worker(desk.variables)
    first.wait_until_ready()
    site.send("van", *TALK)
    asked = ActionRequested("page who=Raj, then send the minutes to #slack, then post them to #webhook", "r1", yes=True)
    site.send("van", asked, asked)

    def answer(is_undo):
        call = site.receive(
            lambda body: isinstance(body, CallDispatched) and bool(body.undoes) == is_undo, "tool.calls"
        )[-1].body
        site.produce(
            "tool.results", line("tool.result", call.call_id, 0, call_id=call.call_id, tool="page", outcome="success")
        )
        return call

    paged = answer(is_undo=False)
    assert arrived.wait(120)
    first.kill()
    released.set()
    site.start_worker(desk.variables)
    (report,) = (event.body for event in site.receive(lambda body: isinstance(body, ActionReported), "run.results"))
    assert (report.request, report.status, len(hooks.requests)) == ("r1", "unknown", 1)

    site.produce(
        "meeting.commands", {"type": "reconciliation.requested", "meeting": "van", "run": report.run, "happened": True}
    )
    assert answer(is_undo=True).undoes == paged.call_id
    until(lambda: site.query("SELECT outcome FROM execution_runs WHERE kind = 'do'") == [["undone"]])
    assert [request.json["text"][:3] for request in hooks.taken("slack")] == ["van", "Ple"]
    assert desk.json("do", "tell Raj: hello", *site.flags()).status == "done"
    assert mail.subjects == ["hello"]


def test_a_verdict_reaches_subscribers_and_each_alert_its_own_service(site, run):
    site.start_worker(watch_seconds=0.2).wait_until_ready()
    site.send("call", ServiceLinked("payments"), *TALK)
    site.produce("monitor.signals", signal("errors", 0, 0, at=dt.datetime.now(dt.UTC)))
    site.receive(lambda body: isinstance(body, VerdictChanged) and body.recovery == "recovered")

    services = ["payments", *"abcdef"]
    site.produce("monitor.signals", {"alerts": [alert(1, labels={"service": name})["alerts"][0] for name in services]})
    issued = site.receive(lambda body: isinstance(body, MinutesIssued) and "not_recovered" in str(body.verdicts))[
        -1
    ].body
    assert (issued.service, issued.verdicts[-1].evidence) == ("payments", ("monitor:f1",))
    until(lambda: site.query("SELECT count(), uniqExact(key) FROM events WHERE type = 'alert.received'") == [[7, 7]])

    site.produce("memory.commands", {"type": "diagnosis.requested", "id": "q", "service": "payments"})
    assert site.receive(lambda body: isinstance(body, DiagnosisGiven), "run.results")[-1].body.request == "q"
    assert json.loads(run("diagnose", "f", "--format", "json", *site.flags()).stdout)["recovery"] == "not_recovered"
