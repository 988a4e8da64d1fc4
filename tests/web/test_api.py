import io
import json
from urllib.parse import quote

import docx
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from minutestream.errors import UnreachableError
from minutestream.streams.embedded import EmbeddedRuntime
from minutestream.web.routes import lines
from tests.builders import ROOT, rows_of
from tests.incidents.evidence import alert
from tests.runs.write.script import FILE, QUOTE
from tests.tools.desk import SPEECH

SYNC = (ROOT / "examples/product-sync.vtt").read_bytes()


def deepgram(text, start, *, is_final=True):
    words = [{"word": text, "start": start, "end": start + 1, "speaker": 0}]
    return {
        "type": "Results",
        "is_final": is_final,
        "channel": {"alternatives": [{"transcript": text, "words": words}]},
    }


def said(api, meeting):
    return [each["text"] for each in api.ok("GET", f"/meetings/{meeting}/transcript")["utterances"]]


def test_a_file_gives_the_minutes_that_the_command_gives_and_commands_load_no_model(api, server, run, monkeypatch):
    stored = api.ok("POST", "/meetings", content=SYNC, params={"name": "同步.vtt", "date": "2026-03-03"})
    route, flags = f"/meetings/{quote(stored['meeting'])}", ("--home", server.settings.home, "--tenant", api.tenant)
    assert api.ok("GET", route) == json.loads(
        run("minutes", "--meeting", stored["meeting"], "--format", "json", *flags).stdout
    )
    word = api.get(f"{route}/minutes?format=docx")
    assert word.headers["content-disposition"] == f"attachment; filename*=UTF-8''{quote('同步')}.docx"
    assert any("March 17" in paragraph.text for paragraph in docx.Document(io.BytesIO(word.content)).paragraphs)
    assert [len(api.ok("GET", f"/meetings?q={words}")) for words in ("LOCKERS refunds", "同步", "lockers zebra")] == [
        1,
        1,
        0,
    ]
    assert "retry queue" in api.ok("GET", "/search?q=refund retries")[0]["text"]
    unloadable = type(server.service._step.encoder)(source="./nowhere")
    monkeypatch.setattr("minutestream.service.opening.encoder_for", lambda *_: unloadable)
    for command in (
        ["search", "retry queue"],
        ["ask", "Who adds the retry queue?"],
        ["minutes", ROOT / "examples/产品周会.vtt"],
    ):
        assert run(*command, *flags).returncode == 0


def test_an_upload_reports_its_progress_or_its_refusal(api):
    good, bad = (
        api.post("/meetings", content=data, headers={"Accept": "application/x-ndjson"}) for data in (SYNC, b"%PDF")
    )
    assert rows_of(good.text)[-1]["meeting"].startswith("meeting-")
    assert "not a text file" in rows_of(bad.text)[-1]["error"]
    assert api.post("/meetings", content=b"").status_code == 400


def test_each_correction_returns_the_minutes_whatever_the_id_holds(api):
    api.hold(name := "ops/周会 100%/end?")
    route = f"/meetings/{quote(name, safe='')}"
    assert (
        api.ok("POST", f"{route}/speakers", {"speaker": "Raj", "name": "Raj Nair"})["actions"][0]["owner"] == "Raj Nair"
    )
    assert api.ok("PATCH", route, {"date": "2026-03-10"})["actions"][0]["due"] == "2026-03-13"
    assert api.ok("POST", f"{route}/items", {"kind": "decision", "text": "Sell it."})["decisions"][0]["id"] == "D1"
    assert api.ok("DELETE", f"{route}/items/d1")["decisions"] == []
    api.ok("PATCH", f"{route}/items/A1", {"status": "done"})
    assert (api.ok("GET", "/tasks"), len(api.ok("GET", "/tasks?every=true&owner=nair"))) == ([], 1)
    api.ok("PATCH", f"{route}/utterances/0", {"text": "The clutch slips."})
    assert said(api, quote(name, safe=""))[0].startswith("The clutch slips.")
    assert "body.onwer: Extra inputs" in api.patch(f"{route}/items/A1", json={"onwer": "x"}).json()["error"]
    assert api.delete(route).status_code == 204
    assert api.get(route).status_code == 404


def test_a_request_with_a_bad_line_stores_nothing_and_lines_without_ids_all_count(api):
    refused = api.post("/lines?meeting=m", content='{"text": "One."}\n{"text": 5}')
    assert (refused.status_code, refused.json()["error"][:7], api.ok("GET", "/meetings")) == (400, "line 2:", [])
    assert "needs its meeting" in api.post("/lines", json={"text": "One."}).json()["error"]
    for _ in range(2):
        api.ok("POST", "/lines?meeting=m", [{"text": "Yes."}, {"text": "Yes."}, {"id": "once", "text": "No."}])
    assert " ".join(said(api, "m")) == "Yes. Yes. No. Yes. Yes."


