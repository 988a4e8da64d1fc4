"""Corrections as a user makes them: each command opens the store anew, so all state is folded from events."""

import datetime as dt
import json
from zoneinfo import ZoneInfo

import pytest

from tests.builders import ENGLISH, jsonl, rows_of, write

VAN = [
    ("Speaker 0", "The delivery van broke down twice last week."),
    ("Speaker 1", "The garage says that the gearbox is worn out."),
    ("Speaker 0", "Could you get a quote for a new gearbox by Friday?"),
    ("Speaker 1", "Yes, will do."),
    ("Speaker 0", "It has been a long winter for the drivers."),
    ("Speaker 2", "I'll call the leasing company tomorrow."),
    ("Speaker 0", "The weather was awful all through February."),
]


class Meeting:
    def __init__(self, run):
        self.run = run
        self.file = write("van.jsonl", jsonl(*({"speaker": speaker, "text": text} for speaker, text in VAN)))
        run("minutes", self.file, "--meeting", "van", "--date", "2026-03-03")

    def correct(self, *arguments):
        result = self.run("correct", *arguments, "--meeting", "van")
        assert result.returncode == 0, result.stderr
        return result.stdout

    def minutes(self, *arguments):
        return json.loads(self.run("minutes", *arguments, "--meeting", "van", "--format", "json").stdout)

    def tasks(self, *fields):
        return {task["id"]: tuple(task[field] for field in fields) for task in self.minutes()["actions"]}

    def sql(self, query):
        return rows_of(self.run("sql", query, "--format", "JSONCompactEachRow").stdout)


@pytest.fixture
def van(run):
    return Meeting(run)


def test_a_renamed_speaker_is_renamed_everywhere_and_in_speech_to_come(van, run):
    van.correct("speaker", "speaker 1", "Raj")
    assert van.tasks("owner") == {"A1": ("Raj",), "A2": ("Speaker 2",)}
    assert "Speaker 1" not in json.dumps(van.minutes())
    run("push", "-", stdin=jsonl({"meeting": "van", "id": "7", "speaker": "Speaker 1", "text": "It certainly was."}))
    assert van.minutes()["speakers"] == ["Speaker 0", "Raj", "Speaker 2"]
    assert van.sql("SELECT id FROM utterances WHERE speaker = 'Raj'") == [["1"], ["3"], ["7"]]
    assert van.sql("SELECT speakers, utterances FROM meetings") == [[["Raj", "Speaker 0", "Speaker 2"], 8]]


def test_speakers_merge_and_swap_and_owners_follow(van):
    van.correct("edit", "A1", "--owner", "Speaker 2")
    for old, new in [("Speaker 2", "x"), ("Speaker 0", "Speaker 2"), ("x", "Speaker 0")]:
        van.correct("speaker", old, new)
    assert van.tasks("owner", "speaker") == {"A1": ("Speaker 0", "Speaker 2"), "A2": ("Speaker 0", "Speaker 0")}
    van.correct("speaker", "Speaker 0", "Speaker 1")
    assert van.tasks("owner") == {"A1": ("Speaker 1",), "A2": ("Speaker 1",)}
    assert van.minutes()["speakers"] == ["Speaker 2", "Speaker 1"]


def test_what_rests_on_a_fixed_utterance_is_derived_again(van):
    van.correct("utterance", "utterance:van/2", "--text", "Could you get a quote for a new clutch by Thursday?")
    assert van.tasks("text", "due", "revision") == {
        "A1": ("Get a quote for a new clutch.", "2026-03-05", 2),
        "A2": ("Call the leasing company.", "2026-03-04", 1),
    }
    assert "quote for a new gearbox" not in json.dumps(van.minutes())
    van.correct("utterance", "5", "--speaker", "Mia")
    assert van.tasks("owner")["A2"] == ("Mia",)
    assert "A2\tremoved" in van.correct("utterance", "5", "--text", "I called the leasing company yesterday.")
    van.correct("utterance", "6", "--text", "I'll send the drivers the new rota by Monday.")
    assert van.tasks("owner") == {"A1": ("Speaker 1",), "A3": ("Speaker 0",)}
    assert van.sql("SELECT speaker, text FROM utterances WHERE id = '5'") == [
        ["Mia", "I called the leasing company yesterday."]
    ]
    assert van.sql("SELECT actions FROM meetings") == [[2]]


def test_edits_survive_a_fix_another_date_the_same_file_and_replay(van, run):
    van.correct("edit", "a1", "--owner", "Mia", "--due", "10 March 2026")
    van.correct("complete", "A1")
    van.correct("remove", "A2")
    van.correct("edit", "T1", "--title", "The van")
    for _ in range(2):
        van.correct("add", "task", "Book the tyres.", "--owner", "Ola", "--due", "next Monday")
    van.correct("utterance", "2", "--text", "Could you get a quote for a new clutch by Thursday?")
    van.correct("utterance", "5", "--text", "I'll call the insurance company tomorrow.")
    minutes = van.minutes(van.file, "--date", "2026-04-07")
    assert van.tasks("text", "owner", "due", "status") == {
        "A1": ("Get a quote for a new clutch.", "Mia", "2026-03-10", "done"),
        "A3": ("Book the tyres.", "Ola", "2026-04-13", "open"),
    }
    assert minutes["topics"][0]["title"] == "The van"
    run("replay")
    assert van.minutes() == minutes
    page = run("minutes", "--meeting", "van").stdout
    assert "| Get a quote for a new clutch. (done) | Mia | 2026-03-10 | Speaker 0, line 2; edited |" in page
    assert "| Book the tyres. | Ola | 2026-04-13 (next Monday) | added afterwards |" in page


