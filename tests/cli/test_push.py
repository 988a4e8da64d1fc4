import json

import pytest

from minutestream.service import pushing
from tests.builders import ENGLISH, jsonl, rows_of, write
from tests.transcripts.reading import SAMPLES, said


def query(run, sql):
    return rows_of(run("sql", sql, "--format", "JSONCompactEachRow").stdout)


def minutes(run, meeting):
    return json.loads(run("minutes", "--meeting", meeting, "--format", "json").stdout)


def test_a_live_meeting_has_minutes_and_ends_with_those_of_the_whole_file(run):
    rows = rows_of(run("read", ENGLISH).stdout)
    assert run("push", "-", "--meeting", "m", "--open", stdin=jsonl(*rows[:19])).stdout == "m\n"
    live = minutes(run, "m")
    assert (live["status"], live["topics"][-1]["status"], live["topics"][-1]["last"]) == (
        "active",
        "open",
        "utterance:m/18",
    )
    assert live["decisions"]
    assert query(run, "SELECT meeting_id FROM active_meetings") == [["m"]]
    assert query(run, "SELECT text FROM utterances") == [[row["text"]] for row in rows[:19]]

    run("push", "-", "--meeting", "m", stdin=jsonl(*rows[17:]))
    run("push", ENGLISH, "--meeting", "m", "--tenant", "whole")
    assert query(run, "SELECT meeting_id FROM active_meetings") == []
    assert minutes(run, "m") == json.loads(
        run("minutes", "--meeting", "m", "--format", "json", "--tenant", "whole").stdout
    )


def test_a_draft_is_replaced_by_a_later_push(run):
    run("push", "-", "--open", stdin=jsonl({"meeting": "m", "id": "1", "text": "We sh", "final": False}))
    assert query(run, "SELECT text, settled FROM utterances") == [["We sh", False]]
    run("push", "-", "--open", stdin=jsonl({"meeting": "m", "id": "1", "text": "We ship."}, {"type": "meeting.ended"}))
    assert query(run, "SELECT text, settled FROM utterances") == [["We ship.", True]]
    assert query(run, "SELECT status FROM meetings") == [["ended"]]


def test_each_vendors_messages_stream_through_a_pipe(run):
    for vendor in ("deepgram", "assemblyai", "aws"):
        text = (SAMPLES / f"en_{vendor}_stream.jsonl").read_text("utf-8")
        assert run("push", "-", "--meeting", vendor, stdin=text).returncode == 0
        stored = query(run, f"SELECT speaker, text FROM utterances WHERE meeting_id = '{vendor}'")
        assert list(map(tuple, stored)) == said(text)


def test_any_format_can_be_piped(run):
    assert run("push", "-", stdin=ENGLISH.read_text("utf-8")).stdout.startswith("stdin-")


def test_a_bad_line_in_a_live_stream_is_reported_and_costs_no_other(run):
    result = run("push", "-", "--meeting", "m", stdin=jsonl({"text": "One."}) + "oops\n" + jsonl({"text": "Two."}))
    assert result.returncode == 2
    assert "line 2 was refused" in result.stderr
    assert query(run, "SELECT text FROM utterances") == [["One."], ["Two."]]


def test_a_second_part_needs_a_source_and_then_reopens_the_meeting(run):
    run("push", "-", stdin=jsonl({"meeting": "m", "title": "First"}, {"text": "Part one."}))
    second = jsonl({"meeting": "m", "title": "Second"}, {"text": "Part two."})
    assert "--source" in run("push", "-", stdin=second).stderr
    assert query(run, "SELECT title, utterances FROM meetings") == [["First", 1]]
    assert "opened again" in run("push", "-", "--source", "b", stdin=second).stderr
    assert query(run, "SELECT id FROM utterances") == [["0"], ["b.0"]]
    assert query(run, "SELECT status, topics FROM meetings") == [["ended", 2]]


def test_lines_for_another_tenant_or_an_unknown_meeting_are_refused(run):
    assert "--tenant" in run("push", write("a", jsonl({"tenant": "x", "text": "Hi."}))).stderr
    assert "no meeting 'm'" in run("push", write("a", jsonl({"type": "meeting.ended", "meeting": "m"}))).stderr
    assert query(run, "SELECT count() FROM events") == [[0]]


def test_signals_and_tool_results_are_stored_once_under_their_service(run):
    common = {"id": "1", "service": "payments", "time": "2026-03-03T18:00:00", "summary": "s"}
    file = write(
        "signals.jsonl",
        jsonl(
            common | {"type": "monitor.signal", "metric": "errors", "value": 0.5, "healthy": {"max": 0.01}},
            common | {"type": "deployment.recorded", "kind": "rollback"},
            common | {"type": "incident.recorded", "cause": "c"},
            common | {"type": "tool.result", "call_id": "c", "tool": "t", "outcome": "unknown"},
        ),
    )
    run("push", file, "--timezone", "Asia/Shanghai")
    run("push", "-", "--timezone", "Asia/Shanghai", stdin=run("read", file).stdout)
    stored = query(run, "SELECT key, JSONExtractString(data, 'time'), count() FROM events GROUP BY ALL")
    assert stored == [["default/service/payments", "2026-03-03T10:00:00+00:00", 4]]


def test_speed_holds_each_line_until_its_time(run, monkeypatch):
    class Clock:
        now = 100.0

        def monotonic(self):
            return self.now

        def sleep(self, seconds):
            self.now += seconds

    monkeypatch.setattr(pushing, "time", clock := Clock())
    run(
        "push", write("a", jsonl(*({"text": f"At {start}.", "start": start} for start in (10, 30, 70)))), "--speed", "2"
    )
    assert clock.now == 130
    assert query(run, "SELECT uniqExact(seq) FROM events WHERE type = 'speech.received'") == [[3]]


@pytest.mark.parametrize("readers", ["Ana, ben", "ana；BEN", ["ana", " Ben ", ""]])
def test_a_header_restricts_the_meeting_before_anything_of_it_is_published(run, readers):
    lines = jsonl({"Meeting": "m", "Title": "Redundancies", "Readers": readers}, {"text": "Hello there."})
    assert run("push", "-", "--user", "ana", stdin=lines).returncode == 0
    assert [run("minutes", "--meeting", "m", "--user", user).returncode for user in ("Ben", "cy")] == [0, 2]
    lifting = jsonl({"meeting": "m", "type": "meeting.restricted", "readers": []})
    assert "not open to 'cy'" in run("push", "-", "--user", "cy", stdin=lifting).stderr
    assert (
        run("sql", "SELECT type FROM events WHERE meeting_id = 'm' ORDER BY seq, ordinal LIMIT 1").stdout
        == "meeting.restricted\n"
    )
    run("restrict", "m", "--lift", "--user", "ana")
    assert run("minutes", "--meeting", "m", "--user", "cy").returncode == 0