def test_a_vendors_messages_come_by_request_and_what_failed_is_no_repeat(api, monkeypatch):
    api.push(deepgram("Good", 0, is_final=False), meeting="m")
    api.push(deepgram("Good morning.", 0), meeting="m")
    with monkeypatch.context() as outage:
        outage.setattr(EmbeddedRuntime, "_write", lambda *_: (_ for _ in ()).throw(UnreachableError("away")))
        assert api.post("/lines?meeting=m", json=deepgram("Let us begin.", 20)).status_code == 503
    api.push(deepgram("Let us begin.", 20), deepgram("First", 40, is_final=False), meeting="m")
    lines._stream.cache_clear()  # as after a restart
    api.push(deepgram("Let us begin.", 20), deepgram("First the van.", 40), {"type": "meeting.ended"}, meeting="m")
    api.push({"meeting": "other", "text": "Elsewhere."}, meeting="m")
    assert (said(api, "m"), said(api, "other")) == (
        ["Good morning.", "Let us begin.", "First the van."],
        ["Elsewhere."],
    )


def test_each_frame_is_acknowledged_once_stored_and_a_revoked_token_ends_the_socket(api, server):
    with pytest.raises(InvalidStatus, match="401"):
        connect(api.socket_url("meeting=m"))
    with connect(api.socket_url("meeting=m"), additional_headers={"Authorization": f"Bearer {api.secret}"}) as socket:
        socket.send(json.dumps(deepgram("Good morning.", 0)))
        assert (json.loads(socket.recv()), said(api, "m")) == ({"ack": 1}, ["Good morning."])
        socket.send(json.dumps([deepgram("Let us begin.", 20), {"meeting": "other", "text": 5}]))
        assert json.loads(socket.recv())["refused"] == 2
        socket.send(json.dumps(deepgram("Let us begin.", 20)))
        assert (json.loads(socket.recv()), said(api, "m")) == ({"ack": 3}, ["Good morning.", "Let us begin."])
        server.service.acting_as(api.tenant, "x", None).tokens.revoke(api.secret)
        socket.send(json.dumps(SPEECH[0]))
        with pytest.raises(ConnectionClosed, match="no longer valid"):
            socket.recv()


def test_events_resume_after_any_id_with_none_lost_or_doubled(api):
    api.hold()

    def is_last(event):
        return event["type"] == "minutes.issued" and event["data"]["status"] == "ended"

    every = api.events("/meetings/van/events", is_last)
    assert {"speech.received", "utterance.recorded", "action.recorded"} < {event["type"] for _, event in every}
    for place in (0, 3, len(every) - 2):
        assert (
            api.events("/meetings/van/events?after=0", is_last, **{"Last-Event-ID": every[place][0]})
            == every[place + 1 :]
        )
    last = api.ok("GET", "/meetings/van/transcript")["last_event_id"]
    api.push({"text": "One more thing."}, meeting="van")
    assert api.events(f"/meetings/van/events?after={last}", bool)[0][1]["data"]["text"] == "One more thing."


def test_a_stream_ends_when_its_meeting_is_closed_to_the_user(api, server):
    api.hold()
    with server.client(api.tenant, "raj") as other, other.stream("GET", "/meetings/van/events") as response:
        api.ok("PUT", "/meetings/van/readers", {"readers": ["marta"]})
        api.push({"text": "A secret."}, meeting="van")
        assert "secret" not in response.read().decode()
        assert other.ok("GET", "/meetings") == other.ok("GET", "/tasks") == []


def test_an_alert_reaches_the_chart_and_the_diagnosis(api):
    api.example("payments/signals.jsonl", "payments/deployments.jsonl")
    api.ok("POST", "/alertmanager", alert(1, labels={"service": "search"}))
    chart = api.ok("GET", "/services/PAYMENTS")
    assert (api.ok("GET", "/services"), chart["at"]) == (["payments", "search"], "2026-03-02T10:22:00Z")
    assert [(m["name"], m["state"], m["high"]) for m in chart["metrics"][:1]] == [
        ("failed_orders_per_minute", "failing", 3)
    ]
    assert api.get("/services/payments?at=0001-01-01T00:00:00Z").status_code == 400
    assert [change["id"] for change in chart["changes"]] == ["d9", "d10"]
    assert api.ok("POST", "/services/search/diagnoses", {})["recovery"] == "not_recovered"


def test_a_request_under_one_id_is_done_once(server):
    with server.client("default") as api:
        api.hold()
        reports = [api.ok("POST", "/requests", {"request": "tell Dev: hello", "id": "r1"}) for _ in range(2)]
        assert (reports[0], server.mailbox.subjects) == (reports[1], ["hello"])
        assert api.ok("POST", f"/runs/{reports[0]['run']}/reconciliation", {"undo": True})["status"] == "undone"
        assert "run.kept" not in {step["type"] for step in api.ok("GET", f"/runs/{reports[0]['run']}")["steps"]}


def test_minutes_are_imported_through_the_checks_once_the_meeting_has_ended(api):
    api.ok("POST", "/lines?meeting=m", content=FILE)
    written = {"actions": [{"text": text, "evidence": ["2"]} for text in (QUOTE, "Get 40 quotes.")]}
    assert "still going on" in api.put("/meetings/m/minutes", json=written).json()["error"]
    api.ok("POST", "/meetings/m/end")
    report, minutes = api.ok("PUT", "/meetings/m/minutes", written), api.ok("GET", "/meetings/m")
    assert (report["kept"], report["is_checked_by_model"], minutes["actions"][0]["text"]) == (1, False, QUOTE)
    assert [each["reason"] for each in minutes["suggestions"]] == [report["rejected"][0]["reason"]]
    assert "no chat model is set" in api.ok("POST", "/meetings/m/rewrite")["failure"]