def test_an_edited_item_outlives_the_words_that_it_came_from(van):
    van.correct("edit", "A2", "--text", "Ring the leasing firm.", "--owner", "", "--due", "")
    van.correct("utterance", "5", "--text", "The leasing company is closed.")
    assert van.tasks("text", "owner", "due")["A2"] == ("Ring the leasing firm.", None, None)


def test_subscribers_see_each_correction(van, run):
    van.correct("add", "question", "Who pays?", "--utterance", "1")
    van.correct("header", "--title", "Fleet")
    events = van.sql("SELECT type FROM events WHERE meeting_id = 'van' ORDER BY seq, ordinal")
    assert [kind for (kind,) in events[-5:]] == [
        *("item.added", "question.recorded", "minutes.issued"),
        *("meeting.described", "minutes.issued"),
    ]
    assert van.sql("SELECT text, speaker, evidence FROM questions") == [["Who pays?", "Speaker 1", ["utterance:van/1"]]]
    assert "## Open questions\n\n- Who pays? (Speaker 1, line 1; edited)" in run("minutes", "--meeting", "van").stdout


def test_a_date_is_the_day_in_the_meetings_own_zone(van, run):
    run("push", "-", stdin=jsonl({"meeting": "van", "timezone": "Pacific/Auckland"}))
    van.correct("header", "--date", "2026-03-09T20:00Z", "--timezone", "America/Chicago")
    assert (van.minutes()["date"], van.tasks("due")["A2"]) == ("2026-03-10", ("2026-03-11",))
    before = dt.datetime.now(ZoneInfo("Pacific/Auckland")).date()
    assert van.minutes("--date", "today")["date"] in (str(before), str(before + dt.timedelta(1)))


def test_a_refused_correction_names_its_cause_and_changes_nothing(van, run):
    before = van.sql("SELECT count() FROM events")
    for arguments, cause in [
        (["speaker", "Nobody", "Ana"], "Speakers: Speaker 0, Speaker 1, Speaker 2"),
        (["speaker", "Speaker 0", " "], 'needs "name"'),
        (["utterance", "99", "--text", "Hello."], "no utterance '99'"),
        (["utterance", "1"], "give one of text, speaker"),
        (["edit", "A9", "--text", "Hello."], "no decision, task or question 'A9'"),
        (["edit", "A1", "--text", ""], '"text" is empty'),
        (["edit", "A1", "--due", "03/04/2026"], "could be 2026-03-04 or 2026-04-03"),
        (["edit", "A1", "--status", "superseded"], "is open or done"),
        (["edit", "T1", "--owner", "Ana"], "T1 has no owner"),
        (["complete", "T1"], "T1 has no status"),
        (["add", "decision", "Sell it.", "--owner", "Ana"], "has no owner"),
        (["add", "task", "Sell it.", "--utterance", "99"], "no utterance '99'"),
        (["header"], "give --title or --date"),
    ]:
        result = run("correct", *arguments, "--meeting", "van")
        assert (result.returncode, cause in result.stderr) == (2, True), result.stderr
    assert van.sql("SELECT count() FROM events") == before
    assert "no meeting 'other'" in run("correct", "remove", "A1", "--meeting", "other").stderr


def test_a_refused_renaming_lists_the_speakers_without_the_new_name(run):
    run("minutes", ENGLISH, "--meeting", "m")
    assert run("correct", "speaker", "Nobody", "Ana", "--meeting", "m").stderr.endswith("Speakers: Marta, Dev, Ines.\n")


def speakers_of(van):
    return [speaker for (speaker,) in van.sql("SELECT speaker FROM utterances ORDER BY position")]


def test_a_merge_is_undone_by_the_former_name_also_for_tasks_and_later_speech(van):
    before = speakers_of(van), van.tasks("owner")
    van.correct("speaker", "Speaker 2", "Speaker 1")
    assert {owner for (owner,) in van.tasks("owner").values()} == {"Speaker 1"}
    later = {"meeting": "van", "id": "9", "speaker": "Speaker 2", "text": "It was a long winter."}
    van.run("push", write("more.jsonl", jsonl(later)))
    van.correct("speaker", "Speaker 1", "Speaker 2")
    assert (speakers_of(van), van.tasks("owner")) == ([*before[0], "Speaker 2"], before[1])


def test_names_that_differ_in_letter_case_are_renamed_apart(van):
    van.correct("speaker", "Speaker 1", "Marta")
    before = speakers_of(van), van.tasks("owner")
    van.correct("speaker", "Speaker 2", "marta")
    van.correct("speaker", "marta", "Speaker 2")
    assert (speakers_of(van), van.tasks("owner")) == before


def test_a_removed_item_is_restored_in_its_place_with_what_has_changed_since(van):
    before = van.tasks("text")
    van.correct("remove", "A1")
    assert "A1\tremoved | " in van.correct("show")
    van.correct("speaker", "Speaker 1", "Raj")
    for _ in range(2):
        van.correct("restore", "A1")
    assert (list(van.tasks("text").items()), van.tasks("owner")["A1"]) == (list(before.items()), ("Raj",))
    assert van.sql("SELECT actions, (SELECT count() FROM actions) FROM meetings") == [[2, 2]]


def test_without_a_broker_any_command_ends_a_meeting_that_has_gone_silent(run):
    promise = {"meeting": "m", "speaker": "Raj", "text": "I'll call the leasing company tomorrow."}
    run("push", write("open.jsonl", jsonl(promise)), "--open")
    assert run("actions", "--format", "json").stdout == ""
    assert [
        task["owner"] for task in rows_of(run("actions", "--format", "json", "--idle-seconds", "0.001").stdout)
    ] == ["Raj"]
