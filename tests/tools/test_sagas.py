"""The executor: failure, compensation, lost outcomes, limits and traces."""

import datetime as dt
import json
import threading
from pathlib import Path

from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from minutestream.runs import gate
from minutestream.schemas.calls import ActionReported, ActionRequested
from minutestream.schemas.events import Key, received
from minutestream.schemas.runs import RunCancelled, RunFinished
from minutestream.settings import Settings
from minutestream.streams.embedded import EmbeddedRuntime
from tests.builders import only
from tests.privacy.disk import files_holding
from tests.tools.receivers import HANG_UP

COMPENSATED = (
    "SELECT count() FROM execution_traces WHERE meeting_id IN (SELECT meeting_id FROM active_meetings) "
    "AND status='COMPENSATED' AND tool='send_notification'"
)
IN_TURN = "Send the minutes to the team, then post them to #webhook, then post them to #slack"
TENANT = Key.memory_of("default")


def test_a_failure_undoes_the_rest_in_reverse_order_and_frees_the_keys(desk, mail, hooks):
    hooks.replies["slack"] = [403]
    report = desk.hold(flags=["--open"]).do(IN_TURN)
    assert (report.status, report.exit, report.states) == ("undone", 1, [*["COMPENSATED"] * 3, "FAILED_NON_RETRYABLE"])
    undone = desk.sql("SELECT call_id FROM execution_traces WHERE status = 'COMPENSATED' ORDER BY finished_at")
    assert undone == [[f"{report.run}-{number}"] for number in (3, 2, 1)]
    assert [request.json["type"] for request in hooks.taken("webhook")] == [
        "notification.sent",
        "notification.retracted",
    ]
    assert mail.subjects == ["Minutes: Van 2026-03-03", "Retracted: Minutes: Van 2026-03-03"]
    assert (list(Path("home").rglob("*.docx")), desk.open_runs(), desk.sql(COMPENSATED)) == ([], [], [[2]])

    assert desk.do(IN_TURN).states == ["SUCCESS"] * 4
    assert len(mail.messages) == 3


def test_what_an_earlier_run_sent_is_not_retracted_by_a_later_ones_failure(desk, mail, hooks):
    desk.hold().do("Send the minutes to the team")
    hooks.replies["slack"] = [403]
    assert desk.do(IN_TURN).states == ["SUCCESS", "SUCCESS", "COMPENSATED", "FAILED_NON_RETRYABLE"]
    assert len(mail.messages) == 1


def test_a_lost_outcome_holds_its_key_and_its_dependants_until_it_is_reconciled(desk, mail, hooks):
    hooks.replies["webhook"] = [HANG_UP]
    report = desk.hold().do(IN_TURN)
    assert (report.status, report.states) == ("unknown", ["SUCCESS", "SUCCESS", "UNKNOWN", "PENDING"])
    assert f"{report.run}-3  send_notification  UNKNOWN" in desk.run("runs").stdout
    assert (desk.do(IN_TURN).codes, desk.json("reconcile").status, len(hooks.requests)) == (["unsettled"], "unknown", 1)
    assert desk.run("reconcile", report.run, "--happened", "--user", "sam").returncode == 2

    assert desk.json("reconcile", f"{report.run}-3", "--happened").states == ["SUCCESS"] * 4
    assert ([request.path for request in hooks.requests], desk.open_runs()) == (["webhook", "slack"], [])
    assert desk.sql(f"SELECT status, outcome FROM execution_runs WHERE run = '{report.run}'") == [["done", "done"]]
    assert desk.do(IN_TURN).status == "done"
    assert (len(hooks.requests), len(mail.messages)) == (2, 1)


def test_a_call_that_did_not_happen_is_made_again_or_given_up(desk, hooks):
    hooks.replies["slack"] = [504, 504]
    first, second = desk.do("tell slack: one"), desk.do("tell slack: two")
    assert desk.json("reconcile", first.run, "--not-happened").status == "done"
    assert desk.json("reconcile", second.run, "--not-happened", "--undo").status == "undone"
    assert ([request.json["text"] for request in hooks.taken("slack")], desk.open_runs()) == (["one"], [])
    assert "it has no open call" in desk.run("reconcile", first.run, "--not-happened").stderr


