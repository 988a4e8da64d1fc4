import datetime as dt
import json
from pathlib import Path

from minutestream.schemas.events import Event, Key, received
from minutestream.schemas.inputs import SpeechReceived
from minutestream.schemas.letters import MessageRefused
from minutestream.schemas.runs import MemoryAsked, QuestionAsked
from minutestream.store.checkpoint import Checkpoint, Head
from minutestream.store.commit_log import CommitLog
from minutestream.store.embedded import open_embedded
from minutestream.streams.embedded import EmbeddedRuntime
from tests.builders import NOW, ROOT, jsonl, rows_of, write
from tests.memory.teams import Office, hold
from tests.privacy.disk import files_holding, tables_holding

MARKER, SECRET = "Quorvax", Key("default", "meeting", "secret")
OTHERS = sorted((ROOT / "examples/series").glob("week-[12].jsonl"))
SAID = [
    {"meeting": "secret", "title": f"About {MARKER}", "date": "2026-03-05"},
    {"speaker": "Ana", "text": f"{MARKER} takes over the billing database migration from Ben."},
    {"speaker": MARKER, "text": f"Okay. I'll also draft the {MARKER} contract by Friday."},
]


def late_inputs():
    letter = MessageRefused("asr.tokens", 0, "origin", "secret", "cut off", 7, MARKER.encode())
    bodies = [SpeechReceived("9", f"More on {MARKER}."), QuestionAsked(f"Who is {MARKER}?")]
    sent = [received(SECRET, body, time=NOW, actor="ana") for body in bodies]
    return [*sent, Event("letter", Key("default", "partition", "0"), NOW, None, "letter", "kafka", letter)]


def lose_a_slot(commits):
    assert not commits.commit(commits.log_of(SECRET), Head(1, Checkpoint()), late_inputs()[:1])


def test_a_forgotten_meeting_is_in_no_table_and_no_file_and_cannot_come_back(run, step):
    def others():
        commands = [["minutes", "--meeting", file.stem] for file in OTHERS] + [["facts", "--all"]]
        return [run(*command, "--format", "json").stdout for command in commands] + [query("SELECT * FROM facts")]

    def query(sql):
        return run("sql", sql).stdout

    home = Path("home").resolve()
    run("minutes", *OTHERS, "--out", "minutes/")
    before = others()
    kept = json.loads(run("ask", "Who writes the review?", "--meeting", "week-1", "--format", "json").stdout)
    run("minutes", file := write("s.jsonl", jsonl(*SAID)))
    run(
        "review",
        "accept",
        *(t["id"] for t in rows_of(run("review", "--format", "json").stdout) if t["value"] == MARKER),
    )
    quoting = json.loads(run("ask", f"Does {MARKER} own the billing migration?", "--format", "json").stdout)
    run("ask", "What are the decisions?", "--continue", quoting["run"])
    with open_embedded(home) as database:
        EmbeddedRuntime(CommitLog(database), step).send(late_inputs()[2:])
        lose_a_slot(CommitLog(database))

    holding = files_holding(MARKER, home)
    assert any(MARKER.encode() not in path.read_bytes() for path in holding if path.exists()), "some are compressed"
    assert {"commits", "utterances", "facts", "answers", "checkpoints"} <= {*tables_holding(MARKER, query)}

    assert run("forget", "secret", "--yes").returncode == 0
    assert files_holding(MARKER, home) == []
    with open_embedded(home) as database:
        EmbeddedRuntime(CommitLog(database), step).send(late_inputs())
    assert "was forgotten" in run("minutes", file).stderr
    run("replay")
    assert (files_holding(MARKER, home), tables_holding(MARKER, query)) == ([], [])
    assert others() == before
    assert [run("trace", answer["run"]).returncode for answer in (kept, quoting)] == [0, 2]
    assert query("SELECT type FROM events WHERE meeting_id = 'secret'") == "meeting.forgotten\n"
    told = run("tail", "meeting.minutes", "--meeting", "secret", "--count", "1").stdout
    assert json.loads(told)["type"] == "meeting.forgotten"

    with open_embedded(home) as database:
        lose_a_slot(CommitLog(database))  # its slot is blank, and still taken
    run("forget", "secret", "--yes")
    assert files_holding(MARKER, home) == []


def test_a_run_that_is_under_way_stores_nothing_after_the_erasure(tmp_path, step, chat):
    tiers = [chat.tier("slow", chat.stalling(lambda _: f"It is {MARKER}."))]
    with Office(tmp_path / "home", step, tiers=tiers) as office:
        hold(service := office.of(), "secret", 2, f"Ana: I'll draft the {MARKER} contract by Friday.")
        asked = received(Key.memory_of("default"), MemoryAsked("Who drafts the contract?"), time=NOW, actor="ana")
        office.home.send([asked])
        assert chat.is_stalled.wait(60)
        service.forget("secret")
        chat.released.set()
        office.home.finish(asked.key, asked.run)
        assert service.query("SELECT count() FROM runs", "TSV") == b"0\n"
        assert files_holding(MARKER, tmp_path / "home") == []


def test_retention_forgets_by_a_meetings_date_or_else_by_when_it_was_heard(run):
    today = dt.datetime.now(dt.UTC).date()
    for name, days in {"old": 31, "recent": 30, "undated": None}.items():
        header = {"meeting": name, "date": days and str(today - dt.timedelta(days))}
        run("push", write("m.jsonl", jsonl(header, {"text": "Hello there."})))
    assert run("sql", "SELECT meeting_id FROM meetings", "--retention-days", "30").stdout == "recent\nundated\n"