def test_a_failed_compensation_is_listed_and_tried_again(desk, hooks):
    hooks.replies = {"webhook": ["", 500, 500, 500, 500], "slack": [403]}
    report = desk.do("tell webhook that we are late, then tell slack that we are late", "--yes")
    assert (report.status, report.calls[0]["status"], report.calls[0]["compensation"]) == (
        "partly_undone",
        "COMPENSATING",
        "failed",
    )
    assert "compensation failed" in desk.run("runs").stdout
    settled = desk.json("reconcile")
    assert (settled.status, settled.exit, len(hooks.taken("webhook")), desk.open_runs()) == ("undone", 0, 2, [])


def test_a_finished_run_can_be_undone_but_a_plan_is_not_carried_out_that_way(desk, mail):
    planned, done = desk.do("tell Raj: one", "--dry-run"), desk.do("tell Raj: two")
    assert "has made no call" in desk.run("reconcile", planned.run).stderr
    assert desk.json("reconcile", done.run, "--undo").states == ["COMPENSATED"]
    desk.run("reconcile", done.run, "--undo")
    assert mail.subjects == ["two", "Retracted: two"]


def test_a_key_lasts_a_day(desk, mail, monkeypatch):
    desk.do("tell Raj: hello")
    monkeypatch.setattr(gate, "KEY_LASTS", dt.timedelta(0))
    desk.do("tell Raj: hello")
    assert mail.subjects == ["hello", "hello"]


def test_a_layer_runs_side_by_side_within_the_budget(desk, hooks):
    together, seen = threading.Barrier(4, timeout=30), []

    def held(reply):
        return lambda: (together.wait(), seen.append(len(hooks.requests)), together.wait(), reply)[-1]

    hooks.replies = {
        "dingtalk": [held({"errcode": 0})],
        "feishu": [held({"code": 0})],
        "slack": [held("ok")],
        "webhook": [held("")],
    }
    assert desk.do("tell webhook, slack, feishu, dingtalk and wecom: hello").status == "done"
    assert seen == [4] * 4


def test_more_than_eight_calls_are_refused(desk, hooks):
    everywhere = "tell webhook, slack, feishu, dingtalk and wecom that"
    refused = desk.run("do", f"{everywhere} we start, then {everywhere} we stop")
    assert (refused.returncode, hooks.requests) == (2, [])
    assert "the plan has 10 calls, and may have 1 to 8" in refused.stderr


def test_the_bucket_outlives_the_process_and_is_each_meetings_own(desk, hooks):
    desk.hold().hold(meeting="other").set(calls_per_minute=1, run_seconds=10)
    codes = [
        desk.do(f"tell slack: {n}", "--meeting", meeting).codes for n, meeting in enumerate(["van", "van", "other"])
    ]
    assert (codes, len(hooks.requests)) == ([[], ["rate_limited"], []], 2)


def test_a_call_that_outlasts_the_run_is_unknown(desk, hooks):
    released = threading.Event()
    hooks.replies["slack"] = [lambda: (released.wait(60), "ok")[-1]]
    desk.set(run_seconds=2)
    report = desk.do("tell slack that it begins, then tell webhook that it has begun", "--yes")
    released.set()
    assert (report.states, hooks.taken("webhook")) == (["UNKNOWN", "PENDING"], [])


def request(runtime, body, time=None):
    runtime.send([event := received(TENANT, body, time=time or dt.datetime.now(dt.UTC), actor="ola")])
    return event.run


def test_cancelling_undoes_the_call_that_was_under_way_and_starts_no_other(desk, hooks, commits, step):
    runtime, arrived, released = EmbeddedRuntime(commits, step, Settings()), threading.Event(), threading.Event()
    hooks.replies["slack"] = [lambda: (arrived.set(), released.wait(60), "ok")[-1]]
    run = request(
        runtime, ActionRequested("tell slack that it begins, then tell webhook that it has begun", "1", yes=True)
    )
    assert arrived.wait(60)
    request(runtime, RunCancelled(run))
    released.set()
    runtime.drain()
    assert [r.json["text"][:16] for r in hooks.requests] == ["it begins", "Please disregard"]
    assert only(RunFinished, [event.body for event in commits.steps(TENANT, run)])[0].status == "cancelled"


def test_equal_requests_at_one_moment_send_once_and_a_stale_one_sends_nothing(desk, hooks, commits, step):
    runtime, now = EmbeddedRuntime(commits, step, Settings()), dt.datetime.now(dt.UTC)
    runtime.send(
        [received(TENANT, ActionRequested("tell slack: hello", str(n)), time=now, actor="ola") for n in range(4)]
    )
    request(runtime, ActionRequested("tell slack: from the past", "old"), now - dt.timedelta(hours=25))
    runtime.drain()
    reports = only(ActionReported, [event.body for event in commits.history(TENANT)])
    assert ([report.status for report in reports], len(hooks.requests)) == ([*["done"] * 4, "undone"], 1)


def test_the_views_and_the_spans_tell_the_run(desk, hooks):
    hooks.replies["slack"] = [503]
    desk.hold().set(currency="CNY")
    run = desk.do("Send the minutes to Raj and #slack").run
    columns = (
        "tenant, meeting_id, user_id, tool, JSONExtractString(arguments, 'to', 1), output_summary, retries, status"
    )
    assert desk.sql(f"SELECT {columns} FROM execution_traces WHERE trace_id = '{run}' AND finished_at > started_at")[
        1:
    ] == [
        [
            "default",
            "van",
            "ola",
            "send_notification",
            "Raj Nair <[email]>",
            "to Raj Nair, with Van.docx",
            0,
            "SUCCESS",
        ],
        ["default", "van", "ola", "send_notification", "#slack", "to #slack", 1, "SUCCESS"],
    ]
    one, two, three = (f"{run}-{number}" for number in (1, 2, 3))
    columns = (
        "intent, confidence > 0.9, intent_candidates[1].intent, plan_edges, plan_layers, cpu_seconds > 0, currency"
    )
    assert desk.sql(f"SELECT {columns} FROM execution_runs WHERE trace_id = '{run}'") == [
        ["send_minutes", 1, "send_minutes", [[one, two], [one, three]], [[one], [two, three]], 1, "CNY"]
    ]
    asked = desk.json("ask", "Who gets the quote for the gearbox?", "--as-of", "2026-04-01").run
    assert desk.sql(f"SELECT vector_bytes_read > 0, graph_queries > 0 FROM execution_runs WHERE run = '{asked}'") == [
        [1, 1]
    ]

    exported = json.loads(desk.run("trace", run, "--format", "otlp").stdout)
    root, *calls = exported["resourceSpans"][0]["scopeSpans"][0]["spans"]
    assert len(ParseDict(exported, ExportTraceServiceRequest()).resource_spans[0].scope_spans[0].spans) == 4
    assert {(span["traceId"], span["parentSpanId"]) for span in calls} == {("0" * 16 + run, root["spanId"])}
    assert all(
        int(root["startTimeUnixNano"]) <= int(span["endTimeUnixNano"]) <= int(root["endTimeUnixNano"]) for span in calls
    )
    assert [event["name"] for event in calls[2]["events"]] == ["RUNNING", "FAILED_RETRYABLE", "RUNNING", "SUCCESS"]


def test_forgetting_a_meeting_takes_its_artifacts_and_the_runs_that_quoted_it(desk):
    desk.hold({"speaker": "Raj", "text": "The depot gate code word is quillfeather, so remember the depot gate."})
    desk.push({"meeting": "other"}, {"speaker": "Ola", "text": "Lunch is at noon."})
    desk.do("generate_minutes format=md", "--meeting", "van")
    found = desk.do("Search the meetings for the depot gate code word", "--meeting", "other")
    assert "quillfeather" in found.text
    assert files_holding("gearbox", Path("home"))
    desk.run("forget", "van", "--yes")
    assert (files_holding("quillfeather", Path("home")), files_holding("gearbox", Path("home"))) == ([], [])
    assert (desk.sql("SELECT count() FROM execution_traces"), list(Path("home/artifacts").iterdir())) == ([[0]], [])


def test_one_plan_that_says_the_same_twice_sends_once(desk, mail):
    report = desk.hold().do("Send the minutes to Raj; mail the minutes to Raj")
    assert (report.status, len(mail.messages)) == ("done", 1)


def test_a_meeting_that_was_restricted_after_sending_can_be_retracted(desk, mail):
    sent = desk.hold().do("Send the minutes to 李娜")
    desk.hold(flags=["--readers", "ola"])
    assert (desk.json("reconcile", sent.run, "--undo").status, len(mail.messages)) == ("undone", 2)


def test_only_the_asker_or_an_admin_cancels(desk, hooks, commits, step):
    runtime, arrived, released = EmbeddedRuntime(commits, step, Settings()), threading.Event(), threading.Event()
    hooks.replies["slack"] = [lambda: (arrived.set(), released.wait(60), "ok")[-1]]
    run = request(runtime, ActionRequested("tell slack that it begins", "1", yes=True))
    assert arrived.wait(60)
    runtime.send([received(TENANT, RunCancelled(run), time=dt.datetime.now(dt.UTC), actor="sam")])
    released.set()
    runtime.drain()
    assert [r.json["text"] for r in hooks.requests] == ["it begins"]
